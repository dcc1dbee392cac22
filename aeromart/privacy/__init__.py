"""Applies the privacy rule for landings. The export and the report both read the marts through this package.

The rule: no combination of all that they ever write for a warehouse yields a statistic for fewer than ten landings. A
build stores audited figures in releases (see `releases`), and they are the only figures about landings that are shared.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pandas as pd

from aeromart.privacy.classification import (
    FEED_ROWS,
    RELEASED_COLUMNS,
    SHARED_STUDY_QUERIES,
    build_non_landing_filter,
    has_no_landing_data,
)
from aeromart.privacy.ledger import MIN_LANDINGS
from aeromart.privacy.releases import compute_first_release
from aeromart.privacy.tables import (
    FIRST_STUDY_PREFIX,
    FLIGHTS_TABLE,
    STORED_PREFIX,
    Figures,
    get_catalog_name,
    list_columns_by_table,
    list_tables,
    write_figures,
)
from aeromart.project import PROJECT_DIR
from aeromart.quoting import quote_identifier
from aeromart.warehouse.connection import has_table, read_format_version

__all__ = ["has_no_landing_data", "list_project_marts", "read_shared_marts"]

NO_RELEASE_REASON = f"No landings are released yet. The first build that has {MIN_LANDINGS} releases them."


def list_project_marts(connection: duckdb.DuckDBPyConnection) -> dict[str, list[str]]:
    """Returns the column names of each aeromart mart, excluding tables and views that a user added to `marts`."""
    project_marts = {path.stem for path in (PROJECT_DIR / "models" / "marts").rglob("*.sql")}
    columns_by_table = list_columns_by_table(connection, "marts")
    return {mart: columns for mart, columns in columns_by_table.items() if mart in project_marts}


@contextmanager
def read_shared_marts(connection: duckdb.DuckDBPyConnection) -> Iterator[list[str]]:
    """Shadows `marts` and `study` on `connection` with views of the shareable data. Yields notes for the user."""
    catalog = get_catalog_name(connection)
    # DuckDB names a catalog after its file, and a file name cannot contain a slash, so this name cannot collide.
    connection.execute("""attach ':memory:' as "/shared" (read_write)""")
    try:
        connection.execute('create schema "/shared".marts; create schema "/shared".study')
        prefix = f"{catalog}.ml.{STORED_PREFIX}"
        if not has_table(connection, "ml", FLIGHTS_TABLE):
            prefix = f'"/shared".main.{STORED_PREFIX}'
            write_figures(connection, prefix, _compute_unstored_figures(connection))
        for mart, columns in list_project_marts(connection).items():
            if not has_no_landing_data(mart):
                query = _build_shared_query(mart, columns, f"{catalog}.marts.{mart}", prefix)
                connection.execute(f'create view "/shared".marts.{mart} as {query}')
        for table in ("landing_air_distances", "landing_periods"):
            connection.execute(f'create view "/shared".marts.{table} as from {prefix}{table}')
        _create_study_views(connection, catalog)
        schemas = ['"/shared".marts', '"/shared".study', f"{catalog}.main", f"{catalog}.marts"]
        if list_columns_by_table(connection, "study"):
            schemas.append(f"{catalog}.study")
        notes = _read_notes(connection, prefix)
        connection.execute("set search_path = ?", [",".join(schemas)])
        yield notes
    finally:
        connection.execute(f'use {catalog}; detach "/shared"')


def _compute_unstored_figures(connection: duckdb.DuckDBPyConnection) -> Figures:
    """For a warehouse without releases. One of format 1 or 2 gets the release that its migration will store."""
    if not has_table(connection, "marts", "landings"):
        return {}
    is_unmigrated = read_format_version(connection) in (1, 2) and not has_table(connection, "ml", "incremental_state")
    if is_unmigrated and (figures := compute_first_release(connection)):
        return figures
    # Without a descent, the task's own reason says which input is missing, and nothing about any landing.
    ((reason,),) = connection.execute(
        """select coalesce(any_value(reason) filter (not exists (from marts.landings)), ?)
        from marts.task_status where task = 'landing'""",
        [NO_RELEASE_REASON],
    ).fetchall()
    status = {"task": "landing", "is_trained": False, "decision": "untrained", "reason": reason}
    return {"task_status": pd.DataFrame([status])}


def _build_shared_query(mart: str, columns: list[str], source: str, prefix: str) -> str:
    queries = [f"from {source} where {build_non_landing_filter(mart, columns)}"]
    if mart in RELEASED_COLUMNS:
        queries.append(f"from {prefix}{mart}")
    if feed_rows := FEED_ROWS.get(mart):
        selected = ", ".join(column for column in columns if column in feed_rows.columns)
        queries.append(f"select {selected} from {source} where {feed_rows.condition}")
    return " union all by name ".join(queries)


def _create_study_views(connection: duckdb.DuckDBPyConnection, catalog: str) -> None:
    if has_table(connection, "study", "backtest_metrics"):
        # A fold's landings are no audited group, and two backtests may differ by one landing.
        folds = f"from {catalog}.study.backtest_metrics where task != 'landing'"
        connection.execute(f'create view "/shared".study.backtest_metrics as {folds}')
    copies = list_tables(connection, "ml", FIRST_STUDY_PREFIX)
    for table in list_tables(connection, "study", "landing"):
        query, source = SHARED_STUDY_QUERIES.get(table), f"{catalog}.study.{quote_identifier(table)}"
        if FIRST_STUDY_PREFIX + table in copies:
            source = f"{catalog}.ml.{quote_identifier(FIRST_STUDY_PREFIX + table)}"
        elif copies:
            query = None
        query = (query or "from {} limit 0").format(source)
        connection.execute(f'create view "/shared".study.{quote_identifier(table)} as {query}')


def _read_notes(connection: duckdb.DuckDBPyConnection, prefix: str) -> list[str]:
    notes = [note for (note,) in connection.sql(f"from {prefix}notes").fetchall()]
    if not has_table(connection, "ml", FLIGHTS_TABLE):
        return notes
    ((release, last_on),) = connection.sql(f"select max(release), max(to_at)::date from ml.{FLIGHTS_TABLE}").fetchall()
    scope = f"Landing figures are fixed as of release {release}, and end on {last_on}. Later changes are not in them."
    return [scope + " In that release:" * bool(notes), *notes]
