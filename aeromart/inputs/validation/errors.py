"""The input errors that stop a build, and for which a live refresh rejects a file."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
from duckdb import ColumnExpression, ConstantExpression, DuckDBPyConnection, DuckDBPyRelation

from aeromart.inputs.contract import Table, load_contract
from aeromart.inputs.parsing.parse import NOT_DATA
from aeromart.inputs.parsing.units import KG_PER_LB, get_column_unit, get_conversion, get_units, normalize_unit
from aeromart.inputs.parsing.values import NOT_A_NUMBER, PLACEHOLDER
from aeromart.inputs.reading.records import ROW_INDEX_STEP
from aeromart.inputs.storage.tables import LoadedFile
from aeromart.inputs.validation.advice import suggest_setting
from aeromart.inputs.validation.files import MIN_REJECTIONS, FileKey, InvalidFilesError

#: An error message names at most this many of a table's files.
MAX_NAMED_FILES = 3
#: Ratios of burn to plan that indicate a unit error, each with the unit of the burn and that of the plan.
_UNIT_RATIOS = {1 / KG_PER_LB: ("lb", None), KG_PER_LB: (None, "lb"), 1e-3: ("tonnes", None), 1e3: (None, "tonnes")}
#: Burns are within about 15% of their plans.
_RATIO_TOLERANCE = 1.2
#: The slowest parameters of a recorder have a value in one of this many rows.
_MAX_ROWS_PER_VALUE = 64


class InputError(NamedTuple):
    table_name: str
    #: None if the error is about the table as a whole.
    file_name: str | None
    message: str


def format_errors(errors: Iterable[InputError]) -> list[str]:
    messages, lines = defaultdict(list), []
    for error in errors:
        messages[error.table_name, error.file_name is None].append(error.message)
    for (table_name, is_about_table), group in messages.items():
        distinct = list(dict.fromkeys(group))
        named = distinct if is_about_table else distinct[:MAX_NAMED_FILES]
        lines += named
        if unnamed_count := len(distinct) - len(named):
            lines.append(f"The files of {table_name} have {unnamed_count:,} more errors.")
    return lines


def raise_errors(errors: list[InputError]) -> None:
    """Raises `InvalidFilesError`, unless `errors` is empty."""
    if errors:
        reasons = {(table_name, name): message for table_name, name, message in reversed(errors) if name}
        raise InvalidFilesError("\n".join(format_errors(errors)), reasons)


def validate_inputs(
    connection: DuckDBPyConnection,
    input_counts: DuckDBPyRelation,
    rejections: DuckDBPyRelation,
    flights: DuckDBPyRelation,
    flight_ids: DuckDBPyRelation,
    suspect_files: DuckDBPyRelation,
    fuel_ratios: DuckDBPyRelation,
) -> pa.Table:
    """The model base_validation, given the base models of these names. Raises `UserError` with every error."""
    errors = [
        *_find_ambiguous_id_errors(flight_ids),
        *_find_rejection_errors(connection, input_counts, rejections, flights),
        *_find_file_errors(input_counts, suspect_files),
        *_find_fuel_unit_errors(fuel_ratios),
    ]
    raise_errors(errors)
    return pa.table({"is_valid": [True]})


def _find_ambiguous_id_errors(flight_ids: DuckDBPyRelation) -> Iterator[InputError]:
    ambiguous = flight_ids.filter("flight_id is null").aggregate("input_table, min((source_file, input_flight_id))")
    for table_name, (file_name, flight_id) in sorted(ambiguous.fetchall()):
        yield InputError(
            table_name,
            file_name,
            f"The ID {flight_id} names flights on several days, and {file_name} has no time to say which. "
            f"Build a key for each leg with tables.{table_name}.flight_key in aeromart.yml.",
        )


def _find_file_errors(input_counts: DuckDBPyRelation, suspect_files: DuckDBPyRelation) -> Iterator[InputError]:
    """A live refresh loads only recent rows. It lists these files as problems, and continues."""
    errors = suspect_files.filter("is_error").join(input_counts.filter("is_complete"), "input_table")
    for table_name, file_name, reason in sorted(errors.select("input_table, source_file, reason").fetchall()):
        yield InputError(table_name, file_name, f"{file_name}: {reason}")


def _find_rejection_errors(
    connection: DuckDBPyConnection,
    input_counts: DuckDBPyRelation,
    rejections: DuckDBPyRelation,
    flights: DuckDBPyRelation,
) -> Iterator[InputError]:
    """Finds the tables and files in which more than `max_refused_pct` of the rows or of a column was rejected."""
    groups_by_table = _group_rejections(rejections)
    tables = input_counts.select("input_table, rows_read - rows_filtered, max_refused_pct, is_complete and is_present")
    for table_name, row_count, max_rejected_pct, is_complete in sorted(tables.fetchall()):
        if not (groups := groups_by_table[table_name]):
            continue
        limit = _RejectionLimit(connection, load_contract()[table_name], max_rejected_pct)
        # A table's share of rejections is meaningless among the few rows that a live refresh loads.
        table_errors = limit.check_table(groups, row_count, rejections, flights) if is_complete else {}
        yield from table_errors.values()
        yield from limit.check_files([group for group in groups if group.column not in table_errors])


class _RejectionGroup(NamedTuple):
    #: None for rejected rows.
    column: str | None
    file_name: str
    rejected_count: int
    #: The file, line, column, value and reason of the first rejection.
    first_rejection: tuple[Any, ...]


@dataclass
class _RejectionLimit:
    connection: DuckDBPyConnection
    table: Table
    max_rejected_pct: float

    def check_table(
        self, groups: list[_RejectionGroup], row_count: int, rejections: DuckDBPyRelation, flights: DuckDBPyRelation
    ) -> dict[str | None, InputError]:
        """Returns the errors by column."""
        table, rejected_counts, errors = self.table, Counter[str | None](), {}
        for group in groups:
            rejected_counts[group.column] += group.rejected_count
        rejected_rows = rejections.filter(
            f"input_table = '{table.name}' and source_line is not null and is_row_rejected"
        )
        accepted_row_count = row_count - len(rejected_rows)
        # Counting values reads every sample, so it is skipped while too few are rejected to matter.
        min_count = accepted_row_count * self.max_rejected_pct / 100 / _MAX_ROWS_PER_VALUE if table.is_samples else 0
        columns = [column for column, count in rejected_counts.items() if column and count > min_count]
        value_counts = (
            _count_accepted_values(self.connection, table, columns, flights, rejected_rows) if columns else {}
        )
        for column, count in rejected_counts.items():
            total_count = count + value_counts.get(column or "", accepted_row_count)
            # A table without any accepted row is an error even if it has only one.
            if self._is_exceeded(count, total_count, min_total_count=2 if column else 1):
                first = next(group for group in groups if group.column == column)
                message = self._format_error(first._replace(rejected_count=count), total_count, "")
                errors[column] = InputError(table.name, None, message)
        return errors

    def check_files(self, groups: list[_RejectionGroup]) -> Iterator[InputError]:
        groups = [group for group in groups if group.rejected_count > 1]
        query = """select source_file, row_count, cell_counts from inputs.files
            where input_table = ? and source_file in (select unnest(?))"""
        parameters = [self.table.name, [group.file_name for group in groups]]
        total_counts = defaultdict[str, Counter[str | None]](Counter)
        for name, row_count, cell_counts in self.connection.execute(query, parameters).fetchall() if groups else ():
            total_counts[name].update({None: row_count, **json.loads(cell_counts)})
        for group in groups:
            total_count = total_counts[group.file_name][group.column]
            if self._is_exceeded(group.rejected_count, total_count, min_total_count=2):
                yield InputError(
                    self.table.name, group.file_name, self._format_error(group, total_count, " in one file")
                )

    def _is_exceeded(self, rejected_count: int, total_count: int, min_total_count: int) -> bool:
        return (
            total_count >= min_total_count
            and rejected_count >= min(MIN_REJECTIONS, total_count)
            and 100 * rejected_count > self.max_rejected_pct * total_count
        )

    def _format_error(self, group: _RejectionGroup, total_count: int, scope: str) -> str:
        name = self.table.name
        subject = f"values of {name}.{group.column}" if group.column else f"rows of {name}"
        return (
            f"{group.rejected_count:,} of {total_count:,} {subject}{scope} were rejected. "
            f"The first is in {_describe_rejection(self.connection, self.table, *group.first_rejection)} "
            f"To build without them, raise tables.{name}.max_refused_pct."
        )


def _group_rejections(rejections: DuckDBPyRelation) -> dict[str, list[_RejectionGroup]]:
    """By table: each file's rejected rows, then each column's rejected values in each file.

    Rejections that lose no data do not count: repeated rows, totals lines, placeholders and forecasts. Nor do local
    times of the hour that a change of UTC offset repeats, which may be all that a small file has.
    """
    reason = ColumnExpression("reason")
    is_placeholder = ~ColumnExpression("is_row_rejected") & (reason == ConstantExpression(PLACEHOLDER))
    rows = (
        rejections.filter("source_line is not null")
        .filter((reason != ConstantExpression(NOT_DATA)) & ~is_placeholder)
        .filter("not starts_with(reason, 'The same row is in ') and not starts_with(reason, 'It adds nothing to ')")
        .filter("not starts_with(reason, 'It is taken to be a forecast')")
        .filter("not starts_with(reason, 'This local time occurred twice')")
        .aggregate(
            """input_table, if(is_row_rejected, null, column_name) as rejected_column, source_file, count(*),
            min((source_file, source_line, column_name, value, reason))"""
        )
        .order("rejected_column nulls first, source_file")
    )
    groups = defaultdict(list)
    for table_name, *group in rows.fetchall():
        groups[table_name].append(_RejectionGroup(*group))
    return groups


def _count_accepted_values(
    connection: DuckDBPyConnection,
    table: Table,
    columns: list[str],
    flights: DuckDBPyRelation,
    rejected_rows: DuckDBPyRelation,
) -> dict[str, int]:
    rows, count = connection.sql(f"from inputs.{table.name}"), "count(*)"
    if table.name == "flights":
        rows = flights.set_alias("flights").join(
            rejected_rows.set_alias("rejected"), "source_file, source_line", "anti"
        )
    elif not table.is_samples:
        # The rows of one key are merged into one.
        count = f"count(distinct row({', '.join(table.key)}))"
    aggregates = (f"{count} filter ({table.build_column_sql(column)} is not null)" for column in columns)
    (counts,) = rows.aggregate(", ".join(aggregates)).fetchall()
    return dict(zip(columns, counts, strict=True))


def _describe_rejection(
    connection: DuckDBPyConnection,
    table: Table,
    file_name: str,
    line: int,
    column: str | None,
    value: str | None,
    reason: str,
) -> str:
    ((headers,),) = connection.execute(
        "select coalesce(max(headers), '{}') from inputs.files where input_table = ? and source_file = ?",
        [table.name, file_name],
    ).fetchall()
    label, header = json.loads(headers).get(column, (column, None))
    location = f"{file_name}, line {line % ROW_INDEX_STEP}" + (f", column {label}" if column else "")
    advice = suggest_setting(table, header or '"Header"', column, value or "", reason)
    return f"{location}{'' if value is None else f', {value!r}'}: {reason} {advice}"


def _find_fuel_unit_errors(fuel_ratios: DuckDBPyRelation) -> Iterator[InputError]:
    """Reports one pair for each file with the wrong unit."""
    reported: set[FileKey] = set()
    for flights_file, plans_file, has_trip_fuel, lower, upper in sorted(fuel_ratios.fetchall()):
        for ratio, (burn_unit, plan_unit) in _UNIT_RATIOS.items():
            file = ("flights", flights_file) if burn_unit else ("flight_plans", plans_file)
            if ratio / _RATIO_TOLERANCE < lower <= upper < ratio * _RATIO_TOLERANCE and file not in reported:
                reported.add(file)
                burn = "trip_fuel_kg" if has_trip_fuel else "takeoff_fuel_kg and landing_fuel_kg"
                section = f"flights.columns.{burn}" if burn_unit else "flight_plans.columns.planned_trip_fuel_kg"
                unit = burn_unit or plan_unit
                yield InputError(
                    *file,
                    f"The burns in {flights_file} are {(lower + upper) / 2:.3g} times the plans in {plans_file}, so "
                    f"the {'burns' if burn_unit else 'plans'} seem to be in {'pounds' if unit == 'lb' else unit}, "
                    f"not kilograms. Set `unit: {unit}` under tables.{section} in aeromart.yml.",
                )


def find_unit_row_errors(connection: DuckDBPyConnection, files: dict[str, list[LoadedFile]]) -> Iterator[InputError]:
    """A row of units in the middle of a file is rejected as unreadable, but its units must not be ignored."""
    layouts = {(name, file.part.name): file.layout for name, table_files in files.items() for file in table_files}
    cells = connection.execute(
        """select distinct input_table, source_file, column_name, value from inputs.problems
        where reason = ? and length(value) < 16 order by all""",
        [NOT_A_NUMBER],
    ).fetchall()
    for table_name, file_name, column, value in cells:
        unit, layout = normalize_unit(value.strip("[]()")), layouts[table_name, file_name]
        mapping = layout.matches[column].mapping
        is_declared = mapping.scale != 1 or (mapping.unit or get_column_unit(column)) != get_column_unit(column)
        # A bare T is a trace of rain or a typing error, not tonnes.
        if unit in get_units(column) and value != "T" and not is_declared and get_conversion(column, unit) != (1, 0):
            yield InputError(
                table_name,
                file_name,
                f"{file_name} says that column {layout.format_label(column)} is in {value}. Set `unit: {unit}` under "
                f"tables.{table_name}.columns.{column} in aeromart.yml.",
            )
