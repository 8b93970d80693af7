"""The arguments of `read` and `report` as typed text, for the command line and the upload form.

It imports nothing heavy, so that `difkit --help` answers at once.
"""

import ast
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


def one(text: str) -> Any:
    """A name as it is typed, or in quotes or a list as an error message writes it."""
    return _literal(text) if text.startswith(("'", '"', "['", '["', "('")) else text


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


def _text(text: str) -> Any:
    """Text that `read` cuts up itself, such as a key, unless it is a Python list or dict."""
    return _literal(text) if text.startswith(("[", "{", "('", "'", '"')) else text


def rejoined(parts: Any, names: Collection[str]) -> Any:
    """Put together again what `several` cut at a comma inside one of the names.

    >>> rejoined(["Sad", "blue", "q2"], ["Sad, blue", "q2"])
    ['Sad, blue', 'q2']
    """
    if not isinstance(parts, list):
        return parts
    by_parts = {tuple(part.strip() for part in name.split(",")): name for name in names}
    joined, start = [], 0
    while start < len(parts):
        ends = (end for end in range(len(parts), start, -1) if tuple(parts[start:end]) in by_parts)
        end = next(ends, start + 1)
        joined.append(by_parts.get(tuple(parts[start:end]), parts[start]))
        start = end
    return joined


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
        return self.parse in (several, _text)


FILE = {
    "encoding": Option("if letters look wrong: cp1250 for Central Europe, cp1251 for Cyrillic"),
    "sep": Option("the character between cells, or the word tab or space", _separator),
    "header": Option("the line with the column names, counted from 1", _whole),
    "names": Option("for a file without a header, its columns: sex q1-q20", _text),
    "positions": Option("for columns in fixed places: {'sex': 6, 'q': (8, 27)}", _literal),
    "sheet": Option("the name of the Excel sheet, or of the data frame in an .rda file"),
}
READ = {
    "group": Option("the column of the groups to compare, or several to cross: ['age', 'sex']"),
    "reference": Option("the group that the others are compared with; by default the largest"),
    "items": Option("names, or a pattern such as q*; by default all other columns", several),
    "ignore": Option("columns that are not items, such as an ID", several),
    "weights": Option("the column of sampling weights"),
    "cluster": Option("the column of schools, clinics or the like"),
    "missing": Option("codes for no answer: 8, 9 or {'age': 999, '*': 9}", several),
    "key": Option("the right answers in item order, such as CCDCB, or a file of them", _text),
    "blank": Option("what an empty cell means", choices=("wrong", "missing")),
    "scale": Option("the answers from lowest to highest: never, sometimes, often", several),
    "reverse": Option("items whose scores are to be turned round", several),
    "groups": Option("the groups to keep, or names for them: {1: 'male', 2: 'female'}", several),
    "covariates": Option("columns that describe people; the tests do not use them", several),
    "long": Option("with a row per answer, its three columns: person, item, answer", several),
    "split": Option(
        "a column of strings such as 01101, in which each character is an item", several
    ),
    "skip": Option("lines that are not people, such as a row of totals", several),
    "decimal": Option("the decimal mark", choices=(".", ",")),
    **FILE,
}
ANALYSIS = {
    "anchors": Option("items that you trust to have no DIF; by default they are selected", several),
    "model": Option(
        "by default the data decide",
        choices=("rasch", "1pl", "2pl", "3pl", "graded", "gpcm", "pcm"),
    ),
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
