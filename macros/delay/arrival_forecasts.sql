{# The rows of the two on-block marts: each served forecast with its final values, or null scores if there is none. #}
{% macro select_arrival_delay_forecasts() -%}
    select
        outcomes.flight_id,
        outcomes.cutoff_at,
        outcomes.split,
        served.model_id,
        outcomes.segment as destination,
        outcomes.due_at as scheduled_arrival_at,
        features.as_of_at as forecast_at,
        features.as_of_at < outcomes.cutoff_at as is_provisional,
        features.phase,
        coalesce(served.uses_landing_forecast, false) as uses_landing_forecast,
        {{ add_delay('outcomes.due_at', 'coalesce(timeline.predicted, served.predicted)') }} as predicted_arrival_at,
        {%- for score in ['predicted', 'expected', 'lower', 'upper'] %}
        coalesce(timeline.{{ score }}, served.{{ score }}) as {{ score }}_arrival_delay_min,
        {%- endfor %}
        coalesce(timeline.probability, served.probability) as arrival_late_probability,
        features.estimated_delay_min as estimated_arrival_delay_min,
        outcomes.actual as actual_arrival_delay_min,
        features.request_type
    from {{ ref('int_arrival_delay__outcomes') }} as outcomes
    inner join {{ ref('int_arrival_delay__features') }} as features on outcomes.flight_id = features.flight_id
    left join {{ ref('int_arrival_delay__forecasts') }} as served on {{ is_same_request('features', 'served') }}
    left join {{ ref('int_delay__timeline') }} as timeline
        on {{ is_same_request('features', 'timeline') }} and timeline.task = 'arrival_delay'
{%- endmacro %}
