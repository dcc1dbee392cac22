"""Detects changed files in a data directory, and reports each one only once it is completely written.

It polls, because network shares, where exports are often delivered, send no change notifications.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from aeromart.inputs.discovery.directory import JSON, PARQUET, WORKBOOKS, DataDirectory, get_file_type, read_last_bytes
from aeromart_ml.errors import UserError

#: The interval between polls. A watch lengthens it where polling would take over a fifth of the time.
POLL_INTERVAL_S = 0.05
#: A file with a complete ending is ready once it has been unchanged for this many seconds.
DEBOUNCE_S = 0.2
#: Any file is ready once it has been unchanged for this many seconds: some exports end without a line break.
#: A removal counts after the same time, because an exporter may delete a file before it writes it again.
WRITE_TIMEOUT_S = 10.0
#: A file that is appended to continuously is ready at this interval, provided that it has a complete ending.
APPEND_INTERVAL_S = 30.0


class FileFingerprint(NamedTuple):
    size: int
    modified_ns: int
    inode: int
    #: A program can reset mtime, but not ctime.
    changed_ns: int


def get_file_fingerprint(path: str | Path) -> FileFingerprint | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return FileFingerprint(status.st_size, status.st_mtime_ns, status.st_ino, status.st_ctime_ns)


class PendingFile(NamedTuple):
    fingerprint: FileFingerprint
    first_seen_s: float
    changed_s: float


class DirectoryMonitor:
    def __init__(
        self, directory: Path, ignored_files: Collection[Path] = (), get_time: Callable[[], float] = time.time
    ) -> None:
        """Monitors every file that the loader could read, apart from `ignored_files`."""
        self._directory, self._get_time = directory, get_time
        self._ignored_files = set(map(str, ignored_files))
        self._ready: dict[str, FileFingerprint] = {}
        self._pending: dict[str, PendingFile] = {}
        #: When each file of `_ready` that no longer exists was first missing.
        self._missing_since_s: dict[str, float] = {}
        self._inodes: set[int] = set()
        self._is_first_poll = True

    @property
    def pending_files(self) -> set[Path]:
        """The files that are being written, and those that were just removed other than by a rename."""
        removed = [path for path in self._missing_since_s if self._ready[path].inode not in self._inodes]
        return set(map(Path, [*self._pending, *removed]))

    def is_ready(self, path: Path) -> bool:
        return self._ready.get(str(path)) == get_file_fingerprint(path)

    def wait_for_pending_files(self, has_input_file: Callable[[set[Path]], bool]) -> None:
        """Polls until `has_input_file` is false for `pending_files`, or just over `WRITE_TIMEOUT_S` has passed."""
        deadline_s = time.monotonic() + WRITE_TIMEOUT_S + 1
        self.poll_changes()
        while has_input_file(self.pending_files) and time.monotonic() < deadline_s:
            time.sleep(POLL_INTERVAL_S)
            self.poll_changes()

    def poll_changes(self) -> set[Path]:
        """Returns the files that have become ready or been removed since the previous call."""
        now_s = self._get_time()
        fingerprints = self._read_fingerprints()
        self._inodes = {fingerprint.inode for fingerprint in fingerprints.values()}
        missing = {path: self._missing_since_s.get(path, now_s) for path in self._ready.keys() - fingerprints.keys()}
        changed = {path for path, since_s in missing.items() if now_s - since_s >= WRITE_TIMEOUT_S}
        for path in changed:
            del self._ready[path], missing[path]
        previously_pending, self._pending, self._missing_since_s = self._pending, {}, missing
        for path, fingerprint in fingerprints.items():
            if self._ready.get(path) == fingerprint:
                continue
            # The modification time is trusted only in the first poll: a file copied in later may keep an old one.
            changed_s = min(now_s, fingerprint.modified_ns / 1e9) if self._is_first_poll else now_s
            pending_file = previously_pending.get(path, PendingFile(fingerprint, now_s, changed_s))
            if pending_file.fingerprint != fingerprint:
                pending_file = PendingFile(fingerprint, pending_file.first_seen_s, now_s)
            has_shrunk = path in self._ready and fingerprint.size < self._ready[path].size
            if _is_complete(Path(path), now_s - pending_file.changed_s, now_s - pending_file.first_seen_s, has_shrunk):
                self._ready[path] = fingerprint
                changed.add(path)
            else:
                self._pending[path] = pending_file
        self._is_first_poll = False
        return set(map(Path, changed))

    def _read_fingerprints(self) -> dict[str, FileFingerprint]:
        try:
            names = DataDirectory(self._directory).list_files()
        except OSError, UserError:
            # The loader reports why the directory cannot be read.
            return {}
        paths = (os.path.join(self._directory, name.replace("/", os.sep)) for name in names)  # noqa: PTH118
        return {
            path: fingerprint
            for path in paths
            if path not in self._ignored_files and (fingerprint := get_file_fingerprint(path))
        }


def _is_complete(path: Path, unchanged_s: float, pending_s: float, has_shrunk: bool) -> bool:
    try:
        # An exporter that has truncated the file and still has it open is rewriting it, however long that takes.
        if has_shrunk and path.is_file() and _is_open_for_writing(path):
            return False
        if unchanged_s >= WRITE_TIMEOUT_S:
            return True
        if pending_s >= APPEND_INTERVAL_S:
            return _has_complete_ending(path)
        return unchanged_s >= DEBOUNCE_S and _has_complete_ending(path) and not _is_open_for_writing(path)
    except OSError:
        return unchanged_s >= WRITE_TIMEOUT_S


def _has_complete_ending(path: Path) -> bool:
    """Whether the file ends with a line break, a Type B message's ETX, a JSON bracket or Parquet's magic bytes."""
    if not path.is_file():
        return False
    last_bytes = read_last_bytes(path)
    if path.suffix.lower() in (".gz", ".yml", *WORKBOOKS):
        # A truncated archive fails to open, and editors save settings in one write, so any content will do.
        return bool(last_bytes)
    if get_file_type(path) in PARQUET:
        return last_bytes == b"PAR1"
    if get_file_type(path) in JSON and last_bytes.endswith((b"}", b"]")):
        return True
    return last_bytes.rstrip(b"\0").endswith((b"\n", b"\r", b"\x03"))


def _is_open_for_writing(path: Path) -> bool:
    """Tries to take a read lease, which Linux denies while a writer has the file open.

    Returns False where that cannot be tested: on other systems, and for a file that another user owns.
    """
    if sys.platform != "linux":
        return False
    import fcntl

    with path.open("rb") as file:
        try:
            # A writer that opens the file during the lease causes a signal. The default, SIGIO, would be fatal.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False
