-- Each state of a scheduled flight in the lookback, with its times as minutes and the keys of its histories.

-- A flight whose cut-off is weeks ahead is forecast as of the watermark, from the traffic of the days before that.
{% set traffic_days = 3 %}
-- A leg that is retimed after its cut-off, by up to this long, keeps its position in the aircraft's rotation.
{% set max_retime_min = 6 * 60 %}
-- An estimate announces a delay if it is at least this long after the schedule. Others only repeat the schedule.
{% set min_estimated_delay_min = 5 %}

with airports as (
    select * from {{ ref('stg_airports') }}
),

recent_flights as (
    select flight_id from {{ ref('stg_flight_states') }}
    where
        greatest(known_at, scheduled_departure_at, scheduled_arrival_at, departed_at, arrived_at)
        >= least({{ lookback_from('delay') }}, {{ add_minutes(watermark('flights'), -24 * 60 * traffic_days) }})
),

legs as (
    select
        states.*,
        origins.country as origin_country,
        {{ to_local_timestamp('states.scheduled_departure_at', 'origins.time_zone') }} as scheduled_local_timestamp,
        {{ distance_nm('origins.latitude', 'origins.longitude', 'destinations.latitude', 'destinations.longitude') }}
            as great_circle_nm,
        60 * ((destinations.longitude - origins.longitude + 540) % 360 - 180)
        * cos(radians((origins.latitude + destinations.latitude) / 2)) as eastward_nm,
        case when states.known_at > flights.cutoff_at then flights.cutoff_departure_at end as cutoff_departure_at,
        case
            when states.estimated_arrival_at != lag(states.estimated_arrival_at) over in_order then states.known_at
            when lag(states.estimated_arrival_at) over in_order is null then states.known_at
        end as arrival_estimate_changed_at
    from {{ ref('stg_flight_states') }} as states
    inner join {{ ref('stg_flights') }} as flights on states.flight_id = flights.flight_id
    left join airports as origins on states.origin = origins.icao
    left join airports as destinations on states.destination = destinations.icao
    where
        states.scheduled_departure_at is not null
        and states.flight_id in (select recent_flights.flight_id from recent_flights)
    window in_order as (partition by states.flight_id order by states.known_at)
)

select
    flight_id,
    known_at,
    until_at,
    is_first,
    has_versions or known_at > {{ earliest_timestamp() }} as is_dated,
    airline,
    flight_number,
    tail_number,
    origin,
    destination,
    actual_destination,
    origin_country,
    great_circle_nm,
    eastward_nm,
    scheduled_local_timestamp,
    coalesce(airline, '') as carrier,
    carrier || ' ' || flight_number || ' ' || origin as service,
    carrier || ' ' || origin as station,
    carrier || ' ' || destination as arrival_station,
    station || ' ' || cast(floor(hour(scheduled_local_timestamp) / 3) as string) as time_band,
    concat_ws(' ', carrier, coalesce(origin, ''), coalesce(destination, '')) as route,
    not coalesce(is_cancelled or is_withdrawn, false) as is_operating,
    {{ to_epoch_minute('scheduled_departure_at') }} as due_out_minute,
    case
        when {{ minutes_between('cutoff_departure_at', 'scheduled_departure_at') }} between 0 and {{ max_retime_min }}
            then {{ to_epoch_minute('cutoff_departure_at') }}
        else due_out_minute
    end as planned_out_minute,
    {{ to_epoch_minute('scheduled_arrival_at') }} as due_in_minute,
    coalesce(due_in_minute - due_out_minute, {{ estimate_block_min('great_circle_nm') }}) as block_min,
    {{ to_epoch_minute('estimated_departure_at') }} as estimated_out_minute,
    {{ to_epoch_minute('estimated_arrival_at') }} as estimated_in_minute,
    estimated_out_minute - due_out_minute >= {{ min_estimated_delay_min }} as is_estimate_late,
    -- Whether the estimate of arrival was given after the departure. An earlier one is superseded by the departure.
    max(arrival_estimate_changed_at) over (partition by flight_id order by known_at) >= least(departed_at, takeoff_at)
        as is_arrival_estimate_en_route,
    {{ to_epoch_minute('slot_at') }} as slot_minute,
    -- Any later movement shows that the flight has departed, even if its off-block time is missing.
    {{ to_epoch_minute('least(departed_at, takeoff_at, landed_at, arrived_at)') }} as out_minute,
    {{ to_epoch_minute('takeoff_at') }} as takeoff_minute,
    {{ to_epoch_minute('landed_at') }} as landed_minute,
    {{ to_epoch_minute('arrived_at') }} as in_minute
from legs
