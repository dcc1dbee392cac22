models:
  - name: models
    description: One row for each model ever trained in this warehouse.
    columns:
      - name: model_id
        data_type: varchar
        description: Task, version, method and stage, joined by hyphens.
        data_tests: [primary_key]
      - name: task
        data_type: varchar
        description: "{{ doc('task') }}"
      - name: method
        data_type: varchar
        description: "{{ doc('method') }}"
      - name: stage
        data_type: varchar
        description: The split that it scores, having been trained only on earlier flights (`validation`, `test` or `live`).
      - name: version
        data_type: bigint
        description: Number of the task's training run.
      - name: is_serving
        data_type: boolean
        description: Whether it scores live flights. True for one model of each trained task.
      - name: is_in_use
        data_type: boolean
        description: Whether its version made this build's predictions.
      - name: is_stored
        data_type: boolean
        description: Whether the fitted model is still stored, and so can be pinned or promoted.
      - name: trained_at
        data_type: timestamptz
        description: Wall-clock time of the training.
      - name: trained_as_of
        data_type: timestamptz
        description: Now, in the build that trained it.
      - name: period_from
        data_type: timestamptz
        description: Earliest cut-off that it was trained on.
      - name: period_to
        data_type: timestamptz
        description: When the latest outcome that it was trained on became known.
      - name: training_rows
        data_type: bigint
        description: Flights that it was trained on.
      - name: validation_loss
        data_type: double
        description: The method's validation MAE (for landing, Brier score) when it was trained.
      - name: reason
        data_type: varchar
        description: Why its version was trained.
      - name: verdict
        data_type: varchar
        description: Whether its version went into service, and why.
      - name: parameters
        data_type: varchar
        description: The method's parameters, as JSON.
      - name: training_seconds
        data_type: double
        description: Time taken to fit it.
      - name: library_versions
        data_type: varchar
        description: Versions of the libraries that fitted it, as JSON.
