"""Loads a `Method` that an installed package registers as an entry point."""

import hashlib
import sys
from collections.abc import Mapping
from functools import cache
from importlib.metadata import entry_points
from inspect import signature
from pathlib import Path
from typing import Any

from aeromart_ml.errors import UserError, suggest_choice
from aeromart_ml.task import Method

ENTRY_POINT_GROUP = "aeromart.methods"


def create_plugin_method(name: str, parameters: Mapping[str, Any]) -> Method[Any]:
    method_class, code_version = _load_method_class(name)
    try:
        signature(method_class).bind(**parameters)
    except TypeError as error:
        names = ", ".join(signature(method_class).parameters) or "none"
        raise UserError(f"the parameters do not fit {name}: {error}. Its parameters are: {names}.") from None
    method = method_class(**parameters)
    method.code_version = code_version
    return method


@cache
def _load_method_class(name: str) -> tuple[type[Method[Any]], str]:
    """Also returns the package's version with a digest of the class's module, which an editable install can change."""
    registered = entry_points(group=ENTRY_POINT_GROUP)
    if name not in registered.names:
        # It imports every module of scikit-learn.
        from aeromart_ml.estimators import list_regressors

        full_names = {full_name.rpartition(".")[2]: full_name for full_name in list_regressors()}
        raise UserError(
            f"the estimator {name} does not start with sklearn. or xgboost., and no installed package registers it in "
            f"the entry point group {ENTRY_POINT_GROUP}. "
            + suggest_choice(full_names.get(name, name), [*sorted(registered.names), *full_names.values()])
        )
    entry_point = registered[name]
    method_class = entry_point.load()
    if not (isinstance(method_class, type) and issubclass(method_class, Method)):
        raise UserError(f"the entry point {name} is {entry_point.value}, which is not a subclass of Method.")
    source = Path(sys.modules[method_class.__module__].__file__ or "")
    digest = hashlib.sha256(source.read_bytes() if source.is_file() else b"").hexdigest()[:16]
    return method_class, f"{name} {entry_point.dist and entry_point.dist.version} {digest}"
