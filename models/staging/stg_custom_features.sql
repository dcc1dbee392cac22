-- One row for each flight, custom feature and time at which a value became known, as known at --as-of. The value is
-- valid until `until_at`. An empty cell has no row, so the earlier value stays valid.
with entries as (
    select
        accepted.flight_id,
        accepted.known_at,
        accepted.file_at,
        accepted.source_file,
        accepted.feed,
        {{ explode_json_entries('accepted.feature_values') }} as entry
    from {{ accepted_rows('custom_features') }} as accepted
    where {{ is_known('accepted.known_at') }}
),

feature_values as (
    select
        entries.flight_id,
        lower(entries.entry.key) as feature,
        entries.known_at,
        entries.entry.value,
        entries.source_file
    from entries
    where
        entries.entry.value != ''
        {% if is_user_input('custom_features') %}
            -- The loader has selected the columns of files, but a user's model arrives with all of its own.
            and lower(entries.entry.key) in (select listed.feature from {{ listed_custom_features() }} as listed)
        {% endif %}
    qualify row_number() over (
        partition by entries.flight_id, lower(entries.entry.key), entries.known_at
        order by entries.file_at desc nulls last, entries.source_file desc, entries.feed desc
    ) = 1
)

select
    *,
    coalesce(known_at, {{ earliest_timestamp() }}) as valid_from,
    lead(known_at) over (partition by flight_id, feature order by known_at asc nulls first) as until_at
from feature_values
