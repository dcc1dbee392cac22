"""Runs a paper's experiment on a built warehouse, and stores its tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pandas as pd
from duckdb import DuckDBPyConnection

from aeromart.privacy.tables import keep_first_study
from aeromart.warehouse.connection import connect, read_format_version, write_table
from aeromart.warehouse.publish import open_for_writing, open_working_copy
from aeromart.warehouse.steps import load_task_state, read_requests
from aeromart_ml.errors import UserError
from aeromart_ml.pipeline import TaskState


def read_study_rows(connection: DuckDBPyConnection, state: TaskState) -> pd.DataFrame:
    """One row a flight, with its outcome and every column of the task's feature mart."""
    mart = connection.table(f"marts.{state.name}_features")
    features = mart.select("*, cutoff_at as as_of_at, 'cutoff' as request_type")
    requests = read_requests(connection, state, features, connection.table(f"intermediate.int_{state.name}__outcomes"))
    return requests.join_features(requests.rows, mart.columns)


@contextmanager
def open_study_schema(warehouse: Path) -> Iterator[DuckDBPyConnection]:
    """Yields a connection to a working copy that has the schema `study`, and then publishes the copy."""
    with open_working_copy(warehouse) as copy, open_for_writing(copy) as writer:
        writer.execute("create schema if not exists study")
        yield writer


def run_study(name: str, warehouse: Path) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yields each table as `aeromart_ml.<task>.study.run_experiments` finishes it, then stores them all together."""
    with connect(warehouse) as reader:
        ((is_trained, reason),) = reader.execute(
            "select is_trained, reason from marts.task_status where task = ?", [name]
        ).fetchall()
        if not is_trained:
            raise UserError(f"There is nothing to study for {name}. {reason}")
        if read_format_version(reader) == 1:
            raise UserError(f"{warehouse} has format 1. Run `aeromart build` to migrate it first.")
        state = load_task_state(reader, name)
        rows = read_study_rows(reader, state)
    tables = {}
    for table, frame in import_module(f"aeromart_ml.{name}.study").run_experiments(rows, state.settings):
        tables[f"{name}_{table}"] = frame
        yield f"study.{name}_{table}", frame
    with open_study_schema(warehouse) as writer:
        keep_first_study(writer)
        for table, frame in tables.items():
            write_table(writer, f"study.{table}", frame)
