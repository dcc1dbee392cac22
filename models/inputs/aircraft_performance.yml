sources:
  - name: inputs
    tables:
      - name: aircraft_performance
        description: One row for each tail and date from which its figures hold.
        columns:
          - name: tail_number
            data_type: varchar
            description: Registration of the aircraft.
            config: {meta: {required: true, key: true}}
          - name: valid_from
            data_type: timestamptz
            description: From when the row holds. If empty, always.
            config: {meta: {key: true}}
          - name: configuration
            data_type: varchar
            description: Variant or cabin layout.
          - name: built_on
            data_type: date
            description: When the airframe was built.
          - name: left_engine_installed_on
            data_type: date
            description: When the left engine was installed.
          - name: right_engine_installed_on
            data_type: date
            description: When the right engine was installed.
          - name: fuel_factor_pct
            data_type: double
            description: Burn above the book figure.
            config: {meta: {min: -30, max: 50}}
