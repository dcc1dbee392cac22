"""Detects whether a stored model was trained with the current code, features and settings."""

import ast
import hashlib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from aeromart_ml.settings import TaskSettings
from aeromart_ml.task import Task

#: The shared modules that affect a fit. All of a task's own modules do, apart from its study.
SHARED_MODULES = ("boosting.py", "custom_features.py", "custom_method.py", "encoding.py", "estimators.py", "rows.py")
#: The tasks whose modules a task's methods import.
IMPORTED_TASKS = {"arrival_delay": ("delay",)}


def compute_fingerprint(task: Task[Any], settings: TaskSettings, sql_digest: str) -> str:
    code_digest = compute_code_digest(task)
    return json.dumps(
        {"settings": settings.dump_fit_settings(), "features": task.features, "code": code_digest, "sql": sql_digest}
    )


def compute_code_digest(task: Task[Any]) -> str:
    return _digest_code(task.name) + "".join(method.code_version for method in task.methods.values())


def has_same_code(stored_fingerprint: str, task: Task[Any]) -> bool:
    """Whether the methods of `task`, as configured for a stored version, still have the code that fitted it."""
    return bool(json.loads(stored_fingerprint)["code"] == compute_code_digest(task))


def strip_python_comments(source: str) -> str:
    """Returns the source without its comments, docstrings and layout."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    return ast.unparse(tree)


@cache
def _digest_code(task: str) -> str:
    package = Path(__file__).parent
    directories = [task, *IMPORTED_TASKS.get(task, ())]
    paths = [package / name for name in SHARED_MODULES]
    paths += [path for directory in directories for path in sorted((package / directory).glob("*.py"))]
    code = "".join(strip_python_comments(path.read_text("utf-8")) for path in paths if path.stem != "study")
    return hashlib.sha256(code.encode()).hexdigest()


def describe_change(stored_fingerprint: str, current_fingerprint: str) -> str | None:
    """Why a model that can still be used is out of date, or None if it is not."""
    stored, current = json.loads(stored_fingerprint), json.loads(current_fingerprint)
    # A setting that the stored model lacks came with a change of code.
    changed = [name for name, value in current["settings"].items() if stored["settings"].get(name, value) != value]
    if "methods" not in changed and (mismatch := describe_feature_mismatch(stored_fingerprint, current_fingerprint)):
        return mismatch
    if changed:
        return f"The settings changed: {_format_names(changed)}."
    if stored["code"] != current["code"]:
        return "The code or parameters of a method changed."
    return "The SQL of the features or labels changed." if stored["sql"] != current["sql"] else None


def describe_missing_features(stored_fingerprint: str, current_fingerprint: str) -> str | None:
    """Why a model cannot score the current features at all, or None if they include all of its own."""
    stored, current = (json.loads(fingerprint)["features"] for fingerprint in (stored_fingerprint, current_fingerprint))
    is_usable = stored is not None and set(stored) <= set(current)
    return None if is_usable else describe_feature_mismatch(stored_fingerprint, current_fingerprint)


def describe_feature_mismatch(stored_fingerprint: str, current_fingerprint: str) -> str | None:
    """How the features of a stored model differ from the current ones, or None if they do not."""
    stored, current = json.loads(stored_fingerprint), json.loads(current_fingerprint)
    if stored["features"] is None:
        return "The stored models are from a release with other features."
    different = sorted(set(stored["features"]) ^ set(current["features"]))
    return f"The list of features changed: {_format_names(different)}." if different else None


def _format_names(names: Sequence[str], limit: int = 5) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit} more" if len(names) > limit else "")
