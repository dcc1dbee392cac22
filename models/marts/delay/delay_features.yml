models:
  - name: delay_features
    description: >-
      What was known about each scheduled departure at its cut-off, or at the watermark of `flights` if that is still ahead. A rolling mean (`usual` in a column's name) leaves out flights over four weeks older than its latest, and is null if that is over eight days old.
    columns:
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
        data_tests: [unique]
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
        description: Position in the rotation. The scheduled departure, before any retime of up to six hours since the cut-off.
      - name: great_circle_nm
        data_type: double
        description: Distance. Great circle from origin to destination.
      - name: scheduled_block_min
        data_type: double
        description: Scheduled block time.
      - name: scheduled_speed_kt
        data_type: double
        description: Scheduled speed. Distance over block time, which is low where the timetable allows for queues.
      - name: flight_number_value
        data_type: integer
        description: Flight number. As a number, since airlines give blocks of them to fleets and partners.
      - name: local_hour
        data_type: double
        description: Local hour of departure. 17.5 is 17:30 at the origin.
      - name: local_weekday
        data_type: integer
        description: Local weekday. Monday is 1.
      - name: days_from_holiday
        data_type: integer
        description: Days from a public holiday. Negative before it; null if the origin's country has none within five days.
      - name: origin_demand
        data_type: bigint
        description: Departures due around the same time. At the origin, within 30 minutes either side.
      - name: origin_earlier_demand
        data_type: bigint
        description: Departures due in the three hours before. At the origin.
      - name: destination_demand
        data_type: bigint
        description: Arrivals due around the same time. At the destination, within 30 minutes of scheduled arrival.
      - name: lead_min
        data_type: double
        description: Time to scheduled departure. Negative once the flight is overdue.
      - name: least_delay_min
        data_type: double
        description: Least possible delay. That of leaving at the time of the forecast; null if the flight had left by then.
      - name: late_from_min
        data_type: double
        description: Delay that counts as late.
      - name: retimed_min
        data_type: double
        description: Retime since the cut-off. Delay still counts from the schedule as it stood then.
        config: {meta: {known_at: facts_at}}
      - name: estimated_delay_min
        data_type: double
        description: Airline's estimate of the delay. Null if it had given none.
        config: {meta: {known_at: facts_at}}
      - name: estimated_wait_min
        data_type: double
        description: Time to the airline's estimate. Negative once that has passed.
        config: {meta: {known_at: facts_at}}
      - name: estimated_likely_delay_min
        data_type: double
        description: Airline's estimate, corrected. An estimate of 5 minutes or more plus the mean error of the airline's last 200.
        config: {meta: {known_at: facts_at}}
      - name: traffic_slot_delay_min
        data_type: double
        description: Slot. From scheduled departure to the calculated take-off time.
        config: {meta: {known_at: facts_at}}
      - name: traffic_slot_likely_delay_min
        data_type: double
        description: Delay that the slot implies. The slot less the station's mean taxi-out.
        config: {meta: {known_at: facts_at}}
      - name: projected_delay_min
        data_type: double
        description: Projected delay. The latest of the schedule, the aircraft's readiness, the slot, the corrected estimate and the time of the forecast.
        config: {meta: {known_at: facts_at}}
      - name: projected_wait_min
        data_type: double
        description: Time to the projected departure.
        config: {meta: {known_at: facts_at}}
      - name: projected_by
        data_type: varchar
        description: Source of the projection. `schedule`, `inbound`, `slot`, `retime`, `estimate` or `elapsed time`.
        config: {meta: {known_at: facts_at}}
      - name: has_rotation_conflict
        data_type: boolean
        description: Rotation conflict. The scheduled turn is under 10 minutes after any missing leg.
        config: {meta: {known_at: facts_at}}
      - name: min_turn_min
        data_type: double
        description: Minimum turn. 20 minutes, or a shorter scheduled turn down to 10.
      - name: flight_history_known_at
        data_type: timestamptz
        description: Latest departure in the history of this flight number.
      - name: flight_usual_delay_min
        data_type: double
        description: Usual delay of this flight number. Mean over its last 30 departures from this origin, each capped at 60 minutes.
        config: {meta: {known_at: flight_history_known_at}}
      - name: flight_usual_pushback_min
        data_type: double
        description: Usual pushback of this flight number. The same mean with a cap of 5 minutes, which shows a tendency to leave early.
        config: {meta: {known_at: flight_history_known_at}}
      - name: slot_history_known_at
        data_type: timestamptz
        description: Latest departure in the history of this airline and time of day.
      - name: slot_usual_delay_min
        data_type: double
        description: Usual delay of this airline and time of day. Mean over its last 150 departures from this origin in the same three-hour band, each capped at 60 minutes.
        config: {meta: {known_at: slot_history_known_at}}
      - name: slot_usual_pushback_min
        data_type: double
        description: Usual pushback of this airline and time of day. The same mean with a cap of 5 minutes, which shows a tendency to leave early.
        config: {meta: {known_at: slot_history_known_at}}
      - name: tail_history_known_at
        data_type: timestamptz
        description: Latest departure in the history of this aircraft.
      - name: tail_usual_delay_min
        data_type: double
        description: Usual delay of this aircraft. Mean over its last 20 departures, each capped at 60 minutes.
        config: {meta: {known_at: tail_history_known_at}}
      - name: tail_usual_pushback_min
        data_type: double
        description: Usual pushback of this aircraft. The same mean with a cap of 5 minutes, which shows a tendency to leave early.
        config: {meta: {known_at: tail_history_known_at}}
      - name: inbound_flight_id
        data_type: varchar
        description: Inbound leg. The tail's previous flight by schedule, if due out within a day before and neither cancelled nor withdrawn. Null if a rotation conflict is expected to change the aircraft.
      - name: inbound_departed_at
        data_type: timestamptz
        description: Latest known departure among the tail's legs of the day before this one.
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
      - name: inbound_is_unplanned_turn
        data_type: boolean
        description: Turn too short to have been planned. Under 20 minutes after any missing leg, which shows a change of aircraft.
      - name: inbound_due_before_min
        data_type: double
        description: Time since the inbound leg was due out. Counted to scheduled departure.
      - name: inbound_ground_time_min
        data_type: double
        description: Ground time left. From the known or projected arrival of the inbound leg to scheduled departure.
        config: {meta: {known_at: facts_at}}
      - name: inbound_slack_min
        data_type: double
        description: Slack in the turn. Ground time less a 35-minute turn and any missing leg; negative if the aircraft cannot be ready.
        config: {meta: {known_at: facts_at}}
      - name: inbound_in_after_min
        data_type: double
        description: Time until the inbound leg is in. Known or projected; negative once it is in.
        config: {meta: {known_at: facts_at}}
      - name: inbound_estimated_ground_time_min
        data_type: double
        description: Ground time by the airline's estimate. From the inbound leg's estimated arrival to scheduled departure.
        config: {meta: {known_at: facts_at}}
      - name: inbound_takeoff_before_min
        data_type: double
        description: Time since the inbound leg took off. Counted to scheduled departure.
        config: {meta: {known_at: facts_at}}
      - name: inbound_departure_delay_min
        data_type: double
        description: Inbound departure delay. Known, or else the least that the legs before it and the as-of time allow.
        config: {meta: {known_at: facts_at}}
      - name: inbound_arrival_delay_min
        data_type: double
        description: Inbound arrival delay. Null until it has landed.
        config: {meta: {known_at: facts_at}}
      - name: inbound_own_slack_min
        data_type: double
        description: Slack before the inbound leg. Null once that leg has left.
        config: {meta: {known_at: facts_at}}
      - name: inbound_own_turn_min
        data_type: double
        description: Scheduled turn before the inbound leg.
      - name: inbound_second_leg_delay_min
        data_type: double
        description: Delay of the leg before the inbound one. Known or projected.
        config: {meta: {known_at: facts_at}}
      - name: inbound_last_known_delay_min
        data_type: double
        description: Aircraft's last known delay. That of its latest leg to have left.
        config: {meta: {known_at: inbound_departed_at}}
      - name: inbound_last_known_legs_back
        data_type: integer
        description: Legs since the aircraft's last known departure. 1 if that was the inbound leg.
        config: {meta: {known_at: inbound_departed_at}}
      - name: inbound_block_min
        data_type: double
        description: Scheduled block time of the inbound leg.
      - name: inbound_history_known_at
        data_type: timestamptz
        description: Latest departure in the history of the inbound flight number.
      - name: inbound_usual_delay_min
        data_type: double
        description: Usual delay of the inbound flight number. Mean over its last 30 departures, each capped at 60 minutes.
        config: {meta: {known_at: inbound_history_known_at}}
      - name: turn_history_known_at
        data_type: timestamptz
        description: Latest departure in the history of tight turns.
      - name: inbound_usual_turn_min
        data_type: double
        description: Usual length of a tight turn. Mean of the airline's last 30 at this origin, or else its last 300 anywhere, as of the start of the UTC day.
        config: {meta: {known_at: turn_history_known_at}}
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
      - name: upline_overrun_known_at
        data_type: timestamptz
        description: Latest arrival of a flight from the inbound leg's origin.
      - name: traffic_upline_overrun_min
        data_type: double
        description: Extra block time from the inbound leg's origin. Mean beyond schedule over the last 20 flights to arrive.
        config: {meta: {known_at: upline_overrun_known_at}}
      - name: origin_overrun_known_at
        data_type: timestamptz
        description: Latest arrival at the origin.
      - name: traffic_to_origin_overrun_min
        data_type: double
        description: Extra block time into the origin. Mean beyond schedule over the last 20 flights to arrive.
        config: {meta: {known_at: origin_overrun_known_at}}
      - name: traffic_known_at
        data_type: timestamptz
        description: Time of the traffic counts. `facts_at`, rounded down to five minutes.
      - name: traffic_origin_hour_delay_min
        data_type: double
        description: Last hour's delay at the origin. Mean over the flights that left, each capped at three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_origin_recent_delay_min
        data_type: double
        description: Recent delay at the origin. Mean over the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_origin_day_delay_min
        data_type: double
        description: Last day's delay at the origin. Mean over the 24 hours up to the latest departure.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_origin_late_pct
        data_type: double
        description: Late share at the origin. Of the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_origin_backlog
        data_type: double
        description: Backlog at the origin. Flights up to four hours overdue, and not yet known to be gone or cancelled.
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
      - name: traffic_destination_backlog_pct
        data_type: double
        description: Backlog share at the destination. The backlog, as a share of it and the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_to_origin_recent_delay_min
        data_type: double
        description: Recent delay of flights bound for the origin. Mean over the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_to_origin_backlog_pct
        data_type: double
        description: Backlog share of flights bound for the origin. The backlog, as a share of it and the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_to_origin_waiting_min
        data_type: double
        description: Backlog wait of flights bound for the origin. Minutes the backlog has waited, per flight in it or gone in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_to_destination_recent_delay_min
        data_type: double
        description: Recent delay of flights bound for the destination. Mean over the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_to_destination_day_delay_min
        data_type: double
        description: Last day's delay of flights bound for the destination. Mean over the 24 hours up to the latest departure.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_to_destination_backlog_pct
        data_type: double
        description: Backlog share of flights bound for the destination. The backlog, as a share of it and the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_to_destination_waiting_min
        data_type: double
        description: Backlog wait of flights bound for the destination. Minutes the backlog has waited, per flight in it or gone in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_upline_recent_delay_min
        data_type: double
        description: Recent delay at the inbound leg's origin. Mean over the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_upline_backlog_pct
        data_type: double
        description: Backlog share at the inbound leg's origin. The backlog, as a share of it and the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_airline_hour_delay_min
        data_type: double
        description: Last hour's delay of the airline. Mean over the flights that left, each capped at three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_airline_recent_delay_min
        data_type: double
        description: Recent delay of the airline. Mean over the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_airline_day_delay_min
        data_type: double
        description: Last day's delay of the airline. Mean over the 24 hours up to the latest departure.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_airline_late_pct
        data_type: double
        description: Late share of the airline. Of the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_airline_backlog_pct
        data_type: double
        description: Backlog share of the airline. The backlog, as a share of it and the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_network_hour_delay_min
        data_type: double
        description: Last hour's delay of all flights. Mean over the flights that left, each capped at three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_network_day_delay_min
        data_type: double
        description: Last day's delay of all flights. Mean over the 24 hours up to the latest departure.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_network_backlog_pct
        data_type: double
        description: Backlog share of all flights. The backlog, as a share of it and the flights that left in the last three hours.
        config: {meta: {known_at: traffic_known_at}}
      - name: traffic_network_waiting_min
        data_type: double
        description: Backlog wait of all flights. Minutes the backlog has waited, per flight in it or gone in the last three hours.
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
      - name: weather_origin_wind_speed_kt
        data_type: double
        description: Wind at the origin.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_gust_kt
        data_type: double
        description: Gust at the origin. The mean wind if no gust is reported.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_crosswind_kt
        data_type: double
        description: Crosswind at the origin. Wind across the prevailing axis of the last 30 days.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_east_wind_kt
        data_type: double
        description: Wind from the east at the origin. Negative from the west. With the next, it stands for the runways in use.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_north_wind_kt
        data_type: double
        description: Wind from the north at the origin. Negative from the south.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_pressure_hpa
        data_type: double
        description: Pressure at the origin.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_precipitation_mm
        data_type: double
        description: Precipitation at the origin. In the last hour.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_is_thunderstorm
        data_type: boolean
        description: Thunderstorm at the origin. Null until the airport has reported any weather code in 30 days.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_is_icing
        data_type: boolean
        description: Icing conditions at the origin. At most 3 °C, with precipitation, fog or nearly saturated air.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_temperature_c
        data_type: double
        description: Temperature at the origin.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_dewpoint_spread_c
        data_type: double
        description: Dew point spread at the origin. Temperature less dew point.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_recent_precipitation_mm
        data_type: double
        description: Recent precipitation at the origin. Mean of the reports in the last three hours.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_recent_thunderstorm_pct
        data_type: double
        description: Recent thunderstorms at the origin. Share of the reports in the last three hours.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_recent_icing_pct
        data_type: double
        description: Recent icing at the origin. Share of the reports in the last 12 hours.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_visibility_change_m
        data_type: double
        description: Visibility trend at the origin. Change over three hours.
        config: {meta: {known_at: weather_origin_observed_at}}
      - name: weather_origin_pressure_change_hpa
        data_type: double
        description: Pressure trend at the origin. Change over three hours.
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
      - name: weather_destination_crosswind_kt
        data_type: double
        description: Crosswind at the destination. Wind across the prevailing axis of the last 30 days.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: weather_destination_is_thunderstorm
        data_type: boolean
        description: Thunderstorm at the destination. Null until the airport has reported any weather code in 30 days.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: weather_destination_is_icing
        data_type: boolean
        description: Icing conditions at the destination. At most 3 °C, with precipitation, fog or nearly saturated air.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: weather_destination_dewpoint_spread_c
        data_type: double
        description: Dew point spread at the destination. Temperature less dew point.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: weather_destination_recent_precipitation_mm
        data_type: double
        description: Recent precipitation at the destination. Mean of the reports in the last three hours.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: weather_destination_recent_thunderstorm_pct
        data_type: double
        description: Recent thunderstorms at the destination. Share of the reports in the last three hours.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: weather_destination_visibility_change_m
        data_type: double
        description: Visibility trend at the destination. Change over three hours.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: weather_destination_pressure_change_hpa
        data_type: double
        description: Pressure trend at the destination. Change over three hours.
        config: {meta: {known_at: weather_destination_observed_at}}
      - name: custom_features
        data_type: varchar
        description: "{{ doc('custom_features') }}"
      - name: actual_delay_min
        data_type: double
        description: Departure delay. Minutes from scheduled to actual off-block time.
