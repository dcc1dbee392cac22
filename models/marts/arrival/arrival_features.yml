models:
  - name: arrival_features
    description: What was known about each expected arrival as it entered the terminal ring. Excess is time above the unimpeded transit.
    columns:
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
        data_tests: [unique]
      - name: cutoff_at
        data_type: timestamptz
        description: The first position report inside the ring.
      - name: entered_at
        data_type: timestamptz
        description: The interpolated ring crossing, where the transit starts.
      - name: airport
        data_type: varchar
        description: Airport, as its ICAO code.
      - name: airline
        data_type: varchar
        description: Airline, from the flights table or else the callsign.
      - name: origin
        data_type: varchar
        description: Origin, as its ICAO code.
      - name: aircraft_type
        data_type: varchar
        description: Aircraft type, as its ICAO designator.
      - name: wake_class
        data_type: varchar
        description: Wake class in ICAO Doc 8643, which is `light`, `medium`, `heavy` or `super`. Null for a type that it does not list.
      - name: behind_schedule_min
        data_type: double
        description: Time since scheduled arrival, negative before it.
      - name: entry_hour
        data_type: integer
        description: Local hour.
      - name: entry_weekday
        data_type: integer
        description: Local weekday, from 1 for Monday.
      - name: entry_latitude_deg
        <<: &measured_at_entry {data_type: double, config: {meta: {known_at: cutoff_at}}}
        description: Latitude at entry.
      - name: entry_longitude_deg
        <<: *measured_at_entry
        description: Longitude at entry.
      - name: entry_bearing_deg
        <<: *measured_at_entry
        description: Bearing from the airport, true.
      - name: entry_sector_deg
        data_type: integer
        description: Entry sector, named by the bearing at which its 30° start.
        config: {meta: {known_at: cutoff_at}}
      - name: entry_altitude_ft
        <<: *measured_at_entry
        description: Altitude at entry, the latest plausible one.
      - name: entry_speed_kt
        <<: *measured_at_entry
        description: Ground speed at entry, reported or derived.
      - name: entry_track_deg
        <<: *measured_at_entry
        description: Course at entry, reported or derived.
      - name: entry_vertical_speed_fpm
        <<: *measured_at_entry
        description: Vertical speed at entry, reported or derived.
      - name: entry_off_course_deg
        <<: *measured_at_entry
        description: Angle off the direct course, positive to the right of the airport.
      - name: steady_speed_kt
        <<: *measured_at_entry
        description: Steady ground speed, the mean of the last 75 s.
      - name: run_in_speed_change_kt
        <<: *measured_at_entry
        description: Speed gained before the ring, over up to 5 minutes.
      - name: run_in_speed_kt
        <<: *measured_at_entry
        description: Straight-line speed before the ring, over up to 5 minutes.
      - name: run_in_vertical_speed_fpm
        <<: *measured_at_entry
        description: Vertical speed before the ring, over up to 5 minutes.
      - name: run_in_turn_deg
        <<: *measured_at_entry
        description: Largest turn before the ring, over up to 5 minutes.
      - name: latest_landing_known_at
        data_type: timestamptz
        description: When the airport's latest arrival was first seen on final.
      - name: landing_direction_deg
        data_type: double
        description: Landing direction in use, as the latest arrival's course on final.
        config: {meta: {known_at: latest_landing_known_at}}
      - name: last_5_excess_min
        data_type: double
        description: Excess of the last 5 landings, on average.
        config: {meta: {known_at: latest_landing_known_at}}
      - name: last_30_excess_min
        data_type: double
        description: Excess of the last 30 landings, on average.
        config: {meta: {known_at: latest_landing_known_at}}
      - name: final_speed_kt
        data_type: double
        description: Ground speed on final, the mean of the last 10 landings, which falls in a headwind.
        config: {meta: {known_at: latest_landing_known_at}}
      - name: landing_spacing_s
        data_type: double
        description: Spacing of the last 30 landings, on average and without idle periods.
        config: {meta: {known_at: latest_landing_known_at}}
      - name: paired_landings_pct
        data_type: double
        description: Paired landings, the share of the last 30 that came within 50 s of another.
        config: {meta: {known_at: latest_landing_known_at}}
      - name: place_history_known_at
        data_type: timestamptz
        description: The end of the last UTC day on which an arrival passed this flight's position on its course.
      - name: place_above_usual_min
        data_type: double
        description: Extra time from this position and course, as earlier days' transit from here less the sector's rolling mean.
        config: {meta: {known_at: place_history_known_at}}
      - name: sector_history_known_at
        data_type: timestamptz
        description: When the latest arrival from this sector to the direction in use was first seen on final.
      - name: unimpeded_transit_min
        data_type: double
        description: Unimpeded transit, about the first decile of the last 200 from this sector to the direction in use.
        config: {meta: {known_at: sector_history_known_at}}
      - name: usual_transit_min
        data_type: double
        description: Mean transit, over the last 200 from this sector to the direction in use.
        config: {meta: {known_at: sector_history_known_at}}
      - name: sector_excess_min
        data_type: double
        description: Excess of this sector's last 3 landings, on average.
        config: {meta: {known_at: sector_history_known_at}}
      - name: arrivals_in_area
        data_type: integer
        description: Other arrivals in the area.
        config: {meta: {known_at: cutoff_at}}
      - name: flights_ahead
        data_type: integer
        description: Flights ahead on the same route, which entered within 15° and have not landed.
        config: {meta: {known_at: cutoff_at}}
      - name: recent_entries
        data_type: integer
        description: Entries in the last 15 minutes.
        config: {meta: {known_at: cutoff_at}}
      - name: latest_entries
        data_type: integer
        description: Entries in the last 5 minutes.
        config: {meta: {known_at: cutoff_at}}
      - name: recent_landings
        data_type: integer
        description: Landings in the last 30 minutes.
        config: {meta: {known_at: cutoff_at}}
      - name: rivals_for_slot
        data_type: integer
        description: Rivals for the slot, due later than 3 minutes before this flight's unimpeded landing.
        config: {meta: {known_at: cutoff_at}}
      - name: due_after_unimpeded
        data_type: integer
        description: Arrivals due after its unimpeded landing.
        config: {meta: {known_at: cutoff_at}}
      - name: arrivals_near
        data_type: integer
        description: Arrivals near the airport, within 30% of the radius and not yet on final.
        config: {meta: {known_at: cutoff_at}}
      - name: arrivals_midway
        data_type: integer
        description: Arrivals midway, at 30% to 60% of the radius.
        config: {meta: {known_at: cutoff_at}}
      - name: arrivals_low
        data_type: integer
        description: Arrivals below 7000 ft, not yet on final.
        config: {meta: {known_at: cutoff_at}}
      - name: departures_in_area
        data_type: integer
        description: Departures in the area, counted as take-offs seen in the last 10 minutes.
        config: {meta: {known_at: cutoff_at}}
      - name: scheduled_arrivals
        data_type: integer
        description: Arrivals scheduled in the next 45 minutes. Null if there are none or there is no schedule.
      - name: room_before_min
        <<: *measured_at_entry
        description: Room before its unimpeded landing, back to the nearest expected one.
      - name: room_after_min
        <<: *measured_at_entry
        description: Room after its unimpeded landing, up to the nearest expected one.
      - name: queue_overhang_min
        <<: *measured_at_entry
        description: Overhang of the queue, from this flight's unimpeded landing to the last expected one.
      - name: outer_speed_kt
        <<: *measured_at_entry
        description: Speed of the outer arrivals, beyond 60% of the radius.
      - name: midway_speed_kt
        <<: *measured_at_entry
        description: Speed of the arrivals midway, on average.
      - name: route_speed_kt
        <<: *measured_at_entry
        description: Speed of the flights ahead, on average.
      - name: recent_entry_speed_kt
        <<: *measured_at_entry
        description: Entry speed in the last 15 minutes, on average.
      - name: queue_total_min
        <<: *measured_at_entry
        description: Flying time left in the queue, summed over the arrivals in the area.
      - name: queue_last_min
        <<: *measured_at_entry
        description: Time until the queue's last landing.
      - name: queue_second_last_min
        <<: *measured_at_entry
        description: Time until the queue's second last landing.
      - name: queue_third_last_min
        <<: *measured_at_entry
        description: Time until the queue's third last landing.
      - name: queue_excess_min
        <<: *measured_at_entry
        description: Expected excess of the queue, on average.
      - name: queue_worst_excess_min
        <<: *measured_at_entry
        description: Worst expected excess in the queue.
      - name: route_queue_excess_min
        <<: *measured_at_entry
        description: Expected excess of the flights ahead, on average.
      - name: route_hour_excess_min
        <<: *measured_at_entry
        description: Excess on this route in the last hour, on average, landed or expected.
      - name: leader_gap_min
        <<: *measured_at_entry
        description: Gap to the leader, the last flight to enter on the same route.
      - name: leader_lands_in_min
        <<: *measured_at_entry
        description: Time until the leader lands, negative if it has.
      - name: leader_excess_min
        <<: *measured_at_entry
        description: Expected excess of the leader.
      - name: leader_distance_nm
        <<: *measured_at_entry
        description: Distance of the leader from the airport.
      - name: leader_speed_kt
        <<: *measured_at_entry
        description: Ground speed of the leader.
      - name: second_leader_gap_min
        <<: *measured_at_entry
        description: Gap to the leader's leader.
      - name: second_leader_excess_min
        <<: *measured_at_entry
        description: Expected excess of the leader's leader.
      - name: merging_gap_min
        <<: *measured_at_entry
        description: Gap to the last entry on another route.
      - name: merging_lands_in_min
        <<: *measured_at_entry
        description: Time until the last entry on another route lands.
      - name: slot_delay_min
        <<: *measured_at_entry
        description: Wait for a landing slot, first come first served and 90 s apart, beyond the unimpeded transit.
      - name: speed_above_route_kt
        <<: *measured_at_entry
        description: Speed above this route's last hour, at entry.
      - name: weather_observed_at
        data_type: timestamptz
        description: Time of the airport's latest weather report, if it is at most 2 hours old.
      - name: east_wind_kt
        data_type: double
        description: Wind from the east.
        config: {meta: {known_at: weather_observed_at}}
      - name: north_wind_kt
        data_type: double
        description: Wind from the north.
        config: {meta: {known_at: weather_observed_at}}
      - name: visibility_m
        data_type: double
        description: Visibility.
        config: {meta: {known_at: weather_observed_at}}
      - name: ceiling_ft
        data_type: double
        description: Cloud ceiling.
        config: {meta: {known_at: weather_observed_at}}
      - name: height_ft
        data_type: double
        description: Height above the airport.
        config: {meta: {known_at: cutoff_at}}
      - name: place_to_go_min
        data_type: double
        description: Time to go from this position and course, as earlier arrivals flew it.
        config: {meta: {known_at: cutoff_at}}
      - name: down_final_nm
        data_type: double
        description: Distance out along the final in use, negative beyond the airport.
        config: {meta: {known_at: latest_landing_known_at}}
      - name: beside_final_nm
        data_type: double
        description: Distance to the side of the final in use.
        config: {meta: {known_at: latest_landing_known_at}}
      - name: turn_to_final_deg
        data_type: double
        description: Turn still needed to the landing direction in use.
        config: {meta: {known_at: latest_landing_known_at}}
      - name: since_landing_min
        data_type: double
        description: Time since the latest arrival was on final.
        config: {meta: {known_at: latest_landing_known_at}}
      - name: elapsed_min
        <<: *measured_at_entry
        description: Time since entry.
      - name: distance_nm
        <<: *measured_at_entry
        description: Distance from the airport.
      - name: custom_features
        data_type: varchar
        description: "{{ doc('custom_features') }}"
      - name: actual_landed_at
        data_type: timestamptz
        description: Final touchdown at this airport.
      - name: actual_transit_min
        data_type: double
        description: Minutes from entry to final touchdown.
      - name: actual_east_0_nm
        data_type: float
        description: Distance east of the airport at point 0 of the flown path, which runs from 0 to 20.
      - name: actual_north_0_nm
        data_type: float
        description: Distance north of the airport at point 0 of the flown path, which runs from 0 to 20.
      - name: actual_east_2_nm
        data_type: float
        description: Distance east of the airport at point 2 of the flown path, which runs from 0 to 20.
      - name: actual_north_2_nm
        data_type: float
        description: Distance north of the airport at point 2 of the flown path, which runs from 0 to 20.
      - name: actual_east_4_nm
        data_type: float
        description: Distance east of the airport at point 4 of the flown path, which runs from 0 to 20.
      - name: actual_north_4_nm
        data_type: float
        description: Distance north of the airport at point 4 of the flown path, which runs from 0 to 20.
      - name: actual_east_6_nm
        data_type: float
        description: Distance east of the airport at point 6 of the flown path, which runs from 0 to 20.
      - name: actual_north_6_nm
        data_type: float
        description: Distance north of the airport at point 6 of the flown path, which runs from 0 to 20.
      - name: actual_east_8_nm
        data_type: float
        description: Distance east of the airport at point 8 of the flown path, which runs from 0 to 20.
      - name: actual_north_8_nm
        data_type: float
        description: Distance north of the airport at point 8 of the flown path, which runs from 0 to 20.
      - name: actual_east_10_nm
        data_type: float
        description: Distance east of the airport at point 10 of the flown path, which runs from 0 to 20.
      - name: actual_north_10_nm
        data_type: float
        description: Distance north of the airport at point 10 of the flown path, which runs from 0 to 20.
      - name: actual_east_12_nm
        data_type: float
        description: Distance east of the airport at point 12 of the flown path, which runs from 0 to 20.
      - name: actual_north_12_nm
        data_type: float
        description: Distance north of the airport at point 12 of the flown path, which runs from 0 to 20.
      - name: actual_east_14_nm
        data_type: float
        description: Distance east of the airport at point 14 of the flown path, which runs from 0 to 20.
      - name: actual_north_14_nm
        data_type: float
        description: Distance north of the airport at point 14 of the flown path, which runs from 0 to 20.
      - name: actual_east_16_nm
        data_type: float
        description: Distance east of the airport at point 16 of the flown path, which runs from 0 to 20.
      - name: actual_north_16_nm
        data_type: float
        description: Distance north of the airport at point 16 of the flown path, which runs from 0 to 20.
      - name: actual_east_18_nm
        data_type: float
        description: Distance east of the airport at point 18 of the flown path, which runs from 0 to 20.
      - name: actual_north_18_nm
        data_type: float
        description: Distance north of the airport at point 18 of the flown path, which runs from 0 to 20.
      - name: actual_east_20_nm
        data_type: float
        description: Distance east of the airport at point 20 of the flown path, which runs from 0 to 20.
      - name: actual_north_20_nm
        data_type: float
        description: Distance north of the airport at point 20 of the flown path, which runs from 0 to 20.
      - name: actual_path_nm
        data_type: double
        description: Length of the path flown from entry to touchdown.
      - name: actual_mean_speed_kt
        data_type: double
        description: Mean ground speed over that path.
      - name: actual_net_turn_deg
        data_type: double
        description: Net turn over that path.
