from pydantic import Field

from aeromart_ml.method_settings import TreeParameters
from aeromart_ml.settings import TaskSettings


class DelaySettings(TaskSettings):
    """The `delay` section of aeromart.yml."""

    parameters: TreeParameters = TreeParameters()
    horizon_min: float = Field(
        120, ge=0, le=24 * 60, description="How long before scheduled departure the forecast is made."
    )
    propagation_turn_min: float = Field(
        30, ge=0, le=24 * 60, description="In `delay_propagation`, a scheduled turn absorbs delay down to this length."
    )
    cost_per_min: float = Field(100, ge=0, description="Cost of a minute of departure delay, in your currency.")

    SCORING_ONLY = TaskSettings.SCORING_ONLY | {"propagation_turn_min", "cost_per_min"}
