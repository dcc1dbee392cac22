models:
  # Raw positions are read from one day before recompute_from, and summarised in incremental per-track tables.
  - name: int_arrival__fixes
    description: Position reports without duplicates and impossible jumps.
  - name: int_arrival__positions
    description: Those fixes with speed, course, climb and ground state, keyed by track.
  - name: int_arrival__flights
    description: One row per track, with its flight ID.
    columns:
      - name: flight_id
        data_tests: [unique, not_null]
      - name: track_key
        data_tests: [unique]
  - name: int_arrival__ends
    description: The start and the end of each track.
  - name: int_arrival__airport_points
    description: Each airport's reference point, and a point on each of its runways.
  - name: int_arrival__sites
    description: Each destination's position on each day, according to the flights bound for it.
  - name: int_arrival__end_airports
    description: The airport at each end of a track.
  - name: int_arrival__movements
    description: One row per take-off and landing, with its airport, runway and touchdown.
    data_tests:
      - unique_combination:
          arguments: {columns: [track_key, event]}
  - name: int_arrival__areas
    description: The rings of each day to recompute.
  - name: int_arrival__crossings
    description: One row per track and ring, with the flight as known at the cut-off.
    data_tests:
      - unique_combination:
          arguments: {columns: [track_key, airport]}
  - name: int_arrival__waypoints
    description: The thinned path of each candidate arrival, from its cut-off on.
  - name: int_arrival__flown
    description: The fixes of each landed arrival inside the ring.
  - name: int_arrival__shapes
    description: Length, speed, turning, holding and go-around of each landed arrival.
  - name: int_arrival__resampled
    description: Each landed arrival's path as 21 evenly spaced points.

  # These read only the per-track tables, and the histories read the task's lookback of them.
  - name: int_arrival__landings
    description: Every landing up to the watermark, with its landing direction.
  - name: int_arrival__entries
    description: One row for each flight that is classified as an arrival.
    columns:
      - name: track_key
        data_tests:
          - unique
          - relationships:
              arguments: {to: ref('int_arrival__crossings'), field: track_key}
  - name: int_arrival__labels
    description: The transit time of each expected arrival.
    columns:
      - name: flight_id
        data_tests: [unique]
  - name: int_arrival__landing_history
    description: Rolling transit, delay and spacing of each sector and airport, as each arrival reached final.
  - name: int_arrival__cell_history
    description: The mean time from each position and course to the runway, at the end of each day.
  - name: int_arrival__requests
    description: The fixes at which a forecast is requested, with the likeliest airport.
  - name: int_arrival__request_states
    description: Each request with the aircraft's recent motion and the histories.
  - name: int_arrival__traffic
    description: Each request paired with the other arrivals in its ring.
  - name: int_arrival__queue
    description: The arrivals ahead, take-offs and scheduled arrivals at each cut-off.
  - name: int_arrival__sequence
    description: The landing sequence and the preceding aircraft's times, at each request inside the ring.
  - name: int_arrival__features
    description: What was known at each request.
    data_tests:
      - unique_combination:
          arguments: {columns: [flight_id, as_of_at, request_type]}
    columns:
      - name: request_type
        data_tests:
          - accepted_values:
              arguments: {values: [cutoff, current, revision, training]}
  - name: int_arrival__outcomes
    description: Each label with its split.
  - name: int_arrival__revisions
    description: Each method's forecasts at 30, 20 and 10 NM.
  - name: int_arrival__metrics
    description: Shares of forecasts within 3 and 5 minutes, and errors by distance.
  - name: int_arrival__checks
    description: The share of the flights bound for each airport that were not seen to land there.

unit_tests:
  - name: a_go_around_is_a_climb_well_before_landing_and_its_circuit_is_not_holding
    model: int_arrival__shapes
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('int_arrival__flown')
        format: sql
        rows: |
          select *, timestamptz '2024-03-04 12:00:00+00' as first_seen_at, 900 as landed_s, 1 as flown_nm, 0 as turn_deg
          from (values
            (1, 300, 0, 900), (1, 400, 360, 2500),
            (2, 870, 0, 900), (2, 880, 0, 1200),
            (3, 300, 360, null), (3, 800, 0, 0),
            (4, 300, null, null)
          ) as fixes (track_key, time_s, lap_turn_deg, regained_ft)
    expect:
      rows:
        - {track_key: 1, is_go_around: true, is_holding: false}
        - {track_key: 2, is_go_around: false, is_holding: false}
        - {track_key: 3, is_go_around: false, is_holding: true}
        - {track_key: 4, is_go_around: false, is_holding: false}
