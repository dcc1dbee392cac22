"""Corrects an initial transit estimate with a linear model, then trees on its residuals, and predicts the error."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from aeromart_ml.arrival.interval import INTERVAL_LEVELS, MIN_SIDE_WIDTH_MIN, build_scores
from aeromart_ml.arrival.linear import explain_linear, fit_linear, predict_linear
from aeromart_ml.boosting import explain_trees, fit_trees, predict_trees
from aeromart_ml.method_settings import TreeParameters
from aeromart_ml.task import State

#: Pseudo-Huber loss is linear in large errors, so unpredictable go-arounds do not bias other forecasts.
LOSS_PARAMETERS = {"objective": "reg:pseudohubererror", "base_score": 0}
MIN_ROUNDS = 40
SPREAD_PARAMETERS = {
    "objective": "reg:gamma",
    "max_depth": 3,
    "eta": 0.2,
    "min_child_weight": 30,
    "colsample_bytree": 0.5,
    "max_bin": 64,
}
SPREAD_ROUNDS = 30


@dataclass(frozen=True)
class Correction:
    features: tuple[str, ...]
    tree_parameters: Mapping[str, Any]
    #: There is one boosting round per this many requests, up to `max_rounds`, since a small sample supports few trees.
    rows_per_round: int
    max_rounds: int

    def fit(
        self,
        rows: pd.DataFrame,
        initial_estimate: pd.Series[float],
        custom_features: Sequence[str],
        overrides: TreeParameters,
    ) -> State:
        errors = rows["actual"] - initial_estimate
        linear = fit_linear(rows, (*self.features, *custom_features), errors.to_numpy())
        rows = _add_estimate(linear, rows, initial_estimate)
        residuals = rows["actual"] - rows["elapsed_min"] - rows["estimate"]
        # The trees also read the estimate that they correct.
        features = (*self.features, *custom_features, "estimate")
        rounds = int(np.clip(len(rows) // self.rows_per_round, MIN_ROUNDS, self.max_rounds))
        arguments = overrides.override_defaults({**self.tree_parameters, **LOSS_PARAMETERS}, rounds)
        trees = fit_trees(rows, features, residuals, *arguments)
        absolute_errors = (residuals - predict_trees(trees, rows)).abs().clip(lower=MIN_SIDE_WIDTH_MIN)
        spread = fit_trees(rows, features, absolute_errors, SPREAD_PARAMETERS, SPREAD_ROUNDS)
        # The initial interval uses the initial estimate's errors, since the trees' in-sample errors are too small.
        tails = (errors / predict_trees(spread, rows)).quantile(list(INTERVAL_LEVELS)).tolist()
        return {"linear": linear, "trees": trees, "spread": spread, "tails": tails}

    def predict(self, state: State, rows: pd.DataFrame, initial_estimate: pd.Series[float]) -> pd.DataFrame:
        rows = _add_estimate(state["linear"], rows, initial_estimate)
        predicted = rows["elapsed_min"] + rows["estimate"] + predict_trees(state["trees"], rows)
        return build_scores(rows, predicted, state["tails"], predict_trees(state["spread"], rows))

    def explain(
        self, state: State, rows: pd.DataFrame, initial_estimate: pd.Series[float], estimate_feature: str
    ) -> pd.DataFrame:
        """Returns the contributions to the correction.

        The contribution of the `estimate` column is added to `estimate_feature`, which mostly determines it.
        """
        contributions = explain_trees(state["trees"], _add_estimate(state["linear"], rows, initial_estimate))
        contributions = contributions.add(explain_linear(state["linear"], rows), fill_value=0)
        contributions[estimate_feature] += contributions.pop("estimate")
        return contributions


def _add_estimate(linear: State, rows: pd.DataFrame, initial_estimate: pd.Series[float]) -> pd.DataFrame:
    """Adds `estimate`: the remaining minutes according to `initial_estimate` and the linear model."""
    return rows.assign(estimate=initial_estimate + predict_linear(linear, rows) - rows["elapsed_min"])
