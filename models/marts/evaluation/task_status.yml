models:
  - name: task_status
    description: What this build did for each task, and why. One row a task.
    columns:
      - name: task
        data_type: varchar
        description: "{{ doc('task') }}"
      - name: is_trained
        data_type: boolean
        description: Whether the task has a model.
      - name: decision
        data_type: varchar
        description: "`trained`, `kept` (stored models were used), `rejected` (a new model lost to the serving one), `held` (a new model awaits promotion), `pinned` or `untrained`."
      - name: reason
        data_type: varchar
        description: Why, in words.
      - name: serving_method
        data_type: varchar
        description: The method that fills the prediction mart.
      - name: serving_model_id
        data_type: varchar
        description: The model that scores live flights.
      - name: validation_from
        data_type: timestamptz
        description: First cut-off of the validation period. It is fixed when a version is trained.
      - name: test_from
        data_type: timestamptz
        description: First cut-off of the test period, which grows until the next version is trained.
      - name: labelled_flights
        data_type: bigint
        description: Flights with a usable outcome.
      - name: live_flights
        data_type: bigint
        description: Flights whose outcome is still to come.
      - name: unforecast_flights
        data_type: bigint
        description: Live flights that have no forecast.
      - name: unforecast_reason
        data_type: varchar
        description: Why they have none.
