"""Reads a warehouse's status from its marts, its live file and the monitoring state."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import duckdb
from pydantic import BaseModel

from aeromart.formatting import format_age, format_timestamp
from aeromart.live.files import get_live_file
from aeromart.monitoring.problems import list_check_problems, list_command_problems, list_file_problems
from aeromart.monitoring.staleness import MOVEMENT_FEEDS, compute_max_age, read_thresholds
from aeromart.monitoring.state import BuildRecord, Problem, State, WatchRecord, get_current_time
from aeromart.quoting import quote_literal
from aeromart_ml.errors import UserError

Row = dict[str, Any]

_WATERMARKS_QUERY = "select input_table, clock_at from {}.marts.build_info where clock_at is not null"
_MODELS_QUERY = """
    select status.task, serving_method, serving_model_id, trained_at, decision
    from built.marts.task_status as status left join built.marts.models on serving_model_id = model_id
    order by status.task"""
_CHECKS_QUERY = """
    select task, check_name, measure, week_on, value_pct, threshold_pct, is_bad, flights
    from built.marts.model_health order by task, check_name, week_on, measure"""
_REJECTED_FILES_QUERY = """
    select source_file, min(reason) as reason, bool_or(input_table = 'recorder') as is_recorder
    from built.marts.input_problems where refused = 'file' and source_file is not null group by all order by all"""
_NEXT_DEPARTURE_QUERY = """
    select min(scheduled_departure_at) as next_departure_at from live.marts.flight_outlook
    where scheduled_departure_at > ? and is_cancelled is not true and is_withdrawn is not true"""


class FeedStatus(BaseModel):
    input_table: str
    watermark_at: datetime
    age_h: float
    max_age_h: float
    is_stale: bool


class Status(BaseModel):
    """The output of `aeromart status --json`."""

    warehouse: Path
    checked_at: datetime
    is_ok: bool = False
    #: The modification time of the warehouse file.
    published_at: datetime | None = None
    last_build: BuildRecord | None
    running_build_started_at: datetime | None
    watch: WatchRecord | None
    #: Why the feeds, models and checks could not be evaluated.
    error: str | None = None
    feeds: list[FeedStatus] = []
    models: list[Row] = []
    checks: list[Row] = []
    problems: list[Problem]
    undelivered_alerts: list[str]


def read_status(warehouse: Path, state: State) -> Status:
    status = Status(
        warehouse=warehouse,
        checked_at=get_current_time(),
        problems=list(list_command_problems(state)),
        **state.model_dump(include={"last_build", "running_build_started_at", "watch", "undelivered_alerts"}),
    )
    try:
        _read_marts(status, state)
    except UserError as error:
        status.error = str(error)
    except duckdb.CatalogException:
        status.error = f"{warehouse} has not been built by aeromart. Run `aeromart build` first."
    except duckdb.Error as error:
        status.error = f"{warehouse} cannot be read. {str(error).splitlines()[0]}"
    # A file that was rejected in a successful build may only be a note beside the data.
    status.is_ok = not status.error and all(problem.kind == "file" for problem in status.problems)
    return status


def _read_marts(status: Status, state: State) -> None:
    if not status.warehouse.is_file():
        raise UserError(f"There is no warehouse at {status.warehouse}. Run `aeromart build`.")
    status.published_at = datetime.fromtimestamp(status.warehouse.stat().st_mtime, UTC)
    # `duckdb.connect(path)` shares one instance per path within a process. Called here in a background thread, it could
    # make a watch read a warehouse that a build has just replaced.
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as connection:
        connection.execute(f"set TimeZone = 'UTC'; attach {quote_literal(status.warehouse)} as built (read_only)")
        status.models = _fetch_rows(connection, _MODELS_QUERY)
        status.checks = _fetch_rows(connection, _CHECKS_QUERY)
        rejected_files = _fetch_rows(connection, _REJECTED_FILES_QUERY)
        status.feeds = list(_read_feeds(connection, status, state))
    status.problems += [
        *(_describe_stale_feed(feed) for feed in status.feeds if feed.is_stale),
        *list_check_problems(status.checks),
        *list_file_problems(rejected_files, state),
    ]


def _read_feeds(connection: duckdb.DuckDBPyConnection, status: Status, state: State) -> Iterator[FeedStatus]:
    rows, live_file = _fetch_rows(connection, _WATERMARKS_QUERY.format("built")), get_live_file(status.warehouse)
    if is_watched := state.watch is not None and live_file.exists():
        connection.execute(f"attach {quote_literal(live_file)} as live (read_only)")
        rows += _fetch_rows(connection, _WATERMARKS_QUERY.format("live"))
    alerted_watermarks = {problem.subject: problem.watermark_at for problem in state.alerted_problems}
    for feed, max_age in read_thresholds().items():
        watermark_at = max((row["clock_at"] for row in rows if row["input_table"] == feed), default=None)
        if watermark_at is None:
            continue
        # After an alert no allowance applies until the feed advances, so stopping a watch does not resolve it.
        if watermark_at != alerted_watermarks.get(feed):
            next_departure_at = None
            if is_watched and feed in MOVEMENT_FEEDS:
                next_departure_at = _fetch_rows(connection, _NEXT_DEPARTURE_QUERY, watermark_at)[0]["next_departure_at"]
            max_age = compute_max_age(max_age, watermark_at, is_watched=is_watched, next_departure_at=next_departure_at)
        age, hour = status.checked_at - watermark_at, timedelta(hours=1)
        yield FeedStatus(
            input_table=feed,
            watermark_at=watermark_at,
            age_h=round(age / hour, 2),
            max_age_h=round(max_age / hour, 2),
            is_stale=age > max_age,
        )


def _describe_stale_feed(feed: FeedStatus) -> Problem:
    return Problem(
        kind="feed",
        subject=feed.input_table,
        message=f"The feed {feed.input_table} is stale: it is complete up to {format_timestamp(feed.watermark_at)}, "
        f"{format_age(timedelta(hours=feed.age_h))} ago. The limit is {feed.max_age_h:g} h.",
        resolution=f"The feed {feed.input_table} is no longer stale.",
        watermark_at=feed.watermark_at,
    )


def _fetch_rows(connection: duckdb.DuckDBPyConnection, query: str, *parameters: object) -> list[Row]:
    rows: list[Row] = connection.sql(query, params=parameters).to_arrow_table().to_pylist()
    return rows
