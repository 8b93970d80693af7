"""The columns that describe people: group, covariates, weights and clusters."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from difkit.basics.arrays import Floats, Ints
from difkit.basics.cells import (
    EMPTY_WORDS,
    as_list,
    distinct,
    fold,
    number,
    per_cell,
    tidy,
)
from difkit.basics.limits import LIMITS, check_limit
from difkit.basics.words import listed
from difkit.reading.missing import MissingCodes
from difkit.reading.needs import Need, ToFillIn
from difkit.reading.table import Table
from difkit.responses.groups import categories

_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+")


def _numbers_in(labels: Collection[str]) -> Floats:
    return np.array([number(label) for label in labels], dtype=float)


def _without(positions: Ints, labels: list[str], codes: Collection[str]) -> Ints:
    kept = [-1 if label.casefold() in codes else k for k, label in enumerate(labels)]
    return per_cell(kept, positions, empty=-1)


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
    where, names = f"The group column {name!r}", group_names(table, name, groups)
    # A code that the file declares missing is a group only if groups= asks for it.
    asked = set(map(fold, as_list(groups)))
    column = table.without_declared(name, asked | {c for c in names if fold(names[c]) in asked})
    if groups is None and (n_values := column.nunique()) > 10 * LIMITS["groups"]:
        check_limit("groups", n_values, where)  # no merging of spellings would save it
    positions, labels = categories(column, names, notes)
    if groups is not None:
        given = list(groups.values()) if isinstance(groups, Mapping) else as_list(groups)
        wanted = [names.get(fold(group), group) for group in given]
        return keep_groups(positions, labels, wanted, name, notes), labels

    check_limit("groups", len(labels), where)
    codes = _category_codes(name, labels, names, missing)
    # Beside EU and AS, NA is North America or Namibia. Beside female and male, it may be nothing.
    abbreviated = len(labels) > 1 and all(re.fullmatch("[A-Z]{2,5}", label) for label in labels)
    for label in labels:
        if label.casefold() in EMPTY_WORDS - codes and name not in missing.by_column:
            if label != "NA" or not abbreviated:
                row = table.row((positions == labels.index(label)).argmax())
                raise Need(
                    f"{where} holds {label!r} ({row}). If that means 'not known', pass "
                    f"missing={label!r}. If it is a group, list all the groups with groups=[...].",
                    missing=missing.with_item_codes({name: [label.casefold()]}),
                )
            notes.append("Took NA to be a group's name. If it means 'not known': missing='NA'.")
    return _without(positions, labels, codes), labels


def keep_groups(
    positions: Ints, labels: list[str], groups: Collection[Any], name: str, notes: list[str]
) -> Ints:
    """Put -1 for everyone who is in none of `groups`. `name` is that of the group column."""
    present, wanted = {label.casefold() for label in labels}, set(map(fold, groups))
    if absent := sorted(wanted - present):
        raise ValueError(f"groups= names {absent[0]!r}, but {name!r} has {listed(labels)}.")
    if others := [label for label in labels if label.casefold() not in wanted]:
        notes.append(f"Not among groups=, so counted as no group: {listed(others)}.")
    check_limit("groups", len(wanted), f"The group column {name!r}")
    return _without(positions, labels, present - wanted)


def _category_codes(
    name: str, labels: list[str], names: Mapping[str, str], missing: MissingCodes
) -> frozenset[str]:
    """The folded labels that mean "not known". A label from `names` is judged by its number."""
    behind = {label: code for code, label in names.items()}
    numbers = _numbers_in([behind.get(label, label) for label in labels])
    codes = missing.of_trait(name, numbers, categorical=True)
    return codes.union(fold(names[code]) for code in codes if code in names)


def read_clusters(table: Table, name: str, missing: MissingCodes) -> Ints:
    positions, labels = categories(table.without_declared(name))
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
    column, names = table.without_declared(name), _value_labels(table, name)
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
    column = table.without_declared(name)
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
    else:
        positions, values = distinct(column)
        empty = EMPTY_WORDS | {code for code in missing.of_item(name) if number(code) is None}
        texts = [str(value).strip().replace("\u2212", "-").casefold() for value in values]
        texts = ["" if text in empty else text for text in texts]
        parsed = _numbers_in(_with_decimal_points(texts, name, decimal, table.semicolons))
        not_empty = np.array(texts, dtype=bool)
        is_word = per_cell(np.isnan(parsed) & not_empty, positions, empty=False)
        numbers = per_cell(parsed, positions, empty=np.nan)
        if is_word.any():
            # "1", "2", "3+" are categories. Many numbers and a word are numbers with a slip.
            if not required and np.isfinite(parsed).sum() <= 10:
                return None
            first = is_word.argmax()
            words = {texts[k] for k in np.unique(positions[is_word])}
            fix = {"missing": missing.with_column_codes(name, words)} if len(words) < 5 else {}
            raise Need(
                f"{name!r} should hold numbers, but {table.row(first)} has "
                f"{tidy(column.iloc[first])!r}. Correct it, or declare it with missing=.",
                **fix,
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
            raise Need(
                f"In {name!r}, the mark in {max(marked, key=len)!r} may stand for decimals or "
                "thousands. Name the decimal mark: decimal=',' or decimal='.'.",
                decimal=ToFillIn("," if semicolons else "."),
            )
        decimal = "," if commas else "."
    thousands = re.compile(rf"(?<=\d)[\s{',' if decimal == '.' else '.'}](?=\d{{3}}(?!\d))")
    return [thousands.sub("", text).replace(decimal, ".") for text in texts]
