from pydantic import Field

from aeromart_ml.method_settings import TreeParameters
from aeromart_ml.settings import TaskSettings


class ArrivalSettings(TaskSettings):
    """The `arrival` section of aeromart.yml."""

    parameters: TreeParameters = TreeParameters()
    cluster_radius: float | None = Field(
        None, gt=0, description="DBSCAN's radius, in standard deviations of the path features. By default it is found."
    )
    cluster_min_flights: int | None = Field(
        None, ge=2, description="The neighbours that make a path the core of a cluster. By default it is found."
    )
