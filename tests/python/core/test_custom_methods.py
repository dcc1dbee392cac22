"""Builds the demo with the manual's methods, one from an installed package, and one more for each other task."""

import json
import os
import shutil
import subprocess
import zipfile
from io import BytesIO
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml

from aeromart.demo import simulate
from aeromart.live.watch import start_watch
from aeromart.warehouse import steps
from aeromart_ml import plugins
from aeromart_ml.errors import UserError
from aeromart_ml.fuel.advice import CONSTRAINT_VIOLATED
from aeromart_ml.fuel.coverage import OUT_OF_RANGE
from core.extending_page import read_code_blocks
from core.toy_task import History, create_flights
from harness import Warehouse, assert_success, query, run_cli

DELAY_SETTINGS, METRICS_QUERY, PYPROJECT, MODULE, FUEL_SETTINGS = read_code_blocks("Methods")
SERVING = {
    "fuel": "by_route",
    "delay": "my_boosting",
    "arrival_delay": "linear",
    "arrival": "trees",
    "landing": "ridge",
}
ARRIVAL_TREES = {"estimator": "xgboost.XGBRegressor", "parameters": {"n_estimators": 15}}
ON_BLOCK_LINEAR = {
    "estimator": "sklearn.linear_model.HuberRegressor",
    "features": ["projected_by", "route_overrun_min", "route_padding_min", "traffic_origin_hour_delay_min"],
}
HALF_THE_PLAN = {"estimator": "sklearn.dummy.DummyRegressor", "parameters": {"strategy": "constant", "constant": -50}}

#: More entry points for the manual's package.
FAULTY_METHODS = """

class Exact(Method):
    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, rows, settings, previous_state):
        return {"unstorable": self} if self.fault == "state" else {}

    def predict(self, state, rows):
        predicted = rows["actual"] if self.fault == "outcome" else 2 * rows["size"]
        return pd.DataFrame({"predicted": predicted.where(rows["size"] != self.fault)})

    def explain(self, state, rows):
        return pd.DataFrame({"size": 2 * rows["size"] - 1})
"""
FAULTY_ENTRY_POINTS = 'exact = "airline_methods:Exact"\nfunction = "airline_methods:pd.concat"\nroute_factor ='


@pytest.fixture(scope="module")
def site_packages(tmp_path_factory):
    package, target = tmp_path_factory.mktemp("airline-methods"), tmp_path_factory.mktemp("site-packages")
    (package / "src" / "airline_methods").mkdir(parents=True)
    (package / "src" / "airline_methods" / "__init__.py").write_text(MODULE + FAULTY_METHODS)
    (package / "pyproject.toml").write_text(PYPROJECT.replace("route_factor =", FAULTY_ENTRY_POINTS))
    command = ["uv", "pip", "install", "--target", target, package]
    assert_success(subprocess.run(command, capture_output=True, text=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(target)
        patch.setenv("PYTHONPATH", str(target), prepend=os.pathsep)
        yield target


@pytest.fixture(scope="module")
def site(site_packages, tmp_path_factory):
    directory, simulation = tmp_path_factory.mktemp("custom_methods"), simulate()
    simulation.write(directory / "data")
    settings = yaml.safe_load(DELAY_SETTINGS + FUEL_SETTINGS) | {
        "arrival": {"methods": {"trees": ARRIVAL_TREES}},
        "landing": {"methods": {"ridge": {"estimator": "sklearn.linear_model.Ridge", "parameters": {"alpha": 30}}}},
    }
    settings["arrival_delay"] = {"methods": {"linear": ON_BLOCK_LINEAR}}
    settings["fuel"]["methods"]["half"] = HALF_THE_PLAN
    settings["fuel"]["parameters"] = settings["arrival"]["parameters"] = {"learning_rate": 0.25, "n_estimators": 12}
    settings["landing"]["parameters"] = {"ridge_alpha": 1e9, "shift_penalty": 1e9}
    for task, method in SERVING.items():
        settings[task]["method"] = method
    (directory / "data" / "aeromart.yml").write_text(yaml.safe_dump(settings | {"is_simulated": True}))
    output = assert_success(run_cli("build", "data", cwd=directory))
    return SimpleNamespace(
        data=directory / "data", warehouse=directory / "aeromart.duckdb", output=output, simulation=simulation
    )


@pytest.fixture(scope="module")
def metrics(site):
    rows = query(site.warehouse, "from marts.model_metrics where split = 'test' and segment_kind = 'all'")
    return rows.set_index(["task", "method", "metric"])["value"].sort_index()


@pytest.mark.parametrize(("task", "method"), SERVING.items())
def test_a_custom_method_is_scored_on_the_same_flights_calibrated_and_served(site, metrics, task, method):
    scored = query(site.warehouse, "from marts.method_predictions where task = ? and predicted is not null", task)
    flights = scored.groupby("method")["flight_id"].agg(set)
    assert flights[method] == flights["baseline"]
    assert set(scored.query("is_serving and split == 'live'")["model_id"]) == {f"{task}-1-{method}-live"}
    assert f"{method} (serves)" in site.output
    assert metrics[task, method, "mae"] < metrics[task, "baseline", "mae"]
    assert 82 < metrics[task, method, "interval_coverage_pct"] < 97
    if task in ("delay", "arrival_delay", "landing"):
        assert metrics[task, method, "brier"] < metrics[task, "baseline", "brier"]


def test_the_manuals_query_lists_the_custom_method(site):
    assert set(query(site.warehouse, METRICS_QUERY)["method"]) == {"baseline", "published", "aeromart", "my_boosting"}


def test_parameters_reach_each_aeromart_method(site, metrics):
    models = query(site.warehouse, "from marts.models where stage = 'test'").set_index(["task", "method"])
    parameters = models["parameters"].map(json.loads)
    assert {component["max_depth"] for component in parameters["delay", "aeromart"].values()} == {8}
    for trees in (parameters["fuel", "aeromart"]["burn"], parameters["arrival", "aeromart"]):
        assert (trees["learning_rate"], trees["rounds"], "eta" in trees) == (0.25, 12, False)
    # These penalties leave no slope.
    assert metrics["landing", "aeromart", "mae"] == pytest.approx(metrics["landing", "baseline", "mae"], rel=0.02)
    assert parameters["fuel", "by_route"] == {"estimator": "route_factor", "parameters": {"min_flights": 20}}


def test_contributions_add_up_and_appear_in_the_report_and_in_explain(site):
    explained = query(
        site.warehouse,
        """select task, flight_id, sum(contribution) as total,
            any_value(if(task = 'delay', expected, predicted)) as forecast
        from marts.prediction_explanations join marts.method_predictions using (task, flight_id)
        where is_serving group by all""",
    )
    assert set(explained["task"]) >= SERVING.keys()
    assert explained["total"].to_numpy() == pytest.approx(explained["forecast"].to_numpy(), abs=0.01)
    importance = query(site.warehouse, "from marts.feature_importance where task = 'delay' and is_serving")
    assert importance.set_index("feature").loc[["inbound_slack_min", "local_hour"], "importance"].gt(0).all()
    assert_success(run_cli("report", cwd=site.warehouse.parent))
    page = site.warehouse.with_suffix(".html").read_text("utf-8")
    assert all(f"The {method} method on" in page for task, method in SERVING.items() if task != "arrival_delay")
    logged = query(site.warehouse, "from marts.prediction_log where model_id = 'fuel-1-by_route-live'")
    assert "fuel-1-by_route-live" in assert_success(
        run_cli("explain", logged["flight_id"][0], cwd=site.warehouse.parent)
    )


def test_no_model_file_holds_a_pickle(site):
    artifacts = query(
        site.warehouse, " union all ".join(f"select artifact from ml.{task}_registry" for task in SERVING)
    )
    names = [name for artifact in artifacts["artifact"] for name in zipfile.ZipFile(BytesIO(artifact)).namelist()]
    assert {name.rpartition(".")[2] for name in names} == {"json", "npy", "ubj", "skops"}


def test_a_fuel_prediction_outside_the_training_burns_gives_the_plan(site):
    scores = query(
        site.warehouse, "from ml.fuel_scores join marts.fuel_features using (flight_id) where method = 'half'"
    )
    assert (scores["predicted"] < 0.6 * scores["planned_trip_fuel_kg"]).all()
    assert (scores["advised"] == scores["planned_trip_fuel_kg"]).all()
    assert scores["advice_basis"].mode().item() == OUT_OF_RANGE


def test_a_fuel_method_that_fails_the_validation_check_advises_the_plan_though_it_is_named(site, tmp_path):
    review = json.loads(query(site.warehouse, "from ml.fuel_registry where is_serving")["review"].item())
    assert review["exceedances"] <= review["allowed"]
    assert "model" in set(query(site.warehouse, "from marts.fuel_predictions where split = 'live'")["advice_basis"])

    warehouse = Warehouse(shutil.copy(site.warehouse, tmp_path))
    failed = json.dumps(review | {"exceedances": review["allowed"] + 1})
    warehouse.connection.execute("update ml.fuel_registry set review = ? where method = 'by_route'", [failed])
    tables = ("intermediate.int_fuel__features", "intermediate.int_fuel__outcomes", "ml.fuel_training")
    scores = steps.score_task(warehouse.connection, "fuel", *map(warehouse.connection.table, tables)).to_pandas()
    advice = scores.query("is_serving").merge(warehouse.frame("select flight_id, plan_kg from " + tables[1]))
    assert (advice["advised"] == advice["plan_kg"]).all()
    assert set(advice.query("is_live")["advice_basis"]) == {CONSTRAINT_VIOLATED}


def test_a_watch_gives_the_forecasts_of_a_daily_build(site, tmp_path):
    data, warehouse = shutil.copytree(site.data, tmp_path / "data"), tmp_path / "aeromart.duckdb"
    shutil.copy(site.warehouse, warehouse)
    site.simulation.deliver_files(data, site.simulation.now, site.simulation.now + pd.Timedelta(hours=2))
    with start_watch(data, warehouse) as watch:
        assert watch.refresh_once().logged_count > 0
    outlook = "from marts.flight_outlook where is_open order by flight_id"
    shown, daily = query(tmp_path / "aeromart-live.duckdb", outlook), Warehouse(warehouse).run(data, "flight_outlook")
    assert daily.value("select decision from ml.delay_training") == "kept"
    assert shown["predicted_delay_min"].notna().any()
    pd.testing.assert_frame_equal(shown, daily.frame(outlook), check_like=True, check_dtype=False, rtol=1e-5, atol=1e-5)


def build_toy(estimator, history=None, method=None, **parameters):
    methods = {"mine": {"estimator": estimator, "parameters": parameters}}
    rows = create_flights(300, lambda hour: 2.0 if hour > 20 else 9.0)
    return (history or History()).build(rows, methods=methods, method=method)


@pytest.mark.usefixtures("site_packages")
def test_a_better_custom_method_serves_only_if_it_is_named_and_keeps_its_own_explanation():
    history = build_toy("exact")
    losses = {model.method: model.validation_loss for model in history.models}
    assert (losses["mine"], history.serving) == (0, ["toy-1-aeromart-live"])
    assert losses["aeromart"] > 1
    assert build_toy("exact", history, "mine").serving == ["toy-2-mine-live"]
    contributions = history.scores.query("is_serving and flight_id == 'F301'")["contributions"].item()
    assert {part["feature"]: part["contribution"] for part in contributions} == {"base": 1, "size": 1}


@pytest.mark.usefixtures("site_packages")
@pytest.mark.parametrize(
    ("estimator", "parameters", "message"),
    [
        ("exatc", {}, "no installed package registers it.*Did you mean exact"),
        ("function", {}, "not a subclass of Method"),
        ("exact", {"falut": 1}, "unexpected keyword argument 'falut'.*Its parameters are: fault"),
        ("exact", {"fault": "state"}, "A model state cannot hold"),
        ("exact", {"fault": "outcome"}, "KeyError: 'actual'"),
        ("exact", {"fault": 3}, "the prediction is missing or infinite"),
    ],
)
def test_a_fault_in_a_packages_method_names_its_setting(estimator, parameters, message):
    with pytest.raises(UserError, match=rf"under toy\.methods\.mine, .*{message}"):
        build_toy(estimator, **parameters)


def test_an_edit_to_the_packages_module_retrains(site_packages):
    history, path = build_toy("exact"), site_packages / "airline_methods" / "__init__.py"
    assert build_toy("exact", history).decision == "kept"
    source = path.read_text()
    try:
        path.write_text(source + "EDITED = True\n")
        plugins._load_method_class.cache_clear()
        assert "code or parameters of a method changed" in build_toy("exact", history).reason
    finally:
        path.write_text(source)
        plugins._load_method_class.cache_clear()
