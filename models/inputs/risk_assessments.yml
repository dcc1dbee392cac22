sources:
  - name: inputs
    tables:
      - name: risk_assessments
        description: One row for each risk assessment of a flight.
        columns:
          - name: flight_id
            data_type: varchar
            description: Key of the flight, the same in every table.
            config: {meta: {required: true, key: true}}
          - name: assessed_at
            data_type: timestamptz
            description: When it was made. If empty, it counts as known with the plan.
            config: {meta: {key: true}}
          - name: terminal_risk
            data_type: double
            description: Risk of take-off and landing, on the operator's own scale.
          - name: cruise_risk
            data_type: double
            description: Risk of the cruise, on the operator's own scale.
