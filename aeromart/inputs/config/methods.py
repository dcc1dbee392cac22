"""Checks the setting `<task>.methods` against the installed estimators and the task's feature mart."""

import yaml

from aeromart.inputs.config.settings import Settings
from aeromart.project import PROJECT_DIR
from aeromart.tasks import TASKS

#: Columns of other types identify a time, which a method cannot generalise from.
FEATURE_TYPES = ("double", "float", "bigint", "integer", "boolean", "varchar")


def check_methods(settings: Settings) -> None:
    for task in TASKS:
        if (section := getattr(settings, task)).methods:
            # These take seconds to import, which settings without a custom method do not need.
            from aeromart_ml.configuration import check_custom_methods
            from aeromart_ml.task import load_task

            check_custom_methods(load_task(task), section, list_mart_features(task))


def list_mart_features(task: str) -> list[str]:
    """The columns of `marts.<task>_features` that a method may be trained on."""
    paths = (PROJECT_DIR / "models" / "marts" / task).glob("*.yml")
    models = [model for path in paths for model in yaml.load(path.read_bytes(), yaml.CSafeLoader).get("models", ())]
    columns = [column for model in models if model["name"] == f"{task}_features" for column in model["columns"]]
    return [
        name
        for column in columns
        if column["data_type"] in FEATURE_TYPES
        and not (name := column["name"]).startswith("actual_")
        and not name.endswith("flight_id")
        and name != "custom_features"
    ]
