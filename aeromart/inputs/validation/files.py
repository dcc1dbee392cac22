"""The loader's checks of a single file, and the counts that base_validation needs for its own."""

from duckdb import DuckDBPyConnection

from aeromart.inputs.contract import Table, load_contract
from aeromart.inputs.discovery.feeds import Feed
from aeromart.inputs.parsing.values import PLACEHOLDER
from aeromart.inputs.storage.cache import Cache, Entry, Part
from aeromart_ml.errors import UserError

#: Fewer rejections than this are tolerated, whatever their share, unless nothing is accepted.
MIN_REJECTIONS = 5

#: The name of an input table, and that of a file or sheet.
type FileKey = tuple[str, str]


class InvalidFilesError(UserError):
    """Stops a build. A live refresh loads again, with the last accepted version of each file in `reasons`."""

    def __init__(self, message: str, reasons: dict[FileKey, str]) -> None:
        super().__init__(message)
        self.reasons = reasons


def count_cells(connection: DuckDBPyConnection, cache: Cache, table: Table, parts: list[Part]) -> None:
    """Sets `cell_counts` of `parts`. A live refresh loads only part of a file, so it cannot count them itself."""
    parts_by_name, problems = {part.name: part for part in parts}, cache.build_scan_sql(parts, "problems")
    rejected_sql = f"""select source_file, column_name, count(*) from {problems}
        where not is_row_rejected and reason <> ? group by all"""
    counts = connection.execute(rejected_sql, [PLACEHOLDER]).fetchall() if problems else []
    # Of the rules, only those about flights reject single values.
    columns = table.names if table.name == "flights" and parts else sorted({column for _, column, _ in counts})
    if columns:
        aggregates = ", ".join(f"count({table.build_column_sql(column)})" for column in columns)
        parsed_sql = f"""select source_file, {aggregates}
            from {cache.build_scan_sql(parts)} where not is_rejected group by all"""
        for name, *values in connection.execute(parsed_sql).fetchall():
            counts += [(name, column, count) for column, count in zip(columns, values, strict=True) if count]
    for name, column, count in counts:
        cell_counts = parts_by_name[name].cell_counts
        cell_counts[column] = cell_counts.get(column, 0) + count


def find_truncation_error(
    connection: DuckDBPyConnection, cache: Cache, feed: Feed, name: str, entry: Entry, accepted: Entry
) -> str | None:
    """Compares `entry` with the file's `accepted` version. An exporter may empty a file long before it writes it."""
    missing_count = accepted.row_count - entry.row_count
    if missing_count <= 0:
        return None
    is_above_limit = 100 * missing_count > feed.mapping.max_refused_pct * accepted.row_count
    if not entry.row_count:
        symptom = "is empty" if is_above_limit else None
    elif accepted.has_final_line_break and not entry.has_final_line_break:
        symptom = f"ends without a line break after {entry.row_count:,} rows"
    elif is_above_limit and missing_count >= MIN_REJECTIONS and _is_prefix(connection, cache, feed, entry, accepted):
        symptom = f"ends after its first {entry.row_count:,} rows"
    else:
        symptom = None
    return symptom and (
        f"{name} {symptom}, but had {accepted.row_count:,} rows, so it seems to be truncated. Export it again, or "
        "accept it with `aeromart build --full-refresh`."
    )


def _is_prefix(connection: DuckDBPyConnection, cache: Cache, feed: Feed, entry: Entry, accepted: Entry) -> bool:
    """Whether `accepted` has every row of `entry`, on the same line. A query's result has no reliable order."""
    if feed.mapping.database:
        return False
    rows = f"select hash(source_line, {', '.join(load_contract()[feed.table.name].names)}) from"
    query = f"{rows} {cache.build_scan_sql(entry.parts)} except {rows} {cache.build_scan_sql(accepted.parts)} limit 1"
    return not connection.execute(query).fetchall()
