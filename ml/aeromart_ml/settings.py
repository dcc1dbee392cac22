"""Settings that every task has. This module and each task's own import nothing heavy."""

import re
from importlib import import_module
from importlib.util import find_spec
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from aeromart_ml.errors import suggest_choice
from aeromart_ml.method_settings import BUILT_IN_METHODS, CustomMethods, MethodParameters, SettingsSection

MAX_CUSTOM_FEATURES = 100
_FEATURE_NAME = re.compile(r"[^\W\d_](_?[^\W_])*")
#: The names of columns that the loader, the requests or the explanations of every task have.
_RESERVED_NAMES = ("flight_id", "known_at", "feature_values", "row_index", "actual", "base", "calibration", "estimate")


def validate_feature_name(name: str) -> str:
    """Returns `name` if it is valid for a custom feature."""
    if len(name) > 63 or name != name.lower() or not _FEATURE_NAME.fullmatch(name):
        problem = "must be at most 63 lower-case letters, digits and single underscores, and start with a letter"
    elif name in _RESERVED_NAMES or name.startswith("actual_"):
        problem = "is reserved"
    else:
        return name
    raise ValueError(
        f"the feature name {name[:70]!r} {problem}. Map your header to another name under "
        "tables.custom_features.columns."
    )


FeatureNames = Annotated[
    tuple[Annotated[str, AfterValidator(validate_feature_name)], ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value or []),
    Field(max_length=MAX_CUSTOM_FEATURES),
    AfterValidator(lambda names: tuple(dict.fromkeys(names))),
]


class TaskSettings(SettingsSection):
    parameters: MethodParameters = Field(MethodParameters(), description="Parameters of the `aeromart` method.")
    methods: CustomMethods = Field({}, description="Your own methods by name, which are scored beside the others.")
    method: str | None = Field(None, description="Serve this method, whichever did best in validation.")
    custom_features: FeatureNames = Field(
        (), description="Columns of the input `custom_features` that the `aeromart` method is also trained on."
    )
    pinned_model: str | None = Field(
        None, description="Serve this `model_id` from `marts.models`, and train nothing for the task."
    )
    promoted_version: int | None = Field(
        None, ge=1, le=10**9, description="Serve this version. Later ones are trained and compared, but held back."
    )
    retrain_growth_pct: float = Field(
        10, gt=0, description="Retrain once new outcomes reach this share of those at the last training."
    )
    retrain_days: float = Field(
        30, gt=0, description="Retrain once new outcomes span this many days, however few they are."
    )

    #: Settings that no fitted model depends on. Changing any other one retrains the task.
    SCORING_ONLY: ClassVar[frozenset[str]] = frozenset(
        {"pinned_model", "promoted_version", "retrain_growth_pct", "retrain_days"}
    )

    @field_validator("method")
    @classmethod
    def _validate_method(cls, name: str | None, info: ValidationInfo) -> str | None:
        # If `methods` is not valid, it has its own error.
        choices = [*BUILT_IN_METHODS, *info.data.get("methods", [name])]
        if name is not None and name not in choices:
            raise ValueError(f"there is no such method. {suggest_choice(name, choices)}")
        return name

    def dump_fit_settings(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude=set(self.SCORING_ONLY))


def load_settings_class(task: str) -> type[TaskSettings]:
    """The class `<Task>Settings` in the module `aeromart_ml.<task>.settings`, or TaskSettings if there is no module."""
    module_name, class_name = f"aeromart_ml.{task}.settings", f"{task.title().replace('_', '')}Settings"
    return getattr(import_module(module_name), class_name) if find_spec(module_name) else TaskSettings
