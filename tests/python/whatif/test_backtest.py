"""`aeromart backtest` on a copy of the demo."""

import shutil
from types import SimpleNamespace

import duckdb
import pandas as pd
import pytest

from aeromart.warehouse.backtest import METRICS_SCHEMA, run_backtest
from aeromart_ml.errors import UserError
from harness import Warehouse, assert_success, query, run_cli, write_tables

METRICS = "from study.backtest_metrics"


def digest_tables(warehouse):
    with duckdb.connect(warehouse, read_only=True) as connection:
        names = connection.sql("select schema_name || '.' || table_name from duckdb_tables()").fetchall()
        return {name: connection.sql(f"select sum(hash(t)) from {name} as t").fetchall() for (name,) in names}


@pytest.fixture(scope="module")
def site(demo_warehouse, tmp_path_factory, read_example):
    """The manual's example, on a warehouse that has rows of earlier backtests of delay and landings."""
    directory = tmp_path_factory.mktemp("backtest")
    site = SimpleNamespace(data=directory / "demo", warehouse=shutil.copy(demo_warehouse, directory / "demo.duckdb"))
    shutil.copytree(demo_warehouse.with_name("demo"), site.data)
    with duckdb.connect(site.warehouse) as connection:
        connection.execute("create schema study")
        connection.from_arrow(METRICS_SCHEMA.empty_table()).create("study.backtest_metrics")
        for row in (["delay", "mae"], ["landing", "brier"]):
            connection.execute(
                "insert into study.backtest_metrics values (?, 'earlier', 9, now(), now(), ?, 1, 40)", row
            )
    backtest_command, report_command = read_example("Backtests", "sh")
    site.printed = assert_success(run_cli(*backtest_command, cwd=directory))
    assert_success(run_cli(*report_command, cwd=directory))
    return site


def test_the_example_evaluates_every_method_on_successive_periods(site, read_example):
    summary = query(site.warehouse, read_example("Backtests", "sql")).set_index("method")
    assert summary["folds"].to_dict() == {"aeromart": 2, "baseline": 2, "published": 2}
    assert summary.index[0] == "aeromart"
    folds = query(site.warehouse, f"select distinct fold, test_from, test_to {METRICS} where task = 'delay' order by 1")
    assert pd.Timedelta(0) < folds["test_from"][1] - folds["test_to"][0] < pd.Timedelta(days=1)
    assert "delay, fold 2" in site.printed
    assert "simulated data" in site.printed


def test_it_changes_no_other_table(site, demo_warehouse):
    tables = digest_tables(site.warehouse)
    del tables["study.backtest_metrics"]
    assert tables == digest_tables(demo_warehouse)


def test_the_report_shows_the_folds_of_every_task_but_landings(site):
    assert len(query(site.warehouse, f"{METRICS} where task = 'landing' and metric = 'brier'")) == 1
    section = site.warehouse.with_suffix(".html").read_text("utf-8").split('id="backtests"')[1].split("</section>")[0]
    assert "Departure delay, fold by fold" in section
    assert " of 2" in section
    assert "landing" not in section.lower()


def test_a_report_without_a_backtest_has_no_such_section(demo_warehouse):
    assert 'id="backtests"' not in demo_warehouse.with_suffix(".html").read_text("utf-8")


def test_a_fold_equals_a_first_build_that_never_had_the_later_outcomes(demo_files, tmp_path):
    """The second fold has an earlier and a later one, so this also shows that neither leaks into it."""
    flights, plans = (pd.read_parquet(demo_files / f"{name}.parquet") for name in ("flights", "flight_plans"))
    flights, plans = (rows.query("flight_id.str[-2:] <= '10'") for rows in (flights, plans))
    bags = plans.drop_duplicates("flight_id")[["flight_id"]].assign(bags=lambda rows: rows.index % 90)
    data_dir = write_tables(tmp_path / "data", flights=flights, flight_plans=plans, custom_features=bags)
    settings = "fuel:\n  custom_features: [bags]\n  methods: {ridge: {estimator: sklearn.linear_model.Ridge}}\n"
    stored_versions = "  pinned_model: fuel-1-baseline-test\ndelay: {promoted_version: 3}"
    (data_dir / "aeromart.yml").write_text(settings + stored_versions)
    results = list(run_backtest(data_dir, tmp_path / "new.duckdb", 3, "fuel"))
    fold = results[1].fold
    is_later = flights["flight_id"].isin(plans.loc[plans["planned_at"] > fold.test_to, "flight_id"])
    flights.loc[is_later, flights.filter(like="fuel_kg").columns] = None
    earlier_dir = write_tables(tmp_path / "earlier", flights=flights, flight_plans=plans, custom_features=bags)
    (earlier_dir / "aeromart.yml").write_text(settings)
    built = Warehouse().run(earlier_dir, "model_metrics", only="fuel", test_from=fold.test_from)
    columns = "select method, metric, value, flights"
    expected = built.frame(f"{columns} from marts.model_metrics where split = 'test' and segment = 'all' order by all")
    assert len(expected) > 30
    assert "ridge" in set(expected["method"])
    stored = query(tmp_path / "new.duckdb", f"{columns} {METRICS} where fold = 2 order by all")
    pd.testing.assert_frame_equal(stored, expected)


def test_a_custom_feature_that_only_flown_flights_have_stops_it(demo_files, tmp_path):
    """No fold has an open flight, but the guard needs them."""
    flights = pd.read_parquet(demo_files / "flights.parquet").query("flight_id.str[-2:] >= '20'")
    gates = flights.dropna(subset="departed_at").drop_duplicates("flight_id")[["flight_id"]].assign(gate="A")
    flights = flights[~flights["flight_id"].isin(flights.loc[flights["is_cancelled"], "flight_id"])]
    data_dir = write_tables(tmp_path / "data", flights=flights, custom_features=gates)
    (data_dir / "aeromart.yml").write_text("delay: {custom_features: [gate]}")
    with pytest.raises(UserError, match="gate has no known_at, and is filled only for flights that have flown"):
        next(run_backtest(data_dir, tmp_path / "new.duckdb", 1, "delay"))


def test_another_operations_files_or_too_few_flights_store_nothing(site, tmp_path):
    at = pd.Timestamp("2025-03-20", tz="UTC")
    flights = [
        {
            "flight_id": n,
            "scheduled_departure_at": at + pd.Timedelta(hours=n),
            "departed_at": at + pd.Timedelta(hours=n),
        }
        for n in range(9)
    ]
    data_dir = write_tables(tmp_path / "data", flights=flights)
    with pytest.raises(UserError, match=r"are not those of .*is_simulated"):
        list(run_backtest(data_dir, site.warehouse, 2, None))
    results = run_backtest(data_dir, tmp_path / "new.duckdb", 1, "delay")
    assert next(results).reason.startswith("Too few flights")
    with pytest.raises(UserError, match="No fold has enough flights"):
        next(results)
    assert not (tmp_path / "new.duckdb").exists()
