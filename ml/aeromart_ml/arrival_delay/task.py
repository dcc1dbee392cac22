import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aeromart_ml.arrival_delay.features import FEATURES
from aeromart_ml.arrival_delay.methods import BoostedCorrection, CustomArrivalDelay, Projection
from aeromart_ml.arrival_delay.settings import ArrivalDelaySettings
from aeromart_ml.arrival_delay.spread import PHASES
from aeromart_ml.calibration import Requests
from aeromart_ml.delay.calibration import IntervalCalibration
from aeromart_ml.delay.distribution import BOUND_FEATURES
from aeromart_ml.delay.task import sample_training_requests
from aeromart_ml.task import State, Task

#: Flights at the gate are calibrated in three bands, by minutes to scheduled departure.
GATE_BAND_EDGES_MIN = (0, 180)


class PhaseCalibration(IntervalCalibration):
    """Calibrates each phase of flight separately."""

    band_count = len(PHASES) + len(GATE_BAND_EDGES_MIN)

    def measure(self, scored: pd.DataFrame) -> dict[str, NDArray[np.float64]]:
        phase_indices = pd.Index(PHASES).get_indexer(pd.Index(scored["phase"]))
        gate_bands = np.searchsorted(GATE_BAND_EDGES_MIN, scored["departure_lead_min"].fillna(0))
        bands = np.where(phase_indices > 0, phase_indices + len(GATE_BAND_EDGES_MIN), gate_bands)
        return {**super().measure(scored), "calibration_band": bands.astype(float)}

    def get_band_indices(self, requests: Requests) -> NDArray[np.intp]:
        return requests["calibration_band"].astype(np.intp)


class ArrivalDelay(Task[ArrivalDelaySettings]):
    name = "arrival_delay"
    settings = ArrivalDelaySettings
    methods = {"baseline": Projection(), "aeromart": BoostedCorrection(FEATURES)}
    custom_method = CustomArrivalDelay
    required_data = "a scheduled departure, and a scheduled and an actual on-block time"
    min_training_flights = 200
    context = (*BOUND_FEATURES, "phase", "departure_lead_min")
    extras = dict.fromkeys(("tails_missed", "calibration_band"), "double")

    def sample_requests(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Keeps the requests of an even sample of the flights, and all that are overdue at the gate."""
        is_overdue = rows["departure_lead_min"] < 0
        return sample_training_requests(rows, rows["request_type"].isin(["cutoff", "training"]) & ~is_overdue)

    def create_calibration(self, method: str, settings: ArrivalDelaySettings, review: State) -> PhaseCalibration:
        return PhaseCalibration()


TASK = ArrivalDelay()
