"""Records what a build read and wrote, so that a later one with the same inputs need not run dbt."""

import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from aeromart.inputs.config.settings import read_settings
from aeromart.inputs.discovery.directory import DataDirectory
from aeromart.live.directory_monitor import get_file_fingerprint
from aeromart.project import compute_application_digest
from aeromart.tasks import TASKS
from aeromart.warehouse.files import get_work_database
from aeromart.warehouse.issued import PendingLogFiles
from aeromart.warehouse.options import Options
from aeromart.warehouse.publish import get_work_directory


class InputRecord:
    """Create it before the build reads any file, so that a file that changes meanwhile counts for the next build."""

    def __init__(self, options: Options, warehouse: Path) -> None:
        self._path = get_work_directory(warehouse) / "last_build.sha256"
        self._outputs = (warehouse, get_work_database(warehouse))
        self._inputs = self._describe_inputs(options, warehouse)

    def is_up_to_date(self) -> bool:
        """Whether the last build had the same files, options and code, and nothing has changed its output since."""
        with suppress(OSError):
            return self._inputs is not None and self._path.read_text() == self._compute_digest()
        return False

    def save(self) -> None:
        """Without the record, the next build only takes longer."""
        with suppress(OSError):
            self._path.write_text(self._compute_digest())

    def _compute_digest(self) -> str:
        return sha256(repr([self._inputs, *map(get_file_fingerprint, self._outputs)]).encode()).hexdigest()

    def _describe_inputs(self, options: Options, warehouse: Path) -> list[object] | None:
        """Returns None if the build must run in any case. No file shows a change to a query's rows or a user's code."""
        assert options.data_dir is not None
        names, settings = DataDirectory(options.data_dir).list_files(), read_settings(options.data_dir)
        has_custom_methods = any(getattr(settings, task).methods for task in TASKS)
        if options.retrain or options.full_refresh or settings.has_database or has_custom_methods:
            return None
        paths = {*(options.data_dir / name for name in names), *PendingLogFiles(warehouse).directory.glob("*.parquet")}
        fingerprints = [(path, get_file_fingerprint(path)) for path in sorted(paths.difference(self._outputs))]
        libraries = sorted(path.name for entry in sys.path for path in Path(entry).glob("*.dist-info"))
        return [options, fingerprints, compute_application_digest(), sys.version, libraries]
