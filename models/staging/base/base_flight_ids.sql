-- The flight IDs that are replaced, so that an ID names one flight in every input. One row for each input, file, ID and
-- period (see `id_period`). `flight_id` is null if the ID is reused and the rows have no time to select a leg by.

-- The typical number of hours from a leg's departure to the timestamp of a row about it.
{% set offset_hours = {
    'flight_plans': -6, 'risk_assessments': -6, 'custom_features': -6, 'tracks': 6, 'recorder': 6,
} %}
-- An ID that flies again this much later is reused. Daily flights are 24 hours apart, less a change of schedule.
{% set reuse_gap_s = 20 * 3600 %}
{% set leg_gap_min = get_leg_gap_min() %}
-- From this share of reused IDs on, all IDs get a date, so that an ID does not change when it is first reused.
{% set systematic_share = 0.2 %}
-- A batch with fewer samples is an outlier, not another recording.
{% set min_samples = 10 %}

with flights as (
    select
        flight_id,
        feed,
        source_file,
        updated_at,
        leg_at,
        {{ epoch_seconds('scheduled_at') }} as scheduled_s,
        {{ epoch_seconds('first_moved_at') }} as moved_s,
        coalesce(scheduled_s, moved_s) as leg_s,
        {{ epoch_seconds('coalesce(updated_at, file_at)') }} as reported_s,
        coalesce(takeoff_at, landed_at, arrived_at) is not null
        or not (contains(given_columns, ',takeoff_at,') or contains(given_columns, ',arrived_at,')) as has_flown,
        is_cancelled or is_diverted or actual_destination = origin
        or {{ seconds_between('departed_at', 'arrived_at') }}
        < {{ seconds_between('scheduled_departure_at', 'scheduled_arrival_at') }} / 2 as is_aborted
    from {{ ref('base_plausible_flights') }}
),

-- Step 1: find the legs of each ID that is reused on several days. A retimed flight is one leg: an ID is reused only if
-- it is scheduled again after it flew, or is listed twice in one version of a file.
spans as (
    select
        flight_id,
        coalesce(max(scheduled_s) - min(scheduled_s), max(moved_s) - min(moved_s)) as span_s
    from flights
    group by flight_id
),

candidates as (
    select
        *,
        max(leg_s) over same_version - min(leg_s) over same_version >= {{ reuse_gap_s }} as is_listed_twice
    from flights
    where
        flight_id in (
            select spans.flight_id from spans
            where spans.span_s > {{ leg_gap_min }} * 60
        )
    window same_version as (partition by flight_id, feed, source_file, updated_at)
),

-- Without `is_certain` the evidence could also be a correction, so it counts only towards systematic reuse.
reused as (
    select
        flight_id,
        bool_or(is_listed_twice) or count(distinct floor(moved_s / 86400)) > 2 as is_certain
    from candidates
    group by flight_id
    having is_certain or max(coalesce(moved_s, leg_s)) - min(moved_s) >= {{ reuse_gap_s }}
),

-- A flight that was cancelled, diverted or returned may leave again under its ID.
uncertain as (
    select * from candidates
    where
        flight_id not in (
            select reused.flight_id from reused
            where reused.is_certain
        )
    qualify not coalesce(bool_or(is_aborted) over (partition by flight_id), false)
),

-- A leg that was completed cannot be retimed. A row that moves it by whole days may correct its date, and one that was
-- reported before it flew is an earlier schedule.
rescheduled as (
    select flown.flight_id
    from uncertain as flown
    inner join uncertain as later
        on flown.flight_id = later.flight_id and later.scheduled_s - flown.scheduled_s > {{ leg_gap_min }} * 60
    where
        flown.has_flown
        and later.scheduled_s > flown.moved_s
        and coalesce(later.reported_s >= flown.moved_s, true)
        and coalesce(later.moved_s - flown.moved_s > {{ leg_gap_min }} * 60, true)
        and coalesce((later.moved_s - flown.moved_s) % 86400 != 0, true)
),

dated_ids as (
    select flight_id from reused
    where is_certain
    union
    select flight_id from rescheduled
    union
    select flights.flight_id from flights
    where (select count(*) from reused) >= greatest(2, {{ systematic_share }} * (select count(*) from spans))
),

-- Actual times define legs only for an ID that has no scheduled time.
leg_times as (
    select * from flights
    where leg_s is not null and flight_id in (select dated_ids.flight_id from dated_ids)
    qualify scheduled_s is not null or count(scheduled_s) over (partition by flight_id) = 0
),

legs as (
    select
        flight_id,
        {{ from_epoch_seconds('leg_s') }} as leg_at
    from leg_times
    qualify coalesce(leg_s - lag(leg_s) over (partition by flight_id order by leg_s) > {{ leg_gap_min }} * 60, true)
),

other_rows as (
    {% for table, hours in offset_hours.items() %}
        {% set column = get_timestamp_columns().get(table, 'known_at') %}
        select
            '{{ table }}' as input_table,
            source_file,
            flight_id,
            {{ id_period(table, column) }} as period,
            {{ add_minutes(column, -60 * hours) }} as leg_at
        from {{ sample_batches(table) if is_sample_table(table) else input(table) }}
        where flight_id is not null and {{ is_before_date_limit(table, column) }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

-- Step 2: an ID that is not in `flights` takes the letter case that it has there, or else in the other inputs.
-- Two IDs in `flights` that differ only in letter case are two flights.
unmatched_ids as (
    select distinct other_rows.flight_id from other_rows
    where not exists (
        select 1 from flights
        where flights.flight_id = other_rows.flight_id
    )
),

spellings as (
    select
        unmatched_ids.flight_id as input_flight_id,
        coalesce(
            min(flights.flight_id), min(unmatched_ids.flight_id) over (partition by upper(unmatched_ids.flight_id))
        ) as flight_id
    from unmatched_ids
    left join flights on upper(unmatched_ids.flight_id) = upper(flights.flight_id)
    group by unmatched_ids.flight_id
),

-- Only the rows whose ID may change go on.
respelled as (
    select
        other_rows.input_table,
        other_rows.source_file,
        other_rows.flight_id as input_flight_id,
        other_rows.period,
        coalesce(spellings.flight_id, other_rows.flight_id) as flight_id,
        min(other_rows.leg_at) as leg_at
    from other_rows
    left join spellings on other_rows.flight_id = spellings.input_flight_id
    where
        other_rows.input_table = 'recorder'
        or spellings.flight_id != other_rows.flight_id
        or other_rows.flight_id in (select legs.flight_id from legs)
    group by all
    union all
    select
        'flights' as input_table,
        source_file,
        flight_id as input_flight_id,
        {{ id_period('flights', 'leg_at') }} as period,
        flight_id,
        min(leg_at) as leg_at
    from flights
    where flights.flight_id in (select legs.flight_id from legs)
    group by all
),

-- Step 3: a reused ID gets the UTC date of the row's leg as a prefix, as in 20240304-UA881. A row that is near no leg
-- gets its own date.
dated as (
    select
        respelled.input_table,
        respelled.source_file,
        respelled.input_flight_id,
        respelled.period,
        case
            when respelled.flight_id not in (select reused.flight_id from legs as reused) then respelled.flight_id
            when legs.leg_at >= {{ add_minutes('respelled.leg_at', -leg_gap_min) }}
                then left({{ format_compact_timestamp('legs.leg_at') }}, 8) || '-' || respelled.flight_id
            else left({{ format_compact_timestamp('respelled.leg_at') }}, 8) || '-' || respelled.flight_id
        end as flight_id
    from respelled
    {{ asof_join(
        'legs', 'respelled.flight_id = legs.flight_id', add_minutes('respelled.leg_at', leg_gap_min), 'legs.leg_at'
    ) }}
),

-- Step 4: recordings that still share an ID are separated.
batches as (
    select
        dated.*,
        batches.recorded_at,
        batches.last_recorded_at,
        batches.sample_count,
        batches.elapsed_s,
        batches.digest
    from {{ sample_batches('recorder') }} as batches
    inner join dated on {{ is_id_of('dated', 'recorder', 'batches', 'recorded_at') }}
),

shared_ids as (
    select flight_id from batches
    where sample_count >= {{ min_samples }}
    group by flight_id
    having {{ seconds_between('min(recorded_at)', 'max(recorded_at)') }} >= {{ reuse_gap_s }}
),

-- A recording starts after more than an hour without samples.
pauses as (
    select
        *,
        max(last_recorded_at) over (
            partition by flight_id order by recorded_at rows between unbounded preceding and 1 preceding
        ) as previous_at
    from batches
    where recorded_at is not null and flight_id in (select shared_ids.flight_id from shared_ids)
),

recordings as (
    select
        *,
        max(case when coalesce({{ minutes_between('previous_at', 'recorded_at') }} > 60, true) then recorded_at end)
            over (partition by flight_id order by recorded_at) as started_at
    from pauses
),

departures as (
    select
        coalesce(dated.flight_id, flights.flight_id) as flight_id,
        flights.leg_s + {{ offset_hours.recorder }} * 3600 as expected_start_s
    from flights
    left join dated on {{ is_id_of('dated', 'flights', 'flights', 'leg_at') }}
),

separated as (
    -- The recording at the time of its flight keeps the ID. The others get their start time as a prefix.
    select
        recordings.source_file,
        recordings.input_flight_id,
        recordings.period,
        {{ format_compact_timestamp('recordings.started_at') }} || '-' || recordings.flight_id as flight_id
    from recordings
    where
        not exists (
            select 1 from departures
            where
                departures.flight_id = recordings.flight_id
                and abs({{ epoch_seconds('recordings.started_at') }} - departures.expected_start_s)
                < {{ leg_gap_min }} * 60
        )
    union
    -- Different recordings without dates that start in the same elapsed minute are named by their file's path.
    select
        source_file,
        input_flight_id,
        period,
        {{ remove_matches('source_file', '\\.\\w+(\\.gz)?$') }}
        || case when contains(source_file, flight_id) then '' else '/' || flight_id end as flight_id
    from batches
    where recorded_at is null and flight_id in (
        select undated.flight_id from batches as undated
        where undated.recorded_at is null
        group by undated.flight_id, floor(undated.elapsed_s / 60)
        having count(distinct undated.digest) > 1
    )
)

select
    dated.input_table,
    dated.source_file,
    dated.input_flight_id,
    dated.period,
    coalesce(separated.flight_id, dated.flight_id) as flight_id
from dated
left join separated
    on
        dated.input_table = 'recorder'
        and dated.source_file = separated.source_file
        and dated.input_flight_id = separated.input_flight_id
        and dated.period = separated.period
where coalesce(coalesce(separated.flight_id, dated.flight_id) != dated.input_flight_id, true)
