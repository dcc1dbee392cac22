-- Each flight's state, with a row for every change. A state holds from `known_at` until `until_at`. Its actual times
-- count only once they have passed, and its other outcomes only from `finished_at`.
{% set columns = get_flight_columns() + ['is_withdrawn'] %}
-- A report in the input is known by the watermark at the latest, even if its timestamp is later.
{% set reported_at = 'coalesce(reported_at, %s)' % earliest_timestamp() %}
{% set known_at = 'least(%s, %s)' % (reported_at, watermark('flights')) %}

-- A flight with one report has one state, and skips the steps up to `states`.
with repeated_ids as (
    select flight_id from {{ ref('stg_flight_reports') }}
    group by flight_id
    having count(*) > 1
),

-- A report that repeats the one before it is dropped.
updates as (
    select
        *,
        {{ known_at }} as known_at,
        row_number() over in_order as report_index,
        {{ hash_key('feed, given_columns, ' ~ columns | join(', ')) }} as content_hash
    from {{ ref('stg_flight_reports') }}
    where {{ is_known('reported_at') }} and flight_id in (select repeated_ids.flight_id from repeated_ids)
    window
        in_order as (
            partition by flight_id
            order by reported_at asc, source_file asc, null_count desc, feed asc, has_updated_at asc
        )
    qualify coalesce(content_hash != lag(content_hash) over in_order, true)
),

-- One bit for each column that a file has.
layouts as (
    select
        given_columns,
        {% for column in columns %}
            {{ '+' if not loop.first }} case
                when {{ 'true' if column == 'is_withdrawn' else "contains(given_columns, ',%s,')" % column }}
                    then {{ 2 ** loop.index0 }}
                else 0
            end
        {% endfor %}
            as column_bits
    from updates
    group by given_columns
),

-- A report stays current until its feed sends another with the same columns.
lifetimes as (
    select
        updates.flight_id,
        updates.feed,
        updates.report_index,
        coalesce(layouts.column_bits, -1) as column_bits,
        lead(updates.report_index) over (
            partition by updates.flight_id, updates.feed, updates.given_columns order by updates.report_index
        ) as replaced_at_index
    from updates
    left join layouts on updates.given_columns = layouts.given_columns
),

-- Each time at which a flight's state may change, with the last report that is known by then.
change_times as (
    select
        flight_id,
        known_at,
        max(report_index) as report_index,
        max({{ reported_at }}) as reported_at
    from updates
    group by flight_id, known_at
),

-- Within a feed the latest report wins, nulls included, in the columns that its file has.
current_reports as (
    select
        change_times.flight_id,
        change_times.known_at,
        change_times.reported_at,
        lifetimes.report_index,
        coalesce(bit_or(lifetimes.column_bits) over (
            partition by change_times.flight_id, change_times.report_index, lifetimes.feed
            order by lifetimes.report_index desc
            rows between unbounded preceding and 1 preceding
        ), 0) as replaced_bits
    from change_times
    inner join lifetimes on change_times.flight_id = lifetimes.flight_id
    where
        lifetimes.report_index <= change_times.report_index
        and coalesce(change_times.report_index < lifetimes.replaced_at_index, true)
),

-- An export without `updated_at` reports what happened since the previous export. Each outcome that it is the first to
-- give is therefore copied to the feed's previous report, where it counts from the time that it happened.
backfilled as (
    select
        flight_id,
        report_index,
        coalesce(not lead(has_updated_at) over in_feed and not has_timestamped_movement, false) as is_backfilled,
        {% for column in columns %}
            {% if column in get_flight_columns('outcome') %}
                coalesce({{ column }}, case when is_backfilled then lead({{ column }}) over in_feed end)
                    as {{ column }},
            {% else %}
                {{ column }},
            {% endif %}
        {% endfor %}
        has_versions
    from updates
    window in_feed as (partition by flight_id, feed order by report_index)
),

-- Between feeds each column takes the latest non-null value.
merged as (
    select
        current_reports.flight_id,
        current_reports.known_at,
        max(current_reports.reported_at) as reported_at,
        {% for column in columns %}
            max_by(backfilled.{{ column }}, case
                when backfilled.{{ column }} is not null and current_reports.replaced_bits & {{ 2 ** loop.index0 }} = 0
                    then backfilled.report_index
            end) as {{ column }},
        {% endfor %}
        bool_or(backfilled.has_versions) as has_versions
    from current_reports
    inner join backfilled
        on current_reports.flight_id = backfilled.flight_id and current_reports.report_index = backfilled.report_index
    group by current_reports.flight_id, current_reports.known_at
),

-- A flight begins with its schedule, if it ever gets one, and a report that changes nothing starts no new state.
changes as (
    select
        *,
        {{ hash_key(columns | join(', ')) }} as content_hash,
        coalesce(scheduled_departure_at, scheduled_arrival_at) as scheduled_at
    from merged
    window in_order as (partition by flight_id order by known_at)
    qualify
        (count(scheduled_at) over in_order > 0 or count(scheduled_at) over (partition by flight_id) = 0)
        and coalesce(content_hash != lag(content_hash) over in_order, true)
),

-- A first state starts at the departure at the latest, unless messages say when the departure became known.
message_flights as (
    select flight_id from {{ ref('stg_flight_reports') }}
    where is_message
),

states as (
    select
        changes.flight_id,
        row_number() over in_order = 1 as is_first,
        case
            when is_first and changes.flight_id not in (select message_flights.flight_id from message_flights)
                then least(changes.departed_at, changes.takeoff_at)
        end as left_at,
        changes.known_at,
        changes.reported_at,
        lead(changes.known_at) over in_order as until_at,
        {{ columns | join(', ') }},
        changes.has_versions
    from changes
    window in_order as (partition by changes.flight_id order by changes.known_at)
    union all
    select
        flight_id,
        true as is_first,
        case when is_message is not true then least(departed_at, takeoff_at) end as left_at,
        {{ known_at }} as known_at,
        {{ reported_at }} as reported_at,
        null as until_at,
        {{ columns | join(', ') }},
        has_versions
    from {{ ref('stg_flight_reports') }} as reports
    where {{ is_known('reported_at') }} and reports.flight_id not in (select repeated_ids.flight_id from repeated_ids)
)

select
    flight_id,
    least(known_at, left_at) as known_at,
    least(reported_at, left_at) as reported_at,
    * {{ exclude_columns('flight_id, known_at, reported_at, left_at, trip_fuel_kg, is_withdrawn') }},
    coalesce(trip_fuel_kg, takeoff_fuel_kg - landing_fuel_kg) as trip_fuel_kg,
    coalesce(is_withdrawn and coalesce(departed_at, takeoff_at, landed_at, arrived_at) is null, false) as is_withdrawn,
    coalesce(landed_at, arrived_at, scheduled_arrival_at, scheduled_departure_at) as finished_at
from states
