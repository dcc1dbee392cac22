models:
  - name: int_delay__labels
    description: One row a scheduled departure, with its delay from the schedule as it stood at the cut-off.
    columns:
      - name: flight_id
        data_tests: [unique]
  - name: int_delay__outcomes
    description: The labels, with each flight's split.
    columns:
      - name: split
        data_tests:
          - accepted_values:
              arguments: {values: [train, validation, test, live, unlabelled]}
  - name: int_delay__legs
    description: One row a state of a scheduled flight in the lookback, with its times as minutes.
  - name: int_delay__histories
    description: >-
      One row a history, group and time at which a movement became known, with the group's rolling mean at that time.
    columns:
      - name: history
        description: The measure and its grouping, such as `delay_by_tail_number` or `turn_by_station`.
      - name: group_key
        description: The tail number, station, route or other value that the mean is for.
      - name: mean_min
        description: The rolling mean of the measure.
        data_tests: [not_null]
      - name: mean_pushback_min
        description: In a history of delay, the same mean with each delay capped at 5 minutes.
      - name: sd_min
        description: In the histories of airborne time by route and of taxi-in, the standard deviation.
  - name: int_delay__weather_history
    description: One row a weather report, with thunderstorm, icing, crosswind and trends.
  - name: int_delay__requests
    description: One row a flight to recompute, as-of time and request type, with the flight's state at that time.
    columns:
      - name: request_key
        data_tests: [unique]
      - name: request_type
        data_tests:
          - accepted_values:
              arguments: {values: [cutoff, current, revision, training]}
  - name: int_delay__route_times
    description: One row a route and UTC day that a request needs, with the rolling means that project a leg.
  - name: int_delay__rotations
    description: One row a request and leg of its aircraft, from the last that had departed, with its projected times.
  - name: int_delay__inbound
    description: One row a request that has an inbound leg, with that leg's status and the slack that it leaves.
    columns:
      - name: request_key
        data_tests: [unique]
  - name: int_delay__traffic
    description: One row a traffic flow and five-minute step that a request needs, with its recent delay and backlog.
    data_tests:
      - unique_combination:
          arguments: {columns: [flow, step]}
  - name: int_delay__demand
    description: One row a request, with the number of flights scheduled around it.
  - name: int_delay__holidays
    description: One row a country and day near a national holiday, from the `holidays` package.
    data_tests:
      - unique_combination:
          arguments: {columns: [country, local_on]}
  - name: int_delay__features
    description: One row a request, with what was known at its as-of time.
    data_tests:
      - unique_combination:
          arguments: {columns: [flight_id, as_of_at, request_type]}
    columns:
      - name: as_of_at
        data_tests: [not_null]
  - name: int_delay__timeline
    description: One row an off-block or on-block forecast of a live flight or a revision, in order along its rotation.
  - name: int_delay__forecasts
    description: One row a served forecast of a flight, at its cut-off or later.
  - name: int_delay__segments
    description: The forecasts in delay's segments of `model_metrics`, with the baseline's and the airline's estimates.
  - name: int_delay__metrics
    description: The share within 15 minutes and the calibration error, as rows of `model_metrics`.

unit_tests:
  - name: a_gusty_freezing_thunderstorm_is_flagged_and_its_trend_is_measured
    model: int_delay__weather_history
    overrides:
      macros: {is_incremental: false}
    given:
      - input: ref('int_recompute_windows')
        rows: [{task: delay, recompute_from: "1900-01-01 00:00:00Z"}]
      - input: ref('stg_weather')
        rows:
          - {airport: KJFK, observed_at: "2024-01-09 09:51:00+00", temperature_c: 6, visibility_m: 9000}
          - airport: KJFK
            observed_at: "2024-01-09 11:51:00+00"
            temperature_c: 1
            visibility_m: 2000
            wind_speed_kt: 20
            wind_gust_kt: 35
            weather_codes: +TSSN
          - {airport: KJFK, observed_at: "2024-01-09 15:51:00+00", temperature_c: 1, visibility_m: 8000, wind_speed_kt: 9}
    expect:
      rows:
        - {is_thunderstorm: null, is_icing: false, gust_kt: null, visibility_change_m: 0}
        - {is_thunderstorm: true, is_icing: true, gust_kt: 35, visibility_change_m: -7000}
        - {is_thunderstorm: false, is_icing: false, gust_kt: 9, visibility_change_m: 0}

  - name: delay_propagates_to_later_legs_less_the_slack_in_each_turn
    model: int_delay__rotations
    given:
      - {input: ref('stg_airports'), rows: []}
      - {input: ref('int_delay__route_times'), rows: []}
      - input: ref('int_delay__legs')
        format: csv
        rows: |
          flight_id,tail_number,known_at,is_operating,planned_out_minute,due_out_minute,block_min,out_minute
          late,N1,1970-01-01 00:00:00+00,true,600,600,100,690
          next,N1,1970-01-01 00:00:00+00,true,750,750,60,
          quick,N1,1970-01-01 00:00:00+00,true,835,835,60,
          slack,N1,1970-01-01 00:00:00+00,true,1100,1100,60,
      - input: ref('int_delay__requests')
        format: csv
        rows: |
          flight_id,request_key,tail_number,is_for_departure,as_of_at,as_of_minute,planned_out_minute,due_out_minute,block_min
          last,1,N1,true,1970-01-01 11:40:00+00,700,1300,1300,60
    expect:
      format: csv
      rows: |
        flight_id,leg_number,scheduled_in_minute,likely_in_minute
        late,1,790,790
        next,2,885,885
        quick,3,970,970
        slack,4,1160,1160
        last,5,1360,1360
