from aeromart_ml.method_settings import TreeParameters
from aeromart_ml.settings import TaskSettings


class ArrivalDelaySettings(TaskSettings):
    """The `arrival_delay` section of aeromart.yml. The cut-off is that of `delay`."""

    parameters: TreeParameters = TreeParameters()
