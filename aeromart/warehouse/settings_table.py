"""The `inputs.settings` table, through which settings and options reach SQL and the training steps."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from aeromart.inputs.config.settings import Settings
from aeromart.project import compute_code_digest, compute_sql_digest
from aeromart.tasks import TASKS, list_left_out_tasks
from aeromart.warehouse.connection import FORMAT_VERSION
from aeromart.warehouse.history import History
from aeromart.warehouse.options import Options

_TYPES = {
    "number": pa.float64(),
    "integer": pa.int64(),
    "boolean": pa.bool_(),
    "string": pa.string(),
    "array": pa.list_(pa.string()),
}


def format_task_list(tasks: Iterable[str]) -> str:
    """Every name is between two commas, so that `like` cannot match part of another."""
    return f",{','.join(tasks)},"


def build_settings_table(settings: Settings, options: Options, history: History) -> pa.Table:
    """One row. A task's setting is the column `<task>_<name>`, and `<task>_json` holds them all."""
    timestamp = pa.timestamp("us", "UTC")
    columns: dict[str, tuple[Any, pa.DataType]] = {
        "as_of": (options.as_of, timestamp),
        "warehouse_id": (history.warehouse_id, pa.string()),
        "history_until_at": (history.until_at, timestamp),
        "is_replay": (history.is_replay(options.as_of), pa.bool_()),
        "test_from": (options.test_from, timestamp),
        "watched_from": (options.watched_from, timestamp),
        "code_digest": (compute_code_digest(), pa.string()),
        "only_task": (options.only, pa.string()),
        "left_out_tasks": (format_task_list(list_left_out_tasks(options.only)), pa.string()),
        "empty_tasks": (format_task_list(options.empty_tasks), pa.string()),
        "retrain": (options.retrain, pa.bool_()),
        "uses_dbt_variables": (bool(options.model_inputs or options.settings_yaml), pa.bool_()),
        "is_simulated": (settings.is_simulated, pa.bool_()),
        "format_version": (FORMAT_VERSION, pa.int64()),
    }
    for task in TASKS:
        section = getattr(settings, task)
        columns[f"{task}_json"] = (section.model_dump_json(), pa.string())
        columns[f"{task}_sql_digest"] = (compute_sql_digest(task), pa.string())
        for name, schema in section.model_json_schema()["properties"].items():
            # A nested section is only in the JSON.
            if (data_type := schema.get("anyOf", [schema])[0].get("type", "object")) != "object":
                columns[f"{task}_{name}"] = (getattr(section, name), _TYPES[data_type])
    return pa.table({name: pa.array([value], data_type) for name, (value, data_type) in columns.items()})
