"""Runs the compiled dbt project in this process on one DuckDB connection, without dbt's seconds of start-up."""

import json
import time
from collections.abc import Collection, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import duckdb
from duckdb import DuckDBPyConnection

from aeromart.project import PROJECT_DIR
from aeromart.warehouse.connection import has_table
from aeromart.warehouse.user_cache import load_cached

RESOURCE_TYPES = ("model", "seed", "test", "analysis")
#: As in the macro prepare_incremental_models.
CREATE_INCREMENTAL_STATE = (
    "create table if not exists ml.incremental_state (model_name varchar, changes_detected_at timestamptz)"
)


@dataclass
class Node:
    name: str
    #: One of RESOURCE_TYPES.
    resource_type: str
    schema: str
    language: str
    materialized: str
    parents: list[str]
    #: The directory that it is in below its layer's, which for a task's models is the task.
    group: str
    #: Its compiled SQL or Python, without database names. For a seed, its file and column types as JSON.
    code: str
    #: Has `window_column` if it is replaced from `recompute_from` on. See macros/project/incremental.sql.
    meta: dict[str, Any]
    #: Its code where `is_incremental()` is true.
    incremental_code: str | None = None

    @property
    def table(self) -> str:
        return f"{self.schema}.{self.name}"

    @classmethod
    def from_dbt(cls, node: Any) -> Self:
        is_seed = node.resource_type == "seed"
        code = json.dumps([node.original_file_path, node.config.column_types]) if is_seed else node.compiled_code
        for database in ("compiled", "work"):
            code = code.replace(f'"{database}".', "").replace(f'\\"{database}\\".', "")
        parents = [key.split(".")[2] for key in node.depends_on_nodes if key.startswith(("model.", "seed."))]
        language, group = getattr(node, "language", "csv"), "".join(node.fqn[2:-1][:1])
        materialized, meta = node.config.materialized, dict(node.config.meta or {})
        return cls(node.name, str(node.resource_type), node.schema, language, materialized, parents, group, code, meta)


@dataclass
class Graph:
    nodes: dict[str, Node]
    #: How long each model took when it last ran.
    seconds: dict[str, float] = field(default_factory=dict)

    def list_ancestors(self, targets: Iterable[str], skip: Collection[str] = ()) -> list[Node]:
        """`targets` and their ancestors, parents first. The search stops at the models in `skip`."""
        parents: dict[str, list[str]] = {}
        pending = list(targets)
        while pending:
            name = pending.pop()
            parents[name] = [parent for parent in self.nodes[name].parents if parent not in skip]
            pending += [parent for parent in parents[name] if parent not in parents]
        return [self.nodes[name] for name in TopologicalSorter(parents).static_order()]

    def list_descendants(self, sources: Iterable[str]) -> set[str]:
        """`sources` and the nodes that depend on them, directly or not."""
        found = set(sources)
        for node in self.list_ancestors(self.nodes):
            if not found.isdisjoint(node.parents):
                found.add(node.name)
        return found

    def run(
        self, connection: DuckDBPyConnection, targets: Iterable[str], skip: Collection[str] = (), threads: int = 1
    ) -> list[Node]:
        """Builds `targets` and their ancestors, without dbt's contracts, comments and hooks.

        It does not advance `ml.incremental_state`, so a later run recomputes the same window. With several threads each
        model gets a new cursor, which shares no transaction or local setting with `connection`.
        """
        nodes = self.list_ancestors(targets, skip)
        for schema in {"ml", *(node.schema for node in nodes)}:
            connection.execute(f"create schema if not exists {schema}")
        connection.execute(CREATE_INCREMENTAL_STATE)

        def build_node(name: str) -> str:
            started = time.perf_counter()
            with connection.cursor() if threads > 1 else nullcontext(connection) as session:
                # As in the first on-run-start hook of dbt_project.yml.
                session.execute("set asof_loop_join_threshold = 0")
                self._materialize(session, self.nodes[name])
            self.seconds[name] = time.perf_counter() - started
            return name

        sorter = TopologicalSorter({node.name: set(node.parents) - set(skip) for node in nodes})
        sorter.prepare()
        with ThreadPoolExecutor(threads) as pool:
            running: set[Future[str]] = set()
            while sorter.is_active():
                running |= {pool.submit(build_node, name) for name in sorter.get_ready()}
                done, running = wait(running, return_when=FIRST_COMPLETED)
                sorter.done(*(future.result() for future in done))
        return nodes

    def _materialize(self, connection: DuckDBPyConnection, node: Node) -> None:
        is_incremental = node.materialized == "incremental" and has_table(connection, node.schema, node.name)
        query, parameters = node.incremental_code if is_incremental else node.code, None
        if node.resource_type == "seed":
            path, types = json.loads(node.code)
            query, parameters = "from read_csv(?, columns = ?, header = true)", [str(PROJECT_DIR / path), types]
        elif node.language == "python":
            module = _execute_module(node.code)
            dbt = module["dbtObj"](lambda name: connection.sql(f"from {name}"))
            connection.register("model_result", module["model"](dbt, connection))
            query = "from model_result"
        if is_incremental:
            self._insert_increment(connection, node, query)
        else:
            relation_type = "view" if node.materialized == "view" else "table"
            connection.execute(f"create or replace {relation_type} {node.table} as {query}", parameters)
        if node.language == "python":
            connection.unregister("model_result")

    def _insert_increment(self, connection: DuckDBPyConnection, node: Node, query: str | None) -> None:
        """Applies the incremental strategy: `replace_window` if the model has a window column, or else `append`."""
        insert = f"insert into {node.table} by name from ({query}\n)"
        if not (column := node.meta.get("window_column")):
            connection.execute(insert)
            return
        window = self.nodes[node.meta.get("window_model", "int_recompute_windows")].table
        is_in_window = f"coalesce({column} >= (select recompute_from from {window} where task = '{node.group}'), true)"
        connection.execute(f"delete from {node.table} where {is_in_window}; {insert}")
        if column == "cutoff_at":
            # A live refresh limits the window, so a new plan can move a flight's cut-off into it from outside.
            recomputed = f"select flight_id from {node.table} where {is_in_window}"
            connection.execute(f"delete from {node.table} where not {is_in_window} and flight_id in ({recomputed})")


def load_graph(*, may_write_cache: bool = True) -> Graph:
    nodes = load_cached("graph", lambda: [asdict(node) for node in _compile_nodes()], may_write=may_write_cache)
    return Graph({node["name"]: Node(**node) for node in nodes})


def _compile_nodes() -> list[Node]:
    # dbt takes a second to import, which a cached graph saves.
    from aeromart.warehouse.run_dbt import run_dbt

    with TemporaryDirectory() as directory:
        database = f"{directory}/compiled.duckdb"

        def compile_selection(*selection: str) -> list[Node]:
            arguments = ["compile", "--no-write-json", "--exclude", "resource_type:unit_test", *selection]
            environment = {"AEROMART_WAREHOUSE": database, "AEROMART_WORK": f"{database}.work", "DBT_TARGET": "duckdb"}
            results = run_dbt(arguments, Path(directory), environment)
            return [Node.from_dbt(result.node) for result in results if result.node.resource_type in RESOURCE_TYPES]

        nodes = {node.name: node for node in compile_selection()}
        # is_incremental() is true once a model's table exists, whatever its columns.
        with duckdb.connect(database) as connection:
            for node in (node for node in nodes.values() if node.materialized == "incremental"):
                connection.execute(f"create schema if not exists {node.schema}; create table {node.table} (id integer)")
        for node in compile_selection("--select", "config.materialized:incremental", "--indirect-selection", "empty"):
            nodes[node.name].incremental_code = node.code
    return list(nodes.values())


@cache
def _execute_module(code: str) -> dict[str, Any]:
    namespace: dict[str, Any] = {}
    exec(code, namespace)
    return namespace
