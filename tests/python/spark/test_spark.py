"""The demo on a local Spark, against the same demo on DuckDB. Set AEROMART_TEST_MASTER to use another master."""

import os
import shutil

import pandas as pd
import pytest

from aeromart.tasks import TASKS
from harness import assert_success, query, run_cli

pytest.importorskip("pyspark", reason="Spark is an extra: run with --all-extras")
pytestmark = [pytest.mark.spark, pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java 17")]

#: On so little data, Java's optimising compiler and parallel collector cost more than they save.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"


def test_spark_gives_the_same_features_and_predictions_for_every_task(demo_files, demo_warehouse, tmp_path):
    master = os.environ.get("AEROMART_TEST_MASTER", "local[2]")
    command = ("spark", demo_files, "--master", master, "--out", tmp_path / "spark")
    output = assert_success(run_cli(*command, cwd=tmp_path, JAVA_TOOL_OPTIONS=QUICK_START))
    assert output.count("(serves)") == len(TASKS)

    def on_both(mart):
        files = str(tmp_path / "spark" / "tables" / "marts.db" / mart / "*.parquet")
        on_duckdb = query(demo_warehouse, f"from marts.{mart} order by flight_id")
        on_spark = query(demo_warehouse, "from read_parquet(?) order by flight_id", files)
        for name in on_duckdb.select_dtypes("datetimetz"):
            on_spark[name] = pd.to_datetime(on_spark[name], utc=True)
            for frame in (on_spark, on_duckdb):
                frame[name] = (frame[name] - now).dt.total_seconds()
        return on_spark[on_duckdb.columns], on_duckdb

    now = query(demo_warehouse, "from marts.build_info")["now_at"].iloc[0]
    for task in TASKS:
        # The engines round a half in different directions.
        near = {"check_dtype": False, "rtol": 1e-9, "atol": 0.011 if task in ("delay", "arrival_delay") else 2e-4}
        pd.testing.assert_frame_equal(*on_both(f"{task}_features"), **near, obj=task)
        on_spark, on_duckdb = on_both(f"{task}_predictions")
        labels = ["flight_id", "split", "model_id"]
        pd.testing.assert_frame_equal(on_spark[labels], on_duckdb[labels])
        assert on_spark.filter(like="predicted_").notna().all(axis=None)
