-- What was known about each request's flight at its as-of time. A feature's prefix names the cause that it is
-- attributed to: inbound_, traffic_ or weather_. The other features describe the flight itself.
{{ config(materialized='incremental', meta={'window_column': 'cutoff_at'}) }}
-- depends_on: {{ ref('int_recompute_windows') }}

-- By alias: the history in int_delay__histories, and the column of `history_keys` to look up in it.
{% set history_lookups = {
    'service_delay': ('delay_by_service', 'service'),
    'time_band_delay': ('delay_by_time_band', 'time_band'),
    'tail_delay': ('delay_by_tail_number', 'tail_number'),
    'inbound_delay': ('delay_by_service', 'inbound_service'),
    'upline_overrun': ('overrun_by_origin', 'inbound_origin'),
    'origin_overrun': ('overrun_by_destination', 'origin'),
} %}
{% set flows = {
    'origin_flow': "'from ' || requests.origin",
    'destination_flow': "'from ' || requests.destination",
    'to_origin_flow': "'to ' || requests.origin",
    'to_destination_flow': "'to ' || requests.destination",
    'upline_flow': "'from ' || inbound.origin",
    'airline_flow': "'by ' || requests.airline",
    'network_flow': "'all'",
} %}

with history_keys as (
    select
        requests.request_key,
        requests.as_of_at,
        requests.service,
        requests.time_band,
        requests.tail_number,
        requests.origin,
        requests.destination,
        inbound.service as inbound_service,
        inbound.origin as inbound_origin
    from {{ ref('int_delay__requests') }} as requests
    left join {{ ref('int_delay__inbound') }} as inbound on requests.request_key = inbound.request_key
    where requests.is_for_departure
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
    round(requests.great_circle_nm, 1) as great_circle_nm,
    round(requests.due_in_minute - requests.due_out_minute, 2) as scheduled_block_min,
    round(60 * requests.great_circle_nm / nullif(scheduled_block_min, 0), 1) as scheduled_speed_kt,
    try_cast(requests.flight_number as integer) as flight_number_value,
    round(hour(requests.scheduled_local_timestamp) + minute(requests.scheduled_local_timestamp) / 60e0, 2)
        as local_hour,
    {{ iso_weekday('requests.scheduled_local_timestamp') }} as local_weekday,
    holidays.days_from_holiday,
    demand.origin_demand,
    demand.origin_earlier_demand,
    demand.destination_demand,
    requests.reference_minute - requests.as_of_minute as lead_min,
    -- A flight can have departed by its cut-off only if horizon_min is very short.
    case when not requests.has_departed or requests.request_type != 'cutoff' then -lead_min end as least_delay_min,
    cast({{ get_late_threshold_min() }} as double) as late_from_min,
    round(requests.due_out_minute - requests.reference_minute, 2) as retimed_min,
    round(requests.estimated_out_minute - requests.reference_minute, 2) as estimated_delay_min,
    round(requests.estimated_out_minute - requests.as_of_minute, 2) as estimated_wait_min,
    round(own.likely_estimated_out_minute - requests.reference_minute, 2) as estimated_likely_delay_min,
    round(requests.slot_minute - requests.reference_minute, 2) as traffic_slot_delay_min,
    round(own.likely_slot_out_minute - requests.reference_minute, 2) as traffic_slot_likely_delay_min,
    round(own.likely_out_minute - requests.reference_minute, 2) as projected_delay_min,
    round(own.likely_out_minute - requests.as_of_minute, 2) as projected_wait_min,
    own.departure_source as projected_by,
    own.has_conflict as has_rotation_conflict,
    round(own.min_turn_min, 2) as min_turn_min,
    service_delay.known_at as flight_history_known_at,
    service_delay.mean_min as flight_usual_delay_min,
    service_delay.mean_pushback_min as flight_usual_pushback_min,
    time_band_delay.known_at as slot_history_known_at,
    time_band_delay.mean_min as slot_usual_delay_min,
    time_band_delay.mean_pushback_min as slot_usual_pushback_min,
    tail_delay.known_at as tail_history_known_at,
    tail_delay.mean_min as tail_usual_delay_min,
    tail_delay.mean_pushback_min as tail_usual_pushback_min,
    inbound.* {{ exclude_columns('request_key, service, origin') }},
    inbound_delay.known_at as inbound_history_known_at,
    inbound_delay.mean_min as inbound_usual_delay_min,
    own.turn_history_known_at,
    own.mean_turn_min as inbound_usual_turn_min,
    upline_overrun.known_at as upline_overrun_known_at,
    upline_overrun.mean_min as traffic_upline_overrun_min,
    origin_overrun.known_at as origin_overrun_known_at,
    origin_overrun.mean_min as traffic_to_origin_overrun_min,
    {{ from_epoch_seconds(60 * get_time_step_min() ~ ' * requests.as_of_step') }} as traffic_known_at,
    origin_flow.hour_delay_min as traffic_origin_hour_delay_min,
    origin_flow.recent_delay_min as traffic_origin_recent_delay_min,
    origin_flow.day_delay_min as traffic_origin_day_delay_min,
    origin_flow.late_pct as traffic_origin_late_pct,
    origin_flow.backlog as traffic_origin_backlog,
    origin_flow.backlog_pct as traffic_origin_backlog_pct,
    origin_flow.waiting_min as traffic_origin_waiting_min,
    destination_flow.recent_delay_min as traffic_destination_recent_delay_min,
    destination_flow.backlog_pct as traffic_destination_backlog_pct,
    to_origin_flow.recent_delay_min as traffic_to_origin_recent_delay_min,
    to_origin_flow.backlog_pct as traffic_to_origin_backlog_pct,
    to_origin_flow.waiting_min as traffic_to_origin_waiting_min,
    to_destination_flow.recent_delay_min as traffic_to_destination_recent_delay_min,
    to_destination_flow.day_delay_min as traffic_to_destination_day_delay_min,
    to_destination_flow.backlog_pct as traffic_to_destination_backlog_pct,
    to_destination_flow.waiting_min as traffic_to_destination_waiting_min,
    upline_flow.recent_delay_min as traffic_upline_recent_delay_min,
    upline_flow.backlog_pct as traffic_upline_backlog_pct,
    airline_flow.hour_delay_min as traffic_airline_hour_delay_min,
    airline_flow.recent_delay_min as traffic_airline_recent_delay_min,
    airline_flow.day_delay_min as traffic_airline_day_delay_min,
    airline_flow.late_pct as traffic_airline_late_pct,
    airline_flow.backlog_pct as traffic_airline_backlog_pct,
    network_flow.hour_delay_min as traffic_network_hour_delay_min,
    network_flow.day_delay_min as traffic_network_day_delay_min,
    network_flow.backlog_pct as traffic_network_backlog_pct,
    network_flow.waiting_min as traffic_network_waiting_min,
    origin_weather.known_at as weather_origin_observed_at,
    origin_weather.visibility_m as weather_origin_visibility_m,
    origin_weather.ceiling_ft as weather_origin_ceiling_ft,
    origin_weather.wind_speed_kt as weather_origin_wind_speed_kt,
    origin_weather.gust_kt as weather_origin_gust_kt,
    origin_weather.crosswind_kt as weather_origin_crosswind_kt,
    origin_weather.east_wind_kt as weather_origin_east_wind_kt,
    origin_weather.north_wind_kt as weather_origin_north_wind_kt,
    origin_weather.pressure_hpa as weather_origin_pressure_hpa,
    origin_weather.precipitation_mm as weather_origin_precipitation_mm,
    origin_weather.is_thunderstorm as weather_origin_is_thunderstorm,
    origin_weather.is_icing as weather_origin_is_icing,
    origin_weather.temperature_c as weather_origin_temperature_c,
    origin_weather.dewpoint_spread_c as weather_origin_dewpoint_spread_c,
    origin_weather.recent_precipitation_mm as weather_origin_recent_precipitation_mm,
    origin_weather.recent_thunderstorm_pct as weather_origin_recent_thunderstorm_pct,
    origin_weather.recent_icing_pct as weather_origin_recent_icing_pct,
    origin_weather.visibility_change_m as weather_origin_visibility_change_m,
    origin_weather.pressure_change_hpa as weather_origin_pressure_change_hpa,
    destination_weather.known_at as weather_destination_observed_at,
    destination_weather.visibility_m as weather_destination_visibility_m,
    destination_weather.ceiling_ft as weather_destination_ceiling_ft,
    destination_weather.gust_kt as weather_destination_gust_kt,
    destination_weather.crosswind_kt as weather_destination_crosswind_kt,
    destination_weather.is_thunderstorm as weather_destination_is_thunderstorm,
    destination_weather.is_icing as weather_destination_is_icing,
    destination_weather.dewpoint_spread_c as weather_destination_dewpoint_spread_c,
    destination_weather.recent_precipitation_mm as weather_destination_recent_precipitation_mm,
    destination_weather.recent_thunderstorm_pct as weather_destination_recent_thunderstorm_pct,
    destination_weather.visibility_change_m as weather_destination_visibility_change_m,
    destination_weather.pressure_change_hpa as weather_destination_pressure_change_hpa,
    custom.custom_features,
    requests.actual_delay_min
from {{ ref('int_delay__requests') }} as requests
inner join {{ ref('int_delay__rotations') }} as own on requests.request_key = own.request_key and own.is_requested
left join {{ ref('int_delay__demand') }} as demand on requests.request_key = demand.request_key
left join {{ ref('int_delay__inbound') }} as inbound on requests.request_key = inbound.request_key
left join {{ ref('int_delay__holidays') }} as holidays
    on
        requests.origin_country = holidays.country
        and cast(requests.scheduled_local_timestamp as date) = holidays.local_on
{% for alias, flow in flows.items() %}
    left join {{ ref('int_delay__traffic') }} as {{ alias }}
        on {{ alias }}.flow = {{ flow }} and requests.as_of_step = {{ alias }}.step
{% endfor %}
{% for alias in history_lookups | list + ['origin_weather', 'destination_weather'] %}
    left join {{ alias }} on requests.request_key = {{ alias }}.request_key
{% endfor %}
{{ join_custom_features('requests.flight_id', 'requests.as_of_at') }}
where
    requests.is_for_departure
    {% if is_incremental() %}
        and requests.cutoff_at >= {{ recompute_from('delay') }}
    {% endif %}
