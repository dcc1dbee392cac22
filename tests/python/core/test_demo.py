import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from aeromart.demo import write_demo
from aeromart.tasks import TASKS
from aeromart_ml.errors import UserError
from aeromart_ml.task import load_task
from harness import assert_success, compile_graph, query, run_cli, run_dbt


def test_the_demo_trains_every_method_of_every_task_and_has_live_flights(demo_warehouse):
    splits = query(demo_warehouse, "select distinct task, method, split from marts.method_predictions")
    for split in ("train", "validation", "test", "live"):
        assert len(splits[splits["split"] == split]) == sum(len(load_task(task).methods) for task in TASKS) == 14, split


def test_the_summary_is_short_and_states_that_the_data_are_simulated(demo_warehouse):
    output = (demo_warehouse.parent / "output.txt").read_text()
    assert "simulated" in output
    assert output.count("(serves)") == len(TASKS)
    assert len(output.splitlines()) < 45


def test_plain_dbt_build_gives_the_same_predictions_and_passes_its_unit_tests(demo_warehouse, tmp_path):
    assert_success(run_dbt("build", warehouse=tmp_path / "plain.duckdb"))
    predictions = "from marts.method_predictions order by task, method, flight_id"
    pd.testing.assert_frame_equal(query(tmp_path / "plain.duckdb", predictions), query(demo_warehouse, predictions))
    # The demo's data end long before the current time, so its sources are stale.
    assert "WARN freshness of feeds.flights" in assert_success(
        run_dbt("source", "freshness", warehouse=tmp_path / "plain.duckdb")
    )


def test_the_demo_never_overwrites_a_users_directory(tmp_path):
    (tmp_path / "flights.parquet").write_text("mine")
    with pytest.raises(UserError, match="did not write"):
        write_demo(tmp_path)
    assert (tmp_path / "flights.parquet").read_text() == "mine"


def test_every_mart_can_be_read_and_has_a_comment_on_every_column(demo_warehouse):
    columns = query(demo_warehouse, "from duckdb_columns() where schema_name = 'marts'")
    assert columns["table_name"].nunique() > 25
    assert columns.loc[columns["comment"].fillna("") == "", "column_name"].tolist() == []
    for view in query(demo_warehouse, "from duckdb_views() where schema_name = 'marts'")["view_name"]:
        assert len(query(demo_warehouse, f"from marts.{view} limit 1")) == 1


def test_the_file_is_in_the_format_of_duckdb_1_0(demo_warehouse):
    with demo_warehouse.open("rb") as file:
        header = file.read(20)
    assert (header[8:12], int.from_bytes(header[12:20], "little")) == (b"DUCK", 64)


def test_raw_samples_are_not_stored_in_the_warehouse_and_can_still_be_queried(demo_warehouse):
    stored = query(demo_warehouse, "from duckdb_columns() semi join duckdb_tables() using (table_oid)")
    # The batches have one row for each file, aircraft and period.
    assert set(stored.query("column_name == 'recorded_at'")["table_name"]) == {"tracks_batches", "recorder_batches"}
    assert len(query(demo_warehouse, "from staging.stg_tracks limit 5")) == 5


@pytest.mark.parametrize("task", TASKS)
def test_every_flight_of_a_task_is_in_the_spine_and_has_one_prediction(demo_warehouse, task):
    features, predictions, spine = (
        query(demo_warehouse, f"from marts.{mart}") for mart in (f"{task}_features", f"{task}_predictions", "flights")
    )
    assert sorted(features["flight_id"]) == sorted(predictions["flight_id"])
    assert set(features["flight_id"]) <= set(spine["flight_id"])
    assert predictions["model_id"].notna().all()


def test_sql_metrics_agree_with_scikit_learn(demo_warehouse):
    predictions = query(demo_warehouse, "from marts.method_predictions where split = 'test'")
    stored = query(demo_warehouse, "from marts.model_metrics where split = 'test' and segment_kind = 'all'")
    stored = stored.set_index(["task", "method", "metric"])["value"]
    metric_count = 0
    for (task, method), rows in predictions.groupby(["task", "method"]):
        expected = {}
        if rows["predicted"].notna().all():
            mean = rows["expected"].fillna(rows["predicted"])
            expected["mae"] = metrics.mean_absolute_error(rows["actual"], rows["predicted"])
            expected["mse"] = metrics.mean_squared_error(rows["actual"], mean)
            expected["rmse"] = metrics.root_mean_squared_error(rows["actual"], mean)
            expected["r2"] = metrics.r2_score(rows["actual"], mean)
        if rows["probability"].notna().all():
            expected["auc"] = metrics.roc_auc_score(rows["actual_event"].astype(bool), rows["probability"])
            expected["brier"] = metrics.brier_score_loss(rows["actual_event"].astype(bool), rows["probability"])
        if rows["lower"].notna().all():
            expected["interval_coverage_pct"] = 100 * rows["actual"].between(rows["lower"], rows["upper"]).mean()
        for metric, value in expected.items():
            assert stored[task, method, metric] == pytest.approx(value, rel=1e-9, abs=1e-9), (task, method, metric)
        metric_count += len(expected)
    assert metric_count > 55


def test_the_demo_serves_the_aeromart_method_for_every_task(demo_warehouse):
    assert set(query(demo_warehouse, "from marts.task_status")["serving_method"]) == {"aeromart"}


@pytest.fixture(scope="module")
def audits(demo_warehouse):
    return {
        node.name: query(demo_warehouse, node.code)
        for node in compile_graph().nodes.values()
        if node.resource_type == "analysis"
    }


def test_every_audit_query_runs_and_returns_rows(audits):
    assert len(audits) >= 4
    assert [name for name, rows in audits.items() if rows.empty] == []


def test_the_audits_confirm_metrics_splits_and_explanations(audits):
    errors = audits["recompute_test_error"]
    assert np.allclose(errors["recomputed_mae"], errors["published_mae"])
    models = audits["models_saw_no_held_out_outcome"]
    assert (models["last_outcome_learnt_at"] <= models["first_cutoff_scored_at"]).all()
    sums = audits["explanations_add_up"]
    assert sorted(sums["task"]) == sorted(TASKS)
    assert sums["largest_gap"].max() < 0.05


def test_explain_shows_predictions_reasons_and_the_age_of_facts(demo_warehouse):
    test_flights_query = "select flight_id from marts.method_predictions where split = 'test' and is_serving"
    flight = query(demo_warehouse, f"{test_flights_query} group by 1 having count(*) = {len(TASKS)} order by 1")[
        "flight_id"
    ][0]
    output = assert_success(run_cli("explain", flight, "--warehouse", demo_warehouse))
    assert all(f"{task.capitalize()}: test" in output for task in TASKS)
    assert output.count("main reasons") == len(TASKS)
    assert "Simulated" in output
    assert "never a reason to load less" in " ".join(output.split())
    assert any(" min " in line and line.rstrip().endswith("_at") for line in output.splitlines())


def test_explain_shows_what_was_issued_for_a_live_flight(demo_warehouse):
    flight = query(demo_warehouse, "select min(flight_id) as id from marts.prediction_log where task = 'fuel'")["id"][0]
    assert (
        "advised_extra_fuel_kg"
        in assert_success(run_cli("explain", flight, "--warehouse", demo_warehouse)).split("Issued")[1]
    )


def test_characters_outside_the_output_encoding_are_escaped(tmp_path):
    (tmp_path / "flights.csv").write_text("flight_id,Größe\nA1,2\n", encoding="utf-8")
    assert "ignored: Gr\\xf6" in assert_success(run_cli("check", tmp_path, PYTHONIOENCODING="ascii"))


def test_explain_suggests_the_nearest_flight_and_does_not_interpret_the_id_as_sql(demo_warehouse):
    result = run_cli("explain", "sim101-d01'; --", "--warehouse", demo_warehouse)
    assert result.returncode == 1
    assert "SIM101-D01" in result.stderr
    assert "Traceback" not in result.stderr
