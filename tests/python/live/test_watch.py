"""A watch on a copy of the demo's warehouse, while the rest of its last day arrives."""

import json
import re
import shutil
import signal
import subprocess
import sys
from datetime import timedelta
from itertools import pairwise
from types import SimpleNamespace

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

from aeromart.demo import simulate
from aeromart.live.files import LIVE_MARTS
from aeromart.live.watch import Refresh, start_watch
from aeromart.warehouse import issued
from aeromart.warehouse.issued import PendingLogFiles
from aeromart_ml.errors import UserError
from harness import Warehouse, assert_success, query, run_cli
from log_tolerance import list_changed_columns

OPEN = "from marts.flight_outlook where is_open order by flight_id"
ENTRY = ["task", "flight_id", "issued_at", "logged_at", "predicted", "probability", "advised", "features"]
#: From the demo's end: a quiet minute, the second wave leaving, the second wave landing, and the evening.
STEPS_MIN = (1, 110, 330, 560)


@pytest.fixture(scope="module")
def simulation():
    return simulate()


def copy_demo(demo_warehouse, simulation, directory):
    simulation.write(directory / "data")
    shutil.copytree(f"{demo_warehouse}.build", directory / "demo.duckdb.build")
    return SimpleNamespace(
        data=directory / "data",
        warehouse=shutil.copy(demo_warehouse, directory / "demo.duckdb"),
        live=directory / "demo-live.duckdb",
        board=lambda: json.loads(re.search('board-data">([^<]*)', (directory / "demo-live.html").read_text())[1]),
    )


@pytest.fixture
def site(demo_warehouse, simulation, tmp_path):
    """Without tracks and recorder samples, which take half of a refresh's time."""
    site = copy_demo(demo_warehouse, simulation, tmp_path)
    for name in ("tracks", "recorder"):
        (site.data / f"{name}.parquet").unlink()
    return site


@pytest.fixture(scope="module")
def day(demo_warehouse, simulation, tmp_path_factory):
    """The replay, and then a real build under the running watch."""
    day = copy_demo(demo_warehouse, simulation, tmp_path_factory.mktemp("day"))
    builder = Warehouse(shutil.copy(demo_warehouse, day.warehouse.with_name("builder.duckdb")))
    as_of, day.live_and_built, day.logged = simulation.now, [], []
    with start_watch(day.data, day.warehouse) as watch:
        for minutes in STEPS_MIN:
            simulation.deliver_files(day.data, as_of, as_of := simulation.now + timedelta(minutes=minutes))
            day.logged.append(watch.refresh_once().logged_count)
            if minutes == 330:
                day.live_and_built.append((query(day.live, OPEN), builder.run(day.data, "flight_outlook").frame(OPEN)))
        shown, day.pending = query(day.live, OPEN), PendingLogFiles(day.warehouse).read().to_pandas()
        day.was_unwritten = day.warehouse.read_bytes() == demo_warehouse.read_bytes()
        assert_success(run_cli("build", day.data, "--warehouse", day.warehouse))
        day.live_and_built.append((shown, query(day.warehouse, OPEN)))
        day.logged_after_build = watch.refresh_once().logged_count
    return day


def test_each_live_forecast_equals_a_builds_on_the_same_files(day):
    for shown, built in day.live_and_built:
        pd.testing.assert_frame_equal(shown, built, check_like=True, check_dtype=False, rtol=1e-5, atol=1e-5)
    forecasts = day.live_and_built[0][0][["predicted_trip_fuel_kg", "late_probability", "predicted_landing_at"]]
    assert forecasts.count().min() >= 3
    assert day.was_unwritten


def test_all_that_was_issued_is_in_the_log_once_after_a_build(day):
    log = query(day.warehouse, "from marts.prediction_log")
    assert len(day.pending) == sum(day.logged) > 50
    assert len(day.pending[ENTRY].merge(log[ENTRY])) == len(day.pending)
    assert not log.duplicated(["task", "flight_id", "issued_at", "revision"]).any()
    assert (len(PendingLogFiles(day.warehouse).read()), day.logged_after_build) == (0, 0)
    assert query(day.warehouse, "from marts.issued_accuracy where task = 'delay'")["lead_time"].nunique() >= 4


def test_only_a_forecast_that_has_moved_enough_is_logged_again(day):
    assert day.logged[0] < len(day.live_and_built[0][0]) / 2
    delays = day.pending.query("task == 'delay'").sort_values("logged_at")
    pairs = [pair for _, texts in delays.groupby("flight_id")["prediction"] for pair in pairwise(texts)]
    assert len(pairs) > 10
    assert all(list_changed_columns("delay", *map(json.loads, pair)) for pair in pairs)


def test_the_live_file_has_the_warehouses_columns_and_comments_for_recent_flights_only(day):
    columns = "select table_name, column_name, data_type, comment from duckdb_columns() where schema_name = 'marts'"
    in_order = "order by table_name, column_index"
    live = query(day.live, f"{columns} {in_order}")
    assert live.equals(query(day.warehouse, f"{columns} and table_name in ? {in_order}", LIVE_MARTS))
    assert 108 <= len(query(day.live, "from marts.flight_outlook")) < 220
    assert query(day.live, "from marts.build_info where input_table = 'flights'")["input_rows"].item() > 1000
    assert int.from_bytes(day.live.read_bytes()[12:20], "little") == 64


def test_a_bad_file_is_named_and_bad_settings_leave_the_last_forecasts(site):
    with start_watch(site.data, site.warehouse) as watch:
        refreshes = watch.refresh_forever()
        good = next(refreshes).board["flights"]
        (site.data / "flights.parquet").write_bytes(b"PAR1 not a table PAR1")
        assert next(refreshes).board["flights"] == good
        assert [file["source_file"] for file in site.board()["skipped"]] == ["flights.parquet"]
        settings = (site.data / "aeromart.yml").read_text()
        (site.data / "aeromart.yml").write_text("tables: [\n")
        assert isinstance(next(refreshes), UserError)
        assert "not valid YAML" in site.board()["live"]["error"]
        assert site.board()["flights"] == good
        (site.data / "aeromart.yml").write_text(settings)
        assert isinstance(next(refreshes), Refresh)
        assert site.board()["live"]["error"] is None


def test_a_killed_watch_restarts_with_nothing_lost_or_logged_twice(site, simulation):
    command = [sys.executable, "-m", "aeromart", "watch", site.data, "--warehouse", site.warehouse]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            refreshes = (line for line in process.stdout if line.startswith("As of"))
            next(refreshes)
            with pytest.raises(UserError, match="Another watch"), start_watch(site.data, site.warehouse):
                pass
            with duckdb.connect(site.live, read_only=True) as reader:
                later = simulation.get_tables_as_of(simulation.now + timedelta(hours=2))
                later["flights"].to_parquet(site.data / "flights.parquet")
                assert " 0 forecasts" not in next(refreshes)
                assert reader.sql("select flight_id from marts.flight_outlook").fetchall()
        finally:
            process.send_signal(signal.SIGKILL)
    before = PendingLogFiles(site.warehouse).read()
    with start_watch(site.data, site.warehouse) as watch:
        assert watch.refresh_once().logged_count == 0
    assert PendingLogFiles(site.warehouse).read() == before


def test_another_airlines_directory_is_rejected_before_anything_is_issued(site):
    flights = pd.read_parquet(site.data / "flights.parquet")
    for file in site.data.glob("*.parquet"):
        file.unlink()
    others = {name: "X" + flights[name] for name in ("flight_id", "tail_number")}
    flights.assign(**others).to_parquet(site.data / "flights.parquet")
    with pytest.raises(UserError, match="wrong directory"), start_watch(site.data, site.warehouse) as watch:
        watch.refresh_once()
    assert len(PendingLogFiles(site.warehouse).read()) == 0


def test_small_files_of_issued_forecasts_are_merged_and_dropped_only_once_logged(day, tmp_path, monkeypatch):
    monkeypatch.setattr(issued, "MAX_SMALL_FILES", 3)
    (tmp_path / "w.duckdb").touch()
    files = PendingLogFiles(tmp_path / "w.duckdb")
    refreshes = [rows for _, rows in day.pending.groupby("logged_at")][-3:]
    for rows in refreshes:
        files.add(pa.Table.from_pandas(rows))
    assert len(list(files.directory.glob("*.parquet"))) == 1
    files.drop_logged(set(refreshes[0]["logged_at"]))
    assert len(files.read()) == sum(map(len, refreshes))
    files.drop_logged(set(day.pending["logged_at"]))
    assert len(files.read()) == 0
