"""What unanswered items do to a matching score.

A total over 5 items and one over 20 cannot be compared, nor totals over easy and hard items. So
people are compared only within their booklet, and gaps inside it are filled in for the score.
"""

from collections.abc import Iterator

import numpy as np

from difkit.basics.arrays import MISSING, Flags, Floats, Ints
from difkit.responses import Responses

BLOCK_CELLS = 2**18  # arrays are worked on in blocks of about this many numbers
BOOKLET_PEOPLE, BOOKLET_SHARE = 10, 0.01  # fewer people than either do not make a booklet
BOOKLET_LENGTH = 0.8  # a longer part of another booklet is that booklet with a few gaps


def blocks(length: int, width: int) -> Iterator[slice]:
    """Cut `length` rows of `width` numbers into blocks that need little memory."""
    step = max(BLOCK_CELLS // max(width, 1), 1)
    return (slice(start, start + step) for start in range(0, length, step))


def point_values(data: Responses) -> Floats:
    """What each answer adds to a total, as (items, categories + 1). MISSING finds the final 0."""
    values = np.zeros((len(data.items), data.n_categories.max() + 1))
    for item, codes in enumerate(data.codes):
        values[item, : len(codes)] = [code - codes[0] for code in codes]
    return values


def item_easiness(data: Responses, values: Floats) -> Floats:
    """How much easier each item is than the others that the same people answered.

    Someone who earned a share p of their possible points is expected to earn, on an item, the share
    p + p (1 - p) (its easiness - the mean easiness of their items). Item means would not do: an
    item that only able people were given would look easy.
    """
    worth, n_items = values.max(axis=1), len(values)
    equations, surplus = np.zeros((n_items, n_items)), np.zeros(n_items)
    for rows in blocks(*data.answers.shape):
        answers = data.answers[rows]
        earned, possible = values[np.arange(n_items), answers], (answers != MISSING) * worth
        total = np.maximum(possible.sum(axis=1), 1)
        share = earned.sum(axis=1) / total
        room = share * (1 - share)
        equations += np.diag(room @ possible) - (possible.T * (room / total)) @ possible
        surplus += earned.sum(axis=0) - share @ possible
    return np.linalg.lstsq(equations, surplus, rcond=1e-10)[0]


def find_booklets(
    data: Responses, matching: Flags, worth: Floats, easiness: Floats
) -> tuple[Flags, Ints]:
    """The booklets as (booklets, items), and the shortest that holds each person's answers.

    A booklet is a set of matching items that many people, from two groups or more, answered.
    The first is the whole matching test, which holds everyone else.
    """
    packed = np.concatenate(
        [
            np.packbits((data.answers[rows] != MISSING) & matching, axis=1)
            for rows in blocks(*data.answers.shape)
        ]
    )
    as_bytes = np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel()
    _, first, pattern, count = np.unique(
        as_bytes, return_index=True, return_inverse=True, return_counts=True
    )
    candidates = []
    for common in np.flatnonzero(count >= max(BOOKLET_PEOPLE, BOOKLET_SHARE * len(packed))):
        items = (data.answers[first[common]] != MISSING) & matching
        if items @ worth > 0 and np.ptp(data.membership[pattern == common]) > 0:
            candidates.append(items)

    booklets, booklet_of = [matching], np.zeros(len(first), dtype=int)
    # Longest first. Easiness breaks ties, so that the order of rows and columns does not.
    for items in sorted(candidates, key=lambda items: (-(items @ worth), items @ easiness)):
        holder = min(longer @ worth for longer in booklets if longer[items].all())
        if items @ worth <= BOOKLET_LENGTH * holder:
            booklet_of[~(packed[first] & ~np.packbits(items)).any(axis=1)] = len(booklets)
            booklets.append(items)
    return np.array(booklets), booklet_of[pattern]
