"""A revision must have exactly the features that a live forecast had at its as-of time."""

import pandas as pd
import pytest

from aeromart.demo import simulate
from harness import Warehouse, write_tables


@pytest.fixture(scope="module")
def simulation():
    return simulate()


@pytest.mark.parametrize(
    "condition",
    [
        "least_delay_min > 20",
        "estimated_delay_min is not null and inbound_status = 'airborne'",
        # The aircraft is changed after this revision.
        """exists (
            from intermediate.int_delay__legs as later
            join intermediate.int_delay__requests as known using (flight_id)
            where known.flight_id = features.flight_id and known.as_of_at = features.as_of_at
                and later.known_at > known.as_of_at and later.tail_number != known.tail_number
        )""",
    ],
    ids=["overdue", "estimated", "swapped later"],
)
def test_a_revision_has_the_features_of_files_that_end_at_its_hour(warehouse, simulation, condition, tmp_path):
    revisions = """from intermediate.int_delay__features as features where request_type = 'revision'
        and flight_id in (select flight_id from marts.delay_revisions)"""
    hour = pd.Timestamp(warehouse.value(f"select min(as_of_at) {revisions} and {condition}"))
    tables = simulation.get_tables_as_of(hour)
    # Resending an old flight's row advances the watermark of `flights` to the hour.
    flights = tables["flights"]
    resent = flights[flights["flight_id"] == flights["flight_id"].iloc[0]].nlargest(1, "updated_at")
    write_tables(tmp_path, flights=pd.concat([flights, resent.assign(updated_at=hour)]), weather=tables["weather"])
    live = Warehouse().run(tmp_path, "int_delay__features")

    revised = warehouse.frame(f"{revisions} and as_of_at = ? order by flight_id", hour).set_index("flight_id")
    current = "from intermediate.int_delay__features where request_type = 'current' and as_of_at = ?"
    expected = live.frame(current, hour).set_index("flight_id")
    columns = revised.columns.drop(["request_type", "actual_delay_min"])
    assert len(revised) > 2
    pd.testing.assert_frame_equal(
        revised[columns], expected.loc[revised.index, columns], check_exact=True, check_dtype=False
    )
