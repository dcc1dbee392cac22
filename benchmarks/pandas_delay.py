"""Departure delay as a notebook would forecast it: pandas features as of the cut-off, and one XGBoost fit."""

from pathlib import Path

import numpy as np
import pandas as pd
from xgboost import XGBRegressor

HORIZON, MINUTE = pd.Timedelta(hours=2), pd.Timedelta(minutes=1)
#: The window of the rolling mean of delay, by the columns that group it.
HISTORIES = {
    ("origin",): "3h",
    ("destination",): "3h",
    ("airline",): "3h",
    ("airline", "flight_number", "origin"): "28D",
    ("tail_number",): "28D",
}


def read_table(data_dir: Path, name: str) -> pd.DataFrame:
    files = [*data_dir.glob(f"{name}.parquet"), *data_dir.glob(f"{name}/*.parquet")]
    return pd.concat(map(pd.read_parquet, files), ignore_index=True) if files else pd.DataFrame()


def compute_inbound_features(flights: pd.DataFrame) -> pd.DataFrame:
    """The previous leg's delay is the one that it had accrued by the cut-off."""
    inbound = flights.groupby("tail_number")[["scheduled_departure_at", "scheduled_arrival_at", "departed_at"]].shift()
    known_at = inbound["departed_at"].clip(upper=flights["cutoff_at"])
    delay_min = ((known_at - inbound["scheduled_departure_at"]) / MINUTE).clip(lower=0)
    turn_min = (flights["scheduled_departure_at"] - inbound["scheduled_arrival_at"]) / MINUTE
    return pd.DataFrame({"inbound_min": delay_min, "turn_min": turn_min, "slack_min": turn_min - delay_min})


def compute_features(flights: pd.DataFrame, weather: pd.DataFrame) -> pd.DataFrame:
    """`flights` must be sorted by `cutoff_at`, and have a default index."""
    features = compute_inbound_features(flights).assign(
        hour=flights["scheduled_departure_at"].dt.hour,
        weekday=flights["scheduled_departure_at"].dt.weekday,
        block_min=(flights["scheduled_arrival_at"] - flights["scheduled_departure_at"]) / MINUTE,
    )
    for keys, window in HISTORIES.items():
        means = flights.set_index("departed_at").sort_index().groupby(list(keys))["delay_min"].rolling(window).mean()
        history = means.reset_index().sort_values("departed_at", kind="stable")
        requests = flights[["cutoff_at", *keys]]
        joined = pd.merge_asof(requests, history, left_on="cutoff_at", right_on="departed_at", by=list(keys))
        features["_".join(keys)] = joined["delay_min"]
    for airport in ("origin", "destination") if len(weather) else ():
        reports = weather.rename(columns={"airport": airport, "observed_at": "cutoff_at"}).sort_values("cutoff_at")
        joined = pd.merge_asof(flights[["cutoff_at", airport]], reports, on="cutoff_at", by=airport)
        features = features.join(joined.select_dtypes(np.number).add_prefix(f"{airport}_"))
    return features


def compute_test_errors(data_dir: Path, test_from: str) -> pd.Series[float]:
    """Needs one row for each flight, as in the public data sets."""
    flights = read_table(data_dir, "flights").dropna(subset=["scheduled_departure_at", "departed_at"])
    flights = flights.sort_values("scheduled_departure_at", ignore_index=True).assign(
        cutoff_at=lambda rows: rows["scheduled_departure_at"] - HORIZON,
        delay_min=lambda rows: (rows["departed_at"] - rows["scheduled_departure_at"]) / MINUTE,
    )
    features, delay_min = compute_features(flights, read_table(data_dir, "weather")), flights["delay_min"]
    is_test = flights["cutoff_at"] >= pd.Timestamp(test_from, tz="UTC")
    model = XGBRegressor(objective="reg:absoluteerror").fit(features[~is_test], delay_min[~is_test])
    return model.predict(features[is_test]) - delay_min[is_test]
