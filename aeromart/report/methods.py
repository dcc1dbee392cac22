"""Builds the parts that every task's section shares: scope, method comparison, weekly error and feature importance."""

from dataclasses import replace

from aeromart.formatting import format_column_name, read_feature_labels
from aeromart.report.blocks import Cell, Chart, Columns, Row, Section, Table, drop_small_samples, format_with_pattern
from aeromart.report.charts import (
    METHOD_COLOURS,
    create_chart,
    create_date_axis,
    create_method_traces,
    create_ranking_chart,
    create_reference_line,
    get_method_colour,
)
from aeromart.report.marts import MartReader
from aeromart.report.study import create_study_blocks

MAX_FEATURES = 8
#: A week with less than this fraction of the busiest week's flights is a partial week at the start or end of the
#: period.
MIN_WEEK_FRACTION = 0.3


def create_section(marts: MartReader, task: str, title: str, question: str, noun: str) -> Section:
    """Creates a section with no tiles or blocks. `noun` is the task's term for flights, such as "arrivals"."""
    status = marts.get_task_status(task)
    serving_method, metrics_by_method = status["serving_method"], marts.get_test_metrics(task)
    test_metrics = metrics_by_method.get(serving_method)
    if not status["is_trained"]:
        scope = f"No model. {status['reason']}"
    elif not test_metrics:
        scope = f"The {serving_method} method serves. The test period has too few {noun} to evaluate it."
    else:
        scope = f"The {serving_method} method on {test_metrics['flights']:,} test {noun} that it had not seen."
        scope += "" if drop_small_samples([test_metrics]) else " That is too few to draw conclusions from."
    period, study = marts.describe_period(task, "test"), create_study_blocks(marts, task)
    return Section(task, title, question, scope, serving_method, metrics_by_method, period=period, study=study)


def create_comparison_table(section: Section, note: str, metric_formats: Columns) -> Table:
    """Creates a table with one column per method, and one row per metric of `metric_formats` that has a value."""
    headers = [
        Cell(
            method,
            method=method if method in METHOD_COLOURS else "custom",
            tag="serves" if method == section.serving_method else "",
        )
        for method in section.metrics_by_method
    ]
    rows = []
    for metric, (label, pattern) in metric_formats.items():
        values = [metrics.get(metric) for metrics in section.metrics_by_method.values()]
        if any(value is not None for value in values):
            rows.append([Cell(label), *(Cell(format_with_pattern(value, pattern)) for value in values)])
    return Table("The methods side by side", note, [Cell("Measure"), *headers], rows)


def plot_weekly_error(marts: MartReader, task: str, unit: str) -> Chart:
    rows = marts.fetch_rows(
        """select method, segment::date as week, weighted_avg(value, flights) as value, sum(flights) as flights
        from marts.model_metrics
        where task = ? and split in ('validation', 'test') and segment_kind = 'week' and metric = 'mae'
        group by method, segment qualify sum(flights) >= ? * max(sum(flights)) over () order by segment""",
        task,
        MIN_WEEK_FRACTION,
    )
    rows = drop_small_samples(rows)
    chart = create_chart(
        "Error week by week",
        "Lower is better. Weeks with few flights are left out.",
        create_method_traces(rows, "week", "value"),
        "Week beginning (UTC)",
        f"Mean absolute error ({unit})",
        xaxis=create_date_axis(rows, "week"),
        yaxis={"rangemode": "tozero"},
    )
    return replace(chart, period=marts.describe_period(task, "validation", "test"))


def plot_feature_importance(marts: MartReader, task: str) -> Chart:
    rows = marts.fetch_rows(
        """select method, feature, 100 * importance as value from marts.feature_importance
        where task = ? and is_serving and importance > 0 order by importance desc, feature limit ?""",
        task,
        MAX_FEATURES,
    )
    labels = read_feature_labels(marts.connection, task)
    chart = create_ranking_chart(
        "What the model leans on",
        "The serving model's main features. They explain its forecasts, and need not be causes.",
        [{**row, "label": labels.get(row["feature"]) or format_column_name(row["feature"])} for row in rows],
        "Share of contributions (%)",
        [get_method_colour(row["method"]) for row in rows],
    )
    return replace(chart, period="Over a sample of the flights that it was trained on")


def plot_calibration(note: str, bands: list[Row], event: str) -> Chart:
    """Plots observed against forecast rates. Each band has the keys `method`, `forecast_pct` and `observed_pct`."""
    axis_max = max((band[key] for band in bands for key in ("forecast_pct", "observed_pct")), default=0)
    diagonal = create_reference_line([0, axis_max], [0, axis_max], "perfect")
    traces = [diagonal, *create_method_traces(bands, "forecast_pct", "observed_pct")]
    x_title = f"Forecast chance of {event} (%)"
    return create_chart("Can the chances be trusted?", note, traces, x_title, "Observed share (%)")
