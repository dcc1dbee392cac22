-- One row a request: each flight at 50 ft, and at each earlier height at which the warning is trained and tested.
{{ config(materialized='incremental', meta={'window_column': 'cutoff_at'}) }}
-- depends_on: {{ ref('int_recompute_windows') }}

{% set early_heights = early_heights_ft() | join(', ') %}

with measurements as (
    select * from {{ ref('int_landing__measurements') }}
    {% if is_incremental() %}
        where cutoff_at >= {{ recompute_from('landing') }}
    {% endif %}
),

-- Samples that share a timestamp can pass two heights at once. Only the lower one is used, so that the key is unique.
requests as (
    select
        approaches.*,
        measurements.cutoff_at,
        request_types.request_type
    from {{ ref('int_landing__approaches') }} as approaches
    inner join measurements on approaches.flight_id = measurements.flight_id
    cross join (values ('cutoff'), ('revision'), ('training')) as request_types (request_type)
    where
        (request_types.request_type = 'cutoff' and approaches.height_ft = {{ screen_height_ft() }})
        or (request_types.request_type != 'cutoff' and approaches.height_ft in ({{ early_heights }}))
    qualify row_number() over (
        partition by approaches.flight_id, approaches.as_of_at, request_types.request_type order by approaches.height_ft
    ) = 1
),

described as (
    select
        requests.*,
        coalesce(states.destination, recordings.airport) as airport,
        coalesce(states.aircraft_type, recordings.aircraft_type) as aircraft_type
    from requests
    inner join {{ ref('int_landing__recordings') }} as recordings on requests.flight_id = recordings.flight_id
    left join {{ ref('stg_flight_states') }} as states
        on
            requests.flight_id = states.flight_id and not recordings.is_deidentified
            and {{ is_forecast_state_at('states', 'requests.as_of_at') }}
)

select
    described.flight_id,
    described.cutoff_at,
    described.height_ft,
    described.airport,
    described.aircraft_type,
    limits.long_landing_m,
    limits.hard_landing_g,
    described.* {{ exclude_columns('flight_id, cutoff_at, height_ft, airport, aircraft_type, last_recorded_at') }},
    custom.custom_features,
    landings.air_distance_m as actual_air_distance_m,
    landings.is_long_landing as actual_is_long_landing,
    landings.peak_vertical_g as actual_peak_vertical_g,
    landings.is_hard_landing as actual_is_hard_landing
from described
inner join {{ ref('landings') }} as landings on described.flight_id = landings.flight_id
{{ join_custom_features('described.flight_id', 'described.as_of_at') }}
{{ join_limits('described.aircraft_type') }}
