models:
  - name: int_open_flights
    description: One row for each flight that is still to leave or to land, with its expected times.

unit_tests:
  - name: a_flight_is_open_until_it_lands_or_is_given_up_and_overdue_only_by_its_own_clock
    model: int_open_flights
    given:
      - input: ref('stg_watermarks')
        rows: [{input_table: flights, clock_at: "2025-01-05 12:00:00Z", now_at: "2025-01-05 15:00:00Z"}]
      - input: ref('flights')
        format: csv
        rows: |
          flight_id,city_pair,scheduled_departure_at,takeoff_at,landed_at,air_min,taxi_out_min,is_cancelled,is_withdrawn
          landed,A-B,2025-01-05 06:00:00Z,2025-01-05 06:10:00Z,2025-01-05 07:10:00Z,60,10,false,false
          airborne,A-B,2025-01-05 11:00:00Z,2025-01-05 11:30:00Z,,,,false,false
          slow,A-B,2025-01-05 10:00:00Z,2025-01-05 10:10:00Z,,,,false,false
          landing never reported,A-B,2025-01-05 06:00:00Z,2025-01-05 06:10:00Z,,,,false,false
          overdue,A-B,2025-01-05 11:50:00Z,,,,,false,false
          due after the watermark,A-B,2025-01-05 13:00:00Z,,,,,false,false
          never reported,A-B,2025-01-03 13:00:00Z,,,,,false,false
          cancelled,A-B,2025-01-05 13:00:00Z,,,,,true,false
          withdrawn,A-B,2025-01-05 13:00:00Z,,,,,false,true
      - input: ref('delay_predictions')
        rows: [{flight_id: overdue, predicted_departure_at: "2025-01-05 12:20:00Z"}]
      - {input: ref('fuel_predictions'), rows: []}
      - {input: ref('arrival_predictions'), rows: []}
      - {input: ref('arrival_delay_predictions'), rows: []}
    expect:
      rows:
        - {flight_id: slow, is_overdue: false, expected_landing_at: "2025-01-05 12:00:00Z"}
        - {flight_id: airborne, is_overdue: false, expected_landing_at: "2025-01-05 12:30:00Z"}
        - {flight_id: overdue, is_overdue: true, expected_landing_at: "2025-01-05 13:30:00Z"}
        - {flight_id: due after the watermark, is_overdue: false, expected_landing_at: "2025-01-05 14:10:00Z"}
