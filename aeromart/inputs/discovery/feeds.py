"""A feed is a set of files, or a database query, for one table, with the settings that apply to it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from aeromart.inputs.config.expressions import parse_expression
from aeromart.inputs.config.mapping import FlightKey, TableMapping
from aeromart.inputs.config.settings import Settings
from aeromart.inputs.contract import Table, load_contract
from aeromart.inputs.discovery.directory import DataDirectory
from aeromart.inputs.parsing.headers import Layout, get_known_headers, match_header


@dataclass
class Feed:
    table: Table
    name: str
    mapping: TableMapping
    #: Paths by file name relative to the data directory.
    files: dict[str, Path]
    #: The patterns in `mapping.files` that match no file.
    unmatched_patterns: list[str]
    _layouts: dict[tuple[tuple[str, ...], ...], Layout] = field(default_factory=dict)

    @cached_property
    def known_headers(self) -> set[str]:
        return get_known_headers(self.table, self.mapping)

    def get_layout(self, file_name: str, header: tuple[str, ...], units: tuple[str, ...]) -> Layout:
        if (header, units) not in self._layouts:
            self._layouts[header, units] = match_header(file_name, header, self.table, self.mapping, units)
        return self._layouts[header, units]


def find_feeds(directory: DataDirectory, settings: Settings) -> list[Feed]:
    feeds = find_possible_feeds(directory, settings)
    return [feed for feed in feeds if feed.files or feed.unmatched_patterns or feed.mapping.database]


def find_possible_feeds(directory: DataDirectory, settings: Settings) -> list[Feed]:
    """Also returns each table's default feed if it has no files."""
    return [feed for table in load_contract().values() for feed in _find_table_feeds(table, directory, settings)]


def _find_table_feeds(table: Table, directory: DataDirectory, settings: Settings) -> list[Feed]:
    """Files that are named after `table` and match no pattern go to the feeds without `files` or `database`."""
    feeds: list[Feed] = []
    for mapping in map(_apply_format_defaults, settings.get_mappings(table.name)):
        any_file_type = bool(mapping.format or mapping.header)
        matches = {pattern: directory.match_pattern(pattern, any_file_type) for pattern in mapping.files}
        name = ", ".join(mapping.files) or mapping.database or table.name
        name += f" ({len(feeds) + 1})" if any(feed.name == name for feed in feeds) else ""
        files = {file: path for paths in matches.values() for file, path in paths.items()}
        feeds.append(Feed(table, name, mapping, files, [pattern for pattern in matches if not matches[pattern]]))
    default_feeds = [feed for feed in feeds if not feed.mapping.files and not feed.mapping.database]
    table_files = directory.find_table_files(table.name, include_top_level=bool(default_feeds))
    unassigned = {file: path for file, path in table_files.items() if not any(file in feed.files for feed in feeds)}
    if not default_feeds and len(feeds) == 1 and _accepts_imports(feeds[0].mapping):
        default_feeds = feeds
    elif not default_feeds:
        # Importers write to the table's directory, and use the contract's column names.
        default_feeds = [Feed(table, table.name, settings.apply_defaults(TableMapping()), {}, [])]
        feeds += default_feeds
    for feed in default_feeds:
        feed.files = dict(sorted((feed.files | unassigned).items()))
    for feed in feeds:
        feed.table = feed.mapping.resolve_table(table, settings.tasks_by_custom_feature)
    return feeds


def _accepts_imports(mapping: TableMapping) -> bool:
    """Whether a file with a header row of the contract's column names can be read with these settings."""
    return not (mapping.database or mapping.where or mapping.format or mapping.header)


def _apply_format_defaults(mapping: TableMapping) -> TableMapping:
    """SSIM and MVT determine their own time zones.

    An SSIM feed also gets a flight key, and loads only operated legs unless its `where` names `is_operated`.
    """
    if mapping.format:
        mapping = mapping.model_copy(update={"time_zone": "UTC", "date_format": None})
    if mapping.format != "ssim":
        return mapping
    key, where = mapping.flight_key, mapping.where
    if not key and "flight_id" not in mapping.columns:
        key = FlightKey(airline="airline", flight_number="flight_number", date="date", origin="origin")
    if not where or "is_operated" not in map(str.lower, parse_expression(where).headers):
        where = f"is_operated::boolean and ({where or 'true'}\n)"
    return mapping.model_copy(update={"flight_key": key, "where": where})
