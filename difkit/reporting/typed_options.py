"""The arguments of `read` and `report` as typed text, for the command line and the upload form.

It imports nothing heavy, so that `difkit --help` answers at once.
"""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


def one(text: str) -> Any:
    """A name as it is typed, or in quotes as an error message writes it."""
    return _literal(text) if text.startswith(("'", '"')) else text


def several(text: str) -> Any:
    """Values between commas, or a Python list or dict as an error message writes it.

    >>> several("q1, q2"), several("{'age': 999, '*': [8, 9]}")
    (['q1', 'q2'], {'age': 999, '*': [8, 9]})
    """
    if text.startswith(("[", "{", "('", "'", '"')):
        return _literal(text)
    return [part.strip() for part in text.split(",") if part.strip()]


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (SyntaxError, TypeError, ValueError) as error:
        raise ValueError("check its quotes and brackets") from error


def _separator(text: str) -> Any:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text.lower()) or one(text)


def _key(text: str) -> Any:
    is_file = text.lower().endswith((".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".sav", ".dta"))
    return text if is_file else several(text)


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise ValueError("give a whole number")
    return int(text)


@dataclass(frozen=True)
class Option:
    """What an argument means, how its text is read, and its choices if it has a fixed few."""

    meaning: str
    parse: Callable[[str], Any] = one
    choices: Sequence[str] = ()

    @property
    def takes_several(self) -> bool:
        return self.parse in (several, _key)


FILE = {
    "encoding": Option("if not UTF-8: cp1252 for Western Windows, utf-16 for 'Unicode Text'"),
    "sep": Option("the character between cells, or the word tab", _separator),
    "header": Option("the line with the column names, counted from 1", _whole),
    "sheet": Option("the name of the Excel sheet"),
}
READ = {
    "group": Option("the column of the groups to compare"),
    "reference": Option("the group that the others are compared with; by default the largest"),
    "items": Option("names, or a pattern such as q*; by default all other columns", several),
    "ignore": Option("columns that are not items, such as an ID", several),
    "weights": Option("the column of sampling weights"),
    "cluster": Option("the column of schools, clinics or the like"),
    "missing": Option("codes for no answer: 8, 9 or {'age': 999, '*': 9}", several),
    "key": Option("the right answers in item order, or a file of item and answer", _key),
    "blank": Option("what an empty cell means", choices=("wrong", "missing")),
    "scale": Option("the answers from lowest to highest: never, sometimes, often", several),
    "reverse": Option("items whose scores are to be turned round", several),
    "groups": Option("the groups to keep, or names for them: {1: 'male', 2: 'female'}", several),
    "covariates": Option("columns that describe people; the tests do not use them", several),
    "long": Option("with a row per answer, its three columns: person, item, answer", several),
    "decimal": Option("the decimal mark", choices=(".", ",")),
    **FILE,
}
ANALYSIS = {
    "anchors": Option("items that you trust to have no DIF; by default they are selected", several),
    "model": Option("by default the data decide", choices=("rasch", "1pl", "2pl", "3pl", "graded")),
    "options": Option("the number of answer options, for the guessing prior; by default 4", _whole),
    "adjust": Option(
        "the adjustment for many tests; by default bh", choices=("bh", "holm", "bonferroni", "none")
    ),
    "alpha": Option("the significance level; by default 0.05", float),
}


def parse(typed: Mapping[str, str | None], options: Mapping[str, Option]) -> dict[str, Any]:
    """The keyword arguments for those of `options` that were filled in.

    >>> parse({"sep": "tab", "header": "3", "sheet": "", "group": "sex"}, FILE)
    {'sep': '\\t', 'header': 3}
    """
    arguments = {}
    for name, option in options.items():
        text = typed.get(name) or ""
        if name != "sep" or text.strip():  # a separator may be a tab or a space
            text = text.strip()
        if text:
            try:
                arguments[name] = option.parse(text)
            except ValueError as error:
                raise ValueError(f"{name} cannot be {text[:60]!r}: {error}.") from error
    return arguments
