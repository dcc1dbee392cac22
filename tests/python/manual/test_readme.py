"""Runs the README's shell blocks verbatim, except that this environment replaces `uv run`."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from aeromart.project import PROJECT_DIR
from harness import SHARED_DATA, Warehouse, assert_success, query

QUICK_START_BLOCK, QUERIES_BLOCK, EXPORTS_BLOCK, NEW_YORK_BLOCK = re.findall(
    r"```sh\n(.*?)```", (PROJECT_DIR / "README.md").read_text(), re.DOTALL
)


def run_shell_block(block, directory):
    script = re.sub(r"uv run (--with \S+ )?", "", block)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": directory, "env": {**os.environ, "PATH": path}, "capture_output": True, "text": True}
    return assert_success(subprocess.run(["bash", "-ec", script], **options))


def test_the_first_commands_are_those_that_the_demo_fixture_and_ci_run():
    demo_command, test_command = (line.partition("#")[0].strip() for line in QUICK_START_BLOCK.splitlines())
    assert demo_command == "uv run aeromart demo"
    assert test_command in (PROJECT_DIR / ".ci" / "run").read_text()


def test_the_demo_queries_return_results(demo_warehouse, tmp_path):
    shutil.copy(demo_warehouse, tmp_path)
    output = run_shell_block(QUERIES_BLOCK, tmp_path)
    assert "main reasons" in output
    assert len(re.findall(r"│ SIM\d+", output)) == 5


def test_the_exports_example_produces_a_board_and_query_results(demo_warehouse, tmp_path):
    shutil.copytree(demo_warehouse.with_name("demo-exports"), tmp_path / "demo-exports")
    assert "late_pct" in (output := run_shell_block(EXPORTS_BLOCK, tmp_path))
    assert "│ EDDM" in output
    assert "SIM" in (tmp_path / "aeromart-live.html").read_text(encoding="utf-8")


def test_the_real_example_forecasts_delays_in_new_york(tmp_path):
    assert len(re.findall(r"│ 2013\d{4}-", run_shell_block(NEW_YORK_BLOCK, tmp_path))) == 5
    test_mae_query = """from marts.model_metrics
        where task = 'delay' and split = 'test' and segment_kind = 'all' and metric = 'mae'"""
    errors = query(tmp_path / "nyc.duckdb", test_mae_query).set_index("method")["value"]
    assert errors["aeromart"] < 0.9 * errors["baseline"]

    if not (SHARED_DATA / "new-york-2013").exists():
        pytest.skip("The example ran. There is no independent conversion of the same flights to compare it with.")
    daily_totals_query = """
        select origin, scheduled_departure_at::date as day, count(*) as flights, count(departed_at) as departures,
            sum(epoch(departed_at) - epoch(scheduled_departure_at)) as delay_s, sum(epoch(arrived_at)) as arrivals_s
        from staging.stg_flights group by all order by all"""
    expected = Warehouse().run(SHARED_DATA / "new-york-2013", "stg_flights").frame(daily_totals_query)
    pd.testing.assert_frame_equal(query(tmp_path / "nyc.duckdb", daily_totals_query), expected, check_exact=True)


def test_every_relative_link_in_the_docs_resolves():
    pages = [PROJECT_DIR / "README.md", *(PROJECT_DIR / "docs").rglob("*.md")]
    links = [page.parent / link for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert len(links) > 20
    assert [link for link in links if not link.exists()] == []
