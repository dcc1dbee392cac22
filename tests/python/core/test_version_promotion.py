"""Comparing, holding back and promoting versions, on a toy task and as the manual shows it."""

import json
import shutil
from datetime import timedelta

import pytest

from aeromart.warehouse.connection import write_table
from aeromart_ml import registry
from aeromart_ml.errors import UserError
from core.extending_page import read_code_blocks
from core.toy_task import START, History, create_flights
from harness import Warehouse

RIDGE = {"methods": {"mine": {"estimator": "sklearn.linear_model.Ridge"}}}


def read_version_scores(history):
    return history.connection.sql("from ml.toy_version_scores").to_arrow_table().to_pandas()


def list_stored_versions(history):
    return sorted({model.version for model in history.models if model.artifact})


@pytest.mark.parametrize(("flight_count", "settings"), [(150, {}), (100, {"retrain": True}), (100, RIDGE)])
def test_both_versions_are_scored_on_the_same_validation_flights_which_neither_model_has_seen(
    history, flight_count, settings
):
    assert read_version_scores(history).empty
    scores = read_version_scores(history.build(create_flights(flight_count), **settings))
    old, new = (scores.query(f"version == {version}") for version in (1, 2))
    assert old["flight_id"].tolist() == new["flight_id"].tolist()
    assert set(history.rows.set_index("flight_id").loc[new["flight_id"], "split"]) == {"validation"}
    assert f"Version 2 replaces version 1: its error on {len(new)} validation flights" in history.reason
    trained_until = scores["model_id"].map({model.model_id: model.period_to for model in history.models})
    assert (scores["cutoff_at"] >= trained_until).all()


def test_flights_that_the_old_version_was_trained_on_are_left_out(history):
    history.build(create_flights(100), test_from=START + timedelta(hours=75))
    # The new validation period starts at hour 60, and version 1 knows outcomes up to hour 64.
    assert read_version_scores(history).groupby("version")["flight_id"].min().tolist() == ["F64", "F64"]


def test_a_comparison_outlives_its_flights_and_later_retrainings(history):
    first = read_version_scores(history.build(create_flights(150)))
    scores = read_version_scores(history.build(create_flights(400)[200:]))
    assert scores[: len(first)].equals(first)
    assert set(scores["new_version"]) == {2, 3}


def test_a_new_version_is_held_back_until_it_is_promoted():
    history = History().build(create_flights(100), promoted_version=1)
    assert (history.decision, history.serving) == ("trained", ["toy-1-aeromart-live"])

    rows = create_flights(200, lambda hour: 2.0 if hour < 60 else 3.0)
    for decision in ("held", "kept"):
        history.build(rows, promoted_version=1)
        assert (history.decision, history.serving) == (decision, ["toy-1-aeromart-live"])
        assert "set toy.promoted_version to 2" in history.reason
        assert history.scores["model_id"].str.startswith("toy-1").all()

    history.build(rows, promoted_version=2)
    assert (history.decision, history.serving) == ("kept", ["toy-2-aeromart-live"])
    assert "promoted_version" not in history.reason
    assert history.scores["model_id"].str.startswith("toy-2").all()
    assert history.build(rows, promoted_version=1).serving == ["toy-1-aeromart-live"]
    assert history.build(rows).serving == ["toy-2-aeromart-live"]


def test_changed_settings_train_one_version_and_reach_no_forecast_until_it_is_promoted(history):
    settings = RIDGE | {"method": "mine"}
    for decision in ("held", "kept"):
        history.build(create_flights(100), promoted_version=1, **settings)
        assert (history.decision, history.serving) == (decision, ["toy-1-aeromart-live"])
        assert set(history.scores["method"]) == {"baseline", "aeromart"}
    assert history.build(create_flights(100), promoted_version=2, **settings).serving == ["toy-2-mine-live"]

    history.build(create_flights(100), promoted_version=2)
    assert (history.decision, history.serving) == ("held", ["toy-2-mine-live"])
    assert set(history.scores.query("is_serving")["method"]) == {"mine"}


def test_a_version_that_needs_a_removed_custom_feature_cannot_be_promoted(history):
    """Its own method lists the feature too, so the feature stays in the list that the stored settings give."""
    methods = {"mine": {"estimator": "sklearn.linear_model.Ridge", "features": ["bags"]}}
    for model in history.models:
        fingerprint = json.loads(model.fingerprint)
        fingerprint["settings"] |= {"custom_features": ["bags"], "methods": methods}
        model.fingerprint = json.dumps(fingerprint | {"features": ["bags", "size"]})
    write_table(history.connection, "ml.toy_registry", registry.to_table(history.models))
    with pytest.raises(UserError, match=r"promoted_version is 1, which cannot be used.*features changed: bags"):
        history.build(create_flights(100), promoted_version=1)
    assert history.build(create_flights(100)).serving == ["toy-2-aeromart-live"]


def test_the_last_three_held_versions_can_be_promoted(history):
    for _ in range(4):
        history.build(create_flights(100), retrain=True, promoted_version=1)
    assert list_stored_versions(history) == [1, 3, 4, 5]
    with pytest.raises(UserError, match=r"promoted_version is 2, which cannot be used.*no longer stored"):
        history.build(create_flights(100), promoted_version=2)
    with pytest.raises(UserError, match=r"promoted_version is 6.*Versions to choose from: 1, 3, 4, 5\."):
        history.build(create_flights(100), promoted_version=6)
    assert history.build(create_flights(100), promoted_version=3).serving == ["toy-3-aeromart-live"]


def test_a_live_refresh_promotes_nothing(history):
    history.build(create_flights(150), promoted_version=1).watched_from = START
    assert history.build(create_flights(150), promoted_version=1).serving == ["toy-1-aeromart-live"]
    with pytest.raises(UserError, match=r"promoted_version changed. Run `aeromart build`"):
        history.build(create_flights(150), promoted_version=2)


def test_a_version_fitted_by_other_code_is_scored_only_if_it_is_promoted(history, monkeypatch):
    monkeypatch.setattr("aeromart_ml.fingerprint._digest_code", lambda task: "edited")
    assert set(read_version_scores(history.build(create_flights(100), promoted_version=1))["new_version"]) == {2}
    assert history.build(create_flights(100)).serving == ["toy-3-aeromart-live"]
    assert set(read_version_scores(history)["new_version"]) == {2}


def test_the_manuals_example_holds_compares_and_promotes(demo_files, tmp_path):
    hold, query, promote = read_code_blocks("Versions")
    shutil.copy(demo_files / "flights.parquet", tmp_path)
    warehouse = Warehouse()

    def build(settings, as_of):
        (tmp_path / "aeromart.yml").write_text(settings)
        warehouse.run(tmp_path, "version_metrics", as_of=as_of)
        return warehouse.value("select (decision, serving_model_id)::varchar from ml.delay_training")

    assert build(hold, "2025-03-11") == "(trained, delay-1-aeromart-live)"
    assert build(hold, "2025-03-15") == "(held, delay-1-aeromart-live)"
    metrics = warehouse.frame(query).set_index("metric")
    assert list(metrics.index) == ["brier", "interval_coverage_pct", "mae"]
    new_fit = warehouse.rows("from ml.delay_registry where model_id = 'delay-2-aeromart-validation'")[0]
    mae = metrics.loc["mae"]
    assert mae["new_value"] == pytest.approx(new_fit["validation_loss"])
    assert (
        f"{mae['flights']:,.0f} validation flights is {mae['new_value']:.4g} against {mae['old_value']:.4g}"
        in (new_fit["verdict"])
    )
    assert build(promote, "2025-03-15") == "(kept, delay-2-aeromart-live)"
    assert warehouse.frame(query).set_index("metric").equals(metrics)
