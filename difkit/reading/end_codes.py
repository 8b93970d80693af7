"""A code for "no answer" that lies right next to the scale, such as 0 beside 1 to 4.

No gap gives it away. But people who really give the lowest answer are low on the other items too,
whereas people who skip an item are about average. So the code is rare, and out of order.
"""

from collections.abc import Sequence

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.basics.cells import per_cell

RARE = 0.15  # of all answers
# In standard errors. A real end of the scale lies well on the other side of zero.
CLEAR, DOUBTFUL = 2.75, 1.0
FEWEST_PEOPLE = 5
MOST_CELLS = 100_000  # more are not needed to tell


def out_of_order(
    answers: Sequence[Ints], codes: Sequence[Sequence[int]]
) -> tuple[float, list[int]]:
    """The strongest evidence against a rare end of the scale, and its one or two codes.

    `answers` has an array of positions in `codes` for each item, negative for no answer.
    """
    scale = sorted({code for own in codes for code in own})
    if len(scale) < 3 or len(answers) < 4:
        return 0.0, []
    step = len(answers) * len(answers[0]) // MOST_CELLS + 1
    ranks = np.array(
        [
            per_cell(np.searchsorted(scale, own), np.maximum(column[::step], -1), empty=-1)
            for column, own in zip(answers, codes, strict=True)
        ],
        dtype=np.int8,
    )
    answered = ranks >= 0
    strongest: tuple[float, list[int]] = (0.0, [])
    for from_end, ordered in ((ranks, scale), (len(scale) - 1 - ranks, scale[::-1])):
        # Two codes, such as 6 and 7, hide each other, so they are also tried together.
        for depth in (1, 2) if len(scale) > 4 else (1,):
            suspect = answered & (from_end < depth)
            if not 0 < np.count_nonzero(suspect) < RARE * np.count_nonzero(answered):
                break
            trusted = answered & ~suspect
            z = (
                np.inf
                if _fills_whole_rows(suspect, trusted)
                else _evidence(from_end, suspect, trusted)
            )
            strongest = max(strongest, (z, sorted(ordered[:depth])))
            if z > CLEAR:
                return strongest
    return strongest


def _fills_whole_rows(suspect: Flags, trusted: Flags) -> bool:
    """Is the code found only among people who have nothing else, as if they were absent?"""
    has_code, has_other = suspect.any(axis=0), trusted.any(axis=0)
    return bool(has_code.sum() >= FEWEST_PEOPLE and not (has_code & has_other).any())


def _evidence(from_end: Ints, suspect: Flags, trusted: Flags) -> float:
    """A z statistic: how much further from the end are people with the code than those next to it?

    All arrays are (items, people), and `from_end` is 0 for the end under test.
    """
    expected, known = _expected_from_others(from_end, trusted)
    nearest = np.where(trusted, from_end, np.iinfo(np.int8).max).min(axis=1, keepdims=True)
    with_code, next_to_it = suspect & known, trusted & known & (from_end == nearest)
    if np.count_nonzero(with_code.any(axis=0)) < FEWEST_PEOPLE:
        return 0.0

    # Within items, regress the expectation on having the code, with errors clustered by person.
    compared = with_code | next_to_it
    n = np.maximum(compared.sum(axis=1, keepdims=True, dtype=np.float32), 1)
    x = (with_code - with_code.sum(axis=1, keepdims=True, dtype=np.float32) / n) * compared
    y = expected - (expected * compared).sum(axis=1, keepdims=True) / n
    by_person = (x * y).sum(axis=0)
    # Some people go straight to the end of a scale, so a real end may be a little out of order.
    # A code for no answer lies nearer to the average, which is zero, than to its neighbour.
    shift = by_person.sum() / max(float((x * x).sum()), 1e-12)
    to_average = -expected[next_to_it].sum() / max(int(next_to_it.sum()), 1)
    if shift < to_average / 2:
        return 0.0
    return float(by_person.sum() / np.sqrt(by_person @ by_person + 1e-12))


def _expected_from_others(scores: Ints, trusted: Flags) -> tuple[Floats, Flags]:
    """For each cell, the mean of the person's other answers, weighted by their covariance with it.

    The weights take care of reversed items and of questionnaires with several scales.
    """
    seen = trusted.astype(np.float32)
    means = (scores * seen).sum(axis=1, keepdims=True) / np.maximum(seen.sum(1, keepdims=True), 1)
    deviations = (scores - means) * seen
    products = deviations @ deviations.T
    np.fill_diagonal(products, 0)
    # A person's own share of the covariances would make the trusted answers look more in order.
    squares = deviations**2
    own_share = deviations * (squares.sum(axis=0) - squares)
    total_weight = abs(products) @ seen
    known = total_weight > 0
    return (products @ deviations - own_share) / np.where(known, total_weight, 1), known
