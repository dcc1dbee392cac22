{#
    The models in models/staging/base decide what to correct or reject, and most hold only the affected rows. These
    macros apply the decisions to an input, in three steps: corrected_rows, accepted_rows and merged_rows.
#}

{# A few rows more than this after all others have a mistyped date. A wrong month adds at least 28 days. #}
{% macro get_mistyped_gap_days() %}{{ return(27) }}{% endmacro %}


{# Whether the aliases `first` and `second` refer to the same row of an input. #}
{% macro is_same_row(first, second) -%}
    ({{ first }}.source_line = {{ second }}.source_line and {{ first }}.source_file = {{ second }}.source_file
        and {{ first }}.feed = {{ second }}.feed)
{%- endmacro %}


{# The line number in a `source_line`. Each further row from one line, as in SSIM, adds the loader's ROW_INDEX_STEP. #}
{% macro get_line_number(source_line) -%}
    mod({{ source_line }}, 10000000000)
{%- endmacro %}


{% macro is_before_date_limit(table, timestamp) -%}
    coalesce({{ timestamp }} < (
        select max(limits.valid_until) from {{ ref('base_date_limits') }} as limits
        where limits.input_table = '{{ table }}'
    ), true)
{%- endmacro %}


{#
    Rows of one file and flight ID get the same new ID if they are in the same period: the day for tracks and the hour
    for recorder samples, as in the loader's batches, and otherwise the second. It is -1 for a null `timestamp`.
#}
{% macro id_period(table, timestamp) -%}
    coalesce(cast(floor({{ epoch_seconds(timestamp) }} / {{ {'tracks': 86400, 'recorder': 3600}.get(table, 1) }}) as bigint), -1)
{%- endmacro %}


{# Whether the row `ids` of base_flight_ids applies to the row `rows` of `table`. #}
{% macro is_id_of(ids, table, rows, timestamp_column) -%}
    ({{ ids }}.input_table = '{{ table }}' and {{ rows }}.flight_id = {{ ids }}.input_flight_id
        and {{ rows }}.source_file = {{ ids }}.source_file
        and {{ id_period(table, rows ~ '.' ~ timestamp_column) }} = {{ ids }}.period)
{%- endmacro %}


{% macro count_nulls(columns, alias) -%}
    ({% for column in columns %}cast({{ alias }}.{{ column }} is null as integer){{ ' + ' if not loop.last }}{% endfor %})
{%- endmacro %}


{# The input `flights`, with null in place of each value in base_implausible_values. `null_count` is from before. #}
{% macro flights_without_implausible_values() -%}
    {%- set columns = ['scheduled_departure_at', 'scheduled_arrival_at', 'landing_fuel_kg'] + get_actual_time_columns() + get_flight_columns('estimate') -%}
    (
        select
            flights.* {{ exclude_columns(columns | join(', ')) }},
            {%- for column in columns %}
            case when not coalesce(rejected.has_{{ column }}, false) then flights.{{ column }} end as {{ column }},
            {%- endfor %}
            {{ count_nulls(get_input_columns('flights'), 'flights') }} as null_count
        from {{ input('flights') }} as flights
        left join (
            select
                feed, source_file, source_line
                {%- for column in columns %},
                bool_or(column_name = '{{ column }}') as has_{{ column }}
                {%- endfor %}
            from {{ ref('base_implausible_values') }}
            group by feed, source_file, source_line
        ) as rejected on {{ is_same_row('flights', 'rejected') }}
    )
{%- endmacro %}


{#
    The rows of `table` with their final flight ID and tail number, and without those that have a mistyped date. An
    `airport` that is part of the key becomes its ICAO code. `relation` replaces the input, for batches of samples.
#}
{% macro corrected_rows(table, relation=none) -%}
    {%- set timestamp_column = get_timestamp_columns().get(table) -%}
    {%- if table == 'flights' -%}
        {{ ref('base_flights') }}
    {%- else -%}
        (
            select
                {%- if table in ('flight_plans', 'risk_assessments', 'tracks', 'recorder', 'custom_features') %}
                coalesce(ids.flight_id, input_rows.flight_id) as flight_id,
                input_rows.* {{ exclude_columns('flight_id') }}
                {%- set join = ref('base_flight_ids') ~ ' as ids on ' ~ is_id_of('ids', table, 'input_rows', timestamp_column or 'known_at') %}
                {%- elif table == 'aircraft_performance' %}
                coalesce(tails.tail_number, input_rows.tail_number) as tail_number,
                input_rows.* {{ exclude_columns('tail_number') }}
                {%- set join = ref('base_tail_spellings') ~ ' as tails on input_rows.tail_number = tails.input_tail_number' %}
                {%- elif table in ('weather', 'runways', 'terminal_areas') %}
                coalesce(codes.icao, input_rows.airport) as airport,
                input_rows.airport as input_airport,
                input_rows.* {{ exclude_columns('airport') }}
                {%- set join = ref('stg_airport_codes') ~ ' as codes on input_rows.airport = codes.code' %}
                {%- else %}
                input_rows.*
                {%- endif %}
            from {{ relation or input(table) }} as input_rows
            {%- if join %}
            left join {{ join }}
            {%- endif %}
            {%- if timestamp_column %}
            where {{ is_before_date_limit(table, 'input_rows.' ~ timestamp_column) }}
            {%- endif %}
        )
    {%- endif -%}
{%- endmacro %}


{# The corrected rows without duplicates: one row for each key, feed and file. #}
{% macro accepted_rows(table) -%}
    (
        select corrected.* from {{ corrected_rows(table) }} as corrected
        where not exists (
            select 1 from {{ ref('base_duplicate_rows') }} as duplicates
            where duplicates.input_table = '{{ table }}' and {{ is_same_row('corrected', 'duplicates') }}
        )
    )
{%- endmacro %}


{#
    One row for each key, with the key, `columns` (by default all others) and the latest `source_file`. Within a feed,
    the latest file that has a column gives its value, even a null. Between feeds, the latest non-null value wins.
#}
{% macro merged_rows(table, columns=none) -%}
    {%- set key = get_input_key(table) | join(', ') -%}
    {%- set columns = columns or get_input_columns(table) | reject('in', get_input_key(table)) | list -%}
    (
        with accepted as (
            select {{ key }}, {{ columns | join(', ') }}, feed, file_at, given_columns, source_file, {{ hash_key(key) }} as key_hash
            from {{ accepted_rows(table) }} as accepted
        ),

        shared_hashes as (
            select key_hash from accepted group by key_hash having count(*) > 1
        ),

        overlapping as (
            select
                *,
                row_number() over (partition by {{ key }} order by file_at asc nulls first, source_file asc, feed asc) as file_index,
                {%- for column in columns %}
                bool_or(contains(given_columns, ',{{ column }},')) over later_in_feed as is_{{ column }}_replaced{{ ',' if not loop.last }}
                {%- endfor %}
            from accepted
            where key_hash in (select shared_hashes.key_hash from shared_hashes)
            window later_in_feed as (
                partition by {{ key }}, feed order by file_at desc nulls last, source_file desc
                rows between unbounded preceding and 1 preceding
            )
        )

        select {{ key }}, {{ columns | join(', ') }}, source_file
        from accepted
        where key_hash not in (select shared_hashes.key_hash from shared_hashes)
        union all
        select
            {{ key }},
            {%- for column in columns %}
            max_by({{ column }}, file_index) filter (
                where {{ column }} is not null and not coalesce(is_{{ column }}_replaced, false)
            ) as {{ column }},
            {%- endfor %}
            max_by(source_file, file_index) as source_file
        from overlapping
        group by {{ key }}
    )
{%- endmacro %}
