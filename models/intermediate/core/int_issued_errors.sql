-- The error of the logged forecast that stood at each lead time of each flight. A forecast stands until it is replaced.

-- Each band of lead time, with the minutes at which it begins and ends.
{% set bands = [
    ('overdue', -1440, 0),
    ('under 10 min', 0, 10),
    ('10 to 30 min', 10, 30),
    ('30 min to 2 h', 30, 120),
    ('2 to 6 h', 120, 360),
    ('6 h or more', 360, 1e9),
] %}

with bands as (
    {% for name, from_min, until_min in bands %}
        select
            '{{ name }}' as lead_time,
            {{ from_min }} as lead_from_min,
            {{ until_min }} as lead_until_min
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

entries as (
    select
        * {{ exclude_columns('prediction, features') }},
        coalesce({{ json_field('prediction', 'airport') }}, case
            when task = 'arrival_delay' then {{ json_field('prediction', 'destination') }}
        end) as arrival_airport,
        {{ json_field('prediction', 'origin') }} as origin,
        -- The logged features hold what was known at the entry's as-of time, whatever the inputs say today.
        {% for feature in ['estimated_delay_min', 'retimed_min'] %}
            case when task in {{ get_delay_tasks() }} then cast({{ json_field('features', feature) }} as double) end
                as {{ feature }},
        {% endfor %}
        lead(issued_at) over (partition by task, flight_id order by logged_at, issued_at, revision) as replaced_at
    from {{ ref('prediction_log') }}
    where actual is not null
),

-- A flight counts once in a band, by the first forecast that stood in it, however often it was revised.
standing as (
    select
        entries.*,
        bands.lead_time,
        bands.lead_from_min
    from entries
    inner join bands
        on
            {{ minutes_between('entries.issued_at', 'entries.due_at') }} >= bands.lead_from_min
            and {{ minutes_between('least(entries.replaced_at, entries.actual_known_at)', 'entries.due_at') }}
            < bands.lead_until_min
    where
        entries.issued_at <= entries.actual_known_at
        and coalesce(entries.issued_at < entries.replaced_at, true)
        -- Only a departure or an on-block time can be overdue.
        and (bands.lead_from_min >= 0 or entries.task in {{ get_delay_tasks() }})
    qualify row_number() over (
        partition by entries.task, entries.flight_id, bands.lead_time order by entries.logged_at, entries.issued_at
    ) = 1
),

compared as (
    select
        standing.*,
        coalesce(standing.arrival_airport, standing.origin, flights.origin) as station,
        -- Without an estimate the airline had its latest schedule. A time in the past is replaced by the as-of time.
        case
            when standing.task in {{ get_delay_tasks() }}
                then greatest(
                    coalesce(standing.estimated_delay_min, standing.retimed_min, 0),
                    {{ minutes_between('standing.due_at', 'standing.moment_at') }}
                )
        end as airline_predicted
    from standing
    left join {{ ref('stg_flights') }} as flights on standing.flight_id = flights.flight_id
),

errors as (
    select
        task,
        flight_id,
        cutoff_at,
        actual_known_at,
        station,
        model_id,
        lead_time,
        lead_from_min,
        {% for own in ['', 'baseline_'] %}
            case
                {% for task, declared in var('aeromart_tasks').items() if declared.error_metric == 'brier' %}
                    when task = '{{ task }}' then power({{ own }}probability - cast(actual_event as integer), 2)
                {% endfor %}
                else abs({{ own }}predicted - actual)
            end as {{ own }}error,
        {% endfor %}
        actual between lower and upper as is_covered,
        abs(airline_predicted - actual) as airline_error,
        case when task in {{ get_delay_tasks() }} then estimated_delay_min is not null end as has_estimate,
        case when task in {{ get_delay_tasks() }} then actual_event end as is_late,
        case when task in {{ get_delay_tasks() }} then predicted >= {{ get_late_threshold_min() }} end as is_alarm,
        airline_predicted >= {{ get_late_threshold_min() }} as is_airline_alarm
    from compared
)

select * from errors
where error is not null
