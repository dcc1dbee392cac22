"""`aeromart check`, and the settings that it drafts."""

import subprocess
import sys
from importlib import import_module

import pytest

from aeromart.inputs.check import TASK_REQUIREMENTS, check_directory
from aeromart.warehouse.user_cache import get_cache_path
from aeromart_ml.errors import UserError
from harness import compile_graph, run_cli
from loading import Inputs, utc, write

EXPORTS = {
    "Ops March.csv": "Date;Carrier;Flt No;Reg;From;To;STD;ATD;Burn (lb);Captain\n"
    "14/03/2024;AF;0881;F-OHMI;CDG;JFK;23:50;00:10;1000,0;Someone\n",
    "ofp.csv": "Date,Flight,ADEP,Trip fuel,Pax\n2024-03-14,AF881,LFPG,450,100\n",
    "lunch.csv": "dish,price\nsoup,4\n",
}


def test_check_reports_what_is_read_ignored_rejected_and_supported(tmp_path, capsys):
    rows = [f"F{n},2024-03-04 10:00,2024-03-04 10:05,{'x' if n == 7 else 5000},Someone" for n in range(400)]
    files = {
        "flights.csv": "\n".join(["Flight ID,scheduled_departure_at,departed_at,trip_fuel_kg,Captain", *rows]),
        "flight_plans.csv": "flight_id,planned_trip_fuel_kg\nF1,5000\nG1,5000\n",
        "wether.csv": "x",
        "terminal_areas.csv": "airport\n*\nSFO\nKSFO.\n",
    }
    check_directory(write(tmp_path, files))
    output = " ".join(capsys.readouterr().out.split())
    for part in (
        "flights: 400 rows read, 400 kept, 0 rejected",
        "Flight ID (flight_id)",
        "ignored: Captain",
        "no position or time zone: KSFO.. ",
        "matches: 50.0% of its rows",
        "wether.csv: Not read. If it holds weather",
        "1 value flights.csv, line 9 trip_fuel_kg x It is not a number.",
        "fuel too few to train",
        "delay yes 400",
        "arrival no 0",
    ):
        assert part in output


def test_check_fails_with_the_error_of_every_table(tmp_path):
    workbook = (write(tmp_path, {"tracks.xlsx": {"Sheet": [["a"]]}}) / "tracks.xlsx").read_bytes()
    files = {"flights.csv": "leg\n1\n", "weather.csv": "airport\nJFK\n", "flights/_14.csv": "flight_id\nA\n"}
    process = run_cli("check", write(tmp_path, {**files, "tracks.xlsx": workbook[:60] + bytes(40) + workbook[100:]}))
    assert (
        "tracks.xlsx cannot be read as a workbook" in process.stderr and "flights/_14.csv: Not read" in process.stdout
    )
    assert process.returncode == 1 and "Traceback" not in process.stderr
    assert (
        "flights.csv has no column flight_id" in process.stderr
        and "weather.csv has no column observed_at" in process.stderr
    )


def test_check_compiles_on_its_first_run_and_reports_loader_and_rule_errors_together(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    rows = [f"UA{n % 4},{5000 + n}" for n in range(12)]
    files = {"flights.csv": "\n".join(["flight_id,trip_fuel_kg", *rows]), "weather.csv": "airport\nJFK\n"}
    process = run_cli("check", write(tmp_path / "data", files))
    assert process.returncode == 1
    assert "weather.csv has no column observed_at" in process.stderr
    assert "8 of 12 rows of flights were rejected" in process.stderr
    assert get_cache_path("graph").exists()


def test_check_with_a_cached_graph_imports_neither_dbt_nor_the_ml_libraries(tmp_path):
    compile_graph()
    script = (
        "import sys; from aeromart.cli.app import app; app(['check', sys.argv[1]], standalone_mode=False); "
        "print('heavy:', sorted({'dbt', 'xgboost', 'sklearn'} & set(sys.modules)))"
    )
    directory = write(tmp_path, {"flights.csv": "flight_id\nA\n"})
    assert "heavy: []" in subprocess.check_output([sys.executable, "-c", script, directory], text=True)


@pytest.mark.parametrize("task", TASK_REQUIREMENTS)
def test_check_asks_for_as_many_flights_as_training_does(task):
    assert TASK_REQUIREMENTS[task][2] == import_module(f"aeromart_ml.{task}.task").TASK.min_training_flights


def test_drafted_settings_load_and_join_two_typical_exports(tmp_path):
    check_directory(write(tmp_path, EXPORTS), write_settings=True)
    names = "flight_id, tail_number, departed_at, round(trip_fuel_kg), planned_trip_fuel_kg"
    assert Inputs(tmp_path).rows(f"select {names} from inputs.flights join inputs.flight_plans using (flight_id)") == [
        ("20240314-AF881-LFPG", "F-OHMI", utc("2024-03-15 00:10"), 454, 450)
    ]
    assert 'No table fits "lunch.csv"' in (tmp_path / "aeromart.yml").read_text()


def test_a_draft_has_a_feed_for_each_kind_of_file_and_matches_the_next_day(tmp_path):
    def make_exports(day):
        return {
            f"ops_202403{day}_0200.csv": f"Date,Flight,Dep,STD,ATD\n2024-03-{day},AF1,CDG,10:00,10:05\n",
            f"ops_a_2024-03-{day}.csv": f"Date,Flight,Dep,Sent,ETD\n2024-03-{day},AF1,CDG,2024-03-{day} 08:00,10:20\n",
        }

    check_directory(write(tmp_path, make_exports(14) | make_exports(15)), write_settings=True)
    inputs = Inputs(tmp_path, make_exports(16))
    assert inputs.rows("select count(distinct feed), count(distinct flight_id), count(*) from inputs.flights") == [
        (2, 3, 6)
    ]
    assert max(filter(None, inputs.get_column("estimated_departure_at"))) == utc("2024-03-16 10:20")
    assert inputs.problems() == []


def test_a_draft_is_valid_whatever_the_headers_and_never_replaces_settings(tmp_path):
    check_directory(write(tmp_path, {"flights.csv": 'flight_id,"a\n: b #",\x85{{ c }}\nA,1,2\n'}), write_settings=True)
    drafted = (tmp_path / "aeromart.yml").read_bytes()
    with pytest.raises(UserError, match="exists"):
        check_directory(tmp_path, write_settings=True)
    assert (tmp_path / "aeromart.yml").read_bytes() == drafted
