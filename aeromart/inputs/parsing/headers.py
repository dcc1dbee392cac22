"""Matches a file's headers to the contract's columns."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

from aeromart.inputs.config.expressions import parse_expression
from aeromart.inputs.config.mapping import ColumnMapping, TableMapping
from aeromart.inputs.contract import Column, Table
from aeromart.inputs.parsing.units import get_column_unit, get_units, normalize_unit
from aeromart.quoting import quote_identifier
from aeromart_ml.errors import UserError, suggest_choice

TRACK_IDENTIFIERS = ("flight_id", "icao24", "callsign")
#: Separates a column's name from the index of a further sample in the same row, as in `pitch_deg__1`.
SAMPLE_SEPARATOR = "__"
#: pandas writes a blank header back as `Unnamed: 4`.
_BLANK_HEADER = re.compile(r"(Unnamed: \d+)?")


def fold_case(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(100_000)
def to_snake_case(name: str) -> str:
    """Converts `Flight ID`, `flightId` and ` FLIGHT_ID ` to `flight_id`."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).replace("%", " pct ")
    return "_".join(re.findall(r"[^\W_]+", fold_case(words)))


@lru_cache(100_000)
def normalize_header(name: str) -> str:
    """Returns the key by which headers are compared: `flightid` for `Flight ID`."""
    return to_snake_case(name).replace("_", "")


@dataclass(frozen=True)
class ColumnMatch:
    """The source of a contract column in one file."""

    column: Column
    #: The indexes of the file's columns that it reads.
    positions: tuple[int, ...]
    mapping: ColumnMapping
    #: Whether it is a further sample only because its header is blank or repeated, and not by a setting.
    is_inferred_sample: bool = False

    @property
    def is_date_time_pair(self) -> bool:
        return self.column.is_time and len(self.positions) == 2 and not self.mapping.sql

    @property
    def is_plain_number(self) -> bool:
        return self.column.data_type == "double" and not self.mapping.sql

    def has_same_date_source(self, other: ColumnMatch) -> bool:
        """Whether both timestamps take their date from the same columns, and their time of day from separate ones."""
        if not self.mapping.sql:
            return self.is_date_time_pair and self.positions[:1] == other.positions[:1]
        left, right = set(self.positions), set(other.positions)
        return bool(left & right) and len(left - right) == len(right - left) == 1


@dataclass(frozen=True)
class Layout:
    """The result of matching one header row to a table."""

    header: tuple[str, ...]
    matches: dict[str, ColumnMatch]
    #: The column index of each part of `flight_key`.
    key_parts: dict[str, int]
    #: The indexes of the columns that `where` references.
    where_positions: tuple[int, ...] = ()
    #: The indexes of each column that is read and of a later one with the same header. Their cells must be equal.
    duplicate_positions: tuple[tuple[int, int], ...] = ()

    @cached_property
    def positions(self) -> list[int]:
        """The indexes of all columns that are read."""
        matched = (index for match in self.matches.values() for index in match.positions)
        duplicates = (index for _, index in self.duplicate_positions)
        return sorted({*self.key_parts.values(), *self.where_positions, *matched, *duplicates})

    @cached_property
    def provided_columns(self) -> set[str]:
        """The contract columns that the file provides."""
        return {*self.matches, *(["flight_id"] if self.key_parts else [])}

    def quote_headers(self, name: str) -> list[str]:
        """Returns the headers of the column `name` as SQL identifiers."""
        return [quote_identifier(header) for header in self._get_headers(name)]

    def format_label(self, name: str) -> str:
        """Formats the column `name` for messages, as in `Burn (trip_fuel_kg)`."""
        headers = self._get_headers(name)
        return name if headers in ([], [name]) else f"{' and '.join(headers)} ({name})"

    def _get_headers(self, name: str) -> list[str]:
        if name not in self.matches:
            return []
        match = self.matches[name]
        positions = self.matches[match.column.name].positions if match.is_inferred_sample else match.positions
        return [self.header[index].strip() for index in positions]


@cache
def _get_unit_headers(column: str) -> dict[str, str]:
    """Maps each normalized header that names `column` with a unit, such as `tripfuellb`, to that unit."""
    return {normalize_header(column.removesuffix(get_column_unit(column)) + unit): unit for unit in get_units(column)}


def get_referenced_headers(mapping: ColumnMapping) -> Sequence[str]:
    """Returns the headers that `mapping` references in `sql` or `from`."""
    return parse_expression(mapping.sql).headers if mapping.sql else mapping.headers


def get_known_headers(table: Table, mapping: TableMapping) -> set[str]:
    """Returns the normalized names that identify the header row: the contract's, and those in the settings."""
    names = [
        *table.names,
        *(header for column in mapping.columns.values() for header in get_referenced_headers(column)),
    ]
    names += parse_expression(mapping.where).headers if mapping.where else []
    names += mapping.flight_key.model_dump(exclude_none=True).values() if mapping.flight_key else []
    return {*map(normalize_header, names), *(header for name in table.names for header in _get_unit_headers(name))}


def match_header(
    file_name: str, header: Sequence[str], table: Table, mapping: TableMapping, units: Sequence[str] = ()
) -> Layout:
    duplicates: dict[int, list[int]] = {}

    def find_index(*names: str) -> int | None:
        """An exact match takes precedence over a normalized one."""
        keys = {normalize_header(name) for name in names} - {""}
        indexes = [index for index, cell in enumerate(header) if cell.strip() in names]
        indexes = indexes or [index for index, cell in enumerate(header) if normalize_header(cell) in keys]
        if len(indexes) > 1:
            duplicates[indexes[0]] = indexes[1:]
        return indexes[0] if indexes else None

    def require_index(name: str, setting: str) -> int:
        if (index := find_index(name)) is None:
            raise UserError(format_missing_header(file_name, header, name, f"tables.{table.name}.{setting}"))
        return index

    def create_match(column: Column, positions: tuple[int, ...], settings: ColumnMapping) -> ColumnMatch:
        """Takes the unit from the unit row or the header, unless `settings` determines it."""
        has_units = column.data_type == "double" and get_units(column.name)
        if settings.unit or settings.sql or settings.scale != 1 or not positions or not has_units:
            return ColumnMatch(column, positions, settings)
        # The contract's column name does not count as a declared unit, so the checks for unit errors still apply.
        key = normalize_header(header[positions[0]])
        unit = None if key == normalize_header(column.name) else _get_unit_headers(column.name).get(key)
        unit_cell = units[positions[0]] if positions[0] < len(units) else ""
        if any(map(str.isalpha, unit_cell)) and (unit := normalize_unit(unit_cell)) not in get_units(column.name):
            raise UserError(
                f"{file_name} says that {header[positions[0]].strip()} is in {unit_cell.strip()}, which is not a known "
                f"unit. Set `unit` or `scale` under tables.{table.name}.columns.{column.name} in aeromart.yml."
            )
        return ColumnMatch(column, positions, settings.model_copy(update={"unit": unit}))

    matches = {}
    for column in table.columns:
        settings = mapping.columns.get(column.name, ColumnMapping())
        references = get_referenced_headers(settings)
        positions = tuple(index for name in references if (index := find_index(name)) is not None)
        is_mapped = settings.constant is not None or settings.from_file_name or settings.sql or references
        if not is_mapped or len(positions) < len(references):
            # A file with the contract's column names, such as an import, ignores the settings for the mapped header.
            settings, index = ColumnMapping() if references else settings, find_index(column.name)
            if index is None and (column.is_custom or (index := find_index(*_get_unit_headers(column.name))) is None):
                continue
            positions = (index,)
        if column.is_time or settings.sql or len(positions) < 2:
            matches[column.name] = first = create_match(column, positions, settings)
            if table.is_sampled(column) and positions and not settings.sql:
                indexes = _list_sample_positions(header, positions[0])
                duplicates[positions[0]] = [i for i in duplicates.get(positions[0], []) if i not in indexes]
                for sample, index in enumerate(indexes, 1):
                    has_unit = index < len(units) and units[index].strip()
                    match = create_match(column, (index,), settings) if has_unit else first
                    name = f"{column.name}{SAMPLE_SEPARATOR}{sample}"
                    matches[name] = replace(match, positions=(index,), is_inferred_sample=True)
            continue
        for sample, index in enumerate(positions):
            name = f"{column.name}{SAMPLE_SEPARATOR}{sample}" if sample else column.name
            matches[name] = create_match(column, (index,), settings)
    where_headers = parse_expression(mapping.where).headers if mapping.where else ()
    where_positions = tuple(require_index(name, "where") for name in where_headers)
    key_headers = mapping.flight_key.model_dump(exclude_none=True) if mapping.flight_key else {}
    key_parts = {}
    # A file that lacks a header of `flight_key` may have a `flight_id` column instead.
    if key_headers and ("flight_id" not in matches or None not in map(find_index, key_headers.values())):
        key_parts = {part: require_index(name, f"flight_key.{part}") for part, name in key_headers.items()}
        matches.pop("flight_id", None)
    if table.is_samples and "elapsed_s" in matches:
        # A de-identified recording is one file, whose name may be its only metadata.
        for name in ["recorded_month"] + ["flight_id"] * (not key_parts):
            matches.setdefault(name, ColumnMatch(table.get_column(name), (), ColumnMapping(from_file_name=True)))
    duplicate_positions = tuple((first, index) for first, indexes in duplicates.items() for index in indexes)
    return Layout(tuple(header), matches, key_parts, where_positions, duplicate_positions)


def _list_sample_positions(header: Sequence[str], first_index: int) -> list[int]:
    """Returns the indexes of the later columns that repeat the header at `first_index`, or follow it without one."""
    indexes, name = [first_index], header[first_index].strip()
    for index, cell in enumerate(header[first_index + 1 :], first_index + 1):
        if cell.strip() == name or (indexes[-1] == index - 1 and _BLANK_HEADER.fullmatch(cell.strip())):
            indexes.append(index)
    return indexes[1:]


def require_columns(file_name: str, layout: Layout, table: Table, mapping: TableMapping) -> None:
    """Raises UserError for the first required column that `layout` lacks."""
    alternatives = {column.name: [column.name] for column in table.columns if column.required}
    if table.name == "tracks":
        alternatives["flight_id"] = list(TRACK_IDENTIFIERS)
    if table.name == "recorder" and "recorded_at" in alternatives:
        alternatives["recorded_at"].append("elapsed_s")
    for name in (name for name, options in alternatives.items() if layout.provided_columns.isdisjoint(options)):
        setting = f"tables.{table.name}.columns.{name}"
        if name in mapping.columns and (references := get_referenced_headers(mapping.columns[name])):
            missing = [
                header for header in references if normalize_header(header) not in map(normalize_header, layout.header)
            ]
            raise UserError(
                format_missing_header(file_name, layout.header, " and ".join(missing or references), setting)
            )
        key_hint = f", or build it with tables.{table.name}.flight_key" if name == "flight_id" else ""
        headers = ", ".join(repr(cell[:40]) for cell in layout.header[:20]) + (", ..." * (len(layout.header) > 20))
        raise UserError(
            f"{file_name} has no column {' or '.join(alternatives[name])}. Its headers are {headers}. Name yours under "
            f"{setting} in aeromart.yml{key_hint}. `aeromart check --write-settings` drafts that file."
        )


def format_missing_header(file_name: str, header: Sequence[str], expected: str, setting: str) -> str:
    suggestion = suggest_choice(expected, header)
    return f"{file_name} has no column {expected}, which {setting} in aeromart.yml names. {suggestion}"
