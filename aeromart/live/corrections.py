"""Finds changes since the last build to rows that are too old for an ordinary refresh to load or compare.

It only selects the window of a refresh. Within that window, int_input_changes decides what is recomputed.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from aeromart.inputs.contract import Table, load_contract
from aeromart.inputs.load import Loader
from aeromart.inputs.storage import tables
from aeromart.inputs.storage.tables import ACTUAL_TIMES, DAY_US, FLIGHT_SPAN_DAYS, OBSERVED_AT, LoadedFile
from aeromart.quoting import quote_literal
from aeromart.warehouse.connection import connect

#: Landings are never scored live.
_IGNORED_TABLE = "recorder"
#: The loader rewrites the rows of this format, so its files are compared by their time and row count instead.
_MESSAGE_FORMAT = "mvt"
_LEG_AT = f"least(scheduled_departure_at, scheduled_arrival_at, {', '.join(ACTUAL_TIMES)})"

#: Returns a SQL relation with a table's rows and their `feed` and `file_at`, or with its sample batches.
type GetRelation = Callable[[Table], str]


@dataclass
class CorrectionDetector:
    warehouse: Path
    #: The table and cache version of each file of the last build.
    built_versions: set[tuple[str, str]]
    #: The compared period. Both are UTC midnights.
    starts_at: datetime
    ends_at: datetime
    #: By table: the file versions at the previous call, and those among them that have no row before `ends_at`.
    _versions: dict[str, tuple[set[str], set[str]]] = field(default_factory=dict)
    _built_digests: dict[str, set[tuple[int, int]]] = field(default_factory=dict)
    _changed_days: dict[str, set[int]] = field(default_factory=dict)

    def find_first_changed_day(self, loader: Loader) -> datetime | None:
        """Compares a table's history with the build's only when a file with old rows is added, changed or removed."""
        for name, table in load_contract().items():
            files = loader.files.get(name, [])
            built_versions = {version for table_name, version in self.built_versions if table_name == name}
            previous, recent = self._versions.get(name, (built_versions, set()))
            versions = {file.version for file in files}
            if name == _IGNORED_TABLE or versions == previous:
                continue
            added = [file for file in files if file.version not in previous]
            recent = recent | self._select_recent_versions(loader, table, added)
            if (versions ^ previous) - recent:
                self._changed_days[name] = self._find_changed_days(loader, table)
            self._versions[name] = versions, recent & versions
        first_day_s = min((day for days in self._changed_days.values() for day in days), default=None)
        return None if first_day_s is None else datetime.fromtimestamp(first_day_s, UTC)

    def _select_recent_versions(self, loader: Loader, table: Table, files: list[LoadedFile]) -> set[str]:
        """Dates the rows of `files` by the flights that are loaded. A row of any other flight counts as old."""
        if not files:
            return set()
        rows = self._build_dated_rows_sql(table, _build_cached_relation(loader, table, files), _get_loaded_relation)
        query = f"select distinct source_file from {rows} where coalesce(occurs_at < ?, true)"
        old_names = {name for (name,) in loader.connection.execute(query, [self.ends_at]).fetchall()}
        old_names |= {file.part.name for file in files if self._digest_message_files(_list_message_files([file]))}
        return {file.version for file in files} - {file.version for file in files if file.part.name in old_names}

    def _find_changed_days(self, loader: Loader, table: Table) -> set[int]:
        if table.name not in self._built_digests:
            with connect(self.warehouse) as built:
                query = (
                    "select epoch_us(file_at), row_count from inputs.files where input_table = ? and file_format = ?"
                )
                digests = self._digest_message_files(built.execute(query, [table.name, _MESSAGE_FORMAT]).fetchall())
                self._built_digests[table.name] = digests | self._compute_digests(built, table, _get_loaded_relation)
        digests = self._compute_digests(loader.connection, table, partial(_build_cached_relation, loader))
        digests |= self._digest_message_files(_list_message_files(loader.files.get(table.name, [])))
        return {day for day, _ in digests ^ self._built_digests[table.name]}

    def _digest_message_files(self, files: list[tuple[Any, ...]]) -> set[tuple[int, int]]:
        """`files` has each file's time in Unix microseconds and its row count. The result is as `_compute_digests`'."""
        return {
            ((file_at // DAY_US - FLIGHT_SPAN_DAYS) * 86_400, hash((file_at, row_count)))
            for file_at, row_count in files
            if file_at and self.starts_at.timestamp() <= file_at / 1e6 < self.ends_at.timestamp()
        }

    def _compute_digests(
        self, connection: DuckDBPyConnection, table: Table, get_relation: GetRelation
    ) -> set[tuple[int, int]]:
        """Returns the start of each day in Unix seconds, with a digest of its rows.

        The digest covers each key's distinct rows, when each was first delivered, and which is the latest. So it does
        not change when a new export repeats old rows.
        """
        if table.is_samples:
            key = content = "flight_id, icao24, callsign, recorded_at, last_recorded_at, sample_count, digest"
            file_at = "null::timestamptz"
        else:
            key, content, file_at = ", ".join(["feed", *table.key]), ", ".join(table.names), "file_at"
        query = f"""
            with versions as (
                select epoch(date_trunc('day', occurs_at))::bigint as day_s, hash({key}) as key_hash,
                    hash({content}) as row_hash, least(min({file_at}), $ends_at) as first_at, max({file_at}) as last_at
                from {self._build_dated_rows_sql(table, get_relation(table), get_relation)}
                where occurs_at >= $starts_at and occurs_at < $ends_at group by all
            ),
            keys as (
                select day_s, hash(sum(hash(row_hash, first_at)), max((last_at, row_hash))[2]) as digest
                from versions group by day_s, key_hash
            )
            select day_s, sum(digest) from keys group by day_s"""
        return set(connection.execute(query, {"starts_at": self.starts_at, "ends_at": self.ends_at}).fetchall())

    def _build_dated_rows_sql(self, table: Table, rows: str, get_relation: GetRelation) -> str:
        """Adds `occurs_at` to `rows`. As in int_input_changes, a row about a flight gets the flight's earliest time."""
        if table.name not in OBSERVED_AT:
            # A reference row applies until it is replaced, however old it is.
            valid_from = "valid_from" if "valid_from" in table.names else "null"
            starts_at = f"{quote_literal(self.starts_at)}::timestamptz"
            return f"(select *, greatest({valid_from}, {starts_at}) as occurs_at from {rows})"
        if "flight_id" not in table.key:
            return f"(select *, {OBSERVED_AT[table.name]} as occurs_at from {rows})"
        row_at = f"coalesce({_LEG_AT}, updated_at)" if table.name == "flights" else OBSERVED_AT[table.name]
        # The second term dates the later legs of an ID that is reused.
        occurs_at = f"greatest(first_at, least({row_at}, last_leg_at) - interval {FLIGHT_SPAN_DAYS} days)"
        flights, plans = (get_relation(load_contract()[name]) for name in ("flights", "flight_plans"))
        return f"""(
            select input_rows.*, case when first_at is not null then {occurs_at} end as occurs_at
            from {rows} as input_rows left join (
                select upper(flight_id) as upper_id, min(least(leg_at, planned_at)) as first_at,
                    max(leg_at) as last_leg_at
                from (
                    select flight_id, {_LEG_AT} as leg_at from {flights}
                    union all by name select flight_id, planned_at from {plans})
                group by all
            ) on upper(input_rows.flight_id) = upper_id)"""


def _list_message_files(files: list[LoadedFile]) -> list[tuple[Any, ...]]:
    parts = [file.part for file in files if file.feed.mapping.format == _MESSAGE_FORMAT]
    return [(part.file_at, part.rows_read - part.rows_filtered) for part in parts]


def _get_loaded_relation(table: Table) -> str:
    if table.is_samples:
        return f"inputs.{table.name}_batches"
    message_feeds = f"select feed from inputs.files where file_format = '{_MESSAGE_FORMAT}'"
    return f"(from inputs.{table.name} where feed not in ({message_feeds}))"


def _build_cached_relation(loader: Loader, table: Table, files: list[LoadedFile] | None = None) -> str:
    """Reads all rows of `files`, by default those of `table`, from the cache."""
    files = loader.files.get(table.name, []) if files is None else files
    files = [file for file in files if file.feed.mapping.format != _MESSAGE_FORMAT]
    parts = [file.part for file in files]
    if table.is_samples:
        return tables.build_batches_relation(loader.cache, table, parts)
    file_times = {
        "feed": pa.array([tables.get_feed_name(file.feed, file.layout) for file in files], pa.string()),
        "source_file": pa.array([part.name for part in parts], pa.string()),
        "file_at": pa.array([part.file_at for part in parts], pa.timestamp("us", "UTC")),
    }
    loader.connection.register(f"{table.name}_file_times", pa.table(file_times))
    return f"""(from {loader.cache.build_scan_sql(parts) or tables.build_empty_relation(table)}
        join {table.name}_file_times using (feed, source_file) where not is_rejected)"""
