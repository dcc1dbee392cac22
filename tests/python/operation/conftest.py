import os
import shutil
from types import SimpleNamespace

import pandas as pd
import pytest

from harness import assert_success, create_once, run_cli, write_tables

FIRST_AS_OF, SECOND_AS_OF = "2025-03-12T06:00", "2025-03-12T12:00"

#: A stub for dbt, which takes most of a build's time, for tests of the code that runs before and after it.
DBT_STUB = """
import os, sys, types

def run_dbt(arguments, work_directory, environment, progress=None, **options):
    import duckdb

    with duckdb.connect(environment["AEROMART_WAREHOUSE"]) as copy:
        copy.execute("create or replace table main.built as select 1 as n")
        copy.execute("create schema if not exists inputs; create table if not exists inputs.files (version varchar)")
        exec(os.environ["STUB_BUILD_CODE"])
    return []

sys.modules["aeromart.warehouse.run_dbt"] = types.SimpleNamespace(run_dbt=run_dbt)
"""


def _describe_airline(directory):
    warehouse = directory / "aeromart.duckdb"
    return SimpleNamespace(
        directory=directory,
        data=directory / "data",
        warehouse=warehouse,
        first_as_of=FIRST_AS_OF,
        next_build=("build", directory / "data", "--warehouse", warehouse, "--as-of", SECOND_AS_OF),
    )


@pytest.fixture(scope="session")
def copy_airline(demo_files, tmp_path_factory):
    """A function that copies ten days of flights and plans, and their warehouse as of `FIRST_AS_OF`, to a directory."""

    def build_airline(directory):
        flights = pd.read_parquet(demo_files / "flights.parquet").query("flight_id.str[-2:] <= '10'")
        plans = pd.read_parquet(demo_files / "flight_plans.parquet").query("flight_id.str[-2:] <= '10'")
        write_tables(directory / "data", flights=flights, flight_plans=plans)
        assert_success(run_cli("build", "data", "--as-of", FIRST_AS_OF, cwd=directory))

    def copy_to(directory):
        shutil.copytree(create_once(tmp_path_factory, "airline", build_airline), directory, dirs_exist_ok=True)
        return _describe_airline(directory)

    return copy_to


@pytest.fixture
def airline(copy_airline, tmp_path):
    return copy_airline(tmp_path)


@pytest.fixture
def quick_build(airline, tmp_path_factory):
    """A function that runs `aeromart build` with dbt stubbed.

    The code `before` runs at start-up. The stub runs the code `during`, with the working copy open as `copy`.
    """

    def run_build(*options, during="", before=""):
        startup_directory = tmp_path_factory.mktemp("startup")
        (startup_directory / "sitecustomize.py").write_text(DBT_STUB + before)
        python_path = os.pathsep.join(filter(None, [str(startup_directory), os.environ.get("PYTHONPATH")]))
        return run_cli("build", "data", *options, cwd=airline.directory, STUB_BUILD_CODE=during, PYTHONPATH=python_path)

    return run_build
