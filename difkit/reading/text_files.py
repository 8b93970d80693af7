"""Getting the cells out of a text file: separated by a character, or in fixed places."""

import csv
import re
from array import array
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import chardet
import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from difkit.basics.arguments import is_whole
from difkit.basics.cells import as_list, tidy
from difkit.basics.limits import check_limit, check_shape
from difkit.reading.header import HEAD, TOP, FileOptions, Header, Rows, find_header
from difkit.reading.table import Table

# What Excel and other programs write. Among all encodings, a few accents are too little to go on.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
BLOCK = 2**20  # bytes
MOST_IN_HEAD = 2_000_000  # characters
SAMPLE = 20_000  # the characters from which the separator is told
CELLS_AT_ONCE = 5_000_000
_END_OF_WINSTEPS_CONTROL = re.compile(r"\s*END (NAMES|LABELS)", re.IGNORECASE)


def load_text(path: Path, options: FileOptions) -> Table:
    encoding = options.encoding or _encoding(path)
    try:
        with path.open(encoding=encoding, newline="") as file:
            if options.positions is None:
                table = _separated(file, path, options)
            else:
                table = _in_fixed_places(file, path, options)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"{path.name} is not text in the encoding {encoding}. Save it as 'CSV UTF-8', or name "
            "its encoding, such as encoding='cp1252' for Western or 'cp1250' for Central Europe."
        ) from error
    except (csv.Error, pd.errors.ParserError) as error:
        raise ValueError(
            f"{path.name} cannot be split into columns ({error}). Look for an unclosed quote, "
            "or name the separator, such as sep=',', sep=';', sep='\\t' or sep=' '."
        ) from error
    if encoding == "Windows-1252" and options.encoding is None:
        table.notes.append(
            "Read the text as Western European (cp1252). If letters look wrong, name another "
            "encoding, such as encoding='cp1250' for Central Europe or 'cp1251' for Cyrillic."
        )
    return table


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(BLOCK):
            yield block


def _encoding(path: Path) -> str | None:
    """chardet is shown the first stretch that has more than plain ASCII."""
    sample = next((block for block in _blocks(path) if not block.isascii()), b"")
    return chardet.detect(sample, max_bytes=BLOCK, include_encodings=ENCODINGS)["encoding"]


def _start_of_text(file: TextIO) -> None:
    """Go back to the first character after any byte-order mark."""
    file.seek(0)
    if file.read(1) != "\ufeff":
        file.seek(0)


def _head(file: TextIO, path: Path, options: FileOptions) -> list[str]:
    """The first lines. Very long ones are few, so that a file that is too wide is soon refused."""
    _start_of_text(file)
    lines: list[str] = []
    room = MOST_IN_HEAD
    while room > 0 and len(lines) < TOP + (options.header or 0):
        if not (line := file.readline(MOST_IN_HEAD)):
            break
        lines.append(line)
        room -= len(line)
    if not any(line.strip() for line in lines):
        raise ValueError(f"{path.name} is empty.")
    if "\0" in lines[0]:
        raise ValueError(f"{path.name} is not a text file. If it is one, name its encoding=.")
    return lines


def _check_length(path: Path, above: int, width: int, long: bool) -> None:
    """Count the lines without reading them, and stop as soon as there are too many."""
    n_lines = 0
    for block in _blocks(path):
        line_ends = np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))
        n_lines += int(line_ends) or block.count(b"\r")
        check_shape(n_lines - above, width, long, f"{path.name}, counted so far")


def _separator(head: list[str], given: str | None) -> str:
    filled = [line.strip("\r\n") for line in head[:HEAD] if line.strip()]
    below_titles = "\n".join(filled[len(filled) // 2 :])
    if len(below_titles) > SAMPLE:
        below_titles = below_titles[:SAMPLE].rsplit("\n", 1)[0]
    if given == r"\s+":  # pandas' way to say "spaces or tabs"
        return "\t" if "\t" in below_titles else " "
    if given is not None:
        if len(given) != 1:
            raise ValueError("sep= takes one character, such as ',', ';', '\\t' or ' '.")
        return given
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", "|", ","]  # the commas may be decimal commas
    try:
        return sniffer.sniff(below_titles, "\t;|,").delimiter
    except csv.Error:
        # The lines are ragged, or have one column. Take the mark that most of them have.
        lines = below_titles.splitlines()
        marks = [*sniffer.preferred, " "]
        common = (m for m in marks if sum(m in line.strip() for line in lines) >= len(lines) / 2)
        return next(common, ",")


def _separated(file: TextIO, path: Path, options: FileOptions) -> Table:
    head = _head(file, path, options)
    sep = _separator(head, options.sep)
    dialect: dict[str, Any] = {"delimiter": sep, "skipinitialspace": True}
    top = list(csv.reader(head, **dialect))
    check_limit("columns", max(map(len, top)), path.name)
    header = find_header(top, options)
    if options.names is None and _has_row_names(header, top):
        header.names.insert(0, "")
    names, width = header.names, len(header.names)
    if sep == " " and width > 1 and not names[-1]:  # the header ends in a space
        names, width = names[:-1], width - 1
    options.preview(names, top[header.first_row :])
    _check_length(path, header.first_row, width, options.long)

    # pandas would pad a row that lost a cell, and so shift its answers to other items.
    _start_of_text(file)
    rows = csv.reader(file, strict=True, **dialect)
    lines, widest = array("q"), width  # a row may end in more empty cells than the header
    for row in islice(rows, header.first_row, None):
        lines.append(rows.line_num)
        if len(row) != width:
            widest = max(widest, len(row))
            if any(row[width:]) or (len(row) < width and any(row[1:]) and not options.all_rows):
                named_by = "the header" if options.names is None else "names="
                raise ValueError(
                    f"Line {rows.line_num} of {path.name} has {len(row)} cells, but {named_by} "
                    f"has {width}. Mend that line, or set sep= or header= if they were misread."
                )
    if not lines:
        raise ValueError(f"{path.name} has a header but no rows.")
    check_shape(len(lines), widest, options.long)

    _start_of_text(file)
    for _ in islice(csv.reader(file, **dialect), header.first_row):
        pass
    chunks = pd.read_csv(
        file,
        names=range(widest),
        dtype=object,  # so that "007", "1.000" and "NA" stay as they were typed
        na_filter=False,
        skip_blank_lines=False,
        chunksize=CELLS_AT_ONCE // widest,
        **dialect,
    )
    parts = [[_compact(cells) for cells in chunk.to_numpy().T[:width]] for chunk in chunks]
    by_column = zip(*parts, strict=True)
    whole = parts[0] if len(parts) == 1 else [union_categoricals(list(own)) for own in by_column]
    frame = pd.DataFrame(dict(enumerate(whole)))
    return Table(frame, names, np.asarray(lines), semicolons=sep == ";", notes=header.notes)


def _compact(cells: Any) -> pd.Categorical:
    """A byte for each cell, in the place of a text."""
    positions, texts = pd.factorize(cells)
    return pd.Categorical.from_codes(positions, pd.Index(texts, dtype=object), validate=False)


def _has_row_names(header: Header, top: Rows) -> bool:
    """R's write.table starts each row with its number, and has no name for that column."""
    rows = [row for row in top[header.first_row : HEAD] if row]
    one_more = all(len(row) == len(header.names) + 1 for row in rows)
    numbered = len({row[0] for row in rows if row[0].isdecimal()}) == len(rows) > 1
    has_id = re.search(r"(^|[ _.])(id|no|nr)$", header.names[0], re.IGNORECASE)
    return one_more and numbered and not has_id and any(row[-1] for row in rows)


def _in_fixed_places(file: TextIO, path: Path, options: FileOptions) -> Table:
    spans = _spans(options.positions)
    _head(file, path, options)
    above = options.header or 0
    if options.header is None:
        _start_of_text(file)
        control = (_END_OF_WINSTEPS_CONTROL.match(line) for line in islice(file, 2_000))
        above = next((k for k, end in enumerate(control, start=1) if end), 0)
    _check_length(path, above, sum(end - start for start, end in spans.values()), options.long)
    _start_of_text(file)
    for _ in islice(file, above):
        pass
    frame = pd.read_fwf(
        file,
        colspecs=list(spans.values()),
        names=list(spans),
        delimiter="\n",  # nothing else is stripped: a space in a string of answers is a blank
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
    ).fillna("")
    for name, (start, end) in spans.items():
        longest = frame[name].str.len().max()
        if not longest >= (end - start if end - start > 1 and _is_packed(frame[name]) else 1):
            raise ValueError(f"No line of {path.name} reaches the end of {name!r}, at place {end}.")
        frame[name] = frame[name].str.ljust(end - start)  # editors drop spaces at a line's end
    notes = [f"Skipped the first {above:,} lines."] if above else []
    return Table(frame, list(spans), np.arange(len(frame)) + above + 1, notes=notes)


def _is_packed(column: pd.Series) -> bool:
    """Do most cells fill the same places, as strings of answers do and names do not?"""
    lengths = column.str.len()
    return bool((lengths == lengths.max()).mean() > 0.5 and column.nunique() > 25)


def _spans(positions: Any) -> dict[str, tuple[int, int]]:
    """The `positions` argument as Python's slices."""
    spans = {}
    for name, places in positions.items() if isinstance(positions, Mapping) else ():
        ends = as_list(places)
        if len(ends) in (1, 2) and all(is_whole(end, 1) for end in ends) and ends[0] <= ends[-1]:
            spans[tidy(name)] = (ends[0] - 1, ends[-1])
    if not spans or len(spans) != len(positions):
        raise ValueError(
            "positions= gives each column's place, or its first and last, counted from 1: "
            "positions={'group': 6, 'q': (8, 27)}."
        )
    return spans
