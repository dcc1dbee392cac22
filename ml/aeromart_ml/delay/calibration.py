"""Recalibrates the 90% interval each day, for each lead-time band, on the flights that have departed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from aeromart_ml.calibration import Calibration, Requests, State
from aeromart_ml.delay.distribution import TAIL_PROBABILITY, Distribution, Floats, get_min_delay
from aeromart_ml.rows import HELD_OUT

#: Half-life of the counts: long enough to average over good and bad days, short enough to follow the season.
HALF_LIFE = np.timedelta64(10, "D")
#: Outcomes are ignored until this long after the first held-out flight's scheduled departure, because the earliest ones
#: are biased towards punctual flights.
WARM_UP = np.timedelta64(6, "h")
#: A band's counts do not decay below this many requests.
MIN_REQUESTS = 1000
#: Weight of the prior that the model is calibrated, in requests. It limits the effect of the first outcomes.
PRIOR_REQUESTS = 100
#: Nominal tail probabilities, interpolated to find the one whose observed miss rate is TAIL_PROBABILITY.
CANDIDATE_TAILS = np.array([0.002, 0.01, 0.025, 0.04, 0.05, 0.06, 0.08, 0.12, 0.2])
#: Edges of the lead-time bands (time to scheduled departure). Each band is calibrated separately.
BAND_EDGES = np.array([-60, -15, 0, 60, 180], "timedelta64[m]")


class IntervalCalibration(Calibration):
    """Sets each bound at the quantile level that excluded 5% of recent held-out outcomes in the same band."""

    band_count = len(BAND_EDGES) + 1

    def get_band_indices(self, requests: Requests) -> NDArray[np.intp]:
        return np.asarray(np.searchsorted(BAND_EDGES, requests["due_at"] - requests["as_of_at"]))

    def create_state(self) -> State:
        # The last axis of "outside" is (lower bound, upper bound).
        return {
            "requests": np.zeros(self.band_count),
            "outside": np.zeros((self.band_count, len(CANDIDATE_TAILS), 2)),
            "until_us": 0,
        }

    def measure(self, scored: pd.DataFrame) -> dict[str, Floats]:
        """Counts the CANDIDATE_TAILS whose interval excludes the actual delay; negative if the delay is below."""
        is_held_out = scored["split"].isin(HELD_OUT).to_numpy()
        distribution, delay = Distribution.from_scores(scored[is_held_out]), scored["actual"].to_numpy()[is_held_out]
        tails_missed = np.full(len(scored), np.nan)
        tails_missed[is_held_out] = sum(
            1.0 * (delay > distribution.compute_quantile(1 - tail)) - (delay < distribution.compute_quantile(tail))
            for tail in CANDIDATE_TAILS
        )
        return {"tails_missed": tails_missed}

    def update_state(self, state: State, finished: Requests, until: np.datetime64) -> None:
        first_due_at = finished["validation_from"] + (finished["due_at"] - finished["cutoff_at"])
        finished = finished.take(finished["known_at"] >= first_due_at + WARM_UP)
        decay = 0.5 ** ((until - np.datetime64(state["until_us"], "us")) / HALF_LIFE)
        retention = np.clip(MIN_REQUESTS / np.maximum(state["requests"], 1), decay, 1)
        is_in_band = 1.0 * (self.get_band_indices(finished) == np.arange(self.band_count)[:, None])
        min_tails_missed = np.arange(len(CANDIDATE_TAILS), 0, -1)[:, None]
        is_outside = finished["tails_missed"][:, None, None] * [-1, 1] >= min_tails_missed
        state["requests"] = retention * state["requests"] + is_in_band.sum(axis=1)
        state["outside"] = retention[:, None, None] * state["outside"] + np.tensordot(is_in_band, is_outside, 1)
        state["until_us"] = int(until.astype("datetime64[us]").astype(np.int64))

    def apply(self, state: State, requests: Requests) -> Mapping[str, ArrayLike]:
        request_counts = (state["requests"] + PRIOR_REQUESTS)[:, None, None]
        miss_rates = (state["outside"] + PRIOR_REQUESTS * CANDIDATE_TAILS[:, None]) / request_counts
        tails = np.array(
            [[np.interp(TAIL_PROBABILITY, rates, CANDIDATE_TAILS) for rates in band.T] for band in miss_rates]
        )
        lower_tail, upper_tail = tails[self.get_band_indices(requests)].T
        distribution, probability = Distribution.from_scores(requests), requests["probability"]
        lower = distribution.compute_quantile(_clip_level_to_case(lower_tail, TAIL_PROBABILITY, probability))
        upper = distribution.compute_quantile(_clip_level_to_case(1 - upper_tail, 1 - TAIL_PROBABILITY, probability))
        # The network's point prediction is a mean, which can lie outside the interval of a skewed distribution.
        return {
            "lower": np.clip(lower, get_min_delay(requests), requests["predicted"]),
            "upper": np.maximum(upper, requests["predicted"]),
        }


def _clip_level_to_case(level: Floats, nominal_level: float, probability: Floats) -> Floats:
    """Clips the calibrated `level` to the same case, on time or late, as `nominal_level`.

    A bound then reaches the late threshold exactly when `probability` implies that it should.
    """
    on_time_probability = 1 - probability
    return np.where(
        nominal_level > on_time_probability,
        np.maximum(level, np.nextafter(on_time_probability, 1)),
        np.minimum(level, on_time_probability),
    )
