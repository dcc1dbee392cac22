"""Runs dbt in this process, and converts its failures to a UserError."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import parsedatetime
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from aeromart.project import PROJECT_DIR
from aeromart.warehouse.user_cache import load_cached
from aeromart_ml.errors import UserError

LOG_ONLY_TO_FILE = ("--log-level", "none", "--log-level-file", "info")

#: Called when a node starts, with the node's name, its index and the node count.
Progress = Callable[[str, int, int], None]


# dbt builds agate's date types for every SQL statement, and each compiles these patterns, which dbt never uses. That
# takes an eighth of a small build.
parsedatetime.Constants = cache(parsedatetime.Constants)


def run_dbt(
    arguments: Sequence[str],
    work_directory: Path,
    environment: Mapping[str, str],
    progress: Progress | None = None,
    *,
    is_working_copy: bool = False,
) -> Any:
    """Every working copy has the same database name, so with `is_working_copy` one cached manifest serves them all."""
    manifest = None
    if is_working_copy:
        manifest = load_cached("manifest", lambda: run_dbt(["parse", "--no-write-json"], work_directory, environment))

    def report_progress(event: Any) -> None:
        if progress and event.info.name == "LogStartLine":
            progress(event.data.node_info.node_name, event.data.index, event.data.total)

    # Environment variables, unlike flags, apply to every dbt command. These stop dbt from writing into the installed
    # package.
    paths = {"DBT_TARGET_PATH": str(work_directory / "target"), "DBT_LOG_PATH": str(work_directory / "logs")}
    flags = ["--project-dir", str(PROJECT_DIR), "--profiles-dir", str(PROJECT_DIR)]
    with override_environment({**paths, **environment}):
        try:
            outcome = dbtRunner(manifest, callbacks=[report_progress]).invoke([*arguments, *flags, *LOG_ONLY_TO_FILE])
        finally:
            _close_database()
    if isinstance(outcome.exception, KeyboardInterrupt):
        raise outcome.exception
    if not outcome.success:
        raise UserError(_describe_failure(outcome, work_directory / "logs" / "dbt.log"))
    return outcome.result


def _close_database() -> None:
    """dbt-duckdb keeps its database open for the life of the process."""
    if DuckDBConnectionManager._ENV is not None:
        DuckDBConnectionManager._ENV.close()  # type: ignore[no-untyped-call]
    DuckDBConnectionManager.close_all_connections()  # type: ignore[no-untyped-call]


def _describe_failure(outcome: Any, log_path: Path) -> str:
    if outcome.exception is not None:
        return f"dbt stopped: {outcome.exception}"
    failed = next(result for result in outcome.result if result.status in ("error", "fail"))
    # dbt reports a Python model's exception only as traceback text.
    if len(sections := re.split(r"aeromart[\w.]+\.(?:User|InvalidFiles)Error: ", str(failed.message))) > 1:
        return "\n".join(line.removeprefix("  ") for line in sections[-1].strip().splitlines())
    if "Out of Memory Error" in str(failed.message):
        return f"The step {failed.node.name} needs more memory. Raise --memory-limit, or build one task with --only."
    kind = "The data test" if failed.node.resource_type == "test" else "The step"
    return f"{kind} {failed.node.name} failed.\n{failed.message}\nLog: {log_path}"


@contextmanager
def override_environment(variables: Mapping[str, str]) -> Iterator[None]:
    original_environment = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(original_environment)
