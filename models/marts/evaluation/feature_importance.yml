models:
  - name: feature_importance
    description: How much each model leans on each feature. One row a model and feature.
    columns:
      - name: model_id
        data_type: varchar
        description: The model, in `models`.
      - name: task
        data_type: varchar
        description: "{{ doc('task') }}"
      - name: method
        data_type: varchar
        description: "{{ doc('method') }}"
      - name: is_serving
        data_type: boolean
        description: Whether the model scores live flights.
      - name: feature
        data_type: varchar
        description: A column of the task's feature mart.
      - name: importance
        data_type: double
        description: Its share of the mean absolute contribution, over about a thousand training flights.
