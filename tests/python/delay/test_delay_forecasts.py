"""The three methods, their marts and their study, on the demo airline."""

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve

from aeromart.warehouse import steps
from aeromart_ml.delay import network, study, task
from aeromart_ml.delay.features import AIRCRAFT_FEATURES, FEATURES, PAPER_WEATHER, TRANSIENT_FEATURES
from aeromart_ml.delay.task import TASK
from aeromart_ml.replay import replay_calibration

SETTINGS = TASK.settings()
AEROMART = TASK.methods["aeromart"]
CAUSES = [f"{cause}_delay_min" for cause in ("base", "weather", "congestion", "inbound", "schedule")]


@pytest.fixture(scope="module")
def rows(warehouse):
    features, outcomes = (
        warehouse.connection.table(f"intermediate.int_delay__{name}") for name in ("features", "outcomes")
    )
    task_state = steps.load_task_state(warehouse.connection, "delay")
    requests = steps.read_requests(warehouse.connection, task_state, features, outcomes, ("train", "validation"))
    return requests.join_features(requests.rows, features.columns)


@pytest.fixture(scope="module")
def train(rows):
    return rows[rows["split"] == "train"]


@pytest.fixture(scope="module")
def forecasts(warehouse):
    return warehouse.frame("from marts.delay_predictions where split in ('test', 'live')")


@pytest.fixture(scope="module")
def revisions(warehouse):
    return warehouse.frame("from marts.delay_revisions")


@pytest.fixture(scope="module")
def state(train):
    return AEROMART.fit(train, SETTINGS, None)


def fit_and_score(name, train, rows):
    method = TASK.methods[name]
    raw = method.predict(method.fit(train, SETTINGS, None), rows)
    return replay_calibration(TASK.create_calibration(name, SETTINGS, {}), rows.copy(), raw)[0]


def test_the_aeromart_method_serves_and_beats_the_baseline_and_the_airlines_estimate(warehouse):
    assert warehouse.value("select distinct method from ml.delay_scores where is_serving") == "aeromart"
    errors = warehouse.frame(
        """select segment_kind, method, avg(abs(predicted - actual)) as mae from intermediate.int_delay__segments
        group by all"""
    ).set_index(["segment_kind", "method"])["mae"]
    assert errors["headline", "aeromart"] < 0.95 * errors["headline", "baseline"]
    assert errors["revisions", "aeromart"] < 0.8 * errors["revisions", "baseline"]
    assert errors["estimated", "aeromart"] < errors["estimated", "airline_estimate"]


def test_median_interval_and_probability_are_consistent(forecasts, revisions):
    forecasts = pd.concat([forecasts, revisions])
    probability = forecasts["late_probability"]
    assert probability.min() < 0.5 < probability.max()
    assert ((forecasts["predicted_delay_min"] >= 15) == (probability > 0.5)).all()
    assert ((forecasts["upper_delay_min"] >= 15) == (probability > 0.05)).all()


def test_no_forecast_is_earlier_than_its_as_of_time(warehouse, revisions):
    assert revisions["is_overdue"].sum() > 50
    assert (revisions["predicted_departure_at"] >= revisions["forecast_at"]).all()
    min_margin = warehouse.value(
        """select min(least(lower, predicted, expected) - epoch(as_of_at - due_at) / 60)
        from ml.delay_scores join intermediate.int_delay__outcomes using (flight_id)"""
    )
    assert min_margin > -1e-6


def test_a_test_flight_is_revised_at_each_whole_hour_until_it_leaves(forecasts, revisions):
    expected = set()
    for flight in forecasts[forecasts["split"] == "test"].itertuples():
        departed_at = flight.scheduled_departure_at + pd.Timedelta(minutes=flight.actual_delay_min).round("s")
        hours = pd.date_range(flight.cutoff_at.ceil("h"), flight.scheduled_departure_at + pd.Timedelta("6h"), freq="h")
        expected |= {(flight.flight_id, hour) for hour in hours if hour < departed_at}
    assert sorted(zip(revisions["flight_id"], revisions["forecast_at"], strict=True)) == sorted(expected)


def test_causes_sum_to_the_mean_and_a_late_aircraft_is_attributed_to_inbound(revisions, rows):
    np.testing.assert_allclose(revisions[CAUSES].sum(axis=1), revisions["expected_delay_min"], atol=0.01)
    late_inbound = rows.query("request_type == 'revision' and inbound_slack_min < -45")
    late_inbound = revisions.merge(
        late_inbound, left_on=["flight_id", "forecast_at"], right_on=["flight_id", "as_of_at"]
    )
    assert len(late_inbound) > 10
    assert (late_inbound["main_cause"] == "inbound").mean() > 0.8


def test_a_live_flight_is_forecast_as_of_the_watermark_and_is_provisional_before_its_cutoff(warehouse, forecasts):
    watermark = warehouse.value("select clock_at from staging.stg_watermarks where input_table = 'flights'")
    live = forecasts[forecasts["split"] == "live"]
    assert (live["forecast_at"] == watermark).all()
    assert set(live["is_provisional"]) == {True, False}
    assert (forecasts["is_provisional"] == (forecasts["cutoff_at"] > watermark)).all()


@pytest.mark.parametrize(
    ("test", "table", "assignment"),
    [
        ("delay_forecast_is_consistent_with_its_interval_and_causes", "forecasts", "weather_delay_min = 999"),
        ("delay_forecast_is_consistent_with_its_interval_and_causes", "forecasts", "lower_delay_min = -999"),
        (
            "delay_features_are_known_by_their_as_of_time",
            "features",
            "traffic_known_at = cutoff_at + interval 1 hour",
        ),
    ],
)
def test_each_data_test_fails_on_invalid_rows(warehouse, test, table, assignment):
    assert warehouse.failures(test) == []
    warehouse.connection.execute(f"begin; update intermediate.int_delay__{table} set {assignment}")
    try:
        assert warehouse.failures(test)
    finally:
        warehouse.connection.execute("rollback")


def test_the_hourly_mart_preserves_every_flight_and_minute(warehouse, forecasts):
    hours = warehouse.frame("from marts.delay_by_airport_hour")
    assert hours["flights"].sum() == len(forecasts)
    assert hours["flights"] @ hours["expected_delay_min"] == pytest.approx(forecasts["expected_delay_min"].sum(), 1e-4)


def test_task_metrics_match_scikit_learn(warehouse):
    condition = "where task = 'delay' and method = 'aeromart' and split = 'test'"
    scored = warehouse.frame(f"from marts.method_predictions {condition}")
    metrics = (
        warehouse.frame(f"from intermediate.int_delay__metrics {condition} and segment = 'all'")
        .set_index("metric")
        .value
    )
    shares, probabilities = calibration_curve(
        scored["actual"] >= 15, scored["probability"], n_bins=10, strategy="uniform"
    )
    flights = np.histogram(scored["probability"], 10, (0, 1))[0]
    error = np.average(np.abs(shares - probabilities), weights=flights[flights > 0])
    assert metrics["calibration_error_pct"] == pytest.approx(100 * error)
    assert metrics["within_15_min_pct"] == pytest.approx(100 * ((scored.predicted - scored.actual).abs() <= 15).mean())


def test_sampling_thins_only_training_requests_before_scheduled_departure_by_the_sql_hash(warehouse, rows, monkeypatch):
    monkeypatch.setattr(task, "SAMPLE_SIZE", len(rows.query("split == 'train' and request_type == 'cutoff'")) / 4)
    first_quarter = warehouse.frame("select flight_id from intermediate.int_delay__labels where md5(flight_id) < '4'")
    is_dropped = (
        (rows["request_type"] == "training")
        & (rows["lead_min"] >= 0)
        & ~rows["flight_id"].isin(first_quarter["flight_id"])
    )
    assert is_dropped.any()
    assert TASK.sample_requests(rows).index.equals(rows.index[~is_dropped])


def test_a_flight_without_a_tail_is_not_forecast_as_a_late_one(train, state):
    train = train[train["request_type"] == "cutoff"]
    unassigned = train.assign(**{name: train[name].where(train["actual"].isna()) for name in AIRCRAFT_FEATURES})
    assert AEROMART.predict(state, unassigned)["expected"].mean() == pytest.approx(train["actual"].mean(), abs=3)


def test_current_weather_and_traffic_do_not_affect_a_forecast_a_day_ahead(train, state):
    def compute_storm_effect(lead_min):
        calm = train[train["request_type"] == "cutoff"].assign(lead_min=lead_min, least_delay_min=-lead_min)
        stormy = calm.assign(**{name: train[name].max() for name in TRANSIENT_FEATURES})
        return (AEROMART.predict(state, stormy) - AEROMART.predict(state, calm))["expected"].mean()

    assert compute_storm_effect(120.0) > 5
    assert compute_storm_effect(24 * 60.0) == 0


def test_inbound_delay_is_extrapolated_beyond_the_training_range(train, state):
    late_inbound = train.query("request_type == 'cutoff' and inbound_slack_min < -20")
    late, later = (
        AEROMART.predict(state, late_inbound.assign(inbound_likely_slack_min=-late_min, projected_delay_min=late_min))[
            "expected"
        ]
        for late_min in (500, 1000)
    )
    assert train["inbound_likely_slack_min"].min() > -500
    assert (later > 1.5 * late).all()


def test_the_censored_last_hours_are_excluded_from_training(train, state):
    is_censored = train["due_at"] > train["known_at"].max() - pd.Timedelta(hours=3)
    altered = AEROMART.fit(train.assign(actual=train["actual"] + 9 * is_censored), SETTINGS, None)
    assert is_censored.any()
    pd.testing.assert_frame_equal(AEROMART.predict(altered, train), AEROMART.predict(state, train))


@pytest.mark.parametrize("name", TASK.methods)
@pytest.mark.parametrize("delay_min", [0.0, 40.0])
def test_a_constant_delay_without_features_is_predicted_exactly(train, name, delay_min):
    featureless = train[train["request_type"] == "cutoff"].head(200).reset_index(drop=True)
    featureless = featureless.assign(
        **dict.fromkeys(FEATURES, np.nan), actual=delay_min, actual_event=float(delay_min >= 15)
    )
    scores = fit_and_score(name, featureless, featureless)
    np.testing.assert_allclose(scores[["predicted", "expected", "lower", "upper"]], delay_min, atol=0.5)
    np.testing.assert_allclose(scores["probability"], delay_min >= 15, atol=0.01)


def test_the_network_is_5_2_1_and_learns_a_weather_effect():
    inputs = pd.DataFrame(np.random.default_rng(0).uniform(0, 9000, (20_000, 5)), columns=list(PAPER_WEATHER))
    foggy = inputs.assign(actual=40 / (1 + np.exp((inputs["weather_origin_visibility_m"] - 3000) / 800)))
    state = network.fit_network(foggy)
    assert (state["hidden_weights"].shape, state["output_weights"].shape) == ((5, 2), (2,))
    assert np.abs(network.predict_network(state, foggy) - foggy["actual"]).mean() < 1


def test_the_study_has_the_papers_curves_and_sizes(rows, monkeypatch):
    monkeypatch.setattr(study, "SEED_COUNT", 1)
    tables = dict(study.run_experiments(rows, SETTINGS))
    assert tables["hidden_sizes"]["hidden_units"].tolist() == list(range(2, 13))
    last = tables["learning_curves"].groupby("variant")["training_mse"].last()
    assert last["momentum"] < last["no momentum"]
    assert tables["feature_sets"]["features"].tolist() == list(study.FEATURE_SETS)
    assert tables["reliability"]["flights"].sum() == len(rows.query("split == 'test' and request_type == 'cutoff'"))
