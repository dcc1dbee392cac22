-- The append-only store behind marts.prediction_log. No dbt option rebuilds it.
{{ config(materialized='incremental', full_refresh=false) }}

-- Parallel sums can differ in their last digits from run to run; that is not a new prediction.
{% set same_within = '1e-6' %}
{% set compared = (
    ['task', 'flight_id', 'issued_at', 'logged_at', 'model_id', 'cutoff_at', 'prediction'] + get_score_columns()
) | join(', ') %}

with live as (
    select * from {{ ref('int_current_predictions') }}
    where
        not contains({{ setting('left_out_tasks') }}, ',' || task || ',')
        -- Nobody saw a forecast as of a time that an earlier build or a watch had already passed.
        and not {{ setting('is_replay') }}
        and {{ is_known('(select max(pending.moment_at) from ' ~ ref('int_watched_predictions') ~ ' as pending)') }}
),

-- Only the entries of flights that may get another one.
logged as (
    select
        {{ compared }},
        {{ 'revision' if is_incremental() else '0 as revision' }}
    from {{ this if is_incremental() else ref('int_watched_predictions') }}
    where {{ is_incremental() | lower }} and flight_id in (
        select live.flight_id from live
        union all
        select pending.flight_id from {{ ref('int_watched_predictions') }} as pending
    )
),

-- A watch deletes its files only once they are in a published warehouse, so some are here already.
watched as (
    select watched.* from {{ ref('int_watched_predictions') }} as watched
    left join logged
        on
            watched.task = logged.task
            and watched.flight_id = logged.flight_id
            and watched.issued_at = logged.issued_at
            and watched.logged_at = logged.logged_at
    where logged.revision is null
),

last_entries as (
    select * from (
        select {{ compared }} from logged
        union all
        select {{ compared }} from watched
    ) as entries
    qualify row_number() over (partition by task, flight_id order by logged_at desc, issued_at desc) = 1
),

entries as (
    select * from watched
    union all
    select
        live.*,
        -- The start of the build, because what a watch issues meanwhile rests on later files.
        cast('{{ run_started_at }}' as {{ timestamptz_type() }}) as logged_at
    from live
    left join last_entries on live.task = last_entries.task and live.flight_id = last_entries.flight_id
    where
        last_entries.task is null
        or live.model_id is distinct from last_entries.model_id
        or live.issued_at != last_entries.issued_at
        or live.cutoff_at != last_entries.cutoff_at
        {% for value in get_score_columns() %}
            or abs(coalesce(live.{{ value }}, 0) - coalesce(last_entries.{{ value }}, 0)) > {{ same_within }}
        {% endfor %}
        {% for column in get_logged_change_columns() %}
            {% set new_value = json_text('live.prediction', column) %}
            {% set old_value = json_text('last_entries.prediction', column) %}
            or coalesce(
                abs(try_cast({{ new_value }} as double) - try_cast({{ old_value }} as double)) > {{ same_within }},
                {{ new_value }} is distinct from {{ old_value }}
            )
        {% endfor %}
),

revisions as (
    select
        task,
        flight_id,
        issued_at,
        max(revision) as revision
    from logged
    group by task, flight_id, issued_at
)

select
    entries.*,
    cast(
        coalesce(revisions.revision, 0)
        + row_number() over (
            partition by entries.task, entries.flight_id, entries.issued_at order by entries.logged_at
        ) as integer
    ) as revision
from entries
left join revisions
    on
        entries.task = revisions.task and entries.flight_id = revisions.flight_id
        and entries.issued_at = revisions.issued_at
