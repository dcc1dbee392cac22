"""Refreshes the live forecasts whenever a feed changes, and publishes them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import Timeout

from aeromart.inputs.config.settings import SETTINGS_FILE, read_settings
from aeromart.inputs.discovery.directory import READABLE, UNREADABLE, get_file_type
from aeromart.inputs.load import list_input_files
from aeromart.live.board import Board, read_board
from aeromart.live.directory_monitor import POLL_INTERVAL_S, DirectoryMonitor, FileFingerprint, get_file_fingerprint
from aeromart.live.files import get_board_file, get_live_file, write_board, write_live_file
from aeromart.live.log import LiveLog
from aeromart.live.refresh import Refresher
from aeromart.warehouse.access import restore_owner
from aeromart.warehouse.connection import connect
from aeromart.warehouse.files import get_work_database
from aeromart.warehouse.issued import PendingLogFiles
from aeromart.warehouse.publish import get_work_directory
from aeromart_ml.errors import UserError

#: The interval between queries of database feeds, and between retries of a failed refresh.
REFRESH_INTERVAL_S = 10
#: The board is rewritten at this interval even without changes, to show that the watch is running.
HEARTBEAT_INTERVAL_S = 10
#: The board shows a warning once it is this old. The second timeout applies after `--once`.
STALE_TIMEOUT_S, ONCE_STALE_TIMEOUT_S = 60, 600


@dataclass(frozen=True)
class Refresh:
    board: Board
    logged_count: int
    duration_s: float

    @property
    def now_at(self) -> datetime:
        return datetime.fromtimestamp(self.board.get("now_at", 0), UTC)


@contextmanager
def start_watch(data_dir: Path, warehouse: Path, stale_after_s: int = STALE_TIMEOUT_S) -> Iterator[Watch]:
    if not data_dir.is_dir():
        raise UserError(f"There is no directory {data_dir}.")
    connect(warehouse).close()
    warehouse = warehouse.resolve()
    issued = PendingLogFiles(warehouse)
    try:
        lock = issued.lock("watch").acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another watch is running on {warehouse}. Stop it first.") from None
    with lock:
        try:
            yield Watch(data_dir.resolve(), warehouse, stale_after_s)
        finally:
            for directory in (get_work_directory(warehouse), issued.directory):
                restore_owner(directory, warehouse)


class Watch:
    def __init__(self, data_dir: Path, warehouse: Path, stale_after_s: int) -> None:
        self._data_dir, self._warehouse, self._stale_after_s = data_dir, warehouse, stale_after_s
        self.board_file = get_board_file(warehouse)
        own_files = (warehouse, get_work_database(warehouse), get_live_file(warehouse), self.board_file)
        self._monitor = DirectoryMonitor(data_dir, ignored_files=own_files)
        self._warehouse_fingerprint: FileFingerprint | None = None
        self._has_database = False
        self._board: Board = {}
        self._checked_at = self._board_written_s = self._last_attempt_s = 0.0
        self._error: str | None = None
        self._loaded_files: set[str] = set()
        #: In a replay, the simulated time from which the board computes each feed's age.
        self.replay_at: datetime | None = None

    def refresh_once(self) -> Refresh:
        """Runs one refresh, after waiting up to `WRITE_TIMEOUT_S` for input files that are still being written."""
        self._monitor.wait_for_pending_files(self._has_input_file)
        return self._run_refresh()

    def refresh_forever(self) -> Iterator[Refresh | Exception]:
        """Yields each refresh or its exception. Only an exception in the first refresh is raised."""
        yield self.refresh_once()
        while True:
            started_s = time.monotonic()
            changed = self._monitor.poll_changes()
            poll_duration_s = time.monotonic() - started_s
            if changed and self._monitor.pending_files:
                # Files that are delivered together may be detected in consecutive polls.
                time.sleep(2 * POLL_INTERVAL_S)
                changed |= self._monitor.poll_changes()
            try:
                if self._is_refresh_needed(changed):
                    yield self._run_refresh()
                elif time.monotonic() - self._board_written_s >= HEARTBEAT_INTERVAL_S:
                    self._write_board()
                else:
                    self._refresher.prepare()
                    time.sleep(max(POLL_INTERVAL_S, 4 * poll_duration_s))
            except Exception as error:
                self._error, self._last_attempt_s = str(error) or repr(error), time.monotonic()
                with suppress(OSError, UserError):
                    self._write_board()
                yield error

    def _is_refresh_needed(self, changed: set[Path]) -> bool:
        if (self._has_database or self._error) and time.monotonic() - self._last_attempt_s >= REFRESH_INTERVAL_S:
            return True
        is_rebuilt = not self._error and get_file_fingerprint(self._warehouse) != self._warehouse_fingerprint
        return is_rebuilt or self._has_input_file(changed)

    def _has_input_file(self, paths: set[Path]) -> bool:
        """Whether `paths` has an input. Other files, such as this command's own log, must not trigger a refresh."""
        if not paths:
            return False
        if any(get_file_type(path) in (*READABLE, *UNREADABLE) or path.name == SETTINGS_FILE for path in paths):
            return True
        # A pattern in the settings can match a file with any extension.
        return any(path.relative_to(self._data_dir).as_posix() in self._loaded_files for path in paths) or bool(
            paths & list_input_files(self._data_dir, read_settings(self._data_dir))
        )

    def _run_refresh(self) -> Refresh:
        started_s = time.monotonic()
        if (fingerprint := get_file_fingerprint(self._warehouse)) != self._warehouse_fingerprint:
            self._refresher = Refresher(self._data_dir, self._warehouse)
            self._log, self._warehouse_fingerprint = LiveLog(self._warehouse), fingerprint
        self._has_database = read_settings(self._data_dir).has_database
        connection = self._refresher.refresh(self._monitor.is_ready)
        logged = self._log.log_changed_forecasts(connection, self._refresher.tasks)
        self._board = read_board(connection)
        write_live_file(connection, self._refresher.definitions, self._warehouse)
        self._error, self._last_attempt_s = None, time.monotonic()
        self._write_board()
        self._loaded_files = self._refresher.accept_loaded_files()
        return Refresh(self._board, logged, time.monotonic() - started_s)

    def _write_board(self) -> None:
        self._board_written_s = time.monotonic()
        if not self._error:
            self._checked_at = time.time()
        live = {
            "checked_at": self._checked_at,
            "stale_after_s": self._stale_after_s,
            "replay_at": self.replay_at and self.replay_at.timestamp(),
            "error": self._error,
        }
        write_board({**self._board, "live": live}, self._warehouse)
