import pandas as pd

from aeromart_ml.calibration import Calibration
from aeromart_ml.landing.baseline import BaseRate
from aeromart_ml.landing.custom import CustomLanding
from aeromart_ml.landing.distribution import DistanceDistribution
from aeromart_ml.landing.published import SelectedForest
from aeromart_ml.landing.settings import LandingSettings
from aeromart_ml.landing.threshold import WarningThreshold, choose_threshold
from aeromart_ml.task import State, Task

#: With fewer long landings in validation, the threshold chosen in training is more reliable.
MIN_VALIDATION_LONG_LANDINGS = 10


class Landing(Task[LandingSettings]):
    name = "landing"
    settings = LandingSettings
    methods = {"baseline": BaseRate(), "published": SelectedForest(), "aeromart": DistanceDistribution()}
    custom_method = CustomLanding
    required_data = "a recorded descent through 50 ft to touchdown"
    #: The paper's 128 landings leave 82 for training.
    min_training_flights = 50
    extras = {"hard_landing_probability": "double", "warning_threshold": "double", "is_warning": "boolean"}

    def describe_shortfall(self, train: pd.DataFrame, validation: pd.DataFrame) -> str | None:
        if reason := super().describe_shortfall(train, validation):
            return reason
        is_long = pd.concat([train, validation])["actual_event"]
        if is_long.nunique() > 1:
            return None
        return (
            f"{'All' if is_long.any() else 'None'} of the {len(is_long):,} landings before the test period "
            "are long, and training needs both classes. The limits are in landing_limits."
        )

    def review_method(self, method: str, rows: pd.DataFrame, scores: pd.DataFrame, settings: LandingSettings) -> State:
        """Chooses the warning threshold for later landings from the validation period's landings."""
        labelled = rows[rows["known_at"] <= rows["test_from"]]
        if method == "baseline" or labelled["actual_event"].sum() < MIN_VALIDATION_LONG_LANDINGS:
            return {}
        probability = scores.loc[labelled.index, "probability"]
        return {"threshold": choose_threshold(probability, labelled["actual_event"], settings.warning_recall_pct)}

    def create_calibration(self, method: str, settings: LandingSettings, review: State) -> Calibration:
        return WarningThreshold(review.get("threshold"))

    def compute_loss(self, rows: pd.DataFrame, scores: pd.DataFrame) -> float:
        """The Brier score."""
        return float(((scores["probability"] - rows["actual_event"]) ** 2).mean())


TASK = Landing()
