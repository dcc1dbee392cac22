from typing import Any

from aeromart.warehouse.steps import score_task


def model(dbt: Any, session: Any) -> Any:
    features, outcomes = dbt.ref("int_arrival_delay__features"), dbt.ref("int_arrival_delay__outcomes")
    return score_task(session, "arrival_delay", features, outcomes, dbt.ref("arrival_delay_training"))
