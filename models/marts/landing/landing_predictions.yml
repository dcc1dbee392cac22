models:
  - name: landing_predictions
    description: The serving method's forecast at 50 ft, one row a flight. It scores recorded flights for training and safety analysis, and is not a cockpit alert.
    columns:
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
        data_tests: [unique]
      - name: cutoff_at
        data_type: timestamptz
        description: The first radio altitude sample at or below 50 ft.
      - name: split
        data_type: varchar
        description: "{{ doc('split') }}"
      - name: model_id
        data_type: varchar
        description: "{{ doc('model_id') }}"
      - name: long_landing_probability
        data_type: double
        description: The chance that air distance is above the type's limit.
      - name: warning_threshold
        data_type: double
        description: The probability from which this flight is warned about.
      - name: is_warning
        data_type: boolean
        description: Whether the probability reaches the threshold.
      - name: predicted_air_distance_m
        data_type: double
        description: The best estimate of the ground covered from 50 ft to touchdown.
      - name: hard_landing_probability
        data_type: double
        description: The chance that peak load is above the type's limit. Null if the training flights recorded no load.
      - name: actual_air_distance_m
        data_type: double
        description: Ground covered from 50 ft to touchdown. Null without a touchdown.
      - name: actual_is_long_landing
        data_type: boolean
        description: Whether air distance was above the type's limit.
      - name: actual_is_hard_landing
        data_type: boolean
        description: Whether peak load was above the type's limit.
