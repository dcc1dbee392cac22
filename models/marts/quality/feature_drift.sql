-- How the serving models' features on recent flights differ from those before the test period.

-- A week holds every weekday once.
{% set recent_min = 7 * 24 * 60 %}
-- Means settle long before this many flights, so larger periods are thinned evenly.
{% set sample_flights = 10000 %}
-- A feature has drifted once its mean has moved by more than its standard deviation, or its share of known values
-- by a fifth of all flights, which is how a broken feed shows. Fewer recent flights prove neither.
{% set drift_sd, drift_known_pct, min_flights = 1, 20, 30 %}
-- Weather and rolling histories move all of a day's flights together, and often by their whole spread. So the mean
-- must also have moved by this many times its normal variation from day to day.
{% set drift_daily_sd = 3 %}
{% set min_numeric_share = 0.95 %}

with outcomes as (
    {% for task in get_task_names() %}
        select
            '{{ task }}' as task,
            flight_id,
            cutoff_at,
            split in ('test', 'live') as is_recent
        from {{ ref('int_' ~ task ~ '__outcomes') }}
        -- A flight whose cut-off is still ahead lacks features by nature.
        where split != 'unlabelled' and cutoff_at <= now_at
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

periods as (
    select * from outcomes
    qualify
        not is_recent
        or {{ minutes_between('cutoff_at', 'max(cutoff_at) over (partition by task)') }} <= {{ recent_min }}
),

sampled as (
    select
        task,
        flight_id,
        is_recent,
        cast({{ to_utc_timestamp('cutoff_at') }} as date) as cutoff_on
    from periods
    qualify
        row_number() over (partition by task, is_recent order by cutoff_at, flight_id)
        % ceil(count(*) over (partition by task, is_recent) / {{ sample_flights }}) = 0
),

sizes as (
    select
        task,
        count_if(not is_recent) as training_flights,
        count_if(is_recent) as recent_flights
    from sampled
    group by task
),

-- As in aeromart_ml.custom_features, a custom feature is numeric if nearly all its values are. Text counts as 0.
custom_values as (
    select
        sampled.task,
        sampled.is_recent,
        sampled.cutoff_on,
        custom.feature,
        case
            when count(custom.numeric_value) over same_feature >= {{ min_numeric_share }} * count(*) over same_feature
                then custom.numeric_value
            else 0e0
        end as value
    from sampled
    inner join {{ ref('custom_features') }} as custom
        on sampled.task = custom.task and sampled.flight_id = custom.flight_id
    where custom.value is not null
    window same_feature as (partition by sampled.task, custom.feature)
),

known_values as (
    select * from custom_values
    where value is not null
    {% for task in get_task_names() %}
        union all
        {{ unpivot_features(task, 'sampled', extra_columns='task, is_recent, cutoff_on') }}
    {% endfor %}
),

days as (
    select
        task,
        feature,
        is_recent,
        count(*) as known,
        avg(value) as mean,
        var_pop(value) as within_day
    from known_values
    group by task, feature, is_recent, cutoff_on
),

centred as (
    select
        *,
        sum(known) over period as period_known,
        sum(known * mean) over period / sum(known) over period as period_mean
    from days
    window period as (partition by task, feature, is_recent)
),

summaries as (
    select
        task,
        feature,
        max(period_mean) filter (where not is_recent) as training_mean,
        sum(known * power(mean - period_mean, 2) / period_known) filter (where not is_recent) as between_days,
        sqrt(between_days + sum(known * within_day / period_known) filter (where not is_recent)) as training_sd,
        max(period_mean) filter (where is_recent) as recent_mean,
        sum(known) filter (where not is_recent) as training_known,
        sum(known) filter (where is_recent) as recent_known
    from centred
    group by task, feature
),

compared as (
    select
        served.task,
        served.feature,
        served.importance,
        summaries.training_mean,
        summaries.recent_mean,
        (summaries.recent_mean - summaries.training_mean) / nullif(round(summaries.training_sd, 9), 0) as shift_sd,
        greatest({{ drift_sd }}, {{ drift_daily_sd }} * sqrt(summaries.between_days) / nullif(summaries.training_sd, 0))
            as shift_limit_sd,
        100e0 * coalesce(summaries.training_known, 0) / nullif(sizes.training_flights, 0) as training_known_pct,
        100e0 * coalesce(summaries.recent_known, 0) / nullif(sizes.recent_flights, 0) as recent_known_pct,
        cast(sizes.training_flights as bigint) as training_flights,
        cast(sizes.recent_flights as bigint) as recent_flights
    from {{ ref('feature_importance') }} as served
    inner join sizes on served.task = sizes.task
    left join summaries on served.task = summaries.task and served.feature = summaries.feature
    where served.is_serving
)

select
    *,
    case
        when recent_flights >= {{ min_flights }}
            then
                coalesce(abs(shift_sd), 0) > shift_limit_sd
                or abs(recent_known_pct - training_known_pct) > {{ drift_known_pct }}
    end as is_drifted
from compared
