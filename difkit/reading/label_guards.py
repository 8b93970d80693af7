"""Guards for labelled answers: a value label outranks the number that it stands for."""

from collections.abc import Mapping, Sequence

from difkit.basics.words import counted, listed
from difkit.reading.labels import are_options, direction, in_known_order
from difkit.reading.missing import MissingCodes
from difkit.reading.needs import Need, ToFillIn, as_typed
from difkit.reading.scoring import Item

type Labels = Mapping[str, Mapping[int, str]]  # an item's name -> its numbers' labels


def screen_labels(items: Sequence[Item], missing: MissingCodes) -> list[str]:
    """Stop where value labels speak against the numbers. Returns notes on what they decided."""
    if not any(item.labels for item in items):
        return []
    _screen_no_answers(items, missing)
    labels = {
        item.name: {code: item.labels[str(code)] for code in item.found if str(code) in item.labels}
        for item in items
        if item.picked is None
    }
    _screen_options(labels)
    return _note_on_credit(items) + _screen_order(items, labels)


def _screen_no_answers(items: Sequence[Item], missing: MissingCodes) -> None:
    if not (item := next((item for item in items if item.no_answer), None)):
        return
    codes = [as_typed(text) for text in sorted({text for i in items for text in i.no_answer})]
    answers = {str(code) for i in items for code in i.found}
    code = item.no_answer[0]
    raise Need(
        f"In {item.name!r}, {code} is labelled {item.labels[code]!r}. If that is no answer, pass "
        f"missing={codes[0] if len(codes) == 1 else codes!r}. If it is one, list the possible "
        "answers with scale=[...], or give each its score: scale={answer: score}.",
        missing=missing.with_item_codes({i.name: i.no_answer for i in items}, answers),
    )


def _screen_options(labels: Labels) -> None:
    if not (lettered := {name: own for name, own in labels.items() if are_options(own.values())}):
        return
    starred = {name: [c for c in own if own[c].endswith("*")] for name, own in lettered.items()}
    stand_in = ToFillIn({name: min(own) for name, own in lettered.items()})
    raise Need(
        f"By their labels, the numbers in {listed(lettered, 3)} are options (A, B, ...) and not "
        "scores. Give the right ones with key=. If they are scores, say so with scale=[...].",
        key=starred if all(starred.values()) else stand_in,
    )


def _screen_order(items: Sequence[Item], labels: Labels) -> list[str]:
    """A rating scale may run either way. Any other disorder needs a decision."""
    falling = [name for name, own in labels.items() if direction(own) == -1]
    unordered = [name for name, own in labels.items() if direction(own) == 0]
    unordered += [name for name in falling if in_known_order(set(labels[name].values())) is None]
    if unordered:
        shown = listed(f"{code} = {label}" for code, label in labels[unordered[0]].items())
        raise Need(
            f"The labels of {listed(unordered, 3)} do not rise with their numbers: {shown}. Give "
            "each code or label its score with scale={answer: score}.",
            scale=ToFillIn({str(code): code for item in items for code in item.found}),
        )
    if not falling:
        return []
    first = labels[falling[0]]
    return [
        f"In {listed(falling, 3)}, the highest score is {first[max(first)]!r}. Effects point that "
        "way, unless you turn the items round with reverse=."
    ]


def _note_on_credit(items: Sequence[Item]) -> list[str]:
    if not (relabelled := [item for item in items if item.by_labels]):
        return []
    first = relabelled[0]
    used = sorted(first.labels.keys() & set(first.texts) - {*first.declared, *first.missing})
    return [
        f"Scored {counted(len(relabelled), 'item')} by their labels, from 0 for wrong or no, and "
        f"not by their numbers. {first.name} has "
        f"{listed(f'{text} = {first.labels[text]}' for text in used)}."
    ]
