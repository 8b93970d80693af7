"""Guards against numbers that are not scores and columns that are not items."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from difkit.basics.cells import looks_like_missing_code, number
from difkit.basics.words import listed
from difkit.reading.scoring import NOT_AN_ITEM, Item, usual_range

_ABOUT_PEOPLE = re.compile(
    r"(\w+[ _.])?(id|age)([ _.]?(group|years|yrs))?|id[ _.]\w+|unnamed: \d+"
    r"|(person|student|subject|respondent|participant|case|user|school|class)([ _.]?(id|no|nr))?"
    r"|sex|gender|(fe)?male|race|ethnicity|country|language|education|grade|year|group|site"
    r"|cohort|wave|booklet|form|cluster|weights?|index|(total|sum|raw)([ _.]?score)?|score",
    re.IGNORECASE,
)


def screen_names(names: Sequence[str]) -> list[str]:
    """Stop at columns, taken as items for want of `items=`, whose names say that they are not.

    Among numbered items, one word such as the grade in repeated_grade is enough for that, and any
    other name without a number gets a note.
    """
    unnumbered = [name for name in names if not re.search(r"\d", name)]
    odd = unnumbered if len(unnumbered) < len(names) / 3 else []
    words = {name: re.findall("[A-Z]?[a-z]+|[A-Z]+", name) for name in odd}
    if suspects := [n for n in names if any(map(_ABOUT_PEOPLE.fullmatch, [n, *words.get(n, ())]))]:
        raise ValueError(
            f"By its name, {suspects[0]!r} is not an item. Leave such columns out with "
            f"ignore={suspects[:20]!r}, give them a role such as covariates=, or name the items "
            "with items=. If each row is one answer, pass long=('person', 'item', 'answer') with "
            "your column names."
        )
    return [f"Took as items, though named unlike the rest: {listed(odd)}."] if odd else []


def screen_ranges(items: Sequence[Item]) -> None:
    """Stop at a column, taken as an item for want of `items=`, that is coded unlike the rest."""
    low, high = usual_range(items)
    sharing = Counter((item.codes[0], item.codes[-1]) for item in items)
    for item in items:
        own_low, own_high = item.codes[0], item.codes[-1]
        if sharing[own_low, own_high] >= 3:
            continue  # a second item format
        spanned = sum(n for (a, b), n in sharing.items() if a <= own_low and own_high <= b)
        if spanned >= 3 and len(item.codes) >= 3:
            continue  # a thin item on a scale that others use in full
        shifted = (own_low > low and own_high > high) or (own_low < low and own_high < high)
        if shifted or len(item.codes) > high - low + 5:
            raise ValueError(
                f"{item.name!r} runs from {own_low} to {own_high}, but most items run from {low} "
                f"to {high}. {NOT_AN_ITEM.format(name=item.name)} If it is one, items= says so."
            )


def screen_codes(items: Sequence[Item]) -> list[str]:
    """Stop at a number that may stand for "no answer". Returns notes on the milder cases."""
    used = sorted({code for item in items for code in item.found})
    if not used:
        return []
    # -2 to 2 is a scale, and so is -1/+1. But -1, 0, 1 may be a binary item with gaps.
    centred = used == [-code for code in reversed(used)] and used not in ([-1, 0, 1], [0])
    step = min((b - a for a, b in pairwise(used)), default=1)
    for item in items:
        for code in item.found:
            if (code < 0 and not centred) or (code > 0 and _stands_apart(code, item, used, step)):
                raise _stray_code(item, code)
    uneven = any(b - a != step for a, b in pairwise(used))
    if used[0] < 0 or uneven or (looks_like_missing_code(used[-1]) and used[-1] > 7):
        return [
            f"Took {listed(used, 12)} to be real answers. Declare any that means 'no answer' "
            "with missing=."
        ]
    return []


def screen_choices(items: Sequence[Item], key: Mapping[str, set[str]]) -> list[str]:
    """The same guard for raw choices, where a stray 9 would be scored as a wrong answer."""
    if items and not any(1 in item.codes for item in items):
        raise ValueError(
            f"No answer matches the key, which has {listed(sorted(key[items[0].name]))} for "
            f"{items[0].name!r}. Is the key coded like the answers, and are they still unscored?"
        )
    numbered = []
    for item in items:
        if any(number(answer) is not None for answer in key[item.name]):
            if len(item.found) <= 10:  # more than that are sums worked out, not options
                numbered.append(item)
        elif strays := [code for code in item.found if looks_like_missing_code(code)]:
            raise _stray_code(item, strays[0])
    notes = screen_codes(numbered)
    if unmatched := [item.name for item in items if 1 not in item.codes]:
        notes.append(f"Nobody chose the key's answer to {listed(unmatched)}. Check the key.")
    return notes


def _stray_code(item: Item, code: int) -> ValueError:
    others = [value for value in item.found if value != code]
    return ValueError(
        f"{item.name!r} holds {code}, which does not fit the other answers"
        f"{f' ({listed(others)})' if others else ''}. If it means 'no answer', pass "
        f"missing={code}, or a list of such codes. If it is a real answer, list the possible "
        f"answers with scale=[...]. {NOT_AN_ITEM.format(name=item.name)}"
    )


def _stands_apart(code: int, item: Item, used: Sequence[int], step: int) -> bool:
    in_item = [c for c in item.found if c < code]
    in_test = [c for c in used if c < code]
    skipped_by_item = (code - in_item[-1]) / step - 1 if in_item else 0
    skipped_by_test = (code - in_test[-1]) / step - 1 if in_test else 0
    if looks_like_missing_code(code):
        evenly_spaced = len(in_item) > 1 and len({b - a for a, b in pairwise(item.found)}) == 1
        # A thin item may skip a category or two, if other items show that the scale has them.
        thin = skipped_by_item <= 2 or evenly_spaced
        return skipped_by_test > 0 or not thin
    # Any other number has to be far out, like a 55 typed for a 5. Scores of 0 or 10 are fine.
    if len(in_item) < 2:
        return False
    return code - in_test[-1] > 3 * max(b - a for a, b in pairwise(in_item))


def describe_formats(items: Sequence[Item]) -> list[str]:
    """A note when items differ in range: a mistyped 2 makes a binary item a graded one."""
    ranges: dict[tuple[int, int], list[str]] = {}
    for item in items:
        ranges.setdefault((item.codes[0], item.codes[-1]), []).append(item.name)
    if len(ranges) == 1:
        return []
    (low, high), *others = sorted(ranges, key=lambda ends: (-len(ranges[ends]), ends))
    exceptions = "; ".join(f"{a} to {b} in {listed(ranges[a, b], 5)}" for a, b in others[:6])
    return [f"Scores run from {low} to {high}, but from {exceptions}."]
