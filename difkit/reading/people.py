"""The columns that describe people: group, covariates, weights and clusters."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from difkit.arrays import Floats, Ints
from difkit.reading.cells import (
    EMPTY_WORDS,
    as_list,
    distinct,
    fold,
    looks_like_missing_code,
    natural_order,
    number,
    tidy,
)
from difkit.reading.limits import LIMITS, check_limit
from difkit.reading.table import Table
from difkit.words import listed


@dataclass(frozen=True)
class MissingCodes:
    """The `missing` argument, with the codes folded."""

    general: frozenset[str]
    by_column: Mapping[str, frozenset[str]]

    @classmethod
    def of(cls, missing: Any, table: Table) -> "MissingCodes":
        given = dict(missing) if isinstance(missing, Mapping) else {"*": missing}
        codes = {name: frozenset(map(fold, as_list(value))) for name, value in given.items()}
        general = codes.pop("*", frozenset())
        return cls(general, {own: codes[n] for n in codes for own in table.find(n, "missing")})

    def of_item(self, name: str) -> frozenset[str]:
        return self.by_column.get(name, self.general)

    def of_trait(self, name: str, numbers: Floats, remedy: str) -> frozenset[str]:
        """The codes of a column that describes people, given the numbers in it.

        `missing=9` must not remove the nine-year-olds or the ninth school, so a number counts
        only where it lies far from the column's other values.
        """
        if name in self.by_column:
            return self.by_column[name]
        strays = _far_from_the_rest(numbers, self.general)
        if undeclared := [code for code in strays if code not in self.general]:
            code = undeclared[0]
            raise ValueError(
                f"{name!r} holds {code}, far from its other values. If that means 'not known', "
                f"pass missing={{{name!r}: {code}}}. If it is a real value, pass {remedy}."
            )
        return frozenset(strays).union(code for code in self.general if number(code) is None)


def _far_from_the_rest(numbers: Floats, declared: Collection[str]) -> list[str]:
    values = np.unique(numbers[np.isfinite(numbers)])
    ends = dict.fromkeys([*values[:4].tolist(), *values[-4:].tolist()])
    codes = [v for v in ends if looks_like_missing_code(v) or tidy(v) in declared]
    rest = values[~np.isin(values, codes)]
    if len(rest) < 2:
        return []
    low, high, step = rest[0], rest[-1], np.diff(rest).max()
    strays = []
    for code in codes:
        gap = max(low - code, code - high)
        # Counts and ages do not go below zero, so there any negative code stands out.
        if (
            gap > max(high - low, 3 * step)
            or (code < 0 <= low and (low > 0 or code < -1))
            or (tidy(code) in declared and (code < 0 <= low or (gap > step and abs(code) > 9)))
        ):
            strays.append(tidy(code))
    return strays


def categories(
    column: pd.Series, names: Mapping[str, str] | None = None, notes: list[str] | None = None
) -> tuple[Ints, list[str]]:
    """Each cell's position among the column's values (-1 if empty), and those in name order.

    Spellings that differ in case or spaces are one value, under the commonest of them.
    `names` gives other names to folded values.
    """
    positions, values = distinct(column)
    texts = [tidy(value) for value in values]
    if names:
        texts = [names.get(text.casefold(), text) for text in texts]
    spellings: dict[str, dict[str, int]] = {}
    for text, count in zip(texts, np.bincount(positions + 1)[1:].tolist(), strict=True):
        uses = spellings.setdefault(text.casefold(), {})
        uses[text] = uses.get(text, 0) + count
    spellings.pop("", None)
    labels = [max(sorted(uses), key=uses.__getitem__) for uses in spellings.values()]
    labels.sort(key=natural_order)
    mixed = [" = ".join(sorted(uses)) for uses in spellings.values() if len(uses) > 1]
    if mixed and notes is not None:
        notes.append(f"Took spellings to be the same: {listed(sorted(mixed))}.")
    place = {label.casefold(): k for k, label in enumerate(labels)}
    return np.array([*(place.get(text.casefold(), -1) for text in texts), -1])[positions], labels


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
    remedy = "the groups to compare, with it among them: groups=[...]"
    numbers = _numbers_in([*labels, *(code for code in names if fold(names[code]) in folded)])
    codes = set(missing.of_trait(name, numbers, remedy))
    codes |= {fold(names[code]) for code in codes if code in names}
    # Beside EU and AS, NA is North America or Namibia. Beside female and male, it may be nothing.
    abbreviated = len(labels) > 1 and all(re.fullmatch("[A-Z]{2,5}", label) for label in labels)
    for label in labels:
        if label.casefold() in EMPTY_WORDS - codes and name not in missing.by_column:
            if label != "NA" or not abbreviated:
                raise ValueError(
                    f"{where} holds {label!r} ({table.row((positions == labels.index(label)).argmax())}). "
                    f"If that means 'not known', pass missing={label!r}. If it is a group, "
                    f"pass {remedy}."
                )
            notes.append("Took NA to be a group's name. If it means 'not known': missing='NA'.")
    return _without(positions, labels, codes), labels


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
    own_codes = missing.by_column.get(name)
    if isinstance(column.dtype, pd.CategoricalDtype) and table.lines is None:
        codes = missing.of_trait(name, np.empty(0), "")
        return pd.Categorical(column.where(~column.map(fold).isin(codes)))
    labelled = bool(names) and set(map(fold, column.dropna().unique())) <= {*names}
    numbers = None if labelled else _numeric(table, name, missing, decimal, required=False)
    if numbers is not None:
        return numbers
    positions, labels = categories(column, names, notes)
    if own_codes is None:
        own_codes = EMPTY_WORDS | missing.of_trait(
            name, _numbers_in(names), f"missing={{{name!r}: []}}"
        )
    codes = own_codes.union(fold(names[code]) for code in own_codes if code in names)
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
        texts = [text if text not in empty else "" for text in map(fold, values)]
        parsed = _numbers_in(_with_decimal_points(texts, name, decimal))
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
    codes = missing.of_trait(name, numbers, f"missing={{{name!r}: []}}")
    numbers[np.isin(numbers, _numbers_in(codes))] = np.nan
    return numbers


def _with_decimal_points(texts: list[str], name: str, decimal: str | None) -> list[str]:
    if decimal is None:
        commas = [text for text in texts if re.fullmatch(r"[+-]?[\d.,]*,[\de.+-]+", text)]
        if not commas:
            return texts
        if any("." in text for text in texts) or all(
            re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+", text) for text in commas
        ):
            raise ValueError(
                f"In {name!r}, the comma of {commas[0]!r} may mark decimals or thousands. "
                "Pass decimal=',' or decimal='.'."
            )
        decimal = ","
    thousands = re.compile(rf"(?<=\d){re.escape(',' if decimal == '.' else '.')}(?=\d{{3}}(?!\d))")
    plain = [thousands.sub("", text) for text in texts]
    return [text.replace(decimal, ".") for text in plain]
