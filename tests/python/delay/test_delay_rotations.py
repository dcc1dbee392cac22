"""Live forecasts along a rotation, from models whose training flights had no estimate, slot or retime."""

import numpy as np
import pandas as pd
import pytest

from delay.fleet_builder import MINUTE, make_rotation, make_versions, simulate_disruptions, simulate_history
from delay.leg_builder import parse_time
from harness import Warehouse, write_tables

NOW = parse_time("12:00")
MIN_TURN_MIN = 20
SEEDS = range(4)


def make_case(tail, first_departure, changes=None, **first_leg):
    """Returns the rows of a four-leg rotation. `changes` has the first leg's changed columns by update time."""
    first, *later = make_rotation(tail, parse_time(first_departure), 4)
    changes = [(parse_time(time), parse_times(columns)) for time, columns in (changes or {}).items()]
    return [
        *make_versions(first | parse_times(first_leg), *changes),
        *(row for leg in later for row in make_versions(leg)),
    ]


def parse_times(columns):
    return {name: parse_time(time) for name, time in columns.items()}


def build_warehouse(directory, rows):
    marts = ("flight_outlook", "delay_revisions", "arrival_delay_revisions")
    return Warehouse().run(write_tables(directory, flights=rows), *marts, only="delay", as_of=NOW)


def read_outlook(warehouse):
    return warehouse.frame("from marts.flight_outlook where is_live").set_index("flight_id")


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    retime = {"scheduled_departure_at": "15:00", "scheduled_arrival_at": "16:15"}
    undated = [leg | {"updated_at": pd.NaT} for leg in make_rotation("UNDATED", parse_time("18:00"), 2)]
    undated[0]["scheduled_arrival_at"] = parse_time("21:25")
    rows = [
        *simulate_history(),
        *make_case("PLAIN", "13:00"),
        *make_case("SLOT", "13:00", {"11:30": {"slot_at": "14:05"}}),
        *make_case("ESTIMATE", "13:00", {"11:30": {"estimated_departure_at": "17:00"}}),
        *make_case("SHORT", "13:00", {"11:30": {"estimated_departure_at": "13:30"}}),
        *make_case("RETIME", "11:30", {"11:00": retime}),
        *make_case("SLOW", "09:30", {"09:30": {"departed_at": "09:30"}, "09:42": {"takeoff_at": "09:42"}}),
        *make_case("ETA", "11:00", {"11:00": {"departed_at": "11:00"}, "11:20": {"estimated_arrival_at": "13:45"}}),
        *make_case("CONFLICT", "16:00", scheduled_arrival_at="19:25"),
        *undated,
        *(row for seed in SEEDS for row in simulate_disruptions(seed, 15, NOW)),
    ]
    return build_warehouse(tmp_path_factory.mktemp("rotations"), rows)


@pytest.fixture(scope="module")
def outlook(warehouse):
    return read_outlook(warehouse)


def test_an_undisrupted_rotation_is_forecast_on_time_by_the_boosted_models(warehouse, outlook):
    served = "select distinct method from ml.delay_scores where is_serving"
    assert warehouse.value(served) == "aeromart"
    plain = outlook.filter(like="PLAIN", axis=0)
    assert plain["predicted_delay_min"].abs().max() < 8
    assert plain["predicted_arrival_delay_min"].abs().max() < 12
    assert not plain["has_rotation_conflict"].any()


def test_a_slot_delays_its_own_flight_and_the_next_leg(outlook):
    flight, following = outlook.loc["SLOT-0"], outlook.loc["SLOT-1"]
    assert flight.slot_at == parse_time("14:05")
    # The slot is a take-off time, and taxi-out takes 12 minutes.
    assert flight.predicted_delay_min == pytest.approx(53, abs=15)
    assert flight.lower_delay_min < 65 < flight.upper_delay_min
    assert (flight.late_probability > 0.9, flight.main_cause) == (True, "congestion")
    assert (following.predicted_delay_min > 25, following.main_cause) == (True, "inbound")


@pytest.mark.parametrize(("tail", "estimated_min"), [("ESTIMATE", 240), ("SHORT", 30)])
def test_an_estimate_counts_although_no_training_flight_had_one(outlook, tail, estimated_min):
    flight = outlook.loc[f"{tail}-0"]
    assert flight.predicted_delay_min == pytest.approx(estimated_min, abs=15)
    assert flight.predicted_arrival_delay_min == pytest.approx(estimated_min, abs=20)
    assert min(flight.late_probability, flight.arrival_late_probability) > 0.8
    assert flight.main_cause == "estimate"


def test_a_retimed_flight_leaves_at_its_new_time_and_keeps_its_position_in_the_rotation(outlook):
    flight, following = outlook.loc["RETIME-0"], outlook.loc["RETIME-1"]
    assert parse_time("15:00") <= flight.predicted_departure_at <= parse_time("15:15")
    assert flight.main_cause == "estimate"
    assert (following.inbound_flight_id, following.has_rotation_conflict) == ("RETIME-0", False)
    assert following.predicted_departure_at > parse_time("16:30")


def test_an_airborne_flight_that_is_overdue_is_not_expected_in_the_past(outlook):
    flight = outlook.loc["SLOW-0"]
    assert NOW <= flight.expected_landing_at <= flight.predicted_arrival_at
    assert flight.scheduled_arrival_at + flight.lower_arrival_delay_min * MINUTE >= NOW


def test_an_estimate_of_arrival_counts_for_the_flight_and_its_next_leg(outlook):
    assert outlook.loc["ETA-0", "predicted_arrival_delay_min"] == pytest.approx(90, abs=15)
    assert outlook.loc["ETA-1", "predicted_departure_at"] > parse_time("14:00")


@pytest.mark.parametrize("tail", ["CONFLICT", "UNDATED"])
def test_a_turn_of_minus_85_minutes_is_flagged_and_forecast_with_another_aircraft(outlook, tail):
    assert outlook.filter(like=tail, axis=0).query("has_rotation_conflict").index.tolist() == [f"{tail}-1"]
    flight = outlook.loc[f"{tail}-1"]
    assert abs(flight.predicted_delay_min) < 10
    assert flight.late_probability < 0.5
    assert pd.isna(flight.inbound_flight_id)


def test_a_cause_without_data_is_null_and_the_base_is_one_undisrupted_flight(warehouse):
    forecasts = warehouse.frame("from marts.delay_predictions where split = 'test'")
    assert forecasts["weather_delay_min"].isna().all()
    assert forecasts["inbound_delay_min"].isna().equals(forecasts["inbound_flight_id"].isna())
    assert forecasts["base_delay_min"].nunique() == 1
    assert -5 < forecasts["base_delay_min"].iloc[0] < forecasts["expected_delay_min"].mean()
    assert warehouse.failures("delay_forecast_is_consistent_with_its_interval_and_causes") == []


def list_event_times(warehouse, suffix, condition):
    """Returns each forecast's lower end, median and upper end in epoch minutes, for departures and for arrivals."""
    return [
        warehouse.frame(
            f"""select *, {
                ", ".join(
                    f"epoch(scheduled_{event}_at) / 60 + {score}_{task}_min as {score}"
                    for score in ("lower", "predicted", "upper")
                )
            }, epoch(forecast_at) / 60 as now
            from marts.{task}_{suffix} where {condition}"""
        )
        for task, event in (("delay", "departure"), ("arrival_delay", "arrival"))
    ]


@pytest.mark.parametrize(("suffix", "condition"), [("predictions", "split = 'live'"), ("revisions", "true")])
def test_no_rotation_is_inconsistent_after_random_estimates_slots_retimes_and_swaps(warehouse, suffix, condition):
    departures, arrivals = list_event_times(warehouse, suffix, condition)
    min_turns = warehouse.frame(
        """select distinct flight_id, as_of_at as forecast_at, min_turn_min from intermediate.int_delay__features
        where inbound_flight_id is not null"""
    )
    turns = departures.merge(min_turns).merge(
        arrivals,
        left_on=["inbound_flight_id", "forecast_at"],
        right_on=["flight_id", "forecast_at"],
        suffixes=("", "_in"),
    )
    blocks = departures.merge(arrivals, on=["flight_id", "forecast_at"], suffixes=("", "_in"))
    assert min(len(turns), len(blocks)) > 200
    assert turns["min_turn_min"].between(10, MIN_TURN_MIN).all()
    assert (turns["min_turn_min"] == MIN_TURN_MIN).mean() > 0.95
    for score in ("lower", "predicted", "upper"):
        assert (turns[score] - turns[f"{score}_in"] - turns["min_turn_min"]).min() > -0.02
        assert (blocks[f"{score}_in"] - blocks[score]).min() > 45
    for forecasts, task, prefix in ((departures, "delay", ""), (arrivals, "arrival_delay", "arrival_")):
        assert np.diff(forecasts[["now", "lower", "predicted", "upper"]]).min() > -1e-3
        probability = forecasts[f"{prefix}late_probability"]
        assert ((forecasts[f"predicted_{task}_min"] >= 15) == (probability > 0.5)).all()
        assert ((forecasts[f"upper_{task}_min"] >= 15) == (probability > 0.05)).all()


def test_the_random_rotations_need_reordering_and_have_conflicts(warehouse, outlook):
    """Without this, the test above could pass on rotations that the models alone keep consistent."""
    moved = """select count(*) from intermediate.int_delay__timeline as timeline
        join ml.delay_scores as scores using (flight_id, as_of_at, request_type)
        where task = 'delay' and is_serving and is_live
            and greatest(timeline.lower - scores.lower, timeline.upper - scores.upper) > 1"""
    assert warehouse.value(moved) > 5
    assert outlook.filter(regex="^R[0-9]", axis=0)["has_rotation_conflict"].sum() > 5


def test_a_test_flight_has_an_on_block_revision_at_each_whole_hour_until_it_arrives(warehouse):
    expected = set()
    for flight in warehouse.frame("from marts.arrival_delay_predictions where split = 'test'").itertuples():
        arrived_at = flight.scheduled_arrival_at + round(flight.actual_arrival_delay_min) * MINUTE
        hours = pd.date_range(flight.cutoff_at.ceil("h"), flight.scheduled_arrival_at + 360 * MINUTE, freq="h")
        expected |= {(flight.flight_id, hour) for hour in hours if hour < arrived_at}
    revisions = warehouse.frame("from marts.arrival_delay_revisions")
    assert sorted(zip(revisions["flight_id"], revisions["forecast_at"], strict=True)) == sorted(expected)
    assert set(revisions["phase"]) == {"at the gate", "off-block", "airborne", "landed"}


def test_each_airlines_biased_estimates_are_corrected(tmp_path):
    errors_min = {"EA": 30, "LA": -40}
    rows = [
        row | {"airline": airline}
        for airline in errors_min
        for row in make_case(airline, "13:00", {"10:30": {"estimated_departure_at": "15:00"}})
    ]
    outlook = read_outlook(build_warehouse(tmp_path, [*simulate_history(errors_min), *rows]))
    for airline, error_min in errors_min.items():
        flight = outlook.loc[f"{airline}-0"]
        assert flight.predicted_delay_min == pytest.approx(120 + error_min, abs=10)
        assert flight.predicted_arrival_delay_min == pytest.approx(120 + error_min, abs=15)
