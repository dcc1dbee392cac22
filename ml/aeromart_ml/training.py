"""Trains a version of a task, chooses its method, and decides which model serves."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa

from aeromart_ml.configuration import configure_task, restore_settings
from aeromart_ml.custom_features import EXTENDED_METHOD, add_custom_features, list_trained_features
from aeromart_ml.custom_gain import describe_gain
from aeromart_ml.decision import Decision
from aeromart_ml.fingerprint import has_same_code
from aeromart_ml.fitting import Version, fit_model
from aeromart_ml.registry import Model, get_champion, get_last_fit, set_serving_model
from aeromart_ml.requests import RequestSet
from aeromart_ml.rows import sample_evenly, select_training_rows
from aeromart_ml.scoring import score_method
from aeromart_ml.settings import TaskSettings
from aeromart_ml.significance import Loss, is_clearly_better
from aeromart_ml.task import Task
from aeromart_ml.versions import VERSION_SCORES, build_version_scores


@dataclass
class Trainer:
    """`run` appends to `models` and updates their flags, in place. `requests` must include every flight."""

    task: Task[Any]
    requests: RequestSet
    settings: TaskSettings
    models: list[Model]
    fingerprint: str
    #: `run` sets this if it compares two versions.
    version_scores: pa.Table = field(default_factory=VERSION_SCORES.empty_table)

    def run(self, decision: Decision) -> tuple[str, str]:
        """Returns `decision` and `reason` for `task_status`."""
        champion = get_champion(self.models, self.settings.promoted_version)
        if decision.action == "refit":
            self._serve_version(champion)
            return "kept", decision.reason
        challenger = self._train_version(decision)
        is_worse, comparison = False, None
        if decision.is_champion_usable:
            is_worse, comparison = self._compare_versions(challenger, champion)
        outcome, verb = "trained", "replaces"
        if champion and self.settings.promoted_version:
            outcome, verb = "held", "is held back from replacing"
        elif is_worse and decision.action == "challenge":
            outcome, verb = "rejected", "does not replace"
        is_accepted = outcome == "trained"
        verdict = comparison and f"Version {challenger[0].version} {verb} version {champion[0].version}: {comparison}"
        for model in challenger:
            model.is_accepted, model.verdict = is_accepted, verdict or "No usable model to compare with."
        if gain := self._measure_custom_gain(challenger, champion):
            for model in challenger:
                model.verdict = f"{model.verdict} {gain}"
        self._serve_version(challenger if is_accepted else champion)
        return outcome, " ".join(filter(None, [decision.reason, gain, verdict]))

    @cached_property
    def _validation_rows(self) -> pd.DataFrame:
        return select_training_rows(self.requests.rows, "test").query("split == 'validation'")

    def _fit_stage(self, stage: str, previous_fits: Mapping[str, Model | None], version: Version) -> dict[str, Model]:
        """Fits each method named in `previous_fits`, which maps it to its fit for the previous stage."""
        rows, fits = select_training_rows(self.task.sample_requests(self.requests.rows), stage), {}
        samples = {
            name: (method.training_request_types, method.max_training_rows)
            for name, method in self.task.methods.items()
        }
        # Methods that train on the same sample share one read of its features.
        for request_types, max_rows in dict.fromkeys(samples[name] for name in previous_fits):
            names = [name for name in samples if samples[name] == (request_types, max_rows)]
            features = [feature for name in names for feature in self.task.methods[name].features]
            sample = sample_evenly(rows[rows["request_type"].isin(request_types)], max_rows)
            sample = self.requests.join_features(sample, features)
            for name in (name for name in names if name in previous_fits):
                fits[name] = fit_model(self.task, name, stage, sample, self.settings, version, previous_fits[name])
        return {name: fits[name] for name in previous_fits}

    def _score_validation(self, model: Model) -> pd.DataFrame:
        """Returns the scores of cut-off requests. Other requests are scored too, since a calibration may use them."""
        rows = self._validation_rows
        scores, _ = score_method(self.task, model.method, self.requests, rows, {"validation": model}, self.settings)
        return scores[rows["request_type"].reindex(scores.index) == "cutoff"]

    def _create_loss(self, scores: pd.DataFrame) -> Loss:
        return lambda rows: self.task.compute_loss(rows, scores.loc[rows.index])

    def _train_version(self, decision: Decision) -> list[Model]:
        labelled_count = int(self.requests.rows.query("request_type == 'cutoff'")["actual"].count())
        number = 1 + max((model.version for model in self.models), default=0)
        version = Version(number, decision.reason, self.fingerprint, decision.splits, labelled_count)
        validation_fits = self._fit_stage("validation", dict.fromkeys(self.task.methods), version)
        test_fits = self._fit_stage("test", validation_fits, version)
        rows = self._validation_rows.query("request_type == 'cutoff'")
        fitted, losses = [], {}
        for name, validation_fit in validation_fits.items():
            scores = self._score_validation(validation_fit)
            review = self.task.review_method(name, rows, scores, self.settings)
            for model in (validation_fit, test_fits[name]):
                model.validation_loss, model.review = self.task.compute_loss(rows, scores), review
                fitted.append(model)
            # A custom method serves only if the setting `method` names it.
            if name not in self.settings.methods and (name == "baseline" or self.task.is_eligible(review)):
                losses[name] = self._create_loss(scores)
        chosen = self.settings.method or _choose_method(losses, rows)
        for model in fitted:
            model.is_chosen = model.method == chosen
        self.models += fitted
        return fitted

    def _restore_version(self, version: list[Model]) -> Trainer:
        """Returns a trainer with the methods, features and settings that `version` was trained with."""
        settings = restore_settings(version[0], self.settings)
        return replace(self, task=configure_task(self.task, settings), settings=settings)

    def _compare_versions(self, challenger: list[Model], champion: list[Model]) -> tuple[bool, str | None]:
        """Compares their validation fits on the new validation flights, so that no test flight affects the choice.

        Returns whether the champion is clearly better, and a clause with both errors if they could be compared.
        """
        old_trainer = self._restore_version(champion)
        # Other code may be unable to read the champion's state. A promoted version has to be scored regardless.
        if not self.settings.promoted_version and not has_same_code(champion[0].fingerprint, old_trainer.task):
            return False, None
        new_fit, old_fit = (
            next(model for model in version if model.is_chosen and model.stage == "validation")
            for version in (challenger, champion)
        )
        new_scores, old_scores = self._score_validation(new_fit), old_trainer._score_validation(old_fit)
        rows = self.requests.rows.loc[new_scores.index.intersection(old_scores.index)]
        if rows.empty:
            return False, "there are no flights that neither version has seen."
        self.version_scores = pa.concat_tables(
            build_version_scores(new_fit.version, model, rows, scores)
            for model, scores in ((new_fit, new_scores), (old_fit, old_scores))
        )
        new_loss, old_loss = self._create_loss(new_scores), self._create_loss(old_scores)
        is_worse = is_clearly_better(old_loss, new_loss, rows)
        return is_worse, (
            f"its error on {len(rows):,} validation flights is {new_loss(rows):.4g} against {old_loss(rows):.4g}"
            + (", which is clearly worse." if is_worse else ".")
        )

    def _measure_custom_gain(self, challenger: list[Model], champion: list[Model]) -> str | None:
        """Repeats the challenger's validation fit without the custom features that the champion lacks, if any."""
        retained = [name for name in self.settings.custom_features if name in list_trained_features(champion)]
        added = [name for name in self.settings.custom_features if name not in retained]
        fits = [model for model in challenger if (model.method, model.stage) == (EXTENDED_METHOD, "validation")]
        if not added or not fits:
            return None
        reduced = replace(self, task=add_custom_features(self.task, retained))
        (reduced_fit,) = reduced._fit_stage("validation", {EXTENDED_METHOD: None}, Version.from_model(fits[0])).values()
        reduced_fit.review = fits[0].review
        scores, reduced_scores = self._score_validation(fits[0]), reduced._score_validation(reduced_fit)
        rows = self.requests.rows.loc[scores.index]
        return describe_gain(added, fits[0].state, rows, self._create_loss(scores), self._create_loss(reduced_scores))

    def _serve_version(self, version: list[Model]) -> None:
        """Serves the chosen method's last fit. If there are live flights, it is first refitted on all outcomes."""
        model = get_last_fit(version)
        if model.stage != "live" and (self.requests.rows["split"] == "live").any():
            trainer = self._restore_version(version)
            refit = trainer._fit_stage("live", {model.method: model}, Version.from_model(model))[model.method]
            refit.validation_loss, refit.verdict, refit.review = model.validation_loss, model.verdict, model.review
            refit.is_chosen = refit.is_accepted = True
            self.models.append(refit)
            model = refit
        set_serving_model(self.models, model)


def _choose_method(losses: Mapping[str, Loss], rows: pd.DataFrame) -> str:
    """The last method in `losses`, unless a simpler one before it is clearly better."""
    chosen, *simpler = reversed(list(losses))
    for name in simpler:
        if is_clearly_better(losses[name], losses[chosen], rows):
            chosen = name
    return chosen
