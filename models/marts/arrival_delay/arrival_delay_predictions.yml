models:
  - name: arrival_delay_predictions
    description: The on-block forecast, one row a flight with a scheduled departure and arrival. A `live` row holds the current forecast, until on-block. Any other row holds the forecast at the cut-off.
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
      - name: destination
        data_type: varchar
        description: ICAO code of the scheduled arrival airport.
      - name: scheduled_arrival_at
        data_type: timestamptz
        description: Scheduled on-block time as it stood at the cut-off. Delay counts from it.
      - name: forecast_at
        data_type: timestamptz
        description: The as-of time of the forecast. For a `live` flight, the watermark of `flights`.
      - name: is_provisional
        data_type: boolean
        description: Whether the cut-off is still ahead.
      - name: phase
        data_type: varchar
        description: The phase of flight at `forecast_at`. `at the gate`, `off-block` (no take-off reported yet), `airborne` or `landed`.
      - name: uses_landing_forecast
        data_type: boolean
        description: Whether it is the terminal-area forecast of the landing plus the taxi-in.
      - name: predicted_arrival_at
        data_type: timestamptz
        description: The median forecast as an on-block time. It is never before `forecast_at`.
      - name: predicted_arrival_delay_min
        data_type: double
        description: The median forecast. Half of such flights arrive later.
      - name: expected_arrival_delay_min
        data_type: double
        description: The mean forecast. Use it to add up delay over flights.
      - name: lower_arrival_delay_min
        data_type: double
        description: Lower end of the 90% interval.
      - name: upper_arrival_delay_min
        data_type: double
        description: Upper end of the 90% interval.
      - name: arrival_late_probability
        data_type: double
        description: Chance of arriving 15 minutes late or more, if the flight operates and is not diverted.
      - name: estimated_arrival_delay_min
        data_type: double
        description: The airline's own estimate at `forecast_at`, if it had given one.
      - name: actual_arrival_delay_min
        data_type: double
        description: Minutes from scheduled to actual on-block time.

  - name: arrival_delay_revisions
    description: How the on-block forecast of each `test` flight changed. One row for each whole UTC hour from its cut-off until on-block, or six hours after scheduled arrival, made from what was known then.
    columns: *forecast_columns
