"""A watch on the demo's CSV exports, while they are delivered, renamed, truncated, corrupted and restored."""

import json
import os
import random
import re
import shutil
from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest

from aeromart.demo import simulate
from aeromart.demo.exports import LATER_DIRECTORY, write_exports
from aeromart.live import directory_monitor
from aeromart.live.watch import start_watch
from aeromart.tasks import TASKS
from aeromart.warehouse.issued import PendingLogFiles
from harness import Warehouse, assert_success, create_once, query, run_cli

MARTS = ("flight_outlook", "fuel_predictions", "delay_predictions")
OPEN_FLIGHTS = "where flight_id in (select flight_id from marts.flight_outlook where is_open) order by flight_id"
ACTUAL_TIMES = ["ATD", "Airborne", "Touchdown", "ATA"]


def read_export(path):
    return pd.read_csv(path, dtype=str)


def corrupt_export(path):
    """Returns the content of `path` with unreadable times or, for burns, in pounds."""
    rows = read_export(path)
    if "TripBurn" in rows:
        rows["TripBurn"] = (rows["TripBurn"].astype(float) / 0.4536).round()
    for header in rows.columns.intersection([*ACTUAL_TIMES, "Computed"]):
        rows[header] = pd.to_datetime(rows[header]).dt.strftime("%d.%m.%y/%H%MZ")
    return rows.to_csv(index=False).encode()


def read_open_flights(read_frame):
    return {mart: read_frame(f"from marts.{mart} {OPEN_FLIGHTS}") for mart in MARTS}


def assert_marts_equal(actual, expected):
    for mart in MARTS:
        pd.testing.assert_frame_equal(
            actual[mart], expected[mart], check_like=True, check_dtype=False, rtol=1e-5, atol=1e-5, obj=mart
        )


class Site:
    """A copy of the exports and their warehouse. The warehouse is in the data directory, as `ops.duckdb`."""

    def __init__(self, source, directory):
        self.directory, self.data = directory, Path(shutil.copytree(source, directory / "data"))
        self.warehouse, self.live_file = self.data / "ops.duckdb", self.data / "ops-live.duckdb"
        self._builder = None

    def find_export(self, prefix, directory=""):
        return min((self.data / directory).glob(f"{prefix}_*.csv"))

    def read_live_marts(self):
        return read_open_flights(lambda sql: query(self.live_file, sql))

    def build_marts(self, data_dir):
        """Runs a build's models on `data_dir`, starting from a copy of the warehouse."""
        self._builder = self._builder or Warehouse(shutil.copy(self.warehouse, self.directory / "builder.duckdb"))
        return read_open_flights(self._builder.run(data_dir, *MARTS).frame)


@pytest.fixture(scope="module")
def built_exports(tmp_path_factory):
    def build_exports(directory):
        write_exports(simulate(), directory)
        assert_success(run_cli("build", directory, "--warehouse", directory / "ops.duckdb"))

    return create_once(tmp_path_factory, "built_exports", build_exports)


@pytest.fixture
def site(built_exports, tmp_path, monkeypatch):
    monkeypatch.setattr(directory_monitor, "WRITE_TIMEOUT_S", 0.5)
    return Site(built_exports, tmp_path)


def list_skipped_files(refresh):
    return [file["source_file"] for file in refresh.board["skipped"]]


def test_a_file_with_unreadable_times_is_rejected_by_check_build_and_watch(site):
    later_file = site.find_export("ops", LATER_DIRECTORY)
    with start_watch(site.data, site.warehouse) as watch:
        shutil.copy(later_file, site.data)
        good = watch.refresh_once()
    (site.data / later_file.name).write_bytes(corrupt_export(later_file))
    for command in (["check"], ["build", "--warehouse", site.warehouse]):
        process = run_cli(*command, site.data)
        assert process.returncode == 1 and "Traceback" not in process.stderr
        assert f"in one file were rejected. The first is in {later_file.name}" in " ".join(process.stderr.split())
    with start_watch(site.data, site.warehouse) as watch:
        refresh = watch.refresh_once()
    assert (refresh.board["flights"], refresh.logged_count) == (good.board["flights"], 0)
    assert (list_skipped_files(good), list_skipped_files(refresh)) == ([], [later_file.name])


def test_a_running_watch_reads_every_file_that_a_build_reads_and_loses_none_to_a_rename(site):
    settings = site.data / "aeromart.yml"
    settings.write_text(settings.read_text().replace('"ops_*.csv"', '"ops*.csv"').replace('"ofp_', '"_ofp_'))
    site.find_export("ofp").rename(site.data / f"_{site.find_export('ofp').name}")
    site.find_export("fuel").rename(site.data / "fuel_2024-01-01_2025-03-30.csv")
    built = read_open_flights(lambda sql: query(site.warehouse, sql))
    with start_watch(site.data, site.warehouse) as watch:
        refreshes = watch.refresh_forever()
        first = next(refreshes)
        assert_marts_equal(site.read_live_marts(), built)

        site.find_export("ops").rename(site.data / "ops_renamed_2025-03-30_0810.csv")
        renamed = next(refreshes)
        assert (renamed.board["flights"], renamed.logged_count) == (first.board["flights"], 0)

        live_export = Path(shutil.copy(site.find_export("ops", LATER_DIRECTORY), site.data / "ops-live.csv"))
        assert next(refreshes).now_at > first.now_at + timedelta(hours=1)

        status, tail_number = live_export.stat(), read_export(live_export)["Reg"].iloc[-1]
        live_export.write_text(live_export.read_text().replace(tail_number, "X" * len(tail_number)))
        os.utime(live_export, ns=(status.st_atime_ns, status.st_mtime_ns))
        assert "X" * len(tail_number) in {flight.get("tail_number") for flight in next(refreshes).board["flights"]}


def test_old_corrections_give_the_forecasts_of_a_build_and_recent_deliveries_keep_the_short_window(site):
    burns, flights = read_export(site.find_export("fuel")), read_export(site.find_export("ops"))
    original_burns = burns.copy()
    is_corrected = burns["Date"].between("2025-03-18", "2025-03-21")
    burns.loc[is_corrected, "TripBurn"] = (burns["TripBurn"].astype(float) * 1.04).round().astype(str)
    is_corrected = flights["Date"].between("2025-03-18", "2025-03-21")
    for header in ACTUAL_TIMES:
        later_times = pd.to_datetime(flights[header]) + timedelta(minutes=25)
        flights.loc[is_corrected, header] = later_times.dt.strftime("%Y-%m-%d %H:%M")

    def get_watched_days():
        query_sql = "select date_diff('day', watched_from, '2025-03-30'::timestamptz) from inputs.settings"
        return watch._refresher._connection.sql(query_sql).fetchall()[0][0]

    with start_watch(site.data, site.warehouse) as watch:
        for export in (site.data / LATER_DIRECTORY).iterdir():
            shutil.copy(export, site.data)
        # A new export that repeats the whole history corrects nothing.
        original_burns.to_csv(site.data / "fuel_2025-03-30_0900.csv", index=False)
        watch.refresh_once()
        assert get_watched_days() == 7
        uncorrected = site.read_live_marts()
        (site.data / "fuel_2025-03-30_0900.csv").unlink()
        burns.to_csv(site.find_export("fuel"), index=False)
        flights.to_csv(site.find_export("ops"), index=False)
        watch.refresh_once()
    corrected = site.read_live_marts()
    assert_marts_equal(corrected, site.build_marts(site.data))
    for mart, column in {"fuel_predictions": "advised_trip_fuel_kg", "delay_predictions": "upper_delay_min"}.items():
        assert (corrected[mart][column] - uncorrected[mart][column]).abs().max() > 0.1


def test_the_first_departures_after_a_stoppage_are_shown(site):
    flights = read_export(site.find_export("ops")).query("ATD.isna() and Status == 'OPS' and STD > '2025-03-30'")
    departed = flights.head(2).assign(ATD=["2025-03-30 12:00", "2025-03-30 12:05"])
    departed.to_csv(site.data / "ops_2025-03-30_1210.csv", index=False)
    with start_watch(site.data, site.warehouse) as watch:
        watch.refresh_once()
    assert len(query(site.live_file, "from marts.flight_outlook where departed_at >= '2025-03-30 12:00Z'")) == 2


def assert_published_values_are_logged(site):
    columns = ["task", "flight_id", "logged_at", "issued_at", "prediction"]
    built_entries = query(site.warehouse, f"select {', '.join(columns)} from marts.prediction_log")
    entries = pd.concat([built_entries, PendingLogFiles(site.warehouse).read().to_pandas()[columns]])
    latest = entries.sort_values(["logged_at", "issued_at"]).groupby(["task", "flight_id"])["prediction"].last()
    for task in ("fuel", "delay"):
        outlook_tolerances = TASKS[task].logged_outlook_change
        published = query(
            site.live_file,
            f"""select {"".join(f"outlook.{column}, " for column in outlook_tolerances)} predictions.*
            from marts.{task}_predictions as predictions join marts.flight_outlook as outlook using (flight_id)
            where predictions.split = 'live'""",
        ).set_index("flight_id")
        assert len(published) > 20
        logged = pd.DataFrame(map(json.loads, latest[task][published.index]), published.index)
        for column, tolerance in (TASKS[task].logged_change | outlook_tolerances).items():
            shown = published[column].dropna()
            assert shown.index.equals(logged[column].dropna().index), column
            entered = logged[column][shown.index]
            if column.endswith("_at"):
                differences = (shown - pd.to_datetime(entered, utc=True, format="ISO8601")) / timedelta(minutes=1)
            else:
                differences = shown - entered if pd.api.types.is_numeric_dtype(shown) else 1 * (shown != entered)
            assert (differences.abs() <= tolerance + 1e-4).all(), column


def test_after_each_random_event_the_live_marts_equal_a_build_from_the_last_good_files(site):
    rng, undelivered = random.Random(26), sorted((site.data / LATER_DIRECTORY).iterdir())
    good = site.directory / "good"
    shutil.copytree(site.data, good, ignore=shutil.ignore_patterns("ops.duckdb*", LATER_DIRECTORY))
    expected, damaged = read_open_flights(lambda sql: query(site.warehouse, sql)), set()

    def list_valid_files():
        return sorted({path.name for path in good.glob("*.csv")} - damaged)

    def deliver_file():
        export = undelivered.pop(rng.randrange(len(undelivered)))
        for directory in (site.data, good):
            shutil.copy(export, directory)

    def rename_file():
        name = rng.choice(list_valid_files())
        for directory in (site.data, good):
            (directory / name).rename(directory / re.sub("_", "_copy_", name, count=1))

    def truncate_file():
        damaged.add(name := rng.choice(list_valid_files()))
        content = (good / name).read_bytes()
        middle = content.index(b"\n", len(content) // 2)
        (site.data / name).write_bytes(content[: rng.choice([0, content.index(b"\n") + 1, middle + 1, middle - 3])])

    def corrupt_file():
        damaged.add(name := rng.choice(list_valid_files()))
        (site.data / name).write_bytes(
            corrupt_export(good / name) if rng.random() < 0.8 else rng.randbytes(999) + b"\n"
        )

    def restore_file():
        damaged.remove(name := rng.choice(sorted(damaged)))
        shutil.copy(good / name, site.data)

    events = [deliver_file] * 3 + [rename_file] + [truncate_file, corrupt_file, restore_file] * 2
    with start_watch(site.data, site.warehouse) as watch:
        watch.refresh_once()
        while events:
            event = rng.choice([e for e in events if (damaged if e is restore_file else list_valid_files())])
            events.remove(event)
            event()
            refresh = watch.refresh_once()
            if event in (deliver_file, rename_file):
                expected = site.build_marts(good)
            assert_marts_equal(site.read_live_marts(), expected)
            assert set(list_skipped_files(refresh)) == damaged
            assert_published_values_are_logged(site)
