"""Drafts an aeromart.yml from the headers of the files in a data directory."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path, PurePath

from aeromart.inputs.config.mapping import FileFormat, TableMapping
from aeromart.inputs.config.settings import SETTINGS_FILE, read_settings
from aeromart.inputs.contract import CUSTOM_TABLE, CUSTOM_VALUES, Table, load_contract
from aeromart.inputs.discovery.directory import (
    JSON,
    PARQUET,
    READABLE,
    WORKBOOKS,
    DataDirectory,
    get_file_type,
    guess_table,
)
from aeromart.inputs.discovery.feeds import find_feeds
from aeromart.inputs.discovery.file_times import get_series_pattern
from aeromart.inputs.discovery.signatures import detect_feed_format
from aeromart.inputs.parsing.headers import get_known_headers, match_header, normalize_header, to_snake_case
from aeromart.inputs.parsing.units import get_column_unit, get_units
from aeromart.inputs.reading.delimited import detect_dialect, read_blocks
from aeromart.inputs.reading.header_row import HEADER_SEARCH_ROWS
from aeromart.inputs.reading.json_file import read_json
from aeromart.inputs.reading.nested import flatten_object, flatten_schema
from aeromart.inputs.reading.records import Record
from aeromart.inputs.reading.sources import open_parquet
from aeromart.inputs.reading.workbook import find_sheet_header, read_sheets
from aeromart_ml.errors import UserError

#: Common names for each column in airline systems, in lower case and without separators or units.
SYNONYMS = {
    "flight_id": "id legid flightkey legkey ident",
    "airline": "carrier operator airlinecode carriercode airlineiata airlineicao",
    "flight_number": "flight flightno fltno fltnum flightnum fltnbr flt",
    "tail_number": "tail tailno tailnum reg registration acreg aircraftreg aircraftregistration",
    "aircraft_type": "actype acfttype equipment fleet",
    "origin": "from dep adep orig depairport departureairport depstation depicao depiata departureicao departureiata",
    "destination": "to arr ades dest arrairport arrivalairport arrstation arricao arriata arrivalicao arrivaliata",
    "scheduled_departure_at": "std sobt scheddep scheduleddeparture depscheduled departurescheduled",
    "scheduled_arrival_at": "sta sibt schedarr scheduledarrival arrscheduled arrivalscheduled",
    "departed_at": "atd aobt out offblock blockoff actualdeparture depactual departureactual",
    "takeoff_at": "atot off takeoff wheelsoff airborne",
    "landed_at": "aldt on landing wheelson touchdown",
    "arrived_at": "ata aibt in onblock blockon actualarrival arractual arrivalactual",
    "estimated_departure_at": "etd eobt tobt depestimated departureestimated",
    "estimated_arrival_at": "eta eibt arrestimated arrivalestimated",
    "slot_at": "ctot",
    "actual_destination": "actarr actdest",
    "updated_at": "upd sent lastupdate lastupdated modified",
    "block_out_fuel_kg": "fuelout outfuel",
    "takeoff_fuel_kg": "fueloff offfuel",
    "landing_fuel_kg": "fuelon onfuel",
    "block_in_fuel_kg": "fuelin infuel",
    "taxi_fuel_kg": "taxi",
    "alternate_fuel_kg": "altn alternate",
    "final_reserve_fuel_kg": "finres finalreserve",
    "planned_trip_time_min": "triptime eet",
    "distance_nm": "dist gnddist",
    "is_cancelled": "cancelled canceled cnl",
    "is_diverted": "diverted",
    "trip_fuel_kg": "burn fuelburn actualburn actualtripfuel",
    "planned_trip_fuel_kg": "trip tripfuel plannedburn planburn plannedtrip",
    "planned_at": "issued issuedat released releasetime computed computedat",
    "contingency_fuel_kg": "contingency cont",
    "extra_fuel_kg": "extra",
    "passengers": "pax",
    "airport": "station icao",
    "observed_at": "time timestamp valid observed",
    "temperature_c": "temp sat oat",
    "recorded_at": "time timestamp utc",
    "latitude": "lat",
    "longitude": "lon lng",
    "altitude_ft": "alt",
    "ground_speed_kt": "gs",
    "radio_altitude_ft": "ralt radalt radioheight",
    "airspeed_kt": "cas ias",
    "vertical_acceleration_g": "vrtg",
}
_DATE_HEADERS = ("date", "flightdate", "fltdate", "depdate", "departuredate", "dof")
_MONTH_NAMES = re.compile(
    "(?i)(?<![a-z])(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?)(?![a-z])"
)
#: A row with such a cell holds data, so it is not a header row.
_DATE_CELL = re.compile(r"\s*(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})([ T]\d\d?:\d\d\S*)?\s*")
#: More unread files of one series than this are named by their pattern.
_MAX_NAMED_FILES = 20
_PREAMBLE = """\
# Drafted by `aeromart check --write-settings`. Check each guess, fill in what is missing, and run `aeromart check`.
# time_zone: UTC          # of times without an offset: a name such as Europe/Paris, or local for each airport's own
# date_format: day_first  # or month_first, excel, unix, or a pattern such as "%d%b%y %H%M"
# decimal_mark: ","
# encoding: cp1252
# A column in another unit is written as   trip_fuel_kg: {from: "Burn", unit: lb}
# A date and a time in two columns as      departed_at: ["Date", "ATD"]
tables:
"""


def write_draft_settings(data_dir: Path) -> tuple[Path, list[str]]:
    """Returns the path of the draft, and the names of the files that it does not read."""
    directory, output_path = DataDirectory(data_dir), data_dir / SETTINGS_FILE
    if output_path.exists():
        raise UserError(f"{output_path} exists, and was not changed. Move it away to draft another.")
    # Raises if the directory has a misnamed settings file.
    read_settings(data_dir)
    table_files = {table: list(directory.find_table_files(table, include_top_level=True)) for table in load_contract()}
    formats = _detect_formats(directory)
    table_files = {table: [name for name in names if name not in formats] for table, names in table_files.items()}
    files_by_pattern: dict[str, list[str]] = defaultdict(list)
    for name in formats:
        files_by_pattern[_get_message_pattern(name)].append(name)
    for name, _ in directory.find_unread_files({*formats, *(name for names in table_files.values() for name in names)}):
        if files := [f for f in directory.match_pattern(name) if get_file_type(f) in (*READABLE, ".txt", ".dat")]:
            files_by_pattern[name if files != [name] else get_series_pattern(name)] += files
    lines, feeds = [], {table: [("", names[-1])] for table, names in table_files.items() if names}
    for pattern, files in _merge_patterns(files_by_pattern).items():
        header, _ = _preview_file(data_dir / files[-1], set())
        named_table = "flights" if files[-1] in formats else guess_table(pattern)
        if table_name := named_table or _guess_table_from_header(header):
            feeds.setdefault(table_name, []).append((pattern, files[-1]))
        else:
            lines += [f"  # No table fits {_to_yaml(pattern)}, with the headers {_to_yaml(header)}."]
    for table in (table for table in load_contract().values() if table.name in feeds):
        lines.append(f"  {table.name}:")
        for pattern, file in feeds[table.name]:
            feed_lines = [f"    files: {_to_yaml(pattern)}"] * bool(pattern)
            if file in formats:
                feed_lines.append(f"    format: {formats[file]}")
            else:
                header, rows = _preview_file(data_dir / file, get_known_headers(table, TableMapping()))
                feed_lines += _draft_feed(table, header, rows)
            is_list = len(feeds[table.name]) > 1
            lines += ["    -"] * is_list + ["  " * is_list + line for line in feed_lines]
    output_path.write_text(_PREAMBLE + "".join(f"{line}\n" for line in lines), encoding="utf-8")
    read_files = {name for feed in find_feeds(directory, read_settings(data_dir)) for name in feed.files}
    unread_names = _abbreviate_names(name for name in directory.list_files() if name not in read_files)
    with output_path.open("a", encoding="utf-8") as draft:
        draft.writelines(f"# Not read: {_to_yaml(name)}\n" for name in unread_names)
    return output_path, unread_names


def _detect_formats(directory: DataDirectory) -> dict[str, str]:
    """Returns the `format` of each SSIM or MVT file. Names that start with _ are excluded, as for any feed."""
    names = (name for name in directory.list_files() if get_file_type(name) not in READABLE and "/_" not in f"/{name}")
    return {name: feed_format for name in names if (feed_format := detect_feed_format(directory.path / name))}


def _get_message_pattern(name: str) -> str:
    """Names of message files have serial numbers as well as dates, and in a directory of their own can be anything."""
    directory = name.rpartition("/")[0]
    return re.sub(r"\d+([-_.:T]\d+)*", "*", f"{directory}/*{PurePath(name).suffix}" if directory else name)


def _abbreviate_names(names: Iterable[str]) -> list[str]:
    series: dict[str, list[str]] = defaultdict(list)
    for name in names:
        series[get_series_pattern(name)] += [name] * (name != SETTINGS_FILE)
    return [
        name
        for pattern, files in series.items()
        for name in (files if len(files) <= _MAX_NAMED_FILES else [f"{pattern} ({len(files):,} files)"])
    ]


def _merge_patterns(files_by_pattern: dict[str, list[str]]) -> dict[str, list[str]]:
    """Merges patterns that differ only in a month name, and narrows any that would match another pattern's files."""
    merged: dict[str, list[str]] = defaultdict(list)
    for pattern, files in files_by_pattern.items():
        merged[re.sub(r"\*[-_ .*]*\*", "*", _MONTH_NAMES.sub("*", pattern))] += files
    return {
        # If ops_*.csv would also match ops_fuel_1.csv, the first digit of the date is added: ops_2*.csv.
        pattern.replace("*", files[-1][pattern.index("*")] + "*", 1)
        if any(fnmatch(other[-1], pattern) for other in merged.values() if other is not files)
        else pattern: files
        for pattern, files in merged.items()
    }


def _preview_file(path: Path, known_headers: set[str]) -> tuple[Sequence[str], list[Sequence[str]]]:
    """Returns the header and the first rows. Both are empty for an unreadable file, which `check` then reports."""
    with suppress(UserError):
        if get_file_type(path) in PARQUET:
            with open_parquet(path, path.name) as file:
                batch = next(file.iter_batches(HEADER_SEARCH_ROWS), None)
                names = [leaf.header for leaf in flatten_schema(file.schema_arrow)]
                rows = map(flatten_object, batch.to_pylist() if batch else [])
                return names, [[str(row.get(name) or "") for name in names] for row in rows]
        if get_file_type(path) in JSON:
            records = next(iter(read_json(path, path.name, FileFormat(), known_headers).tables.values()), ())
            objects = [record.cells for record in islice(records, HEADER_SEARCH_ROWS) if isinstance(record, Record)]
            names = list(dict.fromkeys(name for cells in objects for name in cells))
            names = [name for name in names if not any(other.startswith(f"{name}.") for other in names)]
            return names, [[cells.get(name) or "" for name in names] for cells in objects]
        if get_file_type(path) in WORKBOOKS:
            sheets = (find_sheet_header(rows, known_headers) for _, rows in read_sheets(path, path.name, None))
            header = max(sheets, key=lambda header: len(header.cells), default=None)
        else:
            detected = detect_dialect(read_blocks(path, path.name, "utf-8"), None, known_headers)
            header = detected[1] if detected else None
        if header:
            return header.cells, [row.cells for row in header.following_rows]
    return [], []


def _guess_columns(table: Table, header: Sequence[str]) -> dict[str, tuple[str, str | None]]:
    """Maps each contract column to the first header that is a synonym of it, and to that header's unit suffix."""
    guesses: dict[str, tuple[str, str | None]] = {}
    for name in table.names:
        base_name = name.rpartition("_")[0] if get_units(name) or name.endswith("_at") else name
        synonyms = [normalize_header(name), normalize_header(base_name), *SYNONYMS.get(name, "").split()]
        for cell in header:
            prefix, _, suffix = to_snake_case(cell).rpartition("_")
            if normalize_header(cell) in synonyms:
                guesses.setdefault(name, (cell.strip(), None))
            elif normalize_header(prefix) in synonyms and (suffix in get_units(name) or suffix == "utc"):
                guesses.setdefault(name, (cell.strip(), None if suffix == "utc" else suffix))
    return guesses


def _guess_table_from_header(header: Sequence[str]) -> str | None:
    """Returns the table with the most guessed columns, among those whose required columns are all guessed."""
    scores = {}
    for table in load_contract().values():
        guesses = _guess_columns(table, header)
        required = {column.name for column in table.columns if column.required} - {"flight_id"}
        if required <= guesses.keys() and len(guesses) > 1 and table.name != CUSTOM_TABLE:
            # Required columns weigh more, so that a file of plans is not classified as `flights`, which has none.
            scores[table.name] = len(guesses) + 3 * len(required)
    return max(scores, key=scores.__getitem__, default=None)


def _draft_feed(table: Table, header: Sequence[str], rows: list[Sequence[str]]) -> Iterator[str]:
    if any(map(_DATE_CELL.fullmatch, header)) and not _guess_columns(table, header):
        yield "    # The file has no header row. Replace these names with the contract's, or map them under `columns`."
        header = [f"column_{position}" for position in range(1, len(header) + 1)]
        yield f"    header: {_to_yaml(header)}"
    else:
        yield f"    # Headers: {_to_yaml([cell for cell in header if cell.strip()])}"
    matches = match_header(table.name, list(dict.fromkeys(header)), table, TableMapping()).matches
    guesses = _guess_columns(table, header)
    date = next((cell.strip() for cell in header if normalize_header(cell) in _DATE_HEADERS), None)
    if "flight_id" in table.names and not {"flight_id", "icao24", "callsign"} & {*matches, *guesses}:
        flight = {name: cell for name, (cell, _) in _guess_columns(load_contract()["flights"], header).items()}
        key: dict[str, str] = {part: flight[part] for part in ("airline", "flight_number", "origin") if part in flight}
        key["date"] = date or flight.get("scheduled_departure_at", "")
        if "flight_number" in key and key["date"]:
            yield f"    flight_key: {{{', '.join(f'{part}: {_to_yaml(cell)}' for part, cell in key.items())}}}"
        else:
            yield '    # flight_key: {airline: "", flight_number: "", date: "", origin: ""}'
    yield "    columns:"
    for column in table.columns:
        if column.name in (*matches, CUSTOM_VALUES):
            continue
        if column.name not in guesses:
            yield f'      # {column.name}: ""' + "  # required" * (column.required and column.name != "flight_id")
            continue
        cell, unit = guesses[column.name]
        index = [name.strip() for name in header].index(cell)
        has_date = any(len(row) > index and len(row[index]) > len("00:00:00.000") for row in rows)
        source = _to_yaml([date, cell] if date and column.data_type == "timestamptz" and not has_date else cell)
        comment = f"  # assumed to be in {get_column_unit(column.name)}" if get_units(column.name) else ""
        yield f"      {column.name}: " + (f"{{from: {source}, unit: {unit}}}" if unit else source + comment)


def _to_yaml(value: str | Sequence[str]) -> str:
    """JSON is valid YAML once the characters that YAML forbids or treats as line breaks are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)
