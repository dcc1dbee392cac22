"""Health checks and accuracy, computed from a prediction log that the tests write."""

import json

import numpy as np
import pandas as pd
import pytest

from aeromart.report.lead_time import create_lead_time_blocks
from aeromart.report.marts import MartReader
from harness import Warehouse, compile_graph, write_tables

NOW = pd.Timestamp("2024-03-08 12:00Z")
MODELS = ("int_issued_errors", "issued_accuracy", "issued_accuracy_daily", "int_fuel__checks", "model_health")
FLIGHT_COUNT = 120


def to_minutes(count):
    return pd.to_timedelta(count, unit="min")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Hourly flights that burn their plan. The last one lands 10 hours before the latest weather report."""
    departed_at = NOW - to_minutes(660 + 60 * np.arange(FLIGHT_COUNT))
    flight_ids = [f"F{index}" for index in range(FLIGHT_COUNT)]
    directory = write_tables(
        tmp_path_factory.mktemp("issued"),
        flights={
            **{"flight_id": flight_ids, "airline": "ZZ", "origin": "LHR", "destination": "CDG", "trip_fuel_kg": 3000},
            **{"scheduled_departure_at": departed_at, "departed_at": departed_at},
            "landed_at": departed_at + to_minutes(60),
        },
        flight_plans={
            "flight_id": flight_ids,
            "planned_trip_fuel_kg": 3000,
            "planned_at": departed_at - to_minutes(120),
        },
        weather=[{"airport": "LHR", "observed_at": NOW}],
    )
    warehouse = Warehouse().run(directory, *MODELS, "delay_revisions")
    warehouse.connection.execute("update marts.task_status set is_trained = task in ('fuel', 'delay')")
    return warehouse


def evaluate_log(warehouse, *entries):
    """Replaces the log with `entries`, which are data frames, and rebuilds the models that read it."""
    warehouse.connection.execute("delete from marts.prediction_log")
    for rows in entries:
        warehouse.connection.register("entries", rows)
        warehouse.connection.execute("insert into marts.prediction_log by name from entries")
    return warehouse.run(None, *MODELS, reuse=compile_graph().nodes.keys() - set(MODELS))


def create_delay_entries(lead_min, actual, predicted, *, age_days=1, features=None, origin="EGLL", **columns):
    """One entry for each value of `actual`, against a baseline of 0 and with an interval of 10 minutes either way."""
    due_at, count = NOW - pd.Timedelta(days=age_days), len(actual)
    issued_at = due_at - to_minutes(lead_min)
    rows = pd.DataFrame({"flight_id": [f"{origin}{age_days}-{index}" for index in range(count)], "actual": actual})
    return rows.assign(
        **{"task": "delay", "model_id": "M1", "revision": 1, "predicted": predicted, "baseline_predicted": 0},
        **{"due_at": due_at, "cutoff_at": due_at - to_minutes(120), "actual_event": rows["actual"] >= 15},
        **{"issued_at": issued_at, "logged_at": issued_at, "moment_at": issued_at},
        actual_known_at=due_at + to_minutes(rows["actual"]),
        lower=np.subtract(predicted, 10),
        upper=np.add(predicted, 10),
        prediction=json.dumps({"origin": origin}),
        features=[json.dumps(values) for values in features or [{"estimated_delay_min": None}] * count],
    ).assign(**columns)


def get_check(warehouse, task, name):
    (check,) = warehouse.rows("from marts.model_health where task = ? and check_name = ?", task, name)
    return check


def test_one_lead_time_that_is_worse_than_the_baseline_is_bad_and_the_dbt_test_finds_it(built):
    test = "has_no_bad_check_model_health_"
    recent = create_delay_entries(359, [20] * 60, 19)
    evaluate_log(built, create_delay_entries(400, [20] * 60, 5, upper=30), recent)
    assert get_check(built, "delay", "accuracy")["value_pct"] == 75
    assert [row for row in built.failures(test) if row["task"] == "delay"] == []
    evaluate_log(built, create_delay_entries(400, [20] * 60, 41), recent)
    accuracy = get_check(built, "delay", "accuracy")
    assert (accuracy["value_pct"], accuracy["flights"], accuracy["is_bad"]) == (105, 60, True)
    assert "6 h or more" in accuracy["measure"]
    assert get_check(built, "delay", "coverage")["value_pct"] == 100
    assert {row["check_name"] for row in built.failures(test) if row["task"] == "delay"} == {"accuracy", "coverage"}


@pytest.mark.parametrize("predicted", [[0] * 60, [-10, 9] * 30])
def test_a_tie_with_the_baseline_or_a_difference_within_noise_is_not_bad(built, predicted):
    check = get_check(evaluate_log(built, create_delay_entries(60, [20] * 60, predicted)), "delay", "accuracy")
    assert check["value_pct"] >= 100
    assert check["is_bad"] is False


@pytest.mark.parametrize(("count", "age_days", "expected_flights"), [(0, 1, 0), (49, 1, 49), (60, 8, 0)])
def test_too_few_recent_outcomes_are_not_evaluated(built, count, age_days, expected_flights):
    evaluate_log(built, *[create_delay_entries(60, [20] * count, 90, age_days=age_days) for _ in range(count > 0)])
    checks = [get_check(built, *key) for key in [("delay", "accuracy"), ("delay", "coverage"), ("fuel", "safety")]]
    assert [check["flights"] for check in checks] == [expected_flights, expected_flights, 0]
    for check in checks:
        assert (check["value_pct"], check["is_bad"]) == (None, None)
        assert check["measure"].startswith("not evaluated: fewer than 50")


def test_a_quiet_feed_with_no_departure_due_has_a_value_that_agrees_with_is_bad(built):
    assert built.value("select behind_min from staging.stg_watermarks where input_table = 'flights'") == 600
    checks = evaluate_log(built).frame("from marts.model_health where is_bad is not null")
    assert (checks["is_bad"] == (checks["value_pct"] > checks["threshold_pct"])).all()
    feeds = checks[(checks["task"] == "fuel") & (checks["check_name"] == "feed")]
    # The last plan is 13 hours old, against a limit of 12.
    assert sorted(feeds["value_pct"]) == pytest.approx([0, 100 * 13 / 12])


def test_the_safety_check_evaluates_the_last_advice_that_was_issued(built):
    entries = built.frame(
        """select 'fuel' as task, flight_id, cutoff_at, cutoff_at as issued_at, cutoff_at as logged_at, 1 as revision,
            actual, known_at as actual_known_at, 3000 as advised from intermediate.int_fuel__labels"""
    )
    too_low = entries.assign(advised=np.where(entries.index % 10 == 0, 2800, 3000), revision=2)
    evaluate_log(built, entries, too_low)
    for name in ("safety", "safety of ZZ"):
        check = get_check(built, "fuel", name)
        assert (check["value_pct"], check["flights"], check["is_bad"]) == (10, FLIGHT_COUNT, True)
    assert get_check(evaluate_log(built, entries.assign(revision=3), too_low), "fuel", "safety")["is_bad"] is False


@pytest.fixture
def compared(built):
    """Four flights, forecast at 3 hours and again at 1 hour. The airline's estimates arrive in between."""
    actual = [40, 30, 0, 5]
    features = [{"estimated_delay_min": 35}, {"retimed_min": 10}, {"estimated_delay_min": 20}, {}]
    return evaluate_log(
        built,
        create_delay_entries(180, actual, [20, 0, 0, 0]),
        create_delay_entries(60, actual, [30, 15, 14, 16], features=features, model_id="M2"),
    )


def test_the_airlines_estimate_is_the_one_known_at_the_entrys_as_of_time(compared):
    columns = """error, airline_error, estimated_flights, estimated_error, estimated_airline_error,
        late_flights, caught_flights, false_alarms, airline_caught_flights, airline_false_alarms"""
    query = f"select {columns} from marts.issued_accuracy where lead_time = ?"
    (early,), (late,) = (compared.rows(query, lead_time) for lead_time in ("30 min to 2 h", "10 to 30 min"))
    assert list(early.values()) == [55 / 4, 75 / 4, 0, None, None, 2, 1, 0, 0, 0]
    assert list(late.values()) == [50 / 4, 50 / 4, 2, 12, 12.5, 2, 2, 1, 1, 1]


def test_an_estimate_that_has_passed_counts_as_the_as_of_time(built):
    evaluate_log(built, create_delay_entries(-20, [30], 25, features=[{"estimated_delay_min": 5}]))
    assert built.rows("select airline_error, airline_caught_flights from marts.issued_accuracy") == [
        {"airline_error": 10, "airline_caught_flights": 1}
    ]


def test_the_report_shows_the_comparison_and_reads_a_mart_without_its_columns(compared):
    def read_tables():
        blocks = create_lead_time_blocks(MartReader(compared.connection), "delay")
        return {block.title: [" ".join(cell.text for cell in row) for row in block.rows] for block in blocks if block}

    tables = read_tables()
    assert "10 to 30 min 4 12.5 12.5 2 2 1 1 1" in tables["Against the airline's own times"]
    assert tables["Against the airline's estimates"][0] == "10 to 30 min 2 12.0 12.5"
    for name, key in {"day": "7 Mar 2024", "station": "EGLL", "model": "M1"}.items():
        assert tables[f"As issued, by {name}"] == [f"{key} 4 13.8 18.8 2 1 0 0 0"]
    compared.connection.execute("alter table marts.issued_accuracy drop column airline_error")
    assert read_tables().keys() & tables.keys() - {"Error by lead time"} == {"Accuracy as issued"}


def test_an_on_block_forecast_is_compared_with_the_airlines_estimate_at_its_destination(built):
    prediction = json.dumps({"destination": "LFPG"})
    entries = create_delay_entries(45, [30], [26], features=[{"estimated_delay_min": 10}], prediction=prediction)
    evaluate_log(built, entries.assign(task="arrival_delay"))
    assert built.rows(
        """select station, error, airline_error, caught_flights from marts.issued_accuracy_daily
        where task = 'arrival_delay' and lead_time = 'overdue'"""
    ) == [{"station": "LFPG", "error": 4, "airline_error": 20, "caught_flights": 1}]


def test_the_daily_rows_add_up_to_the_weekly_rows(built):
    rng = np.random.default_rng(1)
    entries = [
        create_delay_entries(lead_min, actual, rng.integers(0, 30, 9), age_days=days, origin=origin, model_id=model_id)
        for days in (1, 2, 6)
        for origin in ("EGLL", "LFPG")
        for actual in [rng.integers(-5, 40, 9)]
        for lead_min, model_id in ((300, "M1"), (25, "M2"))
    ]
    evaluate_log(built, *entries)
    totals = """select date_trunc('week', {}) as week, lead_time, sum(flights * error) as error,
        sum(flights * airline_error) as airline_error, sum(columns('flights$|alarms$')::double)
        from marts.{} group by all order by all"""
    pd.testing.assert_frame_equal(
        built.frame(totals.format("utc_date", "issued_accuracy_daily")),
        built.frame(totals.format("week_on", "issued_accuracy")),
    )
    assert built.value("select count(distinct (utc_date, station, model_id)) from marts.issued_accuracy_daily") == 12


def test_a_build_logs_the_estimate_of_its_as_of_time_and_not_a_later_one(tmp_path):
    scheduled_at = NOW - to_minutes(60 * np.arange(2, 400))
    route = {"origin": "LHR", "destination": "CDG"}
    history = pd.DataFrame({"scheduled_departure_at": scheduled_at, **route})
    history = history.assign(flight_id=history.index.astype(str), departed_at=scheduled_at + to_minutes(3))
    updates = pd.DataFrame({"updated_at": NOW + to_minutes([-150, -5, 41]), "scheduled_departure_at": NOW, **route})
    updates = updates.assign(
        flight_id="LATE",
        estimated_departure_at=NOW + to_minutes([25, 39, 39]),
        departed_at=NOW + to_minutes([None, None, 40]),
    )
    write_tables(tmp_path, flights=pd.concat([history.assign(updated_at=history["departed_at"]), updates]))
    warehouse = Warehouse().run(tmp_path, "prediction_log", as_of=NOW - to_minutes(100))
    warehouse.run(tmp_path, "issued_accuracy_daily")
    assert warehouse.rows(
        "select station, estimated_airline_error from marts.issued_accuracy_daily where lead_time = '30 min to 2 h'"
    ) == [{"station": "EGLL", "estimated_airline_error": 15}]
