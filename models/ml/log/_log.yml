models:
  - name: issued_predictions
    description: >
      Every live prediction as it was issued. A build appends what a watch has issued since the last one, and each of
      its own forecasts that differs from the flight's last entry in its figures, its advice or its time of issue.
  - name: issued_outcomes
    description: >
      The outcome of each logged flight, with a new revision for each correction. It is stored so that it outlives the
      files that it came from.
  - name: issued_renames
    description: >
      The current ID of each entry whose flight has been renamed, with a new revision for each rename. It is stored so
      that it outlives the flight's files, and so that no entry is rewritten.

unit_tests:
  - name: an_outcome_outlives_its_files_but_follows_a_correction
    model: issued_outcomes
    overrides: {macros: {is_incremental: true}}
    given:
      - input: this
        format: sql
        rows: |
          select 'delay' as task, flight_id, timestamptz '2025-01-01 08:00:00Z' as cutoff_at, 158.0::double as actual,
            true as actual_event, cutoff_at as known_at, null::varchar as exclusion_reason, 1 as revision,
            if(flight_id like 'format 2%', null, timestamptz '2025-01-01 10:00:00Z') as reference_at
          from unnest([
            'corrected', 'same', 'early file removed', 'late file removed', 'corrected with another horizon',
            'corrected with early file removed', 'reused', 'format 2', 'format 2 with early file removed'
          ]) as given (flight_id)
      - input: ref('issued_predictions')
        format: sql
        rows: |
          select 'delay' as task, unnest([
            'corrected', 'same', 'early file removed', 'late file removed', 'corrected with another horizon',
            'corrected with early file removed', 'reused', 'format 2', 'format 2 with early file removed', 'new'
          ]) as flight_id
      - {input: ref('int_arrival_delay__outcomes'), rows: []}
      - input: ref('int_delay__outcomes')
        format: csv
        rows: |
          flight_id,cutoff_at,due_at,actual,exclusion_reason
          corrected,2025-01-01 08:00:00Z,2025-01-01 10:00:00Z,150,
          same,2025-01-01 08:00:00Z,2025-01-01 10:00:00Z,158,
          early file removed,2025-01-01 10:35:00Z,2025-01-01 12:35:00Z,3,
          late file removed,2025-01-01 08:00:00Z,2025-01-01 10:00:00Z,,no outcome
          corrected with another horizon,2025-01-01 09:00:00Z,2025-01-01 10:00:00Z,140,
          corrected with early file removed,2025-01-01 10:35:00Z,2025-01-01 12:35:00Z,8,
          reused,2025-01-02 08:00:00Z,2025-01-02 10:00:00Z,4,
          format 2,2025-01-01 08:00:00Z,2025-01-01 10:00:00Z,158,
          format 2 with early file removed,2025-01-01 10:35:00Z,2025-01-01 12:35:00Z,3,
          new,2025-01-01 08:00:00Z,2025-01-01 10:00:00Z,7,
          never issued,2025-01-01 08:00:00Z,2025-01-01 10:00:00Z,9,
      - {input: "source('inputs', 'settings')", format: sql, rows: select false as is_replay}
      - {input: ref('input_files'), format: sql, rows: select 1 as rows_read}
      - {input: ref('issued_renames'), rows: []}
      - {input: ref('int_fuel__outcomes'), rows: []}
      - {input: ref('int_arrival__outcomes'), rows: []}
      - {input: ref('int_landing__outcomes'), rows: []}
    expect:
      rows:
        - {flight_id: corrected, actual: 150, revision: 2}
        - {flight_id: corrected with another horizon, actual: 140, revision: 2}
        - {flight_id: corrected with early file removed, actual: 163, revision: 2}
        - {flight_id: format 2, actual: 158, revision: 2}
        - {flight_id: new, actual: 7, revision: 1}
