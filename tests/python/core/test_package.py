"""aeromart as a package in a user's own dbt project."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from aeromart.project import PROJECT_DIR
from harness import assert_success, query, run_cli

#: The last five have not left.
HOURLY_FLIGHTS = """
select 'X' || n as flight_id, 'JFK' as origin, 'BOS' as destination, 'mine' as note,
    timestamptz '2024-03-01 00:00:00+00' + interval (n) hour as scheduled_departure_at,
    if(n < 395, scheduled_departure_at + interval (n % 7) minute, null) as departed_at
from range(400) as numbers (n)
"""
#: 30 daily flights under one ID. The first is repeated, and the second lands before it departs.
FLIGHTS = """
select 'UA1' as flight_id, 'JFK' as origin, 'BOS' as destination, 'F-OHMI' as tail_number,
    timestamptz '2024-03-01 10:00:00+00' + interval (day_index) day as scheduled_departure_at,
    scheduled_departure_at as departed_at,
    departed_at + interval (if(day_index = 1, -1, 1)) hour as landed_at
from (select unnest([0] || range(30)) as day_index)
"""
TRACKS = """
select 'ua1' as flight_id, timestamptz '2024-03-03 10:30:00+00' + interval (if(n = 0, 3650, 0)) day as recorded_at,
    41 as latitude, -72 as longitude, 1000 * n as altitude_ft
from range(12) as numbers (n)
"""
#: It ends weeks before the flights, so the feed check is bad.
WEATHER = "select 'JFK' as airport, timestamptz '2024-03-01 00:00:00+00' as observed_at, 4 as temperature_c"
#: No task lists `crew`.
TURNAROUNDS = """
select 'x' || n as flight_id, n % 3 = 0 as is_cargo, 'it''s "' || n % 2 || '"' as "Stand", 'Smith' as crew,
    80 + n % 11 as "order"
from range(400) as numbers (n)
"""
CONFLICTING_FLIGHTS = "select 'X' || n % 4 as flight_id, 5000 + n as trip_fuel_kg from range(12) as numbers (n)"


@pytest.fixture
def build_package(tmp_path):
    """Runs `dbt build` in a user's project. Each keyword argument is the SQL of a model that replaces that input."""
    (tmp_path / "dbt_packages").mkdir()
    (tmp_path / "dbt_packages" / "aeromart").symlink_to(PROJECT_DIR)
    (tmp_path / "packages.yml").write_text(json.dumps({"packages": [{"local": str(PROJECT_DIR)}]}))
    (tmp_path / "models").mkdir()
    settings = {"TimeZone": "UTC", "preserve_insertion_order": False}
    output = {"type": "duckdb", "path": "user.duckdb", "threads": 2, "settings": settings}
    (tmp_path / "profiles.yml").write_text(json.dumps({"user": {"target": "dev", "outputs": {"dev": output}}}))

    def build(selection, configuration=(), prefix="my_", **models):
        for table, sql in models.items():
            (tmp_path / "models" / f"{prefix}{table}.sql").write_text(sql)
        project = {
            "name": "user",
            "profile": "user",
            "flags": {"send_anonymous_usage_stats": False},
            "vars": {"aeromart_inputs": {table: f"{prefix}{table}" for table in models}},
        }
        (tmp_path / "dbt_project.yml").write_text(json.dumps(project | dict(configuration)))
        command = [Path(sys.executable).with_name("dbt"), "build", "--exclude-resource-type", "unit_test"]
        return subprocess.run([*command, "--select", *selection], cwd=tmp_path, capture_output=True, text=True)

    return build


def test_a_package_builds_no_demo_by_default_and_reads_the_data_directory(build_package, tmp_path):
    assert "aeromart has no input" in build_package(["input_files"]).stdout
    (tmp_path / "exports").mkdir()
    (tmp_path / "exports" / "flights.csv").write_text("flight_id,origin\nMINE,JFK\n")
    text = '{{ 1 / 0 }} {% it\'s \\ "é" #}'
    settings = {"tables": {"flights": {"columns": {"delay_code": {"constant": text}, "airline": {"constant": "NO"}}}}}
    assert_success(build_package(["input_files"], {"vars": {"data_dir": "exports", "aeromart_settings": settings}}))
    flights = query(tmp_path / "user.duckdb", "select flight_id, delay_code, airline from inputs.flights")
    assert flights.to_numpy().tolist() == [["MINE", text, "NO"]]


def test_a_users_models_and_variables_give_forecasts_that_every_command_reads(build_package, tmp_path):
    hook = "create or replace table marts.copied as from {{ this }}"
    configuration = {
        "models": {"aeromart": {"marts": {"delay": {"delay_predictions": {"+post-hook": hook}}}}},
        "vars": {
            "aeromart_inputs": {name: f"stg_{name}" for name in ("flights", "weather", "custom_features")},
            "aeromart_settings": {
                "is_simulated": True,
                "delay": {"horizon_min": 45, "custom_features": ["is_cargo", "stand", "order"]},
            },
        },
    }
    # The user's models have the names of aeromart's.
    models = {"flights": HOURLY_FLIGHTS, "weather": WEATHER, "custom_features": TURNAROUNDS}
    process = build_package(["fqn:*"], configuration, prefix="stg_", **models)
    assert re.search(r"WARN \d+ .*has_no_bad_check", assert_success(process))
    warehouse = tmp_path / "user.duckdb"
    copied = query(warehouse, "from marts.copied")
    assert (len(copied), copied["predicted_delay_min"].count()) == (400, 400)
    assert set((copied["scheduled_departure_at"] - copied["cutoff_at"]).dt.total_seconds()) == {45 * 60}
    assert set(query(warehouse, "from marts.flights")["origin"]) == {"KJFK"}
    counts = query(warehouse, "select input_table, input_rows from marts.build_info where input_rows > 0")
    assert dict(counts.to_numpy()) == {"flights": 400, "weather": 1}
    assert len(query(warehouse, "from marts.prediction_log where task = 'delay'")) == 5
    custom = query(warehouse, "select feature, value from staging.stg_custom_features where flight_id = 'X399'")
    assert dict(custom.to_numpy()) == {"is_cargo": "true", "stand": 'it\'s "1"', "order": "83"}
    assert {"is_cargo", "stand", "order"} <= set(query(warehouse, "from marts.feature_importance")["feature"])

    def run_command(*arguments):
        return run_cli(*arguments, "--warehouse", warehouse, cwd=tmp_path)

    built_bytes = warehouse.read_bytes()
    assert_success(run_command("board"))
    page = (tmp_path / "user-board.html").read_text(encoding="utf-8")
    board = json.loads(re.search(r'type="application/json"[^>]*>(.*?)</script>', page, re.S)[1])
    assert {"X395", "X399"} <= {flight["name"] for flight in board["flights"] if "predicted_delay_min" in flight}
    assert (board["is_simulated"], board["live"]["stale_after_s"]) == (True, 600)
    assert "is not an aeromart board" in run_command("board", "--out", warehouse).stderr
    assert "Delay: live" in assert_success(run_command("explain", "X399"))
    assert_success(run_command("report"))
    assert "400 flights" in (tmp_path / "user.html").read_text(encoding="utf-8")
    assert_success(run_command("export", "exported"))
    exported = {path.stem for path in (tmp_path / "exported").iterdir()}
    assert exported & {"flight_outlook", "copied", "stg_flights"} == {"flight_outlook"}
    assert "run `aeromart board`" in run_command("watch", "models", "--once").stderr
    assert warehouse.read_bytes() == built_bytes


def test_flights_builds_alone_in_a_new_warehouse_and_the_rules_apply_to_a_users_models(build_package, tmp_path):
    selection = ["+flights", "+stg_tracks", "+input_problems", "+input_tables"]
    assert_success(build_package(selection, flights=FLIGHTS, tracks=TRACKS))

    def fetch_rows(sql):
        return query(tmp_path / "user.duckdb", sql).to_numpy().tolist()

    assert fetch_rows("select count(*), min(flight_id), count(landed_at) from staging.stg_flights") == [
        [30, "20240301-UA1", 29]
    ]
    assert fetch_rows("select flight_id, count(*) from staging.stg_tracks group by 1") == [["20240303-UA1", 11]]
    assert fetch_rows("select source_file, column_name, refused from marts.input_problems order by all") == [
        ["my_flights", "flight_id", "row"],
        ["my_flights", "landed_at", "value"],
        ["my_tracks", "recorded_at", "row"],
    ]
    counts = (
        "select rows_read, rows_kept, rows_refused from marts.input_tables where rows_read > 0 order by input_table"
    )
    assert fetch_rows(counts) == [[31, 30, 1], [12, 11, 1]]


def test_a_users_model_with_many_conflicts_stops_the_build(build_package):
    process = build_package(["+stg_flights"], flights=CONFLICTING_FLIGHTS)
    assert process.returncode == 1
    assert "8 of 12 rows of flights were rejected. The first is in my_flights" in process.stdout
    assert "SKIP relation staging.stg_flights" in process.stdout
