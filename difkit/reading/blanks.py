"""The `blank` argument: whether an empty cell is a wrong answer or none."""

from collections.abc import Sequence

import numpy as np

from difkit.basics.arrays import MISSING, Ints
from difkit.basics.words import counted, listed
from difkit.reading.labels import NEVER_GOT_IT
from difkit.reading.missing import MissingCodes
from difkit.reading.needs import Need, as_typed
from difkit.reading.scoring import BLANK, Item

BY_DESIGN = 0.2  # with more blanks than this, people have probably not been given every item


def fill_blanks(
    items: Sequence[Item], blank: str | None, missing: MissingCodes, notes: list[str]
) -> Ints:
    """The (people, items) array of answers, with empty cells made wrong or missing.

    A code that an SPSS or Stata file declares missing is like an empty cell.
    """
    if all(set(item.codes) <= {0, 1} for item in items):
        for item in items:
            if item.codes == (1,):  # right for everyone: keep it in the upper category
                item.recode(item.codes, also=0)
    keyed = [item for item in items if item.picked is not None]
    if blank is None:
        _ask_about_blanks(keyed)
    elif not any((item.answers == BLANK).any() for item in items):
        notes.append("blank= has no effect: no answer is blank.")
    elif blank == "wrong":
        _ask_about_unseen(items, missing)
        _score_as_wrong(items, 0 if keyed else min(item.codes[0] for item in items), notes)

    labelled = (_labelled(item, code) for item in items for code in item.declared)
    if declared := sorted(set(labelled)):
        fate = "Scored as wrong" if blank == "wrong" else "Took as no answer"
        notes.append(f"{fate} what the file declares missing: {listed(declared)}.")
    answers = np.ascontiguousarray(np.array([item.answers for item in items]).T)
    return np.maximum(answers, MISSING, out=answers)


def _labelled(item: Item, code: str) -> str:
    return f"{code} ({item.labels[code]})" if code in item.labels else code


def _ask_about_blanks(keyed: Sequence[Item]) -> None:
    counts = {item.name: int(np.count_nonzero(item.answers == BLANK)) for item in keyed}
    if total := sum(counts.values()):
        share = total / (len(keyed) * len(keyed[0].answers))
        first = next(name for name in counts if counts[name])
        raise Need(
            f"{counted(total, 'answer')} left blank, first in {first!r}. "
            "Pass blank='wrong' if people skipped items that they saw, or blank='missing' if they "
            "never got them.",
            blank="missing" if share > BY_DESIGN else "wrong",
        )


def _ask_about_unseen(items: Sequence[Item], missing: MissingCodes) -> None:
    """Nobody can get an item wrong that they never saw."""
    unseen = {
        item.name: [c for c in item.declared if NEVER_GOT_IT.search(item.labels.get(c, ""))]
        for item in items
    }
    if item := next((item for item in items if unseen[item.name]), None):
        code = unseen[item.name][0]
        raise Need(
            f"blank='wrong' would score {_labelled(item, code)} in {item.name!r} as wrong. To keep "
            f"it missing, pass missing={as_typed(code)!r}. To score it, put it in scale=.",
            missing=missing.with_item_codes(unseen),
        )


def _score_as_wrong(items: Sequence[Item], lowest: int, notes: list[str]) -> None:
    total = 0
    for item in items:
        if count := int(np.count_nonzero(item.answers == BLANK)):
            item.recode(item.codes, also=lowest)
            item.answers[item.answers == BLANK] = item.codes.index(lowest)
            total += count
    notes.append(f"Scored {counted(total, 'blank')} as wrong.")
