"""Rolling-origin evaluation. It runs the project's compiled models in a temporary database.

Features are computed once. Each fold then runs the models from `<task>_training` to `model_metrics`, as a build with
`--test-from` would on the flights up to the fold's end.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from aeromart.tasks import TASKS
from aeromart.warehouse.access import check_writable
from aeromart.warehouse.cache_copy import open_cache_copy
from aeromart.warehouse.connection import SCHEMAS, has_table, open_file, read_build_settings, write_table
from aeromart.warehouse.graph import Graph, load_graph
from aeromart.warehouse.loading import load_inputs
from aeromart.warehouse.options import Options
from aeromart.warehouse.same_operation import FLIGHTS_SQL, find_operation_mismatch
from aeromart.warehouse.settings_table import format_task_list
from aeromart.warehouse.study import open_study_schema
from aeromart_ml.errors import UserError
from aeromart_ml.registry import TIMESTAMP

METRICS_SCHEMA = pa.schema(
    {
        **{"task": pa.string(), "method": pa.string(), "fold": pa.int32()},
        **{"test_from": TIMESTAMP, "test_to": TIMESTAMP},
        **{"metric": pa.string(), "value": pa.float64(), "flights": pa.int64()},
    }
)
#: Most of a small model's time goes on query planning, which uses one core. So two models run at once.
THREADS = 2


@dataclass(frozen=True)
class Fold:
    task: str
    number: int
    #: The cut-offs of its test flights are from `test_from` to `test_to`, inclusive.
    test_from: datetime
    test_to: datetime


@dataclass(frozen=True)
class FoldResult:
    fold: Fold
    #: Rows of METRICS_SCHEMA. If there are none, `reason` says why.
    metrics: pa.Table
    reason: str


def run_backtest(data_dir: Path, warehouse: Path, fold_count: int, only: str | None) -> Iterator[FoldResult]:
    """Yields each fold as it finishes, and then replaces the selected tasks' rows of `study.backtest_metrics`."""
    if not data_dir.is_dir():
        raise UserError(f"There is no directory {data_dir}.")
    check_writable(warehouse.resolve())
    tasks, tables = [task for task in TASKS if only in (None, task)], [METRICS_SCHEMA.empty_table()]
    with (
        open_cache_copy(warehouse) as cache_dir,
        duckdb.connect(
            config={"autoinstall_known_extensions": False, "temp_directory": str(cache_dir.with_name("spill"))}
        ) as connection,
    ):
        backtest = Backtest(connection, load_graph())
        backtest.compute_features(data_dir.resolve(), warehouse, cache_dir, tasks)
        for task in tasks:
            for fold in backtest.list_folds(task, fold_count):
                result = backtest.evaluate_fold(fold)
                tables.append(result.metrics)
                yield result
    if not (metrics := pa.concat_tables(tables)):
        raise UserError(f"No fold has enough flights with an outcome to train on, so {warehouse} is unchanged.")
    with open_study_schema(warehouse) as writer:
        if not has_table(writer, "study", "backtest_metrics"):
            write_table(writer, "study.backtest_metrics", METRICS_SCHEMA.empty_table())
        writer.execute("delete from study.backtest_metrics where list_contains(?, task)", [tasks])
        writer.from_arrow(metrics).insert_into("study.backtest_metrics")


class Backtest:
    def __init__(self, connection: DuckDBPyConnection, graph: Graph) -> None:
        self._connection, self._graph = connection, graph
        #: The models whose tables are current, which a run skips.
        self._built = {"input_files"}

    def compute_features(self, data_dir: Path, warehouse: Path, cache_dir: Path, tasks: list[str]) -> None:
        """Loads `data_dir`, and builds each model that the metrics need and that does not depend on a training."""
        self._connection.execute("set global TimeZone = 'UTC'")
        for schema in SCHEMAS:
            self._connection.execute(f"create schema {schema}")
        needed_tasks = {*tasks, *(TASKS[task].build_group for task in tasks)}
        options = Options(data_dir=data_dir, empty_tasks=tuple(task for task in TASKS if task not in needed_tasks))
        load_inputs(self._connection, options, cache_dir)
        self._connection.execute("alter table inputs.settings add column fold_end_at timestamptz")
        self._build_models(["flights"])
        if warehouse.exists():
            self._check_same_operation(data_dir, warehouse)
        trained = self._graph.list_descendants(f"{task}_training" for task in TASKS)
        needed = self._graph.list_ancestors(["model_metrics"], self._built)
        self._build_models([node.name for node in needed if node.name not in trained])

    def list_folds(self, task: str, fold_count: int) -> list[Fold]:
        """Divides the labelled flights into `fold_count` + 1 equal periods. Each but the first is a fold's test period.

        Flights with the same cut-off stay together, so a task with few distinct cut-offs gets fewer folds.
        """
        periods = self._connection.sql(
            f"""with ranked as (
                select cutoff_at, (rank() over (order by cutoff_at) - 1) * (? + 1) // count(*) over () as period
                from intermediate.int_{task}__labels where actual is not null and cutoff_at is not null
            )
            select min(cutoff_at) as test_from, max(cutoff_at) as test_to from ranked
            where period > 0 group by period order by period""",
            params=[fold_count],
        )
        return [Fold(task, index, **period) for index, period in enumerate(periods.to_arrow_table().to_pylist(), 1)]

    def evaluate_fold(self, fold: Fold) -> FoldResult:
        task = fold.task
        self._reset_task(fold)
        self._build_models(["model_metrics"])
        # As in the report: the task's headline segment if it has rows, and otherwise all flights.
        metrics = self._connection.sql(
            """select task, method, $number as fold, $test_from as test_from, $test_to as test_to,
                metric, value, flights
            from marts.model_metrics where task = $task and split = 'test' and segment_kind in ('all', $headline_kind)
            qualify rank() over (order by segment_kind = $headline_kind desc) = 1 order by all""",
            params=vars(fold) | {"headline_kind": TASKS[task].headline_kind},
        ).to_arrow_table()
        ((reason,),) = self._connection.sql(f"select reason from ml.{task}_training").fetchall()
        return FoldResult(fold, metrics.cast(METRICS_SCHEMA), reason)

    def _build_models(self, targets: list[str]) -> None:
        self._built |= {node.name for node in self._graph.run(self._connection, targets, self._built, THREADS)}

    def _reset_task(self, fold: Fold) -> None:
        """Removes all that an earlier fold learned, and sets the periods of `fold`."""
        task, connection = fold.task, self._connection
        stale = self._graph.list_descendants([f"{task}_training"]) & self._built
        self._built -= stale
        incremental = [node.table for name in stale if (node := self._graph.nodes[name]).materialized == "incremental"]
        for table in (f"ml.{task}_registry", f"ml.{task}_calibration", *incremental):
            connection.execute(f"drop table if exists {table}")
        # A fold has no stored model, for its own task or for another.
        for column in (f"{name}_json" for name in TASKS):
            settings = json.loads(read_build_settings(connection)[column])
            settings |= {"pinned_model": None, "promoted_version": None}
            connection.execute(f"update inputs.settings set {column} = ?", [json.dumps(settings)])
        connection.execute(
            "update inputs.settings set only_task = ?, left_out_tasks = ?, test_from = ?, fold_end_at = ?",
            [task, format_task_list(name for name in TASKS if name != task), fold.test_from, fold.test_to],
        )

    def _check_same_operation(self, data_dir: Path, warehouse: Path) -> None:
        """The report would show another airline's or a simulation's figures as this warehouse's."""
        with open_file(warehouse) as built:
            if not has_table(built, "marts", "flights"):
                return
            stored = built.sql(FLIGHTS_SQL).to_arrow_table()
            was_simulated = read_build_settings(built)["is_simulated"]
        difference = find_operation_mismatch(stored, self._connection.sql(FLIGHTS_SQL).to_arrow_table())
        if was_simulated != read_build_settings(self._connection)["is_simulated"]:
            difference = "is_simulated in aeromart.yml differs"
        if difference:
            raise UserError(
                f"The files in {data_dir} are not those of {warehouse}: {difference}. "
                "Name the warehouse that was built from them."
            )
