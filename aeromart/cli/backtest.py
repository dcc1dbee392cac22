from typing import Annotated

import typer

from aeromart.cli.arguments import DEFAULT_WAREHOUSE, DataDir, TaskName, Warehouse

#: Each fold trains every method twice, so more would run for hours.
MAX_FOLDS = 50


def run_command(
    data_dir: DataDir,
    folds: Annotated[int, typer.Option(metavar="N", min=1, max=MAX_FOLDS, help="The number of test periods.")] = 5,
    only: Annotated[TaskName | None, typer.Option(help="Backtest this task only.")] = None,
    warehouse: Warehouse = DEFAULT_WAREHOUSE,
) -> None:
    """Train and test every method on successive periods, and store the metrics in `study.backtest_metrics`."""
    from aeromart.formatting import format_value
    from aeromart.inputs.config.settings import read_settings
    from aeromart.tasks import TASKS
    from aeromart.terminal import console
    from aeromart.warehouse.backtest import run_backtest

    with console.status("Backtesting"):
        for result in run_backtest(data_dir, warehouse, folds, only and only.value):
            fold, metric = result.fold, TASKS[result.fold.task].error_metric
            rows = [row for row in result.metrics.to_pylist() if row["metric"] == metric]
            outcome = f"Skipped. {result.reason}"
            if rows:
                label = f"MAE in {TASKS[fold.task].unit}" if metric == "mae" else metric.capitalize()
                values = ", ".join(f"{row['method']} {format_value(row['value'])}" for row in rows)
                outcome = f"{max(row['flights'] for row in rows):,} flights. {label}: {values}"
            period = f"{fold.test_from:%Y-%m-%d} to {fold.test_to:%Y-%m-%d}"
            console.print(format_value(f"{fold.task}, fold {fold.number}, {period}: {outcome}"), soft_wrap=True)
    notice = " These figures come from simulated data." * read_settings(data_dir).is_simulated
    console.print(f"Stored in study.backtest_metrics of {warehouse}.{notice}", soft_wrap=True)
