"""Runs dbt Python models for Spark, which cannot: on the driver, against a scratch DuckDB."""

import runpy
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation
from pyspark.sql import SparkSession

from aeromart.project import PROJECT_DIR
from aeromart.tasks import TASKS
from aeromart.warehouse.graph import CREATE_INCREMENTAL_STATE

#: What a Python model reads and writes beside its dbt inputs and its result.
REGISTRIES = [f"ml.{task}_{table}" for task in TASKS for table in ("registry", "version_scores")]
LAST_BUILD_TABLES = ["inputs.settings", "marts.build_info"]


@dataclass
class PythonModels:
    spark: SparkSession
    scratch: DuckDBPyConnection
    #: Tables cross to Spark as Parquet files here, so every worker must be able to read it.
    exchange_dir: Path
    #: Each model's `schema.table`, by name.
    tables: dict[str, str]
    local_tables: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        for schema in {table.partition(".")[0] for table in self.tables.values()}:
            self.scratch.execute(f"create schema if not exists {schema}")
            self.spark.sql(f"create schema if not exists {schema}")
        for table in (*REGISTRIES, *LAST_BUILD_TABLES):
            if self.spark.catalog.tableExists(table):
                self._copy_from_spark(table)
        # It stays empty, so every run recomputes everything.
        self.scratch.execute(CREATE_INCREMENTAL_STATE)
        self._copy_to_spark("ml.incremental_state")

    def run(self, node: Any) -> None:
        dbt = SimpleNamespace(
            ref=lambda *names: self._copy_from_spark(self.tables[names[-1]]),
            source=lambda schema, name: self._copy_from_spark(f"{schema}.{name}"),
            config=SimpleNamespace(meta_get=node.config.meta.get),
        )
        before = self._list_table_ids()
        model = runpy.run_path(str(PROJECT_DIR / node.original_file_path))["model"]
        fetched_before = set(self.local_tables)
        self._write_local(self.tables[node.name], model(dbt, self.scratch))
        written = {table for table, _ in self._list_table_ids() - before} - (self.local_tables - fetched_before)
        for table in sorted(written):
            self._copy_to_spark(table)
        self.local_tables |= written

    def _list_table_ids(self) -> set[tuple[str, int]]:
        """A table that is replaced gets a new id."""
        query = "select schema_name || '.' || table_name, table_oid from duckdb_tables() where not temporary"
        query += " union all select schema_name || '.' || view_name, view_oid from duckdb_views() where not temporary"
        return set(self.scratch.execute(query).fetchall())

    def _write_local(self, table: str, rows: Any) -> None:
        self.scratch.register("model_result", rows)
        self.scratch.execute(f"create or replace table {table} as from model_result")
        self.scratch.unregister("model_result")

    def _copy_from_spark(self, table: str) -> DuckDBPyRelation:
        if table not in self.local_tables:
            self._write_local(table, self.spark.table(table).toArrow())
            self.local_tables.add(table)
        return self.scratch.sql(f"from {table}")

    def _copy_to_spark(self, table: str) -> None:
        self.exchange_dir.mkdir(exist_ok=True)
        file = self.exchange_dir / f"{table}.parquet"
        self.scratch.execute(f"copy (from {table}) to ? (format parquet)", [str(file)])
        self.spark.read.parquet(file.as_uri()).write.saveAsTable(table, format="parquet", mode="overwrite")
        shutil.rmtree(self.exchange_dir)
