"""`export`: tables as CSV or Excel files in which no name can turn into a formula."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from difkit.basics.saving import AnyPath, destination
from difkit.reporting.output import RESULT_COLUMNS, Output
from difkit.results import DIFResult

# Where lists are written with semicolons, a spreadsheet starts a new cell at each of those too.
FORMULA_START = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")


def export(tables: DIFResult | pd.DataFrame, path: AnyPath, *, overwrite: bool = False) -> Path:
    """Write a result, or any one table, to an .xlsx or .csv file.

    A workbook gets a result's tests, contrasts, effects and description, a sheet each, and keeps
    names as they are. A CSV file gets `.table`. It has no way to mark text, so a name that starts
    with =, +, - or @ gets an apostrophe in front.

    Arguments:
        tables: a method's result, or a DataFrame such as `result.contrasts`.
        path: the .xlsx or .csv file to write.
        overwrite: replace whatever is at `path`. By default a result replaces only an exported
            result, and a table only an exported table with the same columns.

    >>> import tempfile, difkit as dk
    >>> result = dk.wald(dk.datasets.verbal_aggression())
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     list(pd.read_excel(dk.export(result, f"{folder}/dif.xlsx"), sheet_name=None))
    ['tests', 'contrasts', 'effects', 'about']
    """
    if not isinstance(tables, DIFResult | pd.DataFrame):
        raise TypeError(
            f"export takes a method's result or a DataFrame, not {type(tables).__name__}. "
            "Pass one of its tables, such as anchors.table, fit.items or data.check.items."
        )
    table = tables.table if isinstance(tables, DIFResult) else tables
    header = _disarmed(table.head(0)).columns.tolist()
    columns = RESULT_COLUMNS if isinstance(tables, DIFResult) else header
    output = table_file(path, overwrite, columns)
    is_csv = output.path.suffix.lower() == ".csv"
    return output.write(as_csv(table) if is_csv else as_workbook(tables))


def table_file(path: AnyPath, overwrite: bool, columns: Sequence[str] = RESULT_COLUMNS) -> Output:
    """Check where a table is to go."""
    return Output(destination(path, ".xlsx", ".csv"), overwrite, columns)


def _disarmed(table: pd.DataFrame) -> pd.DataFrame:
    return _flat(table, lambda text: FORMULA_START.sub(r"\1'", text))


def as_csv(table: pd.DataFrame) -> bytes:
    # Without the byte-order mark, Excel garbles accented names.
    return _disarmed(table).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def as_workbook(tables: DIFResult | pd.DataFrame) -> bytes:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if isinstance(tables, DIFResult):
        about = pd.DataFrame({tables.method: tables.describe()})
        sheets = {"tests": tables.table, "contrasts": tables.contrasts, "effects": tables.effects}
        sheets["about"] = about
    else:
        sheets = {"table": tables}
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as writer:
        for name, table in sheets.items():
            legal = _flat(table, lambda text: ILLEGAL_CHARACTERS_RE.sub("\ufffd", text))
            legal.to_excel(writer, sheet_name=name, index=False, freeze_panes=(1, 0))
            for row in writer.sheets[name].iter_rows():
                for cell in row:
                    if cell.data_type in ("f", "e"):  # taken for a formula, or an error like #N/A
                        cell.data_type, cell.quotePrefix = "s", True
    return content.getvalue()


def _flat(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    """The table with its row labels as columns, and `change` made to every text in it."""
    only_numbered = table.index.name is None and isinstance(table.index, pd.RangeIndex)
    flat = table.reset_index(drop=only_numbered, allow_duplicates=True).astype(object)
    flat = flat.map(lambda cell: change(cell) if isinstance(cell, str) else cell)
    names = [" ".join(map(str, n)).strip() if isinstance(n, tuple) else str(n) for n in flat]
    return flat.set_axis([change(name) for name in names], axis="columns")
