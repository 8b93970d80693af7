"""Which items make a matching score where the groups were given different items.

On chained forms, A shares some items with B, and B others with C. An item that A and B share can
be tested only on a score that both of them have: the total of the items that they share.
"""

from collections.abc import Iterator

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.methods.observed.gaps import BOOKLET_LENGTH, BOOKLET_SHARE

FEWEST_PEOPLE = 20  # a smaller group has no say in the score, and is left out of joint tests
FEWEST_COMMON = 4  # items


def large_enough(people: Floats | Ints) -> Flags:
    """From (tests, groups) counts, the groups with enough people; all, unless two have enough."""
    large = people >= FEWEST_PEOPLE
    return np.where(large.sum(axis=1, keepdims=True) > 1, large, people > 0)


def linked_scores(
    answered: Ints, worth: Floats, matching: Flags, studied: Ints
) -> Iterator[tuple[Flags, Flags]]:
    """Each set of matching items that is needed, with a mask of the `studied` items that use it.

    `answered` counts the answers as (groups, items), and `worth` is each item's points.
    """
    # A stray answer does not mean that a group was given the item.
    given = answered > BOOKLET_SHARE * answered.max(axis=1, keepdims=True)
    # An item that one group alone was given puts nobody on a common scale.
    general = matching & (given.sum(axis=0) > 1)
    groups, of_item = np.unique(large_enough(answered.T[studied]), axis=0, return_inverse=True)
    scores = np.array([_score_of(given[these] & general, general, worth) for these in groups])
    distinct, of_groups = np.unique(scores, axis=0, return_inverse=True)
    for k, score in enumerate(distinct):
        yield score, of_groups[of_item] == k


def _score_of(given: Flags, general: Flags, worth: Floats) -> Flags:
    """The matching items for some groups. `given` says which of the `general` ones each has."""
    nearly_all = BOOKLET_LENGTH * (general @ worth)
    if len(given) < 2 or (given @ worth).min() > nearly_all:
        return general  # the few that a group lacks are filled in, like any gap
    common, shared = given.all(axis=0), given.sum(axis=0) > 1
    least_in_a_group = ((given & shared) @ worth).min()
    if common.sum() >= FEWEST_COMMON and 2 * (common @ worth) >= least_in_a_group:
        return common
    return shared if shared @ worth <= nearly_all else general
