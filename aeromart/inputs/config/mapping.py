"""The sections of aeromart.yml that map a user's files onto the input contract."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Annotated, Any, Literal
from zoneinfo import available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from aeromart.inputs.config.database_address import validate_database
from aeromart.inputs.config.expressions import parse_expression
from aeromart.inputs.contract import CUSTOM_TABLE, Column, Table
from aeromart.inputs.parsing.units import get_units, normalize_unit
from aeromart.quoting import quote_identifier
from aeromart_ml.errors import suggest_choice
from aeromart_ml.settings import MAX_CUSTOM_FEATURES, validate_feature_name

DATE_ORDERS = ("day_first", "month_first", "year_first")
#: The `date_format` values that describe only the six digits of a time of day, beside a separate date column.
CLOCK_FORMATS = DAY_HOUR_MINUTE, HOUR_MINUTE_SECOND = "%d%H%M", "%H%M%S"
#: Numeric time formats: the seconds per unit, and the Unix time of the epoch.
EPOCH_FORMATS = {"excel": (86400, -2209161600), "unix": (1, 0), "unix_ms": (0.001, 0)}
#: The `time_zone` value that selects the time zone of each event's airport.
LOCAL = "local"
POSTGRES_SCHEMES = ("postgresql://", "postgres://")


def _validate_time_zone(name: str) -> str:
    """Returns the standard spelling of `name`, which may be in any letter case."""
    if name in (LOCAL, "UTC"):
        return name
    zones = {zone.lower(): zone for zone in [*available_timezones(), LOCAL, "UTC"]}
    if name.lower() not in zones:
        raise ValueError(
            f"{name or 'an empty value'} is not a time zone. Write UTC, {LOCAL} or a name such as Europe/Paris. "
            + suggest_choice(name, sorted(zones.values()))
        )
    return zones[name.lower()]


def _validate_date_format(text: str) -> str:
    if text not in (*DATE_ORDERS, *EPOCH_FORMATS, *CLOCK_FORMATS) and "%y" not in text.lower():
        raise ValueError(
            f"{text} is not a date format. Write {', '.join([*DATE_ORDERS, *EPOCH_FORMATS, *CLOCK_FORMATS])}, "
            'or a pattern with a year, such as "%d/%m/%Y %H:%M".'
        )
    return text


def _validate_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError, ValueError:
        raise ValueError(f"{name} is not an encoding. Common ones are utf-8, cp1252, gbk and utf-16.") from None
    return name


def _suggest_concat_sql(headers: list[str], is_time: bool) -> str:
    """Suggests `sql` that joins `headers`. Times are (date, time, offset) or (year, month, day, optional time)."""
    cells = [quote_identifier(header) for header in headers]
    if not is_time:
        return f"concat_ws('-', {', '.join(cells)})"
    if len(cells) == 3 and re.search("(?i)of|zone|tz|utc", cells[2]):
        return f"concat({cells[0]}, ' ', {cells[1]}, {cells[2]})"
    time = "".join(f", lpad({cell}, {4 if len(cells) == 4 else 2}, '0')" for cell in cells[3:])
    return f"concat({cells[0]}, '-', {cells[1]}, '-', {cells[2]}{time and ', ' + repr(' ') + time})"


Sql = Annotated[str, AfterValidator(lambda text: parse_expression(text).text)]
TimeZone = Annotated[str, AfterValidator(_validate_time_zone)]
DateFormat = Annotated[str, AfterValidator(_validate_date_format)]
StringList = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _drop_null_settings(cls, data: Any) -> Any:
        """An empty `time_zone` is passed on to fail validation, because the default would shift every local time."""
        if isinstance(data, dict):
            data = data | {"time_zone": data["time_zone"] or ""} if "time_zone" in data else data
            return {name: value for name, value in data.items() if value is not None or name not in cls.model_fields}
        return {} if data is None else data


class FileFormat(Section):
    encoding: Annotated[str, AfterValidator(_validate_encoding)] = Field("utf-8", description="Encoding of text files.")
    delimiter: Literal[",", ";", "\t", "|"] | None = Field(None, description="Cell delimiter.")
    decimal_mark: Literal[".", ","] | None = Field(None, description="Decimal mark of numbers written as text.")
    date_format: DateFormat | None = Field(None, description="How dates are written, if not year first.")
    time_zone: TimeZone = Field("UTC", description="Zone of times that have no offset.")
    null_values: StringList = Field([], description="Cell values that are read as null and not reported.")


class ColumnMapping(Section):
    headers: StringList = Field([], alias="from", description="One header, a date and a time, or one per sample.")
    sql: Sql | None = Field(None, description="An expression over your headers that computes the cell.")
    constant: str | None = Field(None, description="One value for all rows.")
    from_file_name: bool = Field(False, description="Take the value from the file's name.")
    unit: Annotated[str, AfterValidator(normalize_unit)] | None = Field(
        None, description="Unit after scale and offset."
    )
    scale: float = Field(1, description="Multiply each value by this.")
    offset: float = Field(0, description="Then add this.")
    values: dict[str, str | None] = Field({}, description="Cells to replace before they are read.")
    date_format: DateFormat | None = None
    time_zone: TimeZone | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand_header_shorthand(cls, data: Any) -> Any:
        return {"from": data} if isinstance(data, str | list) else data


class FlightKey(Section):
    """The headers from which `flight_id` is built."""

    airline: str | None = None
    flight_number: str
    date: str
    origin: str | None = None


class TableMapping(FileFormat):
    files: StringList = Field([], description="Names or patterns of the table's files, within the data directory.")
    database: Annotated[str, AfterValidator(validate_database)] | None = Field(
        None, description="A postgresql:// address, or a SQLite or DuckDB file."
    )
    query: str | None = Field(None, description="The query that selects the feed's rows.")
    query_timeout_s: float = Field(60, gt=0, le=86_400, description="Fail if the query returns no rows for this long.")
    where: Sql | None = Field(None, description="Load only the rows for which this expression is true.")
    ignore_utc_offset: bool = Field(False, description="Apply `time_zone` to times that have a UTC offset too.")
    snapshot: bool | None = Field(None, description="Whether each file lists every leg of its period.")
    sheet: str | None = Field(None, description="The sheet of a workbook to read.")
    format: Literal["ssim", "mvt"] | None = Field(None, description="The files are SSIM schedules or MVT messages.")
    header: StringList = Field([], description="The column names of files that have no header row.")
    flight_key: FlightKey | None = Field(None, description="Build `flight_id` from these headers.")
    columns: dict[str, ColumnMapping] = Field({}, description="Where each contract column comes from.")
    max_refused_pct: float = Field(20, ge=0, le=100, description="Fail if a larger share of the table is rejected.")

    @field_validator("files")
    @classmethod
    def _validate_file_patterns(cls, patterns: list[str]) -> list[str]:
        for pattern in map(PurePath, patterns):
            if pattern.anchor or ".." in pattern.parts or not pattern.parts:
                raise ValueError(f"{pattern} is not inside the data directory. Move the files there, or link to them.")
        return patterns

    def resolve_table(self, table: Table, listed_features: Iterable[str] = ()) -> Table:
        """Returns `table` with the columns that this feed may have. A custom one with a unit or scale is numeric."""
        if table.name != CUSTOM_TABLE:
            return table
        columns = []
        for name in sorted({*self.columns, *listed_features} - set(table.key)):
            mapping = self.columns.get(name, ColumnMapping())
            data_type = "double" if mapping.unit or (mapping.scale, mapping.offset) != (1, 0) else "varchar"
            columns.append(Column(validate_feature_name(name), data_type, is_custom=True))
        return table.with_custom_columns(columns)

    def check_contract(self, table: Table) -> None:
        if table.name == CUSTOM_TABLE and len(self.columns.keys() - set(table.key)) > MAX_CUSTOM_FEATURES:
            raise ValueError(f"{table.name}.columns has more than the limit of {MAX_CUSTOM_FEATURES} features.")
        table = self.resolve_table(table)
        if bool(self.database) != bool(self.query) or (self.database and self.files):
            raise ValueError(f"{table.name} takes `database` and `query` together, and then no `files`.")
        if self.format and (table.name != "flights" or not self.files):
            raise ValueError(f"`format: {self.format}` needs `files`, in a feed of flights.")
        if self.format == "mvt" and (self.flight_key or "flight_id" in self.columns):
            raise ValueError("`format: mvt` takes no flight_key or flight_id: a message gets the ID of its leg.")
        if self.header and (self.format or self.database):
            raise ValueError(f"{table.name} takes no `header` together with `format` or `database`.")
        if self.snapshot is not None and table.name != "flights":
            raise ValueError(f"{table.name} takes no `snapshot`: only flights can be withdrawn.")
        if self.flight_key and ("flight_id" not in table.names or "flight_id" in self.columns):
            raise ValueError(f"{table.name}.flight_key needs a table with a flight_id that `columns` does not map.")
        for name, mapping in self.columns.items():
            key = f"{table.name}.columns.{name}"
            if name not in table.names:
                raise ValueError(f"{key} is not a column of {table.name}. {suggest_choice(name, table.names)}")
            column = table.get_column(name)
            if mapping.unit and mapping.unit not in get_units(name):
                choices = suggest_choice(mapping.unit, get_units(name)) or "Use scale and offset."
                raise ValueError(f"{key} cannot be in {mapping.unit}. {choices}")
            if (mapping.scale, mapping.offset) != (1, 0) and column.data_type != "double":
                raise ValueError(f"{key} is not a number, so it takes no scale or offset.")
            if (mapping.date_format or mapping.time_zone) and not column.is_time:
                raise ValueError(f"{key} is not a time, so it takes no date_format or time_zone.")
            if len(mapping.headers) > 1 + column.is_time and not table.is_sampled(column):
                raise ValueError(
                    f"{key} takes {'at most a date and a time' if column.is_time else 'one header'}. Join more with "
                    f"`sql: {_suggest_concat_sql(mapping.headers, column.is_time)}`, "
                    "or another recipe of docs/your-data.md."
                )
            if bool(mapping.headers) + (mapping.constant is not None) + mapping.from_file_name + bool(mapping.sql) > 1:
                raise ValueError(f"{key} takes only one of from, sql, constant and from_file_name.")
