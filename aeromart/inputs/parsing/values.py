"""Builds SQL that converts each cell to its contract type, or gives the reason for rejecting it."""

import re
from dataclasses import dataclass

from aeromart.inputs.airports import AIRPORT_COLUMNS, build_airport_lookup_sql, build_icao_sql
from aeromart.inputs.config.mapping import DATE_ORDERS, LOCAL
from aeromart.inputs.parsing.cells import Cell, CellReader
from aeromart.inputs.parsing.headers import ColumnMatch
from aeromart.inputs.parsing.locale_format import KEY_DATE, LocaleFormat, get_locale_columns
from aeromart.inputs.parsing.times import (
    ParsedTime,
    convert_to_iso,
    guess_time_pattern,
    localize_timestamp,
    parse_iso_timestamp,
    shift_date,
    shift_into_window,
)
from aeromart.inputs.parsing.units import get_column_unit, get_conversion, get_units
from aeromart_ml.errors import UserError

PLACEHOLDER = "It stands for a missing value."
NOT_A_NUMBER = "It is not a number."
NOT_A_TIME = "It is not a date or time."
INVALID_FLIGHT_KEY = "A part of the flight key is empty or unreadable."

#: Null placeholders in text columns. They are case-sensitive, because NAN is an airport and NA an airline.
_TEXT_PLACEHOLDERS = "['NULL', 'null', '\\N', 'N/A', 'n/a', '#N/A', 'NaN', 'None', '-']"
_PLACEHOLDERS = r"(?i)null|none|nil|\\N|#?n/?a|-?nan|nat|[-+]?inf(inity)?|invalid|missing|unknown|m|[-–—.?/:]+"
_TRUE = ("true", "t", "yes", "y", "1", "x", "ja", "j", "wahr", "oui", "vrai", "si", "sí", "verdadero", "是")
_FALSE = ("false", "f", "no", "n", "0", "nein", "falsch", "non", "faux", "falso", "否")
#: Case-insensitive codes, which are stored in upper case. `icao24` is stored in lower case.
_CODE_COLUMNS = (*AIRPORT_COLUMNS, "airline", "callsign", "aircraft_type", "route_code", "weather_codes")
#: An optional ICAO or IATA airline code, then the number without its leading zeros.
_FLIGHT_NUMBER = r"^([A-Z]{3}|[A-Z][A-Z\d]|\d[A-Z])?0*(\d+[A-Z]?)$"
#: Dates outside this range are typing errors or sentinel values, such as 1900-01-01 and 9999-12-31.
_MIN_YEAR, _MAX_YEAR = 1930, 2100
#: Unix time 0 or -1 stands for a missing time, also where it was written in a zone up to 14 hours from UTC.
_IS_UNIX_ZERO = "abs(epoch_us({})) <= 14 * 3600000000 and epoch_us({}) % 900000000 in (0, -1000, -1000000)"
#: With `time_zone: local`, each time column uses the zone of the first of these airport columns that is not null.
_TIME_ZONE_AIRPORTS = {
    **dict.fromkeys(
        ("scheduled_departure_at", "estimated_departure_at", "slot_at", "departed_at", "takeoff_at"), ("origin",)
    ),
    **dict.fromkeys(("estimated_arrival_at", "landed_at", "arrived_at"), ("actual_destination", "destination")),
    "scheduled_arrival_at": ("destination",),
    "observed_at": ("airport",),
}
#: For times of day that share one date column: (hours, anchors). Each time is placed in the 24-hour window that
#: starts `hours` before the first anchor that is not null.
_DATE_WINDOWS = {
    "scheduled_arrival_at": (0, ("scheduled_departure_at",)),
    "estimated_departure_at": (3, ("scheduled_departure_at",)),
    "slot_at": (3, ("scheduled_departure_at",)),
    "estimated_arrival_at": (1, ("scheduled_departure_at", "estimated_departure_at")),
    "departed_at": (3, ("scheduled_departure_at",)),
    "takeoff_at": (3, ("departed_at", "scheduled_departure_at")),
    "landed_at": (1, ("takeoff_at", "departed_at", "scheduled_departure_at")),
    "arrived_at": (1, ("takeoff_at", "departed_at", "scheduled_departure_at")),
}


@dataclass(frozen=True)
class Value:
    """SQL expressions for one typed value."""

    sql: str
    #: The original cell as text, for error reports.
    text: str = "null"
    #: The reason for rejecting the cell. It evaluates to null for a valid or empty cell.
    error: str = "null"


class ValueParser:
    """Fills `columns` with a `Value` for each contract column that the sources of `reader` provide."""

    def __init__(self, reader: CellReader, table: str, locale_format: LocaleFormat) -> None:
        self.reader, self.query, self.layout = reader, reader.query, reader.layout
        self.table, self.locale_format = table, locale_format
        self.columns: dict[str, Value] = {}
        #: For each column that has a time zone other than UTC, SQL for whether that zone applied to a row's time.
        self.zone_uses: list[str] = []
        #: By column, SQL for whether a row's time of day is 00:00.
        self._is_midnight: dict[str, str] = {}
        parsers = {"varchar": self._parse_text, "double": self._parse_number, "boolean": self._parse_boolean}
        for name, match in self.layout.matches.items():
            cell = reader.read_match(match)
            value = parsers.get(match.column.data_type, self._parse_time)(match, cell)
            if match.mapping.sql:
                text = f"if({cell.error} is null, {value.text}, {cell.inputs})"
                value = Value(value.sql, text, self.query.add_column(f"coalesce({cell.error}, {value.error})"))
            self.columns[name] = value
        if self.layout.key_parts:
            self.columns["flight_id"] = self._build_flight_id()

    def _validate_value(self, sql: str, text: str, parse_error: str, check: str = "null") -> Value:
        """`parse_error` is the reason if `sql` is null. `check` is SQL for any other reason, with `{}` as the value."""
        value = self.query.add_column(sql)
        reason = f"if(regexp_full_match({text}, '{_PLACEHOLDERS}'), '{PLACEHOLDER}', '{parse_error}')"
        if_unparsed = f"case when {value} is null and {text} is not null then {reason} end"
        error = self.query.add_column(f"coalesce({check.replace('{}', value)}, {if_unparsed})")
        return Value(self.query.add_column(f"case when {error} is null then {value} end"), text, error)

    def _parse_text(self, match: ColumnMatch, cell: Cell) -> Value:
        if match.column.is_custom:
            return self._parse_custom_value(match, cell)
        name = match.column.name
        text = self.reader.trim_cell(cell, to_ascii=name in (*_CODE_COLUMNS, "tail_number"))
        value = f"upper({text})" if name in _CODE_COLUMNS else text
        if name in ("flight_number", "delay_code", "landing_runway"):
            # pandas writes an integer column that has nulls as floats.
            value = f"if(suffix({text}, '.0'), {text}[:-3], {text})"
        if name == "icao24":
            value = f"if(lower({text}) like '0x%', lpad(lower({text})[3:], 6, '0'), lower({text}))"
        value = f"case when not list_contains({_TEXT_PLACEHOLDERS}, {text}) then {value} end"
        return self._validate_value(value, text, PLACEHOLDER)

    def _parse_custom_value(self, match: ColumnMatch, cell: Cell) -> Value:
        """Returns the cell as text, in which a number or boolean has the same spelling in every file format."""
        value = text = self.reader.trim_cell(cell)
        decimal_mark, is_semicolon = (
            self.reader.mapping.decimal_mark,
            self.reader.sources[0].schema.dialect.delimiter == ";",
        )
        if cell.type == "text" and (decimal_mark or is_semicolon):
            # Files with semicolons usually have decimal commas, but only the setting makes a point a separator.
            marked = self.query.add_column(
                f"if(regexp_matches({text}, '[,{'.' * (decimal_mark == ',')}]'), {text}, null)"
            )
            value = f"coalesce({self._parse_formatted_number(marked, match, decimal_mark != '.')}::varchar, {text})"
        # The workbook reader appends `e0` to numeric cells, and pandas writes integers beside nulls as floats.
        value = rf"regexp_replace({value}, '^(-?\d+)(?:\.0+|(\.\d+))(?:e0)?$', '\1\2')"
        value = f"""case when lower({text}) in ('true', 'false') then lower({text})
            when not list_contains({_TEXT_PLACEHOLDERS}, {text}) and {text} <> 'nan' then {value} end"""
        return Value(self.query.add_column(value), text)

    def _parse_boolean(self, match: ColumnMatch, cell: Cell) -> Value:
        if cell.type == "boolean":
            return Value(cell.sql)
        text = self.reader.trim_cell(cell)
        word = self.query.add_column(f"regexp_replace(lower({text}), '[.,]0+$', '')")
        value = f"case when {word} in {_TRUE} then true when {word} in {_FALSE} then false end"
        return self._validate_value(value, text, "It is neither true nor false.")

    def _parse_number(self, match: ColumnMatch, cell: Cell) -> Value:
        query, column, mapping = self.query, match.column, match.mapping
        text, number, duration = cell.text, f"try_cast({cell.sql} as double)", "null"
        has_decimal_comma = self.locale_format.decimal_mark == ","
        if cell.type == "text" and (column.name in self.locale_format.lenient_columns or has_decimal_comma):
            # The lenient parser receives only the cells on which the cast fails.
            castable = f"if(contains({text}, '.'), null, replace({text}, ',', '.'))" if has_decimal_comma else text
            fast_result = query.add_column(f"try_cast({castable} as double)")
            remaining_cell = Cell(query.add_column(f"if({fast_result} is null, {text}, null)"), "text")
            remaining = self.reader.trim_cell(remaining_cell, to_ascii=True)
            text = f"if({fast_result} is null, {remaining}, {text})"
            number = f"coalesce({fast_result}, {self._parse_formatted_number(remaining, match, has_decimal_comma)})"
            duration = _parse_duration(remaining, get_column_unit(column.name))
        if (mapping.scale, mapping.offset) != (1, 0):
            number = f"({number} * {query.bind(float(mapping.scale))} + {query.bind(float(mapping.offset))})"
        if mapping.unit and get_conversion(column.name, mapping.unit) != (1, 0):
            scale, offset = get_conversion(column.name, mapping.unit)
            number = f"round({number} * {query.bind(scale)} + {query.bind(offset)}, 9)"
        number, check = query.add_column(f"coalesce({number}, {duration})"), "null"
        if column.min is not None and column.max is not None:
            unit = f" {get_column_unit(column.name)}" if get_units(column.name) else ""
            reason = f"It is outside {column.min:,} to {column.max:,}{unit}."
            check = f"case when {{}} not between {column.min} and {column.max} then '{reason}' end"
        value = self._validate_value(f"case when isfinite({number}) then {number} end", text, NOT_A_NUMBER, check)
        # Error reports omit the `e0` that the workbook reader appends to numeric cells.
        return Value(value.sql, rf"regexp_replace({text}, '(\.\d+)e0$', '\1')", value.error)

    def _parse_formatted_number(self, text: str, match: ColumnMatch, has_decimal_comma: bool) -> str:
        """Accepts thousands separators, the file's decimal mark, and the column's unit as a suffix."""
        decimal_mark, separator = (",", r"[.'’\pZ]") if has_decimal_comma else (r"\.", r"[,'’\pZ]")
        name = match.column.name
        unit = match.mapping.unit or get_column_unit(name)
        aliases = [re.escape(u) for u in get_units(name) if get_conversion(name, u) == get_conversion(name, unit)]
        unit_suffix = rf"(?i)\pZ*°?({'|'.join(aliases + ['%'] * (unit == 'pct'))})$"
        number = self.query.add_column(f"regexp_replace({text}, {self.query.bind(unit_suffix)}, '')")
        pattern = rf"[-+]?([1-9]\d{{0,2}}({separator}\d{{3}})+|\d*)({decimal_mark}\d*)?([eE][-+]?\d+)?"
        digits = f"replace(regexp_replace({number}, {self.query.bind(separator)}, '', 'g'), ',', '.')"
        return rf"""try_cast(case
            when regexp_full_match({number}, '[-+]?\d+\.\d+[eE][-+]?\d+') then {number}
            when regexp_full_match({number}, {self.query.bind(pattern)}) then {digits} end as double)"""

    def _parse_time_cell(self, match: ColumnMatch, cell: Cell, ignore_offset: bool = False) -> tuple[ParsedTime, str]:
        """Returns the time before any time zone is applied, and the cell's text for error reports."""
        query, name = self.query, match.column.name
        if cell.type == "timestamptz" and not ignore_offset:
            return ParsedTime(aware=f"{cell.sql}::timestamptz", date=f"{cell.sql}::date"), cell.text
        if cell.type in ("timestamp", "timestamptz"):
            return ParsedTime(naive=f"{cell.sql}::timestamp", date=f"{cell.sql}::date"), cell.text
        date_format = self.reader.get_date_format(match)
        if name.endswith("_month"):
            first_day = rf"regexp_replace({self.reader.trim_cell(cell)}, '^(\d{{4}})[-/]?(\d\d)$', '\1-\2-01')"
            cell = Cell(query.add_column(first_day), "text")
        date_order = date_format if date_format in DATE_ORDERS else self.locale_format.date_order
        pattern = guess_time_pattern(self.locale_format.time_examples.get(name) or "", date_order)
        if not pattern or cell.day_offset or date_format not in (None, *DATE_ORDERS):
            return self._parse_time_text(name, cell, date_format, ignore_offset)
        # One pattern is several times faster than the general parser, which receives only the other cells.
        fast = query.add_column(f"try_strptime({cell.sql}, {query.bind(pattern)})")
        # %Y also accepts two digits.
        fast = query.add_column(f"case when {fast} >= '1000-01-01' then {fast} end")
        remaining = Cell(query.add_column(f"if({fast} is null, {cell.sql}, null)"), "text")
        time, text = self._parse_time_text(name, remaining, date_format, ignore_offset)
        return ParsedTime(
            aware=time.aware,
            naive=f"coalesce({fast}, {time.naive})",
            date=f"coalesce({fast}::date, {time.date})",
            assuming_utc=f"coalesce(make_timestamptz(epoch_us({fast})), {time.assuming_utc})",
        ), f"if({fast} is null, {text}, {cell.sql})"

    def _parse_time_text(
        self, name: str, cell: Cell, date_format: str | None, ignore_offset: bool
    ) -> tuple[ParsedTime, str]:
        query, iso_text, text = self.query, cell.text, cell.text
        if name.endswith("_month") or name in self.locale_format.lenient_columns or "%" in (date_format or ""):
            text = self.reader.trim_cell(cell, to_ascii=True)
            iso_text = convert_to_iso(query, text, date_format, self.locale_format.date_order)
        if cell.day_offset:
            iso_text = shift_date(query, iso_text, cell.day_of_month, cell.day_offset)
        return parse_iso_timestamp(query, iso_text, ignore_offset), text

    def _parse_time(self, match: ColumnMatch, cell: Cell) -> Value:
        name, zone_name = match.column.name, match.mapping.time_zone or self.reader.mapping.time_zone
        ignore_offset = self.reader.mapping.ignore_utc_offset and zone_name != "UTC"
        time, text = self._parse_time_cell(match, cell, ignore_offset)
        reason = f"It is not between {_MIN_YEAR} and {_MAX_YEAR}."
        check = f"case when {{}} not between '{_MIN_YEAR}-01-01' and '{_MAX_YEAR}-01-01' then '{reason}' end"
        if match.column.data_type == "date":
            return self._validate_value(time.date, text, NOT_A_TIME, check)
        if name not in ("recorded_at", "valid_from"):
            check = f"coalesce({check}, case when {_IS_UNIX_ZERO} then '{PLACEHOLDER}' end)"
        if zone_name != "UTC":
            self.zone_uses.append(
                f"case when {time.naive} is not null then true when {time.aware} is not null then false end"
            )
        if cell.type == "timestamptz" and not ignore_offset:
            return self._validate_value(time.aware, text, NOT_A_TIME, check)
        zone, naive = self._get_time_zone(name, zone_name), time.naive
        self._is_midnight[name] = f"{naive}::time = '00:00'"
        if window_start := self._get_window_start(match):
            has_separate_date = "true" if match.mapping.sql else cell.has_separate_date
            naive = shift_into_window(self.query, naive, zone, f"if({has_separate_date}, {window_start}, null)")
        elif zone is None and time.assuming_utc:
            return self._validate_value(time.assuming_utc, text, NOT_A_TIME, check)
        localized, zone_error = localize_timestamp(self.query, naive, zone)
        check = f"coalesce({zone_error}, {check})"
        return self._validate_value(f"coalesce({time.aware}, {localized})", text, NOT_A_TIME, check)

    def _get_time_zone(self, name: str, zone: str) -> str | None:
        """Returns SQL for the time zone that the setting `zone` gives the column `name`, or None for UTC."""
        if zone != LOCAL:
            return None if zone == "UTC" else f"{self.query.bind(zone)}::varchar"
        airports = [self.columns[column].sql for column in _TIME_ZONE_AIRPORTS.get(name, ()) if column in self.columns]
        if not airports:
            raise UserError(
                f"{self.reader.sources[0].name}: `time_zone: {LOCAL}` needs an airport, and "
                f"{self.layout.format_label(name)} "
                f"has none. Name its zone under tables.{self.table}.columns.{name}.time_zone in aeromart.yml."
            )
        return self.query.add_column(
            build_airport_lookup_sql("time_zone", self.query.add_column(f"coalesce({', '.join(airports)})"))
        )

    def _get_window_start(self, match: ColumnMatch) -> str | None:
        hours, anchor_names = _DATE_WINDOWS.get(match.column.name, (0, ()))
        anchors = {
            name: self.columns[name].sql
            for name in anchor_names
            if name in self.columns and match.has_same_date_source(self.layout.matches[name])
        }
        # An actual time of 00:00 may be a placeholder (see base_placeholder_times), so any other anchor is preferred.
        preferred = [
            sql if name.startswith("scheduled") else f"if({self._is_midnight.get(name, 'false')}, null, {sql})"
            for name, sql in anchors.items()
        ]
        return f"(coalesce({', '.join([*preferred, *anchors.values()])}) - to_hours({hours}))" if anchors else None

    def _build_flight_id(self) -> Value:
        """Builds an ID such as 20240304-UA881-KSFO, from `UA` and `0881` or `ua 881`, and from `SFO` or `KSFO`."""
        reader, add_column = self.reader, self.query.add_column
        texts = {
            part: reader.trim_cell(reader.read_position(index), to_ascii=True)
            for part, index in self.layout.key_parts.items()
        }
        codes = {
            part: add_column(rf"nullif(regexp_replace(upper({text}), '\.0+$|[^\pL\pN]', '', 'g'), '')")
            for part, text in texts.items()
        }
        match = get_locale_columns(self.layout)[KEY_DATE]
        date = self._parse_time_cell(match, reader.read_match(match))[0].date
        split = add_column(f"regexp_extract({codes['flight_number']}, '{_FLIGHT_NUMBER}', ['code', 'number'])")
        number = f"coalesce(nullif({split}.number, ''), {codes['flight_number']})"
        if "airline" in codes:
            # If the airline column has another code, Z4310 is a flight number, not flight 310 of the airline Z4.
            has_airline_prefix = f"{split}.code = {codes['airline']} or not regexp_matches({split}.code, '[0-9]')"
            number = f"if({has_airline_prefix}, {number}, ltrim({codes['flight_number']}, '0'))"
        parts = [f"strftime({date}, '%Y%m%d')", f"{codes.get('airline', f'{split}.code')} || {number}"]
        parts += [add_column(build_icao_sql(codes["origin"]))] if "origin" in codes else []
        text = f"nullif(concat_ws(' ', {', '.join(texts.values())}), '')"
        return self._validate_value(" || '-' || ".join(parts), text, INVALID_FLIGHT_KEY)


def _parse_duration(text: str, unit: str) -> str:
    """Parses `2:05:30` into `unit`, and `2:05` only into minutes: in a column of seconds it could also mean mm:ss."""
    if unit not in ("min", "s"):
        return "null"
    pattern = r"\d+:[0-5]\d(:[0-5]\d(\.\d+)?)" + "?" * (unit == "min")
    seconds = f"epoch(try_cast(if(regexp_full_match({text}, '{pattern}'), {text}, null) as interval))"
    return f"{seconds} / {60 if unit == 'min' else 1}"
