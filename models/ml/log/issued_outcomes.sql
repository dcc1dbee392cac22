-- The outcomes of logged flights. They are appended, so that they outlive the files that they came from.
{{ config(materialized='incremental', full_refresh=false, pre_hook='{{ aeromart.add_reference_column() }}') }}

{% set same_within = '1e-6' %}

with logged_flights as (
    select
        task,
        flight_id
    from {{ ref('issued_predictions') }}
    union
    select
        task,
        flight_id
    from {{ ref('issued_renames') }}
),

outcomes as (
    {% for task, declaration in var('aeromart_tasks').items() %}
        select
            '{{ task }}' as task,
            flight_id,
            cutoff_at,
            cast(actual as double) as actual,
            actual_event,
            known_at,
            exclusion_reason,
            {{ declaration.get('outcome_origin', 'due_at') }} as reference_at,
            {{ ('outcome_origin' in declaration) | lower }} as is_relative
        from {{ ref('int_' ~ task ~ '__outcomes') }}
        where
            flight_id in (
                select logged_flights.flight_id from logged_flights
                where logged_flights.task = '{{ task }}'
            )
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

stored as (
    {% if is_incremental() %}
        select * from {{ this }}
        qualify row_number() over (partition by task, flight_id order by revision desc) = 1
    {% else %}
        select
            *,
            0 as revision
        from outcomes
        where false
    {% endif %}
),

-- A stored outcome keeps its reference_at. The flight's own moves if the file with its first schedule is removed.
compared as (
    select
        outcomes.*,
        stored.actual as stored_actual,
        stored.actual_event as stored_event,
        stored.exclusion_reason as stored_reason,
        coalesce(stored.revision, 0) + 1 as revision,
        stored.reference_at is null and outcomes.reference_at is not null as lacks_reference,
        case
            when stored.actual is null then outcomes.reference_at
            when stored.reference_at is not null then stored.reference_at
            -- Formats 1 and 2 stored none.
            when
                not outcomes.is_relative or outcomes.cutoff_at = stored.cutoff_at
                or abs(outcomes.actual - stored.actual) <= {{ same_within }}
                then outcomes.reference_at
        end as first_reference_at,
        outcomes.cutoff_at = stored.cutoff_at as has_same_cutoff
    from outcomes
    left join stored on outcomes.task = stored.task and outcomes.flight_id = stored.flight_id
    -- A replay lacks the later outcomes and corrections.
    where not {{ setting('is_replay') }}
),

rebased as (
    select
        *,
        {{ minutes_between('first_reference_at', 'reference_at') }} as shift_min,
        actual + case when is_relative then shift_min else 0 end as rebased_actual,
        case
            when task in {{ get_delay_tasks() }} and shift_min != 0
                then rebased_actual >= {{ get_late_threshold_min() }}
            else actual_event
        end as rebased_event
    from compared
)

select
    task,
    flight_id,
    cutoff_at,
    rebased_actual as actual,
    rebased_event as actual_event,
    known_at,
    exclusion_reason,
    revision,
    first_reference_at as reference_at
from rebased
where
    case
        when stored_actual is null
            then actual is not null or coalesce(exclusion_reason, '') != coalesce(stored_reason, '')
        -- After a longer shift, the ID has been reused for another leg. A missing outcome may only mean a removed file.
        when has_same_cutoff or abs(shift_min) < {{ get_leg_gap_min() }}
            then
                abs(rebased_actual - stored_actual) > {{ same_within }}
                or rebased_event != stored_event
                or exclusion_reason in ('cancelled', 'diverted')
                or (lacks_reference and actual is not null)
    end
