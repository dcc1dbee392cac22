"""Reads a changes file with the loader's parser, into the table `whatif.change_rows`."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from aeromart.inputs.config.mapping import TableMapping
from aeromart.inputs.contract import Table, load_contract
from aeromart.inputs.discovery.feeds import Feed
from aeromart.inputs.discovery.signatures import detect_feed_format
from aeromart.inputs.load import Loader
from aeromart.inputs.parsing.headers import Layout, normalize_header
from aeromart.inputs.parsing.parse import NOT_DATA
from aeromart.inputs.parsing.values import PLACEHOLDER
from aeromart.inputs.reading.sources import open_file
from aeromart.inputs.storage.cache import Cache, Part
from aeromart.inputs.storage.refresh import Refresh
from aeromart.inputs.storage.tables import build_empty_relation
from aeromart_ml.errors import UserError, suggest_choice

CHANGED_INPUTS = ("flights", "flight_plans")
MAX_REPORTED_ERRORS = 10
#: The loader's remedy for a local time without an airport would change how the data directory is read.
_AIRPORT_ADVICE = re.compile(r"Name its zone under .*")
_AIRPORT_REMEDY = "Add the columns origin and destination."
_ENCODINGS = {BOM_UTF8: "utf-8", BOM_UTF16_LE: "utf-16", BOM_UTF16_BE: "utf-16"}


def build_changes_table() -> Table:
    """The columns of both inputs in one table, of which only `flight_id` is required."""
    flights, plans = (load_contract()[name] for name in CHANGED_INPUTS)
    plan_columns = [replace(column, required=False, key=False) for column in plans.columns[1:]]
    return replace(flights, columns=(*flights.columns, *plan_columns))


def raise_change_errors(errors: list[str]) -> None:
    if errors:
        remainder = [f"There are {len(errors) - MAX_REPORTED_ERRORS:,} more."] * (len(errors) > MAX_REPORTED_ERRORS)
        raise UserError("\n".join(errors[:MAX_REPORTED_ERRORS] + remainder))


def load_changes(loader: Loader, path: Path) -> list[str]:
    """Returns notes for the user. `loader` has loaded the data directory.

    Unlike in a feed, a cell that cannot be read is an error, because the result would silently lack its change.
    """
    connection = loader.connection
    with TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        feed, cache = _select_feed(loader, path, directory), Cache(directory)
        cache.directory.mkdir()
        refresh = Refresh(connection, cache, feed, {}, directory)
        entries = refresh.update_entries({path.name: (path, "")})
        raise_change_errors([_AIRPORT_ADVICE.sub(_AIRPORT_REMEDY, text) for text in refresh.failures.values()])
        entry = entries[path.name]
        raise_change_errors(_list_cell_errors(loader, cache, entry.parts))
        rows = cache.build_scan_sql(entry.parts) or build_empty_relation(feed.table)
        connection.execute(
            f"""create schema whatif; create table whatif.change_rows as
            select {", ".join(feed.table.names)} from {rows} where not is_rejected"""
        )
    notes = [f"{name}: {reason}" for name, reason in entry.skipped]
    if filtered_count := sum(part.rows_filtered for part in entry.parts):
        notes.append(f"{path.name}: the `where` of the feed {feed.name} leaves out {filtered_count:,} rows.")
    return notes


def _select_feed(loader: Loader, path: Path, directory: Path) -> Feed:
    """The settings of the feed whose files have the most headers of `path`, or else the top-level settings.

    A feed qualifies only if its files have the headers that identify the flights in `path`.
    """
    table, files = build_changes_table(), {path.name: path}
    candidates, file_format = [], _detect_text_format(path)
    for name, mapping, headers in _list_feed_mappings(loader, detect_feed_format(path)):
        feed = Feed(table, name, mapping.model_copy(update=file_format), files, [])
        with suppress(UserError):
            layouts = [source.layout for source in open_file(feed, path, path.name, directory)[0]]
            if layouts and all(_get_key_headers(layout) <= headers for layout in layouts):
                shared_count = sum(normalize_header(cell) in headers for layout in layouts for cell in layout.header)
                candidates.append((shared_count, feed, layouts, headers))
    if candidates:
        _, feed, layouts, headers = max(candidates, key=lambda candidate: candidate[0])
    else:
        mapping = loader.settings.apply_defaults(TableMapping()).model_copy(update=file_format)
        feed, headers = Feed(table, path.name, mapping, files, []), set()
        layouts = [source.layout for source in open_file(feed, path, path.name, directory)[0]]
    raise_change_errors(
        [
            f"{path.name} has the column {cell.strip()}, which is not a column of flights or flight_plans. "
            + (suggest_choice(cell.strip(), table.names) or "Rename or remove it.")
            for layout in layouts
            for index, cell in enumerate(layout.header)
            if index not in layout.positions and normalize_header(cell) not in {"", *headers}
        ]
    )
    return feed


def _detect_text_format(path: Path) -> dict[str, str | None]:
    """Settings that override the feeds', because an editor or a spreadsheet saves the file in its own way."""
    with path.open("rb") as file:
        prefix = file.read(len(BOM_UTF8))
    encoding = next((name for mark, name in _ENCODINGS.items() if prefix.startswith(mark)), None)
    return {"delimiter": None, "encoding": encoding} if encoding else {"delimiter": None}


def _list_feed_mappings(loader: Loader, file_format: str | None) -> Iterator[tuple[str, TableMapping, set[str]]]:
    """Yields each name and mapping that could read a file of `file_format`, with the headers of the feed's files."""
    for table_name in CHANGED_INPUTS:
        feeds, headers = {}, defaultdict[str, set[str]](set)
        for file in loader.files.get(table_name, []):
            feeds[file.feed.name] = file.feed
            headers[file.feed.name].update(map(normalize_header, file.layout.header))
        for name, feed in feeds.items():
            if feed.mapping.format == file_format != "mvt" and not feed.mapping.header:
                mapping = feed.mapping.model_copy(update={"database": None, "query": None, "sheet": None})
                # A filter on flights drops rows that are no flights. One on plans drops those not released, as here.
                if mapping.where and table_name == "flights":
                    yield name, mapping, headers[name]
                yield name, mapping.model_copy(update={"where": None}), headers[name]


def _get_key_headers(layout: Layout) -> set[str]:
    positions = layout.key_parts.values() or layout.matches["flight_id"].positions
    return {normalize_header(layout.header[index]) for index in positions}


def _list_cell_errors(loader: Loader, cache: Cache, parts: list[Part]) -> list[str]:
    if not (problems := cache.build_scan_sql(parts, "problems")):
        return []
    query = f"""select source_file, source_line, column_name, value, reason from {problems}
        where reason not in (?, ?) order by all"""
    return [
        f"{name}, line {line}" + (f", {column}" if column else "") + (f" {value!r}" if value else "") + f": {reason}"
        for name, line, column, value, reason in loader.connection.execute(query, [NOT_DATA, PLACEHOLDER]).fetchall()
    ]
