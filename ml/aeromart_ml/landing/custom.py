"""A user's landing method. It predicts the air distance at 50 ft, and its errors give the probability."""

import numpy as np
import pandas as pd

from aeromart_ml.custom_method import CustomMethod
from aeromart_ml.landing.quantiles import MIN_QUANTILE_GAP, QUANTILE_LEVELS, Floats, compute_exceedance_probability
from aeromart_ml.landing.settings import LandingSettings
from aeromart_ml.landing.threshold import choose_threshold
from aeromart_ml.task import State


class CustomLanding(CustomMethod[LandingSettings]):
    required_features = ("long_landing_m",)
    follows_flights = False

    def fit_errors(self, rows: pd.DataFrame, held_out: pd.DataFrame, settings: LandingSettings) -> State:
        # Weibull's plotting positions give a small sample the stated coverage on new landings.
        offsets = np.quantile(held_out["actual"] - held_out["predicted"], QUANTILE_LEVELS, method="weibull")
        offsets += MIN_QUANTILE_GAP * np.arange(len(offsets))
        probability = _compute_probability(offsets, held_out, held_out["predicted"])
        return {
            "offsets": offsets,
            "warning_threshold": choose_threshold(probability, held_out["actual_event"], settings.warning_recall_pct),
            "hard_landing_rate": float(rows["actual_is_hard_landing"].mean()),
        }

    def build_scores(self, state: State, rows: pd.DataFrame, predicted: pd.Series[float]) -> pd.DataFrame:
        return pd.DataFrame({"predicted": predicted}).assign(
            lower=(predicted + min(state["offsets"][0], 0)).clip(lower=0),
            upper=predicted + max(state["offsets"][-1], 0),
            probability=_compute_probability(state["offsets"], rows, predicted),
            warning_threshold=state["warning_threshold"],
            hard_landing_probability=state["hard_landing_rate"],
        )


def _compute_probability(offsets: Floats, rows: pd.DataFrame, predicted: pd.Series[float]) -> Floats:
    quantiles = np.add.outer(np.asarray(predicted, float), offsets)
    return compute_exceedance_probability(quantiles, rows["long_landing_m"].to_numpy(float))
