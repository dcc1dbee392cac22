-- Each retraining stores both versions' scores with the outcomes, so a comparison outlives its flights' files.
{% set metrics = [
    'mae', 'bias', 'rmse', 'r2', 'interval_coverage_pct', 'interval_width', 'brier', 'sy100_pct', 'mmb_kg'
] %}

with scores as (
    {% for task in get_task_names() %}
        select
            '{{ task }}' as task,
            compared.*
        from {{ version_scores(task) }} as compared
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

wide as (
    select
        task,
        new_version,
        version,
        model_id,
        min(cutoff_at) as cutoff_from,
        max(cutoff_at) as cutoff_to,
        count(*) as flights,
        {{ aggregate_errors() }},
        avg(power(probability - cast(actual_event as integer), 2)) as brier,
        100e0 * avg({{ exceeds('advised') }}) as sy100_pct,
        avg(advised - actual) as mmb_kg
    from scores
    group by task, new_version, version, model_id
),

by_metric as (
    {{ unpivot_metrics('wide', metrics, 'task, new_version, version, model_id, cutoff_from, cutoff_to') }}
),

by_version as (
    select
        task,
        new_version,
        min(version) as old_version,
        max(case when version = new_version then model_id end) as new_model_id,
        max(case when version < new_version then model_id end) as old_model_id,
        min(cutoff_from) as cutoff_from,
        max(cutoff_to) as cutoff_to,
        max(flights) as flights,
        metric,
        max(case when version = new_version then value end) as new_value,
        max(case when version < new_version then value end) as old_value
    from by_metric
    group by task, new_version, metric
)

-- A metric that only one version has, such as a baseline's missing interval, cannot be compared.
select * from by_version
where new_value is not null and old_value is not null
