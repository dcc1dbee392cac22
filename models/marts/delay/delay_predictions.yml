models:
  - name: delay_predictions
    description: The departure delay forecast, one row a scheduled flight. A `live` row holds the current forecast, and any other the forecast at the cut-off. For `test` and `live` flights, the base and the four causes add up to the expected delay.
    data_tests:
      - unique: {arguments: {column_name: flight_id}}
    columns: &forecast_columns
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
      - name: cutoff_at
        data_type: timestamptz
        description: The horizon before scheduled departure.
      - name: split
        data_type: varchar
        description: "{{ doc('split') }}"
      - name: model_id
        data_type: varchar
        description: "{{ doc('model_id') }}"
      - name: origin
        data_type: varchar
        description: ICAO code of the departure airport.
      - name: scheduled_departure_at
        data_type: timestamptz
        description: Scheduled off-block time as it stood at the cut-off. Delay counts from it.
      - name: facts_at
        data_type: timestamptz
        description: The forecast uses facts up to this time, which is `forecast_at`.
      - name: is_provisional
        data_type: boolean
        description: Whether the cut-off is still ahead, so that the forecast rests on what is known now and will change.
      - name: predicted_delay_min
        data_type: double
        description: The median forecast. Half of such flights leave later.
      - name: expected_delay_min
        data_type: double
        description: The mean forecast. Use it to add up delay over flights.
      - name: lower_delay_min
        data_type: double
        description: Lower end of the 90% interval.
      - name: upper_delay_min
        data_type: double
        description: Upper end of the 90% interval.
      - name: late_probability
        data_type: double
        description: Chance of leaving 15 minutes late or more, if the flight operates.
      - name: base_delay_min
        data_type: double
        description: The mean forecast of an undisrupted flight, which is one in the lower half of the training flights' forecasts at the cut-off. It is the same for all of a model's flights.
      - name: weather_delay_min
        data_type: double
        description: Minutes that the weather at both ends adds to the base. Null without a recent report.
      - name: congestion_delay_min
        data_type: double
        description: Minutes that recent delay and backlog at the airports and the airline, and any slot, add to the base. Null without recent departures or a slot.
      - name: inbound_delay_min
        data_type: double
        description: Minutes that the inbound aircraft and the slack in its turn add to the base. Null if there is no inbound leg.
      - name: schedule_delay_min
        data_type: double
        description: Minutes that the timetable, the calendar and the flight itself add to the base, by its record, the airline's estimate and any wait that nothing else explains.
      - name: actual_delay_min
        data_type: double
        description: Minutes from scheduled to actual departure.
      - name: forecast_at
        data_type: timestamptz
        description: The as-of time of the forecast. For a `live` flight, the watermark of `flights`.
      - name: predicted_departure_at
        data_type: timestamptz
        description: The median forecast as an off-block time. It is never before `forecast_at` for a flight that had not left.
      - name: main_cause
        data_type: varchar
        description: What adds most to the expected delay of a `test` or `live` flight. `inbound`, `weather`, `congestion`, `schedule`, `estimate` (the airline's, or a retime), `overdue` (a wait that nothing else explains), or `none` if nothing adds a minute.
      - name: inbound_flight_id
        data_type: varchar
        description: The aircraft's previous leg, as known at `forecast_at`. Null if a rotation conflict is expected to change the aircraft.
      - name: is_overdue
        data_type: boolean
        description: Whether scheduled departure had passed at `forecast_at`.
      - name: estimated_delay_min
        data_type: double
        description: The airline's own estimate at `forecast_at`, if it had given one.

  - name: delay_revisions
    description: How the forecast of each `test` flight changed. One row for each whole UTC hour from its cut-off until it left or was six hours overdue, made from what was known then.
    columns: *forecast_columns
