"""Reads a task's custom features for `aeromart_ml`. Their names reach DuckDB only as constants and aliases."""

from collections.abc import Collection
from dataclasses import dataclass

from duckdb import ColumnExpression, ConstantExpression, DuckDBPyRelation, Expression, FunctionExpression

from aeromart_ml.custom_features import JSON_COLUMN, list_trained_features
from aeromart_ml.errors import UserError
from aeromart_ml.pipeline import TaskState
from aeromart_ml.registry import get_champion
from aeromart_ml.requests import RequestSet, to_frame

#: The columns that the splits add to a task's labels.
SPLIT_COLUMNS = ("split", "validation_from", "test_from")


def extract_custom_feature(json_object: Expression, name: str) -> Expression:
    """Selects the entry `name` of `json_object` as text."""
    return FunctionExpression("json_extract_string", json_object, ConstantExpression(f"/{name}")).alias(name)


def check_feature_names(state: TaskState, feature_columns: Collection[str], label_columns: Collection[str]) -> None:
    """A custom feature would otherwise hide a built-in column of the same name, or be hidden by it."""
    setting = f"{state.name}.custom_features"
    if state.settings.custom_features and JSON_COLUMN not in feature_columns:
        raise UserError(f"{setting} needs the macro join_custom_features in the model of the task's features.")
    for name in state.settings.custom_features:
        if name in (*feature_columns, *label_columns, *SPLIT_COLUMNS):
            raise UserError(
                f"{setting} names {name}, which is a built-in column of the task. Map your header to another name "
                "under tables.custom_features.columns."
            )


@dataclass(frozen=True)
class LeakageGuard:
    """Checks custom features before a training, from the models `stg_custom_features` and `stg_flights`."""

    custom_values: DuckDBPyRelation
    flights: DuckDBPyRelation

    def check_task(self, state: TaskState, labels: DuckDBPyRelation, requests: RequestSet) -> None:
        # It imports scipy.stats, which takes longer than a live refresh.
        from aeromart_ml.leakage import check_custom_features

        departures = self.flights.select("flight_id, coalesce(departed_at, takeoff_at) as left_at")
        # A feed need not cover flights that are over a day ahead. One that left after its cut-off may have any value.
        flights = (
            labels.set_alias("labels")
            .join(departures.set_alias("departures"), "flight_id", "left")
            .select(
                """flight_id, cutoff_at, actual is not null as is_flown,
                (exclusion_reason = 'cancelled' or (is_live and due_at < now_at + interval 1 day))
                    and coalesce(left_at <= cutoff_at, true) as is_unflown"""
            )
        )
        is_listed = ColumnExpression("feature").isin(*map(ConstantExpression, state.settings.custom_features))
        values = self.custom_values.filter(is_listed).aggregate(
            "flight_id, feature, max(value) filter (known_at is null) as undated_value"
        )
        check_custom_features(
            state.task,
            state.settings,
            requests,
            to_frame(flights.to_arrow_table()),
            to_frame(values.to_arrow_table()),
            list_trained_features(get_champion(state.models)),
        )
