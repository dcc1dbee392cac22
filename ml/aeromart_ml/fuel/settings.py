from pydantic import Field

from aeromart_ml.method_settings import TreeParameters
from aeromart_ml.settings import TaskSettings


class FuelSettings(TaskSettings):
    """The `fuel` section of aeromart.yml."""

    parameters: TreeParameters = TreeParameters()
    min_history_flights: int = Field(
        200, ge=100, description="The advice is the plan until this many flights unseen by the model have finished."
    )
    route_allowance_se: float = Field(
        0,
        ge=0,
        le=3,
        description="Pools risk: standard errors by which a busy route's SY100 may lie above the plan's, while "
        "the same airline's other routes lie below. At 0 no route may exceed the plan's.",
    )
    cost_of_weight_pct_per_hour: float = Field(
        3.5, ge=0, le=20, description="Share of any added weight that is burnt in each hour of carrying it."
    )
    price_per_kg: float = Field(0.8, ge=0, description="Price of fuel, in the currency in which savings are reported.")

    SCORING_ONLY = TaskSettings.SCORING_ONLY | {
        "min_history_flights",
        "route_allowance_se",
        "cost_of_weight_pct_per_hour",
        "price_per_kg",
    }
