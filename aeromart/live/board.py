"""Reads the board's data from the marts of a warehouse or of a live refresh. The scripts in page/ render it."""

import math
from base64 import b64encode
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from duckdb import DuckDBPyConnection
from jinja2 import Environment, PackageLoader, StrictUndefined

from aeromart.formatting import FUEL_DISCLAIMER

Board = dict[str, Any]

#: Limits the page size, since the browser reloads it every few seconds. The board states when it is truncated.
MAX_FLIGHTS = 5000
#: A flight's rotation is the legs of the same aircraft that are scheduled within this many hours of it.
ROTATION_WINDOW_H = 14
#: Fuel is ordered in multiples of this amount. Advice is always rounded up.
FUEL_STEP_KG = 100

_FLIGHTS_QUERY = f"""
    with open_flights as (
        from marts.flight_outlook where is_open
        order by coalesce(scheduled_departure_at, scheduled_arrival_at, expected_landing_at) nulls first, flight_id
        limit {MAX_FLIGHTS}
    ),
    rotation_windows as (
        select tail_number, min(scheduled_departure_at) - interval {ROTATION_WINDOW_H} hours as from_at,
            max(scheduled_departure_at) as until_at
        from open_flights group by all
    ),
    board_flights as (
        from open_flights
        union all
        select outlook.* from marts.flight_outlook as outlook join rotation_windows using (tail_number)
        where not is_open and not coalesce(is_withdrawn, false) and scheduled_departure_at between from_at and until_at
    )
    select
        flight_id, airline, flight_number, tail_number, aircraft_type, is_open, is_overdue, is_cancelled,
        origin, origin_iata, origin_time_zone, destination, destination_iata, destination_time_zone,
        scheduled_departure_at, scheduled_arrival_at, departed_at, takeoff_at, landed_at, arrived_at,
        retimed_departure_at, estimated_departure_at,
        inbound_flight_id, expected_landing_at, no_forecast_reason,
        if(arrival_split = 'live', arrival_forecast_at, null) as arrival_forecast_at, arrival_airport,
        delay_forecast_at, predicted_departure_at, is_delay_provisional, late_probability, main_cause,
        predicted_delay_min, lower_delay_min, upper_delay_min,
        base_delay_min, weather_delay_min, congestion_delay_min, inbound_delay_min, schedule_delay_min,
        planned_trip_fuel_kg, predicted_trip_fuel_kg, advice_basis, plan_warning, fuel_to_add_kg,
        ceil(fuel_to_add_kg / {FUEL_STEP_KG}) * {FUEL_STEP_KG} as fuel_to_load_kg
    from board_flights order by scheduled_departure_at, flight_id
"""
#: The fields sent for a flight that is no longer open, which appears only as a leg of a rotation.
_CLOSED_FLIGHT_FIELDS = {
    *("airline", "flight_number", "tail_number", "is_cancelled", "origin", "origin_iata", "origin_time_zone"),
    *("destination", "destination_iata", "destination_time_zone", "scheduled_departure_at"),
    *("departed_at", "takeoff_at", "landed_at", "arrived_at"),
}
_PREDICTION_LOG_QUERY = """
    select flight_id, task, issued_at, predicted, lower, upper, probability,
        (prediction ->> 'predicted_landing_at')::timestamptz as landing_at,
        (prediction ->> 'fuel_to_add_kg')::double as fuel_to_add_kg
    from marts.prediction_log
    where task != 'landing' and flight_id in (select flight_id from marts.flight_outlook where is_open)
        and issued_at <= (select max(now_at) from marts.build_info)
    qualify logged_at = max(logged_at) over (partition by task, flight_id, issued_at)
    order by issued_at, task
"""
_FEEDS_QUERY = """
    select input_table, latest_fact_at, is_behind from marts.build_info
    where latest_fact_at is not null and input_table != 'recorder' order by input_table != 'flights', input_table
"""
SKIPPED_FILES_QUERY = """
    select source_file, min(reason) as reason from marts.input_problems
    where refused = 'file' and input_table is distinct from 'recorder' group by all order by all
"""
_SUMMARY_QUERY = """
    select max(now_at) as now_at, bool_or(is_simulated) as is_simulated,
        (select count(*) from marts.flight_outlook where is_open) as open_flights
    from marts.build_info
"""


@dataclass(frozen=True)
class BoardFragment:
    """The board's escaped HTML, with the CSS and JavaScript that the enclosing page must include."""

    html: str
    style: str
    script: str


def read_board(connection: DuckDBPyConnection) -> Board:
    def fetch_rows(query: str) -> list[dict[str, Any]]:
        return [
            {name: json_value for name, value in row.items() if (json_value := _to_json_value(value)) is not None}
            for row in connection.sql(query).to_arrow_table().to_pylist()
        ]

    flights = fetch_rows(_FLIGHTS_QUERY)
    index_by_id = {flight["flight_id"]: index for index, flight in enumerate(flights)}
    for entry in fetch_rows(_PREDICTION_LOG_QUERY):
        if (index := index_by_id.get(entry.pop("flight_id"))) is not None:
            flights[index].setdefault("log_entries", []).append(entry)
    for index, flight in enumerate(flights):
        flight["name"] = _format_flight_name(flight)
        flight["inbound"] = index_by_id.get(flight.pop("inbound_flight_id", None))
        if not flight.get("is_open"):
            flights[index] = {name: flight[name] for name in sorted(flight.keys() & {*_CLOSED_FLIGHT_FIELDS, "name"})}
    return {
        **fetch_rows(_SUMMARY_QUERY)[0],
        "flights": flights,
        "feeds": fetch_rows(_FEEDS_QUERY),
        "skipped": fetch_rows(SKIPPED_FILES_QUERY),
        "rotation_window_h": ROTATION_WINDOW_H,
        "fuel_disclaimer": FUEL_DISCLAIMER,
    }


def render_fragment(board: Board) -> BoardFragment:
    html = _create_jinja_environment().get_template("board.html").render(board=board)
    return BoardFragment(
        html, _read_asset("board.css"), "\n".join(map(_read_asset, ("format.js", "flight.js", "board.js")))
    )


def render_live_page(board: Board) -> str:
    """Renders `board` as a standalone page that polls its own URL for updates."""
    fragment = render_fragment(board)
    digest = b64encode(sha256(fragment.script.encode()).digest()).decode()
    return _create_jinja_environment().get_template("live.html").render(fragment=fragment, script_hash=digest)


def _format_flight_name(flight: dict[str, Any]) -> str:
    airline, number = flight.get("airline", ""), flight.get("flight_number")
    return str(flight["flight_id"] if not number else number if number.startswith(airline) else airline + number)


def _to_json_value(value: object) -> object:
    """Converts timestamps to Unix seconds. Returns None for False and non-finite values, which the page omits."""
    if isinstance(value, datetime):
        return int(value.timestamp())
    if isinstance(value, float):
        return round(value, 3) if math.isfinite(value) else None
    return None if value is False else value


@cache
def _read_asset(name: str) -> str:
    return (files("aeromart.live") / "page" / name).read_text(encoding="utf-8")


@cache
def _create_jinja_environment() -> Environment:
    environment = Environment(loader=PackageLoader("aeromart.live", "page"), autoescape=True, undefined=StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
