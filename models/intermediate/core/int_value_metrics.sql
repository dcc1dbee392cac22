-- Errors of the best estimate, and the quality of its interval.
with wide as (
    select
        task,
        method,
        split,
        segment_kind,
        segment,
        count(*) as flights,
        {{ aggregate_errors() }}
    from {{ ref('int_scored_segments') }}
    where predicted is not null
    group by task, method, split, segment_kind, segment
)

{{ unpivot_metrics('wide', ['mae', 'bias', 'mse', 'rmse', 'r2', 'interval_coverage_pct', 'interval_width']) }}
