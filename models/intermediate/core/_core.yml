models:
  - name: int_input_changes
    description: >
      An append-only log of changes to the inputs: a row for each input and UTC day whose digest differed from the last
      one stored. `digest` is null if the day's rows were removed. The input `settings` stands for the settings and code,
      and `custom_features.<task>` for the custom features that a task lists.
    data_tests:
      - unique_combination:
          arguments: {columns: [input_table, day_at, detected_at]}
  - name: int_recompute_windows
    description: One row a task, with the time from which this run recomputes its incremental models.
    columns:
      - name: task
        data_tests: [unique]
      - name: recompute_from
        data_tests: [not_null]
  - name: int_flights
    description: One row for each flight of the flights input, with its city pair and local departure time.
  - name: int_scored_segments
    description: Each prediction with an outcome, once for every segment that it counts in.
  - name: int_value_metrics
    description: Errors of the best estimate and the quality of its interval, for every task.
  - name: int_event_metrics
    description: AUC, Brier score and base rate, for every task that gives a probability.
