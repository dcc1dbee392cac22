"""Writes the rows that `aeromart predict` scored as Parquet or CSV."""

import re
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from aeromart.warehouse.issued import write_atomically
from aeromart.warehouse.output_files import FileKind, check_replaceable
from aeromart.whatif.predict import is_input_file
from aeromart_ml.errors import UserError

#: The key in a Parquet file's metadata that distinguishes it from an export's flight_outlook.parquet.
PARQUET_MARKER = b"aeromart.predict"
_DESCRIPTION = "an output of `aeromart predict`"
#: Text in the header row of a CSV output. No input has this column.
_CSV_SIGNATURE = b',"no_forecast_reason",'
#: Where a spreadsheet would start a formula. One that splits lines at semicolons or tabs also starts cells after those.
_FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@＝＋－＠])""")


def check_output_path(path: Path) -> None:
    """Raises UserError unless `path` has a known extension, and is absent, empty or an earlier output."""
    advice = "Set --output to another path."
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise UserError(f"--output is {path}. Its name must end in .csv or .parquet.")
    if not path.parent.is_dir():
        raise UserError(f"There is no directory {path.parent}. {advice}")
    if path.is_file():
        with suppress(pa.ArrowException):
            if PARQUET_MARKER in (pq.read_schema(path).metadata or {}):
                return
    check_replaceable(path, FileKind(_DESCRIPTION, b"", _CSV_SIGNATURE), advice)


def write_output(rows: pa.Table, path: Path, data_dir: Path, warehouse: Path) -> None:
    """The file appears in one rename, with the permissions of `warehouse`."""
    check_output_path(path)
    with write_atomically(path, warehouse) as temporary_path:
        if path.suffix.lower() == ".parquet":
            pq.write_table(rows.replace_schema_metadata({PARQUET_MARKER: b"1"}), temporary_path)
        else:
            temporary_path.write_bytes(format_csv(rows))
    # Only an existing file can be matched against the feeds.
    if is_input_file(path, data_dir):
        path.unlink()
        raise UserError(f"{path} would be loaded as an input of {data_dir}. Set --output to another path.")


def format_csv(rows: pa.Table) -> bytes:
    """Text is quoted, and gets an apostrophe before anything that a spreadsheet would run as a formula."""
    for index, field in enumerate(rows.schema):
        if pa.types.is_string(field.type):
            texts = [text and _FORMULA_START.sub("'", text) for text in rows[index].to_pylist()]
            rows = rows.set_column(index, field, pa.array(texts, field.type))
    sink = pa.BufferOutputStream()
    csv.write_csv(rows, sink)
    content: bytes = sink.getvalue().to_pybytes()
    # Without a byte order mark, Excel reads the file in the system's code page.
    return content if content.isascii() else BOM_UTF8 + content
