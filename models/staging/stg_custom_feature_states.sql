-- For each task and flight, the task's custom features as one JSON object, with a row for each time that one changed.

-- Values of this form are written without quotes, because a JSON parser returns them unchanged.
{% set json_literal = '^(true|false|0|-?[1-9][0-9]{0,14}|-?(0|[1-9][0-9]{0,14})[.][0-9]*[1-9])$' %}

with entries as (
    select
        listed.task,
        custom.flight_id,
        custom.valid_from,
        custom.until_at,
        {{ quote_json('custom.feature') }} || ':' || case
            when {{ remove_matches('custom.value', json_literal) }} = '' then custom.value
            else {{ quote_json('custom.value') }}
        end as entry
    from {{ ref('stg_custom_features') }} as custom
    inner join {{ listed_custom_features() }} as listed on custom.feature = listed.feature
),

changes as (
    select distinct
        task,
        flight_id,
        valid_from
    from entries
),

states as (
    select
        changes.task,
        changes.flight_id,
        changes.valid_from,
        '{' || {{ join_sorted('entries.entry') }} || '}' as custom_features
    from changes
    inner join entries
        on
            changes.task = entries.task and changes.flight_id = entries.flight_id
            and {{ is_custom_row_valid('entries', 'changes.valid_from') }}
    group by changes.task, changes.flight_id, changes.valid_from
)

select
    *,
    lead(valid_from) over (partition by task, flight_id order by valid_from) as until_at
from states
