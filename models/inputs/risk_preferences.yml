sources:
  - name: inputs
    tables:
      - name: risk_preferences
        description: Fuel policy, one row a route. It overrides the seed of the same name.
        columns:
          - name: route_code
            data_type: varchar
            description: The route, or `*` for all others.
            config: {meta: {required: true, key: true}}
          - name: plan_weight
            data_type: double
            description: "The paper's α: the weight of the plan against actual burn."
            config: {meta: {min: 0, max: 1}}
          - name: max_exceedance_pct
            data_type: double
            description: Share of flights allowed to burn more than 100 kg above the advice. If empty, the plan's share.
            config: {meta: {min: 0, max: 50}}
