models:
  - name: build_info
    description: What this build was made from, one row an input table.
    columns:
      - name: input_table
        data_type: varchar
        description: Name of the input.
      - name: input_rows
        data_type: bigint
        description: The rows that were kept from its files, or from the user's dbt model, by the last build.
      - name: latest_fact_at
        data_type: timestamptz
        description: Its latest observed fact. Null if it has none.
      - name: clock_at
        data_type: timestamptz
        description: The time up to which it is taken to be complete. A few timestamps far ahead of the rest do not move it.
      - name: behind_min
        data_type: double
        description: Minutes by which its watermark trails now.
      - name: is_behind
        data_type: boolean
        description: Whether that is more than its kind of feed usually trails, so that forecasts which rest on it are stale.
      - name: now_at
        data_type: timestamptz
        description: The `--as-of` time, or else the latest watermark of all inputs.
      - name: is_simulated
        data_type: boolean
        description: Whether the data are simulated or modelled, so that figures say nothing about an airline.
      - name: format_version
        data_type: bigint
        description: Version of the warehouse format.
