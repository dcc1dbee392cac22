"""What a task supplies to the shared training and scoring path.

`rows` always has a row a request, ordered by cut-off: its `as_of_at` and `request_type`, its flight's outcomes, and the
`actual_` and `context` columns of its features. A method's `rows` also have its features,
and may be a sample or one batch of many.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from aeromart_ml.calibration import Calibration
from aeromart_ml.calibration import State as State
from aeromart_ml.settings import TaskSettings

if TYPE_CHECKING:
    from aeromart_ml.custom_method import CustomMethod

SEED = 2016

#: The columns that every task's scores have, null where they do not apply.
SCORE_COLUMNS = ("predicted", "advised", "expected", "probability", "lower", "upper")


class Method[Settings: TaskSettings](ABC):
    """One way to predict. It holds no state, so fitting, storing and scoring are the same for all."""

    #: The columns of the feature mart that it reads.
    features: tuple[str, ...] = ()
    #: Those of `features` that the setting `custom_features` added to it. Each is a column of floats or of text.
    custom_features: tuple[str, ...] = ()
    #: The request types that it is trained on.
    training_request_types: tuple[str, ...] = ("cutoff",)
    #: The request types that it scores. Add "revision" and "training" if it can follow a flight.
    scored_request_types: tuple[str, ...] = ("cutoff", "current")
    #: A fit gets an even sample of at most this many requests, which bounds its time and memory.
    max_training_rows: int = 350_000
    #: The column of `predict` that `explain` adds up to.
    explained_column: str = "predicted"
    #: Identifies its code if that is outside this package. A change retrains the task.
    code_version: str = ""

    @abstractmethod
    def fit(self, rows: pd.DataFrame, settings: Settings, previous_state: State | None) -> State:
        """Fits `rows.actual`. `previous_state` is this method's fit on the stage before: an earlier part of `rows`.

        The state's "parameters" entry, if it has one, is shown in `marts.models`.
        """

    @abstractmethod
    def predict(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        """Score columns and task extras, on the index of `rows`, which hold no outcome."""

    def annotate(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        """Task extras that describe flights after the fact. Here alone, `rows` hold outcomes."""
        return pd.DataFrame(index=rows.index)

    def explain(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        """A column for each feature and one named "base", which add up to the prediction.

        This default starts from a typical training flight and gives it the flight's features one by one.
        """
        typical = state["typical"]
        changed = rows.assign(
            **{name: pd.Series(typical[name], index=rows.index, dtype=rows[name].dtype) for name in typical}
        )
        before = self.predict(state, changed)[self.explained_column]
        parts = {"base": before}
        for name in typical:
            changed[name] = rows[name]
            after = self.predict(state, changed)[self.explained_column]
            parts[name], before = after - before, after
        return pd.DataFrame(parts)


class Task[Settings: TaskSettings](ABC):
    name: ClassVar[str]
    settings: type[Settings]
    #: By name, from the simplest to the best. The best serves unless a simpler one clearly beats it in validation.
    methods: Mapping[str, Method[Settings]]
    #: The subclass that gives a user's method this task's scores. None is for an interval and a probability alone.
    custom_method: ClassVar[type[CustomMethod[Any]] | None] = None
    #: What the task needs, to finish the sentence "No flight has ...".
    required_data: ClassVar[str]
    #: The fewest flights in the `train` split that a model needs.
    min_training_flights: ClassVar[int]
    #: Columns of the feature mart that its calibration reads, or that a method reads without being trained on them.
    context: ClassVar[tuple[str, ...]] = ()
    #: Columns that its scores have beyond SCORE_COLUMNS: "double", "string" or "boolean" by name.
    extras: ClassVar[Mapping[str, str]] = {}

    @property
    def features(self) -> list[str]:
        return sorted({feature for method in self.methods.values() for feature in method.features})

    def describe_shortfall(self, train: pd.DataFrame, validation: pd.DataFrame) -> str | None:
        """Why these flights cannot train a model, or None if they can."""
        if len(train) < self.min_training_flights or validation.empty:
            return (
                f"Too few flights have {self.required_data}: {len(train):,} fall in the training period, "
                f"and at least {self.min_training_flights:,} are needed."
            )
        return None

    def sample_requests(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Selects the requests to fit on, from those of every flight. It can limit the number of training requests."""
        return rows

    def create_calibration(self, method: str, settings: Settings, review: State) -> Calibration | None:
        """Converts this method's raw scores to final ones. `review` is empty until `review_method` has been called."""
        return None

    def review_method(self, method: str, rows: pd.DataFrame, scores: pd.DataFrame, settings: Settings) -> State:
        """What the validation period's cut-off requests show of a method, as JSON values to store with its models."""
        return {}

    def is_eligible(self, review: State) -> bool:
        """Whether a method with this review may be chosen to serve. The baseline always may."""
        return True

    def compute_loss(self, rows: pd.DataFrame, scores: pd.DataFrame) -> float:
        """The loss that chooses between methods and between versions. Lower is better."""
        return float((scores["predicted"] - rows["actual"]).abs().mean())


def load_task(name: str) -> Task[Any]:
    task: Task[Any] = import_module(f"aeromart_ml.{name}.task").TASK
    return task
