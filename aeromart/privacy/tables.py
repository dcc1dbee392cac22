"""Names, writes and reads the tables that hold the released figures."""

import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from aeromart.privacy.classification import POOLED_MARTS, RELEASED_COLUMNS
from aeromart.quoting import quote_identifier

#: Shareable rows by table name.
Figures = dict[str, pd.DataFrame]

#: The stored tables are `ml.released_<name>`. dbt does not own them, so none of its options empties them.
STORED_PREFIX = "released_"
#: One row for each released descent. A warehouse has releases if and only if it has this table.
FLIGHTS_TABLE = f"{STORED_PREFIX}flights"
#: The prefix of the copies of the first landing study's tables, in the schema `ml`.
FIRST_STUDY_PREFIX = "first_study_"

#: The columns of the released tables that are not marts.
SUMMARY_COLUMNS = {
    "landing_air_distances": "above_m double, up_to_m double, landings bigint, limits_m double[]",
    "landing_periods": """split varchar, first_on date, last_on date, is_dated boolean, first_month varchar,
        last_month varchar, warning_threshold double""",
    "notes": "note varchar",
}


def write_figures(connection: DuckDBPyConnection, prefix: str, figures: Figures) -> None:
    """Replaces each table `<prefix><name>`. It gets only the classified columns, and is empty if `figures` lacks it."""
    columns_by_mart = list_columns_by_table(connection, "marts")
    for name, definitions in SUMMARY_COLUMNS.items():
        connection.execute(f"create or replace table {prefix}{name} ({definitions})")
    for mart in RELEASED_COLUMNS.keys() & columns_by_mart:
        selected = [quote_identifier(column) for column in columns_by_mart[mart] if column in RELEASED_COLUMNS[mart]]
        selected += ["null::varchar as pooled_groups"] * (mart in POOLED_MARTS)
        connection.execute(
            f"create or replace table {prefix}{mart} as from marts.{mart} select {','.join(selected)} limit 0"
        )
    for name, rows in figures.items():
        if len(rows) and (name in SUMMARY_COLUMNS or name in columns_by_mart):
            columns = rows.columns.intersection(connection.sql(f"from {prefix}{name}").columns)
            connection.register("released_rows", pa.Table.from_pandas(rows[columns], preserve_index=False))
            connection.execute(f"insert into {prefix}{name} by name from released_rows")
            connection.unregister("released_rows")


def read_stored_figures(connection: DuckDBPyConnection) -> Figures:
    return {
        name: read_frame(connection, f"from ml.{STORED_PREFIX}{name}") for name in RELEASED_COLUMNS | SUMMARY_COLUMNS
    }


def read_frame(connection: DuckDBPyConnection, query: str) -> pd.DataFrame:
    return pd.DataFrame(connection.sql(query).to_arrow_table().to_pandas())


def keep_first_study(connection: DuckDBPyConnection) -> None:
    """Call this before a study is stored. Only the first landing study is shared: two may differ by one landing."""
    if not list_tables(connection, "ml", FIRST_STUDY_PREFIX):
        for table in list_tables(connection, "study", "landing"):
            copy = quote_identifier(FIRST_STUDY_PREFIX + table)
            connection.execute(f"create table ml.{copy} as from study.{quote_identifier(table)}")


def list_tables(connection: DuckDBPyConnection, schema: str, prefix: str) -> list[str]:
    return [table for table in list_columns_by_table(connection, schema) if table.startswith(prefix)]


def list_columns_by_table(connection: DuckDBPyConnection, schema: str) -> dict[str, list[str]]:
    query = """select table_name, list(column_name order by column_index) from duckdb_columns()
        where database_name = current_database() and schema_name = ? group by table_name order by table_name"""
    return dict(connection.execute(query, [schema]).fetchall())


def get_catalog_name(connection: DuckDBPyConnection) -> str:
    """Returns the quoted name of the current database."""
    return quote_identifier(connection.execute("select current_database()").fetchall()[0][0])
