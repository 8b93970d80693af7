"""Getting the cells out of an Excel workbook, a row at a time.

A sheet is never laid out as a rectangle up to its last cell: one stray cell can make that huge.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd

from difkit.basics.cells import MERGED_CELL, UNSAVED_FORMULA, fold
from difkit.basics.limits import check_limit, check_shape
from difkit.basics.words import counted, listed
from difkit.reading.header import HEAD, TOP, FileOptions, find_header
from difkit.reading.needs import Need
from difkit.reading.table import Table

FAR_COLUMNS, FAR_ROWS = 10, 100  # a lone cell beyond so many empty ones is not part of the table
MOST_IN_TOP = 30_000  # cells
_ABOUT_THE_DATA = re.compile(r"code ?book|read ?me|notes?|about|info|key|legend|variables|labels")
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
# A formula whose result is the empty text has t="str", and is an ordinary blank.
_FORMULA_WITHOUT_VALUE = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)

type Row = list[Any]


def load_workbook(path: Path, options: FileOptions) -> Table:
    import openpyxl

    with _as_damage(path), ZipFile(path) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
    check_limit("bytes", unpacked, f"{path.name}, unpacked")
    with path.open("rb") as file:
        with _as_damage(path):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        if not book.worksheets:
            raise ValueError(
                f"{path.name} has no sheet that can be read. If it is a 'Strict Open XML' "
                "workbook, save it again as an ordinary 'Excel Workbook (.xlsx)'."
            )
        with closing(book):
            sheet = _choose_sheet(path, book.worksheets, options)
            table = _table(path, sheet, options)
    if others := [name for name in book.sheetnames if name != sheet.title]:
        table.notes.append(f"Read the sheet {sheet.title!r}, and not {listed(others)}.")
    return table


@contextmanager
def _as_damage(path: Path) -> Iterator[None]:
    """A damaged workbook can raise nearly anything, from zipfile to openpyxl."""
    try:
        with warnings.catch_warnings(action="ignore"):  # they are about styles and drawings
            yield
    except Exception as error:
        raise ValueError(
            f"{path.name} is not an Excel workbook, or it is damaged or has a password. "
            "Open it and save it again as .xlsx or .csv."
        ) from error


def _rows(path: Path, sheet: Any) -> Iterator[Row]:
    """Every row from the first, up to its last filled cell."""
    sheet.reset_dimensions()  # the size that a file states may be wrong, or count formatted cells
    rows = sheet.iter_rows(values_only=True)
    while True:
        with _as_damage(path):
            batch = [_trimmed(row) for row in islice(rows, 10)]
        if not batch:
            return
        yield from batch


def _trimmed(row: tuple[Any, ...]) -> Row:
    end = len(row)
    while end and row[end - 1] is None:
        end -= 1
    return list(row[:end])


def _choose_sheet(path: Path, sheets: list[Any], options: FileOptions) -> Any:
    titles = listed(sheet.title for sheet in sheets)
    if options.sheet is not None:
        for sheet in sheets:
            if fold(sheet.title) == fold(options.sheet):
                return sheet
        raise ValueError(f"Say which sheet holds the answers with sheet=: {titles}.")
    if len(sheets) == 1:
        return sheets[0]

    heads = {sheet: list(islice(_rows(path, sheet), HEAD)) for sheet in sheets}
    group = fold(options.group)
    # Each test narrows the choice, unless it would leave nothing.
    for could_be_data in (
        lambda sheet: any(heads[sheet]),
        lambda sheet: group and group in map(fold, chain.from_iterable(heads[sheet])),
        lambda sheet: sheet.sheet_state == "visible",
        lambda sheet: not _ABOUT_THE_DATA.fullmatch(fold(sheet.title)),
    ):
        sheets = list(filter(could_be_data, sheets)) or sheets
    if len(sheets) > 1:
        fullest = max(sheets, key=lambda sheet: sum(map(len, heads[sheet])))
        raise Need(f"Say which sheet holds the answers with sheet=: {titles}.", sheet=fullest.title)
    return sheets[0]


def _table(path: Path, sheet: Any, options: FileOptions) -> Table:
    from openpyxl.utils import get_column_letter

    stream = _rows(path, sheet)
    top: list[Row] = []
    n_cells = 0
    for row in islice(stream, TOP + (options.header or 0)):
        top.append(row)
        n_cells += len(row) - row.count(None)
        if n_cells > MOST_IN_TOP and len(top) > (options.header or 0):
            break
    if not n_cells:
        raise ValueError(f"The sheet {sheet.title!r} of {path.name} is empty.")
    width = _width(top)
    check_limit("columns", width, path.name)
    merges, formulas = _merges_and_formulas(path, sheet)
    padded = [row[:width] + [None] * (width - len(row)) for row in top]
    _fill_merges(dict(enumerate(padded, start=1)), merges, sideways=False)
    header = find_header(padded, options)
    if len(header.names) != width:
        raise ValueError(f"The sheet has {width} columns, but names= has {len(header.names)}.")
    options.preview(header.names, padded[header.first_row :])

    rows: dict[int, Row] = {}  # by line
    strays: list[str] = []
    last = header.first_row
    for line, row in enumerate(chain(top, stream), start=1):
        outside = range(width, len(row))
        if line - last > FAR_ROWS and len(row) - row.count(None) == 1:
            outside = range(len(row))
        elif row and line > header.first_row and row[:width].count(None) < min(len(row), width):
            rows[line], last = row[:width] + [None] * (width - len(row)), line
        strays += [f"{get_column_letter(k + 1)}{line}" for k in outside if row[k] is not None]
    check_shape(len(rows), width, options.long)

    notes = header.notes
    if strays:
        notes.append(f"Passed over cells outside the table: {listed(strays)}.")
    if filled := _fill_merges(rows, merges, sideways=True):
        notes.append(f"Took a merged cell's value to hold in each of its rows: {listed(filled)}.")
    for line, column in formulas:
        if line in rows and column <= width:
            rows[line][column - 1] = UNSAVED_FORMULA
    if n_errors := sum(row.count("#N/A") + row.count("#NULL!") for row in rows.values()):
        notes.append(f"Excel's error #N/A or #NULL! stands in {counted(n_errors, 'cell')}.")
    frame = pd.DataFrame(list(rows.values()), columns=range(width), dtype=object)
    return Table(frame, header.names, np.array(list(rows)), notes=notes)


def _width(top: list[Row]) -> int:
    """The columns up to the last filled one, apart from far ones that hold a single cell."""
    filled = [k for row in top for k, cell in enumerate(row) if cell is not None]
    columns, counts = np.unique(filled, return_counts=True)
    width = 0
    for column, count in zip(columns.tolist(), counts.tolist(), strict=True):
        if count > 1 or column - width < FAR_COLUMNS or width == 0:
            width = column + 1
    return width


def _merges_and_formulas(path: Path, sheet: Any) -> tuple[list[str], list[tuple[int, int]]]:
    """The merged ranges, and the (line, column) of formulas whose result is not in the file.

    Both look like empty cells to openpyxl's streaming reader, so they are looked up in the XML.
    """
    from openpyxl.utils import coordinate_to_tuple

    merges: set[bytes] = set()
    formulas: set[bytes] = set()
    with _as_damage(path), ZipFile(path) as archive, archive.open(sheet._worksheet_path) as xml:
        overlap = b""  # so that a tag on the border between two blocks is seen whole
        while block := xml.read(2**22):
            text, overlap = overlap + block, block[-20_000:]
            merges.update(_MERGE.findall(text))
            if b"<f" in text:
                formulas.update(_FORMULA_WITHOUT_VALUE.findall(text))
    return sorted(map(bytes.decode, merges)), [coordinate_to_tuple(c.decode()) for c in formulas]


def _fill_merges(rows: dict[int, Row], merges: list[str], sideways: bool) -> list[str]:
    """Copy each merged value down, and name those ranges. Across columns it has no clear meaning,
    so with `sideways` the other columns are marked."""
    from openpyxl.utils import range_boundaries

    filled, last_line = [], max(rows, default=0)
    for cells in merges:
        left, first, right, last = range_boundaries(cells)
        if first not in rows or left > len(rows[first]) or rows[first][left - 1] is None:
            continue
        for line in range(first, min(last, last_line) + 1):
            if row := rows.get(line):
                row[left - 1] = rows[first][left - 1]
                if sideways and len(row) - row.count(None) > 1:  # and not a footnote
                    row[left:right] = [MERGED_CELL] * len(row[left:right])
        if last > first:
            filled.append(cells)
    return filled
