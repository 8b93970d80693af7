"""The warning signs: when each is raised, and what it says."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import NormalDist
from typing import Literal

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.basics.words import counted, listed
from difkit.checking.dimensions import SecondDimension
from difkit.checking.moments import ItemMoments, divide

WEAK = 0.10  # an item that correlates less than this with the others says little about the trait
FALSE_ALARMS = 0.05  # for all the items together
SMALL_GROUP = 50

type Kind = Literal["reversed", "weak", "constant", "unanswered", "small group", "second dimension"]


@dataclass(frozen=True)
class Sign:
    kind: Kind
    message: str
    items: tuple[str, ...] = ()
    group: str | None = None


def item_signs(
    items: Sequence[str], overall: ItemMoments, within: Mapping[str, ItemMoments]
) -> Iterator[Sign]:
    """Items that do not go with the others, or do not vary: among everyone, then in each group."""

    def about(which: Flags, kind: Kind, words: str, group: str | None = None) -> Iterator[Sign]:
        if names := tuple(compress(items, which)):
            yield Sign(kind, f"{words}: {listed(names, 12)}.", names, group)

    ceiling = _upper_bound(overall, n_checks=len(items))
    is_reversed = ceiling < 0
    is_weak = ~is_reversed & (ceiling < WEAK)
    is_constant = ~(overall.sd > 1e-6)
    run_against = "Reversed or miskeyed? These run against the other items"
    hardly_relate = "Miskeyed or off topic? These hardly relate to the other items"
    yield from about(is_reversed, "reversed", run_against)
    yield from about(is_weak, "weak", hardly_relate)
    yield from about(is_constant, "constant", "No variation in the answers to")
    if len(within) == 1:
        return
    for group, moments in within.items():
        reversed_here = _upper_bound(moments, n_checks=len(items) * len(within)) < 0
        alike = (moments.n > 1) & ~(moments.sd > 1e-6) & ~is_constant
        yield from about(
            reversed_here & ~is_reversed, "reversed", f"{run_against} in {group}", group
        )
        yield from about(moments.n == 0, "unanswered", f"Nobody in {group} answered", group)
        yield from about(alike, "constant", f"Everyone in {group} gave the same answer to", group)


def _upper_bound(moments: ItemMoments, n_checks: int) -> Floats:
    """How high each item-rest correlation could really be, by Fisher's z with Bonferroni's rule."""
    z = np.arctanh(np.clip(moments.item_rest, -0.999999, 0.999999))
    se = np.sqrt(divide(1.0, moments.effective_n - 3))
    critical = NormalDist().inv_cdf(1 - FALSE_ALARMS / n_checks)
    return np.tanh(z + critical * se)


def size_signs(groups: Sequence[str], sizes: Ints) -> Iterator[Sign]:
    """Groups that are too small to say much about."""
    for group, size in zip(groups, sizes.tolist(), strict=True):
        if size < SMALL_GROUP:
            message = f"{group} has only {counted(size, 'person')}, so DIF will be hard to find."
            yield Sign("small group", message, group=group)


def dimension_signs(
    items: Sequence[str], second: SecondDimension, direction: Floats
) -> Iterator[Sign]:
    """A second dimension, with the items at its two ends. `direction` is -1 for reversed items."""
    if not second.found:
        return
    loadings = second.loadings * direction
    highest_first = np.argsort(-loadings)
    clear = abs(loadings).max() / 3
    one_end = [items[j] for j in highest_first if loadings[j] > clear]
    other_end = [items[j] for j in highest_first[::-1] if loadings[j] < -clear]
    yield Sign(
        "second dimension",
        f"A second dimension, {second.strength:.0%} as strong as the first, sets "
        f"{listed(one_end, 5)} apart from {listed(other_end, 5) or 'the rest'}. "
        "Groups that differ on it can show DIF.",
    )
