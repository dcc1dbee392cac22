"""Loading the input `custom_features`, whose columns the user defines."""

import json
import sqlite3
from contextlib import closing

import pytest

from aeromart.inputs.config.settings import validate_settings
from aeromart_ml.errors import UserError
from loading import Inputs, utc

FLIGHTS = {"flights.csv": "flight_id,scheduled_departure_at\nA,2024-03-04 10:00\nB,2024-03-04 11:00\n"}
JSON_ROWS = [{"flight_id": "A", "load": 1200.5, "is_cargo": True}, {"flight_id": "B", "load": 3, "is_cargo": False}]


def format_settings(feeds=None, listed=()):
    return json.dumps({"tables": {"custom_features": feeds or {}}, "delay": {"custom_features": list(listed)}})


def read_values(inputs):
    return inputs.rows("select flight_id, feature, value from staging.stg_custom_features order by all")


def test_only_mapped_and_listed_columns_are_loaded(tmp_path):
    files = FLIGHTS | {"custom_features.csv": "Leg,Stand,Bag Count,Captain\na,007,12.0,Smith\nB,,N/A,Jones\n"}
    inputs = Inputs(
        tmp_path, files, format_settings({"columns": {"flight_id": "Leg", "stand": "Stand"}}, ["bag_count"])
    )
    assert read_values(inputs) == [("A", "bag_count", "12"), ("A", "stand", "007")]
    assert "Smith" not in str(inputs.content("custom_features"))


def test_listing_another_column_reloads_a_cached_file(tmp_path):
    Inputs(
        tmp_path, FLIGHTS | {"custom_features.csv": "flight_id,stand,bags\nA,R1,9\n"}, format_settings(listed=["bags"])
    )
    inputs = Inputs(tmp_path, settings=format_settings(listed=["stand"]))
    assert read_values(inputs) == [("A", "stand", "R1")]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("feed.csv", "flight_id,load,is_cargo\nA,1200.5,True\nB,3,FALSE\n", {}),
        ("feed.csv", "flight_id;load;is_cargo\nA;1200,5;true\nB;3;false\n", {}),
        ("feed.csv", "flight_id;load;is_cargo\nA;1.200,5;true\nB;3,0;false\n", {"decimal_mark": ","}),
        ("feed.csv", 'flight_id,load,is_cargo\nA,"1,200.5",true\nB,3,false\n', {"decimal_mark": "."}),
        ("feed.parquet", {"flight_id": ["A", "B"], "load": [1200.5, 3.0], "is_cargo": [True, False]}, {}),
        ("feed.xlsx", {"Sheet": [["flight_id", "load", "is_cargo"], ["A", 1200.5, True], ["B", 3, False]]}, {}),
        ("feed.jsonl", "\n".join(map(json.dumps, JSON_ROWS)), {}),
    ],
)
def test_numbers_and_booleans_have_one_spelling_in_every_format(tmp_path, name, content, options):
    settings = format_settings({"files": name} | options, ["load", "is_cargo"])
    values = [value for *_, value in read_values(Inputs(tmp_path, FLIGHTS | {name: content}, settings))]
    assert values == ["true", "1200.5", "false", "3"]


def test_feeds_of_files_and_queries_are_merged_and_an_empty_cell_keeps_the_value(tmp_path):
    with closing(sqlite3.connect(tmp_path / "ground.db")) as connection:
        connection.executescript("create table loads (leg, pounds); insert into loads values ('A', 1000)")
    files = FLIGHTS | {
        "stands_20240303.csv": "flight_id,known_at,stand\nA,2024-03-03 08:00,R1\nA,2024-03-03 09:00,R2\n",
        "stands_20240304.csv": "flight_id,known_at,stand\nA,2024-03-03 09:00,R3\nA,2024-03-04 07:00,\n",
    }
    columns = {"flight_id": "leg", "cargo_kg": {"from": "pounds", "unit": "lb"}}
    feeds = [{"files": "stands_*.csv"}, {"database": "ground.db", "query": "select * from loads", "columns": columns}]
    inputs = Inputs(tmp_path, files, format_settings(feeds, ["stand"]))
    assert inputs.rows(
        "select value, known_at, until_at from staging.stg_custom_features order by feature, known_at"
    ) == [
        ("453.59237", None, None),
        ("R1", utc("2024-03-03 08:00"), utc("2024-03-03 09:00")),
        ("R3", utc("2024-03-03 09:00"), None),
    ]


def test_an_unreadable_known_at_rejects_its_row_so_that_it_is_not_known_from_the_start(tmp_path):
    rows = [f"F{index},2024-03-04 08:00,R1" for index in range(9)]
    files = {"custom_features.csv": "\n".join(["flight_id,known_at,stand", "A,soon,R2", *rows])}
    inputs = Inputs(tmp_path, FLIGHTS | files, format_settings(listed=["stand"]))
    assert inputs.problems() == [(2, "known_at", "soon")]
    assert {value for *_, value in read_values(inputs)} == {"R1"}


def test_a_scaled_column_that_is_mostly_text_stops_the_build(tmp_path):
    files = {"custom_features.csv": "\n".join(["flight_id,order", "A,1", *(f"F{index},few" for index in range(9))])}
    with pytest.raises(UserError, match=r"9 of 10 values of custom_features.order were rejected"):
        Inputs(tmp_path, FLIGHTS | files, format_settings({"columns": {"order": {"scale": 2}}}))


def test_a_reused_flight_id_is_dated_by_known_at(tmp_path):
    files = {
        "flights.csv": "flight_id,scheduled_departure_at\nA,2024-03-04 10:00\nA,2024-03-05 10:00\n",
        "custom_features.csv": "flight_id,known_at,stand\nA,2024-03-04 07:00,R1\nA,2024-03-05 07:00,R2\n",
    }
    inputs = Inputs(tmp_path, files, format_settings(listed=["stand"]))
    assert read_values(inputs) == [("20240304-A", "stand", "R1"), ("20240305-A", "stand", "R2")]


def test_a_live_load_keeps_a_value_that_was_known_long_before_a_recent_flight(tmp_path):
    files = FLIGHTS | {"custom_features.csv": "flight_id,known_at,stand\nA,2000-01-01,R1\nOLD,2000-01-01,R2\n"}
    inputs = Inputs(tmp_path, files, format_settings(listed=["stand"]), since=utc("2024-03-01 00:00"))
    assert read_values(inputs) == [("A", "stand", "R1")]


def test_a_listed_feature_that_no_feed_has_stops_the_build(tmp_path):
    with pytest.raises(UserError, match=r"delay.custom_features names stnd, which no feed .* Did you mean Stand\?"):
        Inputs(tmp_path, FLIGHTS | {"custom_features.csv": "flight_id,Stand\nA,R1\n"}, format_settings(listed=["stnd"]))


@pytest.mark.parametrize("name", ["a'; drop table x; --", "{{ 1 }}", "Stand", "a__1", "x" * 64, "actual_bags", "base"])
def test_an_invalid_name_is_rejected_with_the_remedy(name):
    for settings in (format_settings(listed=[name]), format_settings({"columns": {name: "Header"}})):
        with pytest.raises(UserError, match=r"the feature name .* Map your header to another name"):
            validate_settings(json.loads(settings), "aeromart.yml", None)
