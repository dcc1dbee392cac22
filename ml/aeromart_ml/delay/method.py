"""Shared by the three delay methods: the score columns, and the attribution of a forecast to causes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from aeromart_ml.delay.distribution import Distribution, get_min_delay
from aeromart_ml.delay.settings import DelaySettings
from aeromart_ml.rows import drop_outcomes
from aeromart_ml.task import Method, State

#: The cause of a feature's contribution, by the first word of its name. Any other prefix maps to "schedule".
CAUSE_BY_PREFIX = {
    "base": "base",
    "weather": "weather",
    "traffic": "congestion",
    "inbound": "inbound",
    "estimated": "estimate",
    "retimed": "estimate",
    "lead": "overdue",
}
#: The causes summed into each stored column. "estimate" and "overdue" are symptoms with no known cause, so they are
#: included in `schedule_min`.
CAUSE_COLUMNS = {
    "base_min": ["base"],
    "weather_min": ["weather"],
    "congestion_min": ["congestion"],
    "inbound_min": ["inbound"],
    "schedule_min": ["schedule", "estimate", "overdue"],
}
#: The causes that come from an optional input, and the features that do not show that the input has data.
OPTIONAL_CAUSES, ALWAYS_KNOWN_FEATURES = ("weather", "congestion", "inbound"), ("inbound_usual_turn_min",)
#: `main_cause` is "none" if every cause contributes fewer minutes than this.
MAIN_CAUSE_THRESHOLD_MIN = 1.0


class DelayMethod(Method[DelaySettings]):
    scored_request_types: tuple[str, ...] = ("cutoff", "current", "revision")
    explained_column = "expected"

    def annotate(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns the causes of test and live forecasts, with the inbound flight and the airline's estimated delay."""
        reported = rows[rows["split"].isin(["test", "live"])]
        if reported.empty:
            return pd.DataFrame(index=rows.index)
        causes = _aggregate_by_cause(self.explain(state, drop_outcomes(reported)), reported)
        return causes.join(reported[["inbound_flight_id", "estimated_delay_min"]]).reindex(rows.index)


def build_scores(
    spread: State,
    rows: pd.DataFrame,
    probability: ArrayLike,
    on_time_min: ArrayLike,
    log_wait: ArrayLike,
    expected: ArrayLike,
    predicted: ArrayLike | None = None,
    projected_wait: ArrayLike = 0.0,
) -> pd.DataFrame:
    """Returns raw scores, none of which implies a departure before the as-of time.

    `predicted` defaults to the median of the distribution.
    """
    distribution = Distribution.from_predictions(spread, rows, probability, on_time_min, log_wait, projected_wait)
    min_delay = get_min_delay(rows)
    return distribution.to_frame(rows.index).assign(
        predicted=np.maximum(distribution.compute_quantile(0.5) if predicted is None else predicted, min_delay),
        expected=np.maximum(expected, min_delay),
    )


def _aggregate_by_cause(contributions: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """A cause is null where none of its features is known, and their contributions then count as "schedule"."""
    cause_names = [name for group in CAUSE_COLUMNS.values() for name in group]
    feature_causes = np.array([CAUSE_BY_PREFIX.get(str(name).split("_")[0], "schedule") for name in contributions])
    membership = feature_causes[:, None] == cause_names
    minutes = pd.DataFrame(contributions.to_numpy(float) @ membership, contributions.index, cause_names)
    for cause in OPTIONAL_CAUSES:
        features = contributions.columns[feature_causes == cause].difference(ALWAYS_KNOWN_FEATURES)
        has_data = rows.reindex(columns=features).notna().any(axis=1)
        minutes["schedule"] += minutes[cause].mask(has_data, 0)
        minutes[cause] = minutes[cause].where(has_data)
    main_cause = minutes.drop(columns="base").assign(none=MAIN_CAUSE_THRESHOLD_MIN).idxmax(axis=1)
    totals = {name: minutes[group].sum(axis=1, min_count=1).round(3) for name, group in CAUSE_COLUMNS.items()}
    return pd.DataFrame(totals).assign(main_cause=main_cause)
