"""Reads Excel workbooks, and formats their cells as text that parses identically under any format setting."""

import csv
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from io import StringIO
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from aeromart.inputs.parsing.headers import Layout
from aeromart.inputs.reading.header_row import HEADER_SEARCH_ROWS, HeaderRow, Row, find_header_row, has_content
from aeromart.inputs.reading.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_uncompressed_size
from aeromart_ml.errors import UserError, suggest_choice


def read_sheets(path: Path, name: str, sheet_name: str | None) -> Iterator[tuple[str, list[list[Any]]]]:
    """Yields the title and rows of `sheet_name`, or of every visible non-empty sheet. Leading empty rows remain."""
    try:
        _check_size(path, name)
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        if sheet_name is not None and sheet_name not in workbook.sheet_names:
            raise UserError(f"{name} has no sheet {sheet_name}. {suggest_choice(sheet_name, workbook.sheet_names)}")
        for sheet in workbook.sheets_metadata:
            is_visible = sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
            if is_visible if sheet_name is None else sheet.name == sheet_name:
                cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
                if rows := cells.to_python(skip_empty_area=False):
                    yield sheet.name, rows
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise UserError(
            f"{name} cannot be read as a workbook ({error}). Save it again as .xlsx, without a password."
        ) from None


def find_sheet_header(rows: list[list[Any]], known_headers: set[str], header: Sequence[str] = ()) -> HeaderRow:
    first_rows = enumerate(rows[:HEADER_SEARCH_ROWS], 1)
    text_rows = [Row(line, line, [*map(_format_cell, row)]) for line, row in first_rows]
    return find_header_row(text_rows, known_headers, header)


def format_csv_lines(rows: list[list[Any]], layout: Layout) -> Iterator[str]:
    """Yields one CSV line per row. An empty row becomes a space, because DuckDB does not count empty lines."""
    numeric_indexes = {index for match in layout.matches.values() if match.is_plain_number for index in match.positions}
    writer = csv.writer(buffer := StringIO(), lineterminator="\n")
    for row in rows:
        cells = [_format_cell(cell, index in numeric_indexes) for index, cell in enumerate(row)]
        writer.writerow([" ".join(cell.splitlines()) for cell in cells] if has_content(cells) else [" "])
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


def _format_cell(cell: Any, is_numeric_column: bool = False) -> str:
    if isinstance(cell, float):
        if cell.is_integer():
            return str(int(cell))
        # With an exponent, the point parses as a decimal point even if the column's text cells use decimal commas.
        return f"{cell!r}e0" if is_numeric_column and "e" not in repr(cell) else repr(cell)
    if isinstance(cell, datetime):
        # Excel stores a time as a fraction of a day, and displays it rounded to the millisecond.
        return (cell + timedelta(microseconds=500)).isoformat(" ", "milliseconds").removesuffix(".000")
    return str(cell)


def _check_size(path: Path, name: str) -> None:
    """Checks the uncompressed size and each sheet's declared dimensions, before calamine allocates memory for them."""
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        check_uncompressed_size(
            name, path.stat().st_size, sum(member.file_size for member in members), MAX_WORKBOOK_BYTES
        )
        for member in members:
            with archive.open(member) as file:
                last_cell = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', file.read(4096))
            if last_cell:
                column_count = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(last_cell[1])))
                if column_count * int(last_cell[2]) > MAX_SHEET_CELLS:
                    raise UserError(
                        f"{name} has a sheet that extends to cell {(last_cell[1] + last_cell[2]).decode()}; the limit "
                        f"is {MAX_SHEET_CELLS:,} cells. Delete unused rows and columns, or save it as CSV."
                    )
