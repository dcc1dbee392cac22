models:
  - name: fuel_features
    description: What was known about each planned flight at its cut-off. It holds the paper's 18 features and the rolling histories. Flow is burn per minute in the air. A history counts no flight more than 28 days before its latest, and is null once that is 14 days old.
    columns:
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
        data_tests: [unique]
      - name: cutoff_at
        data_type: timestamptz
        description: When the last plan before departure was issued. Null if neither the plan nor the schedule has a time.
      - name: aircraft_type
        data_type: varchar
        description: Aircraft type.
      - name: departure_month
        data_type: integer
        description: Month of departure, scheduled and local.
      - name: departure_hour
        data_type: integer
        description: Hour of departure, scheduled and local.
      - name: departure_weekday
        data_type: integer
        description: Weekday of departure, scheduled and local. Monday is 1.
      - name: route_code
        data_type: varchar
        description: Route, or else the city pair.
      - name: payload_kg
        data_type: double
        description: Planned payload.
      - name: passengers
        data_type: double
        description: Planned passengers.
      - name: distance_nm
        data_type: double
        description: Planned distance, or else the great circle.
      - name: mean_altitude_ft
        data_type: double
        description: Mean planned altitude.
      - name: mean_tailwind_kt
        data_type: double
        description: Mean planned tailwind.
      - name: planned_trip_time_min
        data_type: double
        description: Planned trip time.
      - name: planned_trip_fuel_kg
        data_type: double
        description: Planned trip fuel.
      - name: is_extra_fuel_added
        data_type: boolean
        description: Extra fuel in the plan.
      - name: planned_speed_kt
        data_type: double
        description: Planned ground speed, from distance and trip time.
      - name: schedule_slack_min
        data_type: double
        description: Slack in the schedule, which is block time less planned trip time.
      - name: plan_warning
        data_type: varchar
        description: "{{ doc('plan_warning') }}"
      - name: risk_assessed_at
        data_type: timestamptz
        description: When the latest risk assessment before the cut-off was made.
      - name: terminal_risk
        data_type: double
        description: Take-off and landing risk, on the operator's scale.
        config: {meta: {known_at: risk_assessed_at}}
      - name: cruise_risk
        data_type: double
        description: Cruise risk, on the operator's scale.
        config: {meta: {known_at: risk_assessed_at}}
      - name: performance_valid_at
        data_type: timestamptz
        description: From when the tail's performance figures hold. Null if they have no date.
      - name: configuration
        data_type: varchar
        description: Aircraft configuration, or else the type.
      - name: aircraft_age_years
        data_type: double
        description: Aircraft age in years.
      - name: left_engine_age_years
        data_type: double
        description: Left engine's years on the wing.
      - name: right_engine_age_years
        data_type: double
        description: Right engine's years on the wing.
      - name: fuel_factor_pct
        data_type: double
        description: Tail's burn above book.
        config: {meta: {known_at: performance_valid_at}}
      - name: airline_history_known_at
        data_type: timestamptz
        description: The airline's latest reported burn before the cut-off.
      - name: airline_flow_pct
        data_type: double
        description: Airline's flow above plan, which is its level. It is the mean of up to 2,000 flights in 14 days, or of fewer just after a change.
        config: {meta: {known_at: airline_history_known_at}}
      - name: airline_flow_change_pct
        data_type: double
        description: Airline's flow over its last 200 flights, above its level.
        config: {meta: {known_at: airline_history_known_at}}
      - name: airline_time_gap_pct
        data_type: double
        description: Airline's air time above its routes' levels, over its last 200 flights.
        config: {meta: {known_at: airline_history_known_at}}
      - name: type_history_known_at
        data_type: timestamptz
        description: The latest reported burn of the airline's aircraft of this type before the cut-off.
      - name: type_flow_gap_pct
        data_type: double
        description: Type's flow above the airline's level, over its last 50 flights there.
        config: {meta: {known_at: type_history_known_at}}
      - name: tail_history_known_at
        data_type: timestamptz
        description: The tail's latest reported burn before the cut-off.
      - name: tail_flow_gap_pct
        data_type: double
        description: Tail's flow above the airline's level, over its last 30 flights.
        config: {meta: {known_at: tail_history_known_at}}
      - name: tail_time_gap_pct
        data_type: double
        description: Tail's air time above its routes' levels, over its last 30 flights.
        config: {meta: {known_at: tail_history_known_at}}
      - name: route_history_known_at
        data_type: timestamptz
        description: The route's latest reported burn before the cut-off.
      - name: route_flow_gap_pct
        data_type: double
        description: Route's flow above the airlines' levels, over its last 50 flights.
        config: {meta: {known_at: route_history_known_at}}
      - name: route_time_pct
        data_type: double
        description: Route's air time above plan, over its last 200 flights. This is the route's level.
        config: {meta: {known_at: route_history_known_at}}
      - name: route_time_gap_pct
        data_type: double
        description: Route's recent air time above its level, over its last 20 flights.
        config: {meta: {known_at: route_history_known_at}}
      - name: route_time_scatter_pct
        data_type: double
        description: Scatter of the route's air time, as the mean distance from its level over 100 flights.
        config: {meta: {known_at: route_history_known_at}}
      - name: route_type_history_known_at
        data_type: timestamptz
        description: The type's latest reported burn on this route before the cut-off.
      - name: route_type_flow_gap_pct
        data_type: double
        description: Type's flow on this route, above the airline's level over its last 20 flights.
        config: {meta: {known_at: route_type_history_known_at}}
      - name: route_type_time_gap_pct
        data_type: double
        description: Type's air time on this route, above the route's level over its last 30 flights.
        config: {meta: {known_at: route_type_history_known_at}}
      - name: service_history_known_at
        data_type: timestamptz
        description: The flight number's latest reported burn on this route before the cut-off.
      - name: service_time_gap_pct
        data_type: double
        description: Flight number's air time, above the route's level over its last 20 flights.
        config: {meta: {known_at: service_history_known_at}}
      - name: corridor_history_known_at
        data_type: timestamptz
        description: The latest reported burn in the corridor before the cut-off. A corridor joins two squares of 5° of latitude and longitude.
      - name: corridor_time_gap_pct
        data_type: double
        description: Corridor's latest air times, above their routes' levels over 10 flights.
        config: {meta: {known_at: corridor_history_known_at}}
      - name: corridor_slow_time_gap_pct
        data_type: double
        description: Corridor's recent air times, above their routes' levels over 100 flights.
        config: {meta: {known_at: corridor_history_known_at}}
      - name: destination_history_known_at
        data_type: timestamptz
        description: The latest reported burn at the destination before the cut-off.
      - name: destination_time_gap_pct
        data_type: double
        description: Air time of the last arrivals at the destination, above their routes' levels over 3 flights.
        config: {meta: {known_at: destination_history_known_at}}
      - name: destination_time_scatter_pct
        data_type: double
        description: Scatter of air time to the destination, over the last 12 arrivals.
        config: {meta: {known_at: destination_history_known_at}}
      - name: route_air_time_pct
        data_type: double
        description: Route's latest air times above this plan's, over its last 10 flights.
        config: {meta: {known_at: route_history_known_at}}
      - name: tailwind_change_kt
        data_type: double
        description: Change in planned tailwind, since the route's last 10 flights.
        config: {meta: {known_at: route_history_known_at}}
      - name: tailwind_above_route_kt
        data_type: double
        description: Planned tailwind above the route's other plans, as issued in the last 8 hours.
      - name: tailwind_above_corridor_kt
        data_type: double
        description: Planned tailwind above the corridor's other plans, as issued in the last 8 hours.
      - name: custom_features
        data_type: varchar
        description: "{{ doc('custom_features') }}"
      - name: actual_trip_fuel_kg
        data_type: double
        description: Burn from take-off to landing as recorded, errors included.
