"""Splits the served prediction of each test and live flight into the contributions of its features."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from aeromart_ml.custom_features import convert_custom_features
from aeromart_ml.registry import Model
from aeromart_ml.requests import RequestSet
from aeromart_ml.rows import drop_outcomes
from aeromart_ml.task import Method

#: Contributions are rounded to this many decimals, which DuckDB then stores in less than half the space.
DECIMALS = 5

CONTRIBUTIONS = pa.list_(pa.struct({"feature": pa.dictionary(pa.int16(), pa.string()), "contribution": pa.float64()}))


def compute_contributions(
    method: Method[Any], requests: RequestSet, scores: pd.DataFrame, models: list[Model]
) -> pa.Array:
    """Returns a list of non-zero contributions for each row of `scores`, or null if it is not a flight's forecast.

    Beside the features there are "base", and "calibration" for the adjustment learned from finished flights.
    """
    rows = requests.rows.loc[scores.index]
    rows = rows[rows["split"].isin(["test", "live"]) & rows["request_type"].isin(["cutoff", "current"])]
    rows = drop_outcomes(rows[(rows["request_type"] == "current") | ~rows["flight_id"].duplicated(keep=False)])
    model_ids = scores.loc[rows.index, "model_id"]
    names = ["base", *method.features, "calibration"]
    values = pd.DataFrame(0.0, rows.index, names)
    for model in models:
        for batch in requests.iterate_batches(rows[model_ids == model.model_id], method.features):
            if not batch.empty:
                batch = convert_custom_features(model.state, batch)
                parts = method.explain(model.state, batch)
                raw = method.predict(model.state, batch)[method.explained_column]
                parts["calibration"] = scores.loc[batch.index, method.explained_column] - raw
                values.loc[batch.index, parts.columns] = parts.to_numpy(float).round(DECIMALS)
    return _to_lists(values, scores.index)


def _to_lists(values: pd.DataFrame, index: pd.Index) -> pa.Array:
    """`index` is a sorted superset of `values.index`."""
    matrix = values.to_numpy()
    is_stored = (matrix != 0) | (values.columns == "base")
    features = pa.DictionaryArray.from_arrays(np.nonzero(is_stored)[1].astype(np.int16), list(values.columns))
    entries = pa.StructArray.from_arrays([features, matrix[is_stored]], fields=list(CONTRIBUTIONS.value_type))
    lengths = pd.Series(is_stored.sum(axis=1), values.index).reindex(index, fill_value=0).to_numpy()
    offsets = pa.array(np.concatenate([[0], lengths.cumsum()]), pa.int32())
    return pa.ListArray.from_arrays(offsets, entries, mask=pa.array(lengths == 0))
