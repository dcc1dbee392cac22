"""The predictive distribution of a flight's delay, from which all of its scores are derived.

It is a mixture of two cases, on time and late: the probability of being late, and the quantiles of delay in each case.
The median, the interval and the probability are therefore consistent, and no quantile is less than the delay that the
flight has already accrued.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from aeromart_ml.calibration import Requests, State

Floats = NDArray[np.float64]

#: The features that bound a distribution.
BOUND_FEATURES = ("least_delay_min", "late_from_min")
#: A late flight's wait is its delay beyond the smallest possible late delay, plus this offset, which keeps the
#: logarithm of the wait bounded below.
WAIT_OFFSET_MIN = 5.0
#: The probability that a 90% interval excludes on each side.
TAIL_PROBABILITY = 0.05
#: The quantile levels stored for each case. They are denser near the median and the interval's bounds.
QUANTILE_LEVELS = np.array([0, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 1])
#: Levels 0 and 1 are estimated this far inside the range, so that a single outlier does not determine them.
TRIM_FRACTION = 0.003
#: Flights with similar predictions share residual quantiles. A group needs this many flights to estimate its tails.
MIN_GROUP_FLIGHTS = 300
MAX_GROUPS = 12
#: The probability of being late stays at least this far from 0 and 1, unless the flight is already late.
MIN_PROBABILITY = 1e-6

ON_TIME_COLUMNS = [f"on_time_{level}" for level in QUANTILE_LEVELS]
LATE_COLUMNS = [f"late_{level}" for level in QUANTILE_LEVELS]


@dataclass(frozen=True)
class Distribution:
    probability: Floats
    #: Quantiles in minutes, with one row per flight and one column for each of QUANTILE_LEVELS.
    on_time: Floats
    late: Floats

    @classmethod
    def from_predictions(
        cls,
        spread: State,
        rows: pd.DataFrame,
        probability: ArrayLike,
        on_time_min: ArrayLike,
        log_wait: ArrayLike,
        projected_wait: ArrayLike = 0.0,
    ) -> Self:
        """Adds the residual quantiles in `spread` to each case's prediction, `on_time_min` and `log_wait`.

        `log_wait` is the `to_log_wait` of the wait beyond `projected_wait`.
        """
        min_delay, late_from = get_min_delay(rows)[:, None], rows["late_from_min"].to_numpy()[:, None]
        on_time = np.maximum(_interpolate_quantiles(spread["on_time"], np.asarray(on_time_min, float)), min_delay)
        further_wait = from_log_wait(_interpolate_quantiles(spread["late"], np.asarray(log_wait, float)))
        wait = np.maximum(np.reshape(projected_wait, (-1, 1)) + further_wait, WAIT_OFFSET_MIN)
        probability = np.clip(probability, MIN_PROBABILITY, 1 - MIN_PROBABILITY)
        late_probability = np.where(is_already_late(rows), 1.0, probability)
        return cls(late_probability, np.minimum(on_time, late_from - 0.01), compute_wait_origin(rows)[:, None] + wait)

    @classmethod
    def from_scores(cls, scores: pd.DataFrame | Requests) -> Self:
        on_time, late = (
            np.column_stack([scores[name] for name in columns]) for columns in (ON_TIME_COLUMNS, LATE_COLUMNS)
        )
        return cls(np.asarray(scores["probability"]), on_time, late)

    def to_frame(self, index: pd.Index) -> pd.DataFrame:
        # float32 is precise enough for minutes, and these columns stay in memory for every flight until calibration.
        minutes = np.hstack([self.on_time, self.late], dtype=np.float32)
        frame = pd.DataFrame(minutes, index=index, columns=[*ON_TIME_COLUMNS, *LATE_COLUMNS], copy=False)
        return frame.assign(probability=self.probability)

    def compute_quantile(self, level: float | Floats) -> Floats:
        on_time_probability = 1 - self.probability
        is_late = level > on_time_probability
        case_probability = np.where(is_late, self.probability, on_time_probability)
        conditional_level = (level - is_late * on_time_probability) / case_probability
        position = np.interp(conditional_level, QUANTILE_LEVELS, np.arange(len(QUANTILE_LEVELS)))
        lower_index = np.minimum(position.astype(int), len(QUANTILE_LEVELS) - 2)
        row_indices = np.arange(len(lower_index))
        low, high = (
            np.where(is_late, self.late[row_indices, level_index], self.on_time[row_indices, level_index])
            for level_index in (lower_index, lower_index + 1)
        )
        return np.asarray(low + (position - lower_index) * (high - low))


def get_min_delay(rows: pd.DataFrame | Requests) -> Floats:
    """Returns the delay in minutes if the flight departed at the as-of time, or -inf where that is unknown."""
    return np.asarray(np.fmax(np.asarray(rows["least_delay_min"], float), -np.inf))


def is_already_late(rows: pd.DataFrame) -> NDArray[np.bool_]:
    return np.asarray(get_min_delay(rows) >= rows["late_from_min"].to_numpy())


def compute_wait_origin(rows: pd.DataFrame) -> Floats:
    """Returns the delay in minutes from which a late flight's wait is measured."""
    return np.asarray(np.maximum(get_min_delay(rows), rows["late_from_min"].to_numpy()) - WAIT_OFFSET_MIN)


def compute_late_wait(rows: pd.DataFrame) -> Floats:
    """Returns the actual delay beyond the wait origin, in minutes. Only meaningful for late flights."""
    return np.asarray(np.maximum(rows["actual"].to_numpy() - compute_wait_origin(rows), WAIT_OFFSET_MIN))


def to_log_wait(wait_min: Floats) -> Floats:
    """Returns the logarithm. Below WAIT_OFFSET_MIN it is mirrored, since a flight can leave before its projection."""
    excess = wait_min - WAIT_OFFSET_MIN
    return np.asarray(np.log(WAIT_OFFSET_MIN) + np.sign(excess) * np.log1p(np.abs(excess) / WAIT_OFFSET_MIN))


def from_log_wait(log_wait: Floats) -> Floats:
    excess = log_wait - np.log(WAIT_OFFSET_MIN)
    return np.asarray(WAIT_OFFSET_MIN * (1 + np.sign(excess) * np.expm1(np.abs(excess))))


def fit_spread(
    rows: pd.DataFrame, on_time_min: ArrayLike, log_wait: ArrayLike, projected_wait: Floats | float = 0.0
) -> State:
    """Fits each case's residual quantiles: in minutes for on-time flights, and in log wait for late ones."""
    is_late = rows["actual_event"].to_numpy(bool)
    on_time = _fit_residual_quantiles(np.asarray(on_time_min, float)[~is_late], rows["actual"].to_numpy()[~is_late])
    actual_log_wait = to_log_wait(compute_late_wait(rows) - projected_wait)
    late = _fit_residual_quantiles(np.asarray(log_wait, float)[is_late], actual_log_wait[is_late])
    return {"on_time": on_time, "late": late}


def _fit_residual_quantiles(predicted: Floats, actual: Floats) -> State:
    if len(actual) == 0:
        return {"centres": np.zeros(1), "errors": np.zeros((1, len(QUANTILE_LEVELS)))}
    group_count = int(np.clip(len(actual) // MIN_GROUP_FLIGHTS, 1, MAX_GROUPS))
    group_indices = np.searchsorted(np.quantile(predicted, np.arange(1, group_count) / group_count), predicted)
    group_masks = [group_indices == group_index for group_index in np.unique(group_indices)]
    levels = np.clip(QUANTILE_LEVELS, TRIM_FRACTION, 1 - TRIM_FRACTION)
    return {
        "centres": np.array([np.median(predicted[mask]) for mask in group_masks]),
        "errors": np.array([np.quantile(actual[mask] - predicted[mask], levels) for mask in group_masks]),
    }


def _interpolate_quantiles(table: State, predicted: Floats) -> Floats:
    quantiles = [predicted + np.interp(predicted, table["centres"], residuals) for residuals in table["errors"].T]
    return np.array(quantiles).T
