"""A small simulated fleet's history, and today's rotations as a feed of changes."""

import numpy as np
import pandas as pd

from delay.leg_builder import DAY, make_leg, parse_time

HISTORY_DAYS, HISTORY_AIRCRAFT = 24, 8
#: Each aircraft shuttles between two airports. A leg takes 75 minutes, and a turn has 45.
LEG_COUNT, BLOCK_MIN, TURN_MIN = 6, 75, 45
MOVEMENT_COLUMNS = ("departed_at", "takeoff_at", "landed_at", "arrived_at")
MINUTE = pd.Timedelta(minutes=1)


def make_rotation(tail, first_departure_at, leg_count=LEG_COUNT):
    """Returns the scheduled legs of `tail`, whose IDs are `<tail>-0`, `<tail>-1` and so on."""
    legs = []
    for index in range(leg_count):
        due_at = first_departure_at + index * (BLOCK_MIN + TURN_MIN) * MINUTE
        leg = make_leg(f"{tail}-{index}", "MUC-AMS" if index % 2 else "AMS-MUC", None, None, tail=tail)
        legs.append(leg | {"scheduled_departure_at": due_at, "scheduled_arrival_at": due_at + BLOCK_MIN * MINUTE})
    return legs


def make_versions(leg, *changes):
    """Returns `leg` as planned 20 hours before its departure, and after each change of (update time, columns)."""
    rows = [leg | {"updated_at": min(leg["scheduled_departure_at"] - pd.Timedelta(hours=20), parse_time("00:00"))}]
    for updated_at, columns in sorted(changes, key=lambda change: change[0]):
        rows.append(rows[-1] | columns | {"updated_at": updated_at})
    return rows


def simulate_history(estimate_errors_min=None):
    """Returns the flown legs of the days before DAY, of which about one in seven has a primary delay.

    `estimate_errors_min` divides the aircraft among airlines, and gives each long delay an estimate that is too early
    by its airline's value. Without it, no flight has an estimate.
    """
    rng, rows = np.random.default_rng(27), []
    airlines = list(estimate_errors_min or ["XX"])
    for day in range(1, HISTORY_DAYS + 1):
        for aircraft in range(HISTORY_AIRCRAFT):
            start_at = DAY - pd.Timedelta(days=day) + (300 + 15 * aircraft) * MINUTE
            ready_at, airline = start_at - 60 * MINUTE, airlines[aircraft % len(airlines)]
            for index, leg in enumerate(make_rotation(f"H{aircraft}", start_at)):
                due_at, primary_min = leg["scheduled_departure_at"], rng.exponential(45) * (rng.random() < 0.15)
                departed_at = max(ready_at, due_at + round(rng.normal(-1, 3) + primary_min) * MINUTE)
                durations = np.cumsum([0, rng.integers(9, 16), rng.integers(48, 60), rng.integers(4, 9)])
                times = dict(zip(MOVEMENT_COLUMNS, [departed_at + total * MINUTE for total in durations], strict=True))
                changes = [(at, {column: at}) for column, at in times.items()]
                if estimate_errors_min and departed_at - due_at > 40 * MINUTE:
                    estimate = {"estimated_departure_at": departed_at - estimate_errors_min[airline] * MINUTE}
                    changes.append((due_at - 150 * MINUTE, estimate))
                names = {
                    "flight_id": f"{leg['flight_id']}-D{day}",
                    "flight_number": f"{aircraft}{index}",
                    "airline": airline,
                }
                rows += make_versions(leg | names, *changes)
                ready_at = times["arrived_at"] + rng.integers(28, 38) * MINUTE
    return rows


def simulate_disruptions(seed, aircraft_count, now):
    """Returns today's legs of aircraft with random movements, estimates, slots, retimes and swaps, as of `now`."""
    rng, rows = np.random.default_rng(seed), []
    tails = [f"R{seed}X{aircraft}" for aircraft in range(aircraft_count)]
    for tail in tails:
        ready_at = start_at = now + rng.integers(-300, 120) * MINUTE
        for leg in make_rotation(tail, start_at):
            due_at, due_in_at = leg["scheduled_departure_at"], leg["scheduled_arrival_at"]
            departed_at = max(due_at, ready_at) + round(rng.exponential(25)) * MINUTE
            times = [departed_at + minutes * MINUTE for minutes in (0, 12, 66, 72)]
            ready_at = times[-1] + 30 * MINUTE
            changes = [(at, {column: at}) for column, at in zip(MOVEMENT_COLUMNS, times, strict=True) if at <= now]
            shifts = [rng.integers(-10, 300) * MINUTE for _ in range(4)]
            disruptions = [
                {"estimated_departure_at": due_at + shifts[0]},
                {"estimated_arrival_at": due_in_at + shifts[1]},
                {"slot_at": due_at + shifts[2]},
                {"scheduled_departure_at": due_at + shifts[3], "scheduled_arrival_at": due_in_at + shifts[3]},
                {"tail_number": tails[rng.integers(aircraft_count)]},
            ]
            changes += [
                (min(now, departed_at) - rng.integers(1, 200) * MINUTE, columns)
                for columns in disruptions
                if rng.random() < 0.1
            ]
            rows += make_versions(leg, *changes)
    return rows
