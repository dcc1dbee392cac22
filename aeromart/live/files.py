"""What a watch writes beside the warehouse. Each file appears whole, in one rename, with the warehouse's access."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from aeromart.live.board import Board, render_live_page
from aeromart.quoting import quote_literal
from aeromart.warehouse.access import restrict_permissions
from aeromart.warehouse.connection import has_table
from aeromart.warehouse.issued import write_atomically
from aeromart.warehouse.output_files import BOARD, check_replaceable, check_replaceable_live_file
from aeromart.warehouse.publish import open_for_writing

LIVE_MARTS = (
    "flight_outlook",
    "fuel_predictions",
    "delay_predictions",
    "arrival_delay_predictions",
    "arrival_predictions",
    "build_info",
)

_NAME_CONFLICT_ADVICE = "Move it away, or rename the warehouse."

#: The live file keeps a finished flight for this long, which covers today in every time zone.
RECENT_H = 24
_RECENT_FLIGHTS = f"""
    select flight_id from marts.flight_outlook
    where is_open or coalesce(landed_at, scheduled_arrival_at, scheduled_departure_at, entered_at)
        >= (select max(now_at) from marts.build_info) - interval {RECENT_H} hours
"""


def get_live_file(warehouse: Path) -> Path:
    return warehouse.with_name(f"{warehouse.stem}-live.duckdb")


def get_board_file(warehouse: Path) -> Path:
    return get_live_file(warehouse).with_suffix(".html")


def is_live_file(connection: DuckDBPyConnection) -> bool:
    """Whether `connection`, which has marts, is to a live file and not to a warehouse."""
    return not has_table(connection, "marts", "flights")


def restrict_live_files(warehouse: Path) -> None:
    """Applies a stricter mode of `warehouse` to the live files, without waiting for the next refresh."""
    for path in (get_live_file(warehouse), get_board_file(warehouse)):
        restrict_permissions(path, warehouse)


def write_board(board: Board, warehouse: Path) -> None:
    check_replaceable(get_board_file(warehouse), BOARD, _NAME_CONFLICT_ADVICE)
    restrict_live_files(warehouse)
    with write_atomically(get_board_file(warehouse), warehouse) as partial:
        # Line ends stay as they are, or the script would not match its hash.
        partial.write_text(render_live_page(board), encoding="utf-8", newline="\n")


def read_mart_definitions(built: DuckDBPyConnection) -> str:
    """The statements that make the live marts as the warehouse has them: its columns, types and comments."""
    condition = f"where schema_name = 'marts' and table_name in {LIVE_MARTS}"
    statements = ["create schema marts"]
    for mart, create, comment in built.sql(
        f"select table_name, sql, comment from duckdb_tables() {condition}"
    ).fetchall():
        statements += [create, f"comment on table marts.{mart} is {quote_literal(comment)}"]
    columns = built.sql(f"select table_name, column_name, comment from duckdb_columns() {condition}").fetchall()
    statements += [f'comment on column marts.{mart}."{name}" is {quote_literal(text)}' for mart, name, text in columns]
    return ";".join(statements)


def write_live_file(connection: DuckDBPyConnection, definitions: str, warehouse: Path) -> None:
    """A reader keeps the file that it opened, so it never blocks this."""
    check_replaceable_live_file(get_live_file(warehouse), LIVE_MARTS, _NAME_CONFLICT_ADVICE)
    with write_atomically(get_live_file(warehouse), warehouse) as partial, open_for_writing(partial) as published:
        published.execute(f"begin; {definitions}")
        for mart in LIVE_MARTS:
            recent = "" if mart == "build_info" else f"where flight_id in ({_RECENT_FLIGHTS}) order by flight_id"
            published.register("recent", connection.sql(f"from marts.{mart} {recent}").to_arrow_table())
            published.execute(f"insert into marts.{mart} by name from recent")
        published.execute("commit")
