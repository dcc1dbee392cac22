-- Forecasts of test flights, repeated for each segment that they belong to. Metrics group these rows. The serving
-- method's revisions are the final ones. The schedule and the airline's estimate are evaluated like methods.
with scored as (
    select
        scores.method,
        scores.is_serving,
        scores.request_type,
        features.phase,
        features.least_delay_min,
        features.retimed_min,
        features.estimated_delay_min,
        {% for score in ['predicted', 'expected', 'probability', 'lower', 'upper'] %}
            coalesce(timeline.{{ score }}, scores.{{ score }}) as {{ score }},
        {% endfor %}
        outcomes.actual,
        outcomes.actual_event
    from {{ ref('arrival_delay_scores') }} as scores
    inner join {{ ref('int_arrival_delay__outcomes') }} as outcomes on scores.flight_id = outcomes.flight_id
    inner join {{ ref('int_arrival_delay__features') }} as features on {{ is_same_request('scores', 'features') }}
    left join {{ ref('int_delay__timeline') }} as timeline
        on {{ is_same_request('scores', 'timeline') }} and timeline.task = 'arrival_delay' and scores.is_serving
    where outcomes.split = 'test' and scores.request_type in ('cutoff', 'revision')
),

-- A time in the past is replaced by the as-of time.
compared as (
    select * {{ exclude_columns('is_serving, least_delay_min, retimed_min') }} from scored
    {% for method, column in [('schedule', 'retimed_min'), ('airline_estimate', 'estimated_delay_min')] %}
        union all
        select
            '{{ method }}' as method,
            request_type,
            phase,
            estimated_delay_min,
            greatest({{ column }}, least_delay_min) as predicted,
            null as expected,
            null as probability,
            null as lower,
            null as upper,
            actual,
            actual_event
        from scored
        where is_serving and {{ column }} is not null
    {% endfor %}
),

segmented as (
    select
        *,
        {{ explode(array_of("
            case when request_type = 'revision' and method != 'airline_estimate' then 'revisions' end,
            case when request_type = 'revision' and method != 'airline_estimate' then 'phase' end,
            case when estimated_delay_min is not null then 'estimated' end
        ")) }} as segment_kind
    from compared
)

select
    'arrival_delay' as task,
    'test' as split,
    case segment_kind when 'estimated' then request_type when 'phase' then phase else segment_kind end as segment,
    * {{ exclude_columns('request_type, phase, estimated_delay_min') }}
from segmented
where segment_kind is not null
