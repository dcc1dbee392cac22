"""The distribution of an on-block delay around its median: residual quantiles for each phase of flight and scale."""

import numpy as np
import pandas as pd

from aeromart_ml.delay.distribution import (
    MAX_GROUPS,
    MIN_GROUP_FLIGHTS,
    MIN_PROBABILITY,
    QUANTILE_LEVELS,
    Distribution,
    Floats,
    get_min_delay,
    is_already_late,
)
from aeromart_ml.task import State

PHASES = ("at the gate", "off-block", "airborne", "landed")
#: The stored quantile levels. They are denser in the tails, from which small probabilities are read.
LEVELS = np.array([0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.98, 0.995, 0.999])
MEDIAN_INDEX = LEVELS.tolist().index(0.5)
#: A phase with fewer training requests than this uses the residuals of all phases.
MIN_PHASE_REQUESTS = 30


def fit_spread(rows: pd.DataFrame, median: Floats, scale: Floats) -> State:
    """Fits the quantiles of residual / `scale`, for each phase and each group of requests with a similar `scale`."""
    residuals, spread = (rows["actual"].to_numpy() - median) / scale, {}
    for phase in PHASES:
        is_in_phase = (rows["phase"] == phase).to_numpy()
        indices = np.flatnonzero(is_in_phase | (is_in_phase.sum() < MIN_PHASE_REQUESTS))
        group_count = np.clip(len(indices) // (3 * MIN_GROUP_FLIGHTS), 1, MAX_GROUPS if np.ptp(scale) else 1)
        groups = np.array_split(indices[np.argsort(scale[indices], kind="stable")], group_count)
        spread[phase] = {
            "scales": np.array([np.median(scale[group]) for group in groups]),
            "quantiles": np.array([np.quantile(residuals[group], LEVELS) for group in groups]),
        }
    return spread


def build_scores(spread: State, rows: pd.DataFrame, median: Floats, scale: Floats) -> pd.DataFrame:
    """Returns raw scores, none of which implies an arrival before the as-of time."""
    residuals = np.zeros((len(rows), len(LEVELS)))
    for phase, table in spread.items():
        is_in_phase = (rows["phase"] == phase).to_numpy()
        residuals[is_in_phase] = np.transpose(
            [np.interp(scale[is_in_phase], table["scales"], column) for column in table["quantiles"].T]
        )
    quantiles = median[:, None] + scale[:, None] * (residuals - residuals[:, [MEDIAN_INDEX]])
    quantiles = np.maximum(quantiles, get_min_delay(rows)[:, None])
    return (
        _split_by_case(quantiles, rows)
        .to_frame(rows.index)
        .assign(
            predicted=quantiles[:, MEDIAN_INDEX],
            expected=np.trapezoid(quantiles, LEVELS) / (LEVELS[-1] - LEVELS[0]),
        )
    )


def _split_by_case(quantiles: Floats, rows: pd.DataFrame) -> Distribution:
    """Converts `quantiles` at LEVELS to the probability of being late, and the quantiles of each case."""
    late_from = rows["late_from_min"].to_numpy()[:, None]
    fractions = np.clip((late_from - quantiles[:, :-1]) / np.maximum(np.diff(quantiles), 1e-9), 0, 1)
    on_time_probability = np.clip(LEVELS[0] + fractions @ np.diff(LEVELS), MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    on_time_probability = np.where(is_already_late(rows), 0, on_time_probability)[:, None]

    def interpolate(levels: Floats) -> Floats:
        position = np.interp(levels, LEVELS, np.arange(len(LEVELS)))
        index = np.minimum(position.astype(int), len(LEVELS) - 2)
        low, high = (np.take_along_axis(quantiles, index + offset, axis=1) for offset in (0, 1))
        return np.asarray(low + (position - index) * (high - low))

    return Distribution(
        1 - on_time_probability[:, 0],
        np.minimum(interpolate(on_time_probability * QUANTILE_LEVELS), late_from - 0.01),
        np.maximum(interpolate(on_time_probability + (1 - on_time_probability) * QUANTILE_LEVELS), late_from),
    )
