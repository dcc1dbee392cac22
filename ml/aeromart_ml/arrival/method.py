"""Shared by the three arrival methods: one model for the ring entry, and one for later fixes inside the ring."""

from abc import abstractmethod
from collections.abc import Callable

import pandas as pd

from aeromart_ml.arrival.interval import INTERVAL_LEVELS, build_scores, select_inside_ring, select_ring_entries
from aeromart_ml.arrival.settings import ArrivalSettings
from aeromart_ml.task import Method, State

type ModelFunction = Callable[[State, pd.DataFrame], pd.DataFrame]

RULE_FEATURES = ("airport", "elapsed_min", "distance_nm", "place_to_go_min")
#: The rule's initial interval offsets in minutes, used if no training request is inside the ring.
DEFAULT_TAILS = [-2.0, 3.0]


class ArrivalMethod(Method[ArrivalSettings]):
    """By default, forecasts inside the ring use a rule: the time that earlier flights took from the same position."""

    training_request_types = ("cutoff", "training")
    scored_request_types = ("cutoff", "current", "revision", "training")

    @abstractmethod
    def fit_ring(self, rows: pd.DataFrame, settings: ArrivalSettings, previous_state: State | None) -> State: ...

    @abstractmethod
    def predict_ring(self, state: State, rows: pd.DataFrame) -> pd.DataFrame: ...

    @abstractmethod
    def explain_ring(self, state: State, rows: pd.DataFrame) -> pd.DataFrame: ...

    def fit_inside(self, rows: pd.DataFrame, settings: ArrivalSettings, previous_state: State | None) -> State:
        errors = rows["actual"] - predict_by_rule(rows)
        return {"tails": errors.quantile(list(INTERVAL_LEVELS)).tolist() if len(rows) else DEFAULT_TAILS}

    def predict_inside(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        return build_scores(rows, predict_by_rule(rows), state["tails"])

    def explain_inside(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        return rows[["elapsed_min", "place_to_go_min"]].assign(base=0.0)

    def fit(self, rows: pd.DataFrame, settings: ArrivalSettings, previous_state: State | None) -> State:
        inside = self.fit_inside(select_inside_ring(rows), settings, previous_state and previous_state["inside"])
        return {**self.fit_ring(select_ring_entries(rows), settings, previous_state), "inside": inside}

    def predict(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        return _apply_by_position(state, rows, self.predict_ring, self.predict_inside)

    def explain(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        """Any adjustment that keeps the forecast after the as-of time is attributed to `elapsed_min`."""
        contributions = _apply_by_position(state, rows, self.explain_ring, self.explain_inside).fillna(0)
        clipping_min = (self.predict(state, rows)["predicted"] - contributions.sum(axis=1)).round(3)
        return contributions.assign(elapsed_min=contributions.get("elapsed_min", 0) + clipping_min)


def _apply_by_position(state: State, rows: pd.DataFrame, at_ring: ModelFunction, inside: ModelFunction) -> pd.DataFrame:
    branches = ((at_ring, state, select_ring_entries(rows)), (inside, state["inside"], select_inside_ring(rows)))
    results = [function(branch_state, subset) for function, branch_state, subset in branches if len(subset)]
    return pd.concat(results).loc[rows.index]


def predict_by_rule(rows: pd.DataFrame) -> pd.Series[float]:
    return rows["elapsed_min"] + rows["place_to_go_min"]
