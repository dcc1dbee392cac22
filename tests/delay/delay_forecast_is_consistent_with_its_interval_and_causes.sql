-- The trees work in single precision, so the causes add up to within this many minutes.
{% set tolerance_min = 0.01 %}

select *
from {{ ref('int_delay__forecasts') }}
where
    model_id is not null
    and (
        not coalesce(predicted_delay_min between lower_delay_min and upper_delay_min, false)
        or not coalesce(late_probability between 0 and 1, false)
        or (
            request_type != 'cutoff'
            and {{ add_seconds('scheduled_departure_at', '60 * lower_delay_min + 1') }} < forecast_at
        )
        or (late_probability > 0.05 and upper_delay_min < {{ get_late_threshold_min() }})
        or (
            split in ('test', 'live')
            and not coalesce(
                abs(
                    base_delay_min + coalesce(weather_delay_min, 0) + coalesce(congestion_delay_min, 0)
                    + coalesce(inbound_delay_min, 0) + schedule_delay_min - expected_delay_min
                ) < {{ tolerance_min }},
                false
            )
        )
    )
