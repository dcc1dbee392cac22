"""Measures each command's duration and peak memory on a data directory, and those of the peers."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Annotated

import typer

from aeromart.project import PROJECT_DIR
from aeromart.warehouse.connection import connect
from enlarge import enlarge_dataset

AEROMART, DBT = Path(sys.executable).with_name("aeromart"), Path(sys.executable).with_name("dbt")
PEERS_SCRIPT = Path(__file__).with_name("peers.py")

#: The dbt models that do a peer's work, and somewhat more.
TRACK_MODELS = "+int_arrival__resampled"
RECORDER_MODELS = "+landings +int_landing__approaches"


def print_result(label: str, seconds: float, peak_gb: float, note: str = "") -> None:
    print(f"{label:<36}{seconds:9.2f} s{peak_gb:7.2f} GB  {note}", flush=True)


def run_command(directory: Path, *command: object, warehouse: str = "", check: bool = True) -> tuple[float, float, str]:
    """Runs `command` in `directory`, and returns its duration in seconds, peak memory in GB, and output."""
    paths = {"DBT_TARGET_PATH": "target", "DBT_LOG_PATH": "logs", "AEROMART_WAREHOUSE": warehouse}
    environment = {**os.environ, **{name: str(directory / path) for name, path in paths.items() if warehouse}}
    with TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=directory, env=environment, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        if status and check:
            sys.exit(output.read())
        return seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6), output.read()


def time_command(label: str, directory: Path, *command: object, warehouse: str = "", check: bool = True) -> float:
    seconds, peak_gb, _ = run_command(directory, *command, warehouse=warehouse, check=check)
    print_result(label, seconds, peak_gb)
    return seconds


def build_dbt_command(*arguments: str) -> list[object]:
    return [DBT, *arguments, "--project-dir", PROJECT_DIR, "--profiles-dir", PROJECT_DIR]


def time_models(label: str, directory: Path, selector: str) -> float:
    """Prints and returns the execution time of a task's own models in `selector`, on one thread, without start-up."""
    arguments = ("run", "--full-refresh", "--threads", "1", "--select", selector, "--exclude", "input_files")
    _, peak_gb, _ = run_command(directory, *build_dbt_command(*arguments), warehouse="aeromart.duckdb")
    results = json.loads((directory / "target" / "run_results.json").read_text())["results"]
    results = [result for result in results if re.search(r"\.(int_arrival|int_landing|landings)", result["unique_id"])]
    seconds: float = sum(result["execution_time"] for result in results)
    print_result(label, seconds, peak_gb, f"{len(results)} models")
    return seconds


def time_peer(
    label: str, aeromart_s: float, directory: Path, *arguments: object, python: object = sys.executable
) -> None:
    _, peak_gb, output = run_command(directory, python, PEERS_SCRIPT, *arguments)
    result = json.loads(output.splitlines()[-1])
    error = f", MAE {result['mae']:.2f}" if "mae" in result else ""
    seconds = result["seconds"]
    print_result(f"  peer: {label}", seconds, peak_gb, f"{seconds / aeromart_s:.2f} times aeromart's{error}")


def time_what_if(directory: Path, data: Path) -> None:
    """Cancels one open flight, if there is any."""
    with connect(directory / "aeromart.duckdb") as reader:
        changes = reader.sql("select flight_id, true as is_cancelled from marts.flight_outlook where is_open limit 1")
        if not len(changes):
            return
        changes.to_parquet(str(directory / "changes.parquet"))
    options = ("--changes", "changes.parquet", "--output", "what_if.parquet")
    time_command("predict", directory, AEROMART, "predict", data, *options)


def main(
    data_dir: Path,
    test_from: str = "",
    only: str = "",
    memory_limit: str = "",
    times: Annotated[int, typer.Option(help="Repeat the data this many times, shifted in time.")] = 1,
    peers: bool = True,
    executable: Annotated[Path, typer.Option(help="Build with this `aeromart`, such as a release's.")] = AEROMART,
    traffic_python: Annotated[str, typer.Option(help="A Python that has `traffic` and `pandas<3`.")] = "",
    builds_only: Annotated[bool, typer.Option(help="Stop after the builds and their peers.")] = False,
    everything: Annotated[bool, typer.Option(help="Also time demo, plain dbt build and the studies.")] = False,
) -> None:
    with TemporaryDirectory() as temporary_directory:
        directory, data = Path(temporary_directory), data_dir.resolve()
        last_day_directory = directory / "last_day"
        if any(data.rglob("*.parquet")):
            # Use a separate process, because a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as executor:
                executor.submit(enlarge_dataset, data, directory / "data", times, last_day_directory).result()
            data = directory / "data"
        options = {"--test-from": test_from, "--only": only, "--memory-limit": memory_limit}
        build = [executable, "build", data, *(f"{option}={value}" for option, value in options.items() if value)]

        time_command("--help", directory, AEROMART, "--help")
        if not builds_only:
            time_command("check", directory, AEROMART, "check", data)
        cold_build_s = time_command("build, cold", directory, *build)
        files = [path for path in sorted(directory.glob("*.duckdb*")) if path.is_file()]
        print(", ".join(f"{path.name} {path.stat().st_size / 1e6:,.0f} MB" for path in files))
        with connect(directory / "aeromart.duckdb") as reader:
            row_counts = dict(
                reader.sql("select input_table, input_rows from marts.build_info where input_rows").fetchall()
            )
            trained_tasks = [
                task for (task,) in reader.sql("select task from marts.task_status where is_trained").fetchall()
            ]
            ((flight_id,),) = reader.sql("select max(flight_id) from marts.flights").fetchall()
            if peers and traffic_python and "tracks" in row_counts:
                reader.sql(
                    """select coalesce(icao24, flight_id) as icao24, coalesce(callsign, flight_id) as callsign,
                    recorded_at as timestamp, latitude, longitude, altitude_ft as altitude from staging.stg_tracks"""
                ).to_parquet(str(directory / "positions.parquet"))
        print(
            f"{os.cpu_count()} cores; rows: " + ", ".join(f"{count:,} {table}" for table, count in row_counts.items())
        )
        if peers and "fuel" in trained_tasks:
            time_peer("scikit-learn forest, fit", cold_build_s, directory, "forest", "aeromart.duckdb")
            time_peer("a join and XGBoost, fit", cold_build_s, directory, "boosting", data_dir.resolve(), test_from)
        if peers and "delay" in trained_tasks and test_from:
            time_peer("pandas and XGBoost, delay", cold_build_s, directory, "delay", data_dir.resolve(), test_from)
        time_command("build, nothing new", directory, *build)
        if last_day_directory.exists():
            shutil.copytree(last_day_directory, data, dirs_exist_ok=True)
            time_command("build, one more day", directory, *build)
        if builds_only:
            return
        time_command("explain", directory, AEROMART, "explain", flight_id)
        time_command("report", directory, AEROMART, "report")
        time_command("export", directory, AEROMART, "export", "exported")
        # It exits with 1 on data that has ended.
        time_command("status", directory, AEROMART, "status", check=False)
        time_what_if(directory, data)

        if "tracks" in row_counts:
            aeromart_s = time_models("tracks to resampled paths", directory, TRACK_MODELS)
            if peers and traffic_python:
                time_peer("traffic", aeromart_s, directory, "tracks", "positions.parquet", python=traffic_python)
        if "recorder" in row_counts:
            aeromart_s = time_models("recorder to landings and features", directory, RECORDER_MODELS)
            if peers and (data / "recorder.parquet").exists():
                time_peer("pandas, a flight at a time", aeromart_s, directory, "landings", data)
        if everything:
            variables = json.dumps({"data_dir": str(data), "test_from": test_from})
            time_command(
                "dbt build, cold", directory, *build_dbt_command("build", "--vars", variables), warehouse="plain.duckdb"
            )
            time_command("demo", directory, AEROMART, "demo")
            for task in trained_tasks:
                time_command(f"study {task}", directory, AEROMART, "study", task)


if __name__ == "__main__":
    typer.run(main)
