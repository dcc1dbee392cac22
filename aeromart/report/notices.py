"""Builds the warning messages that the build summary and the report share."""

from aeromart.formatting import format_age, format_timestamp
from aeromart.report.blocks import Row, format_date_range
from aeromart.report.marts import MartReader
from aeromart.tasks import TASKS

#: Problem files beyond this number are only counted.
MAX_LISTED_FILES = 10


def describe_lagging_feeds(marts: MartReader) -> list[str]:
    trained_names = {row["task"] for row in marts.fetch_rows("select task from marts.task_status where is_trained")}
    tasks = {name: task for name, task in TASKS.items() if name in trained_names}
    lines = []
    query = "select input_table, clock_at, now_at from marts.build_info where is_behind order by 1"
    for feed in marts.fetch_rows(query):
        table = feed["input_table"]
        watermark_tasks = [name for name, task in tasks.items() if table == task.primary_input]
        stale_tasks = [name for name in tasks if name not in watermark_tasks and table in tasks[name].monitored_inputs]
        effect = "".join(
            f" {' and '.join(tasks[name].title for name in names).capitalize()} forecasts {description}."
            for names, description in ((watermark_tasks, "are as of then"), (stale_tasks, "know nothing later of it"))
            if names
        )
        lines.append(
            f"{table} is {format_age(feed['now_at'] - feed['clock_at'])} behind: it is complete up "
            f"to {format_timestamp(feed['clock_at'])}.{effect}"
        )
    return lines


def describe_missing_forecasts(status: Row) -> list[str]:
    """Returns a warning if `status`, a row of `marts.task_status`, has live flights without a forecast."""
    if not status["unforecast_flights"]:
        return []
    return [f"{status['unforecast_flights']:,} live flights have no forecast. {status['unforecast_reason']}"]


def describe_dropped_rows(marts: MartReader) -> list[str]:
    """Returns the counts of overlapping and filtered rows for each input table. These are not errors."""
    descriptions = {"rows_overlapping": "also in an earlier file", "rows_filtered": "filtered out"}
    lines = []
    for row in marts.fetch_rows("from marts.input_tables order by input_table"):
        if counts := [f"{row[column]:,} {description}" for column, description in descriptions.items() if row[column]]:
            lines.append(f"{row['input_table']}: {row['rows_read']:,} rows read, {', '.join(counts)}.")
    return lines


def describe_input_problems(marts: MartReader) -> list[str]:
    files = marts.fetch_rows("select source_file, reason from marts.input_problems where refused = 'file' order by all")
    lines = [f"{file['source_file']}: {file['reason']}" for file in files[:MAX_LISTED_FILES]]
    if len(files) > MAX_LISTED_FILES:
        lines.append(f"{len(files) - MAX_LISTED_FILES:,} more notes on files (marts.input_problems).")
    for row in marts.fetch_rows("from marts.input_tables order by input_table"):
        if row["rows_refused"] or row["values_refused"]:
            lines.append(
                f"{row['input_table']}: rejected rows {row['rows_refused']:,} of {row['rows_read']:,}, "
                f"rejected values {row['values_refused']:,} (marts.input_problems)."
            )
        if row["rows_matched_pct"] == 0:
            lines.append(f"{row['input_table']}: no row matches a flight (marts.input_tables).")
    return lines


def describe_sample(check: Row) -> str:
    week = check["week_on"]
    return f"over {check['flights']:,} flights" + (f" in the week from {format_date_range(week, week)}" if week else "")


def describe_failed_check(marts: MartReader, check: Row, labels: dict[str, str]) -> str:
    """Describes `check`, a failed row of `marts.model_health`. `labels` maps feature names to display names."""
    if check["check_name"] == "feed":
        return f"{check['measure'].partition(': ')[0]}, which is further behind than usual."
    if check["check_name"] != "drift":
        return (
            f"The {check['measure']} was {check['value_pct']:.1f}%, above the limit of {check['threshold_pct']:.1f}%, "
            f"{describe_sample(check)}."
        )
    drifted = marts.fetch_rows(
        "select feature from marts.feature_drift where task = ? and is_drifted order by importance desc, 1 limit 3",
        check["task"],
    )
    names = ", ".join(labels.get(str(row["feature"]), str(row["feature"])) for row in drifted)
    return f"Recent flights differ from training, most notably in {names}."
