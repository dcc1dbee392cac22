"""The on-block methods: the rotation's projection, and boosted trees or a user's method that correct it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aeromart_ml.arrival_delay.settings import ArrivalDelaySettings
from aeromart_ml.arrival_delay.spread import PHASES, build_scores, fit_spread
from aeromart_ml.boosting import explain_trees, fit_trees, predict_trees
from aeromart_ml.custom_method import DEFAULT_GROUP, CustomMethod
from aeromart_ml.delay.distribution import Floats, get_min_delay
from aeromart_ml.delay.hurdle import (
    BIN_COUNT,
    BIN_SAMPLE_SIZE,
    DEEP_TREE_ROWS,
    MAX_VALIDATION_FIT_ROWS,
    select_uncensored,
)
from aeromart_ml.delay.margins import TRANSIENT_HORIZON_MIN
from aeromart_ml.delay.projection import fit_source_weights, get_correction_weights
from aeromart_ml.rows import sample_evenly
from aeromart_ml.task import Method, State

#: Residuals beyond `huber_slope` minutes count linearly, so the trees estimate nearly the median.
MEDIAN_PARAMETERS: dict[str, Any] = {
    "objective": "reg:pseudohubererror",
    "huber_slope": 5,
    "max_delta_step": 40,
    "base_score": 0,
    "eta": 0.1,
    "colsample_bytree": 0.4,
    "min_child_weight": 3,
    "reg_lambda": 10,
    "max_bin": BIN_COUNT,
}
#: The median has this many rounds × √(training requests), within ROUND_LIMITS.
ROUNDS_PER_ROOT, ROUND_LIMITS = 0.55, (50, 250)
#: These trees estimate the logarithm of the median's absolute error plus SCALE_OFFSET_MIN.
SCALE_PARAMETERS: dict[str, Any] = {"eta": 0.15, "colsample_bytree": 0.5, "min_child_weight": 50, "max_bin": BIN_COUNT}
SCALE_ROUNDS, SCALE_OFFSET_MIN, MAX_SCALE_ROWS = 40, 3.0, 100_000


class Projection(Method[ArrivalDelaySettings]):
    """The rule: the projection as it is. Its interval is that of the training errors in each phase of flight."""

    features: tuple[str, ...] = ("projected_delay_min",)
    training_request_types = ("cutoff", "training")
    scored_request_types: tuple[str, ...] = ("cutoff", "current", "revision", "training")
    max_training_rows = 300_000

    def fit(self, rows: pd.DataFrame, settings: ArrivalDelaySettings, previous_state: State | None) -> State:
        return {"spread": fit_spread(rows, _get_projection(rows), np.ones(len(rows)))}

    def predict(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        return build_scores(state["spread"], rows, _get_projection(rows), np.ones(len(rows)))


class BoostedCorrection(Projection):
    def __init__(self, features: tuple[str, ...]) -> None:
        self.features = features

    def fit(self, rows: pd.DataFrame, settings: ArrivalDelaySettings, previous_state: State | None) -> State:
        max_rows = self.max_training_rows if previous_state else MAX_VALIDATION_FIT_ROWS
        rows = _mask_transient_features(sample_evenly(select_uncensored(rows), max_rows))
        features = [name for name in self.features if rows[name].notna().any()] or list(self.features)
        max_depth = 8 if len(rows) >= DEEP_TREE_ROWS else 4
        rounds = int(np.clip(ROUNDS_PER_ROOT * np.sqrt(len(rows)), *ROUND_LIMITS))
        parameters, rounds = settings.parameters.override_defaults(MEDIAN_PARAMETERS | {"max_depth": max_depth}, rounds)
        residuals = rows["actual"] - _get_projection(rows)
        state: State = {
            "median": fit_trees(rows, features, residuals, parameters, rounds, bin_sample_size=BIN_SAMPLE_SIZE),
            "source_weights": fit_source_weights(rows),
        }

        rows = sample_evenly(rows, MAX_SCALE_ROWS)
        # Taxi-in errors are skewed and mostly below `huber_slope`, so after landing the trees estimate their mean.
        errors = rows["actual"] - _get_projection(rows) - predict_trees(state["median"], rows)
        state["phase_offsets"] = errors.groupby(rows["phase"]).median().to_dict()
        median = _predict_median(state, rows)
        log_errors = np.log(np.abs(rows["actual"] - median) + SCALE_OFFSET_MIN)
        parameters = SCALE_PARAMETERS | {"max_depth": min(max_depth, 6)}
        state["scale"] = fit_trees(rows, features, log_errors, parameters, SCALE_ROUNDS, None, BIN_SAMPLE_SIZE)
        spread = fit_spread(rows, median, np.exp(predict_trees(state["scale"], rows)))
        return state | {"spread": spread, "parameters": state["median"]["parameters"]}

    def predict(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        rows = _mask_transient_features(rows)
        scale = np.exp(predict_trees(state["scale"], rows))
        return build_scores(state["spread"], rows, _predict_median(state, rows), scale)

    def explain(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        """The projection contributes its own minutes, and the other features their corrections."""
        contributions = explain_trees(state["median"], _mask_transient_features(rows))
        contributions["phase"] = contributions.get("phase", 0.0) + _get_phase_offsets(state, rows)
        contributions = contributions.mul(get_correction_weights(state["source_weights"], rows), axis="index")
        correction = contributions.sum(axis=1)
        projection = np.maximum(_get_projection(rows), get_min_delay(rows) - correction)
        return contributions.assign(projected_delay_min=contributions.get("projected_delay_min", 0.0) + projection)


class CustomArrivalDelay(CustomMethod[ArrivalDelaySettings]):
    """A user's method, which also corrects the projection."""

    required_features = ("projected_delay_min",)

    def assign_groups(self, rows: pd.DataFrame) -> ArrayLike:
        """The projection's error shrinks after off-block, and a long delay has many overdue requests."""
        conditions = [rows["phase"] != PHASES[0], rows["departure_lead_min"] < 0]
        return np.select(conditions, ["departed", "overdue"], DEFAULT_GROUP)

    def split_prior(self, rows: pd.DataFrame) -> Mapping[str, Floats]:
        return {"projected_delay_min": _get_projection(rows)}

    def fit_errors(self, rows: pd.DataFrame, held_out: pd.DataFrame, settings: ArrivalDelaySettings) -> State:
        return fit_spread(held_out, held_out["predicted"].to_numpy(), np.ones(len(held_out)))

    def build_scores(self, state: State, rows: pd.DataFrame, predicted: pd.Series[float]) -> pd.DataFrame:
        return build_scores(state, rows, np.asarray(predicted, float), np.ones(len(rows)))


def _get_projection(rows: pd.DataFrame) -> Floats:
    return np.asarray(rows["projected_delay_min"].fillna(0), float)


def _get_phase_offsets(state: State, rows: pd.DataFrame) -> Floats:
    return np.asarray(rows["phase"].map(state["phase_offsets"]).astype(float).fillna(0), float)


def _predict_median(state: State, rows: pd.DataFrame) -> Floats:
    correction = predict_trees(state["median"], rows) + _get_phase_offsets(state, rows)
    weights = get_correction_weights(state["source_weights"], rows)
    return np.maximum(_get_projection(rows) + weights * correction, get_min_delay(rows))


def _mask_transient_features(rows: pd.DataFrame) -> pd.DataFrame:
    """The present weather and traffic do not apply to a departure that is over TRANSIENT_HORIZON_MIN ahead."""
    is_distant = rows["departure_wait_min"] > TRANSIENT_HORIZON_MIN
    transient = [str(name) for name in rows if str(name).startswith(("traffic_", "weather_"))]
    return rows.assign(**{name: rows[name].mask(is_distant) for name in transient})
