"""Solves across a series of exports of one warehouse, whose recordings arrive late, change and are removed."""

import shutil
from dataclasses import dataclass

import duckdb
import numpy as np
import pandas as pd
import pytest

from aeromart.privacy import NO_RELEASE_REASON, has_no_landing_data
from aeromart.privacy.classification import FEED_ROWS
from aeromart.privacy.figures import compute_figures
from aeromart.privacy.later_release import RECOMPUTED_MODELS
from aeromart.privacy.ledger import MIN_LANDINGS
from aeromart.privacy.rates import add_risks
from aeromart.privacy.releases import update_releases
from aeromart.report.write import write_report
from aeromart.warehouse.export import export_marts
from harness import Warehouse, assert_success, compile_graph, query, run_dbt, write_tables
from landing.recordings import START, create_fleet, create_landing
from privacy.reconstruction import GROUP_KEYS, find_smallest_solvable_group, list_published_groups, read_export

#: A landing every six hours from 1 March, so April starts at index 124, May at 244 and June at 368.
HOURS_APART, LANDING_COUNT = 6, 410
FIRST_COUNT = 170
LATE, CORRECTED, RENAMED, RETIMED, REMOVED = 40, 50, 60, 70, range(5)
FIGURE_COLUMNS = ["landings", "long_landings", "landings_with_load", "hard_landings"]


@dataclass
class Step:
    shared: dict
    full: dict
    #: The rows of `ml.released_flights`.
    released: pd.DataFrame
    #: What an audit of this build alone would share of `landing_rates`.
    rates_of_one_build: pd.DataFrame


def write_recordings(directory, recordings, count, is_changed):
    """A flight ID ends in the landing's index, which identifies it to the test whatever else changes."""
    indices = [index for index in range(count) if index not in (REMOVED if is_changed else [LATE])]
    samples, flight_ids = [], []
    for index in indices:
        recording = create_landing(14).loc[-8:20] if is_changed and index == CORRECTED else recordings[index]
        offset_h = HOURS_APART * (200.5 if is_changed and index == RETIMED else index) + 1
        flight_ids.append(f"{'renamed ' * (is_changed and index == RENAMED)}F{index:03}")
        recorded_at = START + pd.to_timedelta(recording.index + 3600 * offset_h, unit="s")
        samples.append(
            recording.assign(flight_id=flight_ids[-1], recorded_at=recorded_at, headwind_kt=5 - index % 3 * 7)
        )
    indices = np.array(indices)
    flights = {
        "flight_id": flight_ids,
        "tail_number": "D-ABCD",
        "aircraft_type": np.select([indices % 19 == 3, indices % 4 == 0], ["E190", "A321"], "A320"),
        "destination": np.where(indices == 230, "EDDN", np.take(["EDDM", "EGLL", "EDDM", "LFPG", "EDDM"], indices % 5)),
    }
    return write_tables(directory, recorder=pd.concat(samples), flights=flights)


@pytest.fixture(scope="module")
def series_warehouse(tmp_path_factory):
    return tmp_path_factory.mktemp("series") / "series.duckdb"


@pytest.fixture(scope="module")
def series(series_warehouse):
    recordings, directory, steps = list(create_fleet(LANDING_COUNT).values()), series_warehouse.parent, {}
    nodes = compile_graph().nodes.values()
    marts = [node.name for node in nodes if node.resource_type == "model" and node.schema == "marts"]
    other_tasks = [node.name for node in nodes if node.group in ("fuel", "delay", "arrival_delay", "arrival")]
    for name, count, is_changed in [
        ("first", FIRST_COUNT, False),
        ("one more landing", FIRST_COUNT + 1, False),
        ("changed and retrained", FIRST_COUNT + 1, True),
        ("April closed", 280, True),
        ("May closed", LANDING_COUNT, True),
    ]:
        write_recordings(directory / "data", recordings, count, is_changed)
        reuse = other_tasks if steps else []
        built = Warehouse(series_warehouse).run(
            directory / "data",
            *(mart for mart in marts if mart not in reuse),
            "landing_releases",
            reuse=reuse,
            retrain=name in ("changed and retrained", "May closed"),
        )
        released = built.frame("from ml.released_flights")
        rates_of_one_build = compute_figures(built.connection)["landing_rates"] if len(steps) < 2 else None
        built.connection.close()
        for kind in ("shared", "full"):
            export_marts(series_warehouse, directory / name / kind, with_landings=kind == "full")
        exports = (read_export(directory / name / kind) for kind in ("shared", "full"))
        steps[name] = Step(*exports, released, rates_of_one_build)
    return steps


def select_landing_rows(marts):
    """Returns the rows about landings, apart from the times of the recorder's feed."""
    return {
        mart: (rows[rows["task"] == "landing"] if "task" in rows else rows).reset_index(drop=True)
        for mart, rows in marts.items()
        if not has_no_landing_data(mart) and mart not in FEED_ROWS
    }


def assert_same_landing_rows(actual, expected):
    actual, expected = select_landing_rows(actual), select_landing_rows(expected)
    assert len(expected["landing_rates"]) and len(expected["model_metrics"])
    for mart, rows in expected.items():
        pd.testing.assert_frame_equal(actual[mart], rows, obj=mart, check_dtype=False)


def to_vector(flight_ids):
    return np.bincount([int(flight_id[-3:]) for flight_id in flight_ids], minlength=LANDING_COUNT)


def subtract_rows(rows, earlier_rows, keys, columns):
    current, earlier = (frame.set_index(keys)[columns].astype(float) for frame in (rows, earlier_rows))
    difference = current - earlier.reindex(current.index).fillna(0)
    return difference[difference[columns[0]] > 0].reset_index()


def list_rate_groups(rates, earlier_rates, landings):
    """Subtracts two exports' rates. Returns the landings behind each difference, after checking its figures."""
    rates, earlier_rates = (
        rows.assign(
            **{key: rows[key].mask(rows["pooled_groups"].notna(), "pooled") for key in GROUP_KEYS},
            distance_m=rows["mean_air_distance_m"] * rows["landings"],
        )
        for rows in (rates, earlier_rates)
    )
    differences = subtract_rows(rates, earlier_rates, ["grouped_by", *GROUP_KEYS], [*FIGURE_COLUMNS, "distance_m"])
    groups = []
    for _, rows in differences.groupby("grouped_by"):
        is_pooled = pd.Series(True, landings.index)
        for row in rows.sort_values("month", key=lambda months: months == "pooled").to_dict("records"):
            matches = [landings[key] == row[key] for key in GROUP_KEYS if row[key] != "all"]
            members = landings[is_pooled if row["month"] == "pooled" else np.all([is_pooled, *matches], axis=0)]
            is_pooled[members.index] = False
            expected = [len(members), members["is_long_landing"].sum(), len(members), members["is_hard_landing"].sum()]
            assert [row[column] for column in FIGURE_COLUMNS] == expected
            assert row["distance_m"] == pytest.approx(members["air_distance_m"].sum(), abs=0.1 * LANDING_COUNT)
            groups.append(to_vector(members["flight_id"]))
    return groups


def test_nothing_shared_changes_between_releases(series):
    first, changed = series["first"], series["changed and retrained"]
    for name in ("one more landing", "changed and retrained"):
        assert_same_landing_rows(series[name].shared, first.shared)
        recorder = series[name].shared["input_tables"].query("input_table == 'recorder'")
        assert len(recorder) == 1 and recorder.filter(regex="^(rows|values)_").isna().all(axis=None)
    assert changed.full["models"]["version"].max() > first.full["models"]["version"].max()
    distances = [step.full["landings"].set_index("flight_id")["air_distance_m"] for step in (first, changed)]
    assert distances[1][f"F{CORRECTED:03}"] > distances[0][f"F{CORRECTED:03}"] + 50


def test_auditing_each_build_alone_would_disclose_one_landing(series):
    groups = []
    for step in (series["first"], series["one more landing"]):
        rates = step.rates_of_one_build
        groups += list_rate_groups(rates, rates[:0], step.full["landings"])
    assert find_smallest_solvable_group(groups, attempts=5) == 1


def test_no_group_under_ten_can_be_solved_from_all_exports_together(series):
    groups, earlier = [], {mart: rows[:0] for mart, rows in series["first"].shared.items()}
    for release, name in enumerate(("first", "April closed", "May closed"), 1):
        step = series[name]
        flight_ids = step.released.loc[step.released["release"] == release, "flight_id"]
        full = {**step.full, "landings": step.full["landings"][step.full["landings"]["flight_id"].isin(flight_ids)]}
        groups += list_rate_groups(step.shared["landing_rates"], earlier["landing_rates"], full["landings"])
        risks = subtract_rows(
            step.shared["landing_risks"], earlier["landing_risks"], ["factor"], ["landings", "other_landings"]
        )
        # Later trends are sums of the shared rates, which the next test checks.
        trends = step.shared["landing_trends"][: None if release == 1 else 0]
        marts = {
            **step.shared,
            "landing_rates": earlier["landing_rates"][:0],
            "landing_risks": risks,
            "landing_trends": trends,
        }
        masks = list_published_groups(marts, full)
        assert len(masks) > 10 and len(risks)
        groups += [to_vector(full["landings"]["flight_id"][mask]) for mask in masks]
        earlier = step.shared
    assert np.linalg.matrix_rank(np.array(groups, float)) >= 20
    assert find_smallest_solvable_group(groups) >= MIN_LANDINGS


def test_each_closed_month_is_released_once_without_late_or_changed_landings(series):
    step = series["May closed"]
    releases = {release: to_vector(rows["flight_id"]) for release, rows in step.released.groupby("release")}
    expected = {1: np.delete(np.arange(FIRST_COUNT), LATE), 2: np.arange(FIRST_COUNT, 244), 3: np.arange(244, 368)}
    assert {release: list(np.flatnonzero(vector)) for release, vector in releases.items()} == {
        release: list(indices) for release, indices in expected.items()
    }
    rates = step.shared["landing_rates"]
    assert set(rates.groupby("grouped_by")["landings"].sum()) == {367}
    months = rates.query("grouped_by == 'month'").set_index("month")
    (trend,) = step.shared["landing_trends"].query("grouped_by == 'all'").itertuples()
    assert (trend.recent_from, trend.landings, trend.earlier_landings) == ("2025-05", 124, 243)
    assert trend.long_landings == months.at["2025-05", "long_landings"]


def test_a_later_release_has_the_metrics_of_its_own_test_landings(series, series_warehouse):
    step = series["May closed"]
    tested = step.full["landing_predictions"].query("split == 'test' and flight_id < 'F368'")
    metrics = step.shared["model_metrics"].merge(step.shared["task_status"])
    (mae,) = metrics.query(
        "split == 'test' and segment == 'all' and metric == 'mae' and method == serving_method"
    ).itertuples()
    assert mae.flights == len(tested) >= MIN_LANDINGS
    assert mae.value == pytest.approx(
        (tested["predicted_air_distance_m"] - tested["actual_air_distance_m"]).abs().mean()
    )
    page = write_report(series_warehouse).read_text(encoding="utf-8")
    assert f"on {len(tested)} test landings" in page
    assert "Released landings, 1 Mar to 31 May 2025" in page and "Latest release, 1 May to 31 May 2025" in page


def test_added_risks_equal_the_marts_own_figures(full_marts):
    expected = full_marts["landing_risks"].sort_values("factor", ignore_index=True)
    counts = expected.filter(regex="landings$")
    halves = (expected.assign(**half) for half in (counts // 2, counts - counts // 2))
    pd.testing.assert_frame_equal(add_risks(*halves)[expected.columns], expected, check_dtype=False, rtol=1e-5)


def test_a_later_release_reads_only_tables_that_the_warehouse_file_has():
    nodes = compile_graph().nodes
    for name in {parent for model in RECOMPUTED_MODELS for parent in nodes[model].parents} - RECOMPUTED_MODELS:
        is_persistent = nodes[name].materialized == "incremental" or name.endswith(
            ("__outcomes", "__metrics", "__segments")
        )
        assert nodes[name].schema != "intermediate" or is_persistent, f"Add {name} to RECOMPUTED_MODELS."


def test_dbt_empty_and_full_refresh_keep_the_releases(warehouse, shared_marts, tmp_path):
    copy = shutil.copy(warehouse, tmp_path / "changed.duckdb")
    selection = ["landing_rates", "landing_risks", "landing_releases"]
    assert_success(run_dbt("run", "--empty", "--full-refresh", "--select", *selection, warehouse=copy))
    assert query(copy, "from marts.landing_risks").empty
    export_marts(copy, tmp_path / "out", with_landings=False)
    assert_same_landing_rows(read_export(tmp_path / "out"), shared_marts)


@pytest.mark.parametrize("format_version", [2, 3])
def test_without_stored_releases_only_an_earlier_format_shares_landings(
    warehouse, shared_marts, tmp_path, format_version
):
    copy = shutil.copy(warehouse, tmp_path / "changed.duckdb")
    with duckdb.connect(copy) as connection:
        connection.execute("drop table ml.released_flights; drop table ml.incremental_state")
        connection.execute("update marts.build_info set format_version = ?", [format_version])
    content = copy.read_bytes()
    export_marts(copy, tmp_path / "out", with_landings=False)
    marts = read_export(tmp_path / "out")
    assert copy.read_bytes() == content
    if format_version == 2:
        assert_same_landing_rows(marts, shared_marts)
    else:
        assert [
            mart for mart, rows in select_landing_rows(marts).items() if len(rows) and "input_table" not in rows
        ] == ["task_status"]
        assert NO_RELEASE_REASON in write_report(copy).read_text(encoding="utf-8")


def test_a_deidentified_recording_of_a_released_month_is_not_released(series, series_warehouse, tmp_path):
    """Every landing has a new ID, and a nominal time that is before its month's first released landing."""
    with duckdb.connect(shutil.copy(series_warehouse, tmp_path / "changed.duckdb")) as connection:
        connection.execute(
            """set TimeZone = 'UTC';
            update marts.landings set flight_id = 'anonymous ' || flight_id, is_deidentified = true;
            update marts.landing_predictions
            set flight_id = 'anonymous ' || flight_id, cutoff_at = date_trunc('month', cutoff_at)"""
        )
        assert update_releases(connection)["release"].to_pylist() == [1, 2, 3]
