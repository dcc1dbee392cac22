import json
import re
import shutil

import duckdb
import pytest

from aeromart.project import PROJECT_DIR
from aeromart.report.write import REPORTED_TASKS, write_report
from aeromart_ml.errors import UserError
from harness import Warehouse, assert_success, query, run_cli


def test_demo_writes_a_report_and_prints_its_path(demo_warehouse, demo_page):
    assert "Wrote the report to demo.html" in (demo_warehouse.parent / "output.txt").read_text()
    assert "Simulated data." in demo_page.get_text()
    assert demo_page.path.stat().st_size < 6_000_000


def test_output_path_defaults_to_the_warehouse_name(demo_warehouse, demo_page, tmp_path):
    shutil.copy(demo_warehouse, tmp_path / "demo.duckdb")
    assert "demo.html" in assert_success(run_cli("report", "--warehouse", "demo.duckdb", cwd=tmp_path))
    assert_success(run_cli("report", "--warehouse", "demo.duckdb", "--out", "new directory/week.html", cwd=tmp_path))
    pages = {(tmp_path / name).read_bytes() for name in ("demo.html", "new directory/week.html")}
    assert len(pages) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["demo.duckdb", "demo.html", "new directory"]


def test_invalid_path_raises_user_error_and_writes_nothing(demo_warehouse, tmp_path):
    warehouse = shutil.copy(demo_warehouse, tmp_path / "copy.duckdb")
    duckdb.connect(tmp_path / "other.duckdb").close()
    for arguments, message in [
        ((warehouse, warehouse), "is the warehouse"),
        ((warehouse, tmp_path), "is a directory"),
        ((tmp_path / "missing.duckdb",), "no warehouse"),
        ((tmp_path / "other.duckdb",), "has not been built"),
    ]:
        with pytest.raises(UserError, match=message):
            write_report(*arguments)
    assert warehouse.stat().st_size == demo_warehouse.stat().st_size
    assert not list(tmp_path.glob("*.html"))


@pytest.mark.parametrize(
    ("statement", "error", "name"),
    [
        ("drop table marts.delay_revisions", duckdb.CatalogException, "delay_revisions"),
        ("alter table marts.build_info drop column is_behind", duckdb.BinderException, "is_behind"),
        ("alter table marts.flight_outlook drop column is_open", duckdb.BinderException, "is_open"),
        ("alter table marts.fuel_safety drop column sy100_pct", KeyError, "sy100_pct"),
        ("drop table ml.released_landing_rates", duckdb.CatalogException, "released_landing_rates"),
    ],
    ids=["table", "column in a query", "column of the board", "column of a row", "table of a release"],
)
def test_missing_table_or_column_raises_and_writes_no_report(
    generate_modified_report, tmp_path, statement, error, name
):
    with pytest.raises(error, match=name):
        generate_modified_report(statement)
    assert not list(tmp_path.glob("*.html"))


def test_explain_fails_on_a_sql_error(demo_warehouse, tmp_path):
    warehouse = shutil.copy(demo_warehouse, tmp_path / "changed.duckdb")
    with duckdb.connect(warehouse) as connection:
        connection.execute("alter table marts.excluded_flights rename to renamed")
    process = run_cli("explain", "SIM231-D28", "--warehouse", warehouse)
    assert process.returncode == 1
    assert "excluded_flights does not exist" in process.stderr


def test_study_command_results_are_printed_stored_and_reported(demo_warehouse, tmp_path, generate_report):
    warehouse = shutil.copy(demo_warehouse, tmp_path / "aeromart.duckdb")
    output = assert_success(run_cli("study", "arrival", cwd=tmp_path))
    stored_tables = query(warehouse, "select table_name from duckdb_tables() where schema_name = 'study'")["table_name"]
    assert len(stored_tables) > 1
    assert all(f"study.{table}: " in output for table in stored_tables)
    assert "simulated data" in output
    assert "The paper's experiment" in generate_report(warehouse).get_text("arrival")


def test_docs_have_the_project_overview_and_queryable_relation_names(demo_warehouse, tmp_path):
    assert_success(run_cli("docs", "--warehouse", demo_warehouse, "--out", "new/docs.html", cwd=tmp_path))
    page = (tmp_path / "new" / "docs.html").read_text()
    assert "doc.aeromart.__overview__" in page
    assert "exposure.aeromart.bi_dashboards" in page
    links = re.findall(r"#!/model/(model[.\w]+)\)", (PROJECT_DIR / "models" / "overview.md").read_text())
    assert links and all(f'"{link}": {{' in page for link in links)
    name = json.loads(re.search(r'"relation_name": ("[^,]*\\"flight_outlook\\"")', page)[1])
    assert not query(demo_warehouse, f"from {name}").empty


@pytest.mark.parametrize(
    ("tables", "options", "trained", "chart"),
    [
        (["weather"], {}, [], None),
        (["tracks", "recorder"], {"as_of": "2025-03-03T12:00"}, [], "Air distance"),
        (["recorder"], {"as_of": "2025-03-10"}, ["landing"], "Air distance"),
        (["flights", "flight_plans"], {"as_of": "2025-03-14", "test_from": "2025-06-01"}, ["fuel", "delay"], None),
    ],
    ids=["no flights", "too few flights", "one task", "no test period"],
)
def test_any_subset_of_inputs_has_a_report(demo_files, tmp_path, generate_report, tables, options, trained, chart):
    for table in tables:
        shutil.copy(demo_files / f"{table}.parquet", tmp_path)
    built = Warehouse(tmp_path / "subset.duckdb").run(tmp_path, **options)
    reasons = {row["task"]: row["reason"] for row in built.rows("from marts.task_status")}
    built.connection.close()
    page = generate_report(tmp_path / "subset.duckdb")
    assert [task for task in REPORTED_TASKS if f"No model. {reasons[task]}" not in page.get_text(task)] == trained
    assert chart is None or chart in dict(page.charts)
    assert ("too few flights to evaluate it" in page.get_text()) == ("test_from" in options)
    assert "Simulated data" not in page.get_text()
