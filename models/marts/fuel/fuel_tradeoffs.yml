models:
  - name: fuel_tradeoffs
    description: Saving against safety on the test flights, one row for each policy that could hold for all routes.
    columns:
      - name: method
        data_type: varchar
        description: "`published` for a range of α, and `aeromart` for a range of allowed shares."
      - name: plan_weight
        data_type: double
        description: The paper's α. Null for `aeromart`.
      - name: max_exceedance_pct
        data_type: double
        description: The allowed SY100. Its margin is sized once on the validation flights, whereas the served one is updated daily. Null for `published`.
      - name: flights
        data_type: bigint
        description: Finished flights behind the figures.
      - name: ld_kg
        data_type: double
        description: "{{ doc('ld_kg') }}"
      - name: mmb_kg
        data_type: double
        description: "{{ doc('mmb_kg') }}"
      - name: saved_per_flight_kg
        data_type: double
        description: "{{ doc('saved_per_flight_kg') }} {{ doc('fuel_below_plan') }}"
      - name: sy_pct
        data_type: double
        description: "{{ doc('sy_pct') }}"
      - name: sy100_pct
        data_type: double
        description: "{{ doc('sy100_pct') }}"
      - name: plan_sy100_pct
        data_type: double
        description: "{{ doc('plan_sy100_pct') }}"
