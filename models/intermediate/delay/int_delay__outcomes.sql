with outcomes as (
    select
        features.flight_id,
        features.cutoff_at,
        flights.scheduled_departure_at as due_at,
        features.actual_delay_min as actual,
        features.actual_delay_min >= 15 as actual_event,
        flights.departed_at as known_at,
        case when flights.is_cancelled then 'cancelled' end as exclusion_reason,
        features.origin as segment
    from {{ ref('delay_features') }} as features
    inner join {{ ref('int_flights') }} as flights on features.flight_id = flights.flight_id
)

{{ split_outcomes('outcomes') }}
