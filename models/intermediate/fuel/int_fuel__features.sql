-- What was known about each flight when its last plan before departure was issued.
{{ config(materialized='incremental', meta={'window_column': 'cutoff_at'}) }}

{% set year_min = 365.25 * 24 * 60 %}
-- A history whose latest burn is older than this is not used.
{% set max_age_days = 14 %}
-- A plan looks wrong when its fuel differs from its type's mean by these factors. Weight changes the fuel per minute
-- by about a fifth, and wind changes the fuel per mile by as much again. Pounds for kilograms is 2.2.
{% set warning_factors = {'time': 1.4, 'distance': 1.7} %}
{% set history_keys = {
    'airline': ['airline'],
    'type': ['airline', 'aircraft_type'],
    'tail': ['tail_number'],
    'route': ['route_code'],
    'route_type': ['route_code', 'aircraft_type'],
    'service': ['airline', 'flight_number', 'route_code'],
    'corridor': ['corridor'],
    'destination': ['destination'],
} %}

with flights as (
    select * from {{ ref('int_fuel__requests') }}
    {% if is_incremental() %}
        where cutoff_at >= {{ recompute_from('fuel') }} or cutoff_at is null
    {% endif %}
),

histories as (
    select * from {{ ref('int_fuel__histories') }}
    where known_at >= {{ lookback_from('fuel', days=max_age_days) }}
),

-- Each history is joined to the keys alone, because an as-of join sorts every column that it is given.
keys as (
    select
        flight_id,
        cutoff_at,
        1000000 * {{ epoch_milliseconds('cutoff_at', 'floor') }} + 999999 as last_burn_sequence,
        coalesce(airline, '') as airline,
        coalesce(route_code, '') as route_code,
        coalesce(aircraft_type, '') as aircraft_type,
        flight_number,
        tail_number,
        destination,
        corridor
    from flights
),

{% for name, columns in history_keys.items() %}
    {% set has_same_key %}
        {% for column in columns %}keys.{{ column }} = histories.{{ column }}{{ ' and ' if not loop.last }}{% endfor %}
    {% endset %}
    {{ name }}_history as (
        select
            keys.flight_id,
            histories.* {{ exclude_columns('flight_id') }}
        from keys
        {{ asof_join('histories', has_same_key, 'keys.last_burn_sequence', 'histories.burn_sequence') }}
        where {{ minutes_between('histories.known_at', 'keys.cutoff_at') }} <= {{ max_age_days * 24 * 60 }}
    ),
{% endfor %}

-- Flights without a type may be of any size, so their plans are not checked.
typical_plans as (
    select
        flights.flight_id,
        type_history.type_plan_kg_per_min * flights.planned_trip_time_min as for_time_kg,
        type_history.type_plan_kg_per_nm * {{ fuel_distance_nm('flights.distance_nm') }} as for_distance_kg
    from flights
    inner join type_history on flights.flight_id = type_history.flight_id
    where flights.aircraft_type is not null
)

select
    flights.flight_id,
    flights.cutoff_at as as_of_at,
    'cutoff' as request_type,
    flights.cutoff_at,
    flights.aircraft_type,
    cast(month(flights.local_departure_timestamp) as integer) as departure_month,
    cast(hour(flights.local_departure_timestamp) as integer) as departure_hour,
    {{ iso_weekday('flights.local_departure_timestamp') }} as departure_weekday,
    flights.route_code,
    flights.payload_kg,
    flights.passengers,
    flights.distance_nm,
    flights.mean_altitude_ft,
    flights.mean_tailwind_kt,
    flights.planned_trip_time_min,
    flights.planned_trip_fuel_kg,
    flights.extra_fuel_kg > 0 as is_extra_fuel_added,
    round(60 * flights.distance_nm / nullif(flights.planned_trip_time_min, 0), 1) as planned_speed_kt,
    {{ minutes_between('flights.scheduled_departure_at', 'flights.scheduled_arrival_at') }}
    - flights.planned_trip_time_min as schedule_slack_min,
    case
        {% for measure, factor in warning_factors.items() %}
            when abs(ln(flights.planned_trip_fuel_kg / typical_plans.for_{{ measure }}_kg)) > ln({{ factor }})
                then
                    'Check the plan: this type usually needs about '
                    || cast(round(typical_plans.for_{{ measure }}_kg, -2) as bigint) || ' kg for this {{ measure }}.'
        {% endfor %}
    end as plan_warning,
    flights.risk_assessed_at,
    flights.terminal_risk,
    flights.cruise_risk,
    flights.performance_valid_at,
    coalesce(flights.configuration, flights.aircraft_type) as configuration,
    {% for age, since in {
        'aircraft_age_years': 'built_on',
        'left_engine_age_years': 'left_engine_installed_on',
        'right_engine_age_years': 'right_engine_installed_on',
    } | items %}
        round(
            {{ minutes_between('cast(flights.' ~ since ~ ' as ' ~ timestamptz_type() ~ ')', 'flights.cutoff_at') }}
            / {{ year_min }}, 2
        ) as {{ age }},
    {% endfor %}
    flights.fuel_factor_pct,
    airline_history.known_at as airline_history_known_at,
    airline_history.airline_flow_pct,
    round(airline_history.airline_recent_flow_pct - airline_history.airline_flow_pct, 3) as airline_flow_change_pct,
    airline_history.airline_time_gap_pct,
    type_history.known_at as type_history_known_at,
    type_history.type_flow_gap_pct,
    tail_history.known_at as tail_history_known_at,
    tail_history.tail_flow_gap_pct,
    tail_history.tail_time_gap_pct,
    route_history.known_at as route_history_known_at,
    route_history.route_flow_gap_pct,
    route_history.route_time_pct,
    route_history.route_time_gap_pct,
    route_history.route_time_scatter_pct,
    route_type_history.known_at as route_type_history_known_at,
    route_type_history.route_type_flow_gap_pct,
    route_type_history.route_type_time_gap_pct,
    service_history.known_at as service_history_known_at,
    service_history.service_time_gap_pct,
    corridor_history.known_at as corridor_history_known_at,
    corridor_history.corridor_time_gap_pct,
    corridor_history.corridor_slow_time_gap_pct,
    destination_history.known_at as destination_history_known_at,
    destination_history.destination_time_gap_pct,
    destination_history.destination_time_scatter_pct,
    round(100 * (route_history.route_air_min / nullif(flights.planned_trip_time_min, 0) - 1), 3) as route_air_time_pct,
    round(flights.mean_tailwind_kt - route_history.route_tailwind_kt, 3) as tailwind_change_kt,
    flights.tailwind_above_route_kt,
    flights.tailwind_above_corridor_kt,
    custom.custom_features,
    flights.trip_fuel_kg as actual_trip_fuel_kg
from flights
{{ join_custom_features('flights.flight_id', 'flights.cutoff_at') }}
left join typical_plans on flights.flight_id = typical_plans.flight_id
{% for name in history_keys %}
    left join {{ name }}_history on flights.flight_id = {{ name }}_history.flight_id
{% endfor %}
