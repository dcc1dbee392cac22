models:
  - name: landing_threshold_curve
    description: What each threshold would have caught and cost. One row for each method, held-out split and whole percent of probability that some landing was given.
    columns:
      - name: method
        data_type: varchar
        description: "{{ doc('method') }}"
      - name: is_serving
        data_type: boolean
        description: Whether this method gives `landing_predictions`.
      - name: split
        data_type: varchar
        description: "`validation` or `test`."
      - name: threshold
        data_type: double
        description: The probability from which landings are warned about.
      - name: landings
        data_type: bigint
        description: Landings in the split.
      - name: long_landings
        data_type: bigint
        description: Long landings in the split.
      - name: warnings
        data_type: bigint
        description: Landings at or above the threshold.
      - name: true_warnings
        data_type: bigint
        description: Long landings at or above the threshold.
      - name: base_rate_pct
        data_type: double
        description: Share of landings that were long.
      - name: warning_rate_pct
        data_type: double
        description: Share of landings warned about.
      - name: precision_pct
        data_type: double
        description: Share of warnings that were long landings.
      - name: recall_pct
        data_type: double
        description: Share of long landings warned about.
      - name: false_alarm_pct
        data_type: double
        description: Share of the other landings warned about.
      - name: f1
        data_type: double
        description: The harmonic mean of precision and recall, from 0 to 1.
