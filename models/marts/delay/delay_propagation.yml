models:
  - name: delay_propagation
    description: Where delay arose and how far it spread along each aircraft's rotation, one row for each flown flight. It uses actual times, and no model.
    columns:
      - name: flight_id
        data_type: varchar
        description: Key of the flight.
      - name: scheduled_on
        data_type: date
        description: UTC day of scheduled departure, or else of scheduled arrival or of its first movement.
      - name: airline
        data_type: varchar
        description: Airline.
      - name: flight_number
        data_type: varchar
        description: Flight number.
      - name: tail_number
        data_type: varchar
        description: Aircraft that flew it.
      - name: origin
        data_type: varchar
        description: ICAO code of the departure airport.
      - name: destination
        data_type: varchar
        description: ICAO code of the scheduled destination.
      - name: delay_code
        data_type: varchar
        description: The code as reported, in capitals. Null if none was.
      - name: inbound_flight_id
        data_type: varchar
        description: The aircraft's previous leg, if that ended at this flight's origin.
      - name: inbound_flight_number
        data_type: varchar
        description: Flight number of the inbound leg.
      - name: scheduled_turn_min
        data_type: double
        description: Minutes from the inbound leg's scheduled arrival to this flight's scheduled departure.
      - name: root_flight_id
        data_type: varchar
        description: The earlier leg on which the largest part of its reactionary delay arose. The flight itself if it has none.
      - name: primary_delay_min
        data_type: double
        description: Minutes of departure delay that the inbound leg does not explain. Null without a scheduled and an actual off-block time.
      - name: reactionary_delay_min
        data_type: double
        description: Minutes of departure delay inherited from the inbound leg. With `primary_delay_min`, it adds up to the departure delay, or to 0 for an early departure.
      - name: en_route_delay_min
        data_type: double
        description: Minutes by which its arrival delay exceeds its departure delay, from taxiing or flying.
      - name: downstream_delay_min
        data_type: double
        description: Reactionary minutes of later legs that arose on this flight. Over a rotation, it adds up to the same as `reactionary_delay_min`.
      - name: en_route_downstream_delay_min
        data_type: double
        description: The part of `downstream_delay_min` that its en-route delay caused. Its primary delay caused the rest.
      - name: total_delay_min
        data_type: double
        description: The whole departure delay that its primary delay started, on itself and on later legs. Rank stations, delay codes and turns by its sum.
      - name: total_delay_cost
        data_type: double
        description: Cost of `total_delay_min`, at the setting `delay.cost_per_min`.
