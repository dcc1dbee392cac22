"""A watch's pending log entries, stored in Parquet files beside the warehouse until a build logs them."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection
from filelock import FileLock

from aeromart.tasks import TASKS
from aeromart.warehouse.access import copy_access, make_private, use_private_umask
from aeromart.warehouse.connection import get_database_path, has_table
from aeromart.warehouse.history import read_warehouse_id
from aeromart.warehouse.options import Options
from aeromart.warehouse.publish import replace_file
from aeromart_ml.errors import UserError

_TIMESTAMP, _TEXT, _NUMBER = pa.timestamp("us", "UTC"), pa.string(), pa.float64()
#: The columns of a task's pending log entries, and `logged_at`, the time at which the row was written.
SCHEMA = pa.schema(
    {
        **{"task": _TEXT, "flight_id": _TEXT, "issued_at": _TIMESTAMP, "cutoff_at": _TIMESTAMP, "model_id": _TEXT},
        **dict.fromkeys(("predicted", "advised", "expected", "probability", "lower", "upper"), _NUMBER),
        **{"prediction": _TEXT, "features": _TEXT, "moment_at": _TIMESTAMP, "due_at": _TIMESTAMP},
        **{"baseline_predicted": _NUMBER, "baseline_probability": _NUMBER, "logged_at": _TIMESTAMP},
    }
)
#: Files under `SMALL_FILE_BYTES` are merged into one once there are this many.
MAX_SMALL_FILES, SMALL_FILE_BYTES = 50, 2_000_000
#: The subdirectory that another warehouse's files are moved to.
SET_ASIDE_DIRECTORY = "set-aside"


@dataclass(frozen=True)
class WarehouseIdentity:
    """Distinguishes a warehouse from others that have had its path."""

    warehouse_id: str | None
    #: When each of its models was trained, by `model_id`.
    trained_at: dict[str, datetime]


def read_identity(connection: DuckDBPyConnection) -> WarehouseIdentity:
    trained_at: dict[str, datetime] = {}
    for registry in (f"{task}_registry" for task in TASKS if has_table(connection, "ml", f"{task}_registry")):
        models = connection.sql(f"select model_id, trained_at from ml.{registry}").to_arrow_table().to_pylist()
        trained_at |= {model["model_id"]: model["trained_at"] for model in models}
    return WarehouseIdentity(read_warehouse_id(connection), trained_at)


class PendingLogFiles:
    """The directory of pending log entries, in files named `<time>-<warehouse_id>.parquet`.

    With `identity`, only that warehouse's files are read, merged or deleted.

    Readers must drop duplicate rows, which remain if a process is killed between writing a merged file and deleting its
    parts.
    """

    def __init__(self, warehouse: Path, identity: WarehouseIdentity | None = None) -> None:
        self._warehouse, self._identity = warehouse, identity
        self.directory = warehouse.with_name(f"{warehouse.name}.issued")

    def read(self, columns: list[str] = SCHEMA.names) -> pa.Table:
        if not self.directory.exists():
            return SCHEMA.empty_table().select(columns)
        with self.lock("files"):
            return self._read_files(self._list_files(), columns)

    def add(self, rows: pa.Table) -> None:
        """Appends `rows`, and flushes them to disk before it returns."""
        with self.lock("files"):
            self._write_file(rows.select(SCHEMA.names).cast(SCHEMA))
            small_files = [file for file in self._list_files() if file.stat().st_size < SMALL_FILE_BYTES]
            if len(small_files) >= MAX_SMALL_FILES:
                self._write_file(self._read_files(small_files, SCHEMA.names))
                for file in small_files:
                    file.unlink()

    def drop_logged(self, logged_at: set[object]) -> None:
        """Deletes each file whose timestamps are all in `logged_at`.

        A refresh's rows share one timestamp, and a build logs all of them or none.
        """
        with self.lock("files"):
            for file in self._list_files():
                if logged_at.issuperset(self._read_files([file], ["logged_at"])["logged_at"].unique().to_pylist()):
                    file.unlink()

    def set_aside_foreign_files(self) -> list[str]:
        """Moves other warehouses' files to `SET_ASIDE_DIRECTORY`. Returns a warning if there were any."""
        if not self.directory.exists():
            return []
        destination = self.directory / SET_ASIDE_DIRECTORY
        with self.lock("files"):
            foreign_files = set(self.directory.glob("*.parquet")) - set(self._list_files())
            if not foreign_files:
                return []
            destination.mkdir(exist_ok=True)
            make_private(destination, self._warehouse)
            for file in foreign_files:
                file.rename(destination / file.name)
        return [
            f"A watch of another warehouse named {self._warehouse.name} left pending log entries, in "
            f"{len(foreign_files):,} file(s). They were not logged, and have been moved to {destination}."
        ]

    def lock(self, name: str) -> FileLock:
        """Returns the lock `name`, unacquired. The operating system releases it when the process exits."""
        if not self.directory.exists():
            self.directory.mkdir(mode=0o700, exist_ok=True)
            make_private(self.directory, self._warehouse)
        return FileLock(self.directory / f"{name}.lock", mode=0o666)

    def _list_files(self) -> list[Path]:
        return sorted(filter(self._is_own_file, self.directory.glob("*.parquet")))

    def _is_own_file(self, file: Path) -> bool:
        if self._identity is None:
            return True
        if warehouse_id := file.stem.partition("-")[2]:
            return warehouse_id == self._identity.warehouse_id
        # Release 0.2.0 wrote no ID. Model IDs repeat in every warehouse, but a newer one trained its models later.
        trained_at = self._identity.trained_at
        return any(
            entry["model_id"] in trained_at and trained_at[entry["model_id"]] <= entry["logged_at"]
            for entry in self._read_files([file], ["model_id", "logged_at"]).to_pylist()
        )

    def _read_files(self, files: list[Path], columns: list[str]) -> pa.Table:
        tables = [SCHEMA.empty_table().select(columns)]
        for file in files:
            try:
                tables.append(pq.ParquetFile(file).read(columns))
            except pa.ArrowInvalid as error:
                raise UserError(f"{file} is corrupt. Restore it, or delete it and its forecasts. ({error})") from None
        return pa.concat_tables(tables)

    def _write_file(self, rows: pa.Table) -> None:
        suffix = f"-{self._identity.warehouse_id}" if self._identity else ""
        with write_atomically(self.directory / f"{time.time_ns()}{suffix}.parquet", self._warehouse) as temporary_path:
            pq.write_table(rows, temporary_path, compression="zstd")


@contextmanager
def write_atomically(path: Path, warehouse: Path) -> Iterator[Path]:
    """Yields a temporary path to write, then flushes that file and renames it to `path`.

    The file gets the owner and permissions that `warehouse` has now.
    """
    temporary_path = path.with_name(f".{path.name}.partial")
    for stale_file in (temporary_path, Path(f"{temporary_path}.wal")):
        stale_file.unlink(missing_ok=True)
    try:
        with use_private_umask(warehouse):
            yield temporary_path
        with temporary_path.open("r+b") as file:
            os.fsync(file.fileno())
        copy_access(warehouse, temporary_path)
        replace_file(temporary_path, path)
    finally:
        temporary_path.unlink(missing_ok=True)


def read_pending_entries(session: DuckDBPyConnection) -> pa.Table:
    """Returns the warehouse's own distinct pending log entries, for a build to append to the log.

    Plain dbt uses no working copy, so without the `warehouse` option the files are beside the database of `session`.
    """
    warehouse = Options.from_environment().warehouse or get_database_path(session)
    rows = PendingLogFiles(Path(warehouse), read_identity(session)).read() if warehouse else SCHEMA.empty_table()
    return session.from_arrow(rows).distinct().to_arrow_table()
