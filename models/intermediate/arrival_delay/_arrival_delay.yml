models:
  - name: int_arrival_delay__labels
    description: One row a flight with a scheduled departure and arrival, with its on-block delay.
  - name: int_arrival_delay__outcomes
    description: The labels, with each flight's split.
  - name: int_arrival_delay__features
    description: One row a request of `int_delay__requests` that is for the arrival, with what was known at its as-of time.
  - name: int_arrival_delay__forecasts
    description: One row a served on-block forecast, which follows the landing forecast where there is one.
  - name: int_arrival_delay__segments
    description: The forecasts in this task's segments of `model_metrics`, with the schedule and the airline's estimates.
