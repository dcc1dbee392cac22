-- What became of each input table's rows, and how well they match the flights table.

-- For each input, pairs of one of its columns and one of `flights`. A row and a flight match if any pair is equal.
{% set links = {
    'flight_plans': [('flight_id', 'flight_id')],
    'risk_assessments': [('flight_id', 'flight_id')],
    'custom_features': [('flight_id', 'flight_id')],
    'aircraft_performance': [('tail_number', 'tail_number')],
    'weather': [('airport', 'origin'), ('airport', 'destination')],
    'tracks': [('flight_id', 'flight_id'), ('icao24', 'icao24'), ('callsign', 'callsign')],
    'recorder': [('flight_id', 'flight_id')],
} %}

with flights as (
    select
        flight_id,
        updated_at,
        tail_number,
        icao24,
        callsign,
        origin,
        destination
    from {{ accepted_rows('flights') }} as flights
),

-- One row for each key or batch of samples. Rows of one key from several files are merged into one.
{% for table in get_input_tables() if table != 'flights' %}
    {{ table }}_keys as (
        {% if is_sample_table(table) %}
            select
                {{ links[table] | map('first') | join(', ') }},
                sample_count as kept_count,
                0 as overlap_count
            from {{ corrected_rows(table, sample_batches(table)) }} as batches
        {% else %}
            select
                {{ get_input_key(table) | join(', ') }},
                1 as kept_count,
                count(distinct feed || '/' || source_file) - 1 as overlap_count
            from {{ corrected_rows(table) }} as input_rows
            group by {{ get_input_key(table) | join(', ') }}
        {% endif %}
    ),
{% endfor %}

flights_keys as (
    select
        count(*) as kept_count,
        count(*) - 1 as overlap_count
    from flights
    group by flight_id, updated_at
),

kept as (
    {% for table in get_input_tables() %}
        select
            '{{ table }}' as input_table,
            coalesce(sum(kept_count), 0) as rows_kept,
            coalesce(sum(overlap_count), 0) as rows_overlapping
        from {{ table }}_keys
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

matches as (
    {% for table, pairs in links.items() %}
        select
            '{{ table }}' as input_table,
            coalesce(sum(input_keys.kept_count), 0) as rows_matched,
            0 as flights_matched
        from {{ table }}_keys as input_keys
        where
            false
            {% for column, flight_column in pairs %}
                or input_keys.{{ column }} in (select flights.{{ flight_column }} from flights)
            {% endfor %}
        union all
        select
            '{{ table }}' as input_table,
            0 as rows_matched,
            count(distinct flights.flight_id) as flights_matched
        from flights
        where
            false
            {% for column, flight_column in pairs %}
                or flights.{{ flight_column }} in (select input_keys.{{ column }} from {{ table }}_keys as input_keys)
            {% endfor %}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

rejected as (
    select
        input_table,
        count(*) filter (where is_row_rejected) as row_count,
        count(*) filter (where not is_row_rejected and column_name is not null) as value_count
    from {{ ref('base_rejections') }}
    group by input_table
),

tables as (
    select * from {{ ref('base_input_counts') }}
),

matched as (
    select
        matches.input_table,
        sum(matches.rows_matched) as rows_matched,
        sum(matches.flights_matched) as flights_matched
    from matches
    inner join tables on matches.input_table = tables.input_table and tables.is_present
    inner join tables as flights_table on flights_table.input_table = 'flights' and flights_table.is_present
    group by matches.input_table
)

select
    tables.input_table,
    tables.files,
    tables.rows_read,
    cast(kept.rows_kept as bigint) as rows_kept,
    coalesce(rejected.row_count, 0) as rows_refused,
    tables.rows_filtered,
    -- Only another row with the same key removes a row without a rejection, and samples have no key.
    cast(case
        when tables.input_table in ('tracks', 'recorder') then 0
        else tables.rows_read - tables.rows_filtered - coalesce(rejected.row_count, 0) - kept.rows_kept
    end as bigint) as rows_superseded,
    cast(kept.rows_overlapping as bigint) as rows_overlapping,
    coalesce(rejected.value_count, 0) as values_refused,
    cast(matched.rows_matched as bigint) as rows_matched,
    100e0 * matched.rows_matched / nullif(kept.rows_kept, 0) as rows_matched_pct,
    cast(matched.flights_matched as bigint) as flights_matched,
    100e0 * matched.flights_matched / nullif((select count(distinct flights.flight_id) from flights), 0)
        as flights_matched_pct
from tables
inner join kept on tables.input_table = kept.input_table
left join rejected on tables.input_table = rejected.input_table
left join matched on tables.input_table = matched.input_table
