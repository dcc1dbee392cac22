-- Forecasts of test flights, repeated for each delay-specific segment that they belong to. Metrics group these rows.
with scored as (
    select
        scores.method,
        scores.flight_id,
        scores.request_type,
        scores.is_serving,
        {% for score in ['predicted', 'expected', 'probability', 'lower', 'upper'] %}
            coalesce(timeline.{{ score }}, scores.{{ score }}) as {{ score }},
        {% endfor %}
        scores.estimated_delay_min,
        outcomes.actual,
        outcomes.actual_event,
        {{ minutes_between('scores.as_of_at', 'outcomes.due_at') }} as lead_min
    from {{ ref('delay_scores') }} as scores
    inner join {{ ref('int_delay__outcomes') }} as outcomes on scores.flight_id = outcomes.flight_id
    left join {{ ref('int_delay__timeline') }} as timeline
        on {{ is_same_request('scores', 'timeline') }} and timeline.task = 'delay' and scores.is_serving
    where outcomes.split = 'test' and scores.request_type in ('cutoff', 'revision')
),

-- If only the tail that flew is known, an implausibly short turn reveals an aircraft swap, which leaks the outcome.
swapped as (
    select features.flight_id
    from {{ ref('delay_features') }} as features
    inner join {{ ref('int_flights') }} as flights on features.flight_id = flights.flight_id
    where features.inbound_is_unplanned_turn and not flights.has_versions
),

flagged as (
    select
        *,
        flight_id in (select swapped.flight_id from swapped) as has_swap
    from scored
    where is_serving or method = 'baseline' or request_type = 'cutoff'
),

segmented as (
    select
        *,
        {{ explode(array_of("
            case when request_type = 'cutoff' and not has_swap then 'headline' end,
            case when request_type = 'revision' then 'revisions' end,
            case when request_type = 'revision' and is_serving and not has_swap then 'headline_revisions' end,
            case when request_type = 'revision' then 'lead_time' end,
            case when estimated_delay_min is not null then 'estimated' end
        ")) }} as segment_kind
    from flagged
),

compared as (
    select
        method,
        request_type,
        lead_min,
        segment_kind,
        predicted,
        expected,
        probability,
        lower,
        upper,
        actual,
        actual_event
    from segmented
    where segment_kind is not null
    union all
    -- The airline's estimate is evaluated like a method. An estimate in the past is replaced by the as-of time.
    select
        'airline_estimate' as method,
        request_type,
        lead_min,
        'estimated' as segment_kind,
        greatest(estimated_delay_min, -lead_min) as predicted,
        null as expected,
        null as probability,
        null as lower,
        null as upper,
        actual,
        actual_event
    from scored
    where is_serving and estimated_delay_min is not null
)

select
    'delay' as task,
    'test' as split,
    case
        when segment_kind = 'estimated' then request_type
        when segment_kind != 'lead_time' then segment_kind
        when lead_min < 0 then 'overdue'
        when lead_min <= 60 then '0 to 1 h'
        when lead_min <= 120 then '1 to 2 h'
        else 'over 2 h'
    end as segment,
    * {{ exclude_columns('request_type, lead_min') }}
from compared
