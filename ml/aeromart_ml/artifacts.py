"""Stores a fitted state as a zip of JSON, numpy arrays, XGBoost and skops models. Loading it runs no code."""

import io
import json
import zipfile
from importlib import import_module
from typing import Any

import numpy as np
import xgboost as xgb

from aeromart_ml.calibration import State

#: What skops may build beyond scikit-learn's estimators, which it trusts by itself.
TRUSTED_TYPES = [
    "numpy.dtype",
    "sklearn._loss.loss.HalfTweedieLossIdentity",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    *(f"sklearn.gaussian_process.kernels.{name}" for name in ("ConstantKernel", "Product", "RBF")),
    *(f"sklearn.metrics._dist_metrics.{name}Distance64" for name in ("Euclidean", "Manhattan")),
    "sklearn.neighbors._kd_tree.KDTree",
    *(f"sklearn.neural_network._stochastic_optimizers.{name}Optimizer" for name in ("Adam", "SGD")),
    "sklearn.tree._tree.Tree",
]


def _import_skops() -> Any:
    """Importing it loads every estimator of scikit-learn, which only some tasks need."""
    return import_module("skops.io")


def dump(state: State) -> bytes:
    parts: dict[str, bytes] = {}

    def serialize_part(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, xgb.Booster):
            name, content = f"{len(parts)}.ubj", bytes(value.save_raw("ubj"))
        elif isinstance(value, np.ndarray):
            buffer = io.BytesIO()
            np.save(buffer, value, allow_pickle=False)
            name, content = f"{len(parts)}.npy", buffer.getvalue()
        elif type(value).__module__.startswith("sklearn."):
            name, content = f"{len(parts)}.skops", _import_skops().dumps(value)
        else:
            raise TypeError(f"A model state cannot hold a {type(value).__name__}")
        parts[name] = content
        return {"$part": [name]}

    document = json.dumps(state, default=serialize_part).encode()
    artifact = io.BytesIO()
    with zipfile.ZipFile(artifact, "w") as archive:
        for name, content in {"state.json": document, **parts}.items():
            # A ZipInfo has a fixed date, so equal states give equal bytes.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return artifact.getvalue()


def has_estimator(artifact: bytes) -> bool:
    """Whether the state holds a scikit-learn estimator, which only the version that saved it can safely load."""
    with zipfile.ZipFile(io.BytesIO(artifact)) as archive:
        return any(name.endswith(".skops") for name in archive.namelist())


def load(artifact: bytes) -> State:
    with zipfile.ZipFile(io.BytesIO(artifact)) as archive:

        def deserialize_part(value: dict[str, Any]) -> Any:
            if not isinstance(value.get("$part"), list):
                return value
            (name,) = value["$part"]
            content = archive.read(name)
            if name.endswith(".ubj"):
                return xgb.Booster(model_file=bytearray(content))
            if name.endswith(".skops"):
                return _import_skops().loads(content, trusted=TRUSTED_TYPES)
            return np.load(io.BytesIO(content), allow_pickle=False)

        state: State = json.loads(archive.read("state.json"), object_hook=deserialize_part)
    return state
