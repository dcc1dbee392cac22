exposures:
  - name: bi_dashboards
    label: BI dashboards
    type: dashboard
    description: What BI tools read, through a DuckDB driver or the files of `aeromart export`.
    owner: {name: Operations control}
    depends_on:
      - ref('flights')
      - ref('flight_outlook')
      - ref('fuel_predictions')
      - ref('delay_predictions')
      - ref('arrival_delay_predictions')
      - ref('arrival_predictions')
      - ref('landing_rates')
      - ref('model_metrics')
  - name: report
    label: aeromart report
    type: dashboard
    description: The self-contained HTML page.
    owner: {name: Flight operations management}
    depends_on:
      - ref('flight_outlook')
      - ref('method_predictions')
      - ref('feature_importance')
      - ref('fuel_savings')
      - ref('fuel_tail_trends')
      - ref('fuel_tradeoffs')
      - ref('delay_by_airport_hour')
      - ref('arrival_cluster_paths')
      - ref('arrival_congestion')
      - ref('arrival_paths')
      - ref('int_arrival__flights')
      - ref('int_arrival__resampled')
      - ref('landings')
      - ref('landing_rates')
      - ref('landing_calibration')
      - ref('landing_threshold_curve')
      - ref('model_metrics')
      - ref('model_health')
      - ref('issued_accuracy')
      - ref('issued_accuracy_daily')
  - name: explain
    label: aeromart explain
    type: application
    description: The audit of one flight's predictions.
    owner: {name: Flight dispatch}
    depends_on:
      - ref('fuel_features')
      - ref('delay_features')
      - ref('arrival_features')
      - ref('landing_features')
      - ref('custom_features')
      - ref('prediction_explanations')
      - ref('prediction_log')
