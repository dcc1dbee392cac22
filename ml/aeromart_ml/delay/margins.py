"""The raw output, or margin, of each component of the hurdle model: a prior from the projection, plus its trees."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aeromart_ml.delay.distribution import WAIT_OFFSET_MIN, Floats, compute_wait_origin, get_min_delay
from aeromart_ml.delay.features import TRANSIENT_FEATURES
from aeromart_ml.delay.projection import get_announced_delay, get_correction_weights, get_feature
from aeromart_ml.encoding import encode_features
from aeromart_ml.task import State

#: The prior for a late flight's mean wait is this many minutes beyond its projection.
BASE_WAIT_MIN = 25.0
#: An announced delay raises the log-odds of being late with its logarithm, from nothing at the first of these delays to
#: those of the training flights that had one at the second.
ANNOUNCED_RANGE_MIN = (5.0, 30.0)
#: Where no training flight had one, a late flight leaves this long after its announced time: the median and the mean.
ANNOUNCED_MEDIAN_MIN, ANNOUNCED_MEAN_MIN = 3.0, 10.0
#: At longer lead times than this, TRANSIENT_FEATURES features no longer apply and are set to NaN.
TRANSIENT_HORIZON_MIN = 12 * 60


def encode_requests(state: State, rows: pd.DataFrame) -> NDArray[np.float32]:
    values = encode_features(state["encoding"], rows)
    is_transient = np.isin(state["encoding"]["features"], TRANSIENT_FEATURES)
    values[np.ix_(get_min_delay(rows) < -TRANSIENT_HORIZON_MIN, is_transient)] = np.nan
    return values


def compute_projected_wait(rows: pd.DataFrame) -> Floats:
    """Returns the time by which the projected delay exceeds the smallest possible late delay."""
    return np.maximum(get_feature(rows, "projected_delay_min") - WAIT_OFFSET_MIN - compute_wait_origin(rows), 0)


def compute_mean_wait_prior(rows: pd.DataFrame) -> Floats:
    return BASE_WAIT_MIN + compute_projected_wait(rows)


def compute_priors(state: State, rows: pd.DataFrame) -> dict[str, Floats]:
    """Returns what the projection adds to each component's intercept. Unlike trees, it extrapolates."""
    if "starts" in state:
        # Release 0.2.0 had a prior only for the wait, which grew with the whole known delay.
        bounds = [-rows["inbound_likely_slack_min"], rows["retimed_min"], rows["estimated_delay_min"]]
        known_wait = np.fmax(np.fmax.reduce(np.array(bounds, float)) - WAIT_OFFSET_MIN - compute_wait_origin(rows), 0)
        prior = np.log(BASE_WAIT_MIN + known_wait)
        return {"chance": 0 * prior, "on_time": 0 * prior, "mean_wait": prior, "log_wait": prior}
    announced, (low, high) = get_announced_delay(rows), ANNOUNCED_RANGE_MIN
    return {
        "chance": state["intercepts"]["announced"] * np.log(np.maximum(announced, low) / low) / np.log(high / low),
        "on_time": np.minimum(announced, rows["late_from_min"].to_numpy()),
        "mean_wait": np.log(compute_mean_wait_prior(rows) / BASE_WAIT_MIN),
        "log_wait": np.zeros(len(rows)),
    }


def compute_margin_terms(state: State, rows: pd.DataFrame) -> dict[str, tuple[Floats, Floats]]:
    """Returns each component's `offset` and `weight`. Its margin is intercept + offset + weight × the trees' sum."""
    projected_wait, priors = compute_projected_wait(rows), compute_priors(state, rows)
    weight = np.where(projected_wait > 0, get_correction_weights(state["source_weights"], rows), 1.0)
    announced_margins = {
        "mean_wait": np.log(WAIT_OFFSET_MIN + projected_wait + ANNOUNCED_MEAN_MIN),
        "log_wait": np.log(WAIT_OFFSET_MIN + ANNOUNCED_MEDIAN_MIN),
    }
    return {component: (prior, np.ones(len(rows))) for component, prior in priors.items()} | {
        component: (weight * priors[component] + (1 - weight) * (margin - state["intercepts"][component]), weight)
        for component, margin in announced_margins.items()
    }


def predict_margins(state: State, rows: pd.DataFrame, components: Iterable[str]) -> dict[str, Floats]:
    values, terms, margins = encode_requests(state, rows), compute_margin_terms(state, rows), {}
    for component in components:
        (offset, weight), tree_sum = terms[component], np.zeros(len(rows))
        if component in state:
            tree_sum = state[component].inplace_predict(values, predict_type="margin", base_margin=tree_sum)
        margins[component] = state["intercepts"][component] + offset + weight * tree_sum
    return margins


def compute_expected_delay(rows: pd.DataFrame, probability: Floats, on_time_min: Floats, wait_min: Floats) -> Floats:
    on_time_min = np.maximum(on_time_min, get_min_delay(rows))
    late_min = compute_wait_origin(rows) + np.maximum(wait_min, WAIT_OFFSET_MIN)
    return np.asarray(on_time_min + probability * (late_min - on_time_min))
