models:
  - name: arrival_paths
    description: The path cluster of each predicted arrival that has landed. Clusters are null until a model is trained.
    columns:
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
      - name: airport
        data_type: varchar
        description: Airport, as its ICAO code.
      - name: landing_direction
        data_type: varchar
        description: Landing direction, in degrees true to the nearest ten, such as `300`. Parallel runways share one.
      - name: path_cluster
        data_type: varchar
        description: Side of entry and landing direction, such as `SE to 300`, or `noise`. Unique within an airport.
      - name: is_noise
        data_type: boolean
        description: Whether the path is like no cluster's.
      - name: expected_path_cluster
        data_type: varchar
        description: The cluster that the `published` method expected at entry.
      - name: transit_min
        data_type: double
        description: Minutes from entry to final touchdown.
      - name: model_id
        data_type: varchar
        description: The `published` model that holds the clustering, in `models`.
