"""Measures the latency of `aeromart watch`, from a file's delivery to the published board.

A Parquet directory is truncated at --at and built, and then receives one file per table for each later step. A
directory of exports is built without the last lines of its --log, which are then appended one at a time.

--soak looks for leaks: it delivers the same file 1,000 times, so that the amount of data stays the same.
"""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import duckdb
import typer

from aeromart.demo import TIMESTAMP_COLUMNS
from enlarge import enlarge_dataset

AEROMART = [sys.executable, "-m", "aeromart"]
#: The pause between a published board and the next delivery. The watch uses it to prepare its next refresh.
PAUSE_S = 1
DEFAULT_REFRESHES, SOAK_REFRESHES = 30, 1000
ACTUAL_TIMES = ("departed_at", "takeoff_at", "landed_at", "arrived_at")


def deliver_parquet_files(source: Path, directory: Path, start_at: datetime | None, step: timedelta) -> Iterator[None]:
    """Writes the history up to `start_at` on the first iteration, and one step's files on each later one."""
    connection = duckdb.connect()
    connection.execute("set TimeZone = 'UTC'")
    files_by_table = {
        name: [*source.glob(f"{name}.parquet"), *source.glob(f"{name}/*.parquet")] for name in TIMESTAMP_COLUMNS
    }
    tables = {name: connection.read_parquet(list(map(str, files))) for name, files in files_by_table.items() if files}
    shutil.copytree(
        source,
        directory,
        ignore=shutil.ignore_patterns(*TIMESTAMP_COLUMNS, *(f"{name}.parquet" for name in TIMESTAMP_COLUMNS)),
    )
    columns = tables["flights"].columns
    time_columns = [name for name in ACTUAL_TIMES if name in columns]
    scheduled_sql = f"coalesce({', '.join(name for name in columns if name.startswith('scheduled_'))})"
    # The default is relative to the last flight, so that an enlarged directory is truncated at the same point.
    last_at = tables["flights"].max(scheduled_sql).to_arrow_table()[0][0].as_py()
    as_of_time = start_at.replace(tzinfo=UTC) if start_at else last_at - timedelta(hours=32)

    def write_interval(after: datetime | None, until: datetime) -> int:
        row_count, after_sql, until_sql = 0, f"'{after or '1900-01-01'}'::timestamptz", f"'{until}'::timestamptz"
        for name, table in tables.items():
            if name == "flights":
                conditions = [f"{column} > {after_sql} and {column} <= {until_sql}" for column in time_columns]
                # A flight is first listed a day before its scheduled time.
                listed_sql = f"{scheduled_sql} - interval 1 day"
                conditions.append(f"{listed_sql} > {after_sql} and {listed_sql} <= {until_sql}")
                masked_columns = [f"if({column} <= {until_sql}, {column}, null) as {column}" for column in time_columns]
                masked_columns += [
                    f"if({scheduled_sql} <= {until_sql}, {flag}, null) as {flag}"
                    for flag in columns
                    if flag.startswith("is_")
                ]
                table = table.filter(" or ".join(conditions)).select(
                    f"* replace ({', '.join(masked_columns)})" if masked_columns else "*"
                )
                table = table.select(f"*, {until_sql} as updated_at") if after else table
            elif TIMESTAMP_COLUMNS[name] in table.columns:
                table = table.filter(
                    f"{TIMESTAMP_COLUMNS[name]} > {after_sql} and {TIMESTAMP_COLUMNS[name]} <= {until_sql}"
                )
            elif after:
                continue
            if table_row_count := len(table):
                (directory / name).mkdir(exist_ok=True)
                table.to_parquet(str(directory.with_name(f"{name}.arriving")))
                row_count += table_row_count
        for file in directory.parent.glob("*.arriving"):
            file.replace(directory / file.stem / f"{until.timestamp():.0f}s.parquet")
        return row_count

    write_interval(None, as_of_time)
    while True:
        yield
        while not write_interval(as_of_time, as_of_time := as_of_time + step):
            if as_of_time > last_at:
                return


def deliver_log_lines(source: Path, directory: Path, log: str, steps: int) -> Iterator[None]:
    shutil.copytree(source, directory, copy_function=shutil.copyfile)
    lines = (source / log).read_bytes().splitlines(keepends=True)
    for line_count in range(max(2, len(lines) - steps), len(lines) + 1):
        (directory / log).write_bytes(b"".join(lines[:line_count]))
        yield


def repeat_first_delivery(directory: Path, deliveries: Iterator[None]) -> Iterator[None]:
    """Runs the first delivery after the history, and then keeps replacing its newest file with a copy."""
    for _ in islice(deliveries, 2):
        yield
    file = max((path for path in directory.rglob("*") if path.is_file()), key=lambda path: path.stat().st_mtime_ns)
    while True:
        shutil.copyfile(file, copy := file.with_name(".arriving"))
        copy.replace(file)
        yield


def get_resource_usage(pid: int) -> tuple[float, float]:
    """Returns a running process's CPU time in seconds and resident memory in GB. Linux only."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / 100, int(fields[21]) * 4096 / 1e9


def print_growth(latencies_s: list[float], usage_samples: list[tuple[float, float]]) -> None:
    """Compares the medians of the second and the last tenth of the refreshes. The first tenth is a warm-up."""
    count = max(1, len(latencies_s) // 10)
    series = {
        "latency, s": latencies_s,
        "CPU, s": [after - before for (before, _), (after, _) in pairwise(usage_samples)],
        "memory, GB": [memory_gb for _, memory_gb in usage_samples[1:]],
    }
    for label, values in series.items():
        start, end = statistics.median(values[: 2 * count][-count:]), statistics.median(values[-count:])
        print(f"{label:<16}{start:.3f} at the start, {end:.3f} at the end ({end / start - 1:+.1%})")


def measure_watch(directory: Path, deliveries: Iterator[None], refreshes: int, pause_s: float, only: str) -> None:
    next(deliveries)
    build = [*AEROMART, "build", directory, *(["--only", only] if only else [])]
    subprocess.run(build, cwd=directory.parent, check=True, stdout=subprocess.DEVNULL)
    started = time.perf_counter()
    subprocess.run(
        [*AEROMART, "watch", directory, "--once"], cwd=directory.parent, check=True, stdout=subprocess.DEVNULL
    )
    print(f"--once          {time.perf_counter() - started:.2f} s")
    with subprocess.Popen(
        [*AEROMART, "watch", directory], cwd=directory.parent, stdout=subprocess.PIPE, text=True
    ) as watch:
        try:
            assert watch.stdout
            refresh_lines = (line for line in watch.stdout if line.startswith("As of") or print(line, end=""))
            print(next(refresh_lines), end="")
            latencies_s, usage_samples = [], [get_resource_usage(watch.pid)]
            for _ in islice(deliveries, refreshes):
                started = time.perf_counter()
                next(refresh_lines)
                latencies_s.append(time.perf_counter() - started)
                time.sleep(pause_s)
                usage_samples.append(get_resource_usage(watch.pid))
        finally:
            watch.terminate()
    print(f"file to board   {statistics.median(latencies_s):.2f} s at the median, {max(latencies_s):.2f} s at worst")
    cpu_s = usage_samples[-1][0] - usage_samples[0][0]
    print(f"CPU             {cpu_s / len(latencies_s):.2f} s a refresh, of {len(latencies_s)}")
    print_growth(latencies_s, usage_samples)
    print(f"live file       {(directory.parent / 'aeromart-live.duckdb').stat().st_size / 1e6:.1f} MB")


def main(
    source: Path,
    refreshes: Annotated[int | None, typer.Option(help="Default: 30, or 1,000 with --soak.")] = None,
    soak: Annotated[bool, typer.Option("--soak", help="Deliver the same file repeatedly, without pauses.")] = False,
    step_min: Annotated[int, typer.Option(help="Minutes of data between two deliveries.")] = 1,
    at: Annotated[datetime | None, typer.Option(help="In UTC. Default: 32 hours before the last flight.")] = None,
    log: Annotated[str | None, typer.Option(help="The CSV file that grows, in a directory of exports.")] = None,
    times: Annotated[int, typer.Option(help="Repeat a Parquet directory's history this many times.")] = 1,
    only: Annotated[str, typer.Option(help="Build, and so watch, only this task.")] = "",
) -> None:
    refreshes = refreshes or (SOAK_REFRESHES if soak else DEFAULT_REFRESHES)
    with TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory) / "data"
        if times > 1:
            enlarge_dataset(source, source := Path(temporary_directory) / "enlarged", times)
        if log:
            deliveries = deliver_log_lines(source, directory, log, 1 if soak else refreshes)
        else:
            deliveries = deliver_parquet_files(source, directory, at, timedelta(minutes=step_min))
        if soak:
            deliveries = repeat_first_delivery(directory, deliveries)
        measure_watch(directory, deliveries, refreshes, 0 if soak else PAUSE_S, only)


if __name__ == "__main__":
    typer.run(main)
