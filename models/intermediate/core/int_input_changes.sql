-- Change detection. Each run computes a digest of every input for each UTC day, and appends those that differ from the
-- last one stored. A row without a timestamp counts towards the input's null day.
{{ config(materialized='incremental', incremental_strategy='append', full_refresh=false) }}

-- Every table of the input contract is read from its staging model. These are the times that date its rows.
{% set no_time = 'cast(null as ' ~ timestamptz_type() ~ ')' %}
{% set keyed_inputs = {
    'flight_plans': 'flight_times.occurs_at',
    'risk_assessments': 'flight_times.occurs_at',
    'weather': 'facts.observed_at',
    'aircraft_performance': 'facts.valid_from',
    'airports': no_time,
    'runways': no_time,
    'terminal_areas': no_time,
    'landing_limits': no_time,
    'risk_preferences': no_time,
} %}
{% set sample_inputs = ['tracks', 'recorder'] %}
{% set sample_tasks = var('aeromart_tasks').items() | selectattr('1.primary_input', 'in', sample_inputs) %}
{% set sample_task_list = "'" ~ sample_tasks | map('first') | join("', '") ~ "'" %}

-- A live refresh loads only recent rows, and compares only the days from here on.
with compared_period as (
    select coalesce(watched_from, {{ earliest_timestamp() }}) as starts_at
    from {{ input('settings') }}
),

-- A de-identified recording has no time, and is renamed if other rows use its ID. So those rows count as undated too.
undated_ids as (
    select distinct flight_id from {{ ref('stg_recorder') }}
    where recorded_at is null
),

-- Every row about a flight is dated by the flight's earliest time, since it can affect all that follows that.
flight_times as (
    select
        flight_id,
        case when flight_id not in (select undated_ids.flight_id from undated_ids) then min(occurs_at) end as occurs_at
    from (
        select
            flight_id,
            least(scheduled_departure_at, scheduled_arrival_at, departed_at, takeoff_at, landed_at, arrived_at)
                as occurs_at
        from {{ ref('stg_flight_states') }}
        union all
        select
            flight_id,
            planned_at as occurs_at
        from {{ ref('stg_flight_plans') }}
    ) as times
    group by flight_id
),

-- `known_at` stops at the watermark, so it moves with the next file although the facts are the same. `reported_at` does
-- not, and the days around the watermark are recomputed in any case.
flights_rows as (
    select
        states.* {{ exclude_columns('known_at, until_at') }},
        flight_times.occurs_at,
        -- A flight with times beyond the watermark also changes whenever the watermark moves.
        case
            when greatest(states.finished_at, states.departed_at) > {{ watermark('flights') }}
                then {{ watermark('flights') }}
        end as watermark_at
    from {{ ref('stg_flight_states') }} as states
    inner join flight_times on states.flight_id = flight_times.flight_id
    where coalesce(flight_times.occurs_at >= (select compared_period.starts_at from compared_period), true)
),

{% for table, timestamp in keyed_inputs.items() %}
    {{ table }}_rows as (
        select
            facts.*,
            {{ timestamp }} as occurs_at
        from {{ ref('stg_' ~ table) }} as facts
        {% if timestamp == 'flight_times.occurs_at' %}
            left join flight_times on facts.flight_id = flight_times.flight_id
        {% endif %}
        where coalesce({{ timestamp }} >= (select compared_period.starts_at from compared_period), true)
    ),
{% endfor %}

-- Custom features are compared for each task, so that a change to one task's leaves the other tasks alone. Only the
-- tasks that read samples have flights beyond flight_times.
custom_feature_rows as (
    select
        states.*,
        flight_times.occurs_at
    from {{ ref('stg_custom_feature_states') }} as states
    left join flight_times on states.flight_id = flight_times.flight_id
    where
        coalesce(flight_times.occurs_at >= (select compared_period.starts_at from compared_period), true)
        and (flight_times.flight_id is not null or states.task in ({{ sample_task_list }}))
),

row_hashes as (
    {% for table in ['flights'] + keyed_inputs | list %}
        select
            '{{ table }}' as input_table,
            hashed.*
        from ({{ select_row_hashes(table ~ '_rows') }}) as hashed
        {% if not loop.last %}union all{% endif %}
    {% endfor %}

    union all
    select
        {{ custom_input_name('task') }} as input_table,
        occurs_at,
        {{ stable_hash('flight_id, custom_features, ' ~ epoch_seconds('valid_from')) }} as row_hash
    from custom_feature_rows

    -- Samples are many, so their numbers are hashed arithmetically, and their text only once for each day.
    {% for table in sample_inputs %}
        {% set columns = graph.sources['source.aeromart.inputs.' ~ table].columns.values() | list if execute else [] %}
        {% set text_columns = columns | selectattr('data_type', 'eq', 'varchar') | map(attribute='name') | join(', ') %}
        {% set numeric_hash = stable_numeric_hash(columns | rejectattr('data_type', 'eq', 'varchar') | list) %}
        union all
        select
            '{{ table }}' as input_table,
            case
                when coalesce(flight_id not in (select undated_ids.flight_id from undated_ids), true)
                    then min(recorded_at)
            end as occurs_at,
            {{ stable_hash(text_columns ~ ', cast(sum(' ~ numeric_hash ~ ') as bigint)') }} as row_hash
        from {{ ref('stg_' ~ table) }}
        where coalesce(recorded_at >= (select compared_period.starts_at from compared_period), true)
        group by {{ start_of_day('recorded_at') }}, {{ text_columns }}
    {% endfor %}

    -- When a watermark or now moves, the days of its old and its new value change.
    union all
    select
        input_table,
        clock_at as occurs_at,
        {{ stable_hash('clock_at') }} as row_hash
    from {{ ref('stg_watermarks') }}
    where clock_at is not null
    union all
    select
        'settings' as input_table,
        {{ now() }} as occurs_at,
        {{ stable_hash(now()) }} as row_hash
    union all
    select
        'settings' as input_table,
        {{ no_time }} as occurs_at,
        {{ stable_hash('code_digest, ' ~ get_task_names() | join('_json, ') ~ '_json') }} as row_hash
    from {{ input('settings') }}
),

-- The modulus keeps the sum within 64 bits.
current_digests as (
    select
        input_table,
        {{ start_of_day('occurs_at') }} as day_at,
        cast(sum(row_hash % {{ 2 ** 36 }}) as bigint) as digest
    from row_hashes
    group by input_table, {{ start_of_day('occurs_at') }}
),

stored_digests as (
    {% if is_incremental() %}
        select * from {{ this }}
        qualify row_number() over (partition by input_table, day_at order by detected_at desc) = 1
    {% else %}
        select
            '' as input_table,
            {{ no_time }} as day_at,
            0 as digest,
            {{ no_time }} as detected_at
        where false
    {% endif %}
),

changes as (
    select
        coalesce(current_digests.input_table, stored_digests.input_table) as input_table,
        coalesce(current_digests.day_at, stored_digests.day_at) as day_at,
        current_digests.digest
    from current_digests
    full join stored_digests
        on
            current_digests.input_table = stored_digests.input_table
            and current_digests.day_at is not distinct from stored_digests.day_at
    where current_digests.digest is distinct from stored_digests.digest
)

select
    changes.*,
    -- It increases with every run, even if the system clock is set back.
    greatest(current_timestamp, (select {{ add_seconds('max(stored_digests.detected_at)', 1e-3) }} from stored_digests))
        as detected_at
from changes
-- Under `dbt run --empty` compared_period has no row, so nothing is recorded.
inner join compared_period on coalesce(changes.day_at >= compared_period.starts_at, true)
