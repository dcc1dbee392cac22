"""One warehouse goes through a watch, a replay, a step forward and corrections. Its log must hold what was shown."""

import json
import shutil
from types import SimpleNamespace

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

from aeromart.formatting import format_value
from harness import assert_success, query, run_cli, write_tables

WATCHED_AT, REPLAYED_AT = pd.Timestamp("2025-03-12T07:00Z"), "2025-03-05T06:00"
CORRECTED_ID, REUSED_ID = "SIM103-D10", "SIM231-D10"
ENTRY_KEY = ["task", "flight_id", "logged_at"]


def build_and_read(airline, *options):
    output = assert_success(run_cli("build", "data", *options, cwd=airline.directory))
    return read_state(airline, output)


def read_state(airline, output=""):
    return SimpleNamespace(
        output=output,
        log=query(airline.warehouse, "from marts.prediction_log order by logged_at, task, flight_id"),
        stored_entries=query(airline.warehouse, "from ml.issued_predictions order by logged_at, task, flight_id"),
        models=query(airline.warehouse, "from marts.models order by model_id"),
        now_at=query(airline.warehouse, "from marts.build_info")["now_at"].max(),
    )


def run_watch(airline, flights, plans):
    """Returns the pending entries of one refresh. Half of them are moved to a file named as in release 0.2.0."""
    known = {
        "flights": flights[flights["updated_at"] <= WATCHED_AT],
        "flight_plans": plans[plans["planned_at"] <= WATCHED_AT],
    }
    assert_success(
        run_cli("watch", write_tables(airline.directory / "earlier", **known), "--once", cwd=airline.directory)
    )
    (file,) = airline.directory.glob("*.issued/*.parquet")
    entries = pq.read_table(file)
    pq.write_table(entries[: len(entries) // 2], file.with_name("1.parquet"))
    pq.write_table(entries[len(entries) // 2 :], file)
    return entries.to_pandas()


def write_corrections(airline, flights, plans):
    """Moves both cut-offs of CORRECTED_ID and corrects its outcomes, and schedules REUSED_ID on the next day too."""
    is_corrected = flights["flight_id"] == CORRECTED_ID
    flights.loc[is_corrected, "departed_at"] += pd.Timedelta(minutes=4)
    flights.loc[is_corrected, "trip_fuel_kg"] += 60
    plans.loc[plans["flight_id"] == CORRECTED_ID, "planned_at"] -= pd.Timedelta(minutes=20)
    plans.loc[plans["flight_id"] == CORRECTED_ID, "planned_trip_fuel_kg"] += 130
    next_leg = flights[flights["flight_id"] == REUSED_ID].head(1)
    next_leg[["scheduled_departure_at", "scheduled_arrival_at"]] += pd.Timedelta(days=1)
    write_tables(airline.data, flights=pd.concat([flights, next_leg]), flight_plans=plans)
    (airline.data / "aeromart.yml").write_text("delay: {horizon_min: 90}\n")


@pytest.fixture(scope="module")
def history(copy_airline, tmp_path_factory):
    airline = copy_airline(tmp_path_factory.mktemp("history"))
    flights, plans = (pd.read_parquet(airline.data / f"{name}.parquet") for name in ("flights", "flight_plans"))
    history = SimpleNamespace(airline=airline, first=read_state(airline), pending=run_watch(airline, flights, plans))
    history.replayed = build_and_read(airline, "--as-of", REPLAYED_AT)
    history.advanced = build_and_read(airline, "--as-of", airline.next_build[-1])
    write_corrections(airline, flights, plans)
    history.corrected = build_and_read(airline)
    return history


def test_pending_entries_with_and_without_an_id_enter_their_own_warehouse_once(history):
    assert len(history.pending) > 10
    for state in (history.replayed, history.advanced):
        assert len(state.log.merge(history.pending[ENTRY_KEY])) == len(history.pending)
        assert "another warehouse" not in state.output


def test_pending_entries_of_a_deleted_warehouse_are_set_aside_and_reported(history, airline):
    pending_directory = airline.directory / "aeromart.duckdb.issued"
    shutil.copytree(history.airline.directory / pending_directory.name, pending_directory)
    contents = {file.name: file.read_bytes() for file in pending_directory.glob("*.parquet")}
    airline.warehouse.unlink()
    rebuilt = build_and_read(airline, "--as-of", airline.first_as_of, "--only", "delay")

    assert set(history.pending.query("task == 'delay'")["model_id"]) <= set(rebuilt.models["model_id"])
    assert set(rebuilt.log["issued_at"]) == {rebuilt.now_at}
    assert "in 2 file(s). They were not logged" in rebuilt.output
    assert {file.name: file.read_bytes() for file in (pending_directory / "set-aside").iterdir()} == contents
    assert not list(pending_directory.glob("*.parquet"))


def test_a_replay_builds_the_earlier_marts_but_replaces_no_model_and_logs_nothing(history):
    assert history.replayed.now_at == pd.Timestamp(REPLAYED_AT, tz="UTC")
    pd.testing.assert_frame_equal(history.replayed.models, history.first.models)
    assert len(history.replayed.log) == len(history.first.log) + len(history.pending)
    assert history.replayed.log["exclusion_reason"].isna().all()
    assert "Warning: --as-of is before 2025-03-12 06:00 UTC" in history.replayed.output


def test_a_step_forward_after_a_replay_logs_again_and_does_not_retrain(history):
    pd.testing.assert_frame_equal(history.advanced.models, history.first.models)
    assert (history.advanced.log["issued_at"] == history.advanced.now_at).sum() > 20
    assert "--as-of is before" not in history.advanced.output


@pytest.mark.parametrize(("task", "correction"), [("delay", 4), ("fuel", 60)])
def test_a_corrected_outcome_reaches_the_log_after_its_cutoff_has_moved(history, task, correction):
    before, after = (
        state.log[(state.log["task"] == task) & (state.log["flight_id"] == CORRECTED_ID)]
        for state in (history.advanced, history.corrected)
    )
    current = query(history.airline.warehouse, f"from marts.{task}_predictions where flight_id = ?", CORRECTED_ID)
    assert current["cutoff_at"].item() not in set(before["cutoff_at"])
    assert after["actual"].unique().tolist() == [pytest.approx(before["actual"].iloc[0] + correction)]


def test_entries_follow_a_flight_whose_id_gains_a_date_and_no_stored_row_changes(history):
    entries = history.corrected.log[history.corrected.log["logged_flight_id"] == REUSED_ID]
    assert set(entries["task"]) == {"fuel", "delay", "arrival_delay"}
    assert set(entries["flight_id"]) == {f"20250312-{REUSED_ID}"}
    assert entries["actual"].notna().all()
    assert entries.groupby("task")["is_latest"].sum().tolist() == [1, 1, 1]
    stored = history.advanced.stored_entries
    pd.testing.assert_frame_equal(history.corrected.stored_entries.head(len(stored)), stored)
    assert f"'20250312-{REUSED_ID}'" in run_cli("explain", REUSED_ID, cwd=history.airline.directory).stderr


def get_issued_section(warehouse):
    output = assert_success(run_cli("explain", CORRECTED_ID, "--warehouse", warehouse))
    issued, recomputed = output.split("Recomputed by the last build")
    assert "Fuel: " in recomputed
    return " ".join(issued.split())


def test_explain_leads_with_the_last_entry_and_its_own_contributions(history):
    entries = history.corrected.log.query("is_latest").set_index(["flight_id", "task"]).loc[CORRECTED_ID]
    issued = get_issued_section(history.airline.warehouse)
    planned_kg = json.loads(entries.loc["fuel", "features"])["planned_trip_fuel_kg"]
    assert f"planned_trip_fuel_kg {format_value(planned_kg, 'kg')}" in issued
    assert format_value(planned_kg + 130, "kg") not in issued
    assert issued.count("main reasons") == 3
    assert f"Best estimate {format_value(entries.loc['fuel', 'predicted'], 'kg')}" in issued
    assert f"Mean forecast {format_value(entries.loc['delay', 'expected'], 'min')}" in issued
    # Fuel's best estimate has no calibration, so the entry's features and model reproduce it exactly.
    assert "Correction from finished flights" not in issued.split("Delay, as last issued")[0]


def test_explain_gives_an_entrys_features_after_its_model_file_is_pruned(history, tmp_path):
    warehouse = shutil.copy(history.airline.warehouse, tmp_path / "pruned.duckdb")
    with duckdb.connect(warehouse) as connection:
        connection.execute("update ml.fuel_registry set artifact = null")
    entry = history.corrected.log.query("is_latest").set_index(["flight_id", "task"]).loc[CORRECTED_ID, "fuel"]
    importance = "from marts.feature_importance where model_id = ? order by importance desc limit 1"
    feature = query(warehouse, importance, entry["model_id"])["feature"].item()
    assert f"{feature} {format_value(json.loads(entry['features'])[feature])}" in get_issued_section(warehouse)
