"""Tables and charts of the long-landing warning's accuracy, by threshold and by height."""

import math

from aeromart.report.blocks import Cell, Chart, Row, Table, create_table
from aeromart.report.charts import (
    FOREGROUND,
    RED,
    create_chart,
    create_line_trace,
    create_reference_line,
    create_scatter_trace,
    get_method_colour,
)
from aeromart.report.marts import MartReader
from aeromart.report.methods import plot_calibration

SUPPRESSED_MESSAGE = "Withheld: with the other figures here, it would give away fewer than ten landings."


def create_warning_blocks(
    marts: MartReader, serving_metrics: Row, serving_method: str, threshold: float
) -> list[Chart | Table]:
    return [
        _plot_threshold_curve(marts, serving_metrics, serving_method, threshold),
        _create_confusion_matrix(serving_metrics),
        _create_warning_height_table(marts),
        _plot_landing_calibration(marts),
    ]


def _plot_threshold_curve(marts: MartReader, serving_metrics: Row, serving_method: str, threshold: float) -> Chart:
    rows = marts.fetch_rows(
        "select 100 * threshold as threshold_pct, precision_pct, recall_pct from marts.landing_threshold_curve"
    )
    threshold_pct, name = 100 * threshold, f"in use, {threshold:.0%}"
    if serving_metrics.get("recall_pct") is None:
        threshold_trace = create_reference_line([threshold_pct] * 2, [0, 100], name)
    else:
        rows = [row for row in rows if not math.isclose(row["threshold_pct"], threshold_pct)]
        point = {"precision_pct": None, **serving_metrics, "threshold_pct": threshold_pct}
        rows.append(point)
        ring = {"size": 15, "symbol": "circle-open", "line": {"width": 2.5}}
        threshold_trace = create_scatter_trace([point], "threshold_pct", "recall_pct", name, RED, **ring)
    rows.sort(key=lambda row: row["threshold_pct"])
    max_threshold_pct = rows[-1]["threshold_pct"] if rows else 0
    traces = [
        create_reference_line([0, max_threshold_pct], [serving_metrics.get("base_rate_pct")] * 2, "base rate"),
        create_line_trace(
            rows, "threshold_pct", "recall_pct", "long landings caught", get_method_colour(serving_method)
        ),
        create_line_trace(rows, "threshold_pct", "precision_pct", "warnings that were right", FOREGROUND),
        threshold_trace,
    ]
    return create_chart(
        "Choosing when to warn",
        "A lower threshold catches more long landings, and more of its warnings are false.",
        traces if len(rows) > 1 else [],
        "Warn from this chance (%)",
        "Share (%)",
        yaxis={"range": [0, 104]},
    )


def _create_confusion_matrix(serving_metrics: Row) -> Table:
    def create_cell(name: str, tag: str) -> Cell:
        return Cell(f"{serving_metrics[name]:,.0f}", "good" if name.startswith("true") else "bad", tag=tag)

    title = "Warnings against outcomes"
    if "true_positives" not in serving_metrics:
        headers = [Cell("At the threshold in use")]
        return Table(title, "marts.model_metrics has it.", headers, [[Cell(SUPPRESSED_MESSAGE)]])
    long_cells = [create_cell("true_positives", "caught"), create_cell("false_negatives", "missed")]
    normal_cells = [create_cell("false_positives", "false alarm"), create_cell("true_negatives", "rightly quiet")]
    rows = [[Cell("Landed long"), *long_cells], [Cell("Landed normally"), *normal_cells]]
    headers = [Cell("Landings"), Cell("Warned"), Cell("Not warned")]
    return Table(title, "At the threshold in use.", headers, rows, is_grid=True)


def _create_warning_height_table(marts: MartReader) -> Table:
    rows = marts.fetch_rows(
        """select *, format('{:.0f} to {:.0f}', brier_skill_lower_pct, brier_skill_upper_pct) as interval,
            case when landings is null then 'withheld' when is_worth_having then 'yes' else 'no' end as is_useful
        from marts.landing_warning_heights order by height_ft"""
    )
    columns = {
        "height_ft": ("Warning from", "{} ft"),
        "notice_s": ("Before 50 ft (s)", "{:.0f}"),
        "auc": ("AUC", "{:.2f}"),
        "brier_skill_pct": ("Skill (%)", "{:.0f}"),
        "interval": ("95% interval", "{}"),
        "is_useful": ("Worth having", "{}"),
    }
    note = (
        "Skill is how much lower the aeromart method's Brier score is than the baseline's. A height is worth having "
        "while its skill is surely above zero and at least half of that from 50 ft."
    )
    return create_table("How early to warn", note, rows if len(rows) > 1 else [], columns, count_key="landings")


def _plot_landing_calibration(marts: MartReader) -> Chart:
    bands = marts.fetch_rows(
        """select method, forecast_rate_pct as forecast_pct, observed_rate_pct as observed_pct
        from marts.landing_calibration order by probability_from"""
    )
    note = "Of landings given a 30% chance, 30% should be long. Bands with few landings are pooled."
    return plot_calibration(note, bands if len(bands) > 1 else [], "landing long")
