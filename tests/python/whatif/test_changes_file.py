"""Changes files as users save them, against a few flights in an airline's own export format."""

from datetime import datetime

import pytest

from aeromart.warehouse.loading import load_inputs
from aeromart.warehouse.options import Options
from aeromart.whatif.changes import prepare_changes
from aeromart.whatif.changes_file import load_changes
from aeromart_ml.errors import UserError
from harness import Warehouse
from iata_files import SSIM_FEED, format_feeds, format_leg, format_schedule
from loading import utc, write

OPEN_ID = "20250320-XX2"
HEADER = "Flt;Date;Dep;Arr;Reg;STD;STA;OUT;Captain\n"
FILES = {
    "ops.csv": HEADER
    + "XX1;20.03.2025;VIE;CDG;OE-LXA;08:00;10:00;08:05;A\nXX2;20.03.2025;CDG;VIE;OE-LXA;11:00;13:00;;B\n",
    "flight_plans.csv": f"flight_id,planned_at,planned_trip_fuel_kg,passengers\n{OPEN_ID},2025-03-20 06:00,4000,150\n",
    "aeromart.yml": """
tables:
  flights:
    files: ops.csv
    time_zone: local
    flight_key: {flight_number: Flt, date: Date}
    columns: {origin: Dep, destination: Arr, tail_number: Reg, scheduled_departure_at: [Date, STD],
      scheduled_arrival_at: [Date, STA], departed_at: [Date, OUT]}
""",
}


def load_exports(data_dir):
    built = Warehouse().run(data_dir, "flights")
    built.connection.execute("create table marts.flight_outlook as select *, true as is_open from marts.flights")
    return built, load_inputs(built.connection, Options(data_dir=data_dir), data_dir / ".cache")


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    return load_exports(write(tmp_path_factory.mktemp("exports"), FILES))


@pytest.fixture
def read_changes(loaded, tmp_path):
    """Returns a function that gives the added reports, the added plans and the notes for a changes file."""
    built, loader = loaded

    def read_file(content, name="changes.csv"):
        built.connection.execute("drop schema if exists whatif cascade")
        notes = load_changes(loader, write(tmp_path, {name: content}) / name)
        tables, change_notes = prepare_changes(built.connection, name)
        return *(built.rows(f"from {table}") for table in tables.values()), notes + change_notes

    return read_file


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "\ufeffFlight ID;Tail Number;Scheduled departure at;\r\n"
                  "20250320-xx2;oelxa;20.03.2025 12:00;\r\n;;;\r\n"),
        ("a.txt", f"flight_id\ttail_number\tscheduled_departure_at\n"
                  f"{OPEN_ID}\tOE-LXA\t2025-03-20T13:00+01:00".encode("utf-16")),
        ("a.xlsx", {"Swap": [["Plan B"], ["flight_id", "tail_number"], [OPEN_ID, "OE-LXA"]],
                    "Retime": [["flight_id", "scheduled_departure_at"], [OPEN_ID, datetime(2025, 3, 20, 12)]]}),
        ("a.parquet", {"flight_id": [OPEN_ID], "tail_number": ["OE-LXA"],
                       "scheduled_departure_at": [utc("2025-03-20T12")]}),
        ("export.csv", HEADER + "XX2;20.03.2025;CDG;VIE;OE-LXA;13:00;15:00;;B\n"),
    ],
    ids=["locale", "utf16", "workbook", "parquet", "own export"],
)  # fmt: skip
def test_one_retime_is_read_alike_from_every_format(read_changes, name, content):
    (report,), plans, notes = read_changes(content, name)
    assert (report["flight_id"], report["tail_number"], plans, notes) == (OPEN_ID, "OE-LXA", [], [])
    assert report["scheduled_departure_at"] == utc("2025-03-20T12")
    assert report["scheduled_arrival_at"] == utc("2025-03-20T14")


def test_a_schedule_in_a_feeds_ssim_format_adds_its_flights(tmp_path):
    settings = {"aeromart.yml": format_feeds(SSIM_FEED), "winter.ssim": format_schedule(format_leg(1))}
    built, loader = load_exports(write(tmp_path / "data", settings))
    write(tmp_path, {"next.ssim": format_schedule(format_leg(1, period="10FEB2511FEB25"))})
    assert load_changes(loader, tmp_path / "next.ssim") == []
    prepare_changes(built.connection, "next.ssim")
    added = built.frame("from whatif.reports order by flight_id")
    assert added["flight_id"].tolist() == ["20250210-QZ1-EHAM", "20250211-QZ1-EHAM"]


def test_a_new_plan_keeps_the_latest_plans_other_values(read_changes):
    reports, (plan,), _ = read_changes(f"flight_id,planned_trip_fuel_lb\n{OPEN_ID},11023\n")
    assert (reports, plan["passengers"], plan["planned_at"]) == ([], 150, utc("2025-03-20T07:05"))
    assert plan["planned_trip_fuel_kg"] == pytest.approx(5000, abs=1)


@pytest.mark.parametrize("content", ["", "flight_id\n", "flight_id,tail_number\n", f"flight_id,origin\n{OPEN_ID},\n"])
def test_a_file_without_values_changes_nothing(read_changes, content):
    assert read_changes(content)[:2] == ([], [])


def test_an_unknown_tail_or_airport_is_pointed_out(read_changes):
    *_, notes = read_changes(f"flight_id,tail_number,destination\n{OPEN_ID},O'E {{x}},QQQQ\n")
    assert notes == ["No recent flight has the tail number O'E {x}.", "There is no known airport QQQQ."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tail_number\nOE-LXB\n", "has no column flight_id"),
        (f"flight_id,tail\n{OPEN_ID},OE-LXB\n", "has the column tail, which is not a column"),
        (f"flight_id,tail_nubmer\n{OPEN_ID},OE-LXB\n", "Did you mean tail_number"),
        (f"flight_id,slot_at\n{OPEN_ID},soon\n", "line 2, slot_at 'soon'"),
        (f"flight_id,passengers\n{OPEN_ID},-4\n", "line 2, passengers '-4'"),
        ("flight_id,tail_number\n,OE-LXB\n", "line 2, flight_id: It is empty"),
        (f"flight_id,tail_number\n{OPEN_ID},A\n{OPEN_ID},B\n", "several rows that differ in tail_number"),
        ("flight_id,tail_number\n20250320-X2,A\n", f"not an open or recent flight.* Did you mean {OPEN_ID}"),
        (f"flight_id,departed_at\n{OPEN_ID},2025-03-20 11:00\n", "use estimated_departure_at"),
        (f"flight_id,scheduled_arrival_at\n{OPEN_ID},2025-03-20 09:00\n", "not after its scheduled departure"),
        ("Flt;Date;STD\nXX2;20.03.2025;13:00\n", "needs an airport.* Add the columns origin and destination"),
        ("flight_id,passengers\n20250320-XX1,100\n", "needs planned_trip_fuel_kg"),
    ],
)
def test_a_bad_file_gets_an_error_that_names_the_cause(read_changes, content, message):
    with pytest.raises(UserError, match=f"^changes.csv.*{message}"):
        read_changes(content)
