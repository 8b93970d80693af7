"""Strings of answers, such as 0110101 or CCDAB, in which each character is an item."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from difkit.basics.arguments import check_whole
from difkit.basics.cells import as_list
from difkit.basics.limits import check_limit, check_shape
from difkit.reading.table import Table


def split_strings(table: Table, split: Any) -> Table:
    """Put the items q1, q2, ... in the place of each column q that `split` names."""
    widths = dict(split) if isinstance(split, Mapping) else dict.fromkeys(as_list(split), 1)
    by_column: dict[str, int] = {}
    for wanted, width in widths.items():
        check_whole(f"The width in split=, {wanted}", width, 1)
        by_column |= dict.fromkeys(table.find(wanted, "split"), width)

    names: list[str] = []
    columns: list[Any] = []
    for k, name in enumerate(table.names):
        parts = _parts(table, name, by_column[name]) if name in by_column else {}
        names += parts or [name]
        columns += parts.values() or [table.frame.iloc[:, k].array]
    frame = pd.DataFrame(dict(enumerate(columns)), index=table.frame.index)
    return replace(table, frame=frame, names=names)


def _parts(table: Table, name: str, width: int) -> dict[str, Any]:
    cells = table[name].astype(object).fillna("").tolist()
    if not all(isinstance(cell, str) for cell in cells):
        raise ValueError(
            f"{name!r} holds numbers, which have lost any zeros at their start. Store it as text."
        )
    lengths = np.array([len(cell) for cell in cells])
    usual = int(np.bincount(lengths[lengths > 0], minlength=1).argmax())
    if not usual or usual % width:
        raise ValueError(f"{name!r} has {usual} characters, so it has no items of {width} each.")
    if (odd := (lengths > 0) & (lengths != usual)).any():
        raise ValueError(
            f"{name!r} has {lengths[odd][0]} characters in {table.row(odd.argmax())}, and {usual} "
            "in most rows, so its answers cannot be matched to items. Mend it or, if spaces stand "
            "for blanks, read the file by positions=."
        )
    n_items = usual // width
    check_limit("items", n_items, repr(name))
    check_shape(len(cells), n_items)
    answers = np.array(cells, dtype=f"U{usual}").view(f"U{width}").reshape(-1, n_items)
    return {f"{name}{j + 1}": pd.Categorical(answers[:, j]) for j in range(n_items)}
