"""The projection that replaces a request's own when training masks its aircraft."""

import numpy as np
import pandas as pd

from aeromart_ml.delay.projection import project_without_aircraft


def test_a_flight_that_departed_before_its_cutoff_has_a_missing_wait_and_not_an_infinite_one():
    rows = pd.DataFrame({"least_delay_min": [-120, np.nan], "retimed_min": 10.0})
    np.testing.assert_array_equal(project_without_aircraft(rows)["projected_wait_min"], [130, np.nan])
