"""Describes what new custom features gained in validation."""

from collections.abc import Sequence

import pandas as pd

from aeromart_ml.custom_features import EXTENDED_METHOD, NUMERIC_KEY
from aeromart_ml.significance import Loss, is_clearly_better
from aeromart_ml.task import State

#: Few facts that are known in advance remove this share of the error, so a larger gain gets a warning.
SUSPICIOUS_GAIN_PCT = 50


def describe_gain(names: Sequence[str], state: State, rows: pd.DataFrame, loss: Loss, reduced_loss: Loss) -> str:
    """`state` and `loss` belong to the fit with the features `names`, and `reduced_loss` to the fit without them."""
    features = ", ".join(f"{name} ({'numeric' if name in state[NUMERIC_KEY] else 'text'})" for name in names)
    error, reduced_error = loss(rows), reduced_loss(rows)
    gain_pct = 100 * (1 - error / reduced_error) if reduced_error else 0.0
    is_significant = is_clearly_better(loss, reduced_loss, rows) or is_clearly_better(reduced_loss, loss, rows)
    return (
        f"Adding {features} changes the {EXTENDED_METHOD} method's error on {len(rows):,} validation flights from "
        f"{reduced_error:.4g} to {error:.4g}: a {'gain' if gain_pct >= 0 else 'loss'} of {abs(gain_pct):.1f}%"
        + ("." if is_significant else ", which could be chance.")
        + " Check that each value was really known by its known_at." * (gain_pct > SUSPICIOUS_GAIN_PCT)
    )
