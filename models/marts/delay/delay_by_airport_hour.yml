models:
  - name: delay_by_airport_hour
    description: Expected departure delay, one row for each airport and hour of scheduled departure, over `test` and `live` flights.
    columns:
      - name: airport
        data_type: varchar
        description: ICAO code of the departure airport.
      - name: hour_at
        data_type: timestamptz
        description: Start of the hour.
      - name: flights
        data_type: bigint
        description: Flights due to leave in the hour, less those known to be cancelled.
      - name: provisional_flights
        data_type: bigint
        description: Those whose cut-off is still ahead.
      - name: departed_flights
        data_type: bigint
        description: Those that have left.
      - name: expected_late_flights
        data_type: double
        description: How many are expected to leave 15 minutes late or more.
      - name: actual_late_flights
        data_type: bigint
        description: How many of the departed flights did.
      - name: expected_delay_min
        data_type: double
        description: Expected delay per flight. The next five columns add up to it.
      - name: base_delay_min
        data_type: double
        description: The model's starting point per flight.
      - name: weather_delay_min
        data_type: double
        description: Minutes per flight from weather.
      - name: congestion_delay_min
        data_type: double
        description: Minutes per flight from congestion.
      - name: inbound_delay_min
        data_type: double
        description: Minutes per flight from the inbound aircraft.
      - name: schedule_delay_min
        data_type: double
        description: Minutes per flight from the timetable, the calendar and the flights' own records.
      - name: actual_delay_min
        data_type: double
        description: Mean delay of the departed flights.
