"""Compares the rows of `flight_outlook` before and after the changes, as text for the terminal."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

import pyarrow as pa

from aeromart.formatting import format_value

type Row = dict[str, Any]

NULL_TEXT, ARROW = "–", "→"
FUEL_HEADER = "Trip fuel (kg)"
#: The columns that the table has only if one of their values changes.
OPTIONAL_HEADERS = ("Route", FUEL_HEADER)
#: Any change moves the forecasts of all flights at its airports a little. A smaller change than this is not listed.
MIN_CHANGE_MIN = 1
FACT_COLUMNS = (
    "is_open", "tail_number", "aircraft_type", "origin", "destination", "scheduled_departure_at",
    "scheduled_arrival_at", "retimed_departure_at", "estimated_departure_at", "departed_at", "planned_trip_fuel_kg",
    "slot_at", "has_rotation_conflict",
)  # fmt: skip


def _describe_status(before: Row | None, after: Row) -> str:
    if not after["is_open"]:
        return "cancelled" if after["is_cancelled"] else "closed"
    is_added = not (before and before["is_open"])
    return ", ".join(["added"] * is_added + ["rotation conflict"] * after["has_rotation_conflict"])


def _get_departure_delay(row: Row) -> float | None:
    """The mean forecast, because means add up over flights. For a flight that has left, the actual delay."""
    columns = ("expected_delay_min", "predicted_delay_min") if row["delay_split"] == "live" else ("actual_delay_min",)
    return next((row[column] for column in columns if row[column] is not None), None)


def _get_arrival_delay(row: Row) -> float | None:
    delay_min: float | None = row["predicted_arrival_delay_min"] if row["arrival_delay_split"] == "live" else None
    return delay_min


#: The table's headers, each with its value and format.
COLUMNS: dict[str, tuple[Callable[[Row], Any], str]] = {
    "Flight": (lambda row: row["flight_id"], "{}"),
    "Tail": (lambda row: row["tail_number"], "{}"),
    "Route": (lambda row: f"{row['origin'] or '?'}-{row['destination'] or '?'}", "{}"),
    "Off-block (UTC)": (lambda row: row["departed_at"] or row["predicted_departure_at"], "{:%d %b %H:%M}"),
    "Delay (min)": (_get_departure_delay, "{:z.0f}"),
    "On-block": (lambda row: row["predicted_arrival_at"], "{:%H:%M}"),
    FUEL_HEADER: (lambda row: row["predicted_trip_fuel_kg"] or row["planned_trip_fuel_kg"], "{:,.0f}"),
}
#: For each kind of delay that is totalled, its value in minutes.
DELAYS: dict[str, Callable[[Row], float | None]] = {"departure": _get_departure_delay, "arrival": _get_arrival_delay}


class Comparison:
    def __init__(self, before: pa.Table, after: pa.Table) -> None:
        before_by_id: dict[str, Row] = {row["flight_id"]: row for row in before.to_pylist()}
        self._pairs = [(before_by_id.get(row["flight_id"]), row) for row in after.to_pylist()]

    def list_changed_flights(self) -> list[dict[str, str]]:
        """Returns each changed flight's cells by header, the largest change first."""
        rows = []
        for before, after in sorted(self._pairs, key=lambda pair: -_measure_change(*pair)):
            if _measure_change(before, after) < MIN_CHANGE_MIN:
                break
            old_cells = _format_cells(before or after)
            cells = map(_join_cells, old_cells, _format_cells(after) if after["is_open"] else old_cells, strict=True)
            rows.append(dict(zip(COLUMNS, cells, strict=True)) | {"Status": _describe_status(before, after)})
        omitted = [header for header in OPTIONAL_HEADERS if not any(ARROW in row[header] for row in rows)]
        omitted += [header for header in (*COLUMNS, "Status") if all(row[header] in ("", NULL_TEXT) for row in rows)]
        return [{header: cell for header, cell in row.items() if header not in omitted} for row in rows]

    def describe_totals(self) -> list[str]:
        """Flights that are added or closed are totalled apart, so that a cancellation does not hide in a gain."""
        kept = [(before, after) for before, after in self._pairs if before and before["is_open"] and after["is_open"]]
        groups = {
            "cancelled or closed": [before for before, after in self._pairs if before and not after["is_open"]],
            "added": [after for before, after in self._pairs if not (before and before["is_open"])],
        }
        lines = []
        for kind, get_delay in DELAYS.items():
            old_min, new_min = (round(sum(get_delay(pair[index]) or 0 for pair in kept)) for index in (0, 1))
            if any(get_delay(after) is not None for _, after in kept):
                effect = f"{abs(new_min - old_min):,} min {'more' if new_min > old_min else 'less'}"
                lines.append(
                    f"Total {kind} delay of the flights that stay open: {old_min:,} {ARROW} {new_min:,} min, "
                    f"{'no change' if old_min == new_min else effect}."
                )
        for label, rows in groups.items():
            if rows:
                delay_min = sum(_get_departure_delay(row) or 0 for row in rows)
                lines.append(f"Flights {label}: {len(rows):,}, with {delay_min:z,.0f} min of departure delay.")
        old_count, new_count = (
            sum(bool(row and row["is_open"] and row["has_rotation_conflict"]) for row in rows)
            for rows in ([pair[0] for pair in self._pairs], [pair[1] for pair in self._pairs])
        )
        if old_count != new_count:
            lines.append(
                f"Flights whose aircraft cannot fly its rotation as scheduled: {old_count:,} {ARROW} {new_count:,}. "
                "Their forecasts assume that it will be changed, so the totals lack that cost."
            )
        # Before its cut-off, a flight's delay counts from its new schedule.
        shifts = [
            (after["scheduled_departure_at"] - before["scheduled_departure_at"]) / timedelta(minutes=1)
            for before, after in kept
            if before["scheduled_departure_at"] not in (None, after["scheduled_departure_at"])
        ]
        if shifts:
            lines.append(f"Retimes move the schedule by {sum(shifts):+,.0f} min in all, which does not count as delay.")
        return lines


def _format_cells(row: Row) -> list[str]:
    values = ((get_value(row), pattern) for get_value, pattern in COLUMNS.values())
    return [NULL_TEXT if value is None else format_value(pattern.format(value)) for value, pattern in values]


def _join_cells(old_text: str, new_text: str) -> str:
    """The words that both start with, such as a date, are written once."""
    if old_text == new_text:
        return new_text
    prefix, separator, _ = old_text.rpartition(" ")
    return f"{old_text} {ARROW} {new_text.removeprefix(prefix + separator)}"


def _measure_change(before: Row | None, after: Row) -> float:
    """The largest change in minutes of delay. It is infinite if the flight's own facts or its fuel forecast change."""
    if before is None or any(before[column] != after[column] for column in FACT_COLUMNS):
        return float("inf")
    if abs((after["predicted_trip_fuel_kg"] or 0) - (before["predicted_trip_fuel_kg"] or 0)) >= 1:
        return float("inf")
    return max(abs((get_delay(after) or 0) - (get_delay(before) or 0)) for get_delay in DELAYS.values())
