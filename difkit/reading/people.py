"""The columns that describe people: group, covariates, weights and clusters."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from difkit.basics.arrays import Floats, Ints
from difkit.basics.words import listed
from difkit.reading.cells import (
    EMPTY_WORDS,
    as_list,
    distinct,
    fold,
    natural_order,
    number,
    tidy,
)
from difkit.reading.limits import LIMITS, check_limit
from difkit.reading.missing import MissingCodes
from difkit.reading.table import Table

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+")


def categories(
    column: pd.Series, names: Mapping[str, str] | None = None, notes: list[str] | None = None
) -> tuple[Ints, list[str]]:
    """Each cell's position among the column's values (-1 if empty), and those in name order.

    Spellings that differ in case, spaces or a final stop are one value, spelled the commonest way.
    `names` gives other names to folded values.
    """
    positions, values = distinct(column)
    texts = [tidy(value) for value in values]
    if names:
        texts = [names.get(text.casefold(), text) for text in texts]
    spellings: dict[str, dict[str, int]] = {}
    for text, count in zip(texts, np.bincount(positions + 1)[1:].tolist(), strict=True):
        uses = spellings.setdefault(_spelling(text), {})
        uses[text] = uses.get(text, 0) + count
    spellings.pop("", None)
    labels = [max(sorted(uses), key=uses.__getitem__) for uses in spellings.values()]
    labels.sort(key=natural_order)
    mixed = [" = ".join(sorted(uses)) for uses in spellings.values() if len(uses) > 1]
    if mixed and notes is not None:
        notes.append(f"Took spellings to be the same: {listed(sorted(mixed))}.")
    place = {_spelling(label): k for k, label in enumerate(labels)}
    return np.array([*(place.get(_spelling(text), -1) for text in texts), -1])[positions], labels


def _spelling(text: str) -> str:
    return text.casefold().rstrip(".")


def _numbers_in(labels: Collection[str]) -> Floats:
    return np.array([number(label) for label in labels], dtype=float)


def _without(positions: Ints, labels: list[str], codes: Collection[str]) -> Ints:
    kept = [-1 if label.casefold() in codes else k for k, label in enumerate(labels)]
    return np.array([*kept, -1])[positions]


def _value_labels(table: Table, name: str) -> dict[str, str]:
    return {fold(code): tidy(label) for code, label in table.value_labels.get(name, {}).items()}


def group_names(table: Table, name: str, groups: Any) -> dict[str, str]:
    """The names that the file's value labels and a `groups` mapping give to folded values."""
    names = _value_labels(table, name)
    if isinstance(groups, Mapping):
        given = {fold(value): tidy(label) for value, label in groups.items()}
        names = {code: given.get(fold(label), label) for code, label in names.items()} | given
    return names


def read_groups(
    table: Table, name: str, groups: Any, missing: MissingCodes, notes: list[str]
) -> tuple[Ints, list[str]]:
    """Each person's position among the groups, or -1, and the groups in name order."""
    where, column = f"The group column {name!r}", table[name]
    if groups is None and (n_values := column.nunique()) > 10 * LIMITS["groups"]:
        check_limit("groups", n_values, where)  # no merging of spellings would save it
    names = group_names(table, name, groups)
    positions, labels = categories(column, names, notes)
    folded = {label.casefold() for label in labels}
    if groups is not None:
        given = list(groups.values()) if isinstance(groups, Mapping) else as_list(groups)
        wanted = {fold(names.get(fold(group), group)) for group in given}
        if absent := sorted(wanted - folded):
            raise ValueError(f"groups= names {absent[0]!r}, but {name!r} has {listed(labels)}.")
        if others := [label for label in labels if label.casefold() not in wanted]:
            notes.append(f"Not among groups=, so counted as no group: {listed(others)}.")
        check_limit("groups", len(wanted), where)
        return _without(positions, labels, folded - wanted), labels

    check_limit("groups", len(labels), where)
    codes = _category_codes(name, labels, names, missing)
    # Beside EU and AS, NA is North America or Namibia. Beside female and male, it may be nothing.
    abbreviated = len(labels) > 1 and all(re.fullmatch("[A-Z]{2,5}", label) for label in labels)
    for label in labels:
        if label.casefold() in EMPTY_WORDS - codes and name not in missing.by_column:
            if label != "NA" or not abbreviated:
                row = table.row((positions == labels.index(label)).argmax())
                raise ValueError(
                    f"{where} holds {label!r} ({row}). If that means 'not known', pass "
                    f"missing={label!r}. If it is a group, list all the groups with groups=[...]."
                )
            notes.append("Took NA to be a group's name. If it means 'not known': missing='NA'.")
    return _without(positions, labels, codes), labels


def lone_rows(table: Table, membership: Ints, labels: list[str]) -> str:
    """A hint on rows that form a group of one, as a second header or a row of totals does."""
    sizes = np.bincount(membership + 1, minlength=len(labels) + 1)[1:]
    lone = [table.row((membership == g).argmax()) for g in np.flatnonzero(sizes == 1)]
    groups = [label for label, size in zip(labels, sizes, strict=True) if size > 1]
    if not lone or len(groups) < 2:
        return ""
    keep = groups if len(groups) <= 8 else "[...]"
    return (
        f"But first look at {listed(lone, 3)}, alone in its group. If that is a second header or "
        f"a row of totals, and not a person, leave it out with groups={keep}."
    )


def _category_codes(
    name: str, labels: list[str], names: Mapping[str, str], missing: MissingCodes
) -> frozenset[str]:
    """The folded labels that mean "not known". A label from `names` is judged by its number."""
    behind = {label: code for code, label in names.items()}
    numbers = _numbers_in([behind.get(label, label) for label in labels])
    codes = missing.of_trait(name, numbers, categorical=True)
    return codes.union(fold(names[code]) for code in codes if code in names)


def read_clusters(table: Table, name: str, missing: MissingCodes) -> Ints:
    positions, labels = categories(table[name])
    # Schools are numbered at will, so no number is suspect unless it was declared.
    declared = {code for code in missing.general if number(code) is None or code.startswith("-")}
    return _without(positions, labels, missing.by_column.get(name, EMPTY_WORDS | declared))


def read_weights(table: Table, name: str, missing: MissingCodes, decimal: str | None) -> Floats:
    weights = _numeric(table, name, missing, decimal, required=True)
    assert weights is not None
    if (negative := weights < 0).any():
        raise ValueError(
            f"The weight {name!r} is {weights[negative][0]:g} in {table.row(negative.argmax())}. "
            "Weights must be zero or more."
        )
    return weights


def read_covariate(
    table: Table, name: str, missing: MissingCodes, decimal: str | None, notes: list[str]
) -> Any:
    """An array of numbers, or a Categorical."""
    column, names = table[name], _value_labels(table, name)
    if isinstance(column.dtype, pd.CategoricalDtype) and table.lines is None:
        codes = missing.of_trait(name, np.empty(0)) | {""}  # the user has chosen the categories
        return pd.Categorical(column).remove_categories(
            [level for level in column.dtype.categories if fold(level) in codes]
        )
    labelled = bool(names) and set(map(fold, column.dropna().unique())) <= {*names}
    numbers = None if labelled else _numeric(table, name, missing, decimal, required=False)
    if numbers is not None:
        return numbers
    positions, labels = categories(column, names, notes)
    codes = _category_codes(name, labels, names, missing)
    if name not in missing.by_column:
        codes |= EMPTY_WORDS
    return pd.Categorical.from_codes(_without(positions, labels, codes), pd.Index(labels))


def _numeric(
    table: Table, name: str, missing: MissingCodes, decimal: str | None, required: bool
) -> Floats | None:
    """The column as numbers with NaN for none, or None if it is a column of words."""
    column = table[name]
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
    else:
        positions, values = distinct(column)
        empty = EMPTY_WORDS | {code for code in missing.of_item(name) if number(code) is None}
        texts = [str(value).strip().replace("\u2212", "-").casefold() for value in values]
        texts = ["" if text in empty else text for text in texts]
        parsed = _numbers_in(_with_decimal_points(texts, name, decimal, table.semicolons))
        is_word = np.append(np.isnan(parsed) & np.array(texts, dtype=bool), False)[positions]
        numbers = np.append(parsed, np.nan)[positions]
        if is_word.any():
            # "1", "2", "3+" are categories. Many numbers and a word are numbers with a slip.
            if not required and np.isfinite(parsed).sum() <= 10:
                return None
            first = is_word.argmax()
            raise ValueError(
                f"{name!r} should hold numbers, but {table.row(first)} has "
                f"{tidy(column.iloc[first])!r}. Correct it, or declare it with missing=."
            )
    if (infinite := np.isinf(numbers)).any():
        raise ValueError(f"{name!r} is infinite in {table.row(infinite.argmax())}. Correct it.")
    codes = missing.of_trait(name, numbers)
    numbers[np.isin(numbers, _numbers_in(codes))] = np.nan
    return numbers


def _with_decimal_points(
    texts: list[str], name: str, decimal: str | None, semicolons: bool
) -> list[str]:
    """Numbers as Python reads them. 1,234 is ambiguous, and so is 1.234 among semicolons."""
    if decimal is None:
        commas = [text for text in texts if "," in text and re.fullmatch(r"[\d.,e+-]+", text)]
        points = [text for text in texts if "." in text and re.fullmatch(r"[\d.,e+-]+", text)]
        marked = commas or (points if semicolons else [])
        if not marked:
            return texts
        if (commas and points) or all(map(_THOUSANDS.fullmatch, marked)):
            raise ValueError(
                f"In {name!r}, the mark in {max(marked, key=len)!r} may stand for decimals or "
                "thousands. Name the decimal mark: decimal=',' or decimal='.'."
            )
        decimal = "," if commas else "."
    thousands = re.compile(rf"(?<=\d)[\s{',' if decimal == '.' else '.'}](?=\d{{3}}(?!\d))")
    return [thousands.sub("", text).replace(decimal, ".") for text in texts]
