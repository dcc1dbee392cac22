models:
  - name: custom_features
    description: Your own features as each task's model saw them at the cut-off, in one row for each task, flight and feature.
    columns:
      - name: task
        data_type: varchar
        description: "{{ doc('task') }}"
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
      - name: as_of_at
        data_type: timestamptz
        description: The flight's cut-off, or the watermark if that is earlier.
      - name: feature
        data_type: varchar
        description: A name in the task's setting `custom_features`.
      - name: value
        data_type: varchar
        description: The latest value that was known at as_of_at, as text. Null if there was none.
      - name: numeric_value
        data_type: double
        description: The value as a number, with 1 for true and 0 for false. Null for other text.
      - name: known_at
        data_type: timestamptz
        description: When the value became known. Null if it counts as known from the start.
      - name: source_file
        data_type: varchar
        description: The file, query or dbt model that gave the value.
