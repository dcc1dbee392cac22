"""Peer implementations for comparison. Each prints its duration in seconds, excluding imports, as JSON.

Usage: python peers.py forest WAREHOUSE | boosting DATA_DIR TEST_FROM | delay DATA_DIR TEST_FROM | landings DATA_DIR
| tracks PARQUET_FILE

Imports are inside the functions because `traffic` needs a separate environment.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path


def run_forest(warehouse: Path) -> dict[str, float]:
    """Times only the fit of the paper's random forest, on the built features of the train and validation splits."""
    import duckdb
    from sklearn.ensemble import RandomForestRegressor

    from aeromart_ml.encoding import encode_features, fit_encoding
    from aeromart_ml.fuel.published import PAPER_FEATURES

    query = "from marts.fuel_features join (select flight_id, split from marts.fuel_predictions) using (flight_id)"
    with duckdb.connect(warehouse, read_only=True) as reader:
        rows = reader.sql(f"{query} order by cutoff_at, flight_id").df()
    training, test = rows[rows["split"].isin(["train", "validation"])], rows[rows["split"] == "test"]
    encoding = fit_encoding(training, PAPER_FEATURES)
    matrix = encode_features(encoding, training, fill=True)
    started = time.perf_counter()
    model = RandomForestRegressor(n_jobs=-1, random_state=0).fit(matrix, training["actual_trip_fuel_kg"])
    seconds = time.perf_counter() - started
    errors = model.predict(encode_features(encoding, test, fill=True)) - test["actual_trip_fuel_kg"]
    return {"seconds": seconds, "mae": errors.abs().mean(), "flights": len(test)}


def run_boosting(data_dir: Path, test_from: str) -> dict[str, float]:
    """Times Parquet files to trip fuel estimates: one join, and a default XGBoost fit of actual over planned fuel."""
    import duckdb
    from xgboost import XGBRegressor

    started = time.perf_counter()
    rows = duckdb.execute(
        """select planned_at >= $test_from::timestamp at time zone 'UTC' as is_test, trip_fuel_kg,
            plans.* exclude (flight_id, planned_at), airline, aircraft_type, origin, destination,
            hour(scheduled_departure_at at time zone 'UTC') as hour
        from read_parquet($plans) as plans join read_parquet($flights) using (flight_id)
        where trip_fuel_kg / planned_trip_fuel_kg between 1 / 1.75 and 1.75
        qualify row_number() over (partition by flight_id order by planned_at desc) = 1
        order by flight_id""",
        {"test_from": test_from, "plans": f"{data_dir}/flight_plans.parquet", "flights": f"{data_dir}/flights.parquet"},
    ).df()
    is_test, burn, plan = rows.pop("is_test"), rows.pop("trip_fuel_kg"), rows["planned_trip_fuel_kg"]
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    model = XGBRegressor(enable_categorical=True).fit(rows[~is_test], (burn / plan)[~is_test])
    errors = plan[is_test] * model.predict(rows[is_test]) - burn[is_test]
    return {"seconds": time.perf_counter() - started, "mae": errors.abs().mean(), "flights": len(errors)}


def run_delay(data_dir: Path, test_from: str) -> dict[str, float]:
    import pandas_delay

    started = time.perf_counter()
    errors = pandas_delay.compute_test_errors(data_dir, test_from)
    return {"seconds": time.perf_counter() - started, "mae": errors.abs().mean(), "flights": len(errors)}


def run_landings(data_dir: Path) -> dict[str, float]:
    import pandas_landings

    started = time.perf_counter()
    landing_rows = pandas_landings.landings(data_dir)
    return {"seconds": time.perf_counter() - started, "flights": len(landing_rows)}


def run_tracks(positions: Path) -> dict[str, float]:
    """Splits at gaps, filters outliers, and resamples each flight to as many points as aeromart's paths have."""
    import pandas as pd
    from traffic.core import Traffic

    reports = Traffic(pd.read_parquet(positions))
    started = time.perf_counter()
    paths = reports.iterate_lazy(iterate_kw={"by": "10 minutes"}).filter().resample(21).eval(desc=None)
    return {"seconds": time.perf_counter() - started, "points": len(paths.data)}


if __name__ == "__main__":
    peers: dict[str, Callable[..., dict[str, float]]] = {
        "forest": run_forest,
        "boosting": run_boosting,
        "delay": run_delay,
        "landings": run_landings,
        "tracks": run_tracks,
    }
    print(json.dumps(peers[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])))
