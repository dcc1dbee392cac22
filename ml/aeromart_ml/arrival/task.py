import math
from collections.abc import Mapping
from typing import ClassVar

import pandas as pd

from aeromart_ml.arrival.baseline import SectorMedian
from aeromart_ml.arrival.custom import CustomArrival
from aeromart_ml.arrival.interval import ConformalInterval
from aeromart_ml.arrival.published import ClusteredTrees
from aeromart_ml.arrival.queue_trees import QueueTrees
from aeromart_ml.arrival.settings import ArrivalSettings
from aeromart_ml.calibration import Calibration
from aeromart_ml.task import State, Task

#: A fit uses one training request a minute up to this many flights. The period doubles whenever their number does.
FULLY_SAMPLED_FLIGHTS = 8000


class Arrival(Task[ArrivalSettings]):
    name = "arrival"
    settings = ArrivalSettings
    methods = {"baseline": SectorMedian(), "published": ClusteredTrees(), "aeromart": QueueTrees()}
    custom_method = CustomArrival
    required_data = "a track from a terminal ring to its landing"
    min_training_flights = 100
    context = ("elapsed_min",)
    extras: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("bound_for", "phase", "path_cluster", "expected_path_cluster"), "string"),
        **dict.fromkeys(("lower_stretch", "upper_stretch"), "double"),
    }

    def sample_requests(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Keeps each flight's first request in each period, because the features sample early flights more densely."""
        is_cutoff, is_training = rows["request_type"] == "cutoff", rows["request_type"] == "training"
        flight_count = (is_cutoff & rows["split"].isin(("train", "validation"))).sum()
        period_min = 2 ** math.ceil(math.log2(max(flight_count / FULLY_SAMPLED_FLIGHTS, 1)))
        periods = rows[["flight_id"]].assign(period=rows["as_of_at"].dt.floor(f"{period_min}min"))
        is_repeat = periods[is_cutoff | is_training].duplicated()
        return rows.drop(index=is_repeat.index[is_repeat])

    def create_calibration(self, method: str, settings: ArrivalSettings, review: State) -> Calibration:
        return ConformalInterval()


TASK = Arrival()
