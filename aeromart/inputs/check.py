"""`aeromart check`: runs a build's loader and input rules on a scratch database, and reports the result."""

from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from aeromart.inputs.airports import load_airports
from aeromart.inputs.config.methods import check_methods
from aeromart.inputs.config.settings import read_settings
from aeromart.inputs.config.starter import write_draft_settings
from aeromart.inputs.load import Loader
from aeromart.inputs.parsing.headers import SAMPLE_SEPARATOR
from aeromart.inputs.parsing.units import get_column_unit
from aeromart.inputs.storage.tables import LoadedFile
from aeromart.inputs.validation.errors import format_errors
from aeromart.terminal import console, create_table
from aeromart.warehouse.graph import Graph, load_graph
from aeromart_ml.errors import UserError

#: For each task: what a flight needs, a query that counts the flights that may have it, and the minimum number of
#: training flights. The last repeats `min_training_flights` of aeromart_ml, which is too slow to import here.
TASK_REQUIREMENTS = {
    "fuel": (
        "a planned and an actual trip fuel",
        """select count(distinct flight_id) from staging.base_flights
        where coalesce(trip_fuel_kg, takeoff_fuel_kg - landing_fuel_kg) > 0 and flight_id in (
            select flight_id from inputs.flight_plans
            union all select flight_id from staging.base_flight_ids where input_table = 'flight_plans')""",
        200,
    ),
    "delay": (
        "a scheduled and an actual departure time",
        """select count(*) from (
            select flight_id from staging.base_flights group by flight_id
            having count(scheduled_departure_at) > 0 and count(departed_at) > 0)""",
        200,
    ),
    "arrival_delay": (
        "a scheduled departure, and a scheduled and an actual on-block time",
        """select count(*) from (
            select flight_id from staging.base_flights group by flight_id
            having count(scheduled_departure_at) > 0 and count(scheduled_arrival_at) > 0 and count(arrived_at) > 0)""",
        200,
    ),
    "arrival": (
        "a track (the build finds which of them land)",
        """select count(*) from (
            select distinct coalesce(flight_id, concat(icao24, callsign, epoch_us(recorded_at) // 86400000000))
            from staging.stg_tracks where latitude + longitude + altitude_ft is not null)""",
        100,
    ),
    "landing": (
        "recorder samples above and below 50 ft",
        """select count(*) from (
            select flight_id from staging.stg_recorder group by flight_id
            having min(radio_altitude_ft) <= 50 and max(radio_altitude_ft) > 50 and count(ground_speed_kt) > 0)""",
        50,
    ),
}
#: What is left for training after a fifth for the test, and a fifth of the rest for validation.
TRAIN_SHARE = 0.8 * 0.8
#: Longer lists of files, headers and kinds of problem are truncated to this length.
MAX_LISTED = 20
_REPORTED_MODELS = ("input_problems", "input_tables", "base_snapshots", "stg_tracks", "stg_recorder")


def check_directory(data_dir: Path, write_settings: bool = False) -> None:
    if write_settings:
        draft_path, unread_names = write_draft_settings(data_dir)
        _print_line(f"Wrote {draft_path}. Read it through: its mappings are guesses.")
        _print_line(f"It does not read {', '.join(unread_names)}.\n" if unread_names else "")
    settings = read_settings(data_dir)
    check_methods(settings)
    with TemporaryDirectory() as scratch, duckdb.connect(Path(scratch) / "check.duckdb") as connection:
        connection.execute(
            """set autoinstall_known_extensions = false;
            create schema inputs;
            create table inputs.settings as select null::timestamptz as as_of"""
        )
        load_airports(connection)
        loader = Loader(connection, data_dir, settings, Path(scratch) / "cache")
        loader.load_tables()
        errors = format_errors(loader.errors) + _run_rules(connection, load_graph())
        for table_name, files in loader.files.items():
            _print_table(connection, table_name, files)
        _print_problems(connection)
        if errors:
            raise UserError("a build would stop.\n" + "\n".join(errors))
        _print_tasks(connection)


def _run_rules(connection: DuckDBPyConnection, graph: Graph) -> list[str]:
    """Builds the models that the report reads. Returns the errors that would stop a build."""
    built = graph.run(connection, _REPORTED_MODELS, skip={"input_files"})
    try:
        graph.run(connection, ["base_validation"], skip={"input_files", *(node.name for node in built)})
    except UserError as error:
        return [str(error)]
    return []


def _print_table(connection: DuckDBPyConnection, table_name: str, files: list[LoadedFile]) -> None:
    query = connection.sql("from marts.input_tables where input_table = ?", params=[table_name])
    (counts,) = query.to_arrow_table().to_pylist()
    summary = "{input_table}: {rows_read:,} rows read, {rows_kept:,} kept, {rows_refused:,} rejected"
    summary += ", {rows_filtered:,} filtered" if counts["rows_filtered"] else ""
    summary += "; {rows_overlapping:,} are also in another file" if counts["rows_overlapping"] else ""
    _print_line(summary.format_map(counts))
    for feed_name in dict.fromkeys(file.feed.name for file in files):
        _print_feed([file for file in files if file.feed.name == feed_name])
    if table_name == "flights" and (snapshot_count := len(connection.sql("from staging.base_snapshots"))):
        _print_line(f"  snapshots: {snapshot_count:,} files, which withdraw the legs that they no longer list")
    rows_pct, flights_pct = counts["rows_matched_pct"], counts["flights_matched_pct"]
    if rows_pct is not None and flights_pct is not None:
        _print_line(f"  matches: {rows_pct:.1f}% of its rows, {flights_pct:.1f}% of the flights")


def _print_feed(files: list[LoadedFile]) -> None:
    used, ignored = [], []
    for layout in {id(file.layout): file.layout for file in files}.values():
        used += ["flight_id (built)"] * bool(layout.key_parts)
        for name, match in layout.matches.items():
            unit = match.mapping.unit
            label = layout.format_label(name).replace(name, name.partition(SAMPLE_SEPARATOR)[0])
            used.append(label + (f" in {unit}" if unit not in (None, get_column_unit(match.column.name)) else ""))
        ignored += [
            header for index, header in enumerate(layout.header) if index not in layout.positions and header.strip()
        ]
    _print_line(f"  files:   {_format_names([file.part.name for file in files], 5)}")
    _print_line(f"  columns: {_format_names(used, len(used))}")
    if ignored:
        _print_line(f"  ignored: {_format_names(ignored, MAX_LISTED)}")


def _print_problems(connection: DuckDBPyConnection) -> None:
    file_problems = connection.execute(
        "select source_file, reason from marts.input_problems where refused = 'file' order by all"
    ).fetchall()
    for file_name, reason in file_problems[:MAX_LISTED]:
        _print_line(f"{file_name}: {reason}")
    if len(file_problems) > MAX_LISTED:
        _print_line(f"{len(file_problems) - MAX_LISTED:,} more files are not read.")
    kinds = connection.execute(
        """select count(*), refused, column_name, min((source_file, source_line, value, reason))
        from marts.input_problems where refused <> 'file'
        group by input_table, column_name, refused, regexp_replace(reason, ' (is in|kept from) .*', '')
        order by 1 desc, 4"""
    ).fetchall()
    table = create_table("rejected", "first in", "column", "value", "reason")
    for count, scope, column, (file_name, line, value, reason) in kinds[:MAX_LISTED]:
        rejected = f"{count:,} {scope}" + "s" * (count > 1)
        cells = (rejected, f"{file_name}, line {line}", column or "", (value or "")[:40], reason)
        table.add_row(*map(_escape_control_characters, cells))
    if kinds:
        console.print(table)
    if len(kinds) > MAX_LISTED:
        _print_line(f"There are {len(kinds) - MAX_LISTED} more kinds. A build lists all in marts.input_problems.")


def _print_tasks(connection: DuckDBPyConnection) -> None:
    table = create_table("task", "supported", "flights")
    for task, (requirement, query, min_training_flights) in TASK_REQUIREMENTS.items():
        ((flight_count,),) = connection.execute(query).fetchall()
        min_flights = ceil(min_training_flights / TRAIN_SHARE)
        support = "yes" if flight_count >= min_flights else f"too few to train (about {min_flights})"
        table.add_row(task, support if flight_count else "no", f"{flight_count:,} with {requirement}")
    console.print(table)


def _format_names(names: list[str], max_count: int) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:max_count]) + (f" and {len(names) - max_count:,} more" if len(names) > max_count else "")


def _escape_control_characters(text: str) -> str:
    """A cell must not be able to send commands to the terminal."""
    return "".join(char if char.isprintable() or char == "\n" else repr(char)[1:-1] for char in text)


def _print_line(text: str) -> None:
    console.print(_escape_control_characters(text), soft_wrap=True)
