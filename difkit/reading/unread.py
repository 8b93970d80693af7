"""Why some cells of the items have no score, and which argument would give them one."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from difkit.basics.cells import EMPTY_WORDS, distinct, fold, number
from difkit.basics.limits import MAX_CATEGORIES
from difkit.basics.words import listed
from difkit.reading.labels import in_known_order, is_no_answer
from difkit.reading.missing import MissingCodes
from difkit.reading.needs import Need, ToFillIn, as_typed
from difkit.reading.scoring import Item
from difkit.reading.table import Table

NOT_AN_ITEM = (
    "If it is not an item, pass ignore={names!r}, give it a role such as covariates=, "
    "or name the items with items=."
)
MAYBE_LONG = "If each row is one answer, pass long=('person', 'item', 'answer') with your names."
_LETTERS = re.compile(r"[a-h]([ ,;]*[a-h]){0,5}|[a-z]")


def screen_unread(
    table: Table, items: Sequence[Item], missing: MissingCodes, scale: Mapping[str, int] | None
) -> None:
    """Stop at the first kind of cell that could not be scored, for all the items that have it."""
    for item in filter(_holds_strings, items):
        raise Need(
            f"{item.name!r} seems to hold a string of answers in each row. To make each character "
            f"an item, pass split={item.name!r}.",
            split=item.name,
        )
    troubled = [item for item in items if item.unread or len(item.codes) > MAX_CATEGORIES]
    if not troubled:
        return
    _screen_many_values(troubled)
    marks = {item.name: [text for text in item.unread if is_no_answer(text)] for item in troubled}
    worded = [item for item in troubled if _mostly_unread(table, item, marks[item.name])]
    if worded:
        _screen_words(table, items, worded, marks, scale)
    # What is left are a few odd cells in columns that are items otherwise.
    slips = marks if any(marks.values()) else {item.name: item.unread for item in troubled}
    slips = {name: texts for name, texts in slips.items() if texts}
    name, (text, *_) = next(iter(slips.items()))
    all_texts = sorted({text for texts in slips.values() for text in texts})
    spelled, place = table.first_cell(name, text)
    problem = "is not in scale=" if scale else "is not a whole-number score"
    more = f" Like it are: {listed(all_texts)}." if len(all_texts) > 1 else ""
    message = (
        f"{name!r} holds {spelled[:60]!r} ({place}), which {problem}.{more} If it is a slip, "
        f"correct it. If it means 'no answer', pass missing={spelled[:60]!r}. If it is an answer, "
        "list all of them from lowest to highest with scale=[...]."
    )
    if is_no_answer(text) or (len(all_texts) <= 10 and number(text) is None):
        raise Need(message, missing=missing.with_item_codes(slips))
    raise Need(message, scale=_scale_for(items))


def _screen_many_values(items: Sequence[Item]) -> None:
    """Columns with too many values for an item: IDs, dates and the like."""
    many = [item for item in items if len(item.codes) + len(item.unread) > MAX_CATEGORIES]
    if many:
        names = [item.name for item in many]
        raise Need(
            f"{names[0]!r} has {many[0].n_values:,} different values, and an item has at most "
            f"{MAX_CATEGORIES}. {NOT_AN_ITEM.format(names=names[:20])} {MAYBE_LONG}",
            ignore=names,
        )


def _holds_strings(item: Item) -> bool:
    """Do most of its values have one length, of six or more, and only the characters of answers?"""
    if not item.unread and max(item.found, default=0) < 1000:
        return False
    texts = [text for text in item.texts or item.unread if text]
    characters = set("".join(texts)) - set(" .-*")
    is_alphabet = characters <= set("0123459") or characters <= set("abcdex9")
    lengths = Counter(map(len, texts))
    length, count = lengths.most_common(1)[0] if texts else (0, 0)
    return is_alphabet and length >= 6 and count > max(len(texts) / 2, 4)


def _mostly_unread(table: Table, item: Item, marks: Sequence[str]) -> bool:
    positions, values = distinct(table[item.name])
    counts: Counter[str] = Counter()
    for value, count in zip(values, np.bincount(positions[positions >= 0]).tolist(), strict=True):
        counts[fold(value)] += count
    answers = counts.keys() - EMPTY_WORDS - item.missing - {*marks, *item.declared}
    unread = sum(counts[text] for text in answers.intersection(item.unread))
    return unread > sum(counts[text] for text in answers) / 2


def _screen_words(
    table: Table,
    items: Sequence[Item],
    worded: Sequence[Item],
    marks: Mapping[str, list[str]],
    scale: Mapping[str, int] | None,
) -> None:
    """Columns of words are items if they share their words, or if most columns are like that."""
    words = {item.name: set(item.unread).difference(marks[item.name]) for item in worded}
    uses = Counter(word for own in words.values() for word in own)
    sharing = [name for name, own in words.items() if sum(uses[w] > 1 for w in own) > len(own) / 2]
    if len(sharing) < min(3, len(items) / 2) or scale:
        sharing = []
    is_quiz = not sharing and not scale and len(worded) > 2 * len(items) / 3 and len(worded) > 2
    strangers = [] if is_quiz else [name for name in words if name not in sharing]
    if len(strangers) == len(items):
        strangers, sharing = [], strangers
    name = (strangers or sharing or list(words))[0]
    first = next(text for item in worded for text in item.unread if text in words[name])
    spelled, place = table.first_cell(name, first)
    problem = "is not in scale=" if scale else "is not a whole-number score"
    found = f"{name!r} holds {spelled[:60]!r} ({place}), which {problem}."
    if strangers:
        raise Need(f"{found} {NOT_AN_ITEM.format(names=strangers[:20])}", ignore=strangers)
    if is_quiz or (not scale and all(map(_LETTERS.fullmatch, uses))):
        raise Need(
            f"{found} If the answers are raw choices, give the right ones with key=: a text such "
            "as 'CCDCB', {item: answer} or a file. If they are ordered, list them from lowest to "
            "highest with scale=[...].",
            key=ToFillIn({name: [min(own)] for name, own in words.items()}),
        )
    if not any(marks.values()):  # those come first, so that they do not end up in the scale
        raise Need(
            f"{found} The answers are {listed(sorted(uses), 12)}. List them from lowest to highest "
            "with scale=[...], or give each its score: scale={answer: score}. If they are raw "
            "choices, give the right ones with key=.",
            scale=_scale_for(items),
        )


def _scale_for(items: Sequence[Item]) -> object:
    """A value for scale= that has all the answers, in order if that can be told."""
    answers = set()
    for item in items:
        no_answers = {*item.declared, *item.no_answer, *item.missing, *EMPTY_WORDS}
        answers |= set(item.texts) - no_answers if item.picked is None else set()
    numbers = {text: number(text.replace(",", ".")) for text in answers}
    if None not in numbers.values():
        ordered = sorted(set(numbers.values()), key=lambda value: value or 0)
        ranks = {as_typed(text): ordered.index(numbers[text]) for text in answers}
        return dict(sorted(ranks.items(), key=lambda pair: pair[1]))
    if words := in_known_order(answers):
        return words
    return ToFillIn({answer: k % 2 for k, answer in enumerate([*sorted(answers), "", "."])})
