"""The settings of custom methods: what they can name, and the error for each mistake."""

import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aeromart.inputs.check import check_directory
from aeromart.inputs.config.methods import check_methods
from aeromart.inputs.config.settings import read_settings
from aeromart_ml import artifacts
from aeromart_ml.errors import UserError
from aeromart_ml.estimators import EstimatorMethod
from aeromart_ml.method_settings import MethodSettings
from harness import Warehouse

RIDGE, XGBOOST = "estimator: sklearn.linear_model.Ridge", "estimator: xgboost.XGBRegressor"


def check_settings(directory, text):
    (directory / "aeromart.yml").write_text(text)
    check_methods(parsed := read_settings(directory))
    return parsed


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("estimator: sklearn.linear_model.Rigde", "Did you mean sklearn.linear_model.Ridge"),
        ("estimator: Ridge", "Did you mean sklearn.linear_model.Ridge"),
        ("estimator: xgboost.XGBClassifier", "not a regressor.*Did you mean xgboost.XGBRegressor"),
        ("estimator: sklearn.ensemble.VotingRegressor", "without a nested estimator"),
        ("estimator: sklearn.pipeline.Pipeline, parameters: {memory: cache}", "not a regressor"),
        ("estimator: sklearn.datasets.make_regression", "not a regressor"),
        ("parameters: {alpha: 1}", "estimator is required"),
        (f"{RIDGE}, paramters: {{}}", "Did you mean parameters"),
        (f"{RIDGE}, parameters: {{alhpa: 1}}", "no parameter 'alhpa'. Did you mean alpha"),
        (f"{RIDGE}, parameters: {{alpha: -1}}", "'alpha' parameter of Ridge must be a float in the range"),
        (f"{RIDGE}, parameters: {{alpha: 1e999}}", "must be finite"),
        (f"{RIDGE}, parameters: {{solver: lbfgs}}", "only when positive=True"),
        (f"{XGBOOST}, parameters: {{objective: 'reg:nothing'}}", "Unknown objective function"),
        (f"{XGBOOST}, parameters: {{callbacks: [builtins.print]}}", "callbacks is not supported"),
        (f"{XGBOOST}, parameters: {{xgb_model: model.json}}", "no parameter 'xgb_model'"),
        (f"estimator: sklearn.ensemble.BaggingRegressor, parameters: {{estimator: {{{RIDGE}}}}}", "nested estimator"),
        ("estimator: sklearn.compose.TransformedTargetRegressor, parameters: {func: numpy.log}", "must be a callable"),
        (f"{RIDGE}, features: [local_huor]", "no feature 'local_huor'. Did you mean local_hour"),
        (f"{RIDGE}, features: [zzz]", "List your own under delay.custom_features"),
        (f"{RIDGE}, features: [actual_delay_min]", "is an outcome"),
        (f"{RIDGE}, features: [cutoff_at]", "no feature 'cutoff_at'"),
        (f"{RIDGE}, features: []", "features is not valid"),
    ],
)
def test_a_mistake_in_a_method_is_named(tmp_path, definition, message):
    with pytest.raises(UserError, match=rf"(?s)delay\.methods\.mine.*{message}") as error:
        check_settings(tmp_path, f"delay: {{methods: {{mine: {{{definition}}}}}}}")
    assert "Stack trace" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            f"delay: {{method: mien, methods: {{mine: {{{RIDGE}}}}}}}",
            "delay.method, there is no such.*Did you mean mine",
        ),
        (
            f"fuel: {{methods: {{baseline: {{{RIDGE}}}}}}}",
            "under fuel.methods.baseline, the method name baseline is res",
        ),
        (f"fuel: {{methods: {{My-model: {{{RIDGE}}}}}}}", "lower-case letters"),
        ("fuel: {parameters: {max_dept: 3}}", "fuel.parameters.max_dept is not a setting. Did you mean max_depth"),
        ("arrival: {parameters: {learning_rate: 0}}", "arrival.parameters.learning_rate is '0'"),
        ("landing: {parameters: {max_depth: 3}}", "The choices are: ridge_alpha"),
        ("delay: {promoted_version: 0}", "delay.promoted_version is '0'"),
    ],
)
def test_a_mistake_in_a_tasks_section_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        check_settings(tmp_path, text)


@pytest.mark.parametrize(
    "estimator", ["local_model.Model", "local_model", "'local_model:Model'", "sklearn.local_model"]
)
def test_an_importable_module_that_is_not_registered_is_not_imported(tmp_path, monkeypatch, estimator):
    (tmp_path / "local_model.py").write_text("from sklearn.linear_model import Ridge as Model")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match=r"delay\.methods\.mine"):
        check_settings(tmp_path, f"delay: {{methods: {{mine: {{estimator: {estimator}}}}}}}")
    assert "local_model" not in sys.modules


@pytest.mark.parametrize("run", [check_directory, lambda directory: Warehouse().run(directory, "input_files")])
def test_check_and_build_stop_before_loading_a_file(tmp_path, run):
    (tmp_path / "flights.csv").write_text("not,a\nflights,file")
    (tmp_path / "aeromart.yml").write_text(f"fuel: {{methods: {{mine: {{{RIDGE}, parameters: {{alhpa: 1}}}}}}}}")
    with pytest.raises(UserError, match="Did you mean alpha"):
        run(tmp_path)


def test_a_parameter_may_exceed_the_size_of_the_trial_fit(tmp_path):
    definition = "estimator: sklearn.neighbors.KNeighborsRegressor, parameters: {n_neighbors: 500}"
    parsed = check_settings(tmp_path, f"delay: {{methods: {{mine: {{{definition}}}}}}}")
    assert parsed.delay.methods["mine"].parameters == {"n_neighbors": 500}


def test_parameters_get_their_types_and_empty_sections_are_accepted(tmp_path):
    parsed = check_settings(
        tmp_path,
        """fuel: {parameters: , methods: }
delay:
  custom_features: [bags]
  methods:
    mine:
      estimator: sklearn.neural_network.MLPRegressor
      features: [bags, origin]
      parameters: {hidden_layer_sizes: [4, 2], alpha: 1e-3, shuffle: false, solver: sgd, random_state: null}""",
    )
    assert parsed.delay.methods["mine"].model_dump_json(include={"parameters"}) == (
        '{"parameters":{"hidden_layer_sizes":[4,2],"alpha":0.001,"shuffle":false,"solver":"sgd","random_state":null}}'
    )


@settings(max_examples=100, derandomize=True)
@given(st.recursive(st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.booleans(), st.lists))
def test_a_parameter_survives_being_loaded_as_text_and_stored_as_json(value):
    def to_text(element):
        return [to_text(item) for item in element] if isinstance(element, list) else str(element)

    parsed = MethodSettings(estimator="mine", parameters={"value": to_text(value)})
    assert repr(MethodSettings.model_validate_json(parsed.model_dump_json()).parameters["value"]) == repr(value)


@pytest.mark.parametrize(
    ("estimator", "parameters"),
    [
        ("sklearn.linear_model.Ridge", {}),
        ("sklearn.neighbors.KNeighborsRegressor", {}),
        ("sklearn.ensemble.RandomForestRegressor", {"n_estimators": 5}),
        ("sklearn.ensemble.HistGradientBoostingRegressor", {"max_iter": 30}),
        ("xgboost.XGBRegressor", {"n_estimators": 20}),
    ],
)
def test_a_stored_estimator_learns_text_and_accepts_missing_and_new_values(estimator, parameters):
    rng = np.random.default_rng(4)
    rows = pd.DataFrame({"stand": rng.choice(["A", "B", "C"], 300), "bags": rng.normal(size=300), "empty": np.nan})
    rows["actual"] = 20.0 * (rows["stand"] == "B") + rows["bags"]
    method = EstimatorMethod(estimator, parameters)
    method.features = ("stand", "bags", "empty")
    state = artifacts.load(artifacts.dump(method.fit(rows, None, None)))
    assert (method.predict(state, rows)["predicted"] - rows["actual"]).abs().mean() < 1
    unseen = pd.DataFrame({"stand": ["Z", None], "bags": [np.nan, 1e9], "empty": 5.0})
    assert method.predict(state, unseen)["predicted"].between(-10, 30).all()
