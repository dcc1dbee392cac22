"""A user's delay method. Its errors give the distribution from which the probability and the interval follow."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aeromart_ml.custom_method import DEFAULT_GROUP, CustomMethod, apply_curve, fit_curve, fit_probability_curve
from aeromart_ml.delay.distribution import Floats, compute_wait_origin, fit_spread, get_min_delay
from aeromart_ml.delay.margins import BASE_WAIT_MIN
from aeromart_ml.delay.method import DelayMethod, build_scores
from aeromart_ml.delay.projection import ANNOUNCED_FEATURES, attribute_projection, get_feature
from aeromart_ml.delay.settings import DelaySettings
from aeromart_ml.task import State


class CustomDelay(CustomMethod[DelaySettings], DelayMethod):
    required_features = ("projected_delay_min", "lead_min", "inbound_likely_slack_min", *ANNOUNCED_FEATURES)

    def assign_groups(self, rows: pd.DataFrame) -> ArrayLike:
        """A long delay has many overdue requests, which would bias the fit for the other flights."""
        return np.where(get_min_delay(rows) > 0, "overdue", DEFAULT_GROUP)

    def split_prior(self, rows: pd.DataFrame) -> Mapping[str, ArrayLike]:
        """The rotation's projection, so that an estimate or a slot counts even if no training flight had one."""
        return {"projected_delay_min": np.maximum(get_feature(rows, "projected_delay_min"), get_min_delay(rows))}

    def explain(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        return attribute_projection(super().explain(state, rows), rows)

    def fit_errors(self, rows: pd.DataFrame, held_out: pd.DataFrame, settings: DelaySettings) -> State:
        predicted = held_out["predicted"]
        return {
            "probability": fit_probability_curve(predicted - held_out["late_from_min"], held_out["actual_event"]),
            "mean_error": fit_curve(predicted, held_out["actual"] - predicted),
            "spread": fit_spread(held_out, *_predict_cases(held_out, predicted)),
        }

    def build_scores(self, state: State, rows: pd.DataFrame, predicted: pd.Series[float]) -> pd.DataFrame:
        probability = apply_curve(state["probability"], predicted - rows["late_from_min"])
        expected = predicted + apply_curve(state["mean_error"], predicted)
        return build_scores(state["spread"], rows, probability, *_predict_cases(rows, predicted), expected, predicted)


def _predict_cases(rows: pd.DataFrame, predicted: pd.Series[float]) -> tuple[Floats, Floats]:
    """Returns the delay if the flight is on time, and the logarithm of its wait if it is late."""
    delay_min = predicted.to_numpy(float)
    wait_min = BASE_WAIT_MIN + np.maximum(delay_min - compute_wait_origin(rows), 0)
    return np.minimum(delay_min, rows["late_from_min"].to_numpy(float)), np.log(wait_min)
