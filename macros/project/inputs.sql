{#
    An input table before any rule: the user's model or source if the variable `aeromart_inputs` names one, or else the
    table that the loader wrote. The ref to `input_files` makes dbt run the loader first.
#}
{% macro input(table) -%}
    {%- do ref('input_files') -%}
    {%- set loaded = source('inputs', table) -%}
    {%- if is_user_input(table) -%}
        {%- set name = var('aeromart_inputs')[table] -%}
        {{ cast_to_contract(table, builtins.ref(name) if name is string else source(name[0], name[1])) }}
    {%- else -%}
        {{ loaded }}
    {%- endif -%}
{%- endmacro %}


{% macro is_user_input(table) %}
    {{ return(var('aeromart_inputs', {}).get(table) is not none) }}
{% endmacro %}


{#
    The user's `relation` with the columns and types that the loader gives `table`. Missing columns are null. The
    relation counts as one file, whose lines are its rows in sorted order. Samples are too many to sort.
#}
{% macro cast_to_contract(table, relation) -%}
    {%- if execute -%}
        {%- set relation_columns = adapter.get_columns_in_relation(relation) | map(attribute='name') | map('lower') | list -%}
        {%- set present = get_input_columns(table) | select('in', relation_columns) | list -%}
        {%- set values = {} -%}
        {%- for name in present %}{% do values.update({name: 'user_rows.' ~ name}) %}{% endfor -%}
        {%- if table == 'custom_features' %}{% do values.update({'feature_values': row_json('user_rows')}) %}{% endif -%}
        (
            select
                {%- for name, column in get_input_contract(table).items() %}
                {%- if relation_columns and column.config.meta.required and name not in present -%}
                    {{ exceptions.raise_compiler_error(relation ~ ' replaces the input ' ~ table ~ ' and needs the column ' ~ name) }}
                {%- endif %}
                cast({{ values.get(name, 'null') }} as {{ get_engine_type(column.data_type) }}) as {{ name }},
                {%- endfor %}
                'model' as feed,
                cast(null as {{ timestamptz_type() }}) as file_at,
                ',{{ present | join(',') }},' as given_columns,
                '{{ relation.identifier | replace("'", "''") }}' as source_file,
                {% if is_sample_table(table) or not present -%}
                    cast(0 as bigint)
                {%- else -%}
                    row_number() over (order by {{ values.values() | join(', ') }})
                {%- endif %} as source_line
            from {{ relation }} as user_rows
        )
    {%- endif -%}
{%- endmacro %}


{% macro get_engine_type(data_type) %}
    {{ return({'varchar': 'string', 'timestamptz': timestamptz_type()}.get(data_type, data_type)) }}
{% endmacro %}


{% macro get_input_tables() %}
    {{ return([
        'airports', 'flights', 'aircraft_performance', 'flight_plans', 'landing_limits', 'recorder', 'risk_assessments',
        'risk_preferences', 'runways', 'terminal_areas', 'tracks', 'weather', 'custom_features',
    ]) }}
{% endmacro %}


{# The columns of `table` in models/inputs, by name. dbt has no graph while it parses, so this is then empty. #}
{% macro get_input_contract(table) %}
    {{ return(graph.sources['source.aeromart.inputs.' ~ table].columns if execute else {}) }}
{% endmacro %}


{% macro get_input_columns(table) %}
    {{ return(get_input_contract(table) | list) }}
{% endmacro %}


{% macro get_input_key(table) %}
    {{ return(get_input_contract(table).values() | selectattr('config.meta.key') | map(attribute='name') | list) }}
{% endmacro %}


{# For each input but `flights` that holds observations, the column with their time. #}
{% macro get_timestamp_columns() %}
    {{ return({
        'flight_plans': 'planned_at', 'risk_assessments': 'assessed_at', 'weather': 'observed_at',
        'tracks': 'recorded_at', 'recorder': 'recorded_at',
    }) }}
{% endmacro %}


{# Tables of samples have no key, and are too large to copy. #}
{% macro is_sample_table(table) %}
    {{ return(table in ('tracks', 'recorder')) }}
{% endmacro %}


{#
    One row for each file, aircraft and period of a table of samples. The rules read these in place of the samples. The
    loader caches them for files, and a user's relation is aggregated here.
#}
{% macro sample_batches(table) -%}
    {%- if is_user_input(table) -%}
        (
            select
                source_file,
                flight_id,
                {{ 'icao24, callsign' if table == 'tracks' else 'min(airport) as airport, min(elapsed_s) as elapsed_s' }},
                count(*) as sample_count,
                min(recorded_at) as recorded_at,
                max(recorded_at) as last_recorded_at,
                cast(null as bigint) as digest
            from {{ input(table) }} as samples
            group by source_file, flight_id, {{ 'icao24, callsign,' if table == 'tracks' }} {{ id_period(table, 'samples.recorded_at') }}
        )
    {%- else -%}
        {{ input(table ~ '_batches') }}
    {%- endif -%}
{%- endmacro %}
