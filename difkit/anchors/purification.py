"""Iterative purification: drop the flagged items from the anchors, test again, and repeat."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Flags

MAX_ROUNDS = 10


@dataclass(frozen=True)
class Purification:
    """Where a purification ended, and how it got there."""

    anchors: Flags  # (items,): the purified set
    flagged: tuple[Flags, ...]  # for each round, the items that it flagged
    settled: bool  # whether `anchors` are exactly the starting items that they leave unflagged
    note: str  # a sentence for the user on how it ended


def purify(
    flag: Callable[[Flags], Flags], start: Flags, *, fewest: int = 1, max_rounds: int = MAX_ROUNDS
) -> Purification:
    """Seek the anchors, among `start`, that flag none of their own.

    `flag(anchors)` tests every item against a mask of anchors and says which show DIF. An item
    that was dropped returns when a later round clears it. The search always ends:

    - in a cycle, with the items that no round of the cycle flagged;
    - after `max_rounds`, with the items that the last round did not flag;
    - when fewer than `fewest` items would remain, with the last set that was large enough.

    >>> result = purify(lambda anchors: np.array([True, False, False]), np.ones(3, dtype=bool))
    >>> result.anchors, result.note
    (array([False,  True,  True]), 'Purification settled after 2 rounds.')
    """
    anchors = start
    tried: list[Flags] = []
    flagged: list[Flags] = []

    def ended(anchors: Flags, how: str, why: str = "") -> Purification:
        rounds = f"{len(flagged)} round{'' if len(flagged) == 1 else 's'}"
        note = f"Purification {how} after {rounds}{why}."
        return Purification(anchors, tuple(flagged), how == "settled", note)

    for _ in range(max_rounds):
        tried.append(anchors)
        flagged.append(flag(anchors))
        clean = start & ~flagged[-1]
        if np.array_equal(clean, anchors):
            return ended(anchors, "settled")
        repeats = [i for i, earlier in enumerate(tried) if np.array_equal(clean, earlier)]
        if repeats:
            clean = np.all(tried[repeats[0] :], axis=0)
        if np.count_nonzero(clean) < fewest:
            return ended(anchors, "stopped", ": too few items were left, so flagged ones stay in")
        if repeats:
            return ended(clean, "began to cycle", ": it keeps the items that the cycle never flags")
        anchors = clean
    return ended(anchors, "had not settled", ": it keeps the items that the last did not flag")
