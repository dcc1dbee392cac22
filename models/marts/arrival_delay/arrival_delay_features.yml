models:
  - name: arrival_delay_features
    description: What was known about each flight's on-block time at its cut-off, or at the watermark of `flights` if that is still ahead. Delays count from the scheduled arrival. Some columns apply only to later forecasts.
    columns:
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
      - name: cutoff_at
        data_type: timestamptz
        description: Cut-off. The horizon before scheduled departure.
      - name: facts_at
        data_type: timestamptz
        description: Time of the forecast. The cut-off, or the watermark of `flights` if the cut-off is still ahead.
      - name: airline
        data_type: varchar
        description: Airline.
      - name: tail_number
        data_type: varchar
        description: Aircraft. As assigned at the time of the forecast.
      - name: origin
        data_type: varchar
        description: Origin. ICAO code.
      - name: destination
        data_type: varchar
        description: Destination. ICAO code.
      - name: planned_departure_at
        data_type: timestamptz
        description: Position in the rotation. As in `delay_features`.
      - name: phase
        data_type: varchar
        description: Phase of flight. `at the gate`, `off-block`, `airborne` or `landed`.
        config: {meta: {known_at: facts_at}}
      - name: great_circle_nm
        data_type: double
        description: Distance. Great circle from origin to destination.
      - name: scheduled_block_min
        data_type: double
        description: Scheduled block time.
      - name: eastward_nm
        data_type: double
        description: Eastward distance. Negative on a westbound flight.
      - name: schedule_padding_min
        data_type: double
        description: Padding in the schedule. Block time beyond what the distance and a prevailing westerly wind need.
      - name: local_hour
        data_type: double
        description: Local hour of departure. 17.5 is 17:30 at the origin.
      - name: local_weekday
        data_type: integer
        description: Local weekday. Monday is 1.
      - name: lead_min
        data_type: double
        description: Time to scheduled arrival.
      - name: least_delay_min
        data_type: double
        description: Least possible delay. That of arriving at the time of the forecast.
      - name: late_from_min
        data_type: double
        description: Delay that counts as late.
      - name: retimed_min
        data_type: double
        description: Retime of the arrival since the cut-off.
        config: {meta: {known_at: facts_at}}
      - name: estimated_delay_min
        data_type: double
        description: Airline's estimate of the arrival delay. Null if it had given none.
        config: {meta: {known_at: facts_at}}
      - name: projected_delay_min
        data_type: double
        description: Projected on-block delay. From the rotation's known times, estimates, slots and retimes, and the rolling means of turn and block times.
        config: {meta: {known_at: facts_at}}
      - name: projected_wait_min
        data_type: double
        description: Time to the projected on-block.
        config: {meta: {known_at: facts_at}}
      - name: projected_by
        data_type: varchar
        description: Source of the projection. As in `delay_features`, or `arrival estimate`, or `movement` once the flight has left.
        config: {meta: {known_at: facts_at}}
      - name: flown_excess_min
        data_type: double
        description: Projection by the flight's own times. Less the projected on-block, which also follows the inbound leg, the airline's estimate and the landing.
        config: {meta: {known_at: facts_at}}
      - name: estimated_excess_min
        data_type: double
        description: Airline's estimate beyond the projection.
        config: {meta: {known_at: facts_at}}
      - name: departure_delay_min
        data_type: double
        description: Departure delay. Actual once the flight has left, and projected until then.
        config: {meta: {known_at: facts_at}}
      - name: departure_wait_min
        data_type: double
        description: Time to departure. Negative once the flight has left.
        config: {meta: {known_at: facts_at}}
      - name: departure_lead_min
        data_type: double
        description: Time to scheduled departure. Null once the flight has left.
      - name: departure_estimate_excess_min
        data_type: double
        description: Airline's estimate against the projected departure. 0 if it decides the projection.
        config: {meta: {known_at: facts_at}}
      - name: slot_excess_min
        data_type: double
        description: Slot against the projected departure. 0 if it decides the projection.
        config: {meta: {known_at: facts_at}}
      - name: taxi_out_min
        data_type: double
        description: Taxi-out time. Null until take-off.
        config: {meta: {known_at: facts_at}}
      - name: since_landing_min
        data_type: double
        description: Time since landing.
        config: {meta: {known_at: facts_at}}
      - name: route_overrun_min
        data_type: double
        description: Route's block time beyond schedule. Mean of the airline's last 20 flights, as of the start of the UTC day.
      - name: route_padding_min
        data_type: double
        description: Route's block time beyond what the distance needs.
      - name: route_taxi_out_min
        data_type: double
        description: Station's mean taxi-out. Of the airline's last 300 departures.
      - name: route_time_excess_min
        data_type: double
        description: Route's mean taxi-out and airborne time, beyond the projected block time.
      - name: route_airborne_sd_min
        data_type: double
        description: Spread of the route's time from take-off to on-block. Standard deviation of the last 40 flights.
      - name: route_taxi_in_min
        data_type: double
        description: Station's mean taxi-in. Of the airline's last 100 arrivals.
      - name: route_taxi_in_sd_min
        data_type: double
        description: Spread of the taxi-in. Standard deviation of the same arrivals.
      - name: flight_mean_delay_min
        data_type: double
        description: Flight number's mean departure delay. Null once the flight has left.
      - name: flight_mean_pushback_min
        data_type: double
        description: Flight number's mean pushback. Its departure delay capped at 5 minutes.
      - name: time_band_mean_delay_min
        data_type: double
        description: Mean departure delay at this time of day. For the airline at the origin.
      - name: time_band_mean_pushback_min
        data_type: double
        description: Mean pushback at this time of day.
      - name: flight_overrun_excess_min
        data_type: double
        description: Flight number's overrun beyond the route's.
      - name: time_band_taxi_out_excess_min
        data_type: double
        description: Taxi-out at this time of day beyond the station's mean. Null after take-off.
      - name: traffic_taxi_out_excess_min
        data_type: double
        description: Latest taxi-outs beyond the station's mean. Of the origin's last 10 take-offs.
        config: {meta: {known_at: facts_at}}
      - name: traffic_airborne_excess_min
        data_type: double
        description: Latest airborne times beyond the route's mean. Of the city pair's last 3 arrivals.
        config: {meta: {known_at: facts_at}}
      - name: traffic_block_excess_min
        data_type: double
        description: Block time by the latest airborne times, beyond the projected one.
        config: {meta: {known_at: facts_at}}
      - name: traffic_destination_overrun_min
        data_type: double
        description: Overrun of the latest arrivals at the destination. From take-off, for the last 10.
        config: {meta: {known_at: facts_at}}
      - name: inbound_status
        data_type: varchar
        description: Inbound status. `not yet due`, `overdue`, `under way`, `airborne`, `landed` or `arrived`; null if there is no inbound leg.
        config: {meta: {known_at: facts_at}}
      - name: inbound_unseen_leg_min
        data_type: double
        description: Time for a leg missing from the input. Zero if the inbound leg ends at this origin.
      - name: inbound_scheduled_turn_min
        data_type: double
        description: Scheduled turn. From the scheduled arrival of the inbound leg to scheduled departure.
      - name: inbound_ground_time_min
        data_type: double
        description: Ground time left. From the known or projected arrival of the inbound leg to scheduled departure.
        config: {meta: {known_at: facts_at}}
      - name: inbound_likely_ground_time_min
        data_type: double
        description: Likely ground time. From the inbound leg's projected on-block time, by the rolling means of its route, to scheduled departure.
        config: {meta: {known_at: facts_at}}
      - name: inbound_likely_slack_min
        data_type: double
        description: Likely slack in the turn. Likely ground time less the mean tight turn and any missing leg.
        config: {meta: {known_at: facts_at}}
      - name: inbound_likely_wait_min
        data_type: double
        description: Time until the aircraft is likely to be ready. Negative once it should be.
        config: {meta: {known_at: facts_at}}
      - name: inbound_departure_delay_min
        data_type: double
        description: Inbound departure delay. Known, or else the least that the legs before it and the as-of time allow.
        config: {meta: {known_at: facts_at}}
      - name: inbound_last_known_delay_min
        data_type: double
        description: Aircraft's last known delay. That of its latest leg to have left.
        config: {meta: {known_at: facts_at}}
      - name: traffic_known_at
        data_type: timestamptz
        description: Time of the traffic counts. `facts_at`, rounded down to five minutes.
      - name: traffic_origin_hour_delay_min
        data_type: double
        description: Last hour's delay at the origin. Mean over the flights that left, each capped at three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_origin_backlog_pct
        data_type: double
        description: Backlog share at the origin. The backlog, as a share of it and the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_origin_waiting_min
        data_type: double
        description: Backlog wait at the origin. Minutes the backlog has waited, per flight in it or gone in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_destination_recent_delay_min
        data_type: double
        description: Recent delay at the destination. Mean over the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_to_destination_recent_delay_min
        data_type: double
        description: Recent delay of flights bound for the destination. Mean over the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_to_destination_backlog_pct
        data_type: double
        description: Backlog share of flights bound for the destination. The backlog, as a share of it and the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_to_destination_waiting_min
        data_type: double
        description: Backlog wait of flights bound for the destination. Minutes the backlog has waited, per flight in it or gone in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_airline_recent_delay_min
        data_type: double
        description: Recent delay of the airline. Mean over the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_airline_day_delay_min
        data_type: double
        description: Last day's delay of the airline. Mean over the 24 hours up to the latest departure.
        config: {meta: {known_at: traffic_known_at}}
      - name: weather_origin_observed_at
        data_type: timestamptz
        description: Time of the report at the origin. Null if none was under three hours old.
      - name: weather_origin_visibility_m
        data_type: double
        description: Visibility at the origin.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_ceiling_ft
        data_type: double
        description: Ceiling at the origin. Null if there is none or it is not reported.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_gust_kt
        data_type: double
        description: Gust at the origin. The mean wind if no gust is reported.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_is_thunderstorm
        data_type: boolean
        description: Thunderstorm at the origin. Null until the airport has reported any weather code in 30 days.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_is_icing
        data_type: boolean
        description: Icing conditions at the origin. At most 3 °C, with precipitation, fog or nearly saturated air.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_destination_observed_at
        data_type: timestamptz
        description: Time of the report at the destination. Null if none was under three hours old.
      - name: weather_destination_visibility_m
        data_type: double
        description: Visibility at the destination.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: weather_destination_ceiling_ft
        data_type: double
        description: Ceiling at the destination. Null if there is none or it is not reported.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: weather_destination_gust_kt
        data_type: double
        description: Gust at the destination. The mean wind if no gust is reported.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: weather_destination_is_thunderstorm
        data_type: boolean
        description: Thunderstorm at the destination. Null until the airport has reported any weather code in 30 days.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: weather_destination_is_icing
        data_type: boolean
        description: Icing conditions at the destination. At most 3 °C, with precipitation, fog or nearly saturated air.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: custom_features
        data_type: varchar
        description: "{{ doc('custom_features') }}"
      - name: actual_arrival_delay_min
        data_type: double
        description: Minutes from scheduled to actual on-block time.
