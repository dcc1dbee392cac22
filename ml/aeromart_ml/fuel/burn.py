"""The aeromart method: predicts each flight's burn relative to the plan, and the spread of its error."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.linear_model import HuberRegressor

from aeromart_ml.boosting import explain_trees, fit_trees, predict_trees
from aeromart_ml.encoding import encode_features, fit_encoding
from aeromart_ml.fuel.coverage import check_coverage, fit_coverage
from aeromart_ml.fuel.relative import (
    BIN_SAMPLE_SIZE,
    PLAN_COLUMN,
    Floats,
    compute_above_plan_pct,
    convert_contributions_to_kg,
    convert_to_kg,
)
from aeromart_ml.fuel.settings import FuelSettings
from aeromart_ml.rows import sample_evenly
from aeromart_ml.task import Method, State

#: Added to the estimate with a fixed coefficient of 1. A change in the planning system moves it outside the training
#: range, and the estimate must follow.
OFFSET_FEATURE = "airline_flow_pct"

#: Features of the linear model, which, unlike trees, extrapolates beyond the training range.
LINEAR_FEATURES = (
    "airline_flow_change_pct",
    "airline_time_gap_pct",
    "type_flow_gap_pct",
    "tail_flow_gap_pct",
    "tail_time_gap_pct",
    "route_flow_gap_pct",
    "route_time_pct",
    "route_time_gap_pct",
    "route_time_scatter_pct",
    "route_air_time_pct",
    "route_type_flow_gap_pct",
    "route_type_time_gap_pct",
    "service_time_gap_pct",
    "destination_time_gap_pct",
    "destination_time_scatter_pct",
    "corridor_time_gap_pct",
    "corridor_slow_time_gap_pct",
    "tailwind_change_kt",
    "tailwind_above_route_kt",
    "tailwind_above_corridor_kt",
    "mean_tailwind_kt",
    "fuel_factor_pct",
    "terminal_risk",
    "cruise_risk",
    "is_extra_fuel_added",
    "planned_speed_kt",
    "schedule_slack_min",
)
TREE_FEATURES = (
    *LINEAR_FEATURES,
    "departure_hour",
    "departure_weekday",
    "distance_nm",
    "mean_altitude_ft",
    "payload_kg",
    "planned_trip_time_min",
    "route_code",
    "configuration",
)

#: Training uses at most this many flights, evenly spaced over the period.
MAX_TRAINING_FLIGHTS = 120_000
#: The linear model clips `_pct` features to ± this, not to their training range.
MAX_FEATURE_PCT = 25
#: The minimum standardisation scale of a `_pct` feature, so that a nearly constant one does not get a steep slope.
MIN_SCALE_PCT = 1
#: The trees' target is clipped to this multiple of the mean absolute residual, so the estimate stays near the median.
RESIDUAL_CLIP_FACTOR = 1.2
#: The weight of negative errors in the spread's target. It is low because the margin covers only excess burn.
UNDERBURN_WEIGHT = 0.25
#: Added to the spread's target to keep it positive, in per cent of the plan.
MIN_SPREAD_PCT = 0.05

TREE_PARAMETERS = {
    "max_depth": 6,
    "learning_rate": 0.15,
    "min_child_weight": 50,
    "max_bin": 64,
    "colsample_bynode": 0.5,
}
SPREAD_PARAMETERS = {
    **TREE_PARAMETERS,
    "objective": "reg:gamma",
    "max_depth": 4,
    "learning_rate": 0.3,
    "min_child_weight": 100,
}
#: The spread model is coarser than the burn model, and converges within this many rounds.
MAX_SPREAD_ROUNDS = 30


def _get_offset(rows: pd.DataFrame, median_pct: float) -> Floats:
    return rows[OFFSET_FEATURE].fillna(median_pct).to_numpy(float)


def _compute_linear_terms(linear: State, rows: pd.DataFrame) -> Iterator[Floats]:
    """Yields the linear model's terms one feature at a time, so that scoring does not copy the feature matrix."""
    for name, bounds, centre, slope in zip(
        linear["medians"], linear["bounds"].T, linear["centres"], linear["slopes"], strict=True
    ):
        yield (rows[name].fillna(linear["medians"][name]).to_numpy(float).clip(*bounds) - centre) * slope


def _fit_linear(rows: pd.DataFrame, features: Sequence[str], target: Floats, weight: Floats) -> State:
    encoding = fit_encoding(rows, features)
    matrix = encode_features(encoding, rows, fill=True).astype(float)
    # Features are clipped to their training range, so that a mistyped time or distance has a bounded effect.
    is_percentage = [name.endswith("_pct") and name in LINEAR_FEATURES for name in features]
    training_range = np.quantile(matrix[:: max(1, len(matrix) // BIN_SAMPLE_SIZE)], [0.001, 0.999], axis=0)
    bounds = np.where(is_percentage, [[-MAX_FEATURE_PCT], [MAX_FEATURE_PCT]], training_range)
    matrix = matrix.clip(*bounds)
    centres, scales = matrix.mean(axis=0), np.maximum(matrix.std(axis=0), np.where(is_percentage, MIN_SCALE_PCT, 0.01))
    matrix = (matrix - centres) / scales
    # Huber loss limits the influence of outliers, such as a few days of storms.
    model = HuberRegressor(epsilon=1.1, alpha=150, tol=1e-2).fit(matrix, target, weight)
    slopes, medians = model.coef_ / scales, encoding["medians"]
    return {"medians": medians, "bounds": bounds, "centres": centres, "slopes": slopes, "base": model.intercept_}


class BurnAndSpread(Method[FuelSettings]):
    """The airline's offset, plus a linear model of the rolling features, plus boosted trees on the residuals."""

    features = (OFFSET_FEATURE, *TREE_FEATURES, PLAN_COLUMN, "aircraft_type")

    def fit(self, rows: pd.DataFrame, settings: FuelSettings, previous_state: State | None) -> State:
        coverage, rows = fit_coverage(rows), sample_evenly(rows[[*self.features, "actual"]], MAX_TRAINING_FLIGHTS)
        weight = (rows[PLAN_COLUMN] / rows[PLAN_COLUMN].mean()).to_numpy(float)
        burn_pct = compute_above_plan_pct(rows)
        median_pct = float(np.median(burn_pct))
        target = burn_pct - _get_offset(rows, median_pct)
        numeric_features = [name for name in self.custom_features if is_numeric_dtype(rows[name])]
        linear = _fit_linear(rows, [*LINEAR_FEATURES, *numeric_features], target, weight)
        tree_features = (*TREE_FEATURES, *self.custom_features)
        residuals = target - linear["base"] - sum(_compute_linear_terms(linear, rows))
        limit = RESIDUAL_CLIP_FACTOR * np.abs(residuals).mean()
        # A small sample gets fewer rounds, to limit overfitting.
        rounds = int(np.clip(np.sqrt(len(rows)) / 4, 10, 100))
        burn_arguments = settings.parameters.override_defaults(TREE_PARAMETERS, rounds)
        trees = fit_trees(
            rows, tree_features, np.clip(residuals, -limit, limit), *burn_arguments, weight, BIN_SAMPLE_SIZE
        )
        errors = residuals - predict_trees(trees, rows)
        weighted_errors = np.maximum(errors, -UNDERBURN_WEIGHT * errors) + MIN_SPREAD_PCT
        spread_rounds = min(rounds // 2, MAX_SPREAD_ROUNDS)
        spread = fit_trees(
            rows, tree_features, weighted_errors, SPREAD_PARAMETERS, spread_rounds, weight, BIN_SAMPLE_SIZE
        )
        parameters = {"burn": trees["parameters"], "spread": spread["parameters"], "flights_fitted": len(rows)}
        return {
            "usual": median_pct,
            "line": linear,
            "trees": trees,
            "spread": spread,
            "coverage": coverage,
            "parameters": parameters,
        }

    def predict(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        linear_pct = state["line"]["base"] + sum(_compute_linear_terms(state["line"], rows))
        burn_pct = _get_offset(rows, state["usual"]) + linear_pct + predict_trees(state["trees"], rows)
        spread_kg = rows[PLAN_COLUMN] * predict_trees(state["spread"], rows) / 100
        scores = {"predicted": convert_to_kg(rows, burn_pct), "spread_kg": spread_kg}
        return pd.DataFrame({**scores, **check_coverage(state["coverage"], rows)})

    def explain(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        contributions = explain_trees(state["trees"], rows)
        contributions[list(state["line"]["medians"])] += np.column_stack(
            list(_compute_linear_terms(state["line"], rows))
        )
        contributions[OFFSET_FEATURE] = _get_offset(rows, state["usual"]) - state["usual"]
        contributions["base"] += state["usual"] + state["line"]["base"]
        return convert_contributions_to_kg(rows, contributions)
