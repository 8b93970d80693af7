"""What the words of an answer, or of its value label, say about its score."""

import re
from collections.abc import Collection, Mapping
from itertools import pairwise

WORDS = dict.fromkeys(["true", "t", "yes", "y", "correct", "right"], 1) | dict.fromkeys(
    ["false", "f", "no", "n", "incorrect", "wrong"], 0
)
_NEVER_GOT_IT = r"not (reached|administered|presented|asked|shown|seen)|valid skip|by design"
NEVER_GOT_IT = re.compile(_NEVER_GOT_IT)
NO_ANSWER = re.compile(
    _NEVER_GOT_IT
    + r"|(don.?t|do not|doesn.?t|does not|did not|didn.?t) (know|apply|answer|respond)"
    r"|(can.?t|cannot|unable to) (say|choose|answer|judge|rate|tell)|no opinion"
    r"|refus(ed|al)\b|(refuse|declined?) to (answer|say|state)|^declined$"
    r"|(prefer|rather|wish|want)(red)? not|not (applicable|answered|attempted|ascertained|stated)"
    r"|inapplicable|no (answer|response|data)|non.?response|unanswered|\bomit|\bskip(ped)?$"
    r"|\binvalid|multiple (response|answer|mark)|illegible|unscorable|not scor(ed|able)"
    r"|^\W*(\d+\W+)?(missing|blank|absent|unknown|n\W?a|nap|iap|dk|dk\W+(na|rf|ref))\W*$"
    r"|(system|user|item).missing|^missing\W+(data|value|answer|response|\(|-)"
    r"|wei(ss|ß) nicht|keine (angabe|antwort)|verweigert|ne sai[st] pas|sans (réponse|objet)"
    r"|no sabe|no contesta|no aplica|não sabe|weet niet"
)
# Each may follow its code, as in "11 - Partial credit", and may be followed by a detail.
_CREDIT = [
    re.compile(rf"(\d+\W+)?({words})( (response|answer))?( ?[:(,-].*| \d+)?")
    for words in (
        "incorrect|not correct|wrong|no credit|falsch",
        "part(ial|ially|ly)( (correct|credit))?|teilweise richtig",
        "(fully )?correct|right|full credit|richtig",
    )
]
_NO_AND_YES = {"no": 0, "false": 0, "nein": 0, "non": 0, "yes": 2, "true": 2, "ja": 2, "oui": 2}
_OPTION = re.compile(r"(option )?[a-h]\W?\*?")  # TIMSS stars the right one
# Common scales, each from its lowest answer to its highest.
_SCALES = [
    words.split(", ")
    for words in (
        "strongly disagree, disagree, somewhat disagree, slightly disagree, neutral, undecided, "
        "neither agree nor disagree, slightly agree, somewhat agree, agree, strongly agree",
        "never, almost never, rarely, seldom, occasionally, sometimes, often, frequently, "
        "very often, usually, most of the time, almost always, always",
        "not at all, a little, a little bit, slightly, somewhat, moderately, quite a bit, a lot, "
        "very, very much, extremely",
        "not at all, several days, more than half the days, nearly every day",
        "very dissatisfied, dissatisfied, neutral, satisfied, very satisfied",
        "very poor, poor, fair, average, good, very good, excellent",
        "none, mild, moderate, severe, very severe",
    )
]


def is_no_answer(text: str) -> bool:
    """Do these folded words, or this mark, stand for no answer?

    >>> [is_no_answer(text) for text in ("prefer not to say", "-", "not at all")]
    [True, True, False]
    """
    is_mark = bool(text) and not any(character.isalnum() for character in text)
    return is_mark or NO_ANSWER.search(text) is not None


def credit(label: str) -> int | None:
    """0 for a label that says wrong or no, 1 for partly right, 2 for right or yes.

    >>> credit("incorrect response"), credit("11 - partial credit"), credit("always wrong")
    (0, 1, None)
    """
    found = (k for k, pattern in enumerate(_CREDIT) if pattern.fullmatch(label))
    return next(found, _NO_AND_YES.get(label))


def scores_by_credit(labels: Mapping[int, str], used: Collection[int]) -> dict[int, int] | None:
    """Scores for the used codes, if their labels all give credit and their numbers do not follow.

    >>> scores_by_credit({10: "correct", 70: "incorrect", 79: "incorrect"}, [10, 70, 79])
    {10: 1, 70: 0, 79: 0}
    """
    credits = {code: given for code in labels if (given := credit(labels[code])) is not None}
    if not used or not all(code in credits for code in used):
        return None
    codes = sorted(credits)
    counts_up = codes[0] in (0, 1) and codes[-1] - codes[0] == len(codes) - 1
    in_order = [credits[code] for code in codes]
    # Several steps of partial credit are real steps. Several kinds of wrong answer are not.
    if counts_up and in_order == sorted(in_order) and max(map(in_order.count, (0, 2))) == 1:
        return None
    full = 2 if 1 in in_order else 1
    return {code: min(credits[code], full) for code in sorted(used)}


def in_known_order(words: Collection[str]) -> list[str] | None:
    """The words from lowest to highest, if they all belong to one common scale.

    >>> in_known_order({"often", "never", "sometimes"})
    ['never', 'sometimes', 'often']
    """
    scale = next((scale for scale in _SCALES if set(words) <= set(scale)), None)
    return None if scale is None else sorted(words, key=scale.index)


def direction(labels: Mapping[int, str]) -> int | None:
    """1 if the labels rise with their codes, -1 if they fall, 0 for both, None if unknown."""
    worded = [labels[code] for code in sorted(labels)]
    if len(worded) > 1 and (order := in_known_order(set(worded))):
        ranks = [order.index(word) for word in worded]
    else:
        ranks = [given for given in map(credit, worded) if given is not None]
    steps = {(b > a) - (b < a) for a, b in pairwise(ranks)} - {0}
    return sum(steps) if steps else None


def are_options(labels: Collection[str]) -> bool:
    """Are the labels the letters of a multiple-choice item?"""
    return len(labels) > 2 and all(map(_OPTION.fullmatch, labels))
