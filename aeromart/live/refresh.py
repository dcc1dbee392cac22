"""Scores the open flights by running the project's compiled models in memory, on the recent part of a warehouse.

A refresh is an incremental build whose result is discarded. It starts from the incremental tables as the last build
left them, so its result never depends on earlier refreshes.
"""

import gc
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from aeromart.inputs.storage.cache import accept_versions
from aeromart.inputs.validation.files import FileKey, InvalidFilesError
from aeromart.live.corrections import CorrectionDetector
from aeromart.live.files import LIVE_MARTS, read_mart_definitions
from aeromart.live.log import IS_OPEN_SQL
from aeromart.quoting import quote_literal
from aeromart.tasks import TASKS
from aeromart.warehouse.connection import SCHEMAS, check_code_version, connect, list_tasks_with_flights, write_table
from aeromart.warehouse.graph import Graph, Node, load_graph
from aeromart.warehouse.loading import load_inputs
from aeromart.warehouse.options import Options
from aeromart.warehouse.same_operation import FLIGHTS_SQL, find_operation_mismatch
from aeromart_ml.errors import UserError

#: A refresh looks for changes this far before the last build, and further only if an older row has changed.
WATCHED_PERIOD = timedelta(days=7)
#: How long before `watched_from` a recomputed flight can start: `lead_days` in int_recompute_windows, and one more.
LEAD_TIME = timedelta(days=3)
#: Most of a small model's time goes on query planning, which uses one core. So two models run at once.
THREADS = 2


class Refresher:
    """Holds a published warehouse's models and recent history. The file is open only while they are copied."""

    def __init__(self, data_dir: Path, warehouse: Path, cache_copy: Path | None = None) -> None:
        """With `cache_copy`, which replaces the warehouse's parse cache, no file outside that directory is written."""
        check_code_version(warehouse)
        self._graph = load_graph(may_write_cache=cache_copy is None)
        self._data_dir, self._warehouse, self._cache_copy = data_dir, warehouse, cache_copy
        self._is_prepared = False
        with connect(warehouse) as built:
            tasks_with_flights = list_tasks_with_flights(built)
            self.tasks = [name for name, task in TASKS.items() if task.logged_change and name in tasks_with_flights]
            self._lookback = timedelta(days=max((TASKS[task].lookback_days for task in self.tasks), default=0))
            self._recent_from = _read_build_date(built) - WATCHED_PERIOD
            self._validation_from = _read_validation_date(built, self.tasks) or self._recent_from
            self._select_models(built)
            self._read_window(built, self._recent_from)
            is_loaded = f"utc_date >= {quote_literal(self._loaded_from)}"
            self._built_flights = built.sql(f"{FLIGHTS_SQL} where {is_loaded}").to_arrow_table()
            files = built.sql("select input_table, source_file, version from inputs.files").fetchall()
            self._published_files = {(table_name, name) for table_name, name, _ in files}
            # Calibration starts with the validation period, so no row before its lookback affects a forecast.
            self._corrections = CorrectionDetector(
                warehouse,
                built_versions={(table_name, version) for table_name, _, version in files},
                starts_at=self._validation_from - LEAD_TIME - self._lookback,
                ends_at=self._recent_from,
            )
            self.definitions = read_mart_definitions(built)
        self._connection = duckdb.connect(config={"autoinstall_known_extensions": False, "temp_directory": ""})
        self._connection.execute("set global TimeZone = 'UTC'")
        for schema in SCHEMAS:
            self._connection.execute(f"create schema {schema}")

    def prepare(self) -> None:
        """Restores the in-memory tables to the last build's state. Call it when idle to shorten the next `refresh`."""
        if not self._is_prepared:
            for name, table in self._built_tables.items():
                write_table(self._connection, name, table)
            self._is_prepared = True
            # Garbage collection is triggered by object counts, so reference cycles with large tables would pile up.
            gc.collect()

    def refresh(self, is_ready: Callable[[Path], bool]) -> DuckDBPyConnection:
        """Returns a connection that has the live marts and `int_current_predictions`, until the next call."""
        rejections: dict[FileKey, str] = {}
        while True:
            try:
                self._load_inputs(is_ready, rejections)
                self._is_prepared = False
                self._graph.run(self._connection, self._targets, self._skipped, THREADS)
                break
            except InvalidFilesError as error:
                if error.reasons.keys() <= rejections.keys():
                    raise
                rejections = error.reasons | rejections
        self._check_data_directory()
        return self._connection

    def rescore_with_rows(self, added_rows: Mapping[str, str]) -> None:
        """Repeats the last refresh without loading again. `added_rows` maps a model to a table to append to it."""
        nodes = dict(self._graph.nodes)
        for name, table in added_rows.items():
            nodes[name] = replace(nodes[name], code=f"from ({nodes[name].code}\n) union all by name from {table}")
        stale = self._graph.list_descendants(added_rows)
        current = {node.name for node in nodes.values() if node.name not in stale}
        for name in self._built_tables.keys() - {"inputs.settings", *(nodes[name].table for name in current)}:
            write_table(self._connection, name, self._built_tables[name])
        Graph(nodes).run(self._connection, stale.intersection(self._targets), self._skipped | current, THREADS)

    def accept_loaded_files(self) -> set[str]:
        """Makes the files of the last refresh the fallback for later ones, and returns their names."""
        files = [file for table_files in self.loader.files.values() for file in table_files]
        accept_versions(self.loader.cache_dir, {file.version for file in files})
        self._published_files = {(file.feed.table.name, file.part.name) for file in files}
        return {name for _, name in self._published_files}

    def _load_inputs(self, is_ready: Callable[[Path], bool], rejections: dict[FileKey, str]) -> None:
        """Loads the rows of the current window, and loads again if they show that another window is needed."""
        while True:
            self.prepare()
            self.loader = load_inputs(
                self._connection,
                Options(data_dir=self._data_dir, warehouse=self._warehouse, watched_from=self._watched_from),
                self._cache_copy,
                since=self._loaded_from,
                skip_bad_files=True,
                is_ready=is_ready,
                rejections=rejections,
                required_files=self._published_files,
            )
            changed_from = self._corrections.find_first_changed_day(self.loader)
            # The calibration's checkpoints cover only the recent days. Before them it is replayed from its start.
            watched_from = min(changed_from, self._validation_from) if changed_from else self._recent_from
            if watched_from == self._watched_from:
                return
            with connect(self._warehouse) as built:
                self._read_window(built, watched_from)

    def _read_window(self, built: DuckDBPyConnection, watched_from: datetime) -> None:
        self._built_tables = self._read_recent_tables(built, watched_from)
        self._watched_from, self._loaded_from = watched_from, watched_from - LEAD_TIME - self._lookback
        self._is_prepared = False

    def _select_models(self, built: DuckDBPyConnection) -> None:
        """Skips the models of tasks that are not scored live, if the warehouse has them. They get empty tables."""
        idle_tasks = set(TASKS) - set(self.tasks)
        stored = {name for (name,) in built.sql("select table_name from information_schema.tables").fetchall()}
        self._skipped = {name for name, node in self._graph.nodes.items() if node.group in idle_tasks} & stored
        self._skipped |= {"input_files", "input_tables"}
        targets = [*LIVE_MARTS, "input_problems", "int_current_predictions"]
        self._targets = [name for name in targets if name not in self._skipped]

    def _read_recent_tables(self, built: DuckDBPyConnection, watched_from: datetime) -> dict[str, pa.Table]:
        nodes = self._graph.list_ancestors(self._targets, self._skipped)
        skipped_parents = {parent for node in nodes for parent in node.parents} & self._skipped - {"input_files"}
        stored_state = [f"ml.{task}_{table}" for task in self.tasks for table in ("registry", "calibration")]
        conditions = {
            **{self._graph.nodes[name].table: "false" for name in skipped_parents},
            **{
                node.table: self._build_recent_filter(node, watched_from)
                for node in nodes
                if node.materialized == "incremental"
            },
            **dict.fromkeys(["inputs.settings", "marts.input_tables", "ml.incremental_state", *stored_state], "true"),
        }
        return {name: built.sql(f"from {name} where {where}").to_arrow_table() for name, where in conditions.items()}

    def _build_recent_filter(self, node: Node, watched_from: datetime) -> str:
        if not (column := node.meta.get("window_column")):
            return "true"
        if node.name not in (f"int_{node.group}__features", f"{node.group}_scores"):
            return f"coalesce({column} >= {quote_literal(watched_from - LEAD_TIME - self._lookback)}, true)"
        # No history reads these. A calibration needs only the flights that were unfinished at its checkpoint.
        return f"coalesce({column} >= {quote_literal(watched_from - 2 * LEAD_TIME)}, true) or {IS_OPEN_SQL}"

    def _check_data_directory(self) -> None:
        """Another airline's forecasts would enter the log permanently. Only the first refresh checks."""
        if not self._built_flights:
            return
        # Recordings and older tracks come from the warehouse's incremental tables, and not from the data directory.
        is_from_files = f"""if(
            exists(from inputs.flights), is_in_flights_input, utc_date > {quote_literal(self._recent_from)})"""
        loaded = self._connection.sql(f"{FLIGHTS_SQL} where {is_from_files}").to_arrow_table()
        if difference := find_operation_mismatch(self._built_flights, loaded) if loaded else "none of theirs is recent":
            raise UserError(
                f"The files in {self._data_dir} look like the wrong directory: they have no flight in "
                f"common with {self._warehouse}, and {difference}. "
                "Name the warehouse that was built from them."
            )
        self._built_flights = None


def _read_validation_date(built: DuckDBPyConnection, tasks: list[str]) -> datetime | None:
    query = "select date_trunc('day', min(validation_from)) from marts.task_status where list_contains(?, task)"
    validation_date: datetime | None = built.sql(query, params=[tasks]).to_arrow_table()[0][0].as_py()
    return validation_date


def _read_build_date(built: DuckDBPyConnection) -> datetime:
    dates = built.sql("select date_trunc('day', max(now_at)) from marts.build_info").to_arrow_table()
    build_date: datetime | None = dates[0][0].as_py()
    if build_date is None:
        raise UserError("The warehouse holds no dated fact. Build it from some history first.")
    return build_date
