"""A user's arrival method, with one fit for the ring entry and one for later fixes, like the built-in ones."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aeromart_ml.arrival.interval import build_scores
from aeromart_ml.arrival.method import RULE_FEATURES
from aeromart_ml.arrival.settings import ArrivalSettings
from aeromart_ml.custom_method import DEFAULT_GROUP, CustomMethod
from aeromart_ml.task import State


class CustomArrival(CustomMethod[ArrivalSettings]):
    required_features = (*RULE_FEATURES, "usual_transit_min")

    def assign_groups(self, rows: pd.DataFrame) -> ArrayLike:
        return np.where(rows["request_type"] == "cutoff", DEFAULT_GROUP, "inside")

    def split_prior(self, rows: pd.DataFrame) -> Mapping[str, ArrayLike]:
        """At the ring it is recent flights' transit time if that is known, and otherwise the rule."""
        is_recent = (rows["request_type"] == "cutoff") & rows["usual_transit_min"].notna()
        rule = {name: rows[name].mask(is_recent) for name in ("elapsed_min", "place_to_go_min")}
        return {"usual_transit_min": rows["usual_transit_min"].where(is_recent), **rule}

    def build_scores(self, state: State, rows: pd.DataFrame, predicted: pd.Series[float]) -> pd.DataFrame:
        return build_scores(rows, predicted, state["tails"])
