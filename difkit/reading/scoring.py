"""From the cells of an item's column to scores: codes, words, keys and reversed items."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from statistics import median_high, median_low
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from difkit.basics.arrays import MISSING, Flags, Ints
from difkit.basics.cells import EMPTY_WORDS, as_list, distinct, fold, natural_order, number, tidy
from difkit.basics.limits import MAX_CATEGORIES
from difkit.basics.words import listed
from difkit.reading.files import FileOptions, load
from difkit.reading.table import Table
from difkit.responses import Choices

BLANK = -2  # an empty cell, until `blank=` has made it wrong or MISSING
WORDS = dict.fromkeys(["true", "t", "yes", "y", "correct", "right"], 1) | dict.fromkeys(
    ["false", "f", "no", "n", "incorrect", "wrong"], 0
)
NO_ANSWER = re.compile(r"(don.?t|do not) know|refus|not applicable|no (answer|response)|^missing")
NOT_AN_ITEM = (
    "If it is not an item, pass ignore=[{name!r}], give it a role such as covariates=, "
    "or name the items with items=."
)


@dataclass
class Item:
    name: str
    answers: Ints  # positions in `codes`, or MISSING, or BLANK
    codes: tuple[int, ...]
    found: tuple[int, ...]  # the numbers in its cells that nobody has vouched for
    in_words: bool = False
    n_declared_missing: int = 0
    picked: Ints | None = None  # these three are for an item in the key, as `Choices` has them
    options: tuple[str, ...] = ()
    keys: tuple[int, ...] = ()

    def keep_rows(self, keep: Flags) -> None:
        self.answers = self.answers[keep]
        if self.picked is not None:
            self.picked = self.picked[keep]

    def recode(self, scores: Sequence[int], also: int | None = None) -> None:
        """Give each of the codes a new score. `also` is one more, that nobody has yet."""
        self.codes = tuple(sorted({*scores} if also is None else {*scores, also}))
        lookup = [*map(self.codes.index, scores), BLANK, MISSING]
        self.answers = np.array(lookup, dtype=np.int8)[self.answers]


def read_scale(scale: Any) -> dict[str, int] | None:
    """The `scale` argument as folded answer -> score."""
    if scale is None:
        return None
    if not isinstance(scale, Mapping):
        answers = as_list(scale)
        numeric = all(number(tidy(answer)) is not None for answer in answers)
        whole = numeric and all(float(answer).is_integer() for answer in answers)
        scale = {answer: float(answer) if whole else k for k, answer in enumerate(answers)}
    scores = [number(tidy(score)) for score in scale.values()]
    if len(scores) < 2 or any(score is None or not score.is_integer() for score in scores):
        raise ValueError(
            "scale= lists the possible answers from lowest to highest, or maps each to a whole "
            "number: scale=['never', 'sometimes', 'often'] or scale={'no': 0, 'yes': 1}."
        )
    return {fold(answer): int(float(score)) for answer, score in scale.items()}


def read_key(key: Any, table: Table, items: Sequence[str], subset: bool) -> dict[str, set[str]]:
    """The `key` argument as item -> its right answers, folded."""
    if key is None:
        return {}
    known = set(map(fold, table.names))
    if isinstance(key, str | PathLike | pd.DataFrame):
        key = _key_table(load(key, FileOptions()), known)
    elif not isinstance(key, Mapping | pd.Series):
        if len(key := as_list(key)) != len(items):
            raise ValueError(
                f"The key has {len(key)} answers for {len(items)} items ({listed(items)}). "
                "Pass it as {item: right answer}, or name the items with items=."
            )
        key = dict(zip(items, key, strict=True))
    right = {}
    for item, answers in key.items():
        if subset and fold(item) not in known:
            continue
        name = table.find(item, "key", patterns=False)[0]
        right[name] = set(map(fold, as_list(answers))) - EMPTY_WORDS
        if not right[name]:
            raise ValueError(f"The key gives no right answer for {name!r}.")
    return right


def _key_table(sheet: Table, known: set[str]) -> dict[Any, list[Any]]:
    """A key with a row per right answer, or with the items as columns above one row."""
    rows = [row for row in sheet.frame.to_numpy().tolist() if any(map(tidy, row))]
    if len(rows) == 1 and all(fold(name) in known for name in sheet.names):
        return {item: [answer] for item, answer in zip(sheet.names, rows[0], strict=True)}
    if len(sheet.names) != 2:
        raise ValueError("A key's table has two columns, the item and its right answer.")
    if fold(sheet.names[0]) in known:  # it has no header
        rows.append(sheet.names)
    key: dict[Any, list[Any]] = {}
    for item, answer in rows:
        key.setdefault(tidy(item), []).append(answer)
    return key


def score_item(
    table: Table,
    name: str,
    rows: Ints | slice,
    missing: Collection[str],
    scale: Mapping[str, int] | None,
    right: Collection[str] | None,
) -> Item:
    column = table[name] if isinstance(rows, slice) else table[name].iloc[rows]
    positions, values = distinct(column)
    if right is None and len(values) > 20 * MAX_CATEGORIES:
        _too_many_categories(name, len(values))
    texts = [fold(value) for value in values]
    labels = {fold(code): fold(text) for code, text in table.value_labels.get(name, {}).items()}
    if scale is None and isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered:
        levels = [fold(level) for level in column.dtype.categories if fold(level) not in missing]
        if any(number(level) is None for level in levels):
            scale = {level: k for k, level in enumerate(levels)}

    scores: dict[int, int] = {}
    lookup, found, in_words = [BLANK] * (len(texts) + 1), set(), False
    for k, text in enumerate(texts):
        value = number(text)
        whole = int(value) if value is not None and value.is_integer() else None
        if text in missing or labels.get(text) in missing:
            lookup[k] = MISSING
        elif right is None and scale is not None and text in scale:
            scores[k] = scale[text]
        elif text in EMPTY_WORDS:
            continue
        elif NO_ANSWER.search(labels.get(text, "")) and text not in (scale or ()):
            raise ValueError(
                f"In {name!r}, {text} is labelled {labels[text]!r}. If that is no answer, pass "
                f"missing={text}. If it is one, list the possible answers with scale=[...]."
            )
        elif right is not None:
            scores[k] = int(text in right)
            if whole is not None and text not in (scale or ()):
                found.add(whole)
        elif scale is None and whole is not None:
            scores[k] = whole
            found.add(whole)
        elif scale is None and text in WORDS:
            scores[k], in_words = WORDS[text], True
        else:
            row = np.arange(len(table.frame))[rows][(positions == k).argmax()]
            _not_a_score(name, tidy(values[k]), table.row(row), scale is not None)

    codes = tuple(sorted(set(scores.values())))
    if len(codes) > MAX_CATEGORIES:
        _too_many_categories(name, len(codes))
    if in_words and not found <= {0, 1}:
        raise ValueError(
            f"{name!r} mixes yes/no words with the numbers {listed(sorted(found))}. Declare the "
            "codes for no answer with missing=, or give each answer its score with scale=."
        )
    for k, score in scores.items():
        lookup[k] = codes.index(score)
    answers = np.array(lookup, dtype=np.int8)[positions]
    n_declared = int(np.count_nonzero(answers == MISSING)) if missing else 0
    item = Item(name, answers, codes, tuple(sorted(found)), in_words, n_declared)
    if right is not None:
        _keep_choices(item, positions, {k: tidy(values[k]) for k in scores}, right)
    return item


def _keep_choices(
    item: Item, positions: Ints, chosen: Mapping[int, str], right: Collection[str]
) -> None:
    """`chosen` has the text of those distinct values of the column that are options."""
    # Where both "b" and "B" occur, the capital comes later in this order and names the option.
    names = {text.casefold(): text for text in sorted(chosen.values(), reverse=True)}
    names |= {answer: answer.upper() for answer in right if answer not in names}
    item.options = tuple(sorted(names.values(), key=natural_order))
    place = {name.casefold(): k for k, name in enumerate(item.options)}
    item.keys = tuple(sorted(place[answer] for answer in right))
    lookup = np.full(positions.max() + 2, MISSING, dtype=np.min_scalar_type(-len(place)))
    lookup[list(chosen)] = [place[text.casefold()] for text in chosen.values()]
    item.picked = lookup[positions]


def choices_of(items: Sequence[Item]) -> Choices:
    nothing = np.full(len(items[0].answers), MISSING, dtype=np.int8)
    return Choices(
        picked=np.column_stack([nothing if item.picked is None else item.picked for item in items]),
        options=tuple(item.options for item in items),
        keys=tuple(item.keys for item in items),
    )


def _too_many_categories(name: str, count: int) -> NoReturn:
    raise ValueError(
        f"{name!r} has {count:,} different values, and an item has at most {MAX_CATEGORIES}. "
        f"{NOT_AN_ITEM.format(name=name)} If each row is one answer, pass "
        "long=('person', 'item', 'answer') with your column names."
    )


def _not_a_score(name: str, text: str, row: str, has_scale: bool) -> NoReturn:
    problem = "is not in scale=" if has_scale else "is not a whole-number score"
    raise ValueError(
        f"{name!r} holds {text[:60]!r} ({row}), which {problem}. {NOT_AN_ITEM.format(name=name)} "
        f"If it is an item: missing={text[:60]!r} declares a code for no answer, key= scores "
        "raw choices, and scale=[lowest, ..., highest] lists the possible answers."
    )


def usual_range(items: Sequence[Item]) -> tuple[int, int]:
    """The lowest and highest score of a typical item."""
    return median_low(i.codes[0] for i in items), median_high(i.codes[-1] for i in items)


def reverse_items(items: Sequence[Item], names: Collection[str], scale: Any) -> None:
    """Turn items round within the test's scale: on 1 to 5, a 2 is a 4 even if nobody chose 5."""
    ends = (min(scale.values()), max(scale.values())) if scale else usual_range(items)
    for item in items:
        if item.name in names:
            within = ends[0] <= item.codes[0] and item.codes[-1] <= ends[1]
            total = sum(ends) if within else item.codes[0] + item.codes[-1]
            item.recode([total - code for code in item.codes])
            item.keys = tuple(k for k in range(len(item.options)) if k not in item.keys)
