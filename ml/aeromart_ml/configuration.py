"""Gives a task the methods and features of some settings: the current ones, or those of a stored version."""

import json
import warnings
from collections.abc import Collection
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from aeromart_ml import artifacts
from aeromart_ml.custom_features import EXTENDED_METHOD, add_custom_features
from aeromart_ml.custom_method import CustomMethod, report_as_user_error
from aeromart_ml.errors import UserError, suggest_choice
from aeromart_ml.estimators import LIBRARY_PREFIXES, EstimatorMethod
from aeromart_ml.method_settings import MethodSettings
from aeromart_ml.plugins import create_plugin_method
from aeromart_ml.registry import Model
from aeromart_ml.settings import TaskSettings
from aeromart_ml.task import SEED, Method, Task

#: The number of random rows on which an estimator's parameters are tried.
TRIAL_ROWS = 200
#: The trial caps these integer parameters, which count iterations or must not exceed the number of rows.
TRIAL_LIMITS = {"n_estimators": 5, "max_iter": 5, "n_neighbors": TRIAL_ROWS, "max_samples": TRIAL_ROWS}


def configure_task(task: Task[Any], settings: TaskSettings) -> Task[Any]:
    """Returns a copy of `task` whose `methods` are the built-in ones and then those of `settings`, and no others."""
    task = copy(task)
    task.methods = {name: method for name, method in task.methods.items() if not isinstance(method, CustomMethod)}
    task = add_custom_features(task, settings.custom_features)
    custom_methods = {name: _create_method(task, name, definition) for name, definition in settings.methods.items()}
    task.methods = {**task.methods, **custom_methods}
    if settings.method and settings.method not in task.methods:
        raise UserError(f"aeromart.yml: {task.name}.method must be one of: {', '.join(task.methods)}.")
    return task


def restore_settings(model: Model, settings: TaskSettings) -> TaskSettings:
    """The settings with which `model` was fitted. Those that no fit depends on are taken from `settings`."""
    stored, fields = json.loads(model.fingerprint).get("settings", {}), type(settings).model_fields
    values = {name: value for name, value in stored.items() if name in fields}
    return settings.model_validate(values | settings.model_dump(include=set(settings.SCORING_ONLY)))


def check_custom_methods(task: Task[Any], settings: TaskSettings, mart_features: Collection[str]) -> None:
    """Raises UserError for a mistake in an estimator's name, parameters or features. It reads no flight."""
    available = sorted({*task.features, *mart_features, *settings.custom_features})
    for method in configure_task(task, settings).methods.values():
        if not isinstance(method, CustomMethod):
            continue
        with report_as_user_error(method.setting):
            for name in method.predictor.features:
                if name.startswith("actual"):
                    raise UserError(f"the feature {name[:70]!r} is an outcome, which is not known at the cut-off.")
                if name not in available:
                    advice = suggest_choice(name, available) or f"List your own under {task.name}.custom_features."
                    raise UserError(f"there is no feature {name[:70]!r}. {advice}")
            if isinstance(method.predictor, EstimatorMethod):
                _run_trial_fit(method.predictor, settings)


def _create_method(task: Task[Any], name: str, definition: MethodSettings) -> Method[Any]:
    setting = f"{task.name}.methods.{name}"
    reference = task.methods.get(EXTENDED_METHOD) or [*task.methods.values()][-1]
    with report_as_user_error(setting):
        create_predictor = (
            EstimatorMethod if definition.estimator.startswith(LIBRARY_PREFIXES) else create_plugin_method
        )
        predictor = create_predictor(definition.estimator, definition.parameters)
        predictor.features = tuple(dict.fromkeys(definition.features or predictor.features or reference.features))
        if not predictor.features:
            raise UserError("features is required, because the task's own methods have none.")
    parameters = definition.model_dump(mode="json", exclude_none=True)
    return (task.custom_method or CustomMethod)(setting, predictor, reference, parameters)


def _run_trial_fit(method: EstimatorMethod, settings: TaskSettings) -> None:
    """The libraries check the values of parameters only in a fit."""
    method, columns = copy(method), [*method.features, "actual"]
    method.parameters = {
        name: min(value, TRIAL_LIMITS.get(name, value)) if type(value) is int else value
        for name, value in method.parameters.items()
    }
    rows = pd.DataFrame(np.random.default_rng(SEED).normal(size=(TRIAL_ROWS, len(columns))), columns=columns)
    with warnings.catch_warnings(action="ignore"):
        method.predict(artifacts.load(artifacts.dump(method.fit(rows, settings, None))), rows)
