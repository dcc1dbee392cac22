import re

import plotly.graph_objects as go
import pytest

from aeromart.cli.summary import print_summary
from aeromart.privacy import read_shared_marts
from aeromart.report.charts import METHOD_COLOURS
from aeromart.report.marts import MartReader
from aeromart.report.write import REPORTED_TASKS, build_task_section
from aeromart.warehouse.connection import connect
from harness import query


def test_headline_shows_saving_and_risk_of_the_serving_method(demo_warehouse, demo_page):
    ((tonnes, risk, plan_risk),) = query(
        demo_warehouse,
        """select abs(sum(plan.advised - serving.advised)) / 1000,
            100 * avg((serving.actual > serving.advised + 100)::int), 100 * avg((plan.actual > plan.advised + 100)::int)
        from marts.method_predictions as serving join marts.method_predictions as plan using (task, flight_id)
        where task = 'fuel' and serving.split = 'test' and serving.is_serving and plan.method = 'baseline'""",
    ).to_numpy()
    overview = demo_page.get_text("overview")
    assert f"carried {tonnes:.1f} t" in overview
    assert f"{risk:.1f} % of flights {'Higher' if risk > plan_risk else 'No higher'} than the plan's" in overview
    assert f"the plan's {plan_risk:.1f}%" in overview
    assert "approved process, never a reason to load less" in overview


def test_every_block_has_a_period_label(demo_warehouse):
    with connect(demo_warehouse) as connection, read_shared_marts(connection):
        marts = MartReader(connection)
        sections = [build_task_section(marts, task) for task in REPORTED_TASKS]
    assert [block.title for section in sections for block in section.blocks if block and not block.period] == []
    assert all(re.search(r"Test period, \d.* 2025", section.period) for section in sections)


def test_data_section_reconciles_the_header_flight_count(demo_warehouse, demo_page):
    flights = query(demo_warehouse, "from marts.flights")
    listed = flights["is_in_flights_input"].sum()
    assert f"{len(flights):,} flights" in demo_page.get_text()
    assert f"describe {listed:,} flights" in demo_page.get_text("data")
    assert f"Another {len(flights) - listed:,} are known only" in demo_page.get_text("data")


def test_lagging_feed_warning_names_the_affected_forecasts(generate_modified_report, capsys):
    page = generate_modified_report(
        "update marts.build_info set is_behind = input_table = 'flights', now_at = '2025-03-30 09:00Z'",
        "update marts.build_info set clock_at = '2025-03-30 04:00Z'",
    )
    line = (
        "flights is 5 h behind: it is complete up to 30 Mar 2025, 04:00 UTC. Departure delay and on-block time "
        "forecasts are as of then."
    )
    assert line in page.get_text("overview")
    with connect(page.path.with_suffix(".duckdb")) as connection:
        print_summary(connection)
    assert f"Warning: {line}" in capsys.readouterr().out


def test_error_by_lead_time_matches_the_revisions_mart(demo_warehouse, demo_page):
    revisions = query(demo_warehouse, "from marts.arrival_revisions where within_nm = 10")
    error = (revisions["predicted_landing_at"] - revisions["actual_landing_at"]).abs().mean().total_seconds() / 60
    assert re.search(rf"10 NM [\d,]+ \S+ {error:.2f}", demo_page.get_text("arrival"))
    assert "Error by lead time" in demo_page.get_text("delay")


def test_overview_shows_failed_checks_and_withheld_advice(generate_modified_report):
    overview = generate_modified_report(
        """update marts.model_health set is_bad = task = 'delay' and check_name in ('replay_coverage', 'drift')
        where is_bad is not null""",
        """update marts.model_health set is_bad = false, value_pct = 61, flights = 70, measure = 'issued error'
        where task = 'arrival' and check_name = 'accuracy'""",
        "update marts.feature_drift set is_drifted = feature = 'weather_origin_visibility_m'",
        "update marts.fuel_predictions set advice_basis = 'plan: too little history'",
    ).get_text("overview")
    assert re.search(
        "Departure delay Needs a look .*The share of flights outside the 90% interval in a replay", overview
    )
    assert "differ from training, most notably in “Visibility at the origin”" in overview
    assert "Trip fuel Needs a look" in overview
    assert "where the plan stood: too little history" in overview
    assert re.search(r"Arrival time Healthy Passes \d+ checks. The issued error was 61%, over 70 flights", overview)


def test_overview_does_not_call_a_replay_healthy(demo_page):
    overview = demo_page.get_text("overview")
    assert "Arrival time Replay only Too few issued forecasts have a recent outcome" in overview
    assert "Healthy" not in overview


@pytest.mark.parametrize("task", REPORTED_TASKS)
def test_comparison_table_shows_the_mae_of_each_method(demo_warehouse, demo_page, task):
    errors = query(
        demo_warehouse,
        "select method, avg(abs(predicted - actual)) as mae from marts.method_predictions "
        "where task = ? and split = 'test' group by method",
        task,
    ).set_index("method")["mae"]
    displayed = re.search(r"side by side.*? error \(\w+\) (\S+) (\S+) (\S+)", demo_page.get_text(task)).groups()
    assert list(map(float, displayed)) == pytest.approx(errors[list(METHOD_COLOURS)].tolist(), rel=0.03, abs=0.01)


def test_charts_are_valid_with_axis_units_and_consistent_method_colours(demo_page):
    assert len(demo_page.charts) >= 20
    for title, figure in demo_page.charts:
        layout = go.Figure(figure).layout
        for axis in (layout.xaxis, layout.yaxis):
            is_categorical = axis.ticktext or axis.type == "category"
            assert is_categorical or re.search(r"\(.+\)$|^Flights|^Landings", axis.title.text), title
        for trace in figure["data"]:
            assert "hovertemplate" in trace or trace["hoverinfo"] in ("text", "skip"), title
            if trace.get("name") in METHOD_COLOURS:
                assert trace["marker"]["color"] == METHOD_COLOURS[trace["name"]], title


def test_known_study_tables_render_as_charts_and_others_as_tables(demo_page, generate_modified_report):
    page = generate_modified_report(
        "create schema study",
        """create table study.landing_trees as
        from (values (50, 9.5, false), (100, 9.1, true)) t (trees, oob_error_pct, is_chosen)""",
        "create table study.fuel_grid_search as select 3 as leaves",
        """create table study."delay_new ""idea""\" as
        select 'wide' as model, -1.25 as mae, 'nan'::double as auc, [1, 2] as layers, date '2025-03-01' as made_on""",
        "create table study.arrival_nothing (flights integer)",
    )
    assert "paper's experiment" not in demo_page.get_text() + page.get_text("arrival")
    assert page.get_trace("Size of the forest", "tried")["y"] == [9.5, 9.1]
    assert page.get_trace("Size of the forest", "chosen")["x"] == [100]
    assert "study.fuel_grid_search Leaves 3" in page.get_text("fuel")
    assert "Model MAE (min) Layers Made on wide −1.25 [1, 2] 1 Mar 2025" in page.get_text("delay")


def test_logged_accuracy_weights_weeks_by_flight_count(generate_modified_report):
    page = generate_modified_report(
        "delete from marts.issued_accuracy",
        """insert into marts.issued_accuracy by name from (values
            ('delay', date '2025-03-17', '2 to 6 h', 120, 30, 10, 12, 80),
            ('delay', date '2025-03-24', '2 to 6 h', 120, 90, 6, 8, 100),
            ('delay', date '2025-03-24', 'overdue', -1440, 3, 1, null, 100)
        ) t (task, week_on, lead_time, lead_from_min, flights, error, baseline_error, interval_coverage_pct)""",
    )
    assert "weeks beginning 17 Mar to 24 Mar 2025" in page.get_text("delay")
    assert "2 to 6 h 120 7.00 9.00 95.0 overdue small sample 3 1.00 – 100.0" in page.get_text("delay")
    assert "Accuracy as issued" not in page.get_text("fuel")
