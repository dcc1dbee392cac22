# dbt gives a unit test no `graph`, so the macros that read the input contract from it are overridden.
unit_tests:
  - name: only_the_time_that_contradicts_the_others_is_rejected
    model: base_implausible_values
    given:
      - &loader {input: ref('input_files'), format: sql, rows: select 1 as rows_read}
      - {input: ref('base_placeholder_times'), rows: []}
      - input: source('inputs', 'flights')
        format: csv
        rows: |
          feed,source_file,source_line,scheduled_departure_at,departed_at,takeoff_at,landed_at,takeoff_fuel_kg,landing_fuel_kg
          f,a.csv,1,2025-01-05 06:00:00Z,2025-01-05 06:11:00Z,2025-01-05 06:10:00Z,,5000,2000
          f,a.csv,2,2025-01-05 06:00:00Z,2052-01-05 06:00:00Z,,,,
          f,a.csv,3,,2025-01-05 18:00:00Z,2025-01-05 06:10:00Z,2025-01-05 07:00:00Z,,
          f,a.csv,4,,,2025-01-05 06:10:00Z,2025-01-05 05:00:00Z,,
          f,a.csv,5,,,,,2000,5000
    expect:
      format: csv
      rows: |
        source_line,column_name,value
        2,departed_at,2052-01-05 06:00:00+00
        3,departed_at,2025-01-05 18:00:00+00
        4,landed_at,2025-01-05 05:00:00+00
        5,landing_fuel_kg,5000.0

  - name: a_late_date_is_mistyped_unless_another_table_confirms_it
    model: base_date_limits
    overrides:
      macros: {get_input_columns: [flight_id]}
    given:
      - *loader
      - {input: ref('base_implausible_values'), rows: []}
      - {input: "source('inputs', 'flight_plans')", rows: []}
      - {input: "source('inputs', 'risk_assessments')", rows: []}
      - {input: "source('inputs', 'weather')", rows: []}
      - {input: "source('inputs', 'files')", rows: []}
      - {input: "source('inputs', 'settings')", rows: []}
      - input: source('inputs', 'flights')
        rows: [{scheduled_departure_at: "2025-06-02 06:00:00Z"}]
      - input: source('inputs', 'tracks_batches')
        rows:
          - {recorded_at: "2025-01-05 06:00:00Z", sample_count: 10}
          - {recorded_at: "2025-06-01 06:00:00Z", sample_count: 1}
      - input: source('inputs', 'recorder_batches')
        rows:
          - {recorded_at: "2025-01-05 06:00:00Z", sample_count: 10}
          - {recorded_at: "2052-01-05 06:00:00Z", sample_count: 3}
    expect:
      rows: [{input_table: recorder, valid_until: "2025-01-06 00:00:00Z"}]

  - name: the_spelling_in_flights_is_preferred
    model: base_tail_spellings
    given:
      - *loader
      - input: source('inputs', 'flights')
        rows: [{tail_number: FOHMI}, {tail_number: N1}]
      - input: source('inputs', 'aircraft_performance')
        rows: [{tail_number: F-OHMI}, {tail_number: N1}]
    expect:
      rows: [{input_tail_number: F-OHMI, tail_number: FOHMI}]

  - name: an_id_listed_twice_in_a_file_has_two_legs_and_a_retimed_flight_has_one
    model: base_flight_ids
    given:
      - *loader
      - &no_limits {input: ref('base_date_limits'), rows: []}
      - &no_assessments {input: "source('inputs', 'risk_assessments')", rows: []}
      - &no_custom_features {input: "source('inputs', 'custom_features')", rows: []}
      - &no_tracks {input: "source('inputs', 'tracks_batches')", rows: []}
      - &no_recordings {input: "source('inputs', 'recorder_batches')", rows: []}
      - {input: "source('inputs', 'flight_plans')", rows: []}
      - input: ref('base_plausible_flights')
        format: csv
        rows: |
          flight_id,source_file,scheduled_at,leg_at
          REUSED,a.csv,2025-01-05 06:00:00Z,2025-01-05 06:00:00Z
          REUSED,a.csv,2025-01-06 23:30:00Z,2025-01-06 23:30:00Z
          REUSED,b.csv,2025-01-07 00:30:00Z,2025-01-07 00:30:00Z
          RETIMED,a.csv,2025-01-05 06:00:00Z,2025-01-05 06:00:00Z
          RETIMED,b.csv,2025-01-06 06:00:00Z,2025-01-06 06:00:00Z
    expect:
      format: csv
      rows: |
        source_file,flight_id
        a.csv,20250105-REUSED
        a.csv,20250106-REUSED
        b.csv,20250106-REUSED

  - name: a_plan_takes_the_letter_case_and_the_date_of_its_leg
    model: base_flight_ids
    given:
      - *loader
      - *no_limits
      - *no_assessments
      - *no_custom_features
      - *no_tracks
      - *no_recordings
      - input: ref('base_plausible_flights')
        rows:
          - {flight_id: UA1, scheduled_at: "2025-01-05 02:00:00Z", leg_at: "2025-01-05 02:00:00Z"}
          - {flight_id: UA1, scheduled_at: "2025-01-06 02:00:00Z", leg_at: "2025-01-06 02:00:00Z"}
      - input: source('inputs', 'flight_plans')
        rows: [{flight_id: ua1, planned_at: "2025-01-05 22:00:00Z"}, {flight_id: UA1}, {flight_id: UA2}]
    expect:
      format: csv
      rows: |
        input_table,input_flight_id,flight_id
        flights,UA1,20250105-UA1
        flights,UA1,20250106-UA1
        flight_plans,ua1,20250106-UA1
        flight_plans,UA1,

  - name: a_return_to_stand_is_superseded_by_the_next_attempt_or_loses_its_movement
    model: base_flights
    given:
      - {input: ref('base_flight_ids'), rows: []}
      - {input: ref('base_tail_spellings'), rows: []}
      - {input: ref('stg_airport_codes'), rows: [{code: VIE, icao: LOWW}]}
      - input: ref('base_plausible_flights')
        format: csv
        rows: |
          feed,source_file,source_line,given_columns,flight_id,origin,destination,actual_destination,departed_at
          f,a.csv,1,",takeoff_at,",A,VIE,LFPG,LOWW,2025-01-05 06:00:00Z
          f,a.csv,2,",takeoff_at,",A,VIE,LFPG,,2025-01-05 08:00:00Z
          f,a.csv,3,",takeoff_at,",B,VIE,LFPG,LOWW,2025-01-05 06:00:00Z
    expect:
      format: csv
      rows: |
        source_line,origin,departed_at
        2,LOWW,2025-01-05 08:00:00Z
        3,LOWW,

  - name: the_row_with_the_fewest_nulls_is_accepted_within_each_file
    model: base_duplicate_rows
    overrides:
      macros:
        get_input_tables: [weather]
        get_input_key: [airport, observed_at]
        get_input_columns: [airport, observed_at, temperature_c, dewpoint_c]
    given:
      - *loader
      - {input: ref('base_date_limits'), rows: []}
      - {input: ref('base_codeshares'), rows: []}
      - {input: ref('stg_airport_codes'), rows: [{code: VIE, icao: LOWW}]}
      - input: source('inputs', 'weather')
        format: csv
        rows: |
          feed,source_file,source_line,airport,temperature_c,dewpoint_c
          f,a.csv,1,LOWW,5,
          f,a.csv,2,LOWW,6,
          f,a.csv,3,LOWW,5,2
          f,a.csv,4,VIE,5,2
          f,b.csv,1,LOWW,7,2
    expect:
      rows:
        - {source_line: 1, value: LOWW, reason: "It adds nothing to the row kept from a.csv, line 3."}
        - {source_line: 2, value: LOWW, reason: "It conflicts with the row kept from a.csv, line 3."}
        - {source_line: 4, value: VIE, reason: "The same row is in a.csv, line 3."}

  - name: a_plan_in_two_files_is_compared_with_the_values_and_name_of_the_later_file
    model: base_fuel_ratios
    overrides:
      macros: {get_input_key: [flight_id], get_input_columns: [flight_id]}
    given:
      - *loader
      - {input: ref('base_date_limits'), rows: []}
      - {input: ref('base_duplicate_rows'), rows: []}
      - {input: ref('base_flight_ids'), rows: []}
      - input: ref('base_flights')
        rows: [{flight_id: A, trip_fuel_kg: 4000}, {flight_id: B, trip_fuel_kg: 4000}, {flight_id: C, trip_fuel_kg: 4000}]
      - input: source('inputs', 'flight_plans')
        format: csv
        rows: |
          source_file,flight_id,planned_trip_fuel_kg
          a.csv,A,8000
          b.csv,A,2000
          b.csv,B,2000
          b.csv,C,2000
    expect:
      rows: [{plans_file: b.csv, lower_quartile: 2, upper_quartile: 2}]
