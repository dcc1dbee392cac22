"""delay_propagation on hand-made and random rotations, and the queries of docs/propagation.md."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from aeromart.project import PROJECT_DIR
from delay.leg_builder import DAY, make_leg, parse_time
from harness import Warehouse, write_tables

MINUTES = ["primary_delay_min", "reactionary_delay_min", "downstream_delay_min"]
LEGS = [
    # Turns of 40 minutes absorb 10 each. A3 adds 60 minutes to the 40 that it inherits.
    make_leg("A1", "AMS-MUC", "06:00", "07:00", "07:00", "08:00", "A", delay_code="41"),
    make_leg("A2", "MUC-AMS", "07:40", "08:40", "08:30", "09:30", "A", delay_code="93"),
    make_leg("A3", "AMS-CPH", "09:20", "10:20", "11:00", "12:00", "A", delay_code="63"),
    make_leg("A4", "CPH-AMS", "11:00", "12:00", "12:30", "13:30", "A", delay_code="93"),
    # B1 leaves on time and loses 30 minutes en route. B2 is cancelled, and B4 starts at another airport.
    make_leg("B1", "AMS-MUC", "06:00", "07:00", "06:00", "07:30", "B"),
    make_leg("B2", "MUC-VIE", "07:10", "08:00", tail="B", is_cancelled=True),
    make_leg("B3", "MUC-AMS", "07:30", "08:30", "08:00", "09:00", "B"),
    make_leg("B4", "CPH-AMS", "09:00", "10:00", "09:45", "10:45", "B"),
    # C1 has no on-block time, and C2 no off-block time.
    make_leg("C1", "AMS-MUC", "06:00", "07:00", "06:20", None, "C"),
    make_leg("C2", "MUC-AMS", "07:30", "08:30", "07:50", "08:50", "C"),
    make_leg("C3", "AMS-MUC", "09:00", "10:00", None, "10:25", "C", takeoff_at=parse_time("09:30")),
    make_leg("C4", "MUC-AMS", "10:30", "11:30", "10:40", "11:40", "C"),
    # Flights without a tail number are no rotation.
    make_leg("N1", "AMS-MUC", "06:00", "07:00", "06:30", "07:30"),
    make_leg("N2", "MUC-AMS", "07:30", "08:30", "08:00", "09:00"),
    make_leg("F1", "AMS-MUC", "20:00", "21:00", tail="A"),
]


def build_propagation(directory, legs, settings=""):
    write_tables(directory, flights=legs).joinpath("aeromart.yml").write_text(settings)
    return Warehouse().run(directory, "delay_propagation")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build_propagation(tmp_path_factory.mktemp("propagation"), LEGS, "delay: {cost_per_min: 50}")


@pytest.fixture(scope="module")
def rows(built):
    return built.frame("from marts.delay_propagation").set_index("flight_id")


def test_reactionary_minutes_are_shared_among_the_legs_that_caused_them(rows):
    rotation = rows.loc[["A1", "A2", "A3", "A4"]]
    assert rotation[MINUTES].to_numpy().tolist() == [[60, 0, 50 + 40 + 36], [0, 50, 0], [60, 40, 54], [0, 90, 0]]
    assert rotation["root_flight_id"].tolist() == ["A1", "A1", "A1", "A3"]
    assert rotation["inbound_flight_id"].fillna("").tolist() == ["", "A1", "A2", "A3"]
    assert rotation["total_delay_cost"].tolist() == [50 * 186, 0, 50 * 114, 0]


def test_delay_that_arose_en_route_is_not_charged_to_the_station(rows):
    columns = ["en_route_delay_min", "downstream_delay_min", "en_route_downstream_delay_min", "total_delay_min"]
    assert rows.loc["B1", columns].tolist() == [30, 30, 30, 0]
    assert rows.loc["B3", ["inbound_flight_id", "root_flight_id", "reactionary_delay_min"]].tolist() == ["B1", "B1", 30]


def test_a_flight_without_an_inbound_leg_has_only_primary_delay(rows):
    assert rows.loc[["B4", "N2"], MINUTES].to_numpy().tolist() == [[45, 0, 0], [30, 0, 0]]
    assert rows.loc[["B4", "N2"], "inbound_flight_id"].isna().all()
    assert {"B2", "F1"}.isdisjoint(rows.index)


def test_a_leg_with_a_missing_time_still_passes_on_its_delay(rows):
    assert rows.loc[["C1", "C3"], "downstream_delay_min"].tolist() == [20, 10]
    assert rows.loc["C3", MINUTES[:2]].isna().all()


def test_the_documented_queries_rank_by_the_whole_delay(built):
    queries = re.findall(r"```sql\n(.*?);\n```", (PROJECT_DIR / "docs" / "propagation.md").read_text("utf-8"), re.S)
    stations, codes, turns, routes = (built.frame(query).iloc[0].to_dict() for query in queries)
    assert (stations["origin"], stations["total_min"], stations["cost"]) == ("EHAM", 186 + 114 + 40 + 30, 50 * 370)
    assert (codes["delay_code"], codes["primary_min"], codes["total_min"]) == ("41", 60, 186)
    assert (turns["inbound_flight_number"], turns["flight_number"], turns["total_min"]) == ("A2", "A3", 114)
    assert (routes["origin"], routes["destination"], routes["downstream_min"]) == ("EHAM", "EDDM", 40)


def simulate_rotations(rng, tail_count=30, leg_count=40):
    """Random delays, block overruns and turns, some shorter than the minimum, with a few legs missing."""
    legs, to_time = [], lambda minutes: DAY + pd.Timedelta(minutes=int(minutes))
    for tail in range(tail_count):
        due_out = ready = 0
        for index in range(leg_count):
            out = max(due_out - 5, ready) + rng.choice([0, 0, 3, 15, 90])
            arrived = out + 70 + rng.integers(-15, 25)
            times = {"scheduled_departure_at": due_out, "scheduled_arrival_at": due_out + 70}
            times |= {"departed_at": out, "arrived_at": arrived}
            route = "MUC-AMS" if index % 2 else "AMS-MUC"
            leg = make_leg(f"T{tail}-{index:02}", route, None, None, tail=f"T{tail}")
            legs += [leg | {name: to_time(time) for name, time in times.items()}] * int(rng.random() > 0.05)
            due_out, ready = due_out + 70 + rng.choice([15, 30, 45, 80, 400]), arrived + rng.integers(20, 40)
    return pd.DataFrame(legs)


def test_minutes_are_conserved_along_random_rotations(tmp_path):
    legs = simulate_rotations(np.random.default_rng(7))
    built = build_propagation(tmp_path, legs, "delay: {propagation_turn_min: 25}")
    rows = built.frame("from marts.delay_propagation order by flight_id").merge(legs.filter(regex="flight_id|_at$"))
    minute = pd.Timedelta(minutes=1)
    departure_delay = ((rows["departed_at"] - rows["scheduled_departure_at"]) / minute).clip(lower=0)
    inbound_delay = ((rows["arrived_at"] - rows["scheduled_arrival_at"]) / minute).shift()
    inherited = (inbound_delay - (rows["scheduled_turn_min"] - 25).clip(lower=0)).fillna(0).clip(0, departure_delay)
    assert len(rows) == len(legs)
    assert (inherited > 0).mean() > 0.3
    np.testing.assert_allclose(rows["reactionary_delay_min"], inherited)
    np.testing.assert_allclose(rows["primary_delay_min"], departure_delay - inherited)
    by_tail = rows.groupby("tail_number").sum(numeric_only=True)
    np.testing.assert_allclose(by_tail["downstream_delay_min"], by_tail["reactionary_delay_min"], atol=0.01)
    np.testing.assert_allclose(
        (rows["total_delay_min"] + rows["en_route_downstream_delay_min"]).sum(), departure_delay.sum(), atol=0.05
    )

    # The same attribution, leg by leg. `sources` has the previous leg's minutes by the flight on which they arose.
    downstream, sources = Counter(), {}
    for row in rows.itertuples():
        share = row.reactionary_delay_min and row.reactionary_delay_min / sum(sources.values())
        sources = {flight_id: share * minutes for flight_id, minutes in sources.items() if share}
        downstream.update(sources)
        if share:
            assert sources[row.root_flight_id] == pytest.approx(max(sources.values()))
        else:
            assert row.root_flight_id == row.flight_id
        sources[row.flight_id] = row.primary_delay_min + row.en_route_delay_min
    np.testing.assert_allclose(rows["downstream_delay_min"], rows["flight_id"].map(downstream), atol=1e-3)
