"""Item properties, such as an item's format or its length, as columns of numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from difkit.basics.arrays import Flags
from difkit.basics.words import counted

type Properties = pd.DataFrame | Mapping[str, Any] | None
SPARE_ITEMS = 3  # beyond one for each property: the mean takes one, and an SD needs two


def property_table(properties: Properties, items: Sequence[str], studied: Flags) -> pd.DataFrame:
    """A row per item. A property of words becomes a 0/1 column for each level after its first.

    >>> form = {"form": ["open", "choice", "choice", "open"]}
    >>> property_table(form, "abcd", np.ones(4, bool)).to_dict("list")
    {'form: open': [1.0, 0.0, 0.0, 1.0]}
    """
    if not isinstance(properties, pd.DataFrame | Mapping | None):
        raise ValueError(
            "properties= takes a DataFrame indexed by item, or {name: a value for each item}."
        )
    columns = [pd.DataFrame(index=list(items))]
    for name, given in {}.items() if properties is None else properties.items():
        values = _by_item(str(name), given, items)
        if values[studied].nunique() < 2:
            raise ValueError(
                f"The property {name!r} is the same for all studied items, so it can explain no "
                "difference between them. Leave it out."
            )
        if pd.api.types.is_numeric_dtype(values):
            columns.append(values.to_frame(str(name)))
        else:
            levels = values.astype("category").cat.remove_unused_categories()
            columns.append(pd.get_dummies(levels, str(name), ": ", drop_first=True))
    table = pd.concat(columns, axis=1).astype(float)
    _require_separable(table[studied])
    return table


def _by_item(name: str, given: Any, items: Sequence[str]) -> pd.Series:
    if np.ndim(given) == 0 and not isinstance(given, Mapping):
        raise ValueError(f"The property {name!r} needs a value for each item, not {given!r}.")
    values = pd.Series(given)
    if isinstance(values.index, pd.RangeIndex):
        if len(values) != len(items):
            raise ValueError(
                f"The property {name!r} has {counted(len(values), 'value')} for {len(items)} "
                "items. Give one for each item, in test order or by name."
            )
        values = values.set_axis(list(items))
    values = values.rename(index=str)
    if values.index.has_duplicates:
        twice = values.index[values.index.duplicated()][0]
        raise ValueError(f"The property {name!r} lists item {twice!r} twice. Keep one row.")
    values = values.reindex(list(items)).infer_objects()
    if (lacking := values.isna() | values.isin([np.inf, -np.inf])).any():
        raise ValueError(
            f"The property {name!r} has no value for item {lacking.idxmax()!r}. Give it one, or "
            "leave the item out with data.select(items=...)."
        )
    return values


def _require_separable(table: pd.DataFrame) -> None:
    n_items, n_columns = table.shape
    if n_columns and n_items < n_columns + SPARE_ITEMS:
        raise ValueError(
            f"The properties make {counted(n_columns, 'column')}, which takes at least "
            f"{n_columns + SPARE_ITEMS} studied items, and there are {n_items}. Use fewer "
            "properties, or fewer levels."
        )
    centred = table.to_numpy() - table.to_numpy().mean(axis=0)
    centred /= np.maximum(np.ptp(centred, axis=0), np.finfo(float).tiny)
    for k, name in enumerate(table.columns):
        if np.linalg.matrix_rank(centred[:, : k + 1], tol=1e-8) <= k:
            raise ValueError(
                f"Among the studied items, the property {name!r} is constant or follows from "
                "those before it. Leave it out."
            )
