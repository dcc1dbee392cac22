-- Each scheduled departure's delay, measured from the schedule as it stood at the cut-off.
with departures as (
    select
        *,
        {{ minutes_between('cutoff_departure_at', 'departed_at') }} as delay_min
    from {{ ref('int_flights') }}
    where cutoff_at is not null
),

outcomes as (
    select
        flight_id,
        cutoff_at,
        cutoff_departure_at as due_at,
        delay_min as actual,
        delay_min >= {{ get_late_threshold_min() }} as actual_event,
        greatest(departed_at, departure_known_at) as known_at,
        case
            when is_withdrawn then 'withdrawn from the schedule'
            when is_cancelled then 'cancelled'
            when departed_at is null and coalesce(takeoff_at, landed_at, arrived_at) is not null
                then 'left with no off-block time'
            when delay_min < {{ get_delay_limits_min()[0] }} then 'left over three hours early'
            when delay_min > {{ get_delay_limits_min()[1] }} then 'left over three days late'
        end as exclusion_reason,
        origin as segment
    from departures
)

{{ finalize_labels('outcomes') }}
