-- The flights that are still to leave or to land, and when each is expected to.

-- A flight that is not reported is no longer open after this long, before it leaves and after it should have landed.
-- Where the input holds only schedules, silence says nothing: no flight is overdue, and the shorter wait applies.
{% set unreported_departure_min, unreported_landing_min = 24 * 60, 3 * 60 %}
-- Typical flying times are medians over this many days, which follows the season's winds.
{% set median_days = 14 %}

with flights as (
    select * from {{ ref('flights') }}
),

typical_times as (
    select
        city_pair,
        median(air_min) as air_min,
        median(taxi_out_min + air_min) as to_landing_min,
        median(block_min) as block_min,
        median({{ minutes_between('landed_at', 'arrived_at') }}) as taxi_in_min
    from flights
    where
        coalesce(landed_at, arrived_at) > {{ add_minutes(watermark('flights'), -median_days * 24 * 60) }}
        and not coalesce(is_diverted, false)
    group by city_pair
),

unfinished as (
    select
        flights.flight_id,
        coalesce(flights.retimed_departure_at, flights.scheduled_departure_at) as due_at,
        flights.scheduled_departure_at,
        flights.scheduled_arrival_at,
        coalesce(flights.departed_at, flights.takeoff_at, arrival.entered_at) is not null as has_left,
        coalesce(arrival.split = 'live', false) as is_approaching,
        coalesce(fuel.split = 'live', false) as has_open_plan,
        case when not has_left then delay.predicted_departure_at end as predicted_departure_at,
        coalesce(flights.departed_at, delay.predicted_departure_at, flights.takeoff_at, due_at) as leaves_at,
        coalesce(
            case when is_approaching then arrival.predicted_landing_at end,
            {{ add_minutes('flights.takeoff_at', 'typical_times.air_min') }},
            {{ add_minutes(
                'leaves_at', 'coalesce(typical_times.to_landing_min, typical_times.block_min, flights.scheduled_block_min)'
            ) }},
            flights.estimated_arrival_at,
            flights.scheduled_arrival_at
        ) as lands_at,
        case
            when on_block.split = 'live' and not is_approaching
                then {{ add_minutes(
                    'on_block.predicted_arrival_at', '-coalesce(typical_times.taxi_in_min, ' ~ get_taxi_in_min() ~ ')'
                ) }}
        end as forecast_landing_at,
        {{ watermark('flights') }} as clock_at,
        (select count(coalesce(moved.departed_at, moved.takeoff_at)) > 0 from flights as moved) as has_departure_reports
    from flights
    left join typical_times on flights.city_pair = typical_times.city_pair
    left join {{ ref('fuel_predictions') }} as fuel on flights.flight_id = fuel.flight_id
    left join {{ ref('delay_predictions') }} as delay on flights.flight_id = delay.flight_id
    left join {{ ref('arrival_predictions') }} as arrival on flights.flight_id = arrival.flight_id
    left join {{ ref('arrival_delay_predictions') }} as on_block on flights.flight_id = on_block.flight_id
    where
        coalesce(flights.landed_at, flights.arrived_at) is null
        and arrival.actual_transit_min is null
        and not coalesce(flights.is_cancelled, false)
        and not flights.is_withdrawn
)

select
    flight_id,
    has_left,
    coalesce(has_departure_reports and not has_left and scheduled_departure_at < clock_at, false) as is_overdue,
    predicted_departure_at,
    case
        when coalesce(forecast_landing_at, lands_at) < clock_at and not is_approaching then clock_at
        else coalesce(forecast_landing_at, lands_at)
    end as expected_landing_at
from unfinished
where
    case
        when is_approaching then true
        when has_left then {{ minutes_between('lands_at', 'clock_at') }} < {{ unreported_landing_min }}
        when coalesce(due_at, scheduled_arrival_at) is null then has_open_plan
        else
            {{ minutes_between('coalesce(due_at, scheduled_arrival_at)', 'clock_at') }}
            <= case when has_departure_reports then {{ unreported_departure_min }} else {{ unreported_landing_min }} end
    end
