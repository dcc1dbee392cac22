"""A warehouse built by an earlier release, with that release's Python and libraries, opens whole in this one."""

import io
import os
import shutil
import subprocess
import tarfile
from datetime import timedelta

import pandas as pd
import pytest

from aeromart.demo import TIMESTAMP_COLUMNS, simulate
from aeromart.project import PROJECT_DIR
from aeromart.tasks import TASKS
from aeromart.warehouse.connection import FORMAT_VERSION
from harness import assert_success, query, run_cli

FORMAT_1_COMMIT, FORMAT_2_COMMIT = "be68951", "3805be5"
# Neither format had the task arrival_delay.
MODELS = """select * exclude (is_serving, is_in_use) from marts.models
    where version = 1 and task != 'arrival_delay' order by model_id"""
LOG_COLUMNS = "task, flight_id, issued_at, logged_at, model_id, predicted, advised, prediction, features"
LOG = f"""select {LOG_COLUMNS}, revision from marts.prediction_log
    where model_id like '%-1-%' and task != 'arrival_delay' order by all"""


def install_release(commit, directory):
    """Returns a function that runs the release's Python, on 3.11 with its locked libraries, in `directory`."""
    archive = subprocess.run(["git", "archive", commit], cwd=PROJECT_DIR, capture_output=True)
    if archive.returncode or not shutil.which("uv"):
        pytest.skip("This needs uv and the project's git history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(directory / "release")
    command = ["uv", "run", "--quiet", "--frozen", "--no-dev", "--python", "3.11", "--project", "release", "python"]
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    return lambda *arguments: assert_success(
        subprocess.run([*command, *arguments], cwd=directory, env=environment, capture_output=True, text=True)
    )


def export_landing_rates(directory):
    """Exports before and after a migration must be equal, or their difference could be one landing."""
    assert_success(run_cli("export", "shared", cwd=directory))
    rates = pd.read_parquet(directory / "shared" / "landing_rates.parquet")
    assert len(rates)
    return rates[["grouped_by", "aircraft_type", "month", "landings", "long_landings", "mean_air_distance_m"]]


def test_a_format_1_warehouse_is_readable_and_migrates_whole(tmp_path):
    run_python, warehouse = install_release(FORMAT_1_COMMIT, tmp_path), tmp_path / "aeromart.duckdb"
    run_python("-c", "import pathlib, aeromart.demo as demo; demo.write_demo(pathlib.Path('data'))")
    run_python("-m", "aeromart", "build", "data", "--as-of", "2025-03-14T08:10")
    models, log = query(warehouse, MODELS), query(warehouse, LOG)
    assert set(query(warehouse, "from marts.build_info")["format_version"]) == {1}
    assert {"fuel", "delay"} <= set(log["task"])

    assert "Issued" in assert_success(run_cli("explain", log["flight_id"].iloc[-1], cwd=tmp_path))
    assert_success(run_cli("report", cwd=tmp_path))
    assert "Trip fuel" in (tmp_path / "aeromart.html").read_text(encoding="utf-8")

    shared_rates = export_landing_rates(tmp_path)
    output = assert_success(run_cli("build", "data", "--as-of", "2025-03-15T08:10", cwd=tmp_path))
    pd.testing.assert_frame_equal(export_landing_rates(tmp_path), shared_rates)
    assert output.count("trained. The stored models are from a release with other features.") == 4
    pd.testing.assert_frame_equal(query(warehouse, MODELS), models)
    pd.testing.assert_frame_equal(query(warehouse, LOG), log)
    assert query(warehouse, "from marts.prediction_log where model_id like '%-1-%'")["actual"].count() > 100
    assert set(query(warehouse, "from marts.build_info")["format_version"]) == {FORMAT_VERSION}


def test_a_format_2_warehouse_keeps_its_log_and_models_under_newer_libraries(tmp_path):
    run_python, warehouse = install_release(FORMAT_2_COMMIT, tmp_path), tmp_path / "aeromart.duckdb"
    simulation, data_dir = simulate(), tmp_path / "data"
    for name, column in TIMESTAMP_COLUMNS.items():
        simulation.tables[name] = simulation.tables[name].loc[lambda rows, column=column: rows[column] >= "2025-03-21"]
    simulation.write(data_dir, simulation.now - timedelta(hours=2))
    run_python("-m", "aeromart", "build", "data")
    simulation.write(data_dir)
    run_python("-m", "aeromart", "watch", "data", "--once")
    models, log = query(warehouse, MODELS), query(warehouse, LOG)
    pending = query(warehouse, f"select {LOG_COLUMNS} from '{warehouse}.issued/*.parquet'")
    assert set(models["task"]) == set(TASKS) - {"arrival_delay"}
    assert {"delay", "arrival"} <= set(pending["task"])

    shared_rates = export_landing_rates(tmp_path)
    output = assert_success(run_cli("build", "data", cwd=tmp_path))
    pd.testing.assert_frame_equal(export_landing_rates(tmp_path), shared_rates)
    assert "landing: trained. The model landing-1-" in output
    assert "facts changed" not in output
    pd.testing.assert_frame_equal(query(warehouse, MODELS), models)
    migrated_log = query(warehouse, LOG)
    assert len(migrated_log.merge(log)) == len(log) > 0
    assert len(migrated_log.merge(pending)) == len(pending)
    predicted = "select distinct task from marts.method_predictions where split = 'live' and predicted is not null"
    assert set(query(warehouse, predicted)["task"]) == set(TASKS)

    # Only landing's models hold scikit-learn estimators. The others can still serve.
    pins = {task: f"{task}-1-aeromart-test" for task in ("fuel", "delay", "arrival")}
    with (data_dir / "aeromart.yml").open("a") as settings:
        settings.writelines(f"{task}: {{pinned_model: {model_id}}}\n" for task, model_id in pins.items())
    assert_success(run_cli("build", "data", cwd=tmp_path))
    served = query(
        warehouse,
        f"from marts.method_predictions where split = 'live' and is_serving and task in {tuple(pins)}",
    )
    assert set(served["model_id"]) == set(pins.values())
