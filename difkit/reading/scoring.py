"""From the cells of an item's column to scores: codes, words, labels and keys."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median_high, median_low
from typing import Any

import numpy as np
import pandas as pd

from difkit.basics.arrays import MISSING, Flags, Ints
from difkit.basics.cells import (
    EMPTY_WORDS,
    as_list,
    distinct,
    fold,
    natural_order,
    number,
    tidy,
    whole_number,
)
from difkit.basics.limits import MAX_CATEGORIES
from difkit.reading.labels import NO_ANSWER, WORDS, scores_by_credit
from difkit.reading.table import Table
from difkit.responses import Choices

BLANK = -2  # an empty cell, until `blank=` has made it wrong or MISSING


@dataclass
class Item:
    """A scored column, and whatever the guards need to know of it. Texts are folded."""

    name: str
    answers: Ints  # positions in `codes`, or MISSING, or BLANK
    codes: tuple[int, ...] = ()
    n_values: int = 0  # the different things in its cells
    texts: list[str] = field(default_factory=list)  # those things, unless there are very many
    found: tuple[int, ...] = ()  # the numbers in its cells that nobody has vouched for
    labels: dict[str, str] = field(default_factory=dict)  # its value labels
    unread: list[str] = field(default_factory=list)  # values that have no score yet
    no_answer: list[str] = field(default_factory=list)  # values whose label says "no answer"
    declared: list[str] = field(default_factory=list)  # values that the file declares missing
    missing: set[str] = field(default_factory=set)  # the codes from missing= that it holds
    in_words: bool = False  # scored as yes and no
    by_labels: bool = False  # scored by its labels, against its numbers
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

    def drop_options(self, marks: Collection[str]) -> None:
        """Treat these marks as blanks, and not as options that people picked."""
        assert self.picked is not None
        kept = [k for k, option in enumerate(self.options) if option.casefold() not in marks]
        lookup = np.full(len(self.options) + 1, MISSING, dtype=self.picked.dtype)
        lookup[kept] = range(len(kept))
        self.answers[(self.picked != MISSING) & (lookup[self.picked] == MISSING)] = BLANK
        self.picked, self.options = lookup[self.picked], tuple(self.options[k] for k in kept)
        self.keys = tuple(int(lookup[k]) for k in self.keys)
        self.found = tuple(code for code in self.found if str(code) not in marks)


def read_scale(scale: Any) -> dict[str, int] | None:
    """The `scale` argument as folded answer -> score."""
    if scale is None:
        return None
    if not isinstance(scale, Mapping):
        answers = as_list(scale)
        wholes = [whole_number(tidy(answer)) for answer in answers]
        scale = dict(zip(answers, range(len(answers)) if None in wholes else wholes, strict=True))
    scores = {fold(answer): whole_number(tidy(score)) for answer, score in scale.items()}
    if len(scores) < 2 or None in scores.values():
        raise ValueError(
            "scale= lists the possible answers from lowest to highest, or maps each to a whole "
            "number: scale=['never', 'sometimes', 'often'] or scale={'no': 0, 'yes': 1}."
        )
    return {answer: score for answer, score in scores.items() if score is not None}


def score_item(
    table: Table,
    name: str,
    rows: Ints | slice,
    missing: Collection[str],
    scale: Mapping[str, int] | None,
    right: Collection[str] | None,
) -> Item:
    """Score a column as far as that is possible. What is left is for the guards to explain."""
    column = table[name] if isinstance(rows, slice) else table[name].iloc[rows]
    positions, values = distinct(column)
    item = Item(name, positions, n_values=len(values))
    if right is None and len(values) > 20 * MAX_CATEGORIES:
        item.unread = [fold(value) for value in values[:100]]
        return item
    item.texts = [fold(value) for value in values]
    item.labels = {
        fold(code): fold(text) for code, text in table.value_labels.get(name, {}).items()
    }
    ranks = _ranks_of_levels(column, missing)
    item.labels |= {level: level for level in ranks}

    declared, vouched = table.declared.get(name, ()), scale or ()
    lookup = [BLANK] * (len(values) + 1)  # the last entry is for empty cells
    answers: dict[int, str] = {}  # the distinct values that are answers
    for k, text in enumerate(item.texts):
        label = item.labels.get(text, text)
        if text in missing or label in missing:
            lookup[k] = MISSING
            item.missing.update((text, label))
        elif text in vouched or label in vouched:
            answers[k] = text if text in vouched or right is not None else label
        elif text in declared:
            item.declared.append(text)
        elif text in EMPTY_WORDS:
            continue
        elif text in item.labels and NO_ANSWER.search(label) and label not in (right or ()):
            item.no_answer.append(text)
        else:
            answers[k] = text

    if right is not None:
        scores = _score_choices(item, positions, values, answers, right, vouched)
    elif scale is not None:
        scores = {k: scale[text] for k, text in answers.items() if text in scale}
    else:
        scores = _score_plain(item, answers, ranks)
    item.unread = [text for k, text in answers.items() if k not in scores]
    item.codes = tuple(sorted(set(scores.values())))
    if len(item.codes) <= MAX_CATEGORIES:
        for k, score in scores.items():
            lookup[k] = item.codes.index(score)
    item.answers = np.array(lookup, dtype=np.int8)[positions]
    return item


def _ranks_of_levels(column: pd.Series, missing: Collection[str]) -> dict[str, int]:
    """The levels of an ordered Categorical of words, which are like value labels of 0, 1, ..."""
    if not (isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered):
        return {}
    levels = [fold(level) for level in column.dtype.categories]
    levels = [level for level in levels if level not in missing and level not in EMPTY_WORDS]
    if all(number(level) is not None for level in levels):
        return {}
    return {level: rank for rank, level in enumerate(levels)}


def _score_plain(
    item: Item, answers: Mapping[int, str], ranks: Mapping[str, int]
) -> dict[int, int]:
    """Scores without a key or a scale: whole numbers, levels, and words for yes and no."""

    def code_of(text: str) -> int | None:
        return ranks.get(text) if ranks else whole_number(text)

    codes = {k: code for k, text in answers.items() if (code := code_of(text)) is not None}
    if item.labels:
        labels = {
            c: label for text, label in item.labels.items() if (c := code_of(text)) is not None
        }
        if credit := scores_by_credit(labels, set(codes.values())):
            item.by_labels = True
            return {k: credit[code] for k, code in codes.items()}
    if not ranks:
        item.found = tuple(sorted(set(codes.values())))
    words = {k: WORDS[text] for k, text in answers.items() if k not in codes and text in WORDS}
    item.in_words = bool(words)
    return codes | words


def _score_choices(
    item: Item,
    positions: Ints,
    values: Sequence[Any],
    answers: Mapping[int, str],
    right: Collection[str],
    vouched: Collection[str],
) -> dict[int, int]:
    """Scores by the key, which may name a value or its label. The item keeps the choices."""
    coded = {label.rstrip("*"): text for text, label in item.labels.items()}
    right = {answer if answer in item.texts else coded.get(answer, answer) for answer in right}
    numbers = (whole_number(text) for text in answers.values() if text not in vouched)
    item.found = tuple(sorted({code for code in numbers if code is not None}))

    # Where both "b" and "B" occur, the capital comes later in this order and names the option.
    spellings = sorted((tidy(values[k]) for k in answers), reverse=True)
    names = {answer: answer.upper() for answer in right} | {s.casefold(): s for s in spellings}
    item.options = tuple(sorted(names.values(), key=natural_order))
    place = {fold(name): k for k, name in enumerate(item.options)}
    item.keys = tuple(sorted(place[answer] for answer in right))
    lookup = np.full(len(values) + 1, MISSING, dtype=np.min_scalar_type(-len(place)))
    lookup[list(answers)] = [place[text] for text in answers.values()]
    item.picked = lookup[positions]
    return {k: int(text in right) for k, text in answers.items()}


def choices_of(items: Sequence[Item]) -> Choices:
    nothing = np.full(len(items[0].answers), MISSING, dtype=np.int8)
    return Choices(
        picked=np.column_stack([nothing if item.picked is None else item.picked for item in items]),
        options=tuple(item.options for item in items),
        keys=tuple(item.keys for item in items),
    )


def usual_range(scales: Collection[Sequence[int]]) -> tuple[int, int]:
    """The lowest and highest score of a typical item, given each item's scores in order."""
    return median_low(codes[0] for codes in scales), median_high(codes[-1] for codes in scales)


def reverse_items(items: Sequence[Item], names: Collection[str], scale: Any) -> None:
    """Turn items round within the test's scale: on 1 to 5, a 2 is a 4 even if nobody chose 5."""
    if scale:
        low, high = min(scale.values()), max(scale.values())
    else:
        low, high = usual_range([item.codes for item in items])
    for item in items:
        if item.name in names:
            within = low <= item.codes[0] and item.codes[-1] <= high
            total = low + high if within else item.codes[0] + item.codes[-1]
            item.recode([total - code for code in item.codes])
            item.keys = tuple(k for k in range(len(item.options)) if k not in item.keys)
