-- What was known at each request. Cut-off requests have the queue columns, and later ones the sequence columns.
{{ config(materialized='incremental', meta={'window_column': 'cutoff_at'}) }}

-- Reports come at least hourly, so an older one means that the station has stopped reporting.
{% set weather_age_s = 2 * 3600 %}
-- A cell's history has the weight of this many flights that have just landed.
{% set history_weight = 3 %}
{% set local_entry_timestamp = to_local_timestamp('requests.cutoff_at', 'crossings.time_zone') %}

with weather as (
    select
        airport,
        observed_at as known_at,
        wind_speed_kt * sin(radians(wind_direction_deg)) as east_wind_kt,
        wind_speed_kt * cos(radians(wind_direction_deg)) as north_wind_kt,
        visibility_m,
        ceiling_ft
    from {{ ref('stg_weather') }}
),

requests as (
    select
        states.*,
        (states.expected_s - states.time_s) / 60 as cell_to_go_min,
        {{ from_epoch_seconds('states.entered_s') }} as entered_at,
        {% for column in ['known_at', 'east_wind_kt', 'north_wind_kt', 'visibility_m', 'ceiling_ft'] %}
            {{ null_if_stale('weather', column, 'states.as_of_at', weather_age_s) }}
                as {{ column }}{% if not loop.last %},{% endif %}
        {% endfor %}
    from {{ ref('int_arrival__request_states') }} as states
    {{ asof_join('weather', 'states.airport = weather.airport', 'states.as_of_at', 'weather.known_at') }}
    -- Earlier requests only serve as the traffic of later ones.
    where states.cutoff_at >= {{ recompute_from('arrival') }}
),

-- The flown path, for the published method's clusters and the study's maps.
paths as (
    select
        {% for point in range(0, 21, 2) %}
            max(east_nm) filter (where point = {{ point }}) as actual_east_{{ point }}_nm,
            max(north_nm) filter (where point = {{ point }}) as actual_north_{{ point }}_nm,
        {% endfor %}
        track_key
    from {{ ref('int_arrival__resampled') }}
    where point % 2 = 0 and first_seen_at >= {{ lookback_from('arrival', days=2) }}
    group by track_key
)

select
    requests.flight_id,
    requests.as_of_at,
    requests.request_type,
    requests.cutoff_at,
    requests.entered_at,
    requests.airport,

    crossings.airline,
    crossings.origin,
    crossings.aircraft_type,
    wake_classes.wake_class,
    {{ minutes_between('crossings.scheduled_arrival_at', 'requests.entered_at') }} as behind_schedule_min,

    cast(hour({{ local_entry_timestamp }}) as integer) as entry_hour,
    {{ iso_weekday(local_entry_timestamp) }} as entry_weekday,
    crossings.latitude as entry_latitude_deg,
    crossings.longitude as entry_longitude_deg,
    crossings.bearing_deg as entry_bearing_deg,
    crossings.sector_deg as entry_sector_deg,
    crossings.altitude_ft as entry_altitude_ft,
    crossings.speed_kt as entry_speed_kt,
    crossings.course_deg as entry_track_deg,
    crossings.climb_fpm as entry_vertical_speed_fpm,
    crossings.off_course_deg as entry_off_course_deg,

    crossings.steady_kt as steady_speed_kt,
    {{ round_stable('crossings.speed_change_kt', 4) }} as run_in_speed_change_kt,
    crossings.run_in_kt as run_in_speed_kt,
    crossings.run_in_fpm as run_in_vertical_speed_fpm,
    crossings.turned_deg as run_in_turn_deg,

    requests.latest_known_at as latest_landing_known_at,
    requests.final_deg as landing_direction_deg,
    requests.last_5_excess_min,
    requests.last_30_excess_min,
    requests.last_10_final_kt as final_speed_kt,
    requests.spacing_s as landing_spacing_s,
    requests.paired_pct as paired_landings_pct,
    requests.cell_known_at as place_history_known_at,
    {{ round_stable(
        '(requests.cell_to_go_s + requests.time_s - requests.entered_s) / 60 - requests.mean_transit_min', 4
    ) }} as place_above_usual_min,
    requests.sector_known_at as sector_history_known_at,
    requests.unimpeded_min as unimpeded_transit_min,
    requests.mean_transit_min as usual_transit_min,
    requests.sector_excess_min,

    {% for count in [
        'arrivals_in_area', 'flights_ahead', 'recent_entries', 'latest_entries', 'recent_landings',
        'rivals_for_slot', 'due_after_unimpeded', 'arrivals_near', 'arrivals_midway', 'arrivals_low',
        'departures_in_area',
    ] %}
        cast(coalesce(queue.{{ count }}, 0) as integer) as {{ count }},
    {% endfor %}
    cast(queue.scheduled_arrivals as integer) as scheduled_arrivals,
    {% for measure in [
        'room_before_min', 'room_after_min', 'queue_overhang_min',
        'outer_speed_kt', 'midway_speed_kt', 'route_speed_kt', 'recent_entry_speed_kt',
        'queue_total_min', 'queue_last_min', 'queue_second_last_min', 'queue_third_last_min',
        'queue_excess_min', 'queue_worst_excess_min', 'route_queue_excess_min', 'route_hour_excess_min',
        'leader_gap_min', 'leader_lands_in_min', 'leader_excess_min', 'leader_distance_nm', 'leader_speed_kt',
        'second_leader_gap_min', 'second_leader_excess_min', 'merging_gap_min', 'merging_lands_in_min',
    ] %}
        {{ round_stable('queue.' ~ measure, 4) }} as {{ measure }},
    {% endfor %}
    {{ round_stable('queue.slot_min - requests.unimpeded_min', 4) }} as slot_delay_min,
    {{ round_stable('crossings.steady_kt - queue.route_entry_kt', 4) }} as speed_above_route_kt,

    requests.known_at as weather_observed_at,
    requests.east_wind_kt,
    requests.north_wind_kt,
    requests.visibility_m,
    requests.ceiling_ft,

    custom.custom_features,
    {{ from_epoch_seconds('landings.landed_s') }} as actual_landed_at,
    (landings.landed_s - requests.entered_s) / 60 as actual_transit_min,

    -- These follow the flight inside the ring.
    (requests.time_s - requests.entered_s) / 60 as elapsed_min,
    round(
        requests.cell_to_go_min + coalesce(
            (sequence.preceding_to_go_min - requests.cell_to_go_min)
            * sequence.forerunner_weight / (sequence.forerunner_weight + {{ history_weight }}), 0
        ), 4
    ) as place_to_go_min,
    {{ round_stable('sequence.preceding_to_go_min - requests.cell_to_go_min', 4) }} as forerunner_excess_min,
    {{ round_stable('sequence.quickest_to_go_min - requests.cell_to_go_min', 4) }} as quickest_excess_min,
    requests.cell_fix_count as place_fixes,
    requests.mean_transit_min - elapsed_min as usual_to_go_min,
    {{ round_stable('60e0 * requests.distance_nm / greatest(requests.recent_speed_kt, 60)', 4) }} as direct_to_go_min,
    round(requests.height_ft / greatest(place_to_go_min, 0.5e0), 1) as descent_needed_fpm,
    {{ round_stable('requests.recent_speed_kt - requests.speed_kt', 3) }} as slowing_kt,
    {% for column in [
        'east_nm', 'north_nm', 'distance_nm', 'height_ft', 'speed_kt', 'course_deg', 'climb_fpm', 'off_course_deg',
        'above_glide_ft', 'recent_turn_deg', 'lap_turn_deg', 'recent_speed_kt', 'recent_climb_fpm', 'receded_nm',
        'regained_ft',
    ] %}
        {{ round_stable('requests.' ~ column, 3) }} as {{ column }},
    {% endfor %}
    -{{ along_nm('requests.east_nm', 'requests.north_nm', 'requests.final_deg') }} as down_final_nm,
    abs({{ across_nm('requests.east_nm', 'requests.north_nm', 'requests.final_deg') }}) as beside_final_nm,
    abs({{ turn_deg('requests.course_deg', 'requests.final_deg') }}) as turn_to_final_deg,
    {{ minutes_between('requests.latest_known_at', 'requests.as_of_at') }} as since_landing_min,
    {% for count in ['sequence_length', 'due_earlier', 'due_together', 'overtaken'] %}
        cast(coalesce(sequence.{{ count }}, 0) as integer) as {{ count }},
    {% endfor %}
    {% for measure in [
        'gap_before_min', 'gap_after_min', 'earlier_entries_after_min', 'route_leader_after_min', 'excess_ahead_min',
        'route_excess_min', 'in_front_nm', 'in_front_speed_kt', 'in_front_after_min',
        'forerunner_weight', 'above_forerunners_kt', 'above_forerunners_ft',
    ] %}
        {{ round_stable('sequence.' ~ measure, 4) }} as {{ measure }},
    {% endfor %}

    paths.* {{ exclude_columns('track_key') }},
    shapes.path_nm as actual_path_nm,
    shapes.mean_speed_kt as actual_mean_speed_kt,
    shapes.net_turn_deg as actual_net_turn_deg
from requests
inner join {{ ref('int_arrival__crossings') }} as crossings
    on requests.track_key = crossings.track_key and requests.airport = crossings.airport
left join {{ ref('wake_classes') }} as wake_classes on crossings.aircraft_type = wake_classes.aircraft_type
left join {{ ref('int_arrival__queue') }} as queue on requests.request_key = queue.request_key
left join {{ ref('int_arrival__sequence') }} as sequence on requests.request_key = sequence.request_key
left join {{ ref('int_arrival__landings') }} as landings
    on
        requests.track_key = landings.track_key and requests.airport = landings.airport
        and requests.entered_s <= landings.landed_s
left join {{ ref('int_arrival__shapes') }} as shapes on requests.track_key = shapes.track_key
left join paths on requests.track_key = paths.track_key
{{ join_custom_features('requests.flight_id', 'requests.as_of_at') }}
