"""The fuel task, and the validation check that makes a method ineligible if it is less safe than the plan."""

import numpy as np
import pandas as pd

from aeromart_ml.calibration import Calibration, State
from aeromart_ml.fuel.advice import Advice
from aeromart_ml.fuel.baseline import Plan
from aeromart_ml.fuel.burn import BurnAndSpread
from aeromart_ml.fuel.custom import CustomFuel
from aeromart_ml.fuel.margin import flag_exceedances
from aeromart_ml.fuel.published import RiskPreferenceForest
from aeromart_ml.fuel.relative import PLAN_COLUMN
from aeromart_ml.fuel.settings import FuelSettings
from aeromart_ml.task import Task

#: Among many airlines, some exceed their limit by chance. An airline fails only beyond this many standard errors.
AIRLINE_THRESHOLD_SE = 3


class Fuel(Task[FuelSettings]):
    name = "fuel"
    settings = FuelSettings
    methods = {"baseline": Plan(), "published": RiskPreferenceForest(), "aeromart": BurnAndSpread()}
    custom_method = CustomFuel
    required_data = "both a planned and an actual trip fuel"
    min_training_flights = 200
    context = (PLAN_COLUMN, "plan_warning", "airline_flow_pct")
    extras = {
        "spread_kg": "double",
        "margined_kg": "double",
        "own_figure_kg": "double",
        "is_covered": "boolean",
        "advice_basis": "string",
    }

    def create_calibration(self, method: str, settings: FuelSettings, review: State) -> Calibration | None:
        if method == "baseline":
            return None
        return Advice(settings, is_blend=method == "published", is_ineligible=not self.is_eligible(review))

    def review_method(self, method: str, rows: pd.DataFrame, scores: pd.DataFrame, settings: FuelSettings) -> State:
        """Counts the exceedances of `own_figure_kg`, and those allowed: the plan's, or more under a looser policy.

        A stricter policy is ignored here, because falling back to the plan would violate it by more.
        """
        counts = pd.DataFrame(
            {
                "own": flag_exceedances(rows, scores["own_figure_kg"].to_numpy(float)),
                "plan": flag_exceedances(rows, rows["plan_kg"].to_numpy(float)),
                "policy": rows["max_exceedance_pct"] / 100,
            }
        )
        groups = counts.groupby([rows["airline"], rows["max_exceedance_pct"]], dropna=False, observed=True).sum()
        groups["allowed"] = np.maximum(groups["plan"], groups["policy"])
        airlines = groups.groupby(level=0, observed=True).sum()
        is_above = airlines["own"] - airlines["allowed"] > AIRLINE_THRESHOLD_SE * np.sqrt(airlines["allowed"] + 1)
        return {
            "exceedances": int(airlines["own"].sum()),
            "allowed": float(airlines["allowed"].sum()),
            "airlines_above": airlines.index[is_above].tolist(),
        }

    def is_eligible(self, review: State) -> bool:
        return not review or (review["exceedances"] <= review["allowed"] and not review["airlines_above"])


TASK = Fuel()
