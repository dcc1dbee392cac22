"""A daily build through dbt gives the same tables as a full refresh, whichever input has changed."""

import shutil

import numpy as np
import pandas as pd
import pytest

from aeromart import demo
from aeromart.inputs.contract import load_contract
from aeromart.tasks import TASKS
from aeromart.warehouse.options import OPTIONS_VARIABLE, Options
from aeromart.warehouse.run_dbt import run_dbt
from harness import Warehouse, compile_graph, query

#: Two aircraft fly the demo's four weeks this many times, which is longer than any lookback.
PERIOD_COUNT, PERIOD = 2, pd.Timedelta(days=28)
SCORES = [f"{task}_scores" for task in TASKS]
TIMESTAMP_COLUMNS = demo.TIMESTAMP_COLUMNS | {"custom_features": "known_at"}
#: The inputs that the demo does not have.
REFERENCE_TABLES = {
    "airports": {"icao": "EDDM", "latitude": 48.3538, "longitude": 11.7861, "elevation_ft": 1487.0},
    "terminal_areas": {"airport": "*", "radius_nm": 40.0},
    "landing_limits": {"aircraft_type": "*", "long_landing_m": 750.0},
    "risk_preferences": {"route_code": "*", "plan_weight": 0.5, "max_exceedance_pct": 5.0},
}


def create_custom_rows(flights, lead_min):
    known_at = flights["scheduled_departure_at"] - pd.Timedelta(minutes=lead_min)
    bags = np.random.default_rng(lead_min).uniform(50, 150, len(flights))
    return pd.DataFrame({"flight_id": flights["flight_id"], "known_at": known_at, "bags": bags})


def simulate_history():
    """Returns every input table, and the time at which they end."""
    simulation = demo.simulate()
    flights = simulation.tables["flights"].query("tail_number in ('SIM01', 'SIM02')")
    tables = {name: pd.DataFrame([row]) for name, row in REFERENCE_TABLES.items()} | simulation.tables
    # One value arrives before the cut-off of delay, and one after it.
    tables["custom_features"] = pd.concat(
        flights.drop_duplicates("flight_id").pipe(create_custom_rows, lead_min) for lead_min in (300, 20)
    )
    for name in TIMESTAMP_COLUMNS:
        table = tables[name]
        if "flight_id" in table and table["flight_id"].notna().any():
            table = table[table["flight_id"].isin(flights["flight_id"])]
        elif "icao24" in table:
            table = table[table["icao24"].isin(flights["icao24"].mode()[:2])]
        periods = []
        for index in range(PERIOD_COUNT):
            rows = table.assign(**{time: table[time] + index * PERIOD for time in table.select_dtypes("datetimetz")})
            periods.append(rows.assign(flight_id=rows["flight_id"] + f"-{index}") if "flight_id" in rows else rows)
        tables[name] = pd.concat(periods, ignore_index=True)
    return tables, simulation.now + (PERIOD_COUNT - 1) * PERIOD


class DailyWarehouse:
    def __init__(self, directory):
        self.data_dir, self.path = directory / "data", directory / "harness.duckdb"
        self.data_dir.mkdir()
        self.tables, self.now = simulate_history()

    def write_tables(self, *names):
        """Writes the rows that exist by `now`, for the named tables or else all of them."""
        for name in names or self.tables:
            table = self.tables[name]
            rows = table[table[TIMESTAMP_COLUMNS[name]] <= self.now] if name in TIMESTAMP_COLUMNS else table
            rows.to_parquet(self.data_dir / f"{name}.parquet")

    def run(self, *options):
        """Runs dbt up to the incremental models, and returns their tables."""
        environment = {
            "AEROMART_WAREHOUSE": str(self.path),
            OPTIONS_VARIABLE: Options(data_dir=self.data_dir, warehouse=self.path).model_dump_json(),
        }
        arguments = ["build", "--no-write-json", "--resource-type", "model", "seed", *options]
        run_dbt(
            [*arguments, "--select", *(f"+{node.name}" for node in list_incremental_models())],
            self.path.parent,
            environment,
        )
        return read_incremental_tables(lambda sql: query(self.path, sql))

    def compute_from_scratch(self):
        """The same tables from the same models, computed in-process from the staging of a copy that has lost them."""
        copy = Warehouse(shutil.copy(self.path, self.path.with_name("copy.duckdb")))
        copy.connection.execute("delete from ml.incremental_state")
        for node in list_incremental_models():
            copy.connection.execute(f"drop table {node.table}")
        staging = [name for name, node in compile_graph().nodes.items() if node.schema in ("inputs", "staging")]
        with copy.connection:
            names = [node.name for node in list_incremental_models()]
            return read_incremental_tables(copy.run(self.data_dir, *names, reuse=staging).frame)

    def read_recompute_from(self):
        windows = query(f"{self.path}.work", "from intermediate.int_recompute_windows")
        return windows.set_index("task")["recompute_from"]


def list_incremental_models():
    return [node for node in compile_graph().nodes.values() if "window_column" in node.meta]


def read_incremental_tables(read):
    tables = {}
    for node in list_incremental_models():
        total = ", list_sum([abs(entry.contribution) for entry in contributions]) as contributions"
        rows = read(f"select * {f'exclude (contributions) {total}' * (node.name in SCORES)} from {node.table}")
        order = [*rows.select_dtypes(exclude="floating"), *rows.select_dtypes("floating")]
        tables[node.name] = rows.sort_values(order, ignore_index=True)
    return tables


def assert_same_tables(actual, expected):
    for name, rows in expected.items():
        pd.testing.assert_frame_equal(actual[name], rows, rtol=1e-5, atol=1e-4, obj=name)


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    """Trained a day before the end of its data. Its models are then pinned, so that no change retrains them."""
    warehouse = DailyWarehouse(tmp_path_factory.mktemp("daily"))
    warehouse.now -= pd.Timedelta(days=1)
    warehouse.write_tables()
    settings_path = warehouse.data_dir / "aeromart.yml"
    settings_path.write_text("".join(f"{task}: {{custom_features: bags}}\n" for task in TASKS))
    warehouse.run()
    serving = {task: query(warehouse.path, f"from ml.{task}_training")["serving_model_id"].item() for task in TASKS}
    pins = (f"{task}: {{custom_features: bags, pinned_model: {model_id}}}\n" for task, model_id in serving.items())
    settings_path.write_text("".join(pins))
    warehouse.latest = warehouse.run()
    return warehouse


def test_one_more_day_recomputes_only_the_last_days_and_equals_a_full_refresh(warehouse):
    warehouse.now += pd.Timedelta(days=1)
    warehouse.write_tables()
    daily = warehouse.run()
    assert warehouse.read_recompute_from().between(warehouse.now - pd.Timedelta(days=6), warehouse.now).all()
    assert all(len(daily[name]) > len(warehouse.latest[name]) for name in SCORES)
    warehouse.latest = warehouse.run("--full-refresh")
    assert_same_tables(daily, warehouse.latest)


def change_rows(rows, random):
    """Scales every number, and removes a tenth of the rows if there are many."""
    factors = {name: 1.0002 if name.endswith("itude") else 1.04 for name in rows.select_dtypes("floating")}
    changed = rows.assign(**{name: rows[name] * factor for name, factor in factors.items()})
    return changed[(random.random(len(rows)) > 0.1) | (len(rows) < 10)]


@pytest.mark.parametrize(("seed", "name"), list(enumerate(load_contract())))
def test_a_change_to_any_input_gives_the_same_tables_as_a_full_refresh(warehouse, seed, name):
    random, table = np.random.default_rng(seed), warehouse.tables[name]
    is_changed = pd.Series(True, table.index)
    if name in TIMESTAMP_COLUMNS:
        start = warehouse.now - pd.Timedelta(days=random.uniform(3, 9))
        is_changed = table[TIMESTAMP_COLUMNS[name]].between(start, start + pd.Timedelta(days=1))
    warehouse.tables[name] = pd.concat([table[~is_changed], change_rows(table[is_changed], random)]).sort_index()
    warehouse.write_tables(name)

    previous, warehouse.latest = warehouse.latest, warehouse.run()
    with pytest.raises(AssertionError):
        assert_same_tables(warehouse.latest, previous)
    if name in TIMESTAMP_COLUMNS:
        assert warehouse.read_recompute_from().min() > start - pd.Timedelta(days=5)
    assert_same_tables(warehouse.latest, warehouse.compute_from_scratch())
