name: aeromart
profile: aeromart
require-dbt-version: [">=1.12.0", "<2.0.0"]

flags:
  send_anonymous_usage_stats: false

on-run-start:
  # DuckDB runs an as-of join as a nested loop where it expects few rows, which takes minutes when it is wrong.
  - "{{ 'set global asof_loop_join_threshold = 0' if target.type == 'duckdb' else '' }}"
  - "{{ aeromart.migrate_warehouse() }} {{ aeromart.prepare_incremental_models() }}"

vars:
  aeromart:
    # The one place where a task is declared. aeromart/tasks.py says what each field means.
    aeromart_tasks:
      fuel:
        title: Trip fuel
        unit: kg
        error_metric: mae
        segment_kind: route
        lookback_days: 42
        primary_input: flight_plans
        monitored_inputs: [flight_plans, flights, risk_assessments]
        headlines:
          mae: "MAE {:.0f} kg"
          saved_per_flight_kg: "revised plans save {:.0f} kg"
          added_per_flight_kg: "advice adds {:.0f} kg"
          sy100_pct: "SY100 {:.1f}%"
          sy_pct: "SY {:.1f}%"
          beyond_contingency_pct: "{:.1f}% beyond contingency"
        extra_models: [metrics, checks]
        logged_due_at: coalesce(flights.cutoff_departure_at, live.due_at)
        # The plan warning does not come from a model.
        is_logged_without_model: true
        logged_change:
          predicted_trip_fuel_kg: 25
          advised_trip_fuel_kg: 25
          planned_trip_fuel_kg: 0
          # The board rounds it up to 100 kg, so a change of 1 kg can change the instruction.
          fuel_to_add_kg: 0
          advice_basis: 0
          plan_warning: 0
      delay:
        title: Departure delay
        unit: min
        error_metric: mae
        segment_kind: airport
        lookback_days: 42
        primary_input: flights
        monitored_inputs: [flights, weather]
        extra_models: [metrics, segments]
        outcome_origin: due_at
        logged_columns:
          predicted: predicted_delay_min
          expected: expected_delay_min
          lower: lower_delay_min
          upper: upper_delay_min
          probability: late_probability
        headline_kind: headline
        headlines: {mae: "MAE {:.1f} min", r2: "R² {:.2f}", auc: "AUC {:.3f}"}
        logged_change:
          scheduled_departure_at: 0
          predicted_departure_at: 3
          predicted_delay_min: 3
          expected_delay_min: 3
          lower_delay_min: 5
          upper_delay_min: 5
          late_probability: 0.05
          main_cause: 0
        logged_outlook_change: {expected_landing_at: 3}
      arrival_delay:
        title: On-block time
        built_with: delay
        unit: min
        error_metric: mae
        segment_kind: airport
        lookback_days: 42
        primary_input: flights
        monitored_inputs: [flights]
        extra_models: [segments]
        outcome_origin: due_at
        logged_columns:
          predicted: predicted_arrival_delay_min
          expected: expected_arrival_delay_min
          lower: lower_arrival_delay_min
          upper: upper_arrival_delay_min
          probability: arrival_late_probability
        headlines: {mae: "MAE {:.1f} min", auc: "AUC {:.3f}"}
        logged_change:
          scheduled_arrival_at: 0
          predicted_arrival_at: 3
          predicted_arrival_delay_min: 3
          lower_arrival_delay_min: 5
          upper_arrival_delay_min: 5
          arrival_late_probability: 0.05
      arrival:
        title: Arrival time
        unit: min
        error_metric: mae
        segment_kind: airport
        lookback_days: 30
        primary_input: tracks
        monitored_inputs: [tracks, weather]
        extra_models: [metrics, checks]
        logged_due_at: greatest(predictions.predicted_landing_at, live.now_at)
        outcome_origin: entered_at
        logged_columns: {predicted: predicted_transit_min, lower: lower_transit_min, upper: upper_transit_min}
        headlines: {mae: "MAE {:.2f} min", within_5_min_pct: "{:.1f}% within 5 min"}
        logged_change:
          airport: 0
          predicted_landing_at: 0.5
          predicted_transit_min: 0.5
          lower_transit_min: 1
          upper_transit_min: 1
      landing:
        title: Long landing
        unit: m
        error_metric: brier
        segment_kind: aircraft_type
        lookback_days: 1
        primary_input: recorder
        monitored_inputs: [recorder]
        extra_models: [metrics]
        # It has no logged_change: landings are evaluated afterwards, and their data must not reach a board.
        logged_due_at: live.now_at
        headlines: {brier: "Brier {:.3f}", auc: "AUC {:.3f}", mae: "MAE {:.0f} m"}

models:
  aeromart:
    +materialized: table
    +on_schema_change: append_new_columns
    # See macros/project/incremental.sql. Spark always builds with --full-refresh.
    +incremental_strategy: "{{ 'replace_window' if target.type == 'duckdb' else 'append' }}"
    inputs:
      +schema: inputs
    staging:
      +schema: staging
      stg_flight_reports:
        +database: &work "{{ 'work' if target.profile_name == 'aeromart' and target.type == 'duckdb' else target.database or target.schema }}"
      base:
        base_flights:
          +database: *work
    intermediate:
      +schema: intermediate
      # Models that every run rebuilds would double the warehouse's size. generate_database_name has the exceptions.
      +database: *work
      +post-hook: &record_state "{{ aeromart.record_incremental_state() }}"
    ml:
      +schema: ml
      +post-hook: *record_state
      log:
        +incremental_strategy: append
    marts:
      +schema: marts
      +contract:
        enforced: "{{ target.type == 'duckdb' }}"
      +persist_docs:
        relation: true
        columns: true

seeds:
  aeromart:
    +schema: defaults
