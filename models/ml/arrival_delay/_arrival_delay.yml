sources:
  - name: ml
    tables:
      - name: arrival_delay_registry
        description: "{{ doc('task_registry') }}"

models:
  - name: arrival_delay_training
    description: "{{ doc('task_training') }}"
  - name: arrival_delay_scores
    description: "{{ doc('task_scores') }}"
    config:
      materialized: incremental
      meta: {window_column: cutoff_at, window_model: arrival_delay_training}
