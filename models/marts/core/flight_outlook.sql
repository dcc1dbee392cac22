-- Landings are left out, because a flight ID and a roster identify a crew.
with conflicts as (
    select
        flight_id,
        max_by(has_rotation_conflict, case request_type when 'current' then 1 else 0 end)
            as has_rotation_conflict
    from {{ ref('int_delay__features') }}
    where request_type in ('cutoff', 'current')
    group by flight_id
)

select
    flights.flight_id,
    flights.utc_date,
    flights.airline,
    flights.flight_number,
    flights.tail_number,
    flights.aircraft_type,
    flights.origin,
    flights.destination,
    flights.scheduled_departure_at,
    flights.scheduled_arrival_at,
    flights.origin_iata,
    flights.destination_iata,
    flights.origin_time_zone,
    flights.destination_time_zone,
    flights.retimed_departure_at,
    flights.estimated_departure_at,
    flights.departed_at,
    flights.takeoff_at,
    coalesce(flights.landed_at, {{ add_minutes('arrival.entered_at', 'arrival.actual_transit_min') }}) as landed_at,
    flights.arrived_at,
    flights.is_cancelled,
    flights.is_withdrawn,
    open_flights.flight_id is not null as is_open,
    coalesce(open_flights.is_overdue, false) as is_overdue,
    open_flights.expected_landing_at,
    coalesce('live' in (fuel.split, delay.split, arrival.split), false)
    or coalesce(on_block.split = 'live' and on_block.model_id is not null, false) as is_live,
    fuel.split as fuel_split,
    fuel.planned_trip_fuel_kg,
    fuel.predicted_trip_fuel_kg,
    fuel.advised_extra_fuel_kg,
    fuel.fuel_to_add_kg,
    fuel.plan_warning,
    case when fuel.planned_trip_fuel_kg is not null then fuel.advice_basis end as advice_basis,
    fuel.actual_trip_fuel_kg,
    delay.split as delay_split,
    delay.is_provisional as is_delay_provisional,
    delay.forecast_at as delay_forecast_at,
    open_flights.predicted_departure_at,
    delay.predicted_delay_min,
    delay.expected_delay_min,
    delay.lower_delay_min,
    delay.upper_delay_min,
    delay.late_probability,
    nullif(delay.main_cause, 'none') as main_cause,
    delay.base_delay_min,
    delay.inbound_delay_min,
    delay.weather_delay_min,
    delay.congestion_delay_min,
    delay.schedule_delay_min,
    delay.inbound_flight_id,
    case
        when coalesce(open_flights.has_left, true) or delay.predicted_delay_min is not null then null
        when flights.scheduled_departure_at is null then 'no scheduled departure'
        when delay.split = 'live' then 'no delay model yet'
        else 'long overdue'
    end as no_forecast_reason,
    delay.actual_delay_min,
    arrival.split as arrival_split,
    arrival.entered_at,
    arrival.forecast_at as arrival_forecast_at,
    arrival.airport as arrival_airport,
    arrival.predicted_landing_at,
    arrival.predicted_transit_min,
    arrival.lower_transit_min,
    arrival.upper_transit_min,
    arrival.actual_transit_min,
    flights.slot_at,
    coalesce(conflicts.has_rotation_conflict, false) as has_rotation_conflict,
    on_block.split as arrival_delay_split,
    on_block.forecast_at as arrival_delay_forecast_at,
    on_block.predicted_arrival_at,
    on_block.predicted_arrival_delay_min,
    on_block.lower_arrival_delay_min,
    on_block.upper_arrival_delay_min,
    on_block.arrival_late_probability,
    on_block.actual_arrival_delay_min
from {{ ref('flights') }} as flights
left join {{ ref('int_open_flights') }} as open_flights on flights.flight_id = open_flights.flight_id
left join {{ ref('fuel_predictions') }} as fuel on flights.flight_id = fuel.flight_id
left join {{ ref('delay_predictions') }} as delay on flights.flight_id = delay.flight_id
left join {{ ref('arrival_predictions') }} as arrival on flights.flight_id = arrival.flight_id
left join {{ ref('arrival_delay_predictions') }} as on_block on flights.flight_id = on_block.flight_id
left join conflicts on flights.flight_id = conflicts.flight_id
