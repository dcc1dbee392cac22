"""Deleting every fact after an as-of time must leave the features of earlier cut-offs unchanged."""

import json
import shutil

import pandas as pd
import pytest
import yaml

from aeromart.demo import write_demo
from aeromart.tasks import TASKS
from harness import Warehouse

MARTS = [f"{task}_features" for task in TASKS]
#: Each flight's custom feature changes at these minutes from its scheduled departure, and has them as its values.
UPDATE_OFFSETS_MIN = (-3000, -130, -61, -59, 30, 75, 1500)


def write_custom_features(data_dir, demo_files, until=None):
    flights = pd.read_parquet(demo_files / "flights.parquet").groupby("flight_id")["scheduled_departure_at"].min()
    rows = flights.reset_index().merge(pd.Series(UPDATE_OFFSETS_MIN, name="update_offset"), how="cross")
    rows["known_at"] = rows["scheduled_departure_at"] + pd.to_timedelta(rows["update_offset"], unit="min")
    (rows if until is None else rows[rows["known_at"] <= until]).to_parquet(data_dir / "custom_features.parquet")
    settings = yaml.safe_load((data_dir / "aeromart.yml").read_text())
    settings |= {task: settings.get(task, {}) | {"custom_features": ["update_offset"]} for task in TASKS}
    (data_dir / "aeromart.yml").write_text(json.dumps(settings))
    return data_dir


@pytest.fixture(scope="module")
def complete_files(demo_files, tmp_path_factory):
    return write_custom_features(shutil.copytree(demo_files, tmp_path_factory.mktemp("complete") / "data"), demo_files)


@pytest.fixture(scope="module")
def complete(complete_files):
    return Warehouse().run(complete_files, *MARTS, "custom_features")


@pytest.fixture(scope="module", params=[0.27, 0.6, 0.93])
def as_of(request, complete):
    """A landing's cut-off: that aircraft is at 50 ft, others are in the ring, and more are boarding."""
    cutoffs = complete.frame("select cutoff_at from marts.landing_features order by 1")["cutoff_at"]
    return cutoffs.iloc[int(request.param * len(cutoffs))]


@pytest.fixture(scope="module")
def truncated(as_of, demo_files, tmp_path_factory):
    """Built from files that end at the as-of time, so that the test does not rely on --as-of being right."""
    data_dir = tmp_path_factory.mktemp("truncated")
    write_demo(data_dir, until=as_of)
    return Warehouse().run(write_custom_features(data_dir, demo_files, until=as_of), *MARTS)


def find_changed_features(expected_warehouse, actual_warehouse, query, as_of):
    """The columns that differ, among the flights whose cut-off in `expected_warehouse` is not after `as_of`."""
    expected = expected_warehouse.frame(f"from ({query}) where cutoff_at <= ?", as_of).set_index("flight_id")
    assert len(expected) > 300
    actual = actual_warehouse.frame(query).set_index("flight_id").reindex(expected.index)
    changed = []
    for name in expected.columns[~expected.columns.str.startswith("actual_")]:
        try:
            pd.testing.assert_series_equal(expected[name], actual[name], check_dtype=False, rtol=1e-7, atol=1e-7)
        except AssertionError:
            changed.append(name)
    return changed


@pytest.mark.parametrize("mart", MARTS)
def test_deleting_later_facts_changes_no_earlier_feature(complete, truncated, as_of, mart):
    assert find_changed_features(complete, truncated, f"from marts.{mart}", as_of) == []


@pytest.mark.parametrize("as_of", [0.6], indirect=True)
def test_as_of_gives_the_features_of_files_that_end_then(complete_files, truncated, as_of):
    replayed = Warehouse().run(complete_files, *MARTS, as_of=as_of)
    # Under --as-of the watermark of flights is that time, but in the truncated files it is their last report.
    watermark = truncated.value("select clock_at from staging.stg_watermarks where input_table = 'flights'")
    for mart in MARTS:
        flight_ids = f"select flight_id from marts.{mart} order by flight_id"
        pd.testing.assert_frame_equal(replayed.frame(flight_ids), truncated.frame(flight_ids))
        assert find_changed_features(replayed, truncated, f"from marts.{mart}", watermark) == []


@pytest.mark.parametrize("task", TASKS)
def test_every_request_has_the_last_custom_value_that_was_known_by_its_as_of_time(complete, complete_files, task):
    path = str(complete_files / "custom_features.parquet")
    requests = complete.frame(
        f"""select request_type, flight_id, any_value(custom_features ->> 'update_offset')::int as actual,
            max(update_offset) filter (known_at <= as_of_at) as expected, max(known_at) > as_of_at as has_later_value
        from intermediate.int_{task}__features join read_parquet(?) using (flight_id)
        group by request_type, flight_id, as_of_at""",
        path,
    )
    assert requests["expected"].count() > 300 and requests["has_later_value"].all()
    pd.testing.assert_series_equal(requests["actual"], requests["expected"], check_dtype=False, check_names=False)
    audited = complete.frame("select flight_id, numeric_value from marts.custom_features where task = ?", task)
    compared = (
        requests.query("request_type == 'cutoff'").merge(audited, on="flight_id", how="left").dropna(subset="actual")
    )
    assert compared["numeric_value"].eq(compared["expected"]).all()


def test_the_check_catches_a_leaky_feature(complete, truncated, as_of):
    leaky = """
        select flight_id, cutoff_at, avg(actual_delay_min) over (partition by cutoff_at::date) as day_delay_min
        from marts.delay_features"""
    assert find_changed_features(complete, truncated, leaky, as_of) == ["day_delay_min"]
