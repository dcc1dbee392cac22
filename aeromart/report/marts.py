"""Reads the warehouse for the report."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import duckdb

from aeromart.report.blocks import Columns, Row, Table, create_table, format_date_range
from aeromart.tasks import TASKS
from aeromart_ml.method_settings import BUILT_IN_METHODS


@dataclass
class MartReader:
    """Runs queries against the current marts. SQL errors propagate to the caller."""

    connection: duckdb.DuckDBPyConnection

    def fetch_rows(self, query: str, *parameters: object) -> list[Row]:
        rows = self.connection.sql(query, params=parameters).to_arrow_table().to_pylist()
        return [{name: _normalise_value(value) for name, value in row.items()} for row in rows]

    def fetch_row(self, query: str, *parameters: object) -> Row:
        (row,) = self.fetch_rows(query, *parameters)
        return row

    def fetch_table(
        self, title: str, note: str, query: str, columns: Columns, count_key: str | None = None, **table_fields: Any
    ) -> Table:
        return create_table(title, note, self.fetch_rows(query), columns, count_key, **table_fields)

    def describe_period(self, task: str, *splits: str) -> str:
        """Returns a label with the names and date range of `splits`, or of the whole history if there are none."""
        name = " and ".join(splits) + (" periods" if len(splits) > 1 else " period") if splits else "whole history"
        condition = "list_contains(?, split)" if splits else "split != 'live'"
        dates = self.fetch_row(
            f"""select min(cutoff_at)::date as first_on, max(cutoff_at)::date as last_on
            from marts.{task}_predictions where {condition}""",
            *([splits] if splits else []),
        )
        first_on, last_on = dates["first_on"], dates["last_on"]
        return name.capitalize() + (f", {format_date_range(first_on, last_on)}" if first_on else "")

    def get_task_status(self, task: str) -> Row:
        return self.fetch_row("from marts.task_status where task = ?", task)

    def get_test_metrics(self, task: str, segment_kind: str | None = None) -> dict[str, Row]:
        """Returns each method's test metrics by name, with the sample size as `flights`. Null metrics are absent.

        `segment_kind` defaults to the task's `headline_kind`, or to "all" if that has no rows.
        """
        metrics_by_method: dict[str, Row] = {}
        for row in self.fetch_rows(
            """from marts.model_metrics
            where task = $1 and split = 'test' and segment_kind = $2
                and (list_contains($3, method) or method in (select method from marts.models where task = $1))
            order by list_position($3, method) nulls last, method, flights""",
            task,
            segment_kind or TASKS[task].headline_kind,
            BUILT_IN_METHODS,
        ):
            metrics = metrics_by_method.setdefault(row["method"], {})
            metrics.update({row["metric"]: row["value"], "flights": row["flights"]})
        return metrics_by_method if metrics_by_method or segment_kind else self.get_test_metrics(task, "all")


def _normalise_value(value: Any) -> Any:
    """Converts decimals to floats, and NaN and infinities to None."""
    if isinstance(value, Decimal):
        return float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value
