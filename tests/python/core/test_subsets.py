import shutil

import pytest

from aeromart.tasks import TASKS
from harness import Warehouse

INPUTS = ["flights", "flight_plans", "risk_assessments", "aircraft_performance", "weather", "tracks", "recorder"]
TRAINS_ALONE = {"flights": ["arrival_delay", "delay"], "tracks": ["arrival"], "recorder": ["landing"]}


@pytest.mark.parametrize(
    ("tables", "trained"),
    [
        *(([table], TRAINS_ALONE.get(table, [])) for table in INPUTS),
        (["flights", "flight_plans"], ["arrival_delay", "delay", "fuel"]),
    ],
    ids=lambda names: "+".join(names),
)
def test_a_subset_of_inputs_builds_and_trains_what_it_can(demo_files, tmp_path, tables, trained):
    for table in tables:
        shutil.copy(demo_files / f"{table}.parquet", tmp_path)
    status = Warehouse().run(tmp_path, as_of="2025-03-17").frame("from marts.task_status").set_index("task")
    assert sorted(status.index) == sorted(TASKS)
    assert sorted(status.index[status["is_trained"]]) == trained
    assert status.loc[~status["is_trained"], "reason"].str.contains("flight|landing|arrival").all()
