"""Fits one method for one stage, and records what went into it."""

import json
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version as installed_version
from typing import Any

import pandas as pd
import xgboost

from aeromart_ml import artifacts
from aeromart_ml.custom_features import convert_custom_features, infer_custom_types
from aeromart_ml.encoding import compute_typical_flight
from aeromart_ml.registry import Model
from aeromart_ml.rows import drop_outcomes, sample_evenly
from aeromart_ml.settings import TaskSettings
from aeromart_ml.splits import Splits
from aeromart_ml.task import Method, State, Task

#: The number of evenly spaced training flights from which importance and the typical flight are computed.
SAMPLE_SIZE = 1000


@dataclass(frozen=True)
class Version:
    """What the models of one training share."""

    number: int
    reason: str
    fingerprint: str
    splits: Splits
    labelled_flights: int | None

    @classmethod
    def from_model(cls, model: Model) -> Version:
        splits = Splits(model.validation_from, model.test_from)
        return cls(model.version, model.reason, model.fingerprint, splits, model.labelled_flights)


def fit_model(
    task: Task[Any],
    name: str,
    stage: str,
    rows: pd.DataFrame,
    settings: TaskSettings,
    version: Version,
    previous_fit: Model | None,
) -> Model:
    method = task.methods[name]
    custom_types = infer_custom_types(rows, (name for name in settings.custom_features if name in method.features))
    rows = convert_custom_features(custom_types, rows)
    started = time.perf_counter()
    state = method.fit(rows, settings, previous_fit.state if previous_fit else None) | custom_types
    seconds = time.perf_counter() - started
    sample = drop_outcomes(sample_evenly(rows, SAMPLE_SIZE))
    state["typical"] = compute_typical_flight(sample, method.features)
    libraries = {library: installed_version(library) for library in ("aeromart", "numpy", "scikit-learn")}
    return Model(
        model_id=f"{task.name}-{version.number}-{name}-{stage}",
        task=task.name,
        method=name,
        stage=stage,
        version=version.number,
        trained_at=datetime.now(UTC),
        trained_as_of=rows["now_at"].iloc[0].to_pydatetime(),
        period_from=rows["cutoff_at"].min().to_pydatetime(),
        period_to=rows["known_at"].max().to_pydatetime(),
        training_rows=len(rows),
        training_seconds=seconds,
        parameters=json.dumps(state.get("parameters", {}), default=float),
        library_versions=json.dumps({**libraries, "xgboost": xgboost.__version__}),
        importance=_compute_importance(method, state, sample),
        artifact=artifacts.dump(state),
        fingerprint=version.fingerprint,
        reason=version.reason,
        validation_from=version.splits.validation_from,
        test_from=version.splits.test_from,
        labelled_flights=version.labelled_flights,
    )


def _compute_importance(method: Method[Any], state: State, sample: pd.DataFrame) -> list[dict[str, object]]:
    """Each feature's share of the mean absolute contribution, which is comparable between methods."""
    sizes = method.explain(state, sample).drop(columns="base").abs().mean()
    shares = sizes / (sizes.sum() or 1)
    return [{"feature": feature, "importance": share} for feature, share in shares.items()]
