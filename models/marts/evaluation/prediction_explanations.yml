models:
  - name: prediction_explanations
    description: What each feature added to the served prediction of each test and live flight. A flight's contributions add up to its prediction; those of zero are left out.
    columns:
      - name: task
        data_type: varchar
        description: "{{ doc('task') }}"
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
      - name: model_id
        data_type: varchar
        description: The model that made the prediction, in `models`.
      - name: explains
        data_type: varchar
        description: The column of `method_predictions` that the contributions add up to.
      - name: feature
        data_type: varchar
        description: A column of the task's feature mart; `base` for the starting figure; or `calibration` for what finished flights moved it by.
      - name: contribution
        data_type: double
        description: The amount, in the prediction's unit.
