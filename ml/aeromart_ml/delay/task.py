from hashlib import md5

import pandas as pd

from aeromart_ml.delay.baseline import MedianDelay
from aeromart_ml.delay.calibration import IntervalCalibration
from aeromart_ml.delay.custom import CustomDelay
from aeromart_ml.delay.distribution import BOUND_FEATURES
from aeromart_ml.delay.features import FEATURES
from aeromart_ml.delay.hurdle import BoostedHurdle
from aeromart_ml.delay.method import CAUSE_COLUMNS
from aeromart_ml.delay.network import MomentumNetwork
from aeromart_ml.delay.settings import DelaySettings
from aeromart_ml.task import State, Task

#: About this many flights of the train split contribute training requests before their scheduled departure. More add
#: time and little accuracy. It equals `sample_size` in int_delay__requests.sql.
SAMPLE_SIZE = 40_000


class Delay(Task[DelaySettings]):
    name = "delay"
    settings = DelaySettings
    methods = {"baseline": MedianDelay(), "published": MomentumNetwork(), "aeromart": BoostedHurdle(FEATURES)}
    custom_method = CustomDelay
    required_data = "a scheduled and an actual departure time"
    min_training_flights = 200
    context = (*BOUND_FEATURES, "inbound_flight_id", "estimated_delay_min")
    extras = {
        **dict.fromkeys((*CAUSE_COLUMNS, "estimated_delay_min", "tails_missed"), "double"),
        **dict.fromkeys(("main_cause", "inbound_flight_id"), "string"),
    }

    def sample_requests(self, rows: pd.DataFrame) -> pd.DataFrame:
        is_before_schedule = (rows["request_type"] == "training") & (rows["as_of_at"] <= rows["due_at"])
        return sample_training_requests(rows, is_before_schedule)

    def create_calibration(self, method: str, settings: DelaySettings, review: State) -> IntervalCalibration:
        return IntervalCalibration()


def sample_training_requests(rows: pd.DataFrame, is_sampled: pd.Series[bool]) -> pd.DataFrame:
    """Applies one sampling rate to the requests where `is_sampled`, and keeps all others.

    int_delay__requests cannot know the size of the train split, so it samples earlier flights at a higher rate.
    """
    train_count = ((rows["request_type"] == "cutoff") & (rows["split"] == "train")).sum()
    fractions = rows.loc[is_sampled, "flight_id"].map(_hash_to_fraction).astype(float)
    return rows.drop(fractions.index[fractions * train_count >= SAMPLE_SIZE])


def _hash_to_fraction(flight_id: str) -> float:
    """Returns the same number from 0 to 1 as the SQL macro `stable_fraction`."""
    return int.from_bytes(md5(flight_id.encode(), usedforsecurity=False).digest()[:4]) / 2**32


TASK = Delay()
