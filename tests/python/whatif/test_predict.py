"""`aeromart predict` on a copy of the demo, beside a watch of the same directory."""

import io
import re
import shutil
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from aeromart.live.watch import start_watch
from aeromart.warehouse.user_cache import get_cache_path
from aeromart.whatif.output import check_output_path, format_csv, write_output
from aeromart.whatif.predict import predict_changes
from aeromart_ml.errors import UserError
from harness import assert_success, query, run_cli

OPEN = "from marts.flight_outlook where is_open order by flight_id"


def fingerprint_tree(directory):
    statuses = {path: path.stat() for path in directory.rglob("*")}
    return {path: (status.st_size, status.st_mtime_ns, status.st_ctime_ns) for path, status in statuses.items()}


def deliver_changes(data_dir, changes, warehouse):
    """Writes `changes` as the airline's own systems would report them, at each input's latest time."""
    times = query(warehouse, "from marts.build_info where input_table = 'flights'").iloc[0]
    flights = pd.read_parquet(data_dir / "flights.parquet").sort_values("updated_at")
    latest = flights.drop_duplicates("flight_id", keep="last").set_index("flight_id").reindex(changes.index)
    shift = changes["scheduled_departure_at"] - latest["scheduled_departure_at"]
    edits = changes.assign(scheduled_arrival_at=latest["scheduled_arrival_at"] + shift, updated_at=times["clock_at"])
    rows = edits.drop(columns="planned_trip_fuel_kg").combine_first(latest).infer_objects()
    plans = pd.read_parquet(data_dir / "flight_plans.parquet").sort_values("planned_at")
    plans = plans.drop_duplicates("flight_id", keep="last").drop(columns="planned_trip_fuel_kg")
    plans = plans.merge(changes["planned_trip_fuel_kg"].dropna().reset_index()).assign(planned_at=times["now_at"])
    for name, table in {"flights": rows.reset_index(), "flight_plans": plans}.items():
        (data_dir / name).mkdir()
        table.to_parquet(data_dir / name / "changes.parquet")


@pytest.fixture(scope="module")
def site(demo_warehouse, tmp_path_factory, read_example):
    """Under a running watch: the manual's example, a prediction without changes, and then those changes as facts."""
    directory = tmp_path_factory.mktemp("predict")
    site = SimpleNamespace(data=directory / "demo", warehouse=directory / "demo.duckdb", directory=directory)
    shutil.copytree(demo_warehouse.with_name("demo"), site.data)
    shutil.copytree(f"{demo_warehouse}.build", f"{site.warehouse}.build")
    shutil.copy(demo_warehouse, site.warehouse)
    (directory / "changes.csv").write_text(read_example("What if", "csv"))
    changes = pd.read_csv(directory / "changes.csv", index_col="flight_id")
    changes["scheduled_departure_at"] = pd.to_datetime(changes["scheduled_departure_at"], utc=True)
    (command,) = read_example("What if", "sh")
    with start_watch(site.data, site.warehouse) as watch:
        watch.refresh_once()
        site.watched = query(directory / "demo-live.duckdb", OPEN)

        site.files_before = fingerprint_tree(directory) | fingerprint_tree(get_cache_path("graph").parent)
        site.printed = assert_success(run_cli(*command, cwd=directory))
        site.unchanged = predict_changes(site.data, site.warehouse, None).after
        site.files_after = fingerprint_tree(directory) | fingerprint_tree(get_cache_path("graph").parent)
        site.output = pd.read_csv(directory / "outlook.csv", index_col="flight_id")

        deliver_changes(site.data, changes, site.warehouse)
        watch.refresh_once()
        site.watched_with_changes = query(directory / "demo-live.duckdb", OPEN)
    return site


def test_without_changes_it_equals_a_watch(site):
    assert len(site.watched) > 50
    pd.testing.assert_frame_equal(site.unchanged.to_pandas(), site.watched)


def test_with_changes_it_equals_a_watch_that_receives_them_as_facts(site):
    rows = pa.Table.from_pandas(site.watched_with_changes, site.unchanged.schema)
    expected = pd.read_csv(io.BytesIO(format_csv(rows)), index_col="flight_id")
    pd.testing.assert_frame_equal(site.output.query("is_open"), expected, check_dtype=False, rtol=1e-5, atol=1e-5)


def test_it_changes_no_file_but_its_output(site):
    assert site.files_after.items() - site.files_before.items() == {
        (path := site.directory / "outlook.csv", site.files_after[path])
    }
    assert site.files_before.keys() <= site.files_after.keys()


def test_each_kind_of_change_reaches_the_forecasts(site):
    before, after = site.watched.set_index("flight_id"), site.output
    assert after.loc["SIM322-D28", "expected_delay_min"] > before.loc["SIM322-D28", "expected_delay_min"] + 5
    assert not after.loc["SIM322-D28", "has_rotation_conflict"]
    assert after.loc["SIM320-D28", ["tail_number", "inbound_flight_id"]].tolist() == ["SIM04", "SIM225-D28"]
    assert after.loc["SIM324-D28", ["is_cancelled", "is_open"]].tolist() == [True, False]
    assert after.loc["SIM218-D28", "predicted_trip_fuel_kg"] == pytest.approx(3000, rel=0.05)
    assert after.loc["SIM900", ["origin", "delay_split"]].tolist() == ["EDDM", "live"]


def test_it_prints_the_changed_flights_and_the_total_delay(site):
    for pattern in ("SIM320-D28 +SIM02 → SIM04", "SIM324-D28 .* cancelled", "SIM900 .* added", "SIM218-D28 .* → [23],"):
        assert re.search(pattern, site.printed), site.printed
    assert "SIM228-D28" not in site.printed
    assert "simulated data" in site.printed
    assert "Retimes move the schedule by +100 min" in site.printed
    before = site.watched.set_index("flight_id").query("delay_split == 'live'")
    difference_min = (site.output.query("is_open")["expected_delay_min"] - before["expected_delay_min"]).sum()
    printed_min, direction = re.search(r"Total departure delay .* (\d+) min (more|less)", site.printed).groups()
    assert int(printed_min) * {"more": 1, "less": -1}[direction] == pytest.approx(difference_min, abs=1)
    assert "Total arrival delay" in site.printed


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_an_output_replaces_only_an_earlier_output(site, tmp_path, name):
    for row_count in (2, 1):
        write_output(site.unchanged[:row_count], tmp_path / name, site.data, site.warehouse)
    assert len((pd.read_csv if name.endswith(".csv") else pd.read_parquet)(tmp_path / name)) == 1
    for write_other_file in (lambda path: pq.write_table(site.unchanged, path), site.watched.to_csv):
        write_other_file(tmp_path / name)
        with pytest.raises(UserError, match="is not an output of `aeromart predict`"):
            check_output_path(tmp_path / name)
    with pytest.raises(UserError, match=r"must end in \.csv or \.parquet"):
        check_output_path(site.warehouse)


def test_neither_the_changes_nor_the_output_may_be_an_input(site):
    with pytest.raises(UserError, match="its rows count as facts"):
        predict_changes(site.data, site.warehouse, site.data / "flights.parquet")
    with pytest.raises(UserError, match="would be loaded as an input"):
        write_output(site.unchanged, site.data / "flights" / "out.csv", site.data, site.warehouse)
    assert not (site.data / "flights" / "out.csv").exists()


def test_csv_text_is_never_a_formula():
    texts = ["=1+1", " @SUM(A1)", "-2", "a;+3", "OE-LXA", 'Zürich, "T1"', None]
    content = format_csv(pa.table({"text": texts, "minutes": [-2.5] * len(texts)}))
    rows = pd.read_csv(io.BytesIO(content)).fillna("")
    assert rows["text"].tolist() == ["'=1+1", "' @SUM(A1)", "'-2", "a;'+3", "OE-LXA", 'Zürich, "T1"', ""]
    assert set(rows["minutes"]) == {-2.5}
    assert content.startswith(b"\xef\xbb\xbf")
