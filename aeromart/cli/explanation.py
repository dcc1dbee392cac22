"""Prints what was issued for one flight, and then its recomputed predictions, with contributions and features."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from duckdb import DuckDBPyConnection

from aeromart.formatting import (
    FUEL_DISCLAIMER,
    format_age,
    format_column_name,
    format_value,
    get_unit,
    read_feature_labels,
)
from aeromart.report.blocks import Row
from aeromart.report.marts import MartReader
from aeromart.tasks import TASKS
from aeromart.terminal import console, create_table
from aeromart.warehouse.connection import connect, has_table
from aeromart.warehouse.dictionary import read_known_at_columns
from aeromart.warehouse.entry_contributions import compute_entry_contributions
from aeromart_ml.custom_features import JSON_COLUMN
from aeromart_ml.errors import UserError

MAX_CONTRIBUTIONS = 5
NON_FEATURE_LABELS = {"base": "Starting figure", "calibration": "Correction from finished flights"}
TOTAL_LABELS = {"predicted": "Best estimate", "expected": "Mean forecast", "probability": "Probability"}


@dataclass
class FlightReader:
    connection: DuckDBPyConnection
    flight_id: str

    def fetch_rows(self, mart: str, order_by: str = "1") -> list[Row]:
        query = f"select to_json(mart) as row from marts.{mart} as mart where flight_id = ? order by {order_by}"
        return [json.loads(row["row"]) for row in MartReader(self.connection).fetch_rows(query, self.flight_id)]


def print_explanation(flight_id: str, warehouse: Path) -> None:
    with connect(warehouse) as connection:
        flight = FlightReader(connection, flight_id.strip())
        flight_rows = flight.fetch_rows("flights")
        log = flight.fetch_rows("prediction_log", "logged_at, issued_at, revision")
        # A de-identified recording has a prediction, and by design no row in marts.flights.
        predictions = [
            (task, row)
            for task in TASKS
            # A warehouse of an earlier release lacks the tasks that were added since.
            if has_table(connection, "marts", f"{task}_predictions")
            for row in flight.fetch_rows(f"{task}_predictions")
        ]
        if not (flight_rows or log or predictions):
            raise UserError(f"{warehouse} has no flight {flight_id!r}.{_suggest_flight_ids(flight)}")
        ((now, is_simulated),) = connection.sql(
            "select now_at::varchar, is_simulated from marts.build_info limit 1"
        ).fetchall()
        attributes = [
            row[name] for row in flight_rows for name in ("city_pair", "aircraft_type", "tail_number") if row[name]
        ]
        console.print(format_value("  ".join([flight.flight_id, *attributes])), style="bold")
        console.print(f"As known at {now}." + (" Simulated data." if is_simulated else ""))
        if any(row["is_withdrawn"] for row in flight_rows):
            console.print("This leg was withdrawn from the schedule.")
        if log:
            _print_log(flight, log)
        else:
            console.print("No forecast was issued for this flight.")
        if predictions:
            console.print("\nRecomputed by the last build, from its files and models", style="bold underline")
        for task, prediction in predictions:
            _print_prediction(flight, task, prediction, now)


def _suggest_flight_ids(flight: FlightReader) -> str:
    matches = flight.connection.execute(
        # An ID that has gained a date ends with the ID that was shown before.
        """select flight_id,
            if(ends_with(flight_id, '-' || $1), 1, jaro_winkler_similarity(upper(flight_id), upper($1))) as similarity
        from marts.flights where similarity > 0.8 order by similarity desc, flight_id limit 3""",
        [flight.flight_id],
    ).fetchall()
    return f" The nearest are {', '.join(repr(name) for name, _ in matches)}." if matches else ""


def _print_prediction(flight: FlightReader, task: str, prediction: Row, now: str | None) -> None:
    model = f"model {prediction['model_id']}" if prediction["model_id"] else "no model (see marts.task_status)"
    split = "train (in-sample)" if prediction["split"] == "train" else prediction["split"]
    console.print(f"\n{task.capitalize()}: {split}, cut-off {prediction['cutoff_at']}, {model}", style="bold")
    for row in flight.fetch_rows("excluded_flights"):
        if row["task"] == task:
            console.print(f"Excluded from training: {row['reason']}.")
    _print_values(task, prediction)

    for features in flight.fetch_rows(f"{task}_features"):
        custom_rows = _fetch_custom_features(flight, task) if JSON_COLUMN in features else []
        custom_values = json.loads(features.pop(JSON_COLUMN, None) or "{}")
        features |= {row["feature"]: custom_values.get(row["feature"]) for row in custom_rows}
        # `<task>_features` holds the values at the cut-off, so it does not describe a live forecast revised since.
        forecast_at, cutoff_at = prediction.get("forecast_at") or "", features["cutoff_at"] or ""
        is_revised = prediction["split"] == "live" and forecast_at > cutoff_at
        if rows := [row for row in flight.fetch_rows("prediction_explanations") if row["task"] == task]:
            contributions = {row["feature"]: row["contribution"] for row in rows}
            _print_contributions(flight, task, {} if is_revised else features, rows[0]["explains"], contributions)
        if is_revised:
            console.print("The features below are those at the cut-off. marts.prediction_log has the later ones.")
        _print_features(task, features, {row["feature"]: row["known_at"] for row in custom_rows}, now)


def _fetch_custom_features(flight: FlightReader, task: str) -> list[Row]:
    return [row for row in flight.fetch_rows("custom_features", "feature") if row["task"] == task]


def _print_values(task: str, prediction: Row) -> None:
    table = create_table("prediction", "value")
    for name, value in prediction.items():
        if name not in ("flight_id", "cutoff_at", "split", "model_id") and value is not None:
            table.add_row(name, format_value(value, get_unit(name)))
    console.print(table)
    if task == "fuel":
        console.print(FUEL_DISCLAIMER)


def _print_features(task: str, features: Row, custom_known_at: Row, now: str | None) -> None:
    as_of_time = min(datetime.fromisoformat(time) for time in (features["cutoff_at"], now) if time)
    known_at_columns = read_known_at_columns(f"{task}_features")
    table = create_table("feature", "value", "age", "timestamp column")
    for name, value in features.items():
        if name in ("flight_id", "cutoff_at", *known_at_columns.values()) or name.startswith("actual_"):
            continue
        known_at = custom_known_at.get(name) or features.get(known_at_columns.get(name, ""))
        age = format_age(as_of_time - datetime.fromisoformat(known_at)) if known_at else ""
        source = known_at_columns.get(name, "plan, schedule or reference")
        source = "custom_features.known_at" if name in custom_known_at else source
        table.add_row(name, format_value(value, get_unit(name)), age, source)
    console.print(table)


def _print_contributions(
    flight: FlightReader, task: str, features: Row, explained_column: str, contributions: dict[str, float]
) -> None:
    unit = "" if explained_column == "probability" else TASKS[task].unit
    contributions = dict(sorted(contributions.items(), key=lambda item: -abs(item[1])))
    total, labels = sum(contributions.values()), {**read_feature_labels(flight.connection, task), **NON_FEATURE_LABELS}
    table = create_table("main reasons", "effect")
    table.add_row(labels["base"], format_value(contributions.pop("base"), unit))
    for name in list(contributions)[:MAX_CONTRIBUTIONS]:
        value = f": {format_value(features[name], get_unit(name))}" if name in features else ""
        label = labels.get(name) or format_column_name(name)
        table.add_row(label + value, format_value(contributions.pop(name), unit, signed=True))
    if contributions:
        remainder = sum(contributions.values())
        table.add_row(f"{len(contributions)} smaller effects", format_value(remainder, unit, signed=True))
    table.add_row(TOTAL_LABELS[explained_column], format_value(total, unit))
    console.print(table)


def _print_log(flight: FlightReader, log: list[Row]) -> None:
    """`log` is in the order in which it was logged."""
    console.print("\nIssued while it was live (marts.prediction_log)", style="bold underline")
    for task in TASKS:
        if entries := [entry for entry in log if entry["task"] == task]:
            _print_entry(flight, entries[-1])
            if len(entries) > 1:
                _print_earlier_entries(task, entries[:-1])


def _print_entry(flight: FlightReader, entry: Row) -> None:
    task, features = entry["task"], json.loads(entry["features"] or "{}") or {}
    model = f"model {entry['model_id']}" if entry["model_id"] else "no model"
    console.print(f"\n{task.capitalize()}, as last issued at {entry['issued_at']}, {model}", style="bold")
    _print_values(task, json.loads(entry["prediction"]))
    if explanation := compute_entry_contributions(flight.connection, entry):
        _print_contributions(flight, task, features, *explanation)
        return
    query = "select feature from marts.feature_importance where model_id = ? order by importance desc, feature"
    names = [name for (name,) in flight.connection.execute(query, [entry["model_id"]]).fetchall() if name in features]
    if names:
        console.print("This entry's contributions cannot be computed. These features matter most to its model overall.")
        table = create_table("feature", "value then")
        for name in names[:MAX_CONTRIBUTIONS]:
            table.add_row(name, format_value(features[name], get_unit(name)))
        console.print(table)


def _print_earlier_entries(task: str, entries: list[Row]) -> None:
    table = create_table("earlier issued at", "model", "as issued")
    for entry in entries:
        values = [
            f"{name} {format_value(value)}"
            for name, value in json.loads(entry["prediction"]).items()
            if isinstance(value, float) or (value is not None and name in TASKS[task].logged_change)
        ]
        table.add_row(entry["issued_at"], entry["model_id"] or "none", ", ".join(values))
    console.print(table)
