"""Getting the cells out of a CSV, Excel, SPSS or Stata file."""

import codecs
import csv
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import pandas as pd
from pandas.api.types import union_categoricals

from difkit.basics.cells import fold, number, tidy
from difkit.basics.limits import check_limit, check_shape
from difkit.basics.words import counted, listed
from difkit.reading.table import Table

HEAD = 60  # the lines in which the header is looked for
SAMPLE = 20_000  # the characters from which the separator is told
CELLS_AT_ONCE = 5_000_000


@dataclass(frozen=True)
class FileOptions:
    """What the user said about the file. `read` documents the fields."""

    sep: str | None = None
    encoding: str = "utf-8"
    header: int | None = None
    sheet: str | None = None
    long: bool = False
    group: object = None


def load(source: object, options: FileOptions) -> Table:
    if isinstance(source, pd.DataFrame):
        check_shape(*source.shape, options.long)
        return Table.of(source)
    if not isinstance(source, str | PathLike):
        raise TypeError(
            f"read takes a file's path or a pandas DataFrame, not {type(source).__name__}. "
            "Wrap an array in pd.DataFrame(array) and add a column of groups."
        )
    path = Path(source).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {str(source)!r}. The folder is {Path.cwd()}.")
    check_limit("bytes", path.stat().st_size, path.name)
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        return _excel(path, options)
    if suffix in (".sav", ".zsav", ".dta"):
        return _labelled(path, options)
    if suffix in (".xls", ".ods", ".numbers", ".rds", ".rda", ".rdata", ".parquet", ".zip", ".gz"):
        raise ValueError(
            f"read cannot open {suffix} files. Save {path.name} as .csv, .xlsx, .sav or .dta, "
            "or load it with pandas and pass the DataFrame."
        )
    try:
        return _text(path, options)
    except UnicodeError as error:
        raise ValueError(
            f"{path.name} is not text in the encoding {options.encoding}. Save it as 'CSV UTF-8', "
            "or name its encoding: encoding='cp1252' for a Western Windows file, "
            "encoding='utf-16' for Excel's 'Unicode Text'."
        ) from error
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(
            f"{path.name} cannot be split into columns ({error}). Look for an unclosed quote, "
            "or name the separator, such as sep=',', sep=';' or sep='\\t'."
        ) from error


def _text(path: Path, options: FileOptions) -> Table:
    try:
        name = codecs.lookup(options.encoding).name
    except LookupError as error:
        raise UnicodeError from error  # the remedy is the same: name the right one
    encoding = "utf-8-sig" if name == "utf-8" else name
    with path.open(encoding=encoding, newline="") as file:
        head = list(islice(file, HEAD + (options.header or 0)))
        n_lines = len(head) + sum(1 for _ in file)
        filled = [line.strip("\r\n") for line in head if line.strip()]
        if not filled:
            raise ValueError(f"{path.name} is empty.")
        sniffer = csv.Sniffer()
        sniffer.preferred = ["\t", ";", "|", ","]  # the commas may be decimal commas
        below_titles = "\n".join(filled[len(filled) // 2 :])
        if len(below_titles) > SAMPLE:
            below_titles = below_titles[:SAMPLE].rsplit("\n", 1)[0]
        sep = options.sep or sniffer.sniff(below_titles, "\t;|,").delimiter
        if len(sep) != 1:
            raise ValueError("sep= takes one character, such as ',', ';' or '\\t'.")
        dialect: dict[str, Any] = {"delimiter": sep, "skipinitialspace": True}
        top = list(csv.reader(head, **dialect))
        start, notes = _header_row(top, options)
        width = len(top[start])
        check_shape(n_lines - start - 1, width, options.long)

        # pandas would pad a row that lost a cell, and so shift its answers to other items.
        file.seek(0)
        rows = csv.reader(file, strict=True, **dialect)
        lines, widest = array("l"), width  # a row may end in more empty cells than the header
        for row in islice(rows, start + 1, None):
            lines.append(rows.line_num)
            widest = max(widest, len(row))
            if len(row) != width and (any(row[width:]) or (len(row) < width and any(row[1:]))):
                has_row_names = len(row) == width + 1 and len(lines) == 1
                from_r = " From R, write it with row.names=FALSE." if has_row_names else ""
                raise ValueError(
                    f"Line {rows.line_num} of {path.name} has {len(row)} cells, but the header "
                    f"has {width}. Mend that line, or set sep= or header= if they were misread."
                    f"{from_r}"
                )
        if not lines:
            raise ValueError(f"{path.name} has a header but no rows.")
        check_shape(len(lines), widest, options.long)
        file.seek(0)
        next(islice(csv.reader(file, **dialect), start, None))
        chunks = pd.read_csv(
            file,
            names=range(widest),
            dtype=str,  # so that "007", "1.000" and "NA" stay as they were typed
            na_filter=False,
            skip_blank_lines=False,
            chunksize=CELLS_AT_ONCE // widest,
            **dialect,
        )
        parts = [chunk.astype("category") for chunk in chunks]  # a byte a cell
    frame = pd.DataFrame({k: union_categoricals([part[k] for part in parts]) for k in range(width)})
    names = [tidy(name) for name in top[start]]
    return Table(frame, names, lines, semicolons=sep == ";", notes=notes)


def _header_row(top: Sequence[Sequence[Any]], options: FileOptions) -> tuple[int, list[str]]:
    """Which row holds the column names, and a note on what stands above it."""
    rows = [[fold(cell) for cell in row if fold(cell)] for row in top]
    if options.header is not None:
        if not 1 <= options.header <= len(rows):
            raise ValueError("header= is the line that holds the column names, counted from 1.")
        start = options.header - 1
    else:
        widest = max(map(len, rows))
        wide = [k for k, row in enumerate(rows) if len(row) > widest / 2]
        if not wide:
            raise ValueError("The first lines are empty. Set header= to the line with the names.")
        start = next((k for k in wide if fold(options.group) in rows[k]), wide[0])
        if len(set(rows[start])) < len(rows[start]) and any(
            number(cell) is not None for cell in rows[start]
        ):
            raise ValueError(
                f"Line {start + 1} holds answers, not column names. Add a line of names above "
                "the data, or set header= to the line that has them."
            )
    titles = sum(map(bool, rows[:start]))
    return start, [f"Skipped {counted(titles, 'line')} above the header."] if titles else []


def _excel(path: Path, options: FileOptions) -> Table:
    try:
        with ZipFile(path) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        check_limit("bytes", unpacked, f"{path.name}, unpacked")
        book = pd.ExcelFile(path, engine="openpyxl")
    except (BadZipFile, KeyError, OSError) as error:
        raise ValueError(
            f"{path.name} is not an Excel workbook, or it is damaged or has a password. "
            "Open it and save it again as .xlsx or .csv."
        ) from error
    with book:
        shapes = {page.title: (page.max_row, page.max_column) for page in book.book.worksheets}
        sheet = _choose_sheet(book, options)
        check_shape(shapes[sheet][0] or 0, shapes[sheet][1] or 0, options.long)
        cells = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False)
        others = [name for name in book.sheet_names if name != sheet]
    if cells.empty:
        raise ValueError(f"The sheet {sheet!r} of {path.name} is empty.")
    top = cells.head(HEAD + (options.header or 0)).to_numpy().tolist()
    start, notes = _header_row(top, options)
    if others:
        notes.append(f"Read the sheet {sheet!r}, and not {listed(others)}.")
    frame = cells.iloc[start + 1 :].reset_index(drop=True)
    lines = range(start + 2, len(cells) + 1)
    return Table(frame, [tidy(name) for name in top[start]], lines, notes=notes)


def _choose_sheet(book: pd.ExcelFile, options: FileOptions) -> str:
    names = [str(name) for name in book.sheet_names]
    if options.sheet is None:
        heads = {name: pd.read_excel(book, name, header=None, nrows=HEAD) for name in names}
        filled = [name for name in names if not heads[name].empty] or names[:1]
        with_group = [n for n in filled if fold(options.group) in map(fold, heads[n].values.flat)]
        candidates = with_group or filled
    else:
        candidates = [name for name in names if fold(name) == fold(options.sheet)]
    if len(candidates) != 1:
        raise ValueError(f"Say which sheet holds the answers with sheet=: {listed(names)}.")
    return candidates[0]


def _labelled(path: Path, options: FileOptions) -> Table:
    """An SPSS or Stata file. The missing codes that it declares arrive as empty cells."""
    import pyreadstat

    reader: Any = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    try:
        _, about = reader(path, metadataonly=True)
        check_shape(about.number_rows or 0, about.number_columns, options.long)
        frame, about = reader(path)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise ValueError(
            f"{path.name} is not a readable {path.suffix} file ({error}). Save it again."
        ) from error
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    return Table.of(frame, labels=labels, value_labels=about.variable_value_labels)
