"""Scores requests with each method, using for each request a model that was not trained on its flight."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from aeromart_ml.contributions import CONTRIBUTIONS, compute_contributions
from aeromart_ml.custom_features import convert_custom_features
from aeromart_ml.registry import STAGES, TIMESTAMP, Model
from aeromart_ml.replay import Checkpoint, StatesByDay, replay_calibration
from aeromart_ml.requests import REQUEST_KEY, RequestSet
from aeromart_ml.rows import drop_outcomes
from aeromart_ml.settings import TaskSettings
from aeromart_ml.task import SCORE_COLUMNS, Task

#: Text with few distinct values, each stored once.
CATEGORY = pa.dictionary(pa.int32(), pa.string())
EXTRA_TYPES = {"string": CATEGORY, "double": pa.float64(), "boolean": pa.bool_()}


def score_requests(
    task: Task[Any],
    requests: RequestSet,
    models: list[Model],
    settings: TaskSettings,
    methods: Sequence[str],
    checkpoints: Mapping[str, Checkpoint],
    *,
    with_contributions: bool,
) -> tuple[pa.Table, dict[str, StatesByDay]]:
    """Returns the rows of `<task>_scores`, one a request and method, and each method's latest calibration states."""
    schema = pa.schema(
        {
            "flight_id": pa.large_string(),
            **dict.fromkeys(("as_of_at", "cutoff_at"), TIMESTAMP),
            **dict.fromkeys(("request_type", "method", "model_id"), CATEGORY),
            **dict.fromkeys(("is_serving", "is_live"), pa.bool_()),
            **dict.fromkeys(SCORE_COLUMNS, pa.float64()),
            **{name: EXTRA_TYPES[type_name] for name, type_name in task.extras.items()},
            "explains": CATEGORY,
            "contributions": CONTRIBUTIONS,
        }
    )
    tables, states, rows = [_to_table(pd.DataFrame(), schema)], {}, requests.rows
    serving = next((model for model in models if model.is_serving), None)
    if serving is None:
        return tables[0], {}
    for name in methods:
        fits = {model.stage: model for model in models if model.is_in_use and model.method == name}
        fits["live"] = serving if name == serving.method else fits["test"]
        scores, states[name] = score_method(task, name, requests, rows, fits, settings, checkpoints.get(name))
        if scores.empty:
            continue
        keys = {column: rows[column] for column in (*REQUEST_KEY, "cutoff_at")}
        scores = scores.assign(**keys, method=name, is_serving=name == serving.method, is_live=rows["split"] == "live")
        explanations = {}
        if with_contributions and name == serving.method:
            method = task.methods[name]
            contributions = compute_contributions(method, requests, scores, [m for m in models if m.method == name])
            explains = pc.if_else(contributions.is_valid(), method.explained_column, None)
            explanations = {"explains": explains.cast(CATEGORY), "contributions": contributions}
        tables.append(_to_table(scores, schema, **explanations))
    return pa.concat_tables(tables), states


def _to_table(scores: pd.DataFrame, schema: pa.Schema, **arrays: pa.Array) -> pa.Table:
    """Columns of `schema` that are in neither `scores` nor `arrays` are null."""
    for field in schema:
        if field.name in scores:
            column = scores[field.name]
            arrays[field.name] = pa.array(column.astype("str") if field.type == CATEGORY else column).cast(field.type)
    return pa.table([arrays.get(field.name, pa.nulls(len(scores), field.type)) for field in schema], schema=schema)


def score_method(
    task: Task[Any],
    name: str,
    requests: RequestSet,
    rows: pd.DataFrame,
    fits: dict[str, Model],
    settings: TaskSettings,
    checkpoint: Checkpoint | None = None,
) -> tuple[pd.DataFrame, StatesByDay]:
    """Returns one method's calibrated scores and their `model_id`, for those `rows` that `fits` may score."""
    method = task.methods[name]
    rows = rows[rows["request_type"].isin(method.scored_request_types)]
    model_id_type = pd.CategoricalDtype(sorted({model.model_id for model in fits.values()}))
    parts = []
    for batch in requests.iterate_batches(rows, method.features):
        for stage, model in fits.items():
            selected = batch[_is_scored_by(model, stage, batch)]
            if not selected.empty:
                selected = convert_custom_features(model.state, selected)
                raw = method.predict(model.state, drop_outcomes(selected))
                model_id = pd.Series(model.model_id, selected.index, model_id_type)
                parts.append(raw.join(method.annotate(model.state, selected)).assign(model_id=model_id))
    if not parts:
        return pd.DataFrame(columns=[*SCORE_COLUMNS, "model_id"], dtype=float), {}
    scores = pd.concat(parts)
    parts.clear()
    scores = scores.sort_index()
    rows = rows if len(rows) == len(scores) else rows.loc[scores.index]
    calibration = task.create_calibration(name, settings, next(iter(fits.values())).review)
    return replay_calibration(calibration, rows, scores, checkpoint) if calibration else (scores, {})


def _is_scored_by(model: Model, stage: str, rows: pd.DataFrame) -> pd.Series[bool]:
    """Training flights, and unlabelled ones before the test period, are scored by the validation stage's model."""
    is_live = rows["split"] == "live"
    stage_indices = np.select([is_live, rows["cutoff_at"] >= rows["test_from"]], [2, 1], 0)
    # After --as-of has moved back, a pinned model may have been trained on outcomes later than the flight.
    is_seen = rows["split"].isin(STAGES) & (rows["cutoff_at"].where(~is_live, rows["now_at"]) < model.period_to)
    return ~is_seen & pd.Series(stage_indices, rows.index).eq(STAGES.index(stage))
