"""Runs `dbt build` on a working copy of the warehouse."""

from collections.abc import Callable
from pathlib import Path

from aeromart.live.files import restrict_live_files
from aeromart.project import compute_code_digest
from aeromart.tasks import TASKS, list_left_out_tasks
from aeromart.warehouse.connection import has_table, list_tasks_with_flights, open_file, read_build_settings
from aeromart.warehouse.files import get_work_database, link_last_build
from aeromart.warehouse.options import OPTIONS_VARIABLE, Options
from aeromart.warehouse.publish import open_for_writing, open_working_copy
from aeromart.warehouse.same_operation import check_same_operation


def build_warehouse(
    options: Options, warehouse: Path, progress: Callable[[str, int, int], None] | None = None
) -> set[str]:
    """Returns the tasks whose models were not run. After a change of code, every task's are."""
    warehouse = warehouse.resolve()
    with open_working_copy(warehouse) as copy:
        # The loader and dbt take seconds to import, and a concurrent build has to be rejected at once.
        from aeromart.warehouse.input_record import InputRecord

        record = InputRecord(options, warehouse)
        if record.is_up_to_date():
            _mark_models_kept(copy)
            skipped = set(list_left_out_tasks(options.only))
        else:
            skipped = _run_models(options, warehouse, copy, progress)
    record.save()
    link_last_build(warehouse)
    restrict_live_files(warehouse)
    return skipped


def _run_models(
    options: Options, warehouse: Path, copy: Path, progress: Callable[[str, int, int], None] | None
) -> set[str]:
    from aeromart.warehouse.run_dbt import run_dbt

    arguments = ["build", "--fail-fast", "--exclude-resource-type", "unit_test", "--no-write-json"]
    if options.memory_limit:
        # Two models at once would each get half of it. DuckDB still uses every core for one.
        arguments += ["--threads", "1"]
    work_database, (code_digest, built_tasks) = get_work_database(warehouse), _read_last_build(copy)
    left_out = set(list_left_out_tasks(options.only))
    without_rows = (left_out | _find_tasks_without_input(options)) - built_tasks
    if code_digest == compute_code_digest() and not options.full_refresh:
        skipped = left_out | without_rows
        excluded = [f"aeromart.*.{task}.*" for task in sorted(skipped)]
    else:
        # The shared marts read every task's tables, so all are created. A data test cannot fail on an empty one.
        skipped, excluded = set(), [f"aeromart.*.{task}.*,resource_type:test" for task in sorted(without_rows)]
        work_database.unlink(missing_ok=True)
        arguments.append("--full-refresh")
    if excluded:
        arguments += ["--exclude", *excluded]
    options = options.model_copy(update={"warehouse": warehouse, "empty_tasks": tuple(left_out - built_tasks)})
    environment = {"AEROMART_WAREHOUSE": str(copy), "AEROMART_WORK": str(work_database)}
    environment |= {"DBT_TARGET": "duckdb", OPTIONS_VARIABLE: options.model_dump_json()}
    run_dbt(arguments, copy.parent, environment, progress, is_working_copy=True)
    check_same_operation(warehouse, copy, options)
    _accept_loaded_files(copy)
    return skipped


def _mark_models_kept(copy: Path) -> None:
    """Each task's decision is all that dbt would change in a warehouse that is up to date."""
    with open_for_writing(copy) as connection:
        connection.execute(
            """update marts.task_status set decision = 'kept', reason = 'Every input is unchanged.'
            where decision in ('trained', 'rejected')"""
        )


def _accept_loaded_files(copy: Path) -> None:
    """A watch falls back to these versions if it rejects later ones."""
    from aeromart.inputs.storage.cache import accept_versions

    with open_file(copy) as reader:
        versions = {version for (version,) in reader.sql("select version from inputs.files").fetchall()}
    accept_versions(copy.parent / "cache", versions)


def _find_tasks_without_input(options: Options) -> set[str]:
    """The tasks whose primary input has no feed. If they had no flights before either, their models need not run."""
    from aeromart.inputs.config.settings import read_settings
    from aeromart.inputs.discovery.directory import DataDirectory
    from aeromart.inputs.discovery.feeds import find_feeds

    assert options.data_dir is not None
    tables = {feed.table.name for feed in find_feeds(DataDirectory(options.data_dir), read_settings(options.data_dir))}
    return {name for name, task in TASKS.items() if task.primary_input not in tables}


def _read_last_build(warehouse: Path) -> tuple[str | None, set[str]]:
    """The digest of the code that last built the warehouse, and the tasks that may have rows in it."""
    if not warehouse.exists():
        return None, set()
    with open_file(warehouse) as reader:
        if not has_table(reader, "marts", "task_status"):
            return None, set()
        settings = read_build_settings(reader)
        tables = reader.sql("select input_table from marts.input_tables where files > 0").fetchall()
        tasks_with_flights = list_tasks_with_flights(reader)
    tasks_with_input = {name for name, task in TASKS.items() if (task.primary_input,) in tables}
    empty_tasks = set(settings.get("empty_tasks", "").split(","))
    return settings.get("code_digest"), (tasks_with_input - empty_tasks) | tasks_with_flights
