-- The largest gap between a served prediction and the sum of its contributions.
with sums as (
    select
        task,
        flight_id,
        explains,
        sum(contribution) as total
    from {{ ref('prediction_explanations') }}
    group by task, flight_id, explains
)

select
    sums.task,
    count(*) as flights,
    max(abs(sums.total - case sums.explains
        when 'predicted' then served.predicted
        when 'expected' then served.expected
        when 'probability' then served.probability
    end)) as largest_gap
from sums
inner join {{ ref('method_predictions') }} as served on sums.task = served.task and sums.flight_id = served.flight_id
where served.is_serving
group by sums.task
