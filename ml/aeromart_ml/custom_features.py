"""Adds a user's own features to a task, and converts their values, which SQL delivers as text.

Each model stores which of its custom features are numeric. A later value therefore never changes a feature's type.
"""

import json
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from aeromart_ml.registry import Model
from aeromart_ml.task import State, Task

#: The column of `int_<task>__features` that holds a request's custom features, as a JSON object.
JSON_COLUMN = "custom_features"
#: The built-in method that is trained on them.
EXTENDED_METHOD = "aeromart"
#: The key of a model's state that lists its numeric custom features.
NUMERIC_KEY = "numeric_custom_features"
#: A feature is numeric if this share of its training values are numbers or booleans. The others count as missing.
MIN_NUMERIC_SHARE = 0.95
#: These count as missing in that share. The loader keeps them, because each could be a category.
MISSING_MARKERS = ("na", "unknown", "missing", "none", "nil", "?")
#: A larger magnitude counts as missing, because its square would overflow a 32-bit float.
MAX_MAGNITUDE = 1e18


def add_custom_features(task: Task[Any], names: Sequence[str]) -> Task[Any]:
    """Returns a copy of `task` whose `aeromart` method has exactly the custom features `names`."""
    if EXTENDED_METHOD not in task.methods:
        return task
    task, method = copy(task), copy(task.methods[EXTENDED_METHOD])
    method.features = (*(name for name in method.features if name not in method.custom_features), *names)
    method.custom_features = tuple(names)
    task.methods = {**task.methods, EXTENDED_METHOD: method}
    return task


def list_trained_features(version: Sequence[Model]) -> list[str]:
    """The setting `custom_features` with which the models of `version` were trained. Empty if there are none."""
    settings = json.loads(version[0].fingerprint).get("settings", {}) if version else {}
    return list(settings.get("custom_features", ()))


def parse_numbers(values: pd.Series[str]) -> pd.Series[float]:
    """Converts `true` to 1, `false` to 0, and any other text that is not a number to NaN."""
    codes, distinct = pd.factorize(values.astype("str"))
    numbers = pd.to_numeric(pd.Series(distinct).replace({"true": "1", "false": "0"}), errors="coerce").astype(float)
    # A null has the code -1, which selects the appended NaN.
    return pd.Series(np.append(numbers.where(numbers.abs() <= MAX_MAGNITUDE), np.nan)[codes], values.index)


def is_numeric_feature(values: pd.Series[str]) -> bool:
    known_count = values.count() - values.astype("str").str.lower().isin(MISSING_MARKERS).sum()
    return bool(parse_numbers(values).count() >= MIN_NUMERIC_SHARE * known_count)


def infer_custom_types(rows: pd.DataFrame, names: Iterable[str]) -> State:
    """Returns the entry of a model's state that `convert_custom_features` reads. Ignores `names` that `rows` lacks."""
    return {NUMERIC_KEY: [name for name in names if name in rows and is_numeric_feature(rows[name])]}


def convert_custom_features(state: State, rows: pd.DataFrame) -> pd.DataFrame:
    """Returns `rows` with the numeric custom features of `state` as floats."""
    numbers = {name: parse_numbers(rows[name]) for name in state.get(NUMERIC_KEY, ())}
    return rows.assign(**numbers) if numbers else rows
