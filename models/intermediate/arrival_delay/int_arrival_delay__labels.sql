-- Each scheduled flight's on-block delay, measured from the schedule as it stood at the cut-off.

-- An on-block time is no longer expected this long after the landing, or after the block time has run out.
{% set unreported_min = 3 * 60 %}

with arrivals as (
    select
        *,
        {{ minutes_between('cutoff_arrival_at', 'arrived_at') }} as delay_min,
        coalesce(landed_at, {{ add_seconds(
            'coalesce(takeoff_at, departed_at)', seconds_between('scheduled_departure_at', 'scheduled_arrival_at')
        ) }}) as expected_at
    from {{ ref('int_flights') }}
    where cutoff_at is not null and cutoff_arrival_at is not null
),

outcomes as (
    select
        flight_id,
        cutoff_at,
        cutoff_arrival_at as due_at,
        delay_min as actual,
        delay_min >= {{ get_late_threshold_min() }} as actual_event,
        greatest(arrived_at, arrival_known_at) as known_at,
        case
            when is_withdrawn then 'withdrawn from the schedule'
            when is_cancelled then 'cancelled'
            when is_diverted or actual_destination != destination then 'diverted'
            when
                arrived_at is null
                and {{ minutes_between('expected_at', watermark('flights')) }} > {{ unreported_min }}
                then 'left with no on-block time'
            when delay_min < {{ get_delay_limits_min()[0] }} then 'arrived over three hours early'
            when delay_min > {{ get_delay_limits_min()[1] }} then 'arrived over three days late'
        end as exclusion_reason,
        destination as segment
    from arrivals
)

{{ finalize_labels('outcomes') }}
