models:
  - name: stg_airport_codes
    description: One row for each ICAO or IATA code, with the ICAO code that the marts use.
    columns:
      - name: code
        data_tests: [primary_key]
  - name: stg_airports
    description: One row for each known airport, with its position, elevation and time zone.
    columns:
      - name: icao
        data_tests: [primary_key]
  - name: stg_runways
    description: One row for each runway end, by ICAO code and designator.
  - name: stg_watermarks
    description: One row for each input, with the time up to which it is taken to be complete, and the time that counts as now.
  - name: stg_flight_reports
    description: One row for each report of a feed about a flight, with the time from which it counts as known.
  - name: stg_flight_states
    description: >
      One row for each flight and change, which holds from `known_at` until `until_at`. An actual time in it counts
      only once it has passed, and fuel and `actual_destination` only from `finished_at`. Every feature reads this.
      `reported_at` is `known_at` before it is limited to the watermark.
    data_tests:
      - unique_combination:
          arguments: {columns: [flight_id, known_at]}
    columns:
      - name: flight_id
        data_tests: [has_no_nulls]
  - name: stg_flights
    description: >
      One row for each flight in its latest state, with its schedule at the cut-off and its times and burn as first
      reported.
    columns:
      - name: flight_id
        data_tests: [primary_key]
  - name: stg_flight_plans
    description: One row for each flight and time of issue.
    data_tests:
      - unique_combination:
          arguments: {columns: [flight_id, planned_at]}
    columns:
      - name: flight_id
        data_tests: [has_no_nulls]
  - name: stg_risk_assessments
    description: One row for each flight and time of assessment.
    data_tests:
      - unique_combination:
          arguments: {columns: [flight_id, assessed_at]}
    columns:
      - name: flight_id
        data_tests: [has_no_nulls]
  - name: stg_custom_features
    description: One row for each flight, custom feature and time at which a value became known.
  - name: stg_custom_feature_states
    description: One row for each task, flight and change of the task's custom features, which are a JSON object.
  - name: stg_aircraft_performance
    description: One row for each tail and date.
    data_tests:
      - unique_combination:
          arguments: {columns: [tail_number, valid_from]}
    columns:
      - name: tail_number
        data_tests: [has_no_nulls]
  - name: stg_weather
    description: One row for each airport and time.
    data_tests:
      - unique_combination:
          arguments: {columns: [airport, observed_at]}
    columns:
      - name: airport
        data_tests: [has_no_nulls]
  - name: stg_tracks
    description: Position reports with their final flight IDs, not yet cleaned.
  - name: stg_recorder
    description: Recorder samples with their final flight IDs, not yet cleaned.
  - name: stg_landing_limits
    description: The limits on landings and approaches. One row for each aircraft type, with `*` for all other types.
  - name: stg_risk_preferences
    description: One row for each route that has a fuel policy, and the row `*` for all others.
  - name: stg_terminal_areas
    description: The ring radius of each listed airport. `*` stands for every other airport where tracks land.

unit_tests:
  - name: a_null_replaces_only_a_value_of_the_same_feed
    model: stg_flight_states
    given:
      - input: ref('input_files')
        format: sql
        rows: select 1 as rows_read
      - input: source('inputs', 'settings')
        rows: [{as_of: null}]
      - input: ref('stg_watermarks')
        rows: [{input_table: flights, clock_at: "2025-01-06 00:00:00Z"}]
      - input: ref('stg_flight_reports')
        format: csv
        rows: |
          flight_id,feed,reported_at,has_updated_at,tail_number,trip_fuel_kg
          X,operations,2025-01-05 06:00:00Z,true,A,
          X,fuel,2025-01-05 09:00:00Z,true,,2600
          X,operations,2025-01-05 10:00:00Z,true,B,
          X,operations,2025-01-05 11:00:00Z,true,B,
          X,operations,2025-01-05 12:00:00Z,true,,
    expect:
      format: csv
      rows: |
        known_at,tail_number,trip_fuel_kg
        2025-01-05 06:00:00Z,A,
        2025-01-05 09:00:00Z,A,2600
        2025-01-05 10:00:00Z,B,2600
        2025-01-05 12:00:00Z,,2600
