models:
  - name: excluded_flights
    description: Each flight left out of a task's training and metrics. It keeps its prediction.
    columns:
      - name: task
        data_type: varchar
        description: "{{ doc('task') }}"
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
      - name: cutoff_at
        data_type: timestamptz
        description: The flight's cut-off for the task.
      - name: reason
        data_type: varchar
        description: Why it was left out.
