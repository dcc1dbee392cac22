-- For each task, the earliest time that can be affected by the input changes that its incremental models lack.

-- A change also affects earlier rows: a flight's cut-off is up to a day before its schedule, and it stays live for up
-- to a day after.
{% set lead_days = 2 %}
{% set no_change = "cast('2200-01-01 00:00:00+00:00' as " ~ timestamptz_type() ~ ')' %}

with changes as (
    select * from {{ ref('int_input_changes') }}
),

-- A task's inputs and incremental models come from dbt's lineage. Tasks that are built together share theirs.
tasks as (
    {% for task in get_task_names() %}
        {% set group = list_build_group(task) %}
        {% set models = list_incremental_models() | selectattr('fqn.2', 'in', group) | list if execute else [] %}
        {% set model_names = models | map(attribute='name') | join("', '") %}
        {% set custom_input = [custom_input_name("'" ~ task ~ "'")] %}
        {% set inputs = [] %}
        {% for name in group %}
            {% do inputs.extend(list_upstream_inputs(name ~ '_scores') + [custom_input_name("'" ~ name ~ "'")]) %}
        {% endfor %}
        select
            '{{ task }}' as task,
            {{ array_of(inputs | unique | join(', ')) }} as input_tables,
            {{ array_of((list_upstream_inputs(task ~ '_features') + custom_input) | join(', ')) }}
                as feature_input_tables,
            {{ is_empty_task(task) }} as is_empty,
            -- Null if any of the models has to be built from scratch.
            case when count(*) = {{ models | length }} then min(changes_detected_at) end as processed_until_at
        from {{ source('ml', 'incremental_state') }}
        where model_name in ('{{ model_names }}')
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

pending_changes as (
    select
        tasks.task,
        bool_or(changes.day_at is null) as has_undated_change,
        min(changes.day_at) as first_changed_at
    from tasks
    inner join changes
        on array_contains(tasks.input_tables, changes.input_table) and tasks.processed_until_at < changes.detected_at
    group by tasks.task
)

select
    tasks.task,
    -- A live refresh holds no earlier rows to recompute.
    greatest(
        case
            when tasks.is_empty then {{ no_change }}
            when tasks.processed_until_at is null or pending_changes.has_undated_change then {{ earliest_timestamp() }}
            else coalesce({{ add_minutes('pending_changes.first_changed_at', -24 * 60 * lead_days) }}, {{ no_change }})
        end,
        {{ add_minutes('settings.watched_from', -24 * 60 * lead_days) }}
    ) as recompute_from,
    case when not tasks.is_empty then (select max(changes.detected_at) from changes) end as changes_detected_at,
    tasks.input_tables,
    tasks.feature_input_tables
from tasks
cross join {{ input('settings') }} as settings
left join pending_changes on tasks.task = pending_changes.task
