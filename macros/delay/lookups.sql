{#
    CTEs that attach histories of int_delay__histories to the rows of the CTE `keys`, which has `request_key` and
    `as_of_at`. `lookups` maps each CTE's name to a history and the column of `keys` to look up in it. Each lookup is a
    separate step with few columns, because an as-of join sorts every column that it is given.
#}
{% macro look_up_histories(keys, lookups) -%}
    {#- Long enough to include a weekly service's last departure. -#}
    {%- set max_age_min = 8 * 24 * 60 -%}
    {%- for alias, (history, key) in lookups.items() %}
    {{ alias }}_rows as (
        select * from {{ ref('int_delay__histories') }}
        where
            history = '{{ history }}'
            and known_at >= (select {{ add_minutes('min(as_of_at)', -max_age_min) }} from {{ keys }})
    ),

    {{ alias }} as (
        select
            keys.request_key,
            means.* {{ exclude_columns('history, group_key') }}
        from (select * from {{ keys }} where {{ key }} is not null) as keys
        {{ asof_join(
            alias ~ '_rows as means', 'keys.' ~ key ~ ' = means.group_key', 'keys.as_of_at', 'means.known_at'
        ) }}
        where {{ minutes_between('means.known_at', 'keys.as_of_at') }} <= {{ max_age_min }}
    ){{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}


{# The CTEs `origin_weather` and `destination_weather`: the latest report for each row of the CTE `keys`. #}
{% macro look_up_weather(keys) -%}
    {#- Reports are hourly, so this allows for two missed ones. An older report says little about the weather now. -#}
    {%- set max_age_min = 3 * 60 -%}
    weather as (
        select * from {{ ref('int_delay__weather_history') }}
        where known_at >= (select {{ add_minutes('min(as_of_at)', -max_age_min) }} from {{ keys }})
    ),
    {% for airport in ['origin', 'destination'] %}
    {{ airport }}_weather as (
        select
            latest.request_key,
            weather.*
        from (
            select keys.request_key, keys.as_of_at, report.airport, report.known_at
            from {{ keys }} as keys
            {{ asof_join(
                'weather as report', 'keys.' ~ airport ~ ' = report.airport', 'keys.as_of_at', 'report.known_at'
            ) }}
        ) as latest
        inner join weather on latest.airport = weather.airport and latest.known_at = weather.known_at
        where {{ minutes_between('latest.known_at', 'latest.as_of_at') }} <= {{ max_age_min }}
    ){{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
