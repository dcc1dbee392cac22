"""Decomposes the hurdle model's expected delay into the contributions of its features."""

import numpy as np
import pandas as pd
import xgboost as xgb
from scipy.special import expit

from aeromart_ml.delay.distribution import WAIT_OFFSET_MIN, Floats, compute_wait_origin, is_already_late
from aeromart_ml.delay.margins import (
    compute_expected_delay,
    compute_margin_terms,
    encode_requests,
)
from aeromart_ml.task import State


def decompose_expected_delay(state: State, rows: pd.DataFrame, offsets: Floats | float = 0.0) -> pd.DataFrame:
    """Decomposes on_time + probability × (late − on_time) by the midpoint product rule, and subtracts `offsets`.

    The priors and the elapsed time count towards `projected_delay_min`.
    """
    matrix = xgb.DMatrix(encode_requests(state, rows), base_margin=np.zeros(len(rows)))
    terms = compute_margin_terms(state, rows)
    probability, on_time, wait = (
        _compute_contributions(state, component, matrix, *terms[component])
        for component in ("chance", "on_time", "mean_wait")
    )
    wait_origin = np.zeros_like(wait)
    wait_origin[:, -1] = rows["late_from_min"] - WAIT_OFFSET_MIN
    wait_origin[:, -2] = compute_wait_origin(rows) - wait_origin[:, -1]
    probability, wait = _apply_inverse_link(probability, expit), _apply_inverse_link(wait, np.exp)
    late_excess = wait_origin + wait - on_time
    parts = on_time + probability * _compute_midpoint(late_excess) + late_excess * _compute_midpoint(probability)
    parts[:, -1] = on_time[:, -1] + probability[:, -1] * late_excess[:, -1]
    total_probability = np.where(is_already_late(rows), 1.0, probability.sum(axis=1))
    expected = compute_expected_delay(rows, total_probability, on_time.sum(axis=1), wait.sum(axis=1))
    parts[:, -2] += expected - parts.sum(axis=1)
    contributions = pd.DataFrame(parts, rows.index, [*state["encoding"]["features"], "prior", "base"])
    prior = contributions.pop("prior")
    contributions["projected_delay_min"] = contributions.get("projected_delay_min", 0.0) + prior
    return pd.DataFrame(contributions.to_numpy() - offsets, rows.index, contributions.columns)


def _compute_contributions(state: State, component: str, matrix: xgb.DMatrix, offset: Floats, weight: Floats) -> Floats:
    """Returns the component's decision-path contributions: one column per feature, then `offset` and the base."""
    contributions = np.zeros((matrix.num_row(), matrix.num_col() + 1))
    if component in state:
        contributions += weight[:, None] * state[component].predict(matrix, pred_contribs=True, approx_contribs=True)
    contributions[:, -1] += state["intercepts"][component]
    return np.insert(contributions, -1, offset, axis=1)


def _apply_inverse_link(contributions: Floats, inverse_link: np.ufunc) -> Floats:
    """Rescales log or log-odds `contributions` so that they sum to the prediction after `inverse_link`."""
    base, total_effect = contributions[:, -1:], contributions[:, :-1].sum(axis=1, keepdims=True)
    total_effect = np.where(np.abs(total_effect) > 1e-6, total_effect, 1e-6)
    scale = (inverse_link(base + total_effect) - inverse_link(base)) / total_effect
    return np.hstack([contributions[:, :-1] * scale, inverse_link(base)])


def _compute_midpoint(contributions: Floats) -> Floats:
    """Returns the mean of the base value and the prediction."""
    return np.asarray((contributions[:, -1:] + contributions.sum(axis=1, keepdims=True)) / 2)
