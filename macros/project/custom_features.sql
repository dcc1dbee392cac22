{# A user's own features. Their names and values are only ever data, so no SQL depends on which ones exist. #}

{#
    For the `from` clause of int_<task>__features, which then selects `custom.custom_features`: the task's custom
    features as of each request, as a JSON object. It is null if none is known.
#}
{% macro join_custom_features(flight_id, as_of_at) -%}
    left join (
        select flight_id as custom_flight_id, valid_from, until_at, custom_features
        from {{ ref('stg_custom_feature_states') }}
        where task = '{{ model.fqn[2] }}'
    ) as custom on {{ flight_id }} = custom.custom_flight_id and {{ is_custom_row_valid('custom', as_of_at) }}
{%- endmacro %}


{# Whether the row `alias` of stg_custom_features or stg_custom_feature_states applies at `as_of_at`, which may be null. #}
{% macro is_custom_row_valid(alias, as_of_at) -%}
    {%- set instant = 'coalesce(' ~ as_of_at ~ ', ' ~ earliest_timestamp() ~ ')' -%}
    ({{ alias }}.valid_from <= {{ instant }} and coalesce({{ instant }} < {{ alias }}.until_at, true))
{%- endmacro %}


{# One row for each `task` and each `feature` in its setting `custom_features`. #}
{% macro listed_custom_features() -%}
    (
        {%- for task in get_task_names() %}
        select '{{ task }}' as task, {{ explode(task ~ '_custom_features') }} as feature from {{ input('settings') }}
        {{ 'union all' if not loop.last }}
        {%- endfor %}
    )
{%- endmacro %}


{# The `input_table` under which int_input_changes logs a task's custom features. `task` is a SQL expression. #}
{% macro custom_input_name(task) -%}
    ('custom_features.' || {{ task }})
{%- endmacro %}


{# The JSON object `features`, with the entries of its own JSON text `custom_features` in place of that entry. #}
{% macro flatten_custom_features(features) -%}
    {%- set others = remove_matches(features, ',"custom_features":(null|"[^"\\\\]*(\\\\.[^"\\\\]*)*")') -%}
    coalesce(
        {{ remove_matches(json_text(features, 'custom_features'), '[}]$') }} || ',' || substring({{ others }}, 2),
        {{ others }}
    )
{%- endmacro %}
