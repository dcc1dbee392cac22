"""Locates the dbt project, and computes the digests that show whether its code has changed."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import aeromart_ml

_PACKAGE_DIR = Path(__file__).resolve().parent

#: The checkout when run from one, so that edits to its SQL take effect. Otherwise the copy inside the wheel.
PROJECT_DIR = (
    _PACKAGE_DIR.parent if (_PACKAGE_DIR.parent / "dbt_project.yml").exists() else _PACKAGE_DIR / "dbt_project"
)

_COMMENT = re.compile(r"\{#.*?#\}|--[^\n]*", re.DOTALL)
_MACRO = re.compile(r"\{%-? macro (?:\w+__)?(\w+)\(.*?endmacro", re.DOTALL)
#: A call of a macro, or a ref to a model or seed.
_DEPENDENCY = re.compile(r"ref\('(\w+)'\)|(\w+)\(")


def _compute_digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()


def _digest_files(directory: Path, *patterns: str) -> str:
    paths = sorted(path for pattern in patterns for path in directory.glob(pattern))
    return _compute_digest(path.name + path.read_text("utf-8") for path in paths)


@cache
def compute_project_digest() -> str:
    """Changes with any file that dbt compiles."""
    directories = ("models", "macros", "seeds", "analyses", "tests")
    patterns = [f"{directory}/**/*.{suffix}" for directory in directories for suffix in ("sql", "yml", "csv")]
    return _digest_files(PROJECT_DIR, "dbt_project.yml", "models/**/*.py", *patterns)


@cache
def compute_code_digest() -> str:
    """Changes with any code that could change a row of an incremental model."""
    return compute_project_digest() + _digest_files(Path(aeromart_ml.__file__).parent, "**/*.py")


def compute_application_digest() -> str:
    """Also changes with the code of this package, such as the loader's."""
    return compute_code_digest() + _digest_files(_PACKAGE_DIR, "**/*.py", "**/*.csv")


@cache
def compute_sql_digest(task: str, project_dir: Path = PROJECT_DIR) -> str:
    """Changes with the models, macros and seeds that a task's features and labels depend on, but not their comments."""
    return _compute_digest(code for _, code in sorted(find_feature_code(task, project_dir).items()))


def find_feature_code(task: str, project_dir: Path = PROJECT_DIR) -> dict[str, str]:
    """The code of everything upstream of a task's features and labels, by name."""
    definitions, found = _read_definitions(project_dir), dict[str, str]()
    pending = [f"int_{task}__features", f"int_{task}__labels"]
    while pending:
        name = pending.pop()
        # The window decides which rows are recomputed, and not their values.
        if name in definitions and name not in found and name != "int_recompute_windows":
            found[name] = definitions[name]
            pending += [model or macro for model, macro in _DEPENDENCY.findall(found[name])]
    return found


@cache
def _read_definitions(project_dir: Path) -> dict[str, str]:
    """The code of each SQL model, seed and macro (with its dispatched forms), without comments and layout."""

    def read_code(path: Path) -> str:
        return " ".join(_COMMENT.sub("", path.read_text("utf-8")).split())

    paths = [*project_dir.glob("models/**/*.sql"), *project_dir.glob("seeds/*.csv")]
    definitions = {path.stem: read_code(path) for path in paths}
    for path in sorted(project_dir.glob("macros/**/*.sql")):
        for macro in _MACRO.finditer(read_code(path)):
            definitions[macro[1]] = definitions.get(macro[1], "") + macro[0]
    return definitions
