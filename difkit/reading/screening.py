"""Guards against numbers that are not scores and columns that are not items."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from difkit.basics.cells import looks_like_missing_code
from difkit.basics.limits import MAX_CATEGORIES
from difkit.basics.words import listed
from difkit.reading.end_codes import CLEAR, DOUBTFUL, out_of_order
from difkit.reading.missing import MissingCodes
from difkit.reading.needs import Need
from difkit.reading.scoring import Item, usual_range
from difkit.reading.table import Table
from difkit.reading.unread import MAYBE_LONG, NOT_AN_ITEM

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
        raise Need(
            f"By its name, {suspects[0]!r} is not an item. Leave such columns out with "
            f"ignore={suspects[:20]!r}, give them a role such as covariates= or weights=, or name "
            f"the items with items=. {MAYBE_LONG if len(names) < 6 else ''}".strip(),
            ignore=suspects,
        )
    return [f"Took as items, though named unlike the rest: {listed(odd)}."] if odd else []


def screen_identifiers(table: Table, names: Sequence[str]) -> None:
    """Stop at columns in which most people have a value of their own, such as their names."""
    most = min(MAX_CATEGORIES, 0.9 * len(table.frame))
    suspects = [name for name in names if table[name].nunique() > max(most, 10)]
    if suspects:
        raise Need(
            f"{suspects[0]!r} has too many different values for an item. "
            f"{NOT_AN_ITEM.format(names=suspects[:20])}",
            ignore=suspects,
        )


def screen_ranges(items: Sequence[Item]) -> None:
    """Stop at columns, taken as items for want of `items=`, that are coded unlike the rest."""
    all_codes = {code for item in items for code in item.codes}
    doubtful = {code for code in all_codes if looks_like_missing_code(code) or code > 25}
    # Codes for no answer are the next guard's business, unless a column has nothing else.
    scales = {i.name: [code for code in i.codes if code not in doubtful] or i.codes for i in items}
    low, high = usual_range(scales.values())
    sharing = Counter((codes[0], codes[-1]) for codes in scales.values())

    def is_odd(codes: Sequence[int]) -> bool:
        own_low, own_high = codes[0], codes[-1]
        if sharing[own_low, own_high] >= 3:
            return False  # a second item format
        spanned = sum(n for (a, b), n in sharing.items() if a <= own_low and own_high <= b)
        if spanned >= 3 and len(codes) >= 3:
            return False  # a thin item on a scale that others use in full
        shifted = (own_low > low and own_high > high) or (own_low < low and own_high < high)
        return shifted or len(codes) > high - low + 5

    if odd := [item for item in items if is_odd(scales[item.name])]:
        first, names = odd[0], [item.name for item in odd]
        raise Need(
            f"{first.name!r} runs from {first.codes[0]} to {first.codes[-1]}, but most items run "
            f"from {low} to {high}. {NOT_AN_ITEM.format(names=names[:20])} If it is one, items= "
            "says so.",
            ignore=names,
        )


def screen_codes(items: Sequence[Item], missing: MissingCodes) -> list[str]:
    """Stop at numbers that may stand for "no answer". Returns notes on the milder cases."""
    used = sorted({code for item in items for code in item.found})
    if not used or used == [0, 1]:
        return []
    # -2 to 2 is a scale, and so is -1/+1. But -1, 0, 1 may be a binary item with gaps.
    centred = used == [-code for code in reversed(used)] and used not in ([-1, 0, 1], [0])
    step = min((b - a for a, b in pairwise(used)), default=1)

    def is_stray(code: int, item: Item) -> bool:
        if item.in_words:
            return code not in (0, 1)
        return (code < 0 and not centred) or (code > 0 and _stands_apart(code, item, used, step))

    kinds = {(item.found, item.in_words): item for item in items}  # most items are coded alike
    of_kind = {kind: [c for c in item.found if is_stray(c, item)] for kind, item in kinds.items()}
    strays = {item.name: of_kind[item.found, item.in_words] for item in items}
    if any(strays.values()):
        raise stray_codes(items, strays, missing)
    uneven = any(b - a != step for a, b in pairwise(used))
    if used[0] < 0 or uneven or (looks_like_missing_code(used[-1]) and used[-1] > 7):
        return [
            f"Took {listed(used, 12)} to be real answers. Declare any that means 'no answer' "
            "with missing=."
        ]
    return []


def stray_codes(
    items: Sequence[Item], strays: Mapping[str, list[int]], missing: MissingCodes
) -> Need:
    """The error for numbers that do not fit. `strays` has those of each item."""
    found: dict[str, list[str]] = {}
    answers: set[str] = set()
    for item in items:
        own = strays.get(item.name, [])
        # Above one code for no answer, such as 7, the 8 and the 9 are no answers either.
        lowest = min((code for code in own if code > 0), default=float("inf"))
        found[item.name] = [str(code) for code in item.found if code in own or code > lowest]
        answers.update(str(code) for code in item.found if str(code) not in found[item.name])
    item = next(item for item in items if found[item.name])
    code = found[item.name][0]
    others = [value for value in item.found if str(value) not in found[item.name]]
    every = sorted({int(code) for codes in found.values() for code in codes})
    return Need(
        f"{item.name!r} holds {code}, which does not fit the other answers"
        f"{f' ({listed(others)})' if others else ''}. If it means 'no answer', pass "
        f"missing={code if len(every) == 1 else every[:10]}. If it is a real answer, list the "
        f"possible answers with scale=[...]. {NOT_AN_ITEM.format(names=[item.name])}",
        missing=missing.with_item_codes(found, answers),
    )


def screen_ends(items: Sequence[Item], missing: MissingCodes) -> list[str]:
    """Stop at a rare code next to the scale that is out of order, or note one that may be."""
    items = [item for item in items if item.found == item.codes]  # nobody has vouched for these
    z, codes = out_of_order([item.answers for item in items], [item.codes for item in items])
    if z <= DOUBTFUL:
        return []
    scale = sorted({code for item in items for code in item.codes})
    message = (
        f"The code {listed(codes)} does not behave like an end of the scale {scale[0]} to "
        f"{scale[-1]}: it is rare, and the people who have it are not extreme on the other items. "
        f"If it means 'no answer', pass missing={codes[0] if len(codes) == 1 else codes}. If it is "
        f"a real answer, pass scale={scale}."
    )
    if z > CLEAR:
        found = {item.name: list(map(str, codes)) for item in items}
        raise Need(message, missing=missing.with_item_codes(found))
    return [message]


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
