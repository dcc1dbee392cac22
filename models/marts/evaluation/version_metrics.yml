models:
  - name: version_metrics
    description: >
      Each new version against the one that was in service when it was trained, on the same flights: the new version's
      validation period. One row a task, new version and metric. Later builds do not change a row.
    columns:
      - name: task
        data_type: varchar
        description: "{{ doc('task') }}"
      - name: new_version
        data_type: bigint
        description: The version that was trained, in `models`.
      - name: old_version
        data_type: bigint
        description: The version that was in service.
      - name: new_model_id
        data_type: varchar
        description: The validation-stage model of the method that the new version serves. It was trained on none of these flights.
      - name: old_model_id
        data_type: varchar
        description: The same for the old version.
      - name: cutoff_from
        data_type: timestamptz
        description: Earliest cut-off of the flights.
      - name: cutoff_to
        data_type: timestamptz
        description: Latest cut-off of the flights.
      - name: flights
        data_type: bigint
        description: Flights that both models scored.
      - name: metric
        data_type: varchar
        description: >
          `mae`, `bias`, `rmse`, `r2`, `interval_coverage_pct`, `interval_width` or `brier`, as in `model_metrics`. Fuel
          also has `sy100_pct` and `mmb_kg`, for the advice that would have been issued.
      - name: new_value
        data_type: double
        description: The new version's value.
      - name: old_value
        data_type: double
        description: The old version's value.
