-- Each served forecast, with the marts' column names. A flight that no model has scored has one row, with null scores.
with served as (
    select * from {{ ref('delay_scores') }}
    where is_serving and request_type != 'training'
),

forecasts as (
    select
        outcomes.flight_id,
        outcomes.cutoff_at,
        outcomes.split,
        served.model_id,
        outcomes.segment as origin,
        outcomes.due_at as scheduled_departure_at,
        coalesce(served.as_of_at, features.facts_at) as facts_at,
        coalesce(served.as_of_at, features.facts_at) < outcomes.cutoff_at as is_provisional,
        {% for score in ['predicted', 'expected', 'lower', 'upper'] %}
            coalesce(timeline.{{ score }}, served.{{ score }}) as {{ score }}_delay_min,
        {% endfor %}
        coalesce(timeline.probability, served.probability) as late_probability,
        served.base_min as base_delay_min,
        served.weather_min as weather_delay_min,
        served.congestion_min as congestion_delay_min,
        -- What the timeline adds is due to the inbound leg.
        case
            when timeline.expected > served.expected
                then coalesce(served.inbound_min, 0) + timeline.expected - served.expected
            else served.inbound_min
        end as inbound_delay_min,
        served.schedule_min as schedule_delay_min,
        outcomes.actual as actual_delay_min,
        case
            when
                timeline.expected > served.expected
                and inbound_delay_min > greatest(served.weather_min, served.congestion_min, served.schedule_min, 1)
                then 'inbound'
            else served.main_cause
        end as main_cause,
        coalesce(served.request_type, 'cutoff') as request_type,
        {% for column in ['inbound_flight_id', 'estimated_delay_min'] %}
            case when served.request_type != 'cutoff' then served.{{ column }} else features.{{ column }} end
                as {{ column }}{% if not loop.last %},{% endif %}
        {% endfor %}
    from {{ ref('int_delay__outcomes') }} as outcomes
    left join {{ ref('delay_features') }} as features on outcomes.flight_id = features.flight_id
    left join served on outcomes.flight_id = served.flight_id
    left join {{ ref('int_delay__timeline') }} as timeline
        on {{ is_same_request('served', 'timeline') }} and timeline.task = 'delay'
)

select
    *,
    facts_at as forecast_at,
    {{ add_delay('scheduled_departure_at', 'predicted_delay_min') }} as predicted_departure_at,
    facts_at > scheduled_departure_at as is_overdue
from forecasts
