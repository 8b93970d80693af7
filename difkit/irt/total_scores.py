"""Observed and expected answers among people with the same total score.

Given the total, an answer's probability does not involve theta (Orlando and Thissen, 2000):

    P(answer j = k | total s) = E[P_jk(theta) P(the other items sum to s - k | theta)] / P(total s)

The total is that of the items which the person answered, so gaps and booklets need no imputation.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.irt.chunks import chunks
from difkit.irt.fitted_group import FittedGroup

# A Fourier transform is exact to about 1e-16, so it cannot split up a total rarer than this.
RAREST_TOTAL = 1e-11


@dataclass(frozen=True)
class ScoreTables:
    """For each item, a table of score levels by answers. Weighted counts are effective counts."""

    observed: Floats  # (items, levels, categories)
    expected: Floats
    design_effect: Floats  # (items,): how much clusters inflate the variance of the counts


def score_tables(group: FittedGroup) -> ScoreTables:
    """Count the answers at each level: the total on all items that the group answered.

    For a person with gaps, the level is their total plus what they would be expected to add to it.
    """
    patterns, pattern = group.patterns
    n_items, n_categories, _ = group.p.shape
    highest = group.layout.n_categories - 1
    n_levels = int(highest @ patterns.any(axis=0)) + 1

    # The lowest and the highest total, and a single answer, leave nothing to predict.
    total = np.where(group.seen, group.answers, 0).sum(axis=1)
    several = patterns.sum(axis=1) > 1
    people = np.flatnonzero(
        (total > 0) & (total < (patterns @ highest)[pattern]) & several[pattern]
    )

    # People with the same items and the same total form a stratum, and share their expectations.
    strata, stratum = np.unique(pattern[people] * n_levels + total[people], return_inverse=True)
    stratum_pattern, stratum_total = np.divmod(strata, n_levels)
    chances = np.empty((len(strata), n_items, n_categories))
    for rows in chunks(len(strata), 4 * (n_items * n_categories + group.n_nodes)):
        needed, position = np.unique(stratum_pattern[rows], return_inverse=True)
        chances[rows] = _given_total(group, patterns[needed], position, stratum_total[rows])
    possible = chances.any(axis=(1, 2))[stratum]
    people, stratum = people[possible], stratum[possible]

    mean_answers = chances @ np.arange(n_categories)
    gaps = patterns.any(axis=0) & ~patterns[stratum_pattern]
    stratum_level = stratum_total + np.rint((mean_answers * gaps).sum(axis=1)).astype(int)
    chances *= patterns[stratum_pattern][..., None]

    answers, weights, level = group.answers[people], group.weights[people], stratum_level[stratum]
    by_level = sparse.csr_array((weights, (level, np.arange(len(people)))), (n_levels, len(people)))
    observed = np.stack([by_level @ (answers == k) for k in range(n_categories)], axis=2)
    strata_by_level = sparse.csr_array((weights, (level, stratum)), (n_levels, len(strata)))
    expected = strata_by_level @ chances.reshape(len(strata), n_items * n_categories)

    # Kish's effective number of people, (sum of w)^2 / sum of w^2, restores a count's variance.
    squares = by_level.power(2) @ group.seen[people]
    shrink = (observed.sum(axis=2) / np.where(squares > 0, squares, 1))[..., None]
    design_effect = np.ones(n_items)
    if group.cluster is not None:
        residuals = (answers - mean_answers[stratum]) * group.seen[people] * weights[:, None]
        design_effect = _design_effect(residuals, group.cluster[people] * n_levels + level)
    return ScoreTables(
        (observed * shrink).swapaxes(0, 1),
        (expected.reshape(observed.shape) * shrink).swapaxes(0, 1),
        design_effect,
    )


def _given_total(group: FittedGroup, patterns: Flags, pattern: Ints, total: Ints) -> Floats:
    """P(answer | total on the items of a pattern), as (strata, items, categories).

    The Fourier transform of a sum's distribution is the product of its terms' transforms, and so
    leaving out an item is one division. This gives the numbers of Lord and Wingersky's recursion,
    for all items and patterns at once.
    """
    n_items, n_categories, n_nodes = group.p.shape
    highest = int((patterns @ (group.layout.n_categories - 1)).max())
    length = highest + 1 + highest % 2  # odd, or a fair coin's transform would have a zero
    answered, complete = patterns.astype(complex), patterns.all()
    joint = np.zeros((len(total), n_items, n_categories))

    for frequency in range(length // 2 + 1):
        angle = 2 * np.pi * frequency / length
        of_answer = group.p * np.exp(1j * angle * np.arange(n_categories))[:, None]
        of_item = of_answer.sum(axis=1)
        if len(patterns) == 1:
            of_total = group.density * of_item[patterns[0]].prod(axis=0, keepdims=True)
        else:
            of_total = group.density * np.exp(answered @ np.log(of_item))
        # For an answered item, the answer takes the item's place in the total.
        in_place = (of_answer / of_item[:, None]).reshape(-1, n_nodes)
        of_joint = (of_total @ in_place.T).reshape(-1, n_items, n_categories)
        if not complete:  # any other item's answer comes on top of the total
            on_top = (of_total @ group.p.reshape(-1, n_nodes).T).reshape(of_joint.shape)
            of_joint = np.where(patterns[..., None], of_joint, on_top)
        # Transform back. Every frequency but zero also stands for its mirror image.
        back = np.exp(-1j * angle * total) * (2 if frequency else 1) / length
        joint += (of_joint[pattern] * back[:, None, None]).real

    joint = joint.clip(0)  # rounding can leave an impossible answer a hair below zero
    of_the_total = joint.sum(axis=2, keepdims=True)
    return joint / np.where(of_the_total > RAREST_TOTAL, of_the_total, np.inf)


def _design_effect(residuals: Floats, unit: Ints) -> Floats:
    """For each item, the variance of the residuals' sums by unit, over that of the residuals."""
    units, position = np.unique(unit, return_inverse=True)
    sums = np.zeros((len(units), residuals.shape[1]))
    np.add.at(sums, position, residuals)
    apart = (residuals**2).sum(axis=0)
    return np.divide((sums**2).sum(axis=0), apart, out=np.ones(len(apart)), where=apart > 0)
