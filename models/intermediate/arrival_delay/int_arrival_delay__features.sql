-- What was known about each request's flight at its as-of time. Delays count from the scheduled arrival.
{{ config(materialized='incremental', meta={'window_column': 'cutoff_at'}) }}
-- depends_on: {{ ref('int_recompute_windows') }}

-- By alias: the history in int_delay__histories, and the column of `history_keys` to look up in it.
{% set history_lookups = {
    'service_delay': ('delay_by_service', 'gate_service'),
    'time_band_delay': ('delay_by_time_band', 'gate_time_band'),
    'service_overrun': ('overrun_by_service', 'service'),
    'time_band_taxi_out': ('taxi_out_by_time_band', 'ground_time_band'),
    'origin_taxi_out': ('taxi_out_by_origin', 'ground_origin'),
    'route_airborne': ('airborne_by_city_pair', 'city_pair'),
    'destination_overrun': ('airborne_overrun_by_destination', 'destination'),
} %}
-- The prevailing westerly wind is about a tenth of the cruise speed.
{% set still_air_nm = '(requests.great_circle_nm - requests.eastward_nm / 10)' %}
{% set flows = {
    'origin_flow': "'from ' || requests.origin",
    'destination_flow': "'from ' || requests.destination",
    'to_destination_flow': "'to ' || requests.destination",
    'airline_flow': "'by ' || requests.airline",
} %}

with history_keys as (
    select
        request_key,
        as_of_at,
        service,
        origin,
        destination,
        origin || ' ' || destination as city_pair,
        case when not has_departed then service end as gate_service,
        case when not has_departed then time_band end as gate_time_band,
        case when coalesce(takeoff_minute > as_of_minute, true) then time_band end as ground_time_band,
        case when coalesce(takeoff_minute > as_of_minute, true) then origin end as ground_origin
    from {{ ref('int_delay__requests') }}
    where is_for_arrival
),

{{ look_up_histories('history_keys', history_lookups) }},

{{ look_up_weather('history_keys') }}

select
    requests.flight_id,
    requests.as_of_at,
    requests.request_type,
    requests.cutoff_at,
    requests.as_of_at as facts_at,
    requests.airline,
    requests.tail_number,
    requests.origin,
    requests.destination,
    {{ from_epoch_seconds('60 * requests.planned_out_minute') }} as planned_departure_at,
    case
        when own.known_landed_minute is not null then 'landed'
        when own.known_takeoff_minute is not null then 'airborne'
        when own.known_out_minute is not null then 'off-block'
        else 'at the gate'
    end as phase,
    round(requests.great_circle_nm, 1) as great_circle_nm,
    round(requests.block_min, 2) as scheduled_block_min,
    round(requests.eastward_nm, 1) as eastward_nm,
    round(requests.block_min - {{ estimate_block_min(still_air_nm) }}, 2) as schedule_padding_min,
    round(hour(requests.scheduled_local_timestamp) + minute(requests.scheduled_local_timestamp) / 60e0, 2)
        as local_hour,
    {{ iso_weekday('requests.scheduled_local_timestamp') }} as local_weekday,
    requests.arrival_reference_minute - requests.as_of_minute as lead_min,
    case when own.known_in_minute is null then -lead_min end as least_delay_min,
    cast({{ get_late_threshold_min() }} as double) as late_from_min,
    round(requests.due_in_minute - requests.arrival_reference_minute, 2) as retimed_min,
    round(requests.estimated_in_minute - requests.arrival_reference_minute, 2) as estimated_delay_min,
    round(greatest(own.likely_in_minute - requests.arrival_reference_minute, least_delay_min), 2)
        as projected_delay_min,
    round(projected_delay_min + lead_min, 2) as projected_wait_min,
    own.arrival_source as projected_by,
    round(own.flown_in_minute - requests.arrival_reference_minute - projected_delay_min, 2) as flown_excess_min,
    round(estimated_delay_min - projected_delay_min, 2) as estimated_excess_min,
    round(coalesce(own.known_out_minute, own.likely_out_minute) - requests.reference_minute, 2) as departure_delay_min,
    round(coalesce(own.known_out_minute, own.likely_out_minute) - requests.as_of_minute, 2) as departure_wait_min,
    case when own.known_out_minute is null then round(requests.reference_minute - requests.as_of_minute, 2) end
        as departure_lead_min,
    case when own.known_out_minute is null then round(own.likely_estimated_out_minute - own.likely_out_minute, 2) end
        as departure_estimate_excess_min,
    case when own.known_out_minute is null then round(own.likely_slot_out_minute - own.likely_out_minute, 2) end
        as slot_excess_min,
    round(own.known_takeoff_minute - own.known_out_minute, 2) as taxi_out_min,
    round(requests.as_of_minute - own.known_landed_minute, 2) as since_landing_min,
    own.mean_overrun_min as route_overrun_min,
    round(schedule_padding_min + coalesce(own.mean_overrun_min, 0), 2) as route_padding_min,
    own.mean_taxi_out_min as route_taxi_out_min,
    round(own.mean_taxi_out_min + own.mean_airborne_min - requests.block_min - own.mean_overrun_min, 2)
        as route_time_excess_min,
    own.airborne_sd_min as route_airborne_sd_min,
    own.mean_taxi_in_min as route_taxi_in_min,
    own.taxi_in_sd_min as route_taxi_in_sd_min,
    service_delay.mean_min as flight_mean_delay_min,
    service_delay.mean_pushback_min as flight_mean_pushback_min,
    time_band_delay.mean_min as time_band_mean_delay_min,
    time_band_delay.mean_pushback_min as time_band_mean_pushback_min,
    round(service_overrun.mean_min - own.mean_overrun_min, 2) as flight_overrun_excess_min,
    round(time_band_taxi_out.mean_min - own.mean_taxi_out_min, 2) as time_band_taxi_out_excess_min,
    round(origin_taxi_out.mean_min - own.mean_taxi_out_min, 2) as traffic_taxi_out_excess_min,
    round(route_airborne.mean_min - own.mean_airborne_min, 2) as traffic_airborne_excess_min,
    round(route_time_excess_min + traffic_airborne_excess_min, 2) as traffic_block_excess_min,
    destination_overrun.mean_min as traffic_destination_overrun_min,
    inbound.inbound_status,
    inbound.inbound_unseen_leg_min,
    inbound.inbound_scheduled_turn_min,
    inbound.inbound_ground_time_min,
    inbound.inbound_likely_ground_time_min,
    inbound.inbound_likely_slack_min,
    inbound.inbound_likely_wait_min,
    inbound.inbound_departure_delay_min,
    inbound.inbound_last_known_delay_min,
    {{ from_epoch_seconds(60 * get_time_step_min() ~ ' * requests.as_of_step') }} as traffic_known_at,
    origin_flow.hour_delay_min as traffic_origin_hour_delay_min,
    origin_flow.backlog_pct as traffic_origin_backlog_pct,
    origin_flow.waiting_min as traffic_origin_waiting_min,
    destination_flow.recent_delay_min as traffic_destination_recent_delay_min,
    to_destination_flow.recent_delay_min as traffic_to_destination_recent_delay_min,
    to_destination_flow.backlog_pct as traffic_to_destination_backlog_pct,
    to_destination_flow.waiting_min as traffic_to_destination_waiting_min,
    airline_flow.recent_delay_min as traffic_airline_recent_delay_min,
    airline_flow.day_delay_min as traffic_airline_day_delay_min,
    {% for airport in ['origin', 'destination'] %}
        {{ airport }}_weather.known_at as weather_{{ airport }}_observed_at,
        {% for column in ['visibility_m', 'ceiling_ft', 'gust_kt', 'is_thunderstorm', 'is_icing'] %}
            {{ airport }}_weather.{{ column }} as weather_{{ airport }}_{{ column }},
        {% endfor %}
    {% endfor %}
    custom.custom_features,
    requests.actual_arrival_delay_min
from {{ ref('int_delay__requests') }} as requests
inner join {{ ref('int_delay__rotations') }} as own on requests.request_key = own.request_key and own.is_requested
left join {{ ref('int_delay__inbound') }} as inbound
    on requests.request_key = inbound.request_key and not requests.has_departed
{% for alias, flow in flows.items() %}
    left join {{ ref('int_delay__traffic') }} as {{ alias }}
        on {{ alias }}.flow = {{ flow }} and requests.as_of_step = {{ alias }}.step
{% endfor %}
{% for alias in history_lookups | list + ['origin_weather', 'destination_weather'] %}
    left join {{ alias }} on requests.request_key = {{ alias }}.request_key
{% endfor %}
{{ join_custom_features('requests.flight_id', 'requests.as_of_at') }}
where
    requests.is_for_arrival
    {% if is_incremental() %}
        and requests.cutoff_at >= {{ recompute_from('arrival_delay') }}
    {% endif %}
