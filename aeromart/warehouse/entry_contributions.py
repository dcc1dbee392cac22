"""Explains a log entry from its own stored features and model, whatever the warehouse's files say today."""

import json
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from aeromart.warehouse.connection import has_table
from aeromart_ml import registry
from aeromart_ml.configuration import configure_task, restore_settings
from aeromart_ml.contributions import compute_contributions
from aeromart_ml.errors import UserError
from aeromart_ml.requests import RequestSet
from aeromart_ml.task import load_task


def compute_entry_contributions(
    connection: DuckDBPyConnection, entry: dict[str, Any]
) -> tuple[str, dict[str, float]] | None:
    """Returns the score column that is explained, and the contributions to its value in `entry`.

    `entry` is a row of `marts.prediction_log`. Returns None if its model's file has been pruned or cannot be loaded, or
    if it is from a release with other features or a package that is no longer installed.
    """
    task = entry["task"]
    if not has_table(connection, "ml", f"{task}_registry") or not entry["features"]:
        return None
    stored = connection.sql(f"from ml.{task}_registry where model_id = ?", params=[entry["model_id"]])
    model = next(iter(registry.from_table(stored.to_arrow_table())), None)
    if model is None or model.artifact is None or model.find_load_error():
        return None
    built_in = load_task(task)
    settings = restore_settings(model, built_in.settings())
    custom_features = settings.custom_features
    try:
        method = configure_task(built_in, settings).methods[model.method]
    except UserError:
        return None
    query = "select column_name, data_type from duckdb_columns() where schema_name = 'marts' and table_name = ?"
    mart_types = dict(connection.execute(query, [f"{task}_features"]).fetchall())
    # The features that exist only after the cut-off are not in the mart, and are all numeric.
    types = dict.fromkeys(method.features, "double") | mart_types | dict.fromkeys(custom_features, "varchar")
    # An entry has no key for a custom feature that was unknown.
    is_readable = set(method.features) - set(custom_features) <= json.loads(entry["features"]).keys()
    if not is_readable or entry[method.explained_column] is None:
        return None
    features = connection.sql("select unnest(from_json(?, ?))", params=[entry["features"], json.dumps(types)])
    request = features.select("*, 'live' as split, 'current' as request_type, cutoff_at as as_of_at")
    scores = pd.DataFrame([{"model_id": model.model_id, method.explained_column: entry[method.explained_column]}])
    requests = RequestSet(request.to_arrow_table(), read_features=lambda keys, names: [])
    (parts,) = compute_contributions(method, requests, scores, [model]).to_pylist()
    return method.explained_column, {part["feature"]: part["contribution"] for part in parts}
