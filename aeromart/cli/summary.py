"""Prints a build's progress and its final summary."""

import sys
import time
from collections.abc import Collection
from pathlib import Path

import duckdb
import typer
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from aeromart.report import notices
from aeromart.report.marts import MartReader
from aeromart.tasks import TASKS
from aeromart.terminal import console, create_table
from aeromart.warehouse.build import build_warehouse
from aeromart.warehouse.connection import connect, is_simulated_data
from aeromart.warehouse.history import describe_replay
from aeromart.warehouse.issued import PendingLogFiles, read_identity
from aeromart.warehouse.options import Options

SUMMARY_MARTS = (
    "task_status",
    "models",
    "model_metrics",
    "model_health",
    "feature_drift",
    "build_info",
    "input_problems",
    "input_tables",
)
#: The exit code that shells expect after Ctrl-C: 128 + SIGINT.
SIGINT_EXIT_CODE = 130
#: The models whose start is printed where there is no terminal for a progress bar.
MILESTONE_MODELS = {
    "input_files",
    "model_metrics",
    *(f"{task}_{step}" for task in TASKS for step in ("features", "training")),
}


def build_and_summarise(options: Options, warehouse: Path) -> None:
    start_time = time.perf_counter()
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        progress_task = progress.add_task("starting dbt", total=None)

        def show_progress(node: str, node_number: int, total: int) -> None:
            progress.update(progress_task, description=node, completed=node_number - 1, total=total)
            if not console.is_terminal and node in MILESTONE_MODELS:
                print(f"[{node_number}/{total}] {node}", file=sys.stderr, flush=True)

        try:
            skipped_tasks = build_warehouse(options, warehouse, show_progress)
        except KeyboardInterrupt:
            print(f"Interrupted. {warehouse} has not been changed.", file=sys.stderr)
            raise typer.Exit(SIGINT_EXIT_CODE) from None
    with connect(warehouse) as connection:
        # After a change of code, the tasks that --only leaves out are recomputed too, and so are reported.
        print_summary(connection, skipped_tasks if options.only else ())
        pending_files = PendingLogFiles(warehouse.resolve(), read_identity(connection))
        for warning in [*describe_replay(connection), *pending_files.set_aside_foreign_files()]:
            console.print(f"Warning: {warning}", style="yellow", soft_wrap=True)
    console.print(f"Built {warehouse} in {time.perf_counter() - start_time:.0f} s.", soft_wrap=True)


def print_summary(connection: duckdb.DuckDBPyConnection, skipped_tasks: Collection[str] = ()) -> None:
    """Prints test metrics, task statuses and warnings. `skipped_tasks` are only named."""
    marts = MartReader(connection)
    tasks = [task for task in TASKS if task not in skipped_tasks]
    _print_metrics(marts, tasks)
    statuses = [marts.get_task_status(task) for task in tasks]
    for status in statuses:
        console.print(f"{status['task']}: {status['decision']}. {status['reason']}", soft_wrap=True)
    if skipped_tasks:
        console.print(f"Left as they were by --only: {', '.join(task for task in TASKS if task in skipped_tasks)}.")
    for line in notices.describe_dropped_rows(marts):
        console.print(line, soft_wrap=True)
    failed_checks = marts.fetch_rows(
        "from marts.model_health where is_bad and check_name != 'feed' and list_contains(?, task) order by all", tasks
    )
    for warning in [
        *notices.describe_lagging_feeds(marts),
        *(f"{status['task']}: {line}" for status in statuses for line in notices.describe_missing_forecasts(status)),
        *notices.describe_input_problems(marts),
        *(
            f"{check['task']} {check['check_name']} (marts.model_health): "
            + notices.describe_failed_check(marts, check, {})
            for check in failed_checks
        ),
    ]:
        console.print(f"Warning: {warning}", style="yellow", soft_wrap=True)


def _print_metrics(marts: MartReader, tasks: list[str]) -> None:
    period = "test period" + (" (simulated data)" if is_simulated_data(marts.connection) else "")
    table = create_table("task", "method", "flights", period)
    for task in tasks:
        serving_method = marts.get_task_status(task)["serving_method"]
        rows = [
            (method + " (serves)" * (method == serving_method), metrics)
            for method, metrics in marts.get_test_metrics(task).items()
        ]
        overall_metrics = marts.get_test_metrics(task, "all").get(serving_method)
        if overall_metrics and overall_metrics["flights"] > max(metrics["flights"] for _, metrics in rows):
            rows.append((f"{serving_method}, all flights", overall_metrics))
        for label, metrics in rows:
            headlines = TASKS[task].headlines.items()
            formatted_metrics = [
                pattern.format(metrics[name]) for name, pattern in headlines if metrics.get(name) is not None
            ]
            table.add_row(task, label, f"{metrics['flights']:,}", ", ".join(formatted_metrics))
    if table.row_count:
        console.print(table)
