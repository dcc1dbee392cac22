from pydantic import Field

from aeromart_ml.method_settings import MethodParameters
from aeromart_ml.settings import TaskSettings


class QuantileParameters(MethodParameters):
    """The L2 penalties of the `aeromart` method's linear model, each worth about this many landings."""

    #: On the slopes of the centre. None chooses it by leave-one-out cross-validation.
    ridge_alpha: float | None = Field(None, gt=0, le=1e12)
    #: On the slopes of the median shift, and of the spreads.
    shift_penalty: float = Field(1000, gt=0, le=1e12)
    spread_penalty: float = Field(300, gt=0, le=1e12)


class LandingSettings(TaskSettings):
    """The `landing` section of aeromart.yml."""

    parameters: QuantileParameters = QuantileParameters()
    warning_recall_pct: float | None = Field(
        None,
        gt=0,
        le=100,
        description="Set the warning threshold to catch this share of long landings, not to give the best F1.",
    )
