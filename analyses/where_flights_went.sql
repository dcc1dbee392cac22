-- Accounts for every flight of each task: its split and, if it was left out, why.
select
    predictions.task,
    predictions.split,
    excluded.reason,
    count(*) as flights
from {{ ref('method_predictions') }} as predictions
left join {{ ref('excluded_flights') }} as excluded
    on predictions.task = excluded.task and predictions.flight_id = excluded.flight_id
where predictions.is_serving
group by predictions.task, predictions.split, excluded.reason
