"""The settings `<task>.parameters` and `<task>.methods`. Their values are plain data, and never name code or a file."""

import json
import math
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

BUILT_IN_METHODS = ("baseline", "published", "aeromart")
#: `marts.model_metrics` reports the airline's own estimate under this name.
_RESERVED_NAMES = (*BUILT_IN_METHODS, "airline_estimate", "schedule")
MAX_CUSTOM_METHODS = 10

_METHOD_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)


class SettingsSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class MethodParameters(SettingsSection):
    """The parameters of a task's `aeromart` method. A task whose method has any declares a subclass."""

    @model_validator(mode="before")
    @classmethod
    def _accept_empty_section(cls, values: object) -> object:
        return _replace_none(values)


class TreeParameters(MethodParameters):
    """Overrides for boosted trees, named as in XGBoost's scikit-learn interface. None keeps the method's default."""

    n_estimators: int | None = Field(None, ge=1, le=10_000)
    learning_rate: float | None = Field(None, gt=0, le=1)
    max_depth: int | None = Field(None, ge=1, le=16)
    min_child_weight: float | None = Field(None, ge=0, le=1e9)
    subsample: float | None = Field(None, gt=0, le=1)
    colsample_bytree: float | None = Field(None, gt=0, le=1)
    colsample_bynode: float | None = Field(None, gt=0, le=1)
    reg_alpha: float | None = Field(None, ge=0, le=1e9)
    reg_lambda: float | None = Field(None, ge=0, le=1e9)
    gamma: float | None = Field(None, ge=0, le=1e9)

    def override_defaults(self, parameters: dict[str, Any], rounds: int) -> tuple[dict[str, Any], int]:
        """Returns the arguments `params` and `num_boost_round` of `xgboost.train`, given their defaults."""
        overrides = self.model_dump(exclude_none=True, exclude={"n_estimators"})
        # `eta` is an alias of `learning_rate`.
        defaults = {name: value for name, value in parameters.items() if name != "eta" or not self.learning_rate}
        return defaults | overrides, self.n_estimators or rounds


def parse_parameter(value: object) -> object:
    """Converts text to the number, boolean or None that it spells, because aeromart.yml is loaded as text."""
    if isinstance(value, list | tuple):
        return [parse_parameter(element) for element in value]
    if isinstance(value, str) and value.lower() in ("true", "false"):
        return json.loads(value.lower())
    if value == "None":
        return None
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        value = int(value) if value.lstrip("+-").isdigit() else float(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a number must be finite.")
    if not isinstance(value, str | int | float | None):
        raise ValueError("a parameter must be a number, true, false, text, null or a list, and not a nested estimator.")
    return value


def validate_method_name(name: str) -> str:
    if name in _RESERVED_NAMES:
        raise ValueError(f"the method name {name} is reserved. Choose another.")
    if not _METHOD_NAME.fullmatch(name):
        raise ValueError(
            "a method's name must be at most 40 lower-case letters, digits and _, and start with a letter."
        )
    return name


def _replace_none(section: object) -> object:
    """A key with nothing under it is loaded as None."""
    return {} if section is None else section


class MethodSettings(SettingsSection):
    """One entry of `<task>.methods`."""

    estimator: str = Field(pattern=r"^[A-Za-z0-9_.-]{1,100}$")
    parameters: Annotated[
        dict[str, Annotated[Any, AfterValidator(parse_parameter)]], BeforeValidator(_replace_none)
    ] = {}
    features: Annotated[
        Annotated[tuple[str, ...], Field(min_length=1)] | None,
        BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    ] = None


CustomMethods = Annotated[
    dict[Annotated[str, AfterValidator(validate_method_name)], MethodSettings],
    Field(max_length=MAX_CUSTOM_METHODS),
    BeforeValidator(_replace_none),
]
