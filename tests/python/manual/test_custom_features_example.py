"""Builds the demo with the settings under "Features" in docs/extending.md, and a second feed for the other tasks."""

import json
import re
import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml

from aeromart.cli.explanation import print_explanation
from aeromart.live.watch import start_watch
from aeromart.project import PROJECT_DIR
from aeromart.tasks import TASKS
from aeromart.warehouse.issued import PendingLogFiles
from harness import Warehouse, assert_success, query, run_cli, write_tables

SECTION = (PROJECT_DIR / "docs" / "extending.md").read_text().partition("\n## Features\n")[2].partition("\n## ")[0]
CSV_BLOCK, SETTINGS_BLOCK, QUERY_BLOCK, CARGO_BLOCK = re.findall(r"```\w+\n(.*?)```", SECTION, re.DOTALL)
#: Text that would break SQL, Jinja, JSON or HTML if it were not treated as data.
HANDLERS = ['O\'Hare "A" \\', "{{ 1 / 0 }} </script>", "'); drop table flights; --"]
#: In every value of the feature that only the landing task lists.
CAPTAIN_MARKER = "Kapitän"
OTHER_FEATURES = ["handler", "order"]


def write_feeds(data_dir):
    """The bags are the delay with noise, so that they have something to gain."""
    flights = pd.read_parquet(data_dir / "flights.parquet").sort_values("updated_at").groupby("flight_id")
    scheduled_at, random = flights["scheduled_departure_at"].first(), np.random.default_rng(5)
    delay_min = ((flights["departed_at"].last() - scheduled_at).dt.total_seconds() / 60).fillna(0)
    known_at = scheduled_at - pd.Timedelta(hours=30)
    stands = pd.DataFrame({"Updated": known_at, "Stand": random.choice(["A1", "A2", "R12"], len(known_at))})
    bags = 100 + delay_min + random.normal(0, 5, len(known_at))
    bags = pd.DataFrame({"Updated": known_at + pd.Timedelta(hours=1), "BagCount": bags.round()})
    pd.concat([stands, bags]).rename_axis("Leg").to_csv(data_dir / "turnaround_history.csv")
    (data_dir / "turnaround_example.csv").write_text(CSV_BLOCK)
    crews = {
        "handler": random.choice(HANDLERS, len(known_at)),
        "order": random.uniform(0, 9, len(known_at)),
        "captain": [f"{CAPTAIN_MARKER} {index % 4}" for index in range(len(known_at))],
    }
    crews = pd.DataFrame(crews, known_at.index)
    # The last row conflicts with another, so that the build reports it.
    pd.concat([crews, crews[:1].assign(order=-1)]).to_parquet(data_dir / "crews.parquet")


@pytest.fixture(scope="module")
def built(demo_files, tmp_path_factory):
    directory = tmp_path_factory.mktemp("custom")
    data_dir = shutil.copytree(demo_files, directory / "data")
    write_feeds(data_dir)
    settings = {task: {"custom_features": OTHER_FEATURES} for task in TASKS} | yaml.safe_load(SETTINGS_BLOCK)
    settings["landing"] = {"custom_features": ["captain", "order"]}
    settings["tables"]["custom_features"] = [settings["tables"]["custom_features"], {"files": "crews.parquet"}]
    (data_dir / "aeromart.yml").write_text(yaml.safe_dump(settings | {"is_simulated": True}))
    output = assert_success(run_cli("build", "data", cwd=directory))
    return SimpleNamespace(data_dir=data_dir, warehouse=directory / "aeromart.duckdb", output=output, settings=settings)


def get_open_entry(built):
    """Returns a delay entry of the log whose flight is past its cut-off."""
    sql = "from marts.prediction_log where task = 'delay' and cutoff_at < issued_at order by flight_id"
    return query(built.warehouse, sql).iloc[-1]


def test_the_summary_gives_each_tasks_gain_in_validation(built):
    pattern = r"delay: trained\..* Adding stand \(text\), bags \(numeric\) .* from ([\d.]+) to ([\d.]+): a gain of"
    without_features, with_features = map(float, re.search(pattern, built.output).groups())
    sql = "from marts.models where task = 'delay' and method = 'aeromart' and stage = 'validation'"
    (model,) = query(built.warehouse, sql).itertuples()
    assert with_features == pytest.approx(model.validation_loss, rel=1e-3)
    assert with_features < 0.9 * without_features
    assert "a gain of" in model.verdict
    assert re.search(r"landing: trained\..* Adding captain \(text\), order \(numeric\)", built.output)


@pytest.mark.parametrize("task", TASKS)
def test_only_the_aeromart_method_is_trained_on_them_and_drift_covers_them(built, task):
    names = built.settings[task]["custom_features"]
    sql = "from marts.feature_importance where task = ? and list_contains(?, feature)"
    importance = query(built.warehouse, sql, task, names)
    assert set(importance["method"]) == {"aeromart"}
    assert set(importance.query("importance > 0")["feature"]) == set(names)
    drift = query(built.warehouse, "from marts.feature_drift where task = ?", task).set_index("feature").loc[names]
    assert (drift["training_known_pct"] > 95).all() and not drift["is_drifted"].any()
    assert drift["training_mean"].iloc[0] == 0 and 4 < drift["training_mean"].iloc[1] < 130
    explained = query(
        built.warehouse, "select distinct feature from marts.prediction_explanations where task = ?", task
    )
    # Trees may never split on the text feature, which is random.
    assert names[1] in set(explained["feature"])


def test_the_mart_keeps_text_as_it_is_and_the_pages_query_slices_by_it(built):
    handlers = query(built.warehouse, "select distinct value from marts.custom_features where feature = 'handler'")
    assert set(handlers["value"].dropna()) == set(HANDLERS)
    stands = query(built.warehouse, QUERY_BLOCK)
    assert set(stands["stand"]) == {"A1", "A2", "R12"} and (stands["mae_min"] > 0).all()
    sql = "select feature, value, source_file from marts.custom_features where task = 'delay' and flight_id = ?"
    assert sorted(query(built.warehouse, sql, "SIM231-D28").to_numpy().tolist()) == [
        ["bags", "131", "turnaround_example.csv"],
        ["stand", "R12", "turnaround_example.csv"],
    ]


def test_the_log_and_explain_name_them(built, capsys):
    entry = get_open_entry(built)
    features = json.loads(entry["features"])
    assert features["stand"] in ("A1", "A2", "R12") and 50 < features["bags"] < 150
    assert "custom_features" not in features
    print_explanation(entry["flight_id"], built.warehouse)
    issued, _, recomputed = capsys.readouterr().out.partition("Recomputed by the last build")
    assert f"Bags: {features['bags']}" in issued
    assert re.search(rf"stand +{features['stand']} +\d+ h +custom_features.known_at", recomputed)


def test_exports_and_the_report_hold_no_value_of_a_landing_feature(built, tmp_path):
    assert len(query(built.warehouse, "from marts.input_problems where input_table = 'custom_features'")) == 1
    assert_success(run_cli("export", tmp_path / "export", "--warehouse", built.warehouse))
    assert_success(run_cli("report", "--warehouse", built.warehouse, "--out", tmp_path / "report.html"))
    marts = {path.stem: pd.read_parquet(path) for path in (tmp_path / "export").iterdir()}
    assert set(marts["custom_features"]["task"]) == set(TASKS) - {"landing"}
    assert "custom_features" not in set(marts["input_problems"]["input_table"])
    texts = [rows.astype(str).drop_duplicates().to_csv() for rows in marts.values()]
    assert not any(CAPTAIN_MARKER in text for text in [*texts, (tmp_path / "report.html").read_text()])


def test_a_watch_applies_a_new_value_and_accepts_an_unseen_category_and_a_missing_number(built):
    entry = get_open_entry(built)
    path, live = built.data_dir / "turnaround_history.csv", built.warehouse.with_name("aeromart-live.duckdb")

    def read_delays(warehouse):
        sql = "select flight_id, predicted_delay_min from marts.flight_outlook where is_open order by flight_id"
        return query(warehouse, sql).set_index("flight_id")["predicted_delay_min"]

    earlier, later = (entry["issued_at"] + pd.Timedelta(minutes=minutes) for minutes in (-30, 30))
    other_id = read_delays(built.warehouse).dropna().index.drop(entry["flight_id"])[0]
    with start_watch(built.data_dir, built.warehouse) as watch:
        watch.refresh_once()
        pd.testing.assert_series_equal(read_delays(live), read_delays(built.warehouse))
        rows = [
            (entry["flight_id"], earlier, "Z9", 190),
            (entry["flight_id"], later, "A1", 0),
            (other_id, earlier, 7, "x"),
        ]
        pd.DataFrame(rows).to_csv(path, mode="a", header=False, index=False)
        watch.refresh_once()
    assert read_delays(live)[entry["flight_id"]] > read_delays(built.warehouse)[entry["flight_id"]] + 5
    assert read_delays(live).count() == read_delays(built.warehouse).count()
    pending = PendingLogFiles(built.warehouse).read().to_pandas()
    logged = pending[(pending["task"] == "delay") & (pending["flight_id"] == entry["flight_id"])]
    assert json.loads(logged["features"].item()).items() >= {"stand": "Z9", "bags": 190}.items()


def test_a_column_of_the_flights_file_becomes_a_feature(tmp_path):
    flights = {"flight_id": ["A", "B"], "origin": "HKG", "is_cargo": [True, False]}
    write_tables(tmp_path, flights=flights | {"scheduled_departure_at": pd.Timestamp("2025-01-01", tz="UTC")})
    (tmp_path / "aeromart.yml").write_text(CARGO_BLOCK)
    warehouse = Warehouse().run(tmp_path, "stg_custom_feature_states")
    states = warehouse.frame("from staging.stg_custom_feature_states where task = 'delay' order by flight_id")
    assert list(states["custom_features"]) == ['{"is_cargo":true}', '{"is_cargo":false}']
