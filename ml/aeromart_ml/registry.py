"""The history of a task's models, and how it is stored as a table."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import lru_cache
from importlib.metadata import version as installed_version

import pyarrow as pa

from aeromart_ml import artifacts
from aeromart_ml.task import State

#: Each is named for the split that it scores, and is trained only on the flights before that split.
STAGES = ("validation", "test", "live")

#: Model files are retained for the version in use, this many latest versions, and as many that went into service.
RETAINED_VERSIONS = 3

TIMESTAMP = pa.timestamp("us", "UTC")
SCHEMA = pa.schema(
    {
        "model_id": pa.string(),
        "task": pa.string(),
        "method": pa.string(),
        "stage": pa.string(),
        "version": pa.int64(),
        "trained_at": TIMESTAMP,
        "trained_as_of": TIMESTAMP,
        "period_from": TIMESTAMP,
        "period_to": TIMESTAMP,
        "training_rows": pa.int64(),
        "training_seconds": pa.float64(),
        "parameters": pa.string(),
        "library_versions": pa.string(),
        "importance": pa.list_(pa.struct({"feature": pa.string(), "importance": pa.float64()})),
        "artifact": pa.binary(),
        "fingerprint": pa.string(),
        "reason": pa.string(),
        "validation_from": TIMESTAMP,
        "test_from": TIMESTAMP,
        "labelled_flights": pa.int64(),
        "review": pa.string(),
        "validation_loss": pa.float64(),
        "verdict": pa.string(),
        "is_chosen": pa.bool_(),
        "is_accepted": pa.bool_(),
        "is_in_use": pa.bool_(),
        "is_serving": pa.bool_(),
    }
)


@dataclass
class Model:
    model_id: str
    task: str
    method: str
    stage: str
    version: int
    trained_at: datetime
    trained_as_of: datetime
    period_from: datetime
    period_to: datetime
    training_rows: int
    training_seconds: float
    parameters: str
    library_versions: str
    importance: list[dict[str, object]] = field(repr=False)
    artifact: bytes | None = field(repr=False)
    fingerprint: str = field(repr=False)
    reason: str
    #: Its version's splits, and the number of labelled flights at that time.
    validation_from: datetime | None = None
    test_from: datetime | None = None
    labelled_flights: int | None = None
    #: The result of `Task.review_method` for its method.
    review: State = field(default_factory=dict, repr=False)
    validation_loss: float | None = None
    verdict: str | None = None
    #: Its method is the one that its version serves.
    is_chosen: bool = False
    #: Its version went into service.
    is_accepted: bool = False
    is_in_use: bool = False
    is_serving: bool = False

    @property
    def state(self) -> State:
        assert self.artifact is not None, f"{self.model_id} has been pruned"
        return _load_state(self.artifact)

    def find_load_error(self) -> str | None:
        """Why the installed libraries cannot use this model's file, or None if they can."""
        assert self.artifact is not None, f"{self.model_id} has been pruned"
        saved, installed = json.loads(self.library_versions)["scikit-learn"], installed_version("scikit-learn")
        try:
            if saved != installed and artifacts.has_estimator(self.artifact):
                return f"The model {self.model_id} needs scikit-learn {saved}, and {installed} is installed."
            _load_state(self.artifact)
        # Each library raises its own exception types for a file from another version.
        except Exception as error:
            cause = str(error).partition("\n")[0]
            return f"The model {self.model_id} cannot be loaded by the installed libraries ({cause})."
        return None


#: Caches the models of every task, which a live refresh reuses every few seconds.
_load_state = lru_cache(maxsize=32)(artifacts.load)


def from_table(table: pa.Table | None) -> list[Model]:
    rows = [] if table is None else table.select(SCHEMA.names).cast(SCHEMA).to_pylist()
    models = [Model(**row | {"review": json.loads(row["review"])}) for row in rows]
    return sorted(models, key=lambda model: (model.version, STAGES.index(model.stage), model.method))


def to_table(models: list[Model]) -> pa.Table:
    rows = [asdict(model) | {"review": json.dumps(model.review, default=lambda v: v.item())} for model in models]
    return pa.Table.from_pylist(rows, SCHEMA)


def get_version(models: list[Model], number: int | None) -> list[Model]:
    return [model for model in models if model.version == number]


def get_latest_version(models: list[Model]) -> list[Model]:
    return get_version(models, max((model.version for model in models), default=None))


def get_champion(models: list[Model], promoted_version: int | None = None) -> list[Model]:
    """The models of `promoted_version`, or if that is None, of the latest version that went into service."""
    if promoted_version:
        return get_version(models, promoted_version)
    return get_latest_version([model for model in models if model.is_accepted])


def get_last_fit(version: list[Model]) -> Model:
    """The chosen method's fit on the most flights."""
    return max((model for model in version if model.is_chosen), key=lambda model: STAGES.index(model.stage))


def accept_version(version: list[Model]) -> None:
    """Records the promotion of a version that has not been in service."""
    for model in version:
        if not model.is_accepted:
            model.is_accepted, model.verdict = True, f"{model.verdict} It was promoted later."


def set_serving_model(models: list[Model], serving: Model | None) -> None:
    """Marks `serving` and its version, and deletes the model files that are no longer retained."""
    accepted = sorted({model.version for model in models if model.is_accepted})
    retained = {*accepted[-RETAINED_VERSIONS:], *sorted({model.version for model in models})[-RETAINED_VERSIONS:]}
    for model in models:
        model.is_serving = model is serving
        model.is_in_use = serving is not None and model.version == serving.version
        if not model.is_in_use and model.version not in retained:
            model.artifact = None
