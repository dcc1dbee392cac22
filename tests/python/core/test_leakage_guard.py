"""The guard stops a custom feature that has no `known_at` and leaks, and passes strong legitimate ones."""

import json

import numpy as np
import pandas as pd
import pytest

from aeromart_ml.custom_features import convert_custom_features, infer_custom_types
from aeromart_ml.errors import UserError
from aeromart_ml.leakage import describe_fill_leak, describe_outcome_leak
from harness import Warehouse, write_tables

SEEDS = range(3)


def describe_leak(actual, values, baseline=0.0, event_from=None):
    event = np.nan if event_from is None else (actual >= event_from).astype(float)
    rows = pd.DataFrame({"actual": actual, "actual_event": event, "baseline": baseline})
    return describe_outcome_leak(rows, pd.Series(values).astype("str"))


@pytest.mark.parametrize("flight_count", [300, 5000])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_column_that_is_computed_from_the_outcome_gives_it_away(seed, flight_count):
    random = np.random.default_rng(seed)
    delay = (random.exponential(15, flight_count) - 5).round()
    leaks = {
        "seconds": 60 * delay + random.uniform(0, 60, flight_count),
        "logarithm": np.log(delay + 6),
        "late flag": np.where(delay >= 15, "true", "false"),
        "delay code": np.where(delay > 3, random.choice(["93", "RA", "ATC"], flight_count), None),
        "band": pd.cut(delay, [-np.inf, 0, 30, np.inf], labels=["early", "late", "very late"]),
        "half filled": np.where(random.random(flight_count) < 0.5, delay, np.nan),
    }
    assert [name for name, values in leaks.items() if not describe_leak(delay, values, event_from=15)] == []


@pytest.mark.parametrize("flight_count", [60, 300, 5000])
@pytest.mark.parametrize("seed", SEEDS)
def test_strong_causes_and_unique_values_pass(seed, flight_count):
    random = np.random.default_rng(seed)
    noise, bags = random.normal(0, 3, flight_count), random.integers(50, 200, flight_count)
    is_remote = random.random(flight_count) < 0.3
    cases = {
        "two separate modes": (30 * is_remote + noise, np.where(is_remote, "remote", "bridge")),
        "freighters": (random.exponential(np.where(is_remote, 160, 12)), is_remote.astype(int)),
        "R² of 0.9": (0.2 * bags + noise, bags),
        "unique text": (noise, [f"booking {index}" for index in range(flight_count)]),
        "constant": (noise, [1] * flight_count),
    }
    assert [name for name, case in cases.items() if describe_leak(*case, event_from=15)] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_for_fuel_a_second_plan_passes_and_the_burn_does_not(seed):
    random = np.random.default_rng(seed)
    is_widebody = random.random(2000) < 0.3
    plan = np.where(is_widebody, 40_000, 4000) * random.uniform(0.7, 1.3, 2000)
    better_plan = plan * random.normal(1.02, 0.02, 2000)
    burn = better_plan * random.normal(1, 0.01, 2000)
    assert not describe_leak(burn, better_plan, plan) and not describe_leak(burn, is_widebody.astype(int), plan)
    assert describe_leak(burn, burn / 0.4536, plan) and describe_leak(burn, 100 * (burn / plan - 1), plan)


@pytest.mark.parametrize(
    ("filled_indexes", "is_new", "is_leak"),
    [
        pytest.param(range(200), True, True, id="every flown flight"),
        pytest.param(range(200), False, True, id="every flown flight, in service"),
        pytest.param(range(0, 200, 2), True, True, id="half of the flown flights"),
        pytest.param(range(170), True, True, id="written at the end of each day"),
        pytest.param(range(170), False, False, id="a feed in service is late"),
        pytest.param(range(203), True, False, id="also the next flights"),
        pytest.param(range(0, 200, 40), True, False, id="too sparse to tell"),
    ],
)
def test_a_column_must_also_be_filled_for_flights_that_have_not_flown(filled_indexes, is_new, is_leak):
    flights = pd.DataFrame({"flight_id": range(220)}).eval("is_flown = flight_id < 200").eval("is_unflown = ~is_flown")
    assert bool(describe_fill_leak(flights, pd.Series("1", filled_indexes), is_new=is_new)) == is_leak


def test_a_features_type_is_fixed_by_its_training_values():
    training = pd.DataFrame({"bags": ["1", "2.5", "NA", None], "stand": ["1", "2", "R1", "3"], "is_cargo": "true"})
    later = pd.DataFrame({"bags": ["many", "1e300", "7"], "stand": "4", "is_cargo": ["false", None, "true"]})
    converted = convert_custom_features(infer_custom_types(training, training.columns), later)
    expected = later.assign(bags=[np.nan, np.nan, 7], is_cargo=[0, np.nan, 1])
    pd.testing.assert_frame_equal(converted, expected)


def test_a_training_stops_with_each_name_and_the_remedy_and_passes_once_known_at_is_given(tmp_path):
    random, index = np.random.default_rng(0), np.arange(500)
    scheduled_at = pd.Series(pd.Timestamp("2024-03-01", tz="UTC") + pd.to_timedelta(index, "h"))
    delay_min = pd.Series(random.exponential(12, 500).round()).where(index < 490)
    departed_at = scheduled_at + pd.to_timedelta(delay_min, "min")
    flights = pd.DataFrame({"flight_id": [f"F{number}" for number in index], "origin": "JFK", "destination": "BOS"})
    custom = flights[["flight_id"]].assign(
        boarded=pd.Series(random.integers(90, 180, 500)).where(departed_at.notna()),
        lateness=60 * delay_min.fillna(0),
        stand=random.choice(["A1", "R2"], 500),
        unused=None,
    )
    flights = flights.assign(scheduled_departure_at=scheduled_at, departed_at=departed_at)
    warehouse = Warehouse()

    def train(names, rows):
        (tmp_path / "aeromart.yml").write_text(json.dumps({"delay": {"custom_features": names}}))
        warehouse.run(write_tables(tmp_path, flights=flights, custom_features=rows), "delay_training")
        return warehouse.value("select reason from ml.delay_training")

    with pytest.raises(UserError) as error:
        train(["boarded", "lateness", "stand", "unused"], custom)
    boarded, lateness, unused = str(error.value).splitlines()
    assert "boarded has no known_at, and is filled only for flights that have flown: 490 of 490" in boarded
    assert "lateness has no known_at, and gives the outcome away" in lateness
    assert "tables.custom_features.columns.known_at" in lateness and "unused has no value" in unused

    dated = pd.concat([custom[["flight_id", "stand"]], custom.drop(columns="stand").assign(known_at=departed_at)[:490]])
    assert "Adding stand (text) changes" in train(["stand"], dated)
    assert "features changed: boarded. Adding boarded (numeric) changes" in train(["stand", "boarded"], dated)
    with pytest.raises(UserError, match="names airline, which is a built-in column"):
        train(["airline"], custom.assign(airline="X"))
