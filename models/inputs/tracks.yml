sources:
  - name: inputs
    tables:
      - name: tracks
        description: One row a position report. It needs at least one of `flight_id`, `icao24` and `callsign`. A required column must exist, but single cells may be empty.
        columns:
          - name: flight_id
            data_type: varchar
            description: Key of the flight. If empty, the track is matched by address or callsign and time.
          - name: icao24
            data_type: varchar
            description: Transponder address in hexadecimal.
          - name: callsign
            data_type: varchar
            description: Radio callsign.
          - name: recorded_at
            data_type: timestamptz
            description: Time of the report.
            config: {meta: {required: true}}
          - name: latitude
            data_type: double
            description: Degrees north.
            config: {meta: {required: true, min: -90, max: 90}}
          - name: longitude
            data_type: double
            description: Degrees east.
            config: {meta: {required: true, min: -180, max: 180}}
          - name: altitude_ft
            data_type: double
            description: Pressure altitude.
            config: {meta: {required: true}}
          - name: ground_speed_kt
            data_type: double
            description: Speed over the ground.
            config: {meta: {min: 0, max: 1500}}
          - name: track_deg
            data_type: double
            description: Direction over the ground, from true north.
            config: {meta: {min: 0, max: 360}}
          - name: vertical_speed_fpm
            data_type: double
            description: Vertical speed, negative downward.
          - name: is_on_ground
            data_type: boolean
            description: Whether the aircraft reports being on the ground.
