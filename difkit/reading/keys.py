"""The `key` argument, in the ways that people write one."""

import re
from collections.abc import Collection, Mapping, Sequence
from io import BufferedIOBase
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from difkit.basics.cells import EMPTY_WORDS, as_list, distinct, fold, tidy
from difkit.basics.words import listed
from difkit.reading.files import CANNOT_OPEN, FORMATS, load
from difkit.reading.header import FileOptions
from difkit.reading.table import Table

_BETWEEN_ANSWERS = re.compile(r"\s*[,;/|]\s*| or ")
_ITEM_COLUMN = re.compile(
    r"(item|question|variable|frage)\W?(name|id|no|nr|number)?\.?|q|name|no\.?"
)
_ANSWER_COLUMN = re.compile(r"(.+[ _])?(key|answers?|correct|right|solution|lösung)")

type Key = dict[str, set[str]]  # an item's name -> its right answers, folded
type WrittenKey = Mapping[Any, Any] | list[Any] | str


def written_key(key: Any, table: Table) -> WrittenKey:
    """The key out of its file or table: by item, as a list in item order, or as one text."""
    if key is None:
        return {}
    if isinstance(key, pd.Series):
        return key.tolist() if isinstance(key.index, pd.RangeIndex) else key.to_dict()
    if isinstance(key, pd.DataFrame | PathLike | BufferedIOBase) or _names_a_file(key):
        sheet = load(key, FileOptions(all_rows=True))
        rows = sheet.frame.astype(object).fillna("").to_numpy().tolist()
        if sheet.lines is None and not isinstance(sheet.frame.columns, pd.RangeIndex):
            rows.insert(0, sheet.names)
        return _from_rows([[tidy(cell) for cell in row] for row in rows], table)
    return key if isinstance(key, Mapping | str) else as_list(key)


def _names_a_file(key: Any) -> bool:
    if not isinstance(key, str):
        return False
    return Path(key).suffix.lower() in (*FORMATS, *CANNOT_OPEN) or Path(key).is_file()


def _from_rows(rows: list[list[str]], table: Table) -> WrittenKey:
    """A row for each right answer, or the items as columns above one row, or only the answers."""
    known = set(map(fold, table.names))
    rows = [row for row in rows if any(row)]
    columns = [column for column in zip(*rows, strict=True) if any(column)]
    if not columns:
        raise ValueError("The key's table is empty.")
    heads = [fold(column[0]) for column in columns]
    if len(rows) == 1 and not (len(columns) == 2 and heads[0] in known):
        return columns[0][0] if len(columns) == 1 else [column[0] for column in columns]
    names_items = sum(head in known or head.isdecimal() for head in heads) > len(heads) / 2
    if len(rows) == 2 and (names_items or len(columns) > 4):
        return {item: answer for item, answer in columns if item and not _is_heading(item)}
    if len(columns) == 1:
        return list(columns[0][1:] if _is_heading(heads[0]) else columns[0])

    item = next((k for k, head in enumerate(heads) if _ITEM_COLUMN.fullmatch(head)), 0)
    answer = next((k for k, head in enumerate(heads) if _ANSWER_COLUMN.fullmatch(head)), None)
    if answer is None and len(columns) > 2:
        raise ValueError("A key's table needs a column of items, and one called 'key' or 'answer'.")
    pairs = list(zip(columns[item], columns[1 if answer is None else answer], strict=True))
    has_heading = heads[item] not in known and not re.search(r"\d", heads[item])
    key: dict[str, list[str]] = {}
    for name, right in pairs[1:] if has_heading else pairs:
        key.setdefault(name, []).append(right)
    return key


def _is_heading(text: str) -> bool:
    return bool(_ITEM_COLUMN.fullmatch(fold(text)) or _ANSWER_COLUMN.fullmatch(fold(text)))


def vouched_for(key: WrittenKey, items: Sequence[str]) -> set[str]:
    """The columns that the key shows to be items, whatever their names suggest."""
    if isinstance(key, Mapping):
        named = set(map(fold, key))
        return {name for name in items if fold(name) in named}
    return set(items) if len(_in_item_order(key, len(items))) == len(items) else set()


def match_key(key: WrittenKey, table: Table, items: Sequence[str], subset: bool) -> Key:
    """Each item's right answers. With `subset`, the key may cover more items than the data have."""
    if not isinstance(key, Mapping):
        answers = _in_item_order(key, len(items))
        if len(answers) != len(items):
            raise ValueError(
                f"The key has {len(answers)} answers for {len(items)} items ({listed(items)}). "
                "Pass it as {item: right answer}, or name the items with items=."
            )
        key = dict(zip(items, answers, strict=True))
    known = {fold(name): name for name in table.names} | {name: name for name in table.names}
    if key and all(tidy(item).isdecimal() and tidy(item) not in known for item in key):
        key = _by_number(key, items)

    right = {}
    for item, written in key.items():
        name = known.get(tidy(item)) or known.get(fold(item))
        if name is None and not subset:
            raise ValueError(
                f"The key has an item {tidy(item)!r}, but the data's items are {listed(items)}. "
                "Is it the key to another test?"
            )
        if name is not None and name in items:
            right[name] = _right_answers(written, table[name])
            if not right[name]:
                raise ValueError(f"The key gives no right answer for {name!r}.")
    if key and not right:
        raise ValueError(f"The key has none of the items ({listed(items)}). Is it another test's?")
    return right


def _in_item_order(key: list[Any] | str, n_items: int) -> list[Any]:
    """A text is cut at spaces, at commas or into letters: whichever gives each item an answer.

    >>> [_in_item_order(key, 3) for key in ("CCD", "C, C, D", "C D,A B")]
    [['C', 'C', 'D'], ['C', 'C', 'D'], ['C', 'D,A', 'B']]
    """
    if not isinstance(key, str):
        return key
    cuts = [
        re.sub(r"\s*([,/|])\s*", r"\1", key).replace(";", " ").split(),
        [part.strip() for part in re.split(r"[,;\n]", key) if part.strip()],
        [letter for letter in key if letter.isalnum()],
    ]
    return min(cuts, key=lambda answers: abs(len(answers) - n_items))


def _by_number(key: Mapping[Any, Any], items: Sequence[str]) -> dict[str, Any]:
    """A key that numbers its items: by the numbers in their names, or else by their order."""
    answers = {int(tidy(number)): answer for number, answer in key.items()}
    in_names = [re.findall(r"\d+", name) for name in items]
    numbers = [int(found[0]) for found in in_names if len(found) == 1]
    if len(set(numbers)) == len(items) and set(numbers) <= set(answers):
        return {name: answers[number] for name, number in zip(items, numbers, strict=True)}
    if sorted(answers) == list(range(1, len(items) + 1)):
        return {name: answers[place] for place, name in enumerate(items, start=1)}
    raise ValueError(
        f"The key numbers {len(answers)} items from {min(answers)} to {max(answers)}, but there "
        f"are {len(items)} ({listed(items)}). Name them in the key, or pick them with items=."
    )


def _right_answers(written: Any, column: pd.Series) -> set[str]:
    """ "D, A" is two right answers, unless people gave just that as one answer."""
    right: set[str] = set()
    for answer in map(fold, as_list(written)):
        parts: Collection[str] = _BETWEEN_ANSWERS.split(answer)
        if len(parts) > 1 and answer not in EMPTY_WORDS:
            given = map(fold, distinct(column)[1])
            whole = [text for text in given if set(_BETWEEN_ANSWERS.split(text)) == set(parts)]
            right.update(whole or parts)
        else:
            right.add(answer)
    return right - EMPTY_WORDS
