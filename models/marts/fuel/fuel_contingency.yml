models:
  - name: fuel_contingency
    description: Statistical contingency figures from the last two years, one row a city pair and type. They are evidence for an approved contingency scheme, and replace none.
    columns:
      - name: city_pair
        data_type: varchar
        description: Origin and scheduled destination.
      - name: aircraft_type
        data_type: varchar
        description: Aircraft type.
      - name: flights
        data_type: bigint
        description: Finished flights behind the figures.
      - name: mean_planned_trip_fuel_kg
        data_type: double
        description: Mean planned trip fuel.
      - name: mean_contingency_fuel_kg
        data_type: double
        description: Mean planned contingency fuel.
      - name: mean_above_plan_kg
        data_type: double
        description: Mean of burn less planned trip fuel.
      - name: p95_above_plan_kg
        data_type: double
        description: Its 95th percentile. Null under 20 flights.
      - name: p99_above_plan_kg
        data_type: double
        description: Its 99th percentile. Null under 100 flights.
