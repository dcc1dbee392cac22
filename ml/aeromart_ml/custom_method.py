"""Wraps a user's point predictor in a method that has all of a task's scores.

Only the predictor's `predicted` column is used. Intervals, probabilities and spreads come from its errors on flights
that it was not fitted on, so they hold however closely it fits its training data. A task subclasses `CustomMethod`
where its calibration needs more than an interval and a probability.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from aeromart_ml import artifacts
from aeromart_ml.boosting import explain_trees, fit_trees
from aeromart_ml.errors import UserError
from aeromart_ml.estimators import EstimatorMethod
from aeromart_ml.rows import drop_outcomes, sample_evenly
from aeromart_ml.settings import TaskSettings
from aeromart_ml.task import Method, State

Floats = NDArray[np.float64]

#: The errors are measured on this latest share of the training rows, with a fit on the earlier ones.
HELD_OUT_SHARE = 0.25
#: A group with fewer training flights is scored by the fit of DEFAULT_GROUP.
MIN_GROUP_FLIGHTS, DEFAULT_GROUP = 50, "default"
INTERVAL_LEVELS = (0.05, 0.95)
#: A curve has a point for each this many held-out rows, up to the maximum.
ROWS_PER_POINT, MAX_POINTS = 80, 30
#: The fewest rows behind a curve's highest point.
MIN_TAIL_ROWS = 20
#: The trees that imitate a predictor, for its explanations. Exact ones would take one prediction for each feature.
SURROGATE_PARAMETERS = {"max_depth": 6, "learning_rate": 0.2, "max_bin": 64}
SURROGATE_ROUNDS, SURROGATE_ROWS = 40, 20_000


@contextmanager
def report_as_user_error(setting: str) -> Iterator[None]:
    """A user's estimator may raise any exception type. The message names `setting`, and has no native stack trace."""
    try:
        yield
    except Exception as error:
        cause = str(error).partition("Stack trace:")[0].strip()
        prefix = "" if isinstance(error, UserError) else f"{type(error).__name__}: "
        raise UserError(f"aeromart.yml: under {setting}, {prefix}{cause}") from error


class CustomMethod[Settings: TaskSettings](Method[Settings]):
    #: The features that a subclass reads, beside the predictor's.
    required_features: ClassVar[tuple[str, ...]] = ()
    #: Whether it takes the request types of the task's `aeromart` method. Otherwise it is trained at the cut-off only.
    follows_flights: ClassVar[bool] = True

    def __init__(self, setting: str, predictor: Method[Any], reference: Method[Settings], parameters: State) -> None:
        """`setting` is its path in aeromart.yml, and `parameters` is shown in `marts.models`."""
        self.setting, self.predictor, self.parameters = setting, predictor, parameters
        self.features = tuple(dict.fromkeys((*predictor.features, *self.required_features)))
        self.max_training_rows = min(reference.max_training_rows, predictor.max_training_rows)
        self.code_version = predictor.code_version
        if self.follows_flights:
            self.training_request_types = reference.training_request_types
            self.scored_request_types = reference.scored_request_types

    def assign_groups(self, rows: pd.DataFrame) -> ArrayLike:
        """Names each row's group. Each group gets a separate fit."""
        return np.full(len(rows), DEFAULT_GROUP)

    def split_prior(self, rows: pd.DataFrame) -> Mapping[str, ArrayLike]:
        """The terms of an initial estimate, by feature or "base". An estimator is fitted to its correction."""
        return {"base": np.zeros(len(rows))}

    def compute_scale(self, rows: pd.DataFrame) -> Floats:
        """The unit of the correction, in the task's unit."""
        return np.ones(len(rows))

    def fit_errors(self, rows: pd.DataFrame, held_out: pd.DataFrame, settings: Settings) -> State:
        """Returns the state for `build_scores`. `held_out` is the end of `rows`, with out-of-sample `predicted`."""
        errors = held_out["actual"] - held_out["predicted"]
        state: State = {"tails": errors.quantile(list(INTERVAL_LEVELS)).tolist()}
        if held_out["actual_event"].notna().all():
            state["probability"] = fit_probability_curve(held_out["predicted"], held_out["actual_event"])
        return state

    def build_scores(self, state: State, rows: pd.DataFrame, predicted: pd.Series[float]) -> pd.DataFrame:
        lower, upper = state["tails"]
        scores = {"predicted": predicted, "lower": predicted + min(lower, 0), "upper": predicted + max(upper, 0)}
        probability = apply_curve(state["probability"], predicted) if "probability" in state else np.nan
        return pd.DataFrame(scores).assign(probability=probability)

    def compute_correction(self, rows: pd.DataFrame, values: ArrayLike) -> Floats:
        """Converts `values` from the task's unit to corrections of the prior."""
        return np.asarray((np.asarray(values, float) - self._compute_prior(rows)) / self.compute_scale(rows))

    def fit(self, rows: pd.DataFrame, settings: Settings, previous_state: State | None) -> State:
        previous_fits = previous_state["groups"] if previous_state else {}
        fits = {
            str(name): self._fit_group(group, settings, previous_fits.get(name, {}).get("predictor"))
            for name, group in rows.groupby(np.asarray(self.assign_groups(rows)))
            if str(name) == DEFAULT_GROUP or group["flight_id"].nunique() >= MIN_GROUP_FLIGHTS
        }
        return {"groups": fits, "parameters": self.parameters}

    def predict(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        return self._apply_by_group(state, rows, self._score_group)

    def explain(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        return self._apply_by_group(state, rows, self._explain_group).fillna(0)

    @property
    def _is_fitted_to_correction(self) -> bool:
        return isinstance(self.predictor, EstimatorMethod)

    @property
    def _has_own_explanation(self) -> bool:
        return type(self.predictor).explain is not Method.explain

    def _compute_prior(self, rows: pd.DataFrame) -> Floats:
        return np.asarray(np.nansum([np.asarray(term, float) for term in self.split_prior(rows).values()], axis=0))

    def _fit_group(self, rows: pd.DataFrame, settings: Settings, previous_state: State | None) -> State:
        is_held_out = rows["flight_id"].isin(rows["flight_id"].iloc[int(len(rows) * (1 - HELD_OUT_SHARE)) :])
        earlier_state, held_out = self._fit_predictor(rows[~is_held_out], settings, None), rows[is_held_out]
        with report_as_user_error(self.setting):
            earlier_state = artifacts.load(artifacts.dump(earlier_state))
        predicted = self._call_predictor(earlier_state, held_out)
        if missing_count := predicted.isna().sum():
            raise UserError(
                f"aeromart.yml: under {self.setting}, the prediction is missing or infinite for {missing_count:,} of "
                f"{len(held_out):,} training requests."
            )
        fit = {
            "errors": self.fit_errors(rows, held_out.assign(predicted=predicted), settings),
            "predictor": self._fit_predictor(rows, settings, previous_state),
        }
        if not self._has_own_explanation:
            sample = sample_evenly(rows, SURROGATE_ROWS)
            target = np.nan_to_num(self.compute_correction(sample, self._call_predictor(fit["predictor"], sample)))
            features = self.predictor.features
            fit["surrogate"] = fit_trees(sample, features, target, SURROGATE_PARAMETERS, SURROGATE_ROUNDS)
        return fit

    def _fit_predictor(self, rows: pd.DataFrame, settings: Settings, previous_state: State | None) -> State:
        target = self.compute_correction(rows, rows["actual"]) if self._is_fitted_to_correction else rows["actual"]
        with report_as_user_error(self.setting):
            return self.predictor.fit(rows.assign(actual=target), settings, previous_state)

    def _call_predictor(self, state: State, rows: pd.DataFrame) -> pd.Series[float]:
        """Returns predictions in the task's unit, with NaN for any that is missing or infinite."""
        with report_as_user_error(self.setting):
            predicted = (
                self.predictor.predict(state, drop_outcomes(rows))["predicted"].reindex(rows.index).astype(float)
            )
        if self._is_fitted_to_correction:
            predicted = predicted * self.compute_scale(rows) + self._compute_prior(rows)
        return pd.Series(predicted.where(np.isfinite(predicted)), rows.index, float)

    def _score_group(self, fit: State, rows: pd.DataFrame) -> pd.DataFrame:
        """One flight without a prediction must not stop the others' forecasts, so it gets the prior."""
        predicted = self._call_predictor(fit["predictor"], rows)
        return self.build_scores(
            fit["errors"], rows, predicted.fillna(pd.Series(self._compute_prior(rows), rows.index))
        )

    def _explain_group(self, fit: State, rows: pd.DataFrame) -> pd.DataFrame:
        """Whatever the features' contributions leave unexplained is part of "base"."""
        if "surrogate" in fit:
            parts = explain_trees(fit["surrogate"], rows).mul(self.compute_scale(rows), axis="index")
            parts = parts.add(pd.DataFrame(self.split_prior(rows), rows.index), fill_value=0)
        else:
            with report_as_user_error(self.setting):
                parts = self.predictor.explain(fit["predictor"], rows)
        parts = parts[parts.columns.intersection(list(self.features))]
        return parts.assign(base=self._score_group(fit, rows)[self.explained_column] - parts.sum(axis="columns"))

    def _apply_by_group(
        self, state: State, rows: pd.DataFrame, function: Callable[[State, pd.DataFrame], pd.DataFrame]
    ) -> pd.DataFrame:
        fits, groups = state["groups"], rows.groupby(np.asarray(self.assign_groups(rows)))
        return pd.concat(function(fits.get(name, fits[DEFAULT_GROUP]), group) for name, group in groups).loc[rows.index]


def fit_curve(predicted: ArrayLike, values: ArrayLike) -> State:
    """Returns the mean of `values`, and of `predicted`, in each quantile bin of `predicted`."""
    points = pd.DataFrame({"predicted": np.asarray(predicted, float), "value": np.asarray(values, float)})
    count = int(np.clip(len(points) // ROWS_PER_POINT, 2, MAX_POINTS))
    # The highest bin is halved repeatedly, because the few highest predictions differ most.
    tail_shares = 0.5 ** np.arange(1, 1 + int(np.log2(max(1, len(points) / count / MIN_TAIL_ROWS)))) / count
    edges = points["predicted"].quantile(np.append(np.arange(1, count) / count, 1 - tail_shares))
    bins = points.groupby(np.searchsorted(edges, points["predicted"]))
    means = bins.mean()
    return {
        "inputs": means["predicted"].to_numpy(),
        "outputs": means["value"].to_numpy(),
        "sizes": bins.size().tolist(),
    }


def fit_probability_curve(predicted: ArrayLike, is_event: ArrayLike) -> State:
    """Returns a curve that never falls, and that stays within 0 and 1 by half an event in each bin."""
    from scipy.optimize import isotonic_regression

    curve = fit_curve(predicted, is_event)
    sizes = np.array(curve["sizes"])
    return curve | {"outputs": isotonic_regression((curve["outputs"] * sizes + 0.5) / (sizes + 1), weights=sizes).x}


def apply_curve(curve: State, predicted: ArrayLike) -> Floats:
    return np.asarray(np.interp(np.asarray(predicted, float), curve["inputs"], curve["outputs"]))
