-- The current forecast of a live flight that is past its cut-off, and the cut-off forecast of every other flight.
with forecasts as (
    {{ select_arrival_delay_forecasts() }}
    where features.request_type = 'cutoff' or (features.request_type = 'current' and outcomes.split = 'live')
)

select * {{ exclude_columns('request_type') }} from forecasts
qualify row_number() over (partition by flight_id order by request_type = 'current' desc) = 1
