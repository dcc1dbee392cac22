with forecasts as (
    {{ select_arrival_delay_forecasts() }}
    where features.request_type = 'revision' and outcomes.split = 'test' and served.model_id is not null
)

select * {{ exclude_columns('request_type') }} from forecasts
