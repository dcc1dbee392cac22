"""Loads a data directory into the `inputs` schema as typed rows. The rules about them are in models/staging/base."""

import shutil
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from aeromart.inputs.airports import merge_user_airports
from aeromart.inputs.config.settings import Settings
from aeromart.inputs.contract import CUSTOM_TABLE, Table, load_contract
from aeromart.inputs.discovery.directory import DataDirectory
from aeromart.inputs.discovery.feeds import Feed, find_feeds, find_possible_feeds
from aeromart.inputs.parsing.headers import format_missing_header, get_referenced_headers, normalize_header
from aeromart.inputs.storage import tables
from aeromart.inputs.storage.cache import Cache, Entries, Entry, open_cache
from aeromart.inputs.storage.refresh import Files, Refresh, fingerprint_files, get_rename_key, list_source_names
from aeromart.inputs.storage.tables import LoadedFile
from aeromart.inputs.validation.errors import InputError, find_unit_row_errors, raise_errors
from aeromart.inputs.validation.files import FileKey, find_truncation_error
from aeromart.inputs.validation.problems import create_problems_table, record_file_problems
from aeromart.inputs.validation.time_zones import record_unused_time_zones
from aeromart_ml.errors import suggest_choice


def load_directory(
    connection: DuckDBPyConnection, data_dir: Path, settings: Settings, cache_dir: Path, **options: Any
) -> Loader:
    """Writes the `inputs` schema. `inputs.airport_codes` must exist. `options` are fields of `Loader`."""
    loader = Loader(connection, data_dir, settings, cache_dir, **options)
    loader.load_tables()
    raise_errors(loader.errors)
    return loader


def list_input_files(data_dir: Path, settings: Settings) -> set[Path]:
    """Every file that a load would read. Databases are not among them: see `Settings.has_database`."""
    return {path for feed in find_feeds(DataDirectory(data_dir), settings) for path in feed.files.values()}


@dataclass
class Loader:
    """Continues after a table that cannot be loaded, so that one run reports every error."""

    connection: DuckDBPyConnection
    data_dir: Path
    settings: Settings
    cache_dir: Path
    #: Excludes older rows.
    since: datetime | None = None
    #: If false, every file is parsed again, and is not compared with its last accepted version.
    is_cached: bool = True
    #: Whether to accept a directory that holds no table.
    may_be_empty: bool = False
    #: If true, a rejected file is a problem instead of an error, and its last accepted version is loaded.
    skip_bad_files: bool = False
    #: False for a file that is being written or replaced. Its cached version is loaded, without a problem.
    is_ready: Callable[[Path], bool] = lambda _: True
    #: The files and sheets to reject because an earlier validation did, each with the reason.
    rejections: Mapping[FileKey, str] = field(default_factory=dict)
    #: The files and sheets that it is an error to skip without a cached version, because their rows would be lost.
    required_files: Collection[FileKey] = ()
    #: The loaded files, by table name. A table without any has no entry.
    files: dict[str, list[LoadedFile]] = field(default_factory=dict, init=False)
    #: Each reason why the load must not be published.
    errors: list[InputError] = field(default_factory=list, init=False)
    cache: Cache = field(init=False)
    _entries: Entries = field(default_factory=dict, init=False)

    def load_tables(self) -> None:
        connection, directory = self.connection, DataDirectory(self.data_dir)
        connection.execute("set TimeZone = 'UTC'")
        create_problems_table(connection)
        feeds = find_possible_feeds(directory, self.settings)
        reader = "build" if self.since is None and not self.skip_bad_files else "live"
        self._record_unread_files(directory, feeds)
        with self._create_temp_directory(reader) as temp_directory:
            # Queries run before the cache is locked, so that a slow database blocks no other process.
            listings = [fingerprint_files(feed, self.data_dir, Path(temp_directory), self.is_ready) for feed in feeds]
            with open_cache(self.cache_dir) as self.cache:
                # Parsing local times and flight keys needs the airports, which are first in the contract.
                airports, *other_tables = load_contract().values()
                airports_digest = ""
                for table in load_contract().values():
                    for feed, (files, failures) in zip(feeds, listings, strict=True):
                        if feed.table.name == table.name:
                            self._load_feed(feed, files, failures, airports_digest, Path(temp_directory))
                    if table is airports:
                        airports_digest = self._merge_airports(airports)
                self.cache.replace_entries(connection, self._entries)
                segments = {file.part.segment for files in self.files.values() for file in files}
                self.cache.manifest.in_use[reader] = sorted(segments)
        self._write_inputs(other_tables)
        tables.write_table_list(connection, self.files, self.settings, is_complete=self.since is None)
        self.errors += find_unit_row_errors(connection, self.files)
        if self.since is None:
            record_unused_time_zones(connection, self.files)
            # A user's dbt model may give the custom features, and a file that failed may have had them.
            if not self.may_be_empty and not self.errors:
                self.errors += _find_missing_feature_errors(self.settings, self.files.get(CUSTOM_TABLE, []))

    def list_files(self) -> pa.Table:
        """Returns one row for each file that was read."""
        return pa.Table.from_pylist(
            [
                {"input_table": table_name, "source_file": file.part.name, "rows_read": file.part.rows_read}
                for table_name, files in self.files.items()
                for file in files
            ],
            pa.schema({"input_table": pa.string(), "source_file": pa.string(), "rows_read": pa.int64()}),
        )

    def _create_temp_directory(self, reader: str) -> TemporaryDirectory[str]:
        """Also deletes any that a killed load left. Each reader runs one load at a time."""
        parent = self.cache_dir.absolute() / f"{reader}_temp"
        shutil.rmtree(parent, ignore_errors=True)
        parent.mkdir(parents=True, exist_ok=True)
        return TemporaryDirectory(dir=parent)

    def _merge_airports(self, airports: Table) -> str:
        """Returns a digest of the resulting airport codes and time zones."""
        self._write_inputs([airports])
        merge_user_airports(self.connection)
        query = "select bit_xor(md5_number(concat_ws(',', code, icao, time_zone))) from inputs.airport_codes"
        return str(self.connection.execute(query).fetchall())

    def _write_inputs(self, input_tables: list[Table]) -> None:
        since_us = None if self.since is None else round(self.since.timestamp() * 1e6)
        recent_files = {
            name: tables.select_recent_files(table, self.files.get(name, []), since_us)
            for name, table in load_contract().items()
        }
        tables.write_file_list(self.connection, [file for files in recent_files.values() for file in files])
        for table in input_tables:
            tables.write_input(self.connection, self.cache, table, recent_files[table.name], since_us)

    def _record_unread_files(self, directory: DataDirectory, feeds: list[Feed]) -> None:
        unread = list(directory.find_unread_files({name for feed in feeds for name in feed.files}))
        record_file_problems(self.connection, None, unread)
        has_input = any(list_source_names(feed) or feed.unmatched_patterns for feed in feeds)
        if not has_input and not self.may_be_empty:
            contents = f" It holds {', '.join(name for name, _ in unread[:10])}." if unread else ""
            message = (
                f"{self.data_dir} holds no known table.{contents} Name a file after one of "
                f"{', '.join(load_contract())}, or name it in aeromart.yml, which `aeromart check --write-settings` "
                "drafts."
            )
            self.errors.append(InputError("", None, message))

    def _load_feed(
        self, feed: Feed, files: Files, failures: dict[str, str], airports_digest: str, temp_directory: Path
    ) -> None:
        table_name = feed.table.name
        key = sha256(
            f"{feed.table} {feed.name} {feed.mapping.model_dump_json()} {airports_digest}".encode()
        ).hexdigest()
        cached = self.cache.manifest.entries.get(key, {}) if self.is_cached else {}
        accepted = self.cache.get_accepted_entries(key) if self.is_cached else {}
        with TemporaryDirectory(dir=temp_directory) as feed_directory:
            refresh = Refresh(self.connection, self.cache, feed, cached, Path(feed_directory), failures)
            self._entries[key] = latest = refresh.update_entries(files)
        rejected = dict(self._find_rejected_files(feed, latest, accepted))
        failures = rejected | failures
        entries = {name: entry for name, entry in latest.items() if name not in rejected}
        entries |= {
            name: accepted[name]
            for name in list_source_names(feed)
            if name in accepted and (name in failures or name not in entries)
        }
        section = f"tables.{table_name}.files"
        for pattern in feed.unmatched_patterns:
            failures[pattern] = f"No file in {self.data_dir} matches {pattern}. Correct {section} in aeromart.yml."
        problems = [file for entry in entries.values() for file in entry.skipped]
        if self.skip_bad_files:
            self.errors += self._find_lost_files(feed, entries, dict(problems) | failures)
            entries |= self._select_removed_entries(feed, entries, accepted, failures)
            problems += failures.items()
        else:
            self.errors += [InputError(table_name, name, message) for name, message in failures.items()]
        record_file_problems(self.connection, table_name, problems)
        feed_files = self._list_loaded_files(feed, dict(sorted(entries.items())))
        if not failures:
            self.errors += _find_missing_header_errors(feed, feed_files)
        if feed_files:
            self.files.setdefault(table_name, []).extend(feed_files)

    def _list_loaded_files(self, feed: Feed, entries: dict[str, Entry]) -> list[LoadedFile]:
        return [
            LoadedFile(feed, part, feed.get_layout(part.name, segment.header, segment.units), entry.version)
            for entry in entries.values()
            for part in entry.parts
            for segment in [self.cache.manifest.segments[part.segment]]
        ]

    def _find_rejected_files(
        self, feed: Feed, entries: dict[str, Entry], accepted: dict[str, Entry]
    ) -> Iterator[tuple[str, str]]:
        """Yields the name of each file that was parsed but must not be loaded, with the reason."""
        has_parts = any(entry.parts for entry in entries.values())
        for name, entry in entries.items():
            reasons = [self.rejections.get((feed.table.name, part.name)) for part in entry.parts]
            if name in accepted:
                reasons.append(find_truncation_error(self.connection, self.cache, feed, name, entry, accepted[name]))
            if not has_parts:
                reasons.append(f"{name} is empty. Export it again, or remove it.")
            if reason := next(filter(None, reasons), None):
                yield name, reason

    def _find_lost_files(self, feed: Feed, entries: dict[str, Entry], reasons: dict[str, str]) -> Iterator[InputError]:
        """Finds the `required_files` that have no cached version to load, as after a change of their settings."""
        for name in list_source_names(feed):
            if name not in entries or not entries[name].parts:
                required = (file for table_name, file in self.required_files if table_name == feed.table.name)
                if any(file == name or file.startswith(f"{name}, sheet ") for file in required):
                    yield InputError(feed.table.name, None, reasons.get(name, f"{name} is still being written."))

    def _select_removed_entries(
        self, feed: Feed, entries: dict[str, Entry], accepted: dict[str, Entry], reasons: dict[str, str]
    ) -> dict[str, Entry]:
        """Selects the removed files whose replacement may still come. Adds to `reasons` those that wait for one."""
        names, renamed = set(list_source_names(feed)), set(map(get_rename_key, entries.values()))
        removed = {n: entry for n, entry in accepted.items() if n not in names and get_rename_key(entry) not in renamed}
        unloaded = [name for name in sorted(names) if name not in entries or not entries[name].row_count]
        selected = {name: entry for name, entry in removed.items() if not self.is_ready(self.data_dir / name)}
        for awaited in [*feed.unmatched_patterns, *unloaded][:1]:
            for name in removed.keys() - selected.keys() - reasons.keys():
                reasons[name] = f"It was removed. Its rows stay until {awaited} is loaded."
            selected = removed
        return selected


def _find_missing_feature_errors(settings: Settings, files: list[LoadedFile]) -> Iterator[InputError]:
    """Finds the custom features that a task lists and none of `files` has."""
    loaded = {name for file in files for name in file.layout.matches}
    headers = dict.fromkeys(header for file in files for header in file.layout.header)
    for name, task in settings.tasks_by_custom_feature.items():
        if name not in loaded:
            message = (
                f"{task}.custom_features names {name}, which no feed of {CUSTOM_TABLE} has. Name its file and header "
                f"under tables.{CUSTOM_TABLE} in aeromart.yml. {suggest_choice(name, headers)}"
            )
            yield InputError(CUSTOM_TABLE, None, message.strip())


def _find_missing_header_errors(feed: Feed, files: list[LoadedFile]) -> Iterator[InputError]:
    """Some files may lack an optional column. If all files lack it, its header in the settings is misspelled."""
    layouts = {file.layout.header: file.layout for file in files}.values()
    known_headers = {normalize_header(header) for layout in layouts for header in layout.header}
    for name, column in feed.mapping.columns.items() if files else ():
        is_matched = any(name in layout.matches for layout in layouts)
        for header in get_referenced_headers(column) or ([] if is_matched else [name]):
            if normalize_header(header) not in known_headers:
                setting = f"tables.{feed.table.name}.columns.{name}"
                message = format_missing_header(files[0].part.name, files[0].layout.header, header, setting)
                yield from (InputError(feed.table.name, file.part.name, message) for file in files)
