"""Runs a live refresh, and runs its models again with the changes added. It writes only to temporary directories."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from aeromart.inputs.config.settings import read_settings
from aeromart.inputs.load import list_input_files
from aeromart.live.board import SKIPPED_FILES_QUERY
from aeromart.live.directory_monitor import DirectoryMonitor
from aeromart.live.refresh import Refresher
from aeromart.warehouse.cache_copy import open_cache_copy
from aeromart.warehouse.connection import is_simulated_data
from aeromart.whatif.changes import prepare_changes
from aeromart.whatif.changes_file import load_changes
from aeromart_ml.errors import UserError


@dataclass(frozen=True)
class Prediction:
    #: The rows of `flight_outlook` without and with the changes, for the flights that are open in either.
    before: pa.Table
    after: pa.Table
    now_at: datetime
    is_simulated: bool
    notes: list[str]


def is_input_file(path: Path, data_dir: Path) -> bool:
    return path.resolve() in map(Path.resolve, list_input_files(data_dir, read_settings(data_dir)))


def predict_changes(data_dir: Path, warehouse: Path, changes_path: Path | None) -> Prediction:
    if not data_dir.is_dir():
        raise UserError(f"There is no directory {data_dir}.")
    data_dir = data_dir.resolve()
    input_files = list_input_files(data_dir, read_settings(data_dir))
    if changes_path and not changes_path.is_file():
        raise UserError(f"There is no file {changes_path}.")
    if changes_path and is_input_file(changes_path, data_dir):
        raise UserError(f"{changes_path} is an input of {data_dir}, so its rows count as facts. Move it elsewhere.")
    with open_cache_copy(warehouse) as cache_dir:
        refresher, monitor = Refresher(data_dir, warehouse.resolve(), cache_copy=cache_dir), DirectoryMonitor(data_dir)
        monitor.wait_for_pending_files(lambda paths: bool(paths & input_files))
        with refresher.refresh(monitor.is_ready) as connection:
            notes = [f"Skipped {name}: {reason}" for name, reason in connection.sql(SKIPPED_FILES_QUERY).fetchall()]
            before = after = connection.table("marts.flight_outlook").to_arrow_table()
            named_ids = []
            if changes_path:
                notes += load_changes(refresher.loader, changes_path)
                added_rows, change_notes = prepare_changes(connection, changes_path.name)
                notes += change_notes
                if named_ids := [flight_id for flight_id, *_ in connection.table("whatif.changes").fetchall()]:
                    refresher.rescore_with_rows(added_rows)
                    after = connection.table("marts.flight_outlook").to_arrow_table()
            now_at = connection.sql("select max(now_at) from marts.build_info").to_arrow_table()[0][0].as_py()
            is_simulated = is_simulated_data(connection)
    open_ids = {
        flight_id for rows in (before, after) for flight_id in rows.filter(rows["is_open"])["flight_id"].to_pylist()
    }
    if closed_ids := sorted(set(named_ids) - open_ids):
        notes.append(f"Not open, so not in the output: {', '.join(closed_ids[:10])}{', …' * (len(closed_ids) > 10)}.")
    is_selected = pc.field("flight_id").isin(pa.array(open_ids, pa.string()))
    before, after = (_cast_to_mart(rows.filter(is_selected), refresher.definitions) for rows in (before, after))
    return Prediction(before, after, now_at, is_simulated, notes)


def _cast_to_mart(rows: pa.Table, definitions: str) -> pa.Table:
    """Returns `rows` with the columns and types that the warehouse's `flight_outlook` has, ordered by `flight_id`."""
    with duckdb.connect() as connection:
        connection.register("outlook", rows)
        connection.execute(
            f"set TimeZone = 'UTC'; {definitions}; insert into marts.flight_outlook by name from outlook"
        )
        return connection.sql("from marts.flight_outlook order by flight_id").to_arrow_table()
