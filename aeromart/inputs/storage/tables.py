"""Writes the `inputs` schema from the cache. Tracks and recorder samples stay in the cache, behind views."""

import json
from dataclasses import dataclass

import pyarrow as pa
from duckdb import DuckDBPyConnection

from aeromart.inputs.config.mapping import LOCAL
from aeromart.inputs.config.settings import Settings
from aeromart.inputs.contract import CUSTOM_TABLE, Table, load_contract
from aeromart.inputs.discovery.feeds import Feed
from aeromart.inputs.discovery.file_times import get_series_pattern, parse_file_name_time
from aeromart.inputs.parsing import samples
from aeromart.inputs.parsing.headers import Layout
from aeromart.inputs.reading.movements import attach_messages
from aeromart.inputs.storage.cache import Cache, Part
from aeromart.inputs.validation.problems import write_arrow

ACTUAL_TIMES = ("departed_at", "takeoff_at", "landed_at", "arrived_at")
#: For each table of observations, SQL for the time at which a row was observed.
OBSERVED_AT = {
    "flights": f"greatest({', '.join(ACTUAL_TIMES)})",
    "flight_plans": "planned_at",
    "risk_assessments": "assessed_at",
    "weather": "observed_at",
    "tracks": "recorded_at",
    "recorder": "recorded_at",
    CUSTOM_TABLE: "known_at",
}
#: The longest delays on record are about three days.
FLIGHT_SPAN_DAYS = 4
DAY_US = 86_400_000_000

#: The tables that give the flights of the tasks that are scored live.
_LIVE_FLIGHT_TABLES = ("flights", "flight_plans", "tracks_batches")
_INSTANT = pa.timestamp("us", "UTC")
_FILES_SCHEMA = pa.schema(
    {
        "input_table": pa.string(), "feed": pa.string(), "source_file": pa.string(), "given_columns": pa.string(),
        "file_format": pa.string(),
        "file_at": _INSTANT, "covers_from": _INSTANT, "covers_to": _INSTANT, "series": pa.string(),
        "is_snapshot": pa.bool_(), "headers": pa.string(), "named_at": _INSTANT, "time_zone": pa.string(),
        "version": pa.string(), "row_count": pa.int64(), "cell_counts": pa.string(),
    }
)  # fmt: skip
_TABLES_SCHEMA = pa.schema(
    {
        "input_table": pa.string(), "files": pa.int64(), "rows_read": pa.int64(), "rows_filtered": pa.int64(),
        "max_refused_pct": pa.float64(), "is_complete": pa.bool_(),
    }
)  # fmt: skip


@dataclass(frozen=True)
class LoadedFile:
    """A file, or one sheet of a workbook."""

    feed: Feed
    part: Part
    layout: Layout
    #: The version of the file's cache entry.
    version: str


def build_latest_time_sql(table: Table) -> str:
    """SQL for a row's latest timestamp. It is null for tables that a live refresh does not filter by time."""
    if table.name == "flights":
        return f"greatest({', '.join(column.name for column in table.columns if column.data_type == 'timestamptz')})"
    # A custom feature may be known any time before its flight.
    return "null::timestamptz" if table.name == CUSTOM_TABLE else OBSERVED_AT.get(table.name, "null::timestamptz")


def get_feed_name(feed: Feed, layout: Layout) -> str:
    """Files without a schedule, such as fuel reports, form a separate feed, so that their nulls replace no value."""
    is_separate = feed.table.name == "flights" and layout.provided_columns.isdisjoint(
        ["scheduled_departure_at", "scheduled_arrival_at"]
    )
    return feed.name + " (no schedule)" * is_separate


def select_recent_files(table: Table, files: list[LoadedFile], since_us: int | None) -> list[LoadedFile]:
    """A file with rows that have no timestamp, such as fuel reports, may describe any flight, so it is selected."""
    if since_us is None or table.name not in OBSERVED_AT:
        return files
    start_us = _get_lookback_start(since_us)
    return [file for file in files if (file.part.last_at or start_us) >= start_us]


def _get_lookback_start(since_us: int) -> int:
    """A flight's earlier rows and its plans may have timestamps before the flight's own."""
    return since_us - FLIGHT_SPAN_DAYS * DAY_US


def write_file_list(connection: DuckDBPyConnection, files: list[LoadedFile]) -> None:
    """Writes `inputs.files`. `headers` maps each column to its label and first header, for error messages."""
    layouts = {id(file.layout): file for file in files}
    layout_columns = {key: _describe_layout(file.feed.table, file.layout) for key, file in layouts.items()}
    rows = [
        {
            "input_table": file.feed.table.name,
            "feed": get_feed_name(file.feed, file.layout),
            "source_file": file.part.name,
            "file_format": file.feed.mapping.format,
            "file_at": file.part.file_at,
            "covers_from": file.part.covers_from,
            "covers_to": file.part.covers_to,
            "series": get_series_pattern(file.part.name),
            "is_snapshot": file.feed.mapping.snapshot,
            "named_at": parse_file_name_time(file.part.name, file.feed.mapping.time_zone),
            "time_zone": None if file.feed.mapping.time_zone == LOCAL else file.feed.mapping.time_zone,
            "version": file.version,
            "row_count": file.part.rows_read - file.part.rows_filtered,
            "cell_counts": json.dumps(file.part.cell_counts),
            **layout_columns[id(file.layout)],
        }
        for file in files
    ]
    write_arrow(connection, "create or replace table inputs.files as", pa.Table.from_pylist(rows, _FILES_SCHEMA))


def _describe_layout(table: Table, layout: Layout) -> dict[str, str]:
    names = [name for name in table.names if name in layout.provided_columns]
    headers = {name: [layout.format_label(name), next(iter(layout.quote_headers(name)), None)] for name in names}
    return {"given_columns": f",{','.join(names)},", "headers": json.dumps(headers)}


def write_table_list(
    connection: DuckDBPyConnection, files: dict[str, list[LoadedFile]], settings: Settings, is_complete: bool
) -> None:
    """Writes `inputs.tables`. `is_complete` is false if only recent rows were loaded, as in a live refresh."""
    rows = []
    for name in load_contract():
        table_files = files.get(name, [])
        mappings = [file.feed.mapping for file in table_files] or settings.get_mappings(name)
        rows.append(
            {
                "input_table": name,
                "files": len(table_files),
                "rows_read": sum(file.part.rows_read for file in table_files),
                "rows_filtered": sum(file.part.rows_filtered for file in table_files),
                "max_refused_pct": max(mapping.max_refused_pct for mapping in mappings),
                "is_complete": is_complete,
            }
        )
    write_arrow(connection, "create or replace table inputs.tables as", pa.Table.from_pylist(rows, _TABLES_SCHEMA))


def write_input(
    connection: DuckDBPyConnection, cache: Cache, table: Table, files: list[LoadedFile], since_us: int | None
) -> None:
    """Writes `inputs.<table>`, and appends its parse errors to `inputs.problems`. `inputs.files` must list `files`."""
    parts = [file.part for file in files]
    write_rows = _write_sample_view if table.is_samples else _write_keyed_table
    write_rows(connection, cache, table, parts, since_us)
    if problems := cache.build_scan_sql(parts, "problems"):
        connection.execute(f"insert into inputs.problems by name from {problems}")


def _write_keyed_table(
    connection: DuckDBPyConnection, cache: Cache, table: Table, parts: list[Part], since_us: int | None
) -> None:
    rows, condition = cache.build_scan_sql(parts), "true"
    if rows and table.name == "flights":
        rows = attach_messages(connection, rows, since_us, since_us and _get_lookback_start(since_us))
    if rows and since_us is not None and table.name in OBSERVED_AT:
        is_recent = f"last_at >= make_timestamptz({since_us})"
        if table.name == "flights":
            is_recent = f"flight_id in (select flight_id from {rows} where {is_recent})"
        elif table.name == CUSTOM_TABLE:
            flight_ids = (f"select upper(flight_id) from inputs.{name}" for name in _LIVE_FLIGHT_TABLES)
            is_recent = f"upper(flight_id) in ({' union '.join(flight_ids)})"
        elif "flight_id" in table.names:
            is_recent += " or upper(flight_id) in (select upper(flight_id) from inputs.flights)"
        # The first condition lets DuckDB skip most row groups of a long file.
        condition = (
            f"(last_at is null or last_at >= make_timestamptz({_get_lookback_start(since_us)})) and ({is_recent})"
        )
    connection.execute(
        f"""create or replace table inputs.{table.name} as
        select {", ".join(table.names)}, source_file, source_line, feed, file_at, given_columns
        from {rows or build_empty_relation(table)}
        join (select * exclude (time_zone) from inputs.files where input_table = '{table.name}')
            using (feed, source_file)
        where not is_rejected and {condition}"""
    )


def _write_sample_view(
    connection: DuckDBPyConnection, cache: Cache, table: Table, parts: list[Part], since_us: int | None
) -> None:
    """Also writes `inputs.<table>_batches`, which the rules read in place of the samples."""
    empty = build_empty_relation(table)
    is_recent = "true" if since_us is None else f"{{}} >= make_timestamptz({since_us})"
    connection.execute(
        f"""create or replace table inputs.{table.name}_batches as
        from {build_batches_relation(cache, table, parts)} where {is_recent.format("last_recorded_at")}"""
    )
    # Warehouses of format 1 store the samples in a table.
    stored_table = """from information_schema.tables where table_catalog = current_database()
        and table_schema = 'inputs' and table_name = ? and table_type = 'BASE TABLE'"""
    if connection.execute(stored_table, [table.name]).fetchall():
        connection.execute(f"drop table inputs.{table.name}")
    connection.execute(
        f"""create or replace view inputs.{table.name} as
        select {", ".join(table.names)}, source_file, source_line, feed from {cache.build_scan_sql(parts) or empty}
        where not is_rejected and {is_recent.format("recorded_at")}"""
    )


def build_batches_relation(cache: Cache, table: Table, parts: list[Part]) -> str:
    batches = (
        cache.build_scan_sql(parts, "batches") or f"({samples.build_batches_sql(table, build_empty_relation(table))})"
    )
    return f"(select * exclude (period) rename (samples as sample_count, last_at as last_recorded_at) from {batches})"


def build_empty_relation(table: Table) -> str:
    columns = ", ".join(f"null::{column.data_type} as {column.name}" for column in table.columns)
    return (
        f"(select {columns}, '' as feed, '' as source_file, 0::bigint as source_line, false as is_rejected where false)"
    )
