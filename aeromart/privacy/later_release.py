"""Computes a release after the first, and adds it to the stored figures.

The marts' own compiled SQL runs again in a database that has only the release's landings. Adding releases up uses
nothing but their audited figures, so it discloses nothing more.
"""

import pickle
import subprocess
import sys

import duckdb
import pandas as pd
import pyarrow as pa
from duckdb import DuckDBPyConnection

from aeromart.privacy.figures import compute_figures
from aeromart.privacy.rates import add_rates, add_risks
from aeromart.privacy.tables import Figures, read_frame
from aeromart.warehouse.connection import write_table
from aeromart.warehouse.graph import Graph, load_graph
from aeromart.warehouse.user_cache import get_cache_path

#: The models that aggregate landings. A parent of theirs must have `flight_id`, or else it is read as empty.
RECOMPUTED_MODELS = {
    "landing_rates", "landing_risks", "landing_calibration", "landing_threshold_curve", "landing_warning_heights",
    "int_scored_segments", "int_value_metrics", "int_event_metrics", "int_landing__metrics", "model_metrics",
}  # fmt: skip
#: The tables that only the audit reads.
AUDITED_MODELS = {"int_landing__approaches", "landing_trends"}
#: The marts that describe the models. They have no rows of single landings, and are copied whole.
MODEL_MARTS = {"task_status", "models", "feature_importance"}
#: The figures that describe one model on one test period, and so cannot be added up.
EVALUATION_TABLES = {
    *MODEL_MARTS, "model_metrics", "landing_calibration", "landing_threshold_curve", "landing_warning_heights",
}  # fmt: skip
UNTRAINED_REASON = "The landings did not suffice to train one at the last release. `aeromart build` prints why."

_PRINT_GRAPH = (
    "import pickle, sys; from aeromart.warehouse import graph; pickle.dump(graph.load_graph(), sys.stdout.buffer)"
)


def add_release(connection: DuckDBPyConnection, descents: pa.Table, stored: Figures) -> Figures:
    """Returns the figures to share once the `descents` of the warehouse at `connection` are released too."""
    graph = _load_graph_inside_dbt()
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as subset:
        subset.execute("set global TimeZone = 'UTC'")
        parents = {parent for name in RECOMPUTED_MODELS for parent in graph.nodes[name].parents} - RECOMPUTED_MODELS
        connection.register("released_descents", descents)
        for node in (graph.nodes[name] for name in parents | AUDITED_MODELS | MODEL_MARTS):
            columns = connection.sql(f"from {node.table}").columns
            conditions = ["task = 'landing'"] * ("task" in columns)
            if node.name not in MODEL_MARTS:
                is_released = "flight_id in (select flight_id from released_descents)"
                conditions.append(is_released if "flight_id" in columns else "false")
            subset.execute(f"create schema if not exists {node.schema}")
            rows = connection.sql(f"from {node.table} where {' and '.join(conditions)}").to_arrow_table()
            write_table(subset, node.table, rows)
        connection.unregister("released_descents")
        graph.run(subset, RECOMPUTED_MODELS, skip=parents)
        figures = _merge_figures(stored, compute_figures(subset))

        unpooled_rates = figures["landing_rates"][figures["landing_rates"]["pooled_groups"].isna()]
        subset.register("unpooled_rates", pa.Table.from_pandas(unpooled_rates, preserve_index=False))
        subset.execute("create or replace table marts.landing_rates as from unpooled_rates")
        return figures | {"landing_trends": read_frame(subset, graph.nodes["landing_trends"].code)}


def _merge_figures(stored: Figures, release: Figures) -> Figures:
    # The reason counts the landings before the test period, and those of two builds may differ by one.
    status = release["task_status"]
    release["task_status"] = status.assign(reason=status["reason"].where(status["is_trained"], UNTRAINED_REASON))
    has_test_metrics, had_test_metrics = (
        figures["model_metrics"]["split"].eq("test").any() for figures in (release, stored)
    )
    evaluation = release if has_test_metrics or not had_test_metrics else stored

    def select_periods(figures: Figures, *splits: str) -> pd.DataFrame:
        return figures["landing_periods"][figures["landing_periods"]["split"].isin(splits)]

    totals = pd.concat([select_periods(figures, "all") for figures in (stored, release)])
    total = {"split": "all", "is_dated": totals["is_dated"].all()}
    total |= {column: min(totals[column].dropna(), default=None) for column in ("first_on", "first_month")}
    total |= {column: max(totals[column].dropna(), default=None) for column in ("last_on", "last_month")}
    periods = [pd.DataFrame([total]), select_periods(release, "latest"), select_periods(evaluation, "test")]
    return {
        **release,
        **{table: evaluation[table] for table in EVALUATION_TABLES},
        "landing_rates": add_rates(stored["landing_rates"], release["landing_rates"]),
        "landing_risks": add_risks(stored["landing_risks"], release["landing_risks"]),
        "landing_periods": pd.concat(periods),
    }


def _load_graph_inside_dbt() -> Graph:
    """dbt is not re-entrant, so if the compiled project is not cached, another process compiles it."""
    if get_cache_path("graph").exists():
        return load_graph()
    output = subprocess.run([sys.executable, "-P", "-c", _PRINT_GRAPH], stdout=subprocess.PIPE, check=True).stdout
    graph: Graph = pickle.loads(output)
    return graph
