"""Guards for raw choices: what is no option of the test must not pass as a wrong answer."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from difkit.basics.cells import looks_like_missing_code, number
from difkit.basics.words import listed
from difkit.reading.labels import is_no_answer
from difkit.reading.missing import MissingCodes
from difkit.reading.needs import Need, as_typed
from difkit.reading.scoring import Item
from difkit.reading.screening import screen_codes, stray_codes
from difkit.reading.table import Table

MOST_OPTIONS = 10  # more numbers than this are sums that people worked out, and not options
_COMBINATION = re.compile(r"[a-z]|(?=[a-h])a?\W*b?\W*c?\W*d?\W*e?\W*f?\W*g?\W*h?")


def screen_choices(
    table: Table,
    items: Sequence[Item],
    missing: MissingCodes,
    blank: str | None,
    vouched: Collection[str],
) -> list[str]:
    """Stop at a key that fits no answer, and at marks. Returns notes on the milder cases."""
    if not items:
        return []
    if not any(1 in item.codes for item in items):
        raise ValueError(
            f"No answer matches the key, which has {listed(_right(items[0]))} for "
            f"{items[0].name!r}. Is the key coded like the answers, and are they still unscored?"
        )
    numbered = [item for item in items if _is_numbered(item)]
    lettered = [item for item in items if all(map(_COMBINATION.fullmatch, _right(item)))]
    codes = {item.name: list(filter(looks_like_missing_code, item.found)) for item in lettered}
    if any(codes.values()):
        raise stray_codes(items, codes, missing)
    notes = screen_codes(numbered, missing)

    marks = _marks(items, numbered, lettered, vouched)
    if every_mark := sorted({mark for own in marks.values() for mark in own}):
        notes.append(_settle_marks(table, items, marks, every_mark, missing, blank))
    in_key = {answer for item in items for answer in _right(item)}
    chosen = {option.casefold() for item in (*numbered, *lettered) for option in item.options}
    never_right = sorted(chosen - in_key - set(vouched))
    if never_right and len(items) >= 10 and all(len(answer) == 1 for answer in in_key):
        notes.append(
            f"Never the right answer, and scored as wrong: {listed(never_right)}. Declare any "
            "that means 'no answer' with missing=."
        )
    if unmatched := [item.name for item in items if 1 not in item.codes]:
        notes.append(f"Nobody chose the key's answer to {listed(unmatched)}. Check the key.")
    return notes


def _right(item: Item) -> list[str]:
    return [item.options[k].casefold() for k in item.keys]


def _is_numbered(item: Item) -> bool:
    is_number = [number(answer) is not None for answer in _right(item)]
    return any(is_number) and len(item.options) <= MOST_OPTIONS


def _marks(
    items: Sequence[Item],
    numbered: Sequence[Item],
    lettered: Sequence[Item],
    vouched: Collection[str],
) -> dict[str, list[str]]:
    """For each item, what people have in it that is none of the test's options."""
    letters = set("abcde").union(*("".join(_right(item)) for item in lettered))
    letters |= {"t", "f", "y", "n"} if letters & {"t", "y", "n"} else set()  # true, false, yes, no
    used = {option.casefold() for item in lettered for option in item.options}
    for letter in "fghijk":  # a longer list of options has no gaps
        if letter in used and chr(ord(letter) - 1) in letters & used:
            letters.add(letter)
    zero_is_option = len(numbered) < 4 or any("0" in _right(item) for item in numbered)
    by_number, by_letter = {item.name for item in numbered}, {item.name for item in lettered}

    n_items_with = Counter(option.casefold() for item in items for option in item.options)

    def is_mark(item: Item, text: str) -> bool:
        if text in vouched or text in _right(item):
            return False
        if item.name in by_number:
            return not re.search(r"\d", text) or (text == "0" and not zero_is_option)
        if item.name in by_letter:
            return is_no_answer(text) or not set(re.sub(r"\W", "", text)) <= letters
        # Options in words can be anything, even ">". But a mark is the same in several items.
        is_shared = n_items_with[text] >= min(2, len(items))
        return is_no_answer(text) and is_shared and not any(map(is_no_answer, _right(item)))

    options = {item.name: map(str.casefold, item.options) for item in items}
    return {item.name: [t for t in options[item.name] if is_mark(item, t)] for item in items}


def _settle_marks(
    table: Table,
    items: Sequence[Item],
    marks: dict[str, list[str]],
    every_mark: list[str],
    missing: MissingCodes,
    blank: str | None,
) -> str:
    """Marks share the fate of blanks, with a note, unless a wrong answer could get lost so."""
    if blank == "wrong" or (blank == "missing" and all(map(is_no_answer, every_mark))):
        for item in items:
            item.drop_options(marks[item.name])
        return (
            f"Took these marks, which are no options, as blanks: {listed(map(repr, every_mark))}."
        )
    name = next(name for name in marks if marks[name])
    spelled, place = table.first_cell(name, marks[name][0])
    codes = as_typed(spelled) if len(every_mark) == 1 else [as_typed(m) for m in every_mark[:10]]
    raise Need(
        f"{name!r} holds {spelled[:60]!r} ({place}), which is none of the test's options. If it "
        f"means 'no answer', pass missing={codes!r}. To score such marks and all blanks as wrong, "
        "pass blank='wrong'. If it is an option, list the options with scale=[...].",
        missing=missing.with_item_codes(marks),
    )
