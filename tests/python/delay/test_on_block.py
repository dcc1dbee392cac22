"""The on-block forecast on the demo airline: its use of the terminal-area forecast, its metrics and its log."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aeromart_ml.arrival_delay.methods import BoostedCorrection
from aeromart_ml.arrival_delay.settings import ArrivalDelaySettings
from aeromart_ml.arrival_delay.spread import PHASES, build_scores, fit_spread
from aeromart_ml.delay.distribution import Distribution
from harness import query


@pytest.fixture(scope="module")
def revisions(demo_warehouse):
    """Each revision, with the model's own forecast and the latest landing forecast that existed by then."""
    return query(
        demo_warehouse,
        """with landings as (
            select flight_id, as_of_at, epoch(entered_at) / 60 + predicted as landing_minute
            from ml.arrival_scores join intermediate.int_arrival__outcomes using (flight_id)
            where is_serving and split = 'test'
        )
        select revisions.*, scores.predicted as model_delay_min, features.route_taxi_in_min,
            epoch(scheduled_arrival_at) / 60 + predicted_arrival_delay_min - landing_minute as after_landing_min
        from marts.arrival_delay_revisions as revisions
        join (from ml.arrival_delay_scores where is_serving and request_type = 'revision') as scores using (flight_id)
        join intermediate.int_arrival_delay__features as features using (flight_id, as_of_at, request_type)
        asof left join landings on revisions.flight_id = landings.flight_id and forecast_at >= landings.as_of_at
        where scores.as_of_at = forecast_at""",
    )


def test_a_revision_follows_the_landing_forecast_that_existed_at_its_hour_and_no_later_one(revisions):
    has_landing_forecast = revisions["after_landing_min"].notna() & (revisions["phase"] != "landed")
    assert revisions["uses_landing_forecast"].equals(has_landing_forecast)
    terminal = revisions[has_landing_forecast]
    assert len(terminal) > 50
    assert (terminal["after_landing_min"] - terminal["route_taxi_in_min"]).abs().max() < 0.7


def test_the_landing_forecast_improves_on_the_model_and_keeps_the_coverage(revisions):
    terminal = revisions.query("uses_landing_forecast")
    actual = terminal["actual_arrival_delay_min"]
    errors = terminal[["predicted_arrival_delay_min", "model_delay_min"]].sub(actual, axis=0).abs().mean()
    assert errors["predicted_arrival_delay_min"] < 0.8 * errors["model_delay_min"]
    covered = actual.between(terminal["lower_arrival_delay_min"], terminal["upper_arrival_delay_min"])
    assert covered.mean() == pytest.approx(0.9, abs=0.07)


def test_a_live_flight_in_the_terminal_area_arrives_after_its_predicted_landing(demo_warehouse):
    live = query(
        demo_warehouse, "from marts.flight_outlook where arrival_split = 'live' and arrival_delay_split = 'live'"
    )
    taxi_in = live["predicted_arrival_at"] - live["predicted_landing_at"]
    assert len(live) > 0
    assert taxi_in.between(pd.Timedelta(minutes=2), pd.Timedelta(minutes=12)).all()


def test_the_metrics_are_those_of_the_mart_and_beat_the_rule_and_the_schedule(demo_warehouse, revisions):
    metrics = query(demo_warehouse, "from marts.model_metrics where task = 'arrival_delay' and metric = 'mae'")
    errors = metrics.query("split == 'test'").set_index(["segment_kind", "segment", "method"])["value"].sort_index()
    expected = (revisions["predicted_arrival_delay_min"] - revisions["actual_arrival_delay_min"]).abs()
    by_phase = errors["phase"].xs("aeromart", level="method")
    assert by_phase.to_dict() == pytest.approx(expected.groupby(revisions["phase"]).mean().to_dict())
    overall, estimated = errors["revisions", "revisions"], errors["estimated", "revision"]
    assert overall["aeromart"] < overall["baseline"] < overall["schedule"]
    assert estimated["aeromart"] < estimated["airline_estimate"]


def test_each_live_forecast_is_logged_as_published(demo_warehouse):
    live = query(
        demo_warehouse,
        """select predictions.*, log.predicted, log.upper, log.baseline_predicted, log.due_at
        from marts.arrival_delay_predictions as predictions
        left join marts.prediction_log as log on log.task = 'arrival_delay' and log.flight_id = predictions.flight_id
        where split = 'live'""",
    )
    assert {"at the gate", "airborne"} <= set(live["phase"])
    assert live["predicted"].equals(live["predicted_arrival_delay_min"])
    assert live["upper"].equals(live["upper_arrival_delay_min"])
    assert live["due_at"].equals(live["scheduled_arrival_at"])
    assert live["baseline_predicted"].notna().all()


def test_the_forecast_after_landing_is_the_median_of_a_skewed_taxi_in():
    taxi_in_min = np.random.default_rng(0).exponential(4, 4000)
    rows = pd.DataFrame({"actual": taxi_in_min, "phase": "landed", "projected_delay_min": 4.0, "late_from_min": 15.0})
    rows = rows.assign(least_delay_min=0.0, departure_wait_min=-90.0, due_at=pd.Timestamp(0), known_at=pd.Timestamp(0))
    method = BoostedCorrection(("phase", "projected_delay_min"))
    state = method.fit(rows, ArrivalDelaySettings(), None)
    predicted = method.predict(state, rows)["predicted"]
    assert predicted.to_numpy() == pytest.approx(np.median(taxi_in_min), abs=0.01)
    assert method.explain(state, rows).sum(axis=1).to_numpy() == pytest.approx(predicted, abs=1e-4)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    delays=st.lists(st.integers(-60, 900), min_size=1, max_size=40),
    median=st.floats(-60, 300),
    least_delay=st.sampled_from([-600, -3, 0, 14, 15, 16, 400]),
    phase=st.sampled_from(PHASES),
)
def test_quantiles_are_monotonic_bounded_and_consistent_with_the_probability(delays, median, least_delay, phase):
    training = pd.DataFrame({"actual": delays, "phase": PHASES[0]})
    spread = fit_spread(training, np.zeros(len(delays)), np.ones(len(delays)))
    levels = np.linspace(0.01, 0.99, 51)
    rows = pd.DataFrame({"phase": phase, "least_delay_min": least_delay, "late_from_min": 15.0}, range(len(levels)))
    scores = build_scores(spread, rows, np.full(len(rows), median), np.ones(len(rows)))
    quantiles = Distribution.from_scores(scores).compute_quantile(levels)
    assert (np.diff(quantiles) >= -1e-4).all()
    assert ((quantiles >= 15) == (levels > 1 - scores["probability"])).all()
    assert min(quantiles[0], scores["expected"].min() + 1e-9) >= least_delay
    assert scores["predicted"].iloc[0] == max(median, least_delay)
