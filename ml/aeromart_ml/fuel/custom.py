"""A user's fuel method. It gets the coverage check here, and the margin and the validation check from the task."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aeromart_ml.custom_method import CustomMethod
from aeromart_ml.fuel.burn import MIN_SPREAD_PCT, OFFSET_FEATURE
from aeromart_ml.fuel.coverage import OUT_OF_RANGE, RANGE_FEATURES, check_coverage, fit_coverage
from aeromart_ml.fuel.relative import PLAN_COLUMN, Floats
from aeromart_ml.fuel.settings import FuelSettings
from aeromart_ml.task import State

#: A prediction is out of range if fewer than this share of the training flights burnt as little, or as much.
RANGE_TAIL = 0.001


class CustomFuel(CustomMethod[FuelSettings]):
    required_features = (*RANGE_FEATURES, OFFSET_FEATURE, "aircraft_type")

    def split_prior(self, rows: pd.DataFrame) -> Mapping[str, ArrayLike]:
        return {"base": rows[PLAN_COLUMN], OFFSET_FEATURE: rows[OFFSET_FEATURE] * self.compute_scale(rows)}

    def compute_scale(self, rows: pd.DataFrame) -> Floats:
        return np.asarray(rows[PLAN_COLUMN] / 100, float)

    def fit_errors(self, rows: pd.DataFrame, held_out: pd.DataFrame, settings: FuelSettings) -> State:
        errors_pct = (held_out["actual"] - held_out["predicted"]) / self.compute_scale(held_out)
        return {
            "coverage": fit_coverage(rows),
            "range_pct": np.quantile(self.compute_correction(rows, rows["actual"]), [RANGE_TAIL, 1 - RANGE_TAIL]),
            "spread_pct": errors_pct.abs().mean() + MIN_SPREAD_PCT,
        }

    def build_scores(self, state: State, rows: pd.DataFrame, predicted: pd.Series[float]) -> pd.DataFrame:
        """Nothing bounds a user's estimator, so a prediction outside the range of training burns gives no advice."""
        correction_pct, (lowest_pct, highest_pct) = self.compute_correction(rows, predicted), state["range_pct"]
        reasons = check_coverage(state["coverage"], rows)["advice_basis"]
        reasons = reasons.mask(
            reasons.isna() & ((correction_pct < lowest_pct) | (correction_pct > highest_pct)), OUT_OF_RANGE
        )
        scores = {"predicted": predicted, "spread_kg": state["spread_pct"] * self.compute_scale(rows)}
        return pd.DataFrame(scores).assign(is_covered=reasons.isna(), advice_basis=reasons)
