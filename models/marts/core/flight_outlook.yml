models:
  - name: flight_outlook
    description: Fuel, delay and arrival side by side, one row a flight. A task's columns are null where it has nothing on the flight.
    columns:
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
        data_tests: [primary_key]
      - name: utc_date
        data_type: date
        description: UTC date of the flight, as in `flights`.
      - name: airline
        data_type: varchar
        description: Code of the operator.
      - name: flight_number
        data_type: varchar
        description: Flight number.
      - name: tail_number
        data_type: varchar
        description: Registration of the aircraft.
      - name: aircraft_type
        data_type: varchar
        description: Aircraft type.
      - name: origin
        data_type: varchar
        description: ICAO code of the departure airport.
      - name: destination
        data_type: varchar
        description: ICAO code of the scheduled destination.
      - name: scheduled_departure_at
        data_type: timestamptz
        description: Scheduled off-block time, as it stood at the delay cut-off. Delay counts from it.
      - name: scheduled_arrival_at
        data_type: timestamptz
        description: Scheduled on-block time, as it stood at the delay cut-off.
      - name: origin_iata
        data_type: varchar
        description: IATA code of the departure airport.
      - name: destination_iata
        data_type: varchar
        description: IATA code of the scheduled destination.
      - name: origin_time_zone
        data_type: varchar
        description: Time zone of the departure airport, such as Europe/Berlin.
      - name: destination_time_zone
        data_type: varchar
        description: Time zone of the scheduled destination.
      - name: retimed_departure_at
        data_type: timestamptz
        description: The scheduled off-block time now, if it was changed after the cut-off.
      - name: estimated_departure_at
        data_type: timestamptz
        description: The airline's own latest estimate of the off-block time.
      - name: departed_at
        data_type: timestamptz
        description: Actual off-block time.
      - name: takeoff_at
        data_type: timestamptz
        description: Actual take-off time.
      - name: landed_at
        data_type: timestamptz
        description: Actual landing time, as reported or else as tracked.
      - name: arrived_at
        data_type: timestamptz
        description: Actual on-block time.
      - name: is_cancelled
        data_type: boolean
        description: Whether it was cancelled. Null if not known.
      - name: is_withdrawn
        data_type: boolean
        description: Whether the leg was dropped from the schedule before it left, as when it is renumbered.
      - name: is_open
        data_type: boolean
        description: Whether it is still to leave or to land. These flights are on the board.
      - name: is_overdue
        data_type: boolean
        description: Whether its scheduled time has passed, by the watermark of the flights input, and it has not left.
      - name: expected_landing_at
        data_type: timestamptz
        description: For an open flight, the arrival forecast, or else the on-block forecast less the taxi-in. Without either, its actual or predicted departure plus the city pair's median time in the last 14 days, or plus its scheduled block time. Never before the watermark.
      - name: is_live
        data_type: boolean
        description: Whether its fuel burn, departure, landing or forecast on-block time is still to come.
      - name: fuel_split
        data_type: varchar
        description: "{{ doc('split') }}"
      - name: planned_trip_fuel_kg
        data_type: double
        description: Trip fuel of the last plan before departure.
      - name: predicted_trip_fuel_kg
        data_type: double
        description: Best estimate of the burn. It has no margin, and is not for loading.
      - name: advised_extra_fuel_kg
        data_type: double
        description: What to load on top of the plan. Never negative.
      - name: fuel_to_add_kg
        data_type: double
        description: The advised extra beyond the extra that the plan already has.
      - name: plan_warning
        data_type: varchar
        description: Why the plan itself looks wrong, if it does.
      - name: advice_basis
        data_type: varchar
        description: "`model`, or `plan:` and why the advice is the plan. Null if there is no plan yet."
      - name: actual_trip_fuel_kg
        data_type: double
        description: Burn from take-off to landing.
      - name: delay_split
        data_type: varchar
        description: "{{ doc('split') }}"
      - name: is_delay_provisional
        data_type: boolean
        description: Whether the delay cut-off is still ahead, so that the forecast will change.
      - name: delay_forecast_at
        data_type: timestamptz
        description: The as-of time of the delay forecast.
      - name: predicted_departure_at
        data_type: timestamptz
        description: For an open flight that has not left, its schedule plus the median forecast.
      - name: predicted_delay_min
        data_type: double
        description: The median forecast of departure delay.
      - name: expected_delay_min
        data_type: double
        description: The mean forecast. Use it to add up delay over flights.
      - name: lower_delay_min
        data_type: double
        description: Lower end of the delay's 90% interval.
      - name: upper_delay_min
        data_type: double
        description: Upper end of the delay's 90% interval.
      - name: late_probability
        data_type: double
        description: Chance of leaving 15 minutes late or more, if the flight operates.
      - name: main_cause
        data_type: varchar
        description: What adds most to the delay, as in `delay_predictions`. Null if nothing does.
      - name: base_delay_min
        data_type: double
        description: The model's starting point. With the four causes it adds up to the mean forecast.
      - name: weather_delay_min
        data_type: double
        description: Minutes added by the weather at both ends.
      - name: congestion_delay_min
        data_type: double
        description: Minutes added by recent delay and backlog.
      - name: inbound_delay_min
        data_type: double
        description: Minutes added by the inbound aircraft.
      - name: schedule_delay_min
        data_type: double
        description: Minutes added by the timetable and the flight's own record.
      - name: inbound_flight_id
        data_type: varchar
        description: The leg that brings the aircraft, as known when the delay was forecast.
      - name: no_forecast_reason
        data_type: varchar
        description: Why an open flight that has not left has no delay forecast.
      - name: actual_delay_min
        data_type: double
        description: Minutes from scheduled to actual departure.
      - name: arrival_split
        data_type: varchar
        description: "{{ doc('split') }}"
      - name: entered_at
        data_type: timestamptz
        description: When it crossed the terminal ring.
      - name: arrival_forecast_at
        data_type: timestamptz
        description: The as-of time of the arrival forecast.
      - name: arrival_airport
        data_type: varchar
        description: ICAO code of the airport that its track is bound for.
      - name: predicted_landing_at
        data_type: timestamptz
        description: Ring entry plus the predicted transit.
      - name: predicted_transit_min
        data_type: double
        description: The best estimate of the minutes from ring entry to touchdown.
      - name: lower_transit_min
        data_type: double
        description: Lower end of the transit's 90% interval.
      - name: upper_transit_min
        data_type: double
        description: Upper end of the transit's 90% interval.
      - name: actual_transit_min
        data_type: double
        description: Minutes from ring entry to final touchdown.
      - name: slot_at
        data_type: timestamptz
        description: The calculated take-off time, if the flight has a slot.
      - name: has_rotation_conflict
        data_type: boolean
        description: Whether its aircraft's previous leg leaves under 10 minutes for the turn, even on schedule. A live flight is then forecast as one that will get another aircraft. For a flight that has left, as at its cut-off.
      - name: arrival_delay_split
        data_type: varchar
        description: "{{ doc('split') }}"
      - name: arrival_delay_forecast_at
        data_type: timestamptz
        description: The as-of time of the on-block forecast.
      - name: predicted_arrival_at
        data_type: timestamptz
        description: The median forecast of the on-block time.
      - name: predicted_arrival_delay_min
        data_type: double
        description: The same, as minutes after scheduled arrival.
      - name: lower_arrival_delay_min
        data_type: double
        description: Lower end of the on-block delay's 90% interval.
      - name: upper_arrival_delay_min
        data_type: double
        description: Upper end of the on-block delay's 90% interval.
      - name: arrival_late_probability
        data_type: double
        description: Chance of arriving 15 minutes late or more.
      - name: actual_arrival_delay_min
        data_type: double
        description: Minutes from scheduled to actual on-block time.
