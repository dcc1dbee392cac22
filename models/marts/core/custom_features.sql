-- Each task's custom features as of each flight's cut-off request.
with requests as (
    {% for task in get_task_names() %}
        select
            '{{ task }}' as task,
            flight_id,
            as_of_at
        from {{ ref('int_' ~ task ~ '__features') }}
        where request_type = 'cutoff'
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select
    requests.task,
    requests.flight_id,
    requests.as_of_at,
    listed.feature,
    custom.value,
    case
        when custom.value in ('true', 'false') then cast(custom.value = 'true' as double)
        -- The limit is MAX_MAGNITUDE of aeromart_ml.custom_features. It also excludes NaN and infinity.
        when abs(try_cast(custom.value as double)) <= 1e18 then try_cast(custom.value as double)
    end as numeric_value,
    custom.known_at,
    custom.source_file
from requests
inner join {{ listed_custom_features() }} as listed on requests.task = listed.task
left join {{ ref('stg_custom_features') }} as custom
    on
        requests.flight_id = custom.flight_id and listed.feature = custom.feature
        and {{ is_custom_row_valid('custom', 'requests.as_of_at') }}
