"""From a path, an open file or a DataFrame to a `Table`, by the loader of its format."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from os import PathLike
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd

from difkit.basics.limits import check_limit, check_shape
from difkit.reading.data_files import load_labelled, load_parquet, load_r
from difkit.reading.header import FileOptions
from difkit.reading.table import Table
from difkit.reading.text_files import load_text
from difkit.reading.workbooks import load_workbook


class Format(NamedTuple):
    name: str
    load: Callable[[Path, FileOptions], Table]
    options: tuple[str, ...]  # those that it obeys


FILE_ARGUMENTS = ("sep", "encoding", "header", "sheet", "names", "positions")
TEXT = Format("a text file", load_text, ("sep", "encoding", "header", "names"))
FIXED_WIDTH = Format("a file read by positions=", load_text, ("encoding", "header", "positions"))
EXCEL = Format("an Excel file", load_workbook, ("header", "sheet", "names"))
LABELLED = Format("an SPSS or Stata file", load_labelled, ("encoding",))
R_DATA = Format("an R file", load_r, ("encoding", "sheet"))
FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".dat"], TEXT),
    **dict.fromkeys([".xlsx", ".xlsm"], EXCEL),
    **dict.fromkeys([".sav", ".zsav", ".dta"], LABELLED),
    **dict.fromkeys([".rds", ".rda", ".rdata"], R_DATA),
    ".parquet": Format("a Parquet file", load_parquet, ()),
}
CANNOT_OPEN = (".xls", ".xlsb", ".ods", ".numbers", ".sas7bdat", ".zip", ".gz")


def load(source: object, options: FileOptions) -> Table:
    if isinstance(source, pd.DataFrame):
        check_shape(*source.shape, options.long)
        return Table.of(source, notes=_without_effect(options, "a DataFrame", ()))
    with _on_disk(source) as path:
        check_limit("bytes", path.stat().st_size, path.name)
        suffix = path.suffix.lower()
        if suffix in CANNOT_OPEN:
            raise ValueError(
                f"read cannot open {suffix} files. Save {path.name} as .csv, .xlsx, .sav or .dta, "
                "or load it with pandas and pass the DataFrame."
            )
        kind = FORMATS.get(suffix, TEXT)
        if kind is TEXT and options.positions is not None:
            kind = FIXED_WIDTH
        table = kind.load(path, options)
    table.notes += _without_effect(options, kind.name, kind.options)
    return table


def _without_effect(options: FileOptions, source: str, obeyed: tuple[str, ...]) -> list[str]:
    given = [name for name in FILE_ARGUMENTS if getattr(options, name) is not None]
    return [f"{name}= has no effect on {source}." for name in given if name not in obeyed]


@contextmanager
def _on_disk(source: Any) -> Iterator[Path]:
    """The loaders need a path, so an open file is on disk for as long as it takes to read it."""
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        if not path.is_file():
            raise FileNotFoundError(
                f"There is no file {str(source)!r}. The folder is {Path.cwd()}."
            )
        yield path
    elif isinstance(source, BufferedIOBase):
        with TemporaryDirectory(prefix="difkit-") as folder:
            path = Path(folder, Path(str(getattr(source, "name", "data.csv"))).name)
            source.seek(0)
            with path.open("wb") as copy:
                copyfileobj(source, copy)
            yield path
    else:
        raise TypeError(
            "read takes a file's path, a file opened in binary mode or a pandas DataFrame, not "
            f"{type(source).__name__}. Wrap an array in pd.DataFrame(array)."
        )
