-- Each served on-block forecast. Once a flight has a terminal-area forecast, that of its landing plus the taxi-in
-- replaces the model's. Only held-out landing forecasts are used, so none comes from a model that saw the flight.

-- A landing forecast that is older than this belongs to a track that was lost.
{% set max_age_min = 60 %}
-- The standard deviation of taxi-in where there is no history of it.
{% set default_taxi_in_sd_min = 3 %}
-- Taxi-in is skewed. Its 5%, 50% and 95% quantiles are about this many standard deviations from its mean, as in a
-- gamma distribution of shape 4.
{% set taxi_in_quantiles = {'lower': -1.32, 'predicted': -0.16, 'upper': 1.88} %}

with served as (
    select
        scores.* {{ exclude_columns('contributions') }},
        outcomes.split,
        outcomes.due_at,
        outcomes.segment as destination,
        outcomes.actual
    from {{ ref('arrival_delay_scores') }} as scores
    inner join {{ ref('int_arrival_delay__outcomes') }} as outcomes on scores.flight_id = outcomes.flight_id
    where scores.is_serving and scores.request_type != 'training'
),

-- A live flight has its latest landing forecast, or its tracked landing, even if `tracks` is ahead of `flights`.
landing_forecasts as (
    select
        scores.flight_id,
        'revision' as request_type,
        scores.as_of_at,
        coalesce(scores.bound_for, outcomes.segment) as airport,
        outcomes.entered_at,
        scores.lower,
        scores.predicted,
        scores.upper
    from {{ ref('arrival_scores') }} as scores
    inner join {{ ref('int_arrival__outcomes') }} as outcomes on scores.flight_id = outcomes.flight_id
    where scores.is_serving and scores.request_type in ('cutoff', 'revision') and outcomes.split = 'test'
    union all
    select
        flight_id,
        'current' as request_type,
        least(forecast_at, {{ watermark('flights') }}) as as_of_at,
        airport,
        entered_at,
        coalesce(actual_transit_min, lower_transit_min) as lower,
        coalesce(actual_transit_min, predicted_transit_min) as predicted,
        coalesce(actual_transit_min, upper_transit_min) as upper
    from {{ ref('arrival_predictions') }}
    where actual_transit_min is not null or (split = 'live' and predicted_transit_min is not null)
),

-- The errors of the landing time and of the taxi-in are independent, so their distances from the median add in squares.
terminal as (
    select
        served.flight_id,
        served.as_of_at,
        served.request_type,
        {{ minutes_between('served.due_at', 'served.as_of_at') }} as elapsed_min,
        coalesce(features.route_taxi_in_sd_min, {{ default_taxi_in_sd_min }}) as taxi_sd_min,
        {{ minutes_between('served.due_at', 'landings.entered_at') }} + landings.predicted as landing_min,
        coalesce(features.route_taxi_in_min, {{ get_taxi_in_min() }}) as taxi_min,
        greatest(landing_min + taxi_min + {{ taxi_in_quantiles.predicted }} * taxi_sd_min, elapsed_min) as median_min,
        {% for bound, sign in [('lower', '-'), ('upper', '+')] %}
            greatest(median_min {{ sign }} sqrt(
                power(landings.{{ bound }} - landings.predicted, 2)
                + power(({{ taxi_in_quantiles[bound] - taxi_in_quantiles.predicted }}) * taxi_sd_min, 2)
            ), elapsed_min) as {{ bound }}_min{% if not loop.last %},{% endif %}
        {% endfor %}
    from served
    inner join landing_forecasts as landings
        on
            served.flight_id = landings.flight_id and served.request_type = landings.request_type
            and served.destination = landings.airport
    inner join {{ ref('int_arrival_delay__features') }} as features on {{ is_same_request('served', 'features') }}
    where
        features.phase != 'landed'
        and {{ minutes_between('landings.as_of_at', 'served.as_of_at') }} between 0 and {{ max_age_min }}
    qualify row_number() over (
        partition by served.flight_id, served.as_of_at, served.request_type
        order by landings.as_of_at desc, landings.predicted asc
    ) = 1
)

select
    served.* {{ exclude_columns('predicted, expected, lower, upper, probability') }},
    terminal.flight_id is not null as uses_landing_forecast,
    coalesce(terminal.median_min, served.predicted) as predicted,
    coalesce(terminal.median_min, served.expected) as expected,
    coalesce(terminal.lower_min, served.lower) as lower,
    coalesce(terminal.upper_min, served.upper) as upper,
    case
        when terminal.flight_id is null then served.probability
        else {{ estimate_late_probability('terminal.lower_min', 'terminal.median_min', 'terminal.upper_min') }}
    end as probability
from served
left join terminal on {{ is_same_request('served', 'terminal') }}
