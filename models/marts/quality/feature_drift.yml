models:
  - name: feature_drift
    description: How each serving model's features in the last week of test and live flights differ from those before the test period. For text features only the share of known values is compared.
    columns:
      - name: task
        data_type: varchar
        description: "{{ doc('task') }}"
      - name: feature
        data_type: varchar
        description: A column of the task's feature mart, or one of its custom features.
      - name: importance
        data_type: double
        description: Its share of the serving model's contributions.
      - name: training_mean
        data_type: double
        description: Its mean before the test period.
      - name: recent_mean
        data_type: double
        description: Its mean in the last week.
      - name: shift_sd
        data_type: double
        description: The difference, in standard deviations of the earlier period.
      - name: shift_limit_sd
        data_type: double
        description: The shift that counts as drift, from 1 standard deviation up to 3 for a feature that varies only between days.
      - name: training_known_pct
        data_type: double
        description: Share of earlier flights that have a value.
      - name: recent_known_pct
        data_type: double
        description: Share of recent flights that have a value.
      - name: training_flights
        data_type: bigint
        description: Earlier flights compared, thinned to at most 10,000.
      - name: recent_flights
        data_type: bigint
        description: Recent flights compared, thinned to at most 10,000.
      - name: is_drifted
        data_type: boolean
        description: Whether the mean moved by over shift_limit_sd, or the known share by over 20 points. Null under 30 recent flights.
