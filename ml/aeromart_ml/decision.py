"""Decides whether a task trains in this build, and where its splits start."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

import pandas as pd

from aeromart_ml.configuration import configure_task, restore_settings
from aeromart_ml.errors import UserError
from aeromart_ml.fingerprint import compute_fingerprint, describe_change, describe_missing_features
from aeromart_ml.registry import Model, get_champion, get_latest_version, get_version
from aeromart_ml.settings import TaskSettings
from aeromart_ml.splits import Splits
from aeromart_ml.task import Task

#: Corrections change a few days. If more than this share of the training days has changed, and at least this many, an
#: input was added or is read differently.
MAX_CHANGED_SHARE, MIN_CHANGED_DAYS = 0.3, 4

#: Inputs without timestamps. They define labels and features, such as what counts as a long landing.
REFERENCE_INPUTS = ("airports", "runways", "terminal_areas", "landing_limits")


@dataclass(frozen=True)
class Decision:
    #: `replace` trains a version that serves, and `challenge` one that serves unless the champion is clearly better.
    #: Under `promoted_version`, the new version is held back in both cases.
    #: `refit` fits the serving method on every outcome. `stop` leaves the task without a model.
    action: Literal["replace", "challenge", "refit", "keep", "pin", "stop"]
    reason: str
    splits: Splits
    #: Whether the champion can still score flights, so that a new version can be compared with it.
    is_champion_usable: bool = False

    @property
    def is_training(self) -> bool:
        return self.action in ("replace", "challenge", "refit")


@dataclass
class RetrainingPolicy:
    task: Task[Any]
    #: One row a flight, with `cutoff_at`, `known_at`, `now_at`, `actual`, `actual_event` and `is_live`.
    labels: pd.DataFrame
    settings: TaskSettings
    models: list[Model]
    fingerprint: str
    #: The rows of `int_input_changes` for the inputs of the task's features.
    input_changes: pd.DataFrame
    test_from: datetime | None = None

    def __post_init__(self) -> None:
        self.labelled = self.labels[self.labels["actual"].notna()]
        self.champion = get_champion(self.models, self.settings.promoted_version)
        self.latest = get_latest_version(self.models)
        #: The version that must be up to date. A promoted one stays out of date, which would retrain the task daily.
        self.candidate = self.latest if self.settings.promoted_version else self.champion

    def decide(self, *, is_requested: bool = False) -> Decision:
        if self.settings.pinned_model:
            return self.decide_without_training("It is pinned.")
        self._check_promotion()
        proposed = Splits.propose(self.labelled["cutoff_at"], self.test_from)
        outdated = self._describe_outdated_candidate()
        reason = outdated or ("Retraining was requested." if is_requested else self._describe_new_outcomes())
        shortfall = self._describe_shortfall(proposed)
        if reason and shortfall:
            return self.decide_without_training(shortfall)
        if reason:
            is_usable = bool(self.champion) and not self._find_version_error(self.champion[0].version)
            return Decision("replace" if outdated else "challenge", reason, proposed, is_usable)
        has_live_fit = any(model.stage == "live" for model in self.champion)
        needs_refit = self.labels["is_live"].any() and not has_live_fit and not shortfall
        reason = "Features and settings are unchanged, and few outcomes are new."
        return Decision("refit" if needs_refit else "keep", reason, self._get_stored_splits())

    def has_seen_later_outcomes(self) -> bool:
        """Whether the candidate was trained on an outcome that became known after now."""
        return any(model.period_to > self.labels["now_at"].max() for model in self.candidate if len(self.labels))

    def decide_without_training(self, reason: str) -> Decision:
        if pinned := self.settings.pinned_model:
            self._check_pin(pinned)
            return Decision("pin", f"aeromart.yml pins {pinned}.", self._get_stored_splits())
        self._check_promotion()
        error = self.champion and self._find_version_error(self.champion[0].version)
        if self.champion and not error:
            return Decision("keep", f"{reason} The stored models were used.", self._get_stored_splits())
        splits = Splits.propose(self.labelled["cutoff_at"], self.test_from)
        return Decision("stop", f"{reason} {error}" if error else reason, splits)

    def _find_version_error(self, version: int) -> str | None:
        """Why this installation cannot score with the models of `version`, or None if it can."""
        models = get_version(self.models, version)
        if any(model.artifact is None for model in models):
            return f"The files of version {version} are no longer stored."
        settings = restore_settings(models[0], self.settings)
        # Only the custom features that the current settings list are computed.
        if removed := [name for name in settings.custom_features if name not in self.settings.custom_features]:
            return f"The list of features changed: {', '.join(removed)}."
        try:
            task = configure_task(self.task, settings)
        except UserError as failure:
            return f"A method of version {version} is not available ({failure.__cause__ or failure})."
        mismatch = describe_missing_features(models[0].fingerprint, compute_fingerprint(task, settings, ""))
        load_errors = (error for model in reversed(models) if (error := model.find_load_error()))
        return mismatch or next(load_errors, None)

    def _get_stored_splits(self) -> Splits:
        """The latest version's, even if it was rejected: the flights that chose between them cannot test the winner."""
        return Splits(self.latest[0].validation_from, self.latest[0].test_from)

    def _check_pin(self, model_id: str) -> None:
        stored = {model.model_id: model for model in self.models if model.artifact is not None}
        setting = f"aeromart.yml: {self.task.name}.pinned_model names {model_id!r}"
        if model_id not in stored:
            choices = ", ".join(name for name, model in stored.items() if model.is_chosen) or "none yet"
            raise UserError(f"{setting}, which this warehouse does not hold. Models to choose from: {choices}.")
        if error := self._find_version_error(stored[model_id].version):
            raise UserError(f"{setting}, which cannot be used. {error} Remove the pin to retrain.")

    def _check_promotion(self) -> None:
        """In a new warehouse, `promoted_version: 1` lets the first version serve."""
        number = self.settings.promoted_version
        if number is None or (number == 1 and not self.models):
            return
        setting = f"aeromart.yml: {self.task.name}.promoted_version is {number}"
        if not self.champion:
            stored = sorted({model.version for model in self.models if model.artifact is not None})
            choices = ", ".join(map(str, stored)) or "1, which the next training creates"
            raise UserError(f"{setting}, which this warehouse does not hold. Versions to choose from: {choices}.")
        if error := self._find_version_error(number):
            raise UserError(
                f"{setting}, which cannot be used. {error} Name another version, or remove the setting for one build."
            )

    def _describe_shortfall(self, splits: Splits) -> str | None:
        if self.labelled.empty:
            return f"No flight has {self.task.required_data}."
        return self.task.describe_shortfall(*splits.select_training_and_validation(self.labelled))

    def _describe_outdated_candidate(self) -> str | None:
        if not self.candidate:
            return "There was no model yet."
        if reason := self._find_version_error(self.candidate[0].version):
            return reason
        if reason := describe_change(self.candidate[0].fingerprint, self.fingerprint):
            return reason
        if self.labelled.empty:
            return f"No flight has {self.task.required_data}."
        if self.test_from not in (None, self._get_stored_splits().test_from):
            return "The test period starts at another time."
        if self.has_seen_later_outcomes():
            return "The stored models have seen outcomes that are still to come."
        return self._describe_changed_inputs()

    def _describe_changed_inputs(self) -> str | None:
        trained_at = min(model.trained_at for model in self.candidate)
        changes = _select_net_changes(self.input_changes, trained_at)
        if tables := sorted(set(changes["input_table"]).intersection(REFERENCE_INPUTS)):
            return f"The reference data changed: {', '.join(tables)}."
        cutoffs = self.labelled["cutoff_at"]
        training_days = cutoffs[cutoffs < self.candidate[0].test_from].dt.floor("D").drop_duplicates()
        changed_count = training_days.isin(changes["day_at"]).sum()
        if changed_count >= MIN_CHANGED_DAYS and changed_count > MAX_CHANGED_SHARE * len(training_days):
            return f"The facts changed on {changed_count:,} of the {len(training_days):,} days that it was trained on."
        return None

    def _describe_new_outcomes(self) -> str | None:
        """Counts from the last training, even a rejected one, which would otherwise be repeated daily."""
        trained_as_of = min(model.trained_as_of for model in self.latest)
        known_at = self.labelled["known_at"]
        new_count = int((known_at > trained_as_of).sum())
        # At least the count at the last training, so that removing old files does not bring retraining forward.
        earlier_count = max(len(known_at) - new_count, self.latest[0].labelled_flights or 0)
        has_grown = 100 * new_count >= self.settings.retrain_growth_pct * earlier_count
        has_aged = known_at.max() - trained_as_of >= timedelta(days=self.settings.retrain_days)
        return f"{new_count:,} outcomes are new since {trained_as_of:%Y-%m-%d}." if has_grown or has_aged else None


def _select_net_changes(input_changes: pd.DataFrame, since: datetime) -> pd.DataFrame:
    """The last change of each input and day after `since`, unless it restored the digest that the day had at `since`.

    A replay with --as-of removes the later days, and the next build restores them.
    """
    key, ordered = ["input_table", "day_at"], input_changes.sort_values("detected_at")
    is_later = ordered["detected_at"] > since
    before, after = (ordered[mask].drop_duplicates(key, keep="last") for mask in (~is_later, is_later))
    compared = after.merge(before[[*key, "digest"]], how="left", indicator=True)
    return compared[compared["_merge"] == "left_only"]
