models:
  - name: landing_features
    description: What the recorder showed up to each flight's latest descent through 50 ft, one row a flight. The paper's 11 values are marked.
    columns:
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
        data_tests: [unique]
      - name: cutoff_at
        data_type: timestamptz
        description: The first radio altitude sample at or below 50 ft. Nominal for a de-identified recording.
      - name: height_ft
        data_type: integer
        description: The height that the forecast is made from, which here is 50 ft.
      - name: airport
        data_type: varchar
        description: Airport, as scheduled.
      - name: aircraft_type
        data_type: varchar
        description: Aircraft type.
      - name: long_landing_m
        data_type: double
        description: Long landing limit, for this type.
      - name: hard_landing_g
        data_type: double
        description: Hard landing limit, for this type.
      - name: ground_speed_kt
        data_type: double
        description: Ground speed, at 50 ft. In the paper.
        config: &recorded {meta: {known_at: cutoff_at}}
      - name: longitudinal_acceleration_g
        data_type: double
        description: Longitudinal acceleration, at 50 ft. In the paper.
        config: *recorded
      - name: vertical_acceleration_g
        data_type: double
        description: Vertical load, at 50 ft. In the paper.
        config: *recorded
      - name: vertical_speed_fpm
        data_type: double
        description: Vertical speed, at 50 ft, negative downward. In the paper.
        config: *recorded
      - name: pitch_deg
        data_type: double
        description: Pitch, at 50 ft. In the paper.
        config: *recorded
      - name: roll_deg
        data_type: double
        description: Roll, at 50 ft. In the paper.
        config: *recorded
      - name: headwind_kt
        data_type: double
        description: Headwind, at 50 ft. In the paper.
        config: *recorded
      - name: glideslope_deviation_dots
        data_type: double
        description: Glideslope deviation, at 50 ft, positive above. In the paper.
        config: *recorded
      - name: airspeed_kt
        data_type: double
        description: Airspeed, at 50 ft.
        config: *recorded
      - name: n1_pct
        data_type: double
        description: Fan speed, at 50 ft.
        config: *recorded
      - name: throttle_deg
        data_type: double
        description: Thrust lever angle, at 50 ft.
        config: *recorded
      - name: temperature_c
        data_type: double
        description: Air temperature, as last recorded. In the paper.
        config: *recorded
      - name: pressure_hpa
        data_type: double
        description: Static pressure, as last recorded. In the paper.
        config: *recorded
      - name: gross_weight_kg
        data_type: double
        description: Weight, as last recorded. In the paper.
        config: *recorded
      - name: flap_deg
        data_type: double
        description: Flap angle, as last recorded.
        config: *recorded
      - name: target_speed_kt
        data_type: double
        description: Approach speed, as last recorded.
        config: *recorded
      - name: height_change_ft
        data_type: double
        description: Height change, over the last 6 s.
        config: *recorded
      - name: ground_speed_change_kt
        data_type: double
        description: Ground speed change, over the last 6 s.
        config: *recorded
      - name: airspeed_change_kt
        data_type: double
        description: Airspeed change, over the last 6 s.
        config: *recorded
      - name: pitch_change_deg
        data_type: double
        description: Pitch change, over the last 6 s.
        config: *recorded
      - name: glideslope_change_dots
        data_type: double
        description: Glideslope deviation change, over the last 6 s.
        config: *recorded
      - name: n1_change_pct
        data_type: double
        description: Fan speed change, over the last 6 s.
        config: *recorded
      - name: throttle_change_deg
        data_type: double
        description: Thrust lever change, over the last 6 s.
        config: *recorded
      - name: headwind_change_kt
        data_type: double
        description: Headwind change, over the last 20 s.
        config: *recorded
      - name: mean_pitch_input
        data_type: double
        description: Mean pitch input, over the last 6 s, nose up positive.
        config: *recorded
      - name: mean_pitch_deg
        data_type: double
        description: Mean pitch, over the last 6 s.
        config: *recorded
      - name: pitch_input_spread
        data_type: double
        description: Pitch input activity, as its standard deviation over the last 20 s.
        config: *recorded
      - name: airspeed_spread_kt
        data_type: double
        description: Airspeed unsteadiness, as its standard deviation over the last 20 s.
        config: *recorded
      - name: excess_speed_kt
        data_type: double
        description: Speed above target, at 50 ft.
        config: *recorded
      - name: energy_height_ft
        data_type: double
        description: Energy height, which is 50 ft plus the height that the ground speed could be traded for.
        config: *recorded
      - name: energy_change_ft
        data_type: double
        description: Energy height change, over the last 6 s.
        config: *recorded
      - name: custom_features
        data_type: varchar
        description: "{{ doc('custom_features') }}"
      - name: actual_air_distance_m
        data_type: double
        description: Ground covered from 50 ft to touchdown. Null without a touchdown.
      - name: actual_is_long_landing
        data_type: boolean
        description: Whether air distance was above the type's limit.
      - name: actual_peak_vertical_g
        data_type: double
        description: The highest recorded load over all contacts.
      - name: actual_is_hard_landing
        data_type: boolean
        description: Whether peak load was above the type's limit.
