import json
import shutil
from pathlib import Path

import pandas as pd

from aeromart.tasks import TASKS
from harness import Warehouse, assert_success, query, run_cli, run_dbt, write_tables

LOG_ENTRIES = """
    select * exclude (is_latest, actual, actual_event, actual_known_at, exclusion_reason) from marts.prediction_log
    order by issued_at, revision, task, flight_id"""
MODELS = "from marts.models order by model_id"


def test_the_log_grows_only_by_what_is_new_and_outlives_full_refresh_and_empty(airline):
    first, models = query(airline.warehouse, LOG_ENTRIES), query(airline.warehouse, MODELS)
    assert set(first["task"]) == {"fuel", "delay", "arrival_delay"}
    assert json.loads(first.query("task == 'fuel'")["features"].iloc[0])["planned_trip_fuel_kg"] > 0

    corrected = first.query("task == 'fuel'")["flight_id"].iloc[-1]
    plans = pd.read_parquet(airline.data / "flight_plans.parquet")
    plans.loc[plans["flight_id"] == corrected, "planned_trip_fuel_kg"] += 150
    write_tables(airline.data, flight_plans=plans)
    assert "fuel: kept" in assert_success(
        run_cli("build", "data", "--as-of", airline.first_as_of, "--full-refresh", cwd=airline.directory)
    )
    log = query(airline.warehouse, LOG_ENTRIES)
    pd.testing.assert_frame_equal(log.iloc[: len(first)], first)
    assert log.iloc[len(first) :][["task", "flight_id", "revision"]].to_numpy().tolist() == [["fuel", corrected, 2]]
    pd.testing.assert_frame_equal(query(airline.warehouse, MODELS), models)

    variables = json.dumps({"data_dir": str(airline.data), "as_of": airline.first_as_of})
    assert_success(run_dbt("run", "--empty", "--full-refresh", "--vars", variables, warehouse=airline.warehouse))
    pd.testing.assert_frame_equal(query(airline.warehouse, LOG_ENTRIES), log)
    pd.testing.assert_frame_equal(query(airline.warehouse, MODELS), models)


def test_the_summary_warns_of_live_flights_without_a_forecast_and_only_counts_overlap(quick_build):
    changes = """update marts.task_status set unforecast_flights = 12, unforecast_reason = 'Why.' where task = 'fuel';
        update marts.input_tables set rows_overlapping = 1234 where input_table = 'flights'"""
    lines = assert_success(quick_build(during=f"copy.execute({changes!r})")).splitlines()
    assert "Warning: fuel: 12 live flights have no forecast. Why." in lines
    (overlap,) = (line for line in lines if "1,234" in line)
    assert overlap.startswith("flights: ")


def test_a_build_with_unchanged_inputs_skips_dbt_and_gives_the_same_marts(airline):
    def build_and_read_marts():
        process = run_cli("build", "data", "--as-of", "2025-03-13T08:10", cwd=airline.directory)
        assert_success(process)
        names = query(airline.warehouse, "from information_schema.tables where table_schema = 'marts'")["table_name"]
        marts = {name: query(airline.warehouse, f"from marts.{name} order by all") for name in names}
        return "input_files" in process.stderr, marts | {"task_status": marts["task_status"].drop(columns="reason")}

    has_run_dbt, trained = build_and_read_marts()
    assert has_run_dbt and "trained" in set(trained["task_status"]["decision"])
    has_run_dbt, skipped = build_and_read_marts()
    assert not has_run_dbt
    Path(f"{airline.warehouse}.work").unlink()
    has_run_dbt, rebuilt = build_and_read_marts()
    assert has_run_dbt
    for name, expected in rebuilt.items():
        pd.testing.assert_frame_equal(skipped[name], expected, obj=name)


def test_only_on_a_new_warehouse_leaves_the_other_marts_empty(airline):
    airline.warehouse.unlink()
    assert_success(run_cli(*airline.next_build, "--only", "delay"))
    assert query(airline.warehouse, "from marts.fuel_features").empty
    assert "--only" in query(airline.warehouse, "from marts.task_status where task = 'fuel'")["reason"].item()
    assert set(query(airline.warehouse, "from marts.task_status where is_trained")["task"]) == {
        "delay",
        "arrival_delay",
    }


def test_only_leaves_the_other_tasks_unchanged_after_restoring_just_the_warehouse_file(airline):
    delay_metrics = "from marts.model_metrics where task = 'delay' order by all"
    expected = query(airline.warehouse, delay_metrics)
    shutil.rmtree(f"{airline.warehouse}.build")
    Path(f"{airline.warehouse}.work").unlink()
    output = assert_success(run_cli(*airline.next_build, "--only", "fuel"))
    assert "Left as they were by --only: delay, arrival_delay, arrival, landing." in output
    pd.testing.assert_frame_equal(query(airline.warehouse, delay_metrics), expected)


def test_daily_builds_that_retrain_end_with_the_features_of_one_build(airline):
    assert "delay: kept" in assert_success(run_cli(*airline.next_build))
    as_of = "2025-03-13T08:10"
    assert "outcomes are new since" in assert_success(run_cli(*airline.next_build[:-1], as_of))
    marts = [f"{task}_features" for task in TASKS]
    expected = Warehouse().run(airline.data, *marts, as_of=as_of)
    for mart in marts:
        all_rows = f"from marts.{mart} order by flight_id"
        pd.testing.assert_frame_equal(query(airline.warehouse, all_rows), expected.frame(all_rows))


def test_a_broken_feed_shows_as_drift_and_a_shift_in_outcomes_as_bad_health(demo_files, tmp_path):
    flights, weather = (pd.read_parquet(demo_files / f"{name}.parquet") for name in ("flights", "weather"))
    for time in ("departed_at", "takeoff_at", "landed_at", "arrived_at"):
        flights.loc[flights["scheduled_departure_at"] >= "2025-03-29", time] += pd.Timedelta(minutes=90)
    write_tables(tmp_path, flights=flights, weather=weather[weather["observed_at"] < "2025-03-23"])
    built = Warehouse().run(tmp_path, "model_health", test_from="2025-03-29")
    assert built.value("select min(recent_known_pct) from marts.feature_drift where is_drifted") == 0
    drifted = set(built.frame("from marts.feature_drift where is_drifted and recent_known_pct > 0")["feature"])
    assert drifted and not drifted & {"local_hour", "distance_nm"}
    bad_checks = built.frame("from marts.model_health where check_name = 'replay_coverage' and is_bad")
    assert set(bad_checks["task"]) == {"delay", "arrival_delay"}
