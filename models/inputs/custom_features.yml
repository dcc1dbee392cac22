sources:
  - name: inputs
    tables:
      - name: custom_features
        description: >
          Your own numeric, boolean or text columns, in one row for each flight and time at which they became known.
          A column is loaded if `columns` maps it or a task lists it under `custom_features`.
        columns:
          - name: flight_id
            data_type: varchar
            description: Key of the flight, the same in every table.
            config: {meta: {required: true, key: true}}
          - name: known_at
            data_type: timestamptz
            description: When the row's values became known. If empty, they count as known from the start.
            config: {meta: {key: true}}
          - name: feature_values
            data_type: varchar
            description: Not a column of your feed. aeromart stores your own columns in it, as a JSON object.
