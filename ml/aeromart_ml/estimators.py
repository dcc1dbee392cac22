"""Fits a scikit-learn or XGBoost regressor that a setting names. A name is looked up in a list, and never imported."""

from collections.abc import Mapping
from functools import cache
from inspect import Parameter, signature
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb
from numpy.typing import NDArray
from xgboost.sklearn import XGBModel, XGBRegressor, XGBRFRegressor

from aeromart_ml.encoding import encode_features, fit_encoding
from aeromart_ml.errors import UserError, suggest_choice
from aeromart_ml.settings import TaskSettings
from aeromart_ml.task import SEED, Method, State

LIBRARY_PREFIXES = ("sklearn.", "xgboost.")
#: Parameters that take code, or that describe the feature matrix, which this module builds.
UNSUPPORTED_PARAMETERS = ("callbacks", "missing", "feature_types", "enable_categorical", "categorical_features")
#: The number of a text feature's most frequent levels that get a one-hot column.
MAX_ONE_HOT_LEVELS = 30
#: Standardised values are clipped to this, so that a mistyped input has a bounded effect.
MAX_Z_SCORE = 5


@cache
def list_regressors() -> dict[str, type[Any]]:
    """The regressors that need no nested estimator, by their public name."""
    # It imports every module of scikit-learn, which scoring does not need.
    from sklearn.utils import all_estimators

    regressors = {
        ".".join([*regressor.__module__.split(".")[:2], name]): regressor
        for name, regressor in all_estimators("regressor")
        if all(parameter.default is not Parameter.empty for parameter in signature(regressor).parameters.values())
    }
    return regressors | {"xgboost.XGBRegressor": XGBRegressor, "xgboost.XGBRFRegressor": XGBRFRegressor}


class EstimatorMethod(Method[TaskSettings]):
    """An estimator that accepts NaN gets one column a feature. Others get imputed, standardised and one-hot columns."""

    def __init__(self, estimator: str, parameters: Mapping[str, Any]) -> None:
        self.estimator, self.parameters = estimator, parameters

    def create_estimator(self) -> Any:
        regressors = list_regressors()
        if self.estimator not in regressors:
            raise UserError(
                f"{self.estimator} is not a regressor of scikit-learn or XGBoost that works without a nested "
                f"estimator. {suggest_choice(self.estimator.replace('Classifier', 'Regressor'), regressors)}"
            )
        estimator = regressors[self.estimator]()
        names = [name for name in estimator.get_params(deep=False) if name not in UNSUPPORTED_PARAMETERS]
        for name in self.parameters:
            if name in UNSUPPORTED_PARAMETERS:
                raise UserError(f"the parameter {name} is not supported.")
            if name not in names:
                raise UserError(f"{self.estimator} has no parameter {name[:70]!r}. {suggest_choice(name, names)}")
        return estimator.set_params(**{"random_state": SEED} if "random_state" in names else {}).set_params(
            **self.parameters
        )

    def fit(self, rows: pd.DataFrame, settings: TaskSettings, previous_state: State | None) -> State:
        from sklearn.utils import get_tags

        estimator = self.create_estimator()
        state: State = {"encoding": fit_encoding(rows, self.features)}
        state["is_empty"] = rows[list(self.features)].isna().all().to_numpy()
        if not get_tags(estimator).input_tags.allow_nan:
            matrix = encode_features(state["encoding"], rows, fill=True).astype(float)
            scales = matrix.std(axis=0)
            # A feature that is constant in training gets the factor 0, since its effect is unknown.
            factors = np.divide(1, scales, out=np.zeros_like(scales), where=scales > 1e-6)
            state |= {"centres": matrix.mean(axis=0), "factors": factors}
        estimator.fit(_build_matrix(state, rows), rows["actual"].to_numpy(float))
        return state | {"estimator": estimator.get_booster() if isinstance(estimator, XGBModel) else estimator}

    def predict(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        estimator, matrix = state["estimator"], _build_matrix(state, rows)
        predicted = estimator.predict(xgb.DMatrix(matrix) if isinstance(estimator, xgb.Booster) else matrix)
        return pd.DataFrame({"predicted": np.ravel(predicted)}, rows.index, dtype=float)


def _build_matrix(state: State, rows: pd.DataFrame) -> NDArray[Any]:
    encoding = state["encoding"]
    matrix = encode_features(encoding, rows)
    if "centres" not in state:
        # Some estimators reject a column that is all NaN.
        matrix[:, state["is_empty"]] = 0
        return matrix
    z_scores = (encode_features(encoding, rows, fill=True) - state["centres"]) * state["factors"]
    columns = [
        matrix[:, [index]] == np.arange(min(len(encoding["levels"][name]), MAX_ONE_HOT_LEVELS))
        if name in encoding["levels"]
        else z_scores[:, [index]].clip(-MAX_Z_SCORE, MAX_Z_SCORE)
        for index, name in enumerate(encoding["features"])
    ]
    return np.hstack(columns, dtype=float)
