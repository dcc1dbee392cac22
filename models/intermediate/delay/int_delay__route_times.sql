-- The rolling means with which a leg is projected, for each route and UTC day that has a request. They change slowly,
-- so they are read as of the start of the day, which takes far fewer lookups than one for each leg of each request.

-- By alias: the history in int_delay__histories, and the column of `route_days` to look up in it.
{% set history_lookups = {
    'station_turn': ('turn_by_station', 'station'),
    'airline_turn': ('turn_by_airline', 'carrier'),
    'overrun': ('overrun_by_route', 'route'),
    'taxi_out': ('taxi_out_by_station', 'station'),
    'airborne': ('airborne_by_route', 'route'),
    'taxi_in': ('taxi_in_by_arrival_station', 'arrival_station'),
    'departure_estimate': ('departure_estimate_error_by_airline', 'carrier'),
    'arrival_estimate': ('arrival_estimate_error_by_airline', 'carrier'),
} %}

with tail_days as (
    select distinct
        tail_number,
        as_of_day,
        floor(planned_out_minute / (24 * 60)) as planned_day
    from {{ ref('int_delay__requests') }}
),

-- A request's rotation has its own leg, and its tail's legs of that day and the day before.
routes as (
    select
        route,
        station,
        arrival_station,
        carrier,
        as_of_day
    from {{ ref('int_delay__requests') }}
    union distinct
    select
        legs.route,
        legs.station,
        legs.arrival_station,
        legs.carrier,
        tail_days.as_of_day
    from tail_days
    cross join (values (0), (1)) as offsets (days_before)
    inner join {{ ref('int_delay__legs') }} as legs
        on
            tail_days.tail_number = legs.tail_number
            and tail_days.planned_day - offsets.days_before = floor(legs.planned_out_minute / (24 * 60))
),

route_days as (
    select
        *,
        {{ from_epoch_seconds('86400 * as_of_day') }} as as_of_at,
        {{ hash_key('route, as_of_day') }} as request_key
    from routes
),

{{ look_up_histories('route_days', history_lookups) }}

select
    route_days.route,
    route_days.as_of_day,
    coalesce(station_turn.known_at, airline_turn.known_at) as turn_history_known_at,
    coalesce(station_turn.mean_min, airline_turn.mean_min) as mean_turn_min,
    overrun.mean_min as mean_overrun_min,
    taxi_out.mean_min as mean_taxi_out_min,
    airborne.mean_min as mean_airborne_min,
    airborne.sd_min as airborne_sd_min,
    taxi_in.mean_min as mean_taxi_in_min,
    taxi_in.sd_min as taxi_in_sd_min,
    departure_estimate.mean_min as departure_estimate_error_min,
    arrival_estimate.mean_min as arrival_estimate_error_min
from route_days
{% for alias in history_lookups %}
    left join {{ alias }} on route_days.request_key = {{ alias }}.request_key
{% endfor %}
