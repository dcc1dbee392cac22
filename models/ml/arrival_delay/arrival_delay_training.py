from typing import Any

from aeromart.warehouse.custom_features import LeakageGuard
from aeromart.warehouse.steps import train_task


def model(dbt: Any, session: Any) -> Any:
    features, labels = dbt.ref("int_arrival_delay__features"), dbt.ref("int_arrival_delay__labels")
    changes, windows = dbt.ref("int_input_changes"), dbt.ref("int_recompute_windows")
    # In a package, a user may have models of the same names.
    guard = LeakageGuard(dbt.ref("aeromart", "stg_custom_features"), dbt.ref("aeromart", "stg_flights"))
    return train_task(session, "arrival_delay", features, labels, changes, windows, guard)
