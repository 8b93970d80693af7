"""Files that hold a finished table: SPSS, Stata, R and Parquet."""

import glob
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from difkit.basics.cells import fold
from difkit.basics.limits import check_shape
from difkit.basics.words import listed
from difkit.reading.header import TOP, FileOptions
from difkit.reading.needs import Need
from difkit.reading.table import Table


def load_labelled(path: Path, options: FileOptions) -> Table:
    """An SPSS or Stata file. The codes that it declares missing stay, and the table lists them."""
    import pyreadstat

    reader: Any = pyreadstat.read_dta if path.suffix.lower() == ".dta" else pyreadstat.read_sav
    settings = {"encoding": options.encoding, "user_missing": True}
    notes = []
    try:
        _, about = reader(path, metadataonly=True, **settings)
        check_shape(about.number_rows or 0, about.number_columns, options.long)
        options.preview(about.column_names, [])
        if (about.number_rows or 0) > 10 * TOP:
            top, _ = reader(path, row_limit=TOP, disable_datetime_conversion=True, **settings)
            options.preview(about.column_names, top.to_numpy().tolist())
        try:
            frame, about = reader(path, **settings)
        except OverflowError, ValueError:
            frame, about = reader(path, disable_datetime_conversion=True, **settings)
            notes.append("The file holds an impossible date, so its dates were read as numbers.")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise ValueError(
            f"{path.name} is not a readable {path.suffix} file ({error}). Save it again or, if "
            "its letters are the trouble, name their encoding=, such as 'cp1252'."
        ) from error

    value_labels = dict(about.variable_value_labels)
    declared = {}
    for name, ranges in about.missing_ranges.items():  # SPSS
        declared[name] = _within(frame[name], [(ends["lo"], ends["hi"]) for ends in ranges])
    for name, letters in about.missing_user_values.items():  # Stata, whose .a arrives as "a"
        dotted = {letter: f".{letter}" for letter in letters}
        frame[name] = frame[name].replace(dotted)
        declared[name] = set(dotted.values())
        own = value_labels.get(name, {})
        value_labels[name] = {dotted.get(code, code): label for code, label in own.items()}
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    return Table.of(frame, labels=labels, value_labels=value_labels, declared=declared, notes=notes)


def _within(column: pd.Series, ranges: list[Any]) -> set[str]:
    """The column's folded values that lie in one of the (lowest, highest) ranges."""
    values = column.dropna().unique().tolist()
    return {fold(value) for value in values if any(low <= value <= high for low, high in ranges)}


def load_r(path: Path, options: FileOptions) -> Table:
    """An .rds file, or the data frame or matrix in an .rda file that `sheet` names."""
    rdata = _extra("rdata", path)
    try:
        with warnings.catch_warnings(action="ignore"):  # of R classes that are read as their base
            parsed = rdata.parser.parse_file(path, extension=path.suffix.lower())
            constructors = {
                **rdata.conversion.DEFAULT_CLASS_MAP,
                "haven_labelled": _Labelled,
                "data.frame": partial(_r_table, rdata.conversion.DEFAULT_CLASS_MAP["data.frame"]),
            }
            content = rdata.conversion.convert(
                parsed, constructors, default_encoding=options.encoding or "utf-8"
            )
    except Exception as error:  # the parser has no error class of its own
        raise ValueError(
            f"{path.name} is not a readable R data file ({error}). Save it again with saveRDS()."
        ) from error

    objects = content if isinstance(content, dict) else {path.stem: content}
    tables = {str(name): table for name in objects if (table := _as_table(objects[name]))}
    if not tables:
        raise ValueError(f"{path.name} holds no data frame or matrix.")
    chosen = [name for name in tables if options.sheet in (None, name)]
    if len(chosen) != 1:
        largest = max(tables, key=lambda name: tables[name].frame.size)
        message = f"Say which object holds the answers with sheet=: {listed(tables)}."
        raise Need(message, sheet=largest) if chosen else ValueError(message)
    check_shape(*tables[chosen[0]].frame.shape, options.long)
    return tables[chosen[0]]


@dataclass
class _Labelled:
    """A column that R's haven package brought from SPSS or Stata."""

    values: Any
    about: Mapping[str, Any]


def _r_table(make_frame: Callable[..., pd.DataFrame], columns: Any, about: Any) -> Table:
    labelled = {name: columns[name] for name in columns if isinstance(columns[name], _Labelled)}
    table = Table.of(make_frame(columns | {n: c.values for n, c in labelled.items()}, about))
    for name, column in labelled.items():
        if (labels := column.about.get("labels")) is not None:
            words = labels.coords[labels.dims[0]].values.tolist()
            table.value_labels[name] = dict(zip(labels.values.tolist(), words, strict=True))
        ranges = [(code, code) for code in column.about.get("na_values", ())]
        ranges += [column.about["na_range"]] if "na_range" in column.about else []
        table.declared[name] = _within(table[name], ranges)
    return table


def _as_table(value: Any) -> Table | None:
    """A data frame or a matrix, whose columns R calls V1, V2, ... if they have no names."""
    if isinstance(value, Table):
        return value
    if getattr(value, "ndim", 0) != 2:
        return None
    if isinstance(value, np.ndarray):
        names = [f"V{k + 1}" for k in range(value.shape[1])]
        return Table.of(pd.DataFrame(value, columns=names))
    return Table.of(value.to_pandas())


def load_parquet(path: Path, options: FileOptions) -> Table:
    duckdb = _extra("duckdb", path)
    try:
        with duckdb.connect() as connection:
            # DuckDB takes a path as a pattern, so a star or bracket in it is escaped.
            relation = connection.read_parquet(glob.escape(str(path)), hive_partitioning=False)
            n_rows, n_columns = relation.shape
            check_shape(n_rows, n_columns, options.long)
            options.preview(relation.columns, relation.limit(TOP).fetchall())
            frame = relation.df()
    except duckdb.Error as error:
        raise ValueError(f"{path.name} is not a readable Parquet file. Save it again.") from error
    pandas_index = [name for name in frame.columns if name.startswith("__index_level_")]
    return Table.of(frame, no_items=pandas_index)


def _extra(library: str, path: Path) -> Any:
    try:
        return import_module(library)
    except ModuleNotFoundError as error:
        raise ValueError(
            f"Reading {path.suffix} files needs {library}. In the difkit folder, run "
            'pip install ".[formats]".'
        ) from error
