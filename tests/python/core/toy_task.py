"""A toy task whose outcome is a multiple of one feature, and the real steps that train and score it."""

from unittest.mock import patch

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from aeromart.warehouse import steps
from aeromart.warehouse.connection import write_table
from aeromart.warehouse.graph import CREATE_INCREMENTAL_STATE
from aeromart_ml import pipeline
from aeromart_ml.calibration import Calibration
from aeromart_ml.requests import to_frame
from aeromart_ml.settings import TaskSettings
from aeromart_ml.splits import Splits
from aeromart_ml.task import Method, Task

START = pd.Timestamp("2024-01-01", tz="UTC")


class Zero(Method):
    def fit(self, rows, settings, previous_state):
        return {}

    def predict(self, state, rows):
        return pd.DataFrame({"predicted": 0.0}, index=rows.index)


class Slope(Method):
    features = ("size",)

    def fit(self, rows, settings, previous_state):
        return {"slope": rows["actual"].sum() / rows["size"].sum()}

    def predict(self, state, rows):
        assert "actual" not in rows
        return pd.DataFrame({"predicted": state["slope"] * rows["size"]})


class Counting(Calibration):
    """`lower` is how many flights it has been updated with, and `upper` depends on all that it gave them."""

    step = "6h"

    def create_state(self):
        return {"flights": 0, "echo": 0.0}

    def update_state(self, state, finished, until):
        assert (finished["known_at"] <= until).all()
        state["flights"] += len(finished)
        state["echo"] = 0.9 * state["echo"] + 0.01 * float(np.sum(finished["actual"] - finished["upper"]))

    def apply(self, state, requests):
        return {"lower": np.full(len(requests), state["flights"]), "upper": requests["predicted"] + state["echo"]}


class Toy(Task):
    name, settings, required_data, min_training_flights = "toy", TaskSettings, "a size", 10
    methods = {"baseline": Zero(), "aeromart": Slope()}

    def create_calibration(self, method, settings, review):
        return Counting()


def create_flights(finished, slope=lambda hour: 2.0, live=5):
    """One flight an hour. Each finishes three hours after its cut-off."""
    hour = np.arange(finished + live)
    at = START + pd.to_timedelta(hour, "h")
    rows = pd.DataFrame({"flight_id": [f"F{h}" for h in hour], "cutoff_at": at, "size": 1.0 + hour % 7})
    return rows.assign(
        actual=(rows["size"] * [slope(h) for h in hour]).where(hour < finished),
        known_at=(rows["cutoff_at"] + pd.Timedelta(hours=3)).where(hour < finished),
        actual_event=np.nan,
        is_live=hour >= finished,
        now_at=at[finished - 1] + pd.Timedelta(hours=3),
    )


def to_table(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


class History:
    """Runs the real training and scoring steps on toy tables, and stores their results as dbt would."""

    def __init__(self, task=None):
        self.task, self.connection, self.watched_from = task or Toy(), duckdb.connect(), None
        self.connection.execute(f"create schema ml; create schema inputs; {CREATE_INCREMENTAL_STATE}")

    def build(self, rows, recompute_from=START, changed_input=None, retrain=False, test_from=None, sql="1", **settings):
        session = self.connection
        options = {"toy_json": TaskSettings(**settings).model_dump_json(), "toy_sql_digest": sql, "retrain": retrain}
        options |= {"test_from": test_from, "left_out_tasks": "", "watched_from": self.watched_from, "as_of": None}
        write_table(session, "inputs.settings", pa.Table.from_pylist([options]))
        write_table(session, "features", to_table(rows.assign(as_of_at=rows["cutoff_at"], request_type="cutoff")))
        # Each scan returns the rows in another order, as it may under preserve_insertion_order = false.
        features = session.sql(
            "select flight_id, as_of_at, request_type, cutoff_at, size from features order by random()"
        )
        labels = rows.drop(columns="size")
        changes = pd.DataFrame({"day_at": rows["cutoff_at"].dt.floor("D"), "input_table": changed_input or "unused"})
        changes = changes.assign(detected_at=pd.Timestamp.now("UTC"), digest=1)
        window = {"task": "toy", "recompute_from": recompute_from, "feature_input_tables": ["flights", "runways"]}
        tables = (to_table(labels), to_table(changes), pa.Table.from_pylist([window]))

        with patch.object(pipeline, "load_task", lambda name: self.task), patch.object(steps, "BATCH_SIZE", 70):
            training = steps.train_task(session, "toy", features, *map(session.from_arrow, tables))
            (self.status,) = training.to_pylist()
            self.rows = Splits(self.status["validation_from"], self.status["test_from"]).assign(labels)
            outcomes = session.from_arrow(to_table(self.rows))
            scores = steps.score_task(session, "toy", features, outcomes, session.from_arrow(training))
        session.execute("create table if not exists ml.toy_scores as from scores limit 0")
        session.execute(
            "delete from ml.toy_scores where coalesce(cutoff_at >= ?, true)", [self.status["recompute_from"]]
        )
        session.from_arrow(scores).insert_into("ml.toy_scores")
        session.execute("insert into ml.incremental_state values ('toy_scores', now())")

        self.decision, self.reason = self.status["decision"], self.status["reason"]
        self.models = steps.load_task_state(session, "toy").models
        self.scores = to_frame(session.sql("from ml.toy_scores order by method, cutoff_at").to_arrow_table())
        self.scores = self.scores.astype({"is_serving": bool, "is_live": bool})
        return self

    @property
    def serving(self):
        return [model.model_id for model in self.models if model.is_serving]
