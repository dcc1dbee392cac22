"""The bodies of each task's dbt Python models. They pass tables between DuckDB and `aeromart_ml`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from threading import Lock
from typing import Any

import pyarrow as pa
from duckdb import ColumnExpression, ConstantExpression, DuckDBPyConnection, DuckDBPyRelation, Expression

from aeromart.warehouse.connection import has_table, read_build_settings, write_table
from aeromart.warehouse.custom_features import LeakageGuard, check_feature_names, extract_custom_feature
from aeromart_ml import pipeline
from aeromart_ml.custom_features import JSON_COLUMN
from aeromart_ml.requests import REQUEST_KEY, RequestSet, to_frame
from aeromart_ml.splits import Splits

#: Features are read and scored this many requests at a time.
BATCH_SIZE = 100_000

_TRAINING_LOCK = Lock()


@contextmanager
def _acquire_training_lock() -> Iterator[None]:
    """Training and scoring use every core, so running two tasks at once would only add up their memory."""
    with _TRAINING_LOCK:
        yield
        pa.default_memory_pool().release_unused()


def load_task_state(session: DuckDBPyConnection, task: str) -> pipeline.TaskState:
    registry, calibration = (
        session.sql(f"from ml.{table}").to_arrow_table() if has_table(session, "ml", table) else None
        for table in (f"{task}_registry", f"{task}_calibration")
    )
    return pipeline.TaskState(task, read_build_settings(session), registry, calibration)


def read_requests(
    session: DuckDBPyConnection,
    state: pipeline.TaskState,
    features: DuckDBPyRelation,
    outcomes: DuckDBPyRelation,
    training_splits: Sequence[str] = ("validation",),
) -> RequestSet:
    """Reads the requests of the flights in `outcomes`.

    Every flight has features for every request type. Revisions are used only in the test split, and training requests
    only in `training_splits`.
    """
    features = features.set_alias("features")

    def select_feature(name: str) -> Expression:
        if name not in state.settings.custom_features:
            return ColumnExpression("features", name)
        return extract_custom_feature(ColumnExpression("features", JSON_COLUMN), name)

    def read_features(keys: pa.Table, names: Sequence[str]) -> pa.RecordBatchReader:
        has_same_key = " and ".join(f"keys.{name} is not distinct from features.{name}" for name in REQUEST_KEY)
        joined = features.join(session.from_arrow(keys).set_alias("keys"), has_same_key)
        return joined.select(ColumnExpression("row_index"), *map(select_feature, names)).to_arrow_reader(BATCH_SIZE)

    context = [*state.task.context, *(name for name in features.columns if name.startswith("actual_"))]
    added = [name for name in dict.fromkeys([*REQUEST_KEY, *context]) if name not in outcomes.columns]
    is_used = f"""case request_type when 'revision' then split = 'test'
        when 'training' then split in {list(training_splits)} else true end"""
    requests = outcomes.set_alias("outcomes").join(features.select("flight_id", *added).set_alias("added"), "flight_id")
    return RequestSet(requests.filter(is_used).to_arrow_table(), read_features)


@_acquire_training_lock()
def train_task(
    session: DuckDBPyConnection,
    task: str,
    features: DuckDBPyRelation,
    labels: DuckDBPyRelation,
    input_changes: DuckDBPyRelation,
    windows: DuckDBPyRelation,
    guard: LeakageGuard | None = None,
) -> pa.Table:
    state, window = load_task_state(session, task), _fetch_row(windows.filter(f"task = '{task}'"))
    check_feature_names(state, features.columns, labels.columns)

    def read_training_requests(splits: Splits) -> RequestSet:
        # The guard gets all labels, because it compares flown flights with open ones.
        fold_labels = _select_fold(state, labels, "not is_live")
        outcomes = pa.Table.from_pandas(splits.assign(to_frame(fold_labels.to_arrow_table())))
        requests = read_requests(session, state, features, session.from_arrow(outcomes), ("train", "validation"))
        if state.settings.custom_features:
            assert guard, f"{task}_training passes no LeakageGuard, which custom features need"
            guard.check_task(state, labels, requests)
        return requests

    status, registry, version_scores = pipeline.train_models(
        state,
        labels.select("cutoff_at", "known_at", "now_at", "actual", "actual_event", "is_live").to_arrow_table(),
        input_changes.filter(f"input_table in {window.get('feature_input_tables', [])}").to_arrow_table(),
        read_training_requests,
    )
    if registry is not None:
        # Even if this run stops here, the next one must score every flight with the new models.
        session.execute("delete from ml.incremental_state where model_name = ?", [f"{task}_scores"])
        write_table(session, f"ml.{task}_registry", registry)
    _append_rows(session, f"{task}_version_scores", version_scores)
    changed_from = _find_first_stale_score(session, task, labels, window.get("recompute_from", pipeline.EARLIEST))
    if changed_from < pipeline.NO_CHANGE:
        changed_from = pipeline.find_rescoring_start(state, changed_from, status["validation_from"])
    status["recompute_from"] = changed_from
    status["changes_detected_at"] = window.get("changes_detected_at")
    return pa.Table.from_pylist([status], pipeline.STATUS)


def _append_rows(session: DuckDBPyConnection, table: str, rows: pa.Table) -> None:
    """Creates or replaces `ml.<table>`, because a build on Spark copies back only such tables."""
    if not has_table(session, "ml", table):
        write_table(session, f"ml.{table}", rows)
    elif rows.num_rows:
        stored = session.sql(f"from ml.{table}").to_arrow_table().cast(rows.schema)
        write_table(session, f"ml.{table}", pa.concat_tables([stored, rows]))


def _find_first_stale_score(
    session: DuckDBPyConnection, task: str, labels: DuckDBPyRelation, recompute_from: datetime
) -> datetime:
    """The task's `recompute_from`, or the cut-off of an earlier flight that was scored as live and no longer is."""
    if not session.execute("from ml.incremental_state where model_name = ?", [f"{task}_scores"]).fetchall():
        return pipeline.EARLIEST
    scored_as_live = session.sql(f"select flight_id from ml.{task}_scores where is_live").set_alias("scored")
    finished = labels.filter("not is_live").set_alias("finished").join(scored_as_live, "flight_id", "semi")
    return min(recompute_from, _fetch_row(finished.aggregate("min(cutoff_at) as first"))["first"] or recompute_from)


@_acquire_training_lock()
def score_task(
    session: DuckDBPyConnection,
    task: str,
    features: DuckDBPyRelation,
    outcomes: DuckDBPyRelation,
    training: DuckDBPyRelation,
) -> pa.Table:
    state, recompute_from, pending = load_task_state(session, task), _fetch_row(training)["recompute_from"], None
    start, cutoff_at = ConstantExpression(recompute_from), ColumnExpression("cutoff_at")
    is_recomputed = (cutoff_at >= start) | cutoff_at.isnull()
    outcomes = _select_fold(state, outcomes, "split in ('validation', 'test')")
    if recompute_from > pipeline.EARLIEST:
        finished = outcomes.filter("split in ('validation', 'test')").filter(
            (cutoff_at < start) & (ColumnExpression("known_at") > start)
        )
        stored = session.sql(f"select * exclude (cutoff_at, is_live, explains, contributions) from ml.{task}_scores")
        pending = finished.set_alias("finished").join(stored.set_alias("stored"), "flight_id").to_arrow_table()
    requests = read_requests(session, state, features.filter(is_recomputed), outcomes.filter(is_recomputed))
    scores, checkpoints = pipeline.compute_scores(state, recompute_from, requests, pending)
    write_table(session, f"ml.{task}_calibration", checkpoints)
    return scores


def _select_fold(state: pipeline.TaskState, flights: DuckDBPyRelation, condition: str) -> DuckDBPyRelation:
    """In a backtest, selects the `flights` up to the fold's end that meet `condition`. Otherwise selects all."""
    if state.fold_end_at is None:
        return flights
    return flights.filter(ColumnExpression("cutoff_at") <= ConstantExpression(state.fold_end_at)).filter(condition)


def _fetch_row(relation: DuckDBPyRelation) -> dict[str, Any]:
    """The relation's one row. Under `dbt run --empty` it has none, and the result is empty."""
    return next(iter(relation.to_arrow_table().to_pylist()), {})
