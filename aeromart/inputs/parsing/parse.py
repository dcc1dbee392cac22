"""Parses sources of one schema into a cache segment in one streaming pass, and records rejected rows and values."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa
from duckdb import DuckDBPyConnection

from aeromart.inputs.contract import CUSTOM_TABLE, CUSTOM_VALUES, Table
from aeromart.inputs.discovery.feeds import Feed
from aeromart.inputs.discovery.file_times import COMPARED_TIMESTAMPS, find_latest_timestamp, parse_file_name_time
from aeromart.inputs.parsing import samples
from aeromart.inputs.parsing.cells import CellReader
from aeromart.inputs.parsing.headers import SAMPLE_SEPARATOR, TRACK_IDENTIFIERS
from aeromart.inputs.parsing.locale_format import LocaleFormat, SourceProfile, profile_rows
from aeromart.inputs.parsing.values import NOT_A_NUMBER, PLACEHOLDER, ValueParser
from aeromart.inputs.reading.sources import Source
from aeromart.inputs.storage.cache import Cache, Part, Segment, build_copy_sql, build_read_sql
from aeromart.inputs.storage.tables import DAY_US, FLIGHT_SPAN_DAYS, OBSERVED_AT, build_latest_time_sql, get_feed_name
from aeromart.inputs.validation.problems import SCHEMA, SHOWN_CHARACTERS
from aeromart_ml.errors import UserError

NOT_DATA = "It is a totals line, a note or the header again."
#: A key of `Part.detected_format` and its values: whether `time_zone` applied to any cell of the file.
TIME_ZONE_USE, APPLIED, UNUSED = "time_zone_use", "applied", "unused"
_TOTAL_WORDS = "totals?|totale|totaal|sum|summe|gesamt|average|mean|итого|合计|总计|合計|합계"
_TOTALS_PATTERN = f"(?i)((grand|sub)[ -]?)?({_TOTAL_WORDS})([ :：(].*)?"
_ERRORS_TYPE = "struct(column_name varchar, value varchar, reason varchar, is_row_rejected boolean)[]"


def parse_sources(
    connection: DuckDBPyConnection,
    cache: Cache,
    feed: Feed,
    locale_format: LocaleFormat,
    profiles: dict[str, SourceProfile],
    sources: Sequence[Source],
) -> list[Part]:
    """Writes one segment, adds it to the manifest, and returns the metadata of each source."""
    table, segment_id, schema = feed.table, uuid4().hex, sources[0].schema
    segment = Segment(header=schema.header, units=schema.units, part_count=len(sources))
    reader, rows_path = CellReader(connection, sources, feed.mapping), cache.get_path(segment_id)
    sampled = [source for source in sources if profiles[source.name].is_sampled]
    if sampled:
        locale_format = replace(locale_format, time_examples=profiles[sampled[0].name].time_examples)
    reader.query.execute(connection, build_copy_sql(_build_rows_sql(reader, feed, locale_format), rows_path))
    rows = timed_rows = build_read_sql([rows_path])
    if _write_problems(connection, table, sources, rows, cache.get_path(segment_id, "problems")):
        segment.file_kinds.append("problems")
        if formats := _verify_profiles(connection, feed, locale_format, profiles, sampled):
            return [
                parse_sources(connection, cache, feed, formats.get(source.name, locale_format), profiles, [source])[0]
                for source in sources
            ]
    elif sampled:
        for name, row_count in connection.execute(f"select source_file, count(*) from {rows} group by all").fetchall():
            profiles[name].row_count = row_count if profiles[name].is_sampled else profiles[name].row_count
    if table.is_samples:
        if corrected := samples.build_time_correction_sql(connection, table, reader.layout, rows):
            connection.execute(build_copy_sql(corrected, temp_path := cache.get_path(uuid4().hex)))
            temp_path.replace(rows_path)
        connection.execute(
            build_copy_sql(samples.build_batches_sql(table, rows), cache.get_path(segment_id, "batches"))
        )
        segment.file_kinds.append("batches")
        timed_rows = build_read_sql([cache.get_path(segment_id, "batches")])
    time_ranges = _query_time_ranges(connection, table, timed_rows)
    zone_uses = _query_time_zone_uses(connection, feed, rows)
    cache.manifest.segments[segment_id] = segment
    parts = []
    for source in sources:
        profile = profiles[source.name]
        observed_times, last_at, covers_from, covers_to = time_ranges.get(source.name, ([], 0, None, None))
        file_times = [
            parse_file_name_time(source.name, feed.mapping.time_zone),
            source.created_us,
            find_latest_timestamp(observed_times or []),
        ]
        parts.append(
            Part(
                name=source.name,
                segment=segment_id,
                rows_read=profile.row_count + len(source.omitted_rows),
                rows_filtered=profile.filtered_row_count,
                detected_format=profile.detected | zone_uses.get(source.name, {}),
                file_at=max((time for time in file_times if time is not None), default=None),
                last_at=last_at,
                covers_from=covers_from,
                covers_to=covers_to,
            )
        )
    return parts


def _verify_profiles(
    connection: DuckDBPyConnection,
    feed: Feed,
    locale_format: LocaleFormat,
    profiles: dict[str, SourceProfile],
    sampled: Sequence[Source],
) -> dict[str, LocaleFormat]:
    """Profiles all rows of `sampled`, and returns the format of each source for which `locale_format` was wrong."""
    formats = {}
    for source in sampled:
        (profile,) = profile_rows(connection, [source], feed)
        for error in filter(None, profile.ambiguous.values()):
            raise UserError(error)
        profiles[source.name] = profile
        corrected = replace(
            locale_format,
            decimal_mark=feed.mapping.decimal_mark or profile.detected.get("decimal_mark", "."),
            date_order=profile.detected.get("date_order"),
        )
        if corrected != locale_format:
            formats[source.name] = corrected
    return formats


def _build_rows_sql(reader: CellReader, feed: Feed, locale_format: LocaleFormat) -> str:
    """Selects every contract column with its type, each row's origin, `is_rejected` and the list `errors`."""
    table, query = feed.table, reader.query
    parser = ValueParser(reader, table.name, locale_format)
    columns = {column.name: f"null::{column.data_type}" for column in table.columns}
    columns |= {
        name: f"{value.sql}::{table.get_column(name.partition(SAMPLE_SEPARATOR)[0]).data_type}"
        for name, value in parser.columns.items()
    }
    if table.name == CUSTOM_TABLE:
        custom_names = [column.name for column in table.columns if column.is_custom]
        entries = [(name, columns.pop(name)) for name in custom_names]
        arguments = (f"{query.bind(name)}, {sql}" for name, sql in entries if name in parser.columns)
        columns[CUSTOM_VALUES] = f"json_object({', '.join(arguments)})::varchar"
    errors, is_rejected = _build_errors_sql(parser, table)
    rows = f"""select {", ".join(f"{sql} as {name}" for name, sql in columns.items())},
            {query.bind(get_feed_name(feed, reader.layout))} as feed,
            {query.bind([source.name for source in reader.sources])}[file_index + 1] as source_file,
            line as source_line, {is_rejected} as is_rejected, {errors} as errors,
            greatest({", ".join(["null::boolean", *parser.zone_uses])}) as has_local_time
        from {reader.build_relation()} where is_selected"""
    return rows if table.is_samples else f"select *, {build_latest_time_sql(table)} as last_at from ({rows})"


def _write_problems(
    connection: DuckDBPyConnection, table: Table, sources: Sequence[Source], rows: str, path: Path
) -> bool:
    """Returns whether there was anything to write. A rejected row has exactly one problem with `is_row_rejected`."""
    omitted_rows = [
        (table.name, source.name, line, None, None, reason, True)
        for source in sources
        for line, reason in source.omitted_rows
    ]
    if not omitted_rows and not connection.execute(f"select 1 from {rows} where errors is not null limit 1").fetchall():
        return False
    # A rejected row also reports the text in its numeric columns, so that validation can detect a misplaced unit row.
    non_numbers = f"""list_filter(errors, lambda e: not e.is_row_rejected and e.reason = '{NOT_A_NUMBER}'
        and e.column_name <> errors[1].column_name and errors[1].reason <> '{NOT_DATA}')"""
    problems = f"""from omitted_rows union all
        select '{table.name}', source_file, source_line,
            unnest(if(is_rejected, errors[:1] || {non_numbers}, errors), recursive := true)
        from {rows} where errors is not null"""
    connection.register("omitted_rows", pa.Table.from_struct_array(pa.array(omitted_rows, pa.struct(SCHEMA))))
    connection.execute(build_copy_sql(problems, path))
    connection.unregister("omitted_rows")
    return True


def _query_time_ranges(connection: DuckDBPyConnection, table: Table, rows: str) -> dict[str, Sequence[Any]]:
    """Returns by file: its latest observed times, `last_at`, `covers_from` and `covers_to`, in Unix microseconds."""
    observed = scheduled = "null::timestamptz"
    latest, is_accepted = "last_at", "not is_rejected"
    if table.is_samples:
        latest, is_accepted = "coalesce(last_at, '1970-01-02')", "true"
    else:
        observed = OBSERVED_AT.get(table.name, observed)
    if table.name == "flights":
        scheduled = "scheduled_departure_at"
        is_outlier = f"epoch_us({observed}) - epoch_us({scheduled}) > {FLIGHT_SPAN_DAYS * DAY_US}"
        observed = f"greatest(updated_at, if({is_outlier}, null, {observed}))"
    results = connection.execute(
        f"""select source_file, max(epoch_us({observed}), {COMPARED_TIMESTAMPS}),
            if(count({latest}) = count(*), max(epoch_us({latest})), null),
            min(epoch_us({scheduled})), max(epoch_us({scheduled}))
        from {rows} where {is_accepted} group by source_file"""
    ).fetchall()
    return {file: times for file, *times in results}


def _query_time_zone_uses(connection: DuckDBPyConnection, feed: Feed, rows: str) -> dict[str, dict[str, str]]:
    """Returns the value of `TIME_ZONE_USE` for each file that has a time in a column whose zone is not UTC."""
    if {feed.mapping.time_zone, *(column.time_zone for column in feed.mapping.columns.values())} <= {"UTC", None}:
        return {}
    results = connection.execute(
        f"select source_file, bool_or(has_local_time) from {rows} where has_local_time is not null group by all"
    ).fetchall()
    return {file: {TIME_ZONE_USE: APPLIED if is_applied else UNUSED} for file, is_applied in results}


def _build_errors_sql(parser: ValueParser, table: Table) -> tuple[str, str]:
    """Returns SQL for a row's list of errors (row errors first, null if none), and for whether it is rejected."""
    # A malformed row is reported without its cells, which may come from columns that must not be loaded (crew names).
    row_errors = [("null", "null", "row_error")]
    row_errors += [
        (f"'{name}'", text, parser.query.add_column(reason)) for name, text, reason in _list_row_checks(parser, table)
    ]
    value_errors = [
        (f"'{name.partition(SAMPLE_SEPARATOR)[0]}'", value.text, value.error)
        for name, value in parser.columns.items()
        if value.error != "null"
    ]
    structs = ", ".join(
        f"({name}, left({text}, {SHOWN_CHARACTERS}), {reason}, {index < len(row_errors)})"
        for index, (name, text, reason) in enumerate(row_errors + value_errors)
    )
    has_error = " or ".join(f"{reason} is not null" for *_, reason in row_errors + value_errors)
    is_rejected = " or ".join(f"{reason} is not null" for *_, reason in row_errors)
    errors = f"list_filter([{structs}]::{_ERRORS_TYPE}, lambda e: e.reason is not null)"
    return f"case when {has_error} then {errors} end", f"({is_rejected})"


def _list_row_checks(parser: ValueParser, table: Table) -> list[tuple[str, str, str]]:
    """Lists the checks that reject a whole row: the column's name, and SQL for the cell's text and for the reason."""
    columns, checks = parser.columns, []
    if table.key and table.key[0] in columns:
        checks.append((table.key[0], columns[table.key[0]].text, _build_non_data_check(parser, table.key[0])))
    sample_times = [name for name in ("recorded_at", "elapsed_s") if name in columns and table.is_samples]
    for column in (column for column in table.columns if column.name in columns):
        value = columns[column.name]
        if (column.required and (table.key or column.name == "flight_id")) or column.name in sample_times[:1]:
            alternatives = sample_times if column.name in sample_times else [column.name]
            is_empty = " and ".join(f"{columns[name].sql} is null" for name in alternatives)
            reason = f"case when {is_empty} then coalesce({value.error}, 'It is empty, and required.') end"
            checks.append((column.name, value.text, reason))
        elif column.key and table.name != "flights":
            # With a null in place of its invalid timestamp, the row would be treated as known earlier than it was.
            checks.append((column.name, value.text, f"nullif({value.error}, '{PLACEHOLDER}')"))
    if table.name == "tracks":
        identifiers = [name for name in TRACK_IDENTIFIERS if name in columns]
        is_empty = " and ".join(f"{columns[name].sql} is null" for name in identifiers)
        checks.append((identifiers[0], "null", f"case when {is_empty} then 'The row names no flight or aircraft.' end"))
    return checks


def _build_non_data_check(parser: ValueParser, name: str) -> str:
    """Recognizes a totals line, a repeated header or a footnote by the text in the key column `name`."""
    text, match = parser.columns[name].text, parser.layout.matches.get(name)
    conditions = [f"regexp_full_match({text}, '{_TOTALS_PATTERN}')"]
    if match and match.positions and not match.mapping.sql:
        conditions.append(f"{text} = {parser.query.bind(parser.layout.header[match.positions[0]].strip())}")
    if others_empty := [f"{value.sql} is null" for other, value in parser.columns.items() if other != name]:
        conditions.append(f"(contains({text}, ' ') and {' and '.join(others_empty)})")
    return f"case when {' or '.join(conditions)} then '{NOT_DATA}' end"
