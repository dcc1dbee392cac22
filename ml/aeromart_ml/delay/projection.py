"""The projected delay that SQL computes from the rotation, which the trees only correct, and its sources."""

import numpy as np
import pandas as pd

from aeromart_ml.delay.distribution import Floats, get_min_delay
from aeromart_ml.delay.features import PROJECTED_FEATURES

#: The features that state a delay for the flight itself: its slot, its retime and the airline's estimate.
ANNOUNCED_FEATURES = ("traffic_slot_likely_delay_min", "retimed_min", "estimated_likely_delay_min")
#: The features whose contributions belong to whichever sources produced the projection.
PROJECTION_FEATURES = (*PROJECTED_FEATURES, "lead_min")
#: The values of `projected_by` for a time that the airline or flow control has announced.
ANNOUNCED_SOURCES = ("slot", "retime", "estimate", "arrival estimate")
#: With this many training requests from a source, the trees' correction to its projections has half its weight.
HALF_WEIGHT_REQUESTS = 50


def fit_source_weights(rows: pd.DataFrame) -> dict[str, float]:
    """Returns the weight of the trees' correction for each of ANNOUNCED_SOURCES, from 0 if `rows` have none to 1.

    Trees that have never seen an announced delay would treat it as an unexplained one, and so count it twice.
    """
    counts = {source: int((_get_sources(rows) == source).sum()) for source in ANNOUNCED_SOURCES}
    return {source: count / (count + HALF_WEIGHT_REQUESTS) for source, count in counts.items()}


def get_correction_weights(source_weights: dict[str, float], rows: pd.DataFrame) -> Floats:
    return np.asarray(_get_sources(rows).map(source_weights).astype(float).fillna(1), float)


def _get_sources(rows: pd.DataFrame) -> pd.Series[str]:
    return rows.reindex(columns=["projected_by"])["projected_by"]


def get_feature(rows: pd.DataFrame, name: str) -> Floats:
    """Returns a feature's positive values. It is 0 where it is negative or null, or if `rows` lack the column."""
    return np.fmax(rows[name].to_numpy(float), 0) if name in rows else np.zeros(len(rows))


def get_announced_delay(rows: pd.DataFrame) -> Floats:
    return np.asarray(np.max([get_feature(rows, name) for name in ANNOUNCED_FEATURES], axis=0))


def project_without_aircraft(rows: pd.DataFrame) -> dict[str, Floats]:
    """Returns the projection's features as they would be if no aircraft were assigned."""
    delay = np.maximum(get_announced_delay(rows), get_min_delay(rows))
    # The wait is NaN for a flight that departed before its cut-off, whose `least_delay_min` is null.
    return {"projected_delay_min": delay, "projected_wait_min": delay - rows["least_delay_min"].to_numpy(float)}


def attribute_projection(contributions: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """Divides the contributions of PROJECTION_FEATURES among the sources of each row's projected delay.

    Causes are ordered before their symptoms, and each source's share is the time by which it exceeds those before it.
    The share of elapsed time goes to `lead_min`. If no delay is projected, all goes to `projected_delay_min`.
    """
    slack = rows.get("inbound_likely_slack_min", pd.Series(0.0, rows.index)).to_numpy(float)
    sources = {
        "inbound_likely_slack_min": np.fmax(-slack, 0),
        **{name: get_feature(rows, name) for name in ANNOUNCED_FEATURES},
        "lead_min": np.maximum(get_min_delay(rows), 0),
    }
    increments = np.diff(np.maximum.accumulate([*sources.values()]), axis=0, prepend=0)
    shares = dict(zip(sources, increments / np.maximum(increments.sum(axis=0), 1e-9), strict=True))
    shares["projected_delay_min"] = 1 - sum(shares.values())
    total = contributions.filter(PROJECTION_FEATURES).sum(axis=1)
    others = contributions.drop(columns=list(PROJECTION_FEATURES), errors="ignore")
    # The copy consolidates the columns, which pandas otherwise warns about.
    return others.copy().add(pd.DataFrame(shares, rows.index).mul(total, axis="index"), fill_value=0).copy()
