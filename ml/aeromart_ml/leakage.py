"""Detects a custom feature that has no `known_at` and was evidently recorded after its flight's outcome."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from aeromart_ml.custom_features import is_numeric_feature, parse_numbers
from aeromart_ml.errors import UserError
from aeromart_ml.requests import RequestSet
from aeromart_ml.rows import drop_outcomes, sample_evenly, select_training_rows
from aeromart_ml.settings import TaskSettings
from aeromart_ml.task import Task

#: A feature is filled only for flown flights if the others have it at less than this fraction of their rate, and if
#: chance would explain that with less than this probability.
MAX_FILL_RATIO, SIGNIFICANCE = 0.05, 0.002
#: The fill rate is capped at this in that test, so that one or two flights without a value prove nothing.
MAX_FILL_RATE = 0.9
#: A feature in service must also be filled for this many latest flown flights. Otherwise its feed is only late.
LATEST_FLIGHTS = 20
#: A number gives the outcome away if a linear fit on it leaves at most this fraction of the baseline's absolute error.
MAX_ERROR_RATIO = 0.15
#: That test needs this many distinct values. A few groups with very different outcomes are a legitimate feature.
MIN_DISTINCT_VALUES = 20
#: A feature also gives it away if it predicts on which side of a threshold the outcome is, with at most this fraction
#: of the baseline's mistakes. The baseline must make at least this many.
MAX_MISTAKE_RATIO, MIN_MISTAKES = 0.02, 20
#: A threshold lies between two modes if the outcomes there are this many times further apart than on either side.
MIN_GAP_RATIO = 1.5
MAX_FLIGHTS, MAX_BINS = 20_000, 400

_REMEDY = (
    "Map the time at which each value became known to tables.custom_features.columns.known_at (in a dbt model, select "
    "it as known_at), or remove {name} from {task}.custom_features."
)


def check_custom_features(
    task: Task[Any],
    settings: TaskSettings,
    requests: RequestSet,
    flights: pd.DataFrame,
    values: pd.DataFrame,
    trained_features: Collection[str],
) -> None:
    """Raises UserError that names each custom feature that would leak, or that is new and has no value.

    `flights` has `flight_id`, `cutoff_at`, `is_flown` and `is_unflown`. `values` has `flight_id`, `feature` and
    `undated_value`, for each flight that has any value. `trained_features` are those of the version in service.
    """
    errors, rows = [], _predict_baseline(task, settings, requests)
    flights = flights.sort_values(["cutoff_at", "flight_id"])
    for name in settings.custom_features:
        undated = values[values["feature"] == name].set_index("flight_id")["undated_value"]
        subject, is_new = f"{task.name}.custom_features: {name}", name not in trained_features
        if is_new and not flights["flight_id"].isin(undated.index).any():
            errors.append(f"{subject} has no value for any flight of the task. Check its column and its flight_id.")
        elif undated.count() and (
            evidence := describe_fill_leak(flights, undated, is_new=is_new)
            or describe_outcome_leak(rows, rows["flight_id"].map(undated))
        ):
            errors.append(f"{subject} has no known_at, and {evidence}. {_REMEDY.format(name=name, task=task.name)}")
    if errors:
        raise UserError("\n".join(errors))


def _predict_baseline(task: Task[Any], settings: TaskSettings, requests: RequestSet) -> pd.DataFrame:
    """Returns a sample of the flights before the test period, with the baseline's estimate in `baseline`."""
    method, rows = task.methods["baseline"], select_training_rows(requests.rows, "test")
    rows = requests.join_features(sample_evenly(rows[rows["request_type"] == "cutoff"], MAX_FLIGHTS), method.features)
    predicted = method.predict(method.fit(rows, settings, None), drop_outcomes(rows))["predicted"]
    return rows.assign(baseline=predicted.fillna(rows["actual"].median()))


def describe_fill_leak(flights: pd.DataFrame, undated: pd.Series[str], *, is_new: bool) -> str | None:
    """`flights` is ordered by cut-off. The index of `undated` has the ID of each flight with any value."""
    has_undated = flights["flight_id"].isin(undated.dropna().index)
    is_in_feed_period = has_undated.cummax()
    flown = has_undated[is_in_feed_period & (flights["is_flown"] == 1)]
    unflown = flights.loc[is_in_feed_period & (flights["is_unflown"] == 1), "flight_id"].isin(undated.index)
    if flown.empty or unflown.empty:
        return None
    fill_rate = flown.mean() if is_new else min(flown.mean(), flown.tail(LATEST_FLIGHTS).mean())
    probability = stats.binom.cdf(unflown.sum(), len(unflown), min(fill_rate, MAX_FILL_RATE))
    if unflown.mean() >= MAX_FILL_RATIO * fill_rate or probability >= SIGNIFICANCE:
        return None
    return (
        f"is filled only for flights that have flown: {flown.sum():,} of {len(flown):,} have it, against "
        f"{unflown.sum():,} of the {len(unflown):,} that are open or cancelled"
    )


def describe_outcome_leak(rows: pd.DataFrame, values: pd.Series[str]) -> str | None:
    """`rows` has `actual`, `actual_event` and `baseline`, on the index of `values`."""
    if not values.count():
        return None
    numbers = parse_numbers(values) if is_numeric_feature(values) else None
    if numbers is not None and (ratio := _compute_error_ratio(rows, numbers)) <= MAX_ERROR_RATIO:
        return f"gives the outcome away: it alone removes {100 * (1 - ratio):.0f}% of the baseline's error"
    sides = _list_threshold_sides(rows)
    mistakes = _count_mistakes(sides, pd.factorize(values)[0] if numbers is None else _assign_bins(numbers))
    baseline_mistakes = _count_mistakes(sides, _assign_bins(rows["baseline"]))
    is_revealed = (baseline_mistakes >= MIN_MISTAKES) & (mistakes <= MAX_MISTAKE_RATIO * baseline_mistakes)
    if not is_revealed.any():
        return None
    threshold = str(mistakes[is_revealed].idxmin())
    return (
        f"gives the outcome away: it alone shows whether the outcome is above {threshold} for "
        f"{len(rows) - mistakes[threshold]:,} of {len(rows):,} flights"
    )


def _compute_error_ratio(rows: pd.DataFrame, numbers: pd.Series[float]) -> float:
    """The error of a linear fit with `numbers`, over that of one on the baseline alone. 1 if it cannot be measured."""
    rows, numbers = rows[numbers.notna()], numbers.dropna()
    if numbers.nunique() < MIN_DISTINCT_VALUES:
        return 1.0
    actual, baseline = rows["actual"].to_numpy(), rows["baseline"].to_numpy(float)
    scaled = ((numbers - numbers.mean()) / numbers.std()).to_numpy()

    def compute_error(*columns: NDArray[np.floating]) -> float:
        matrix = np.column_stack([np.ones(len(actual)), baseline, *columns])
        residuals = actual - matrix @ np.linalg.lstsq(matrix, actual)[0]
        return float(np.abs(residuals - np.median(residuals)).mean())

    # The product covers an outcome that is given as a percentage of the baseline, such as burn against plan.
    error, baseline_error = compute_error(scaled, scaled * baseline), compute_error()
    return error / baseline_error if baseline_error > 1e-9 * np.abs(actual).mean() else 1.0


def _list_threshold_sides(rows: pd.DataFrame) -> pd.DataFrame:
    """For each threshold, whether each flight's outcome is above it. Omits thresholds that lie between two modes.

    A strong cause, such as a remote stand, can separate two modes. Only the outcome itself separates close neighbours.
    """
    actual = rows["actual"]
    sides = {f"{value:g}": actual > value for value in actual.quantile(np.arange(2, 99) / 100, "lower").unique()}
    if rows["actual_event"].notna().all():
        sides["its limit"] = rows["actual_event"] == 1
    step, resolution = max(0.025, 10 / len(rows)), actual.drop_duplicates().sort_values().diff().min()

    def is_dense(is_above: pd.Series[bool]) -> bool:
        levels = np.clip(1 - is_above.mean() + step * np.array([-3, -1, 1, 3]), 0, 1)
        below, across, above = np.diff(np.quantile(actual, levels))
        return bool(across <= MIN_GAP_RATIO * max(below, above, resolution))

    return pd.DataFrame({name: is_above for name, is_above in sides.items() if is_dense(is_above)}, rows.index)


def _assign_bins(numbers: pd.Series[float]) -> NDArray[np.intp]:
    """Returns the index of each number's quantile bin, or -1 for NaN. Equal numbers share a bin."""
    bin_count = min(MAX_BINS, max(2, len(numbers) // 10))
    if numbers.nunique() > bin_count:
        numbers = (bin_count * numbers.rank(method="min", pct=True)) // 1
    return pd.factorize(numbers)[0]


def _count_mistakes(sides: pd.DataFrame, groups: NDArray[np.intp]) -> pd.Series[int]:
    """Predicts each column of `sides` by the majority of the group's other flights, so a unique ID gains nothing."""
    sides = sides.astype(float)
    # The overall rate decides for a group of one, and breaks ties.
    above_counts = sides.groupby(groups).transform("sum") - sides + sides.mean()
    group_sizes = np.bincount(groups + 1)[groups + 1]
    return ((above_counts.div(group_sizes, axis="index") > 0.5) != (sides == 1)).sum()
