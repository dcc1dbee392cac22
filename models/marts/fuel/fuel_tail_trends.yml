models:
  - name: fuel_tail_trends
    description: Each aircraft's burn over time, one row a tail and month. Flow is burn per minute in the air, which takes holding and detours out.
    columns:
      - name: tail_number
        data_type: varchar
        description: Registration of the aircraft.
      - name: month_on
        data_type: date
        description: First day of the cut-off's month in UTC.
      - name: aircraft_type
        data_type: varchar
        description: Its type.
      - name: flights
        data_type: bigint
        description: Its finished flights in the month.
      - name: burn_above_plan_pct
        data_type: double
        description: Mean burn above plan.
      - name: flow_above_fleet_pct
        data_type: double
        description: Mean flow above plan, less that of the airline's aircraft of the type in the same month.
      - name: trend_flights
        data_type: bigint
        description: The tail's finished flights in all months.
      - name: flow_trend_pct_per_year
        data_type: double
        description: Slope of its flow above the fleet's over all those flights, in points a year. Null if they span under three months.
