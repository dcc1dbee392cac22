sources:
  - name: inputs
    tables:
      - name: terminal_areas
        description: Terminal rings, one row an airport. It overrides the seed of the same name.
        columns:
          - name: airport
            data_type: varchar
            description: ICAO or IATA code, or `*` for every airport where tracks land.
            config: {meta: {required: true, key: true}}
          - name: radius_nm
            data_type: double
            description: Radius of the ring.
            config: {meta: {min: 5, max: 250}}
