"""Caches what dbt takes seconds to derive from the project's files, in the user's cache directory."""

import os
import pickle
import sys
from collections.abc import Callable
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from aeromart.project import PROJECT_DIR, compute_project_digest


def get_cache_path(name: str) -> Path:
    """The path depends on the project's files and location, and on the versions of the code that reads it."""
    versions = [sys.version, *map(version, ("aeromart", "dbt-core", "dbt-duckdb", "dbt-adapters", "dbt-common"))]
    digest = sha256(f"{compute_project_digest()} {PROJECT_DIR} {versions}".encode()).hexdigest()
    cache_home = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser())
    return cache_home / "aeromart" / f"{name}-{digest[:16]}.pickle"


def load_cached[Value](name: str, compute: Callable[[], Value], *, may_write: bool = True) -> Value:
    """Returns the cached result of `compute`. If the cache is not writable or is corrupt, each call computes it."""
    try:
        path = get_cache_path(name)
        if may_write:
            with FileLock(f"{path}.lock"):
                if not path.exists():
                    temporary_path = path.with_suffix(".partial")
                    temporary_path.write_bytes(pickle.dumps(compute()))
                    temporary_path.replace(path)
        value: Value = pickle.loads(path.read_bytes())
    except OSError, RuntimeError, EOFError, pickle.UnpicklingError:
        return compute()
    return value
