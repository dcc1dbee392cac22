"""Records how a new version compares with the one in service, and reports a version that is held back."""

import pandas as pd
import pyarrow as pa

from aeromart_ml.registry import TIMESTAMP, Model, get_latest_version
from aeromart_ml.settings import TaskSettings
from aeromart_ml.task import SCORE_COLUMNS

#: `ml.<task>_version_scores`, which has two rows for each retraining and flight. SQL computes the metrics from it.
VERSION_SCORES = pa.schema(
    {
        **dict.fromkeys(("new_version", "version"), pa.int64()),
        **dict.fromkeys(("model_id", "flight_id"), pa.string()),
        "cutoff_at": TIMESTAMP,
        **dict.fromkeys((*SCORE_COLUMNS, "actual"), pa.float64()),
        "actual_event": pa.bool_(),
    }
)


def build_version_scores(new_version: int, model: Model, rows: pd.DataFrame, scores: pd.DataFrame) -> pa.Table:
    """Returns the `scores` that `model` gave `rows`, for the comparison that followed the training of `new_version`."""
    frame = scores.reindex(index=rows.index, columns=list(SCORE_COLUMNS)).assign(
        **{name: rows[name] for name in ("flight_id", "cutoff_at", "actual", "actual_event")},
        new_version=new_version,
        version=model.version,
        model_id=model.model_id,
    )
    return pa.Table.from_pandas(frame[VERSION_SCORES.names], preserve_index=False).cast(VERSION_SCORES)


def describe_held_version(task: str, settings: TaskSettings, models: list[Model]) -> str | None:
    """How to promote the latest version, if it has never been in service because of `promoted_version`."""
    latest = get_latest_version(models)
    if settings.pinned_model or not settings.promoted_version or not latest or latest[0].is_accepted:
        return None
    number = latest[0].version
    return f"To serve version {number}, review marts.version_metrics and set {task}.promoted_version to {number}."
