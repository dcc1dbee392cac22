"""Builds the report's section on `study.backtest_metrics`, which `aeromart backtest` writes."""

from itertools import cycle

from aeromart.report.blocks import Block, Chart, Row, Table, create_table, format_date_range, label_with_period
from aeromart.report.charts import METHOD_COLOURS, PALETTE, create_chart, create_line_trace, group_rows
from aeromart.report.marts import MartReader
from aeromart.tasks import TASKS


def create_backtest_blocks(marts: MartReader) -> list[Block]:
    """A chart and a table of the error metric for each task that has folds."""
    if not marts.fetch_rows("from duckdb_tables() where schema_name = 'study' and table_name = 'backtest_metrics'"):
        return []
    blocks: list[Block] = []
    for name, task in TASKS.items():
        rows = marts.fetch_rows(
            """select method, fold, test_from::date as first_on, test_to::date as last_on, value, flights,
                value = min(value) over (partition by fold) as is_best
            from study.backtest_metrics where task = ? and metric = ? and isfinite(value) order by fold, method""",
            name,
            task.error_metric,
        )
        if rows:
            label = f"Mean absolute error ({task.unit})" if task.error_metric == "mae" else "Brier score"
            period = f"Test periods, {format_date_range(rows[0]['first_on'], rows[-1]['last_on'])}"
            chart, table = _plot_folds(task.title, label, rows), _summarise_methods(task.title, label, rows)
            blocks += label_with_period(period, chart, table)
    return blocks


def _plot_folds(title: str, label: str, rows: list[Row]) -> Chart:
    other_colours = cycle(PALETTE)
    traces = [
        create_line_trace(method_rows, "fold", "value", method, METHOD_COLOURS.get(method) or next(other_colours))
        for method, method_rows in group_rows(rows, "method").items()
    ]
    return create_chart(
        f"{title}, fold by fold",
        "Lower is better. Each fold's models were trained on the flights before it.",
        traces,
        "Fold",
        label,
        xaxis={"dtick": 1},
        yaxis={"rangemode": "tozero"},
    )


def _summarise_methods(title: str, label: str, rows: list[Row]) -> Table:
    summaries = [
        {
            "method": method,
            "mean": sum(row["value"] for row in folds) / len(folds),
            "worst": max(row["value"] for row in folds),
            "wins": f"{sum(row['is_best'] for row in folds)} of {len(folds)}",
            "flights": sum(row["flights"] for row in folds),
        }
        for method, folds in group_rows(rows, "method").items()
    ]
    pattern = "{:,.0f}" if max(row["value"] for row in rows) >= 100 else "{:#.3g}"
    columns = {
        "method": ("Method", "{}"),
        "mean": ("Mean of folds", pattern),
        "worst": ("Worst fold", pattern),
        "wins": ("Best in", "{}"),
        "flights": ("Flights", "{:,}"),
    }
    summaries.sort(key=lambda summary: summary["mean"])
    return create_table(f"{title}, over all folds", f"{label}.", summaries, columns, "flights")
