-- Recomputes each method's test MAE from the stored predictions, beside the published figure.
select
    predictions.task,
    predictions.method,
    count(*) as flights,
    avg(abs(predictions.predicted - predictions.actual)) as recomputed_mae,
    max(metrics.value) as published_mae
from {{ ref('method_predictions') }} as predictions
inner join {{ ref('model_metrics') }} as metrics
    on
        predictions.task = metrics.task
        and predictions.method = metrics.method
        and predictions.split = metrics.split
where predictions.split = 'test' and metrics.segment_kind = 'all' and metrics.metric = 'mae'
group by predictions.task, predictions.method
