"""The aeromart method: a hurdle model of boosted trees, which can score a flight at any as-of time.

One component classifies a flight as late or on time, and the others predict its delay in each case. Each
corrects a prior from the rotation's projection, so an estimate or a slot counts even if no training flight had one.
"""

from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb
from numpy.typing import NDArray
from scipy.special import expit, logit

from aeromart_ml.delay.decomposition import decompose_expected_delay
from aeromart_ml.delay.distribution import (
    BOUND_FEATURES,
    Floats,
    compute_late_wait,
    fit_spread,
    get_min_delay,
    is_already_late,
    to_log_wait,
)
from aeromart_ml.delay.features import AIRCRAFT_FEATURES, PROJECTED_FEATURES, WEATHER_FEATURES
from aeromart_ml.delay.margins import (
    ANNOUNCED_RANGE_MIN,
    BASE_WAIT_MIN,
    compute_expected_delay,
    compute_mean_wait_prior,
    compute_priors,
    compute_projected_wait,
    encode_requests,
    predict_margins,
)
from aeromart_ml.delay.method import DelayMethod, build_scores
from aeromart_ml.delay.projection import (
    attribute_projection,
    fit_source_weights,
    get_announced_delay,
    project_without_aircraft,
)
from aeromart_ml.delay.settings import DelaySettings
from aeromart_ml.encoding import fit_encoding
from aeromart_ml.rows import sample_evenly
from aeromart_ml.task import SEED, State

TREE_PARAMETERS: dict[str, Any] = {"eta": 0.15, "colsample_bytree": 0.35, "reg_lambda": 20, "min_child_weight": 30}
#: Each component's overrides of TREE_PARAMETERS. It has `rounds_per_root` × √(training requests) boosting rounds.
COMPONENT_PARAMETERS: dict[str, dict[str, Any]] = {
    "chance": {"objective": "binary:logistic", "eta": 0.1, "colsample_bytree": 0.25, "rounds_per_root": 0.42},
    "on_time": {"rounds_per_root": 0.3},
    # A late flight's wait is skewed. Tweedie loss estimates its mean, and Huber loss on its logarithm its median.
    "mean_wait": {
        "objective": "reg:tweedie",
        "tweedie_variance_power": 1.2,
        "min_child_weight": 400,
        "reg_lambda": 1200,
        "rounds_per_root": 0.5,
    },
    "log_wait": {
        "objective": "reg:pseudohubererror",
        "huber_slope": 0.3,
        "eta": 0.1,
        "min_child_weight": 10,
        "reg_lambda": 30,
        "rounds_per_root": 0.55,
    },
}
MIN_ROUNDS, MAX_ROUNDS = 50, 180
#: With fewer training requests than this, deep trees overfit to individual days.
DEEP_TREE_ROWS = 30_000
#: From this many requests, the classifier benefits from deeper trees with stronger regularisation.
DEEP_CLASSIFIER_ROWS = 120_000
DEEP_CLASSIFIER_PARAMETERS = {"max_depth": 8, "reg_lambda": 200, "min_child_weight": 20}
#: Column sampling weights, by the first word of the feature's name. Weather has a low weight because it distinguishes
#: days more than flights.
FEATURE_WEIGHTS = {"inbound": 3.0, "lead": 3.0, "projected": 3.0, "estimated": 3.0, "weather": 0.5}
#: The validation-stage fit only selects a method and initialises the interval, so it uses at most this many requests.
MAX_VALIDATION_FIT_ROWS = 80_000
#: Each case's regressors and residual quantiles are fitted on an evenly spaced sample of at most this many requests.
MAX_CASE_ROWS = 75_000
#: The number of histogram bins, and the number of requests from which their edges are computed.
BIN_COUNT, BIN_SAMPLE_SIZE = 64, 20_000
#: Flights scheduled within this long of the last known departure are censored: the late ones have not departed yet.
CENSORING_WINDOW = pd.Timedelta(hours=3)
#: Sample weight of overdue requests. A long wait produces many, which would bias the mean for flights not yet overdue.
OVERDUE_WEIGHT = 0.4
#: Waits are capped at this in training, so that a few extreme ones do not dominate the loss.
MAX_WAIT_MIN = 600
#: The prior for that share: this many announced delays, of which this share came true.
PRIOR_ANNOUNCEMENTS, PRIOR_LATE_SHARE = 30, 0.97
#: The base of an explanation is computed from at most this many training flights.
BASE_SAMPLE_SIZE = 2000
#: In production the aircraft may be unassigned, or the weather feed may stop. To train for that, each of the two
#: feature groups is masked on this fraction of requests.
MASKED_FRACTION = 0.025
#: A small sample has a larger fraction masked, so that the masked requests can fill a leaf.
MIN_MASKED_ROWS, MAX_MASKED_FRACTION = 1000, 0.1


class BoostedHurdle(DelayMethod):
    training_request_types = ("cutoff", "training", "revision")
    scored_request_types = (*DelayMethod.scored_request_types, "training")
    max_training_rows = 300_000

    def __init__(self, features: tuple[str, ...]) -> None:
        self.features = features

    def fit(self, rows: pd.DataFrame, settings: DelaySettings, previous_state: State | None) -> State:
        max_rows = self.max_training_rows if previous_state else MAX_VALIDATION_FIT_ROWS
        rows = sample_evenly(select_uncensored(rows), max_rows).reset_index(drop=True)
        # Inputs often lack whole feature groups, and training is faster without the all-null columns.
        features = [name for name in self.features if rows[name].notna().any()] or list(self.features)
        state: State = {"encoding": fit_encoding(rows, features)}
        base_sample = sample_evenly(rows[rows["request_type"] == "cutoff"], BASE_SAMPLE_SIZE)
        rows = _mask_feature_groups(rows[[*dict.fromkeys([*features, *BOUND_FEATURES]), "actual", "actual_event"]])
        values, spread_sample = encode_requests(state, rows), sample_evenly(rows, MAX_CASE_ROWS)
        state["intercepts"], training_sets = _build_training_sets(rows)
        priors = compute_priors(state, rows)
        state["source_weights"] = fit_source_weights(rows[compute_projected_wait(rows) > 0])
        bin_reference = xgb.QuantileDMatrix(values[sample_evenly(rows, BIN_SAMPLE_SIZE).index], max_bin=BIN_COUNT)
        feature_weights = [FEATURE_WEIGHTS.get(name.split("_")[0], 1.0) for name in features]
        state["parameters"] = {}
        for component, training_set in training_sets.items():
            if training_set.empty:
                continue  # A case with no training rows gets no booster, and a probability near zero.
            parameters, rounds = settings.parameters.override_defaults(*_get_parameters(component, len(training_set)))
            matrix = xgb.QuantileDMatrix(
                values[training_set.index], training_set["target"], max_bin=BIN_COUNT, ref=bin_reference
            )
            base_margin = state["intercepts"][component] + priors[component][training_set.index]
            matrix.set_info(weight=training_set.get("weight"), base_margin=base_margin, feature_weights=feature_weights)
            state[component] = xgb.train({"seed": SEED, **parameters}, matrix, rounds)
            state["parameters"][component] = parameters | {"rounds": rounds}
        margins = predict_margins(state, spread_sample, ("on_time", "log_wait"))
        projected_wait = compute_projected_wait(spread_sample)
        state["spread"] = fit_spread(spread_sample, margins["on_time"], margins["log_wait"], projected_wait)
        # The base is an undisrupted flight: the mean of those whose expected delay is in the lower half.
        contributions = decompose_expected_delay(state, base_sample)
        expected = contributions.sum(axis=1)
        return state | {"base_contributions": contributions[expected <= expected.median()].mean().to_numpy()}

    def predict(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        state, rows = self._prepare_scoring(state, rows)
        margins = predict_margins(state, rows, COMPONENT_PARAMETERS)
        probability = np.where(is_already_late(rows), 1.0, expit(margins["chance"]))
        expected = compute_expected_delay(rows, probability, margins["on_time"], np.exp(margins["mean_wait"]))
        return build_scores(
            state["spread"],
            rows,
            probability,
            margins["on_time"],
            margins["log_wait"],
            expected,
            projected_wait=compute_projected_wait(rows),
        )

    def explain(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        """Returns each feature's contribution to the expected delay, less its contribution on an undisrupted flight."""
        state, rows = self._prepare_scoring(state, rows)
        contributions = decompose_expected_delay(state, rows, state.get("base_contributions", 0.0))
        if "base_contributions" in state:
            # The trees' own base varies with their weight, which depends on the projection.
            contributions["projected_delay_min"] += contributions["base"]
            contributions["base"] = state["base_contributions"].sum()
        return attribute_projection(contributions, rows).filter([*self.features, "base"])

    def _prepare_scoring(self, state: State, rows: pd.DataFrame) -> tuple[State, pd.DataFrame]:
        """Selects the columns that the model may read. One from release 0.2.0 has `starts`, and had no projection."""
        rows = rows[list(dict.fromkeys([*self.features, *BOUND_FEATURES]))]
        if "starts" not in state:
            return state, rows
        defaults = {"intercepts": state["starts"], "source_weights": {}}
        return state | defaults, rows.drop(columns=list(PROJECTED_FEATURES))


def _build_training_sets(rows: pd.DataFrame) -> tuple[dict[str, float], dict[str, pd.DataFrame]]:
    """Returns each component's intercept, and its training rows with a `target` column."""
    is_late, is_undecided = rows["actual_event"].astype(bool), ~is_already_late(rows)
    is_announced = is_undecided & (get_announced_delay(rows) >= ANNOUNCED_RANGE_MIN[1])
    late_share = (is_late[is_announced].sum() + PRIOR_ANNOUNCEMENTS * PRIOR_LATE_SHARE) / (
        is_announced.sum() + PRIOR_ANNOUNCEMENTS
    )
    targets = rows[["actual", "actual_event", *BOUND_FEATURES]].assign(
        wait=np.minimum(compute_late_wait(rows), MAX_WAIT_MIN),
        log_wait=to_log_wait(np.minimum(compute_late_wait(rows) - compute_projected_wait(rows), MAX_WAIT_MIN)),
        wait_prior=compute_mean_wait_prior(rows),
    )
    late, on_time = sample_evenly(targets[is_late], MAX_CASE_ROWS), sample_evenly(targets[~is_late], MAX_CASE_ROWS)
    log_odds = float(np.log((is_late[is_undecided].sum() + 1) / ((~is_late).sum() + 1)))
    intercepts = {
        "chance": log_odds,
        "announced": max(float(logit(late_share)) - log_odds, 0.0),
        "on_time": float(on_time["actual"].mean()) if len(on_time) else 0.0,
        "mean_wait": float(np.log(BASE_WAIT_MIN * ((late["wait"] / late["wait_prior"]).mean() if len(late) else 1))),
        "log_wait": float(late["log_wait"].median()) if len(late) else float(np.log(BASE_WAIT_MIN)),
    }
    return intercepts, {
        "chance": targets.assign(target=rows["actual_event"])[is_undecided],
        "on_time": on_time.assign(target=on_time["actual"]),
        "mean_wait": late.assign(target=late["wait"], weight=np.where(get_min_delay(late) > 0, OVERDUE_WEIGHT, 1.0)),
        "log_wait": late.assign(target=late["log_wait"]),
    }


def _get_parameters(component: str, request_count: int) -> tuple[dict[str, Any], int]:
    max_depth = 6 if request_count >= DEEP_TREE_ROWS else 4
    parameters = TREE_PARAMETERS | COMPONENT_PARAMETERS[component] | {"max_depth": max_depth, "max_bin": BIN_COUNT}
    if component == "chance":
        parameters |= DEEP_CLASSIFIER_PARAMETERS if request_count >= DEEP_CLASSIFIER_ROWS else {"min_child_weight": 5}
    return parameters, int(np.clip(parameters.pop("rounds_per_root") * np.sqrt(request_count), MIN_ROUNDS, MAX_ROUNDS))


def select_uncensored(rows: pd.DataFrame) -> pd.DataFrame:
    """Returns the rows outside CENSORING_WINDOW, or all rows if that would leave fewer than half.

    Trees can identify the last hours of the data, and would learn that flights like the next ones depart on time.
    """
    is_uncensored: pd.Series = rows["due_at"] <= rows["known_at"].max() - CENSORING_WINDOW
    return rows if is_uncensored.mean() < 0.5 else rows[is_uncensored]


def _mask_feature_groups(rows: pd.DataFrame) -> pd.DataFrame:
    rng = np.random.default_rng(SEED)
    masked_fraction = np.clip(MIN_MASKED_ROWS / len(rows), MASKED_FRACTION, MAX_MASKED_FRACTION)
    is_unassigned, has_no_weather = rng.random((2, len(rows))) < masked_fraction
    replacements: dict[str, tuple[NDArray[np.bool_], Floats | None]] = {
        **dict.fromkeys(AIRCRAFT_FEATURES, (is_unassigned, None)),
        **dict.fromkeys(WEATHER_FEATURES, (has_no_weather, None)),
        "projected_by": (is_unassigned, None),
        **{name: (is_unassigned, values) for name, values in project_without_aircraft(rows).items()},
    }
    return rows.assign(**{name: rows[name].mask(*replacements[name]) for name in rows if name in replacements})
