-- The new ID of each log entry whose flight base_flight_ids has since renamed, as from UA881 to 20240304-UA881.
{{ config(materialized='incremental', full_refresh=false) }}

{% set date_prefix = '^[0-9]{8}(T[0-9]{4})?-' %}

-- The entries of one reused ID may be about several legs. Each side's `leg_at` tells them apart.
with flights as (
    {% for task, declaration in var('aeromart_tasks').items() %}
        select
            '{{ task }}' as task,
            outcomes.flight_id,
            {% if is_sample_table(declaration.primary_input) %}
                outcomes.cutoff_at as leg_at
            {% elif 'outcome_origin' in declaration %}
                outcomes.due_at as leg_at
            {% else %}
                coalesce(schedules.cutoff_departure_at, outcomes.due_at) as leg_at
            {% endif %}
        from {{ ref('int_' ~ task ~ '__outcomes') }} as outcomes
        left join {{ ref('stg_flights') }} as schedules on outcomes.flight_id = schedules.flight_id
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

renamed_flights as (
    select distinct
        flights.*,
        ids.input_flight_id,
        {{ remove_matches('ids.input_flight_id', date_prefix) }} as undated_id
    from flights
    inner join {{ ref('base_flight_ids') }} as ids on flights.flight_id = ids.flight_id
    where not {{ setting('is_replay') }}
),

stored as (
    {% if is_incremental() %}
        select * from {{ this }}
        qualify row_number() over (partition by task, logged_flight_id, logged_at order by revision desc) = 1
    {% else %}
        select
            task,
            flight_id as logged_flight_id,
            logged_at,
            flight_id,
            0 as revision
        from {{ ref('issued_predictions') }}
        where false
    {% endif %}
),

entries as (
    select
        issued.task,
        issued.flight_id as logged_flight_id,
        issued.logged_at,
        coalesce(stored.flight_id, issued.flight_id) as flight_id,
        coalesce(stored.revision, 0) as revision,
        {{ remove_matches('issued.flight_id', date_prefix) }} as undated_id,
        case issued.task
            {% for task, declaration in var('aeromart_tasks').items() %}
                when '{{ task }}'
                    then issued.{{ 'cutoff_at' if is_sample_table(declaration.primary_input) else 'due_at' }}
            {% endfor %}
        end as leg_at,
        issued.cutoff_at
    from {{ ref('issued_predictions') }} as issued
    left join stored
        on
            issued.task = stored.task and issued.flight_id = stored.logged_flight_id
            and issued.logged_at = stored.logged_at
),

-- The entries whose ID names no flight any more. Those of format 1 have no due_at.
orphans as (
    select
        entries.* {{ exclude_columns('leg_at') }},
        coalesce(entries.leg_at, entries.cutoff_at) as leg_at
    from entries
    left join flights on entries.task = flights.task and entries.flight_id = flights.flight_id
    where flights.flight_id is null
),

candidates as (
    select
        orphans.task,
        orphans.logged_flight_id,
        orphans.logged_at,
        renamed_flights.flight_id,
        orphans.revision + 1 as revision,
        abs({{ minutes_between('orphans.leg_at', 'renamed_flights.leg_at') }}) as gap_min
    from orphans
    inner join renamed_flights
        on orphans.task = renamed_flights.task and orphans.undated_id = renamed_flights.undated_id
    where renamed_flights.input_flight_id in (orphans.logged_flight_id, orphans.undated_id)
)

select * {{ exclude_columns('gap_min') }} from candidates
where gap_min < {{ get_leg_gap_min() }}
qualify row_number() over (partition by task, logged_flight_id, logged_at order by gap_min, flight_id) = 1
