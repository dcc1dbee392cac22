"""Opens a warehouse for reading."""

from pathlib import Path
from typing import Any

import duckdb

from aeromart.project import compute_code_digest
from aeromart.warehouse.migration import migrate_in_memory
from aeromart_ml.errors import UserError

#: Incremented whenever a release has to migrate a warehouse. See macros/project/migrate.sql.
FORMAT_VERSION = 3

SCHEMAS = ("inputs", "defaults", "staging", "intermediate", "ml", "marts", "study")


def check_name(warehouse: Path) -> None:
    """DuckDB names a database after its file, and cannot tell it from a schema of the same name in any query."""
    if warehouse.name.partition(".")[0].lower() in SCHEMAS:
        raise UserError(
            f"{warehouse.name} is named like one of the warehouse's schemas, which makes queries ambiguous. "
            "Give it another name, such as aeromart.duckdb."
        )


def connect(warehouse: Path) -> duckdb.DuckDBPyConnection:
    """Opens a warehouse that aeromart has built, read-only and with the current marts."""
    connection = open_file(warehouse)
    if not has_table(connection, "marts", "build_info"):
        connection.close()
        raise UserError(f"{warehouse} has not been built by aeromart. Run `aeromart build` first.")
    if read_format_version(connection) == 1:
        with connection:
            return migrate_in_memory(connection)
    return connection


def open_file(warehouse: Path) -> duckdb.DuckDBPyConnection:
    """Opens the file, built or not. While it is open, no other process can write to it."""
    check_name(warehouse)
    if not warehouse.is_file():
        raise UserError(f"There is no warehouse at {warehouse}. Run `aeromart build`, or name one with --warehouse.")
    try:
        connection = duckdb.connect(warehouse, read_only=True, config={"autoinstall_known_extensions": False})
    except duckdb.Error as error:
        raise UserError(
            f"{warehouse} cannot be opened. If another program has it open, it must do so read-only. ({error})"
        ) from None
    connection.execute("set TimeZone = 'UTC'")
    check_format(connection)
    return connection


def has_table(connection: duckdb.DuckDBPyConnection, schema: str, table: str) -> bool:
    query = "from duckdb_tables() where database_name = current_database() and schema_name = ? and table_name = ?"
    return bool(connection.execute(query, [schema, table]).fetchall())


def get_database_path(connection: duckdb.DuckDBPyConnection) -> str | None:
    """Returns None for a database in memory."""
    query = "select path from duckdb_databases() where database_name = current_database()"
    path: str | None = connection.execute(query).fetchall()[0][0]
    return path


def write_table(connection: duckdb.DuckDBPyConnection, name: str, rows: object) -> None:
    connection.register("written", rows)
    connection.execute(f"create or replace table {name} as from written")
    connection.unregister("written")


def read_format_version(connection: duckdb.DuckDBPyConnection) -> int:
    """The format of the warehouse, or 0 if it has not been built."""
    if not has_table(connection, "marts", "build_info"):
        return 0
    version: int | None = connection.execute("select max(format_version) from marts.build_info").fetchall()[0][0]
    return version or 0


def check_format(connection: duckdb.DuckDBPyConnection) -> None:
    if (version := read_format_version(connection)) > FORMAT_VERSION:
        raise UserError(
            f"The warehouse has format version {version}, from a newer aeromart; this one reads up to "
            f"{FORMAT_VERSION}. It has not been changed. Upgrade aeromart."
        )


def read_build_settings(connection: duckdb.DuckDBPyConnection) -> dict[str, Any]:
    """Returns the one row of `inputs.settings`, or an empty dictionary before the first build."""
    if not has_table(connection, "inputs", "settings"):
        return {}
    row: dict[str, Any] = connection.sql("from inputs.settings").to_arrow_table().to_pylist()[0]
    return row


def list_tasks_with_flights(connection: duckdb.DuckDBPyConnection) -> set[str]:
    query = "select task from marts.task_status where labelled_flights + live_flights > 0"
    return {task for (task,) in connection.sql(query).fetchall()}


def check_code_version(warehouse: Path) -> None:
    """For the commands that use intermediate models or stored models, which only the code that built them can read."""
    with open_file(warehouse) as connection:
        if read_build_settings(connection).get("code_digest") != compute_code_digest():
            raise UserError(
                f"{warehouse} was built by another version of aeromart. Run `aeromart build` with the version that is "
                "installed now, and try again."
            )


def is_simulated_data(connection: duckdb.DuckDBPyConnection) -> bool:
    return bool(connection.execute("from marts.build_info where is_simulated").fetchall())
