"""The `aeromart` method: predicts the distributions of air distance and peak load, and compares them with limits.

Regressing on distance uses every landing, not only the few long ones, and lets aircraft types with different limits
share one model. A separate model is fitted for each height at which the warning is evaluated.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from aeromart_ml.landing.published import PAPER_FEATURES
from aeromart_ml.landing.quantiles import (
    MEDIAN_INDEX,
    QUANTILE_LEVELS,
    Floats,
    compute_exceedance_probability,
    fit_quantiles,
    predict_quantiles,
)
from aeromart_ml.landing.settings import LandingSettings
from aeromart_ml.landing.threshold import choose_threshold
from aeromart_ml.task import Method, State

NUMERIC_FEATURES = (
    *PAPER_FEATURES,
    "airspeed_kt",
    "excess_speed_kt",
    "energy_height_ft",
    "flap_deg",
    "n1_pct",
    "throttle_deg",
    "mean_pitch_input",
    "mean_pitch_deg",
    "height_change_ft",
    "ground_speed_change_kt",
    "airspeed_change_kt",
    "energy_change_ft",
    "pitch_change_deg",
    "glideslope_change_dots",
    "n1_change_pct",
    "throttle_change_deg",
    "headwind_change_kt",
    "pitch_input_spread",
    "airspeed_spread_kt",
)
CATEGORICAL_FEATURES = ("aircraft_type", "airport")

#: An aircraft type or airport needs this many landings for its own coefficient, up to this many categories.
MIN_CATEGORY_LANDINGS, MAX_CATEGORIES = 20, 50

#: Standardised values are clipped to this, because a linear model is unreliable outside its training range.
MAX_Z_SCORE = 4

#: The minimum number of landings for fitting a height's model, or its peak load model.
MIN_LANDINGS = 30


def _list_numeric_features(model: State) -> list[str]:
    return [*NUMERIC_FEATURES, *model.get("custom_numbers", ())]


def _list_categorical_features(model: State) -> list[str]:
    return [*CATEGORICAL_FEATURES, *model.get("custom_categories", ())]


def _get_numbers(model: State, rows: pd.DataFrame) -> Floats:
    return rows[_list_numeric_features(model)].to_numpy(float)


def _get_categories(model: State, rows: pd.DataFrame) -> NDArray[np.object_]:
    return rows[_list_categorical_features(model)].astype(object).fillna("").to_numpy()


def _build_design_matrix(model: State, rows: pd.DataFrame) -> Floats:
    """Returns the imputed, standardised numeric features, then centred one-hot columns for the categorical ones."""
    scaled = model["numbers"].transform(_get_numbers(model, rows)).clip(-MAX_Z_SCORE, MAX_Z_SCORE)
    return np.column_stack([scaled, model["groups"].transform(_get_categories(model, rows))])


def _fit_height(rows: pd.DataFrame, custom_features: Sequence[str], settings: LandingSettings) -> State:
    scaler = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    encoder = OneHotEncoder(
        sparse_output=False, handle_unknown="ignore", min_frequency=MIN_CATEGORY_LANDINGS, max_categories=MAX_CATEGORIES
    )
    model: State = {
        "height_ft": rows["height_ft"].iloc[0],
        "custom_numbers": [name for name in custom_features if is_numeric_dtype(rows[name])],
        "custom_categories": [name for name in custom_features if not is_numeric_dtype(rows[name])],
    }
    model["numbers"] = scaler.fit(_get_numbers(model, rows))
    model["groups"] = make_pipeline(encoder, StandardScaler(with_std=False)).fit(_get_categories(model, rows))
    matrix = _build_design_matrix(model, rows)
    model["distance"] = fit_quantiles(matrix, rows["actual"].to_numpy(), settings.parameters)
    # Peak load is right-skewed, so its logarithm is modelled.
    log_load = np.log(rows["actual_peak_vertical_g"].to_numpy())
    has_load = ~np.isnan(log_load)
    if has_load.sum() >= MIN_LANDINGS:
        model["log_load"] = fit_quantiles(matrix[has_load], log_load[has_load], settings.parameters)
    distances = predict_quantiles(model["distance"], matrix)
    probability = compute_exceedance_probability(distances, rows["long_landing_m"].to_numpy())
    model["warning_threshold"] = choose_threshold(probability, rows["actual_event"], settings.warning_recall_pct)
    return model


def _predict_height(model: State, rows: pd.DataFrame) -> pd.DataFrame:
    matrix = _build_design_matrix(model, rows)
    distances = predict_quantiles(model["distance"], matrix)
    scores = {
        "predicted": distances[:, MEDIAN_INDEX],
        "lower": distances[:, 0].clip(0),
        "upper": distances[:, -1],
        "probability": compute_exceedance_probability(distances, rows["long_landing_m"].to_numpy()),
        "warning_threshold": model["warning_threshold"],
    }
    if "log_load" in model:
        log_loads = predict_quantiles(model["log_load"], matrix)
        log_limits = np.log(rows["hard_landing_g"].to_numpy())
        scores["hard_landing_probability"] = compute_exceedance_probability(log_loads, log_limits)
    return pd.DataFrame(scores, index=rows.index)


def _explain_height(model: State, rows: pd.DataFrame) -> pd.DataFrame:
    base, *slopes = model["distance"]["median"]
    # An encoded column is named `<input>_<category>`. No feature name has a colon, so one marks the end of the input.
    encoded_columns = model["groups"].get_feature_names_out([f"{name}:" for name in _list_categorical_features(model)])
    column_features = [*_list_numeric_features(model), *(column.partition(":")[0] for column in encoded_columns)]
    membership = pd.get_dummies(pd.Series(column_features), dtype=float)
    contributions = (_build_design_matrix(model, rows) * slopes) @ membership.to_numpy()
    return pd.DataFrame(contributions, index=rows.index, columns=membership.columns).assign(base=base)


def _apply_by_height(
    state: State, rows: pd.DataFrame, function: Callable[[State, pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """Applies `function` to each height's rows with that height's model. Rows at a height with no model get NaN."""
    models = {model["height_ft"]: model for model in state["heights"]}
    results = [function(models[height], group) for height, group in rows.groupby("height_ft") if height in models]
    empty_scores = pd.DataFrame(columns=["probability", "warning_threshold"], dtype=float)
    return pd.concat(results or [empty_scores]).reindex(rows.index)


class DistanceDistribution(Method[LandingSettings]):
    features = (*NUMERIC_FEATURES, *CATEGORICAL_FEATURES, "height_ft", "long_landing_m", "hard_landing_g")
    training_request_types = ("cutoff", "training")
    scored_request_types = ("cutoff", "revision")
    #: The few dozen coefficients at each of four heights converge well before this many rows.
    max_training_rows = 100_000

    def fit(self, rows: pd.DataFrame, settings: LandingSettings, previous_state: State | None) -> State:
        groups = (group for _, group in rows.groupby("height_ft") if len(group) >= MIN_LANDINGS)
        models = [_fit_height(group, self.custom_features, settings) for group in groups]
        return {"heights": models, "parameters": {"quantiles": QUANTILE_LEVELS.tolist(), **dict(settings.parameters)}}

    def predict(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        return _apply_by_height(state, rows, _predict_height)

    def explain(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        return _apply_by_height(state, rows, _explain_height)
