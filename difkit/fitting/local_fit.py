"""Every item's differences between the groups, from one expansion of the likelihood.

Near a fitted model the log-likelihood is a parabola, whose top is found by linear algebra. Each
group's items may move by

    a move common to all groups  +  the group's link  +  the group's own DIF, if the item is free

The link shifts and stretches the group's trait, which moves all of its items at once. What is left
of the gradient at the top is each anchor's score for DIF (Neyman's C(alpha) test).
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.irt.directions import BEND, GUESS, SHAPE, SHIFT, STEP, TILT
from difkit.irt.layout import Block
from difkit.irt.solver.expansion import Expansion

# SDs of normal priors on the moves. They matter only where the answers say next to nothing.
VAGUE = 10.0
PRIOR_SD = {SHIFT: VAGUE, TILT: VAGUE, STEP: VAGUE, GUESS: 0.5, BEND: 0.3, SHAPE: 0.1}
PINNED = 1e12  # the precision of something that may not move
LINK = slice(0, 2)  # a group's own moves begin with its link's shift and stretch


@dataclass(frozen=True)
class ItemDifferences:
    """How one block's items differ between groups, in their shift, tilt and steps.

    Each item is measured against its *baseline*, the group that answered it most. No test depends
    on that choice. Flat arrays run over the groups, and within each over the directions.
    """

    block: Block
    tested: Flags  # (items, groups, directions): false for the baseline, and where nobody answered
    estimate: Floats  # (items, groups * directions); zero where not tested
    fitted: Floats  # the same in the expansion's own table, where anchors do not differ
    precision: Floats  # of the estimate under the model; the identity where not tested
    covariance: Floats  # of the estimate under the sampling design; zero where not tested
    by_link: Floats  # (items, groups * directions, 2 * groups): what each group's link explains

    @property
    def items(self) -> Ints:
        return self.block.items

    def where(self, kept: Flags, other: ItemDifferences) -> ItemDifferences:
        """These estimates for the `kept` items of the test, and the `other` ones for the rest."""
        kept = kept[self.items, None]
        return replace(
            self,
            estimate=np.where(kept, self.estimate, other.estimate),
            precision=np.where(kept[..., None], self.precision, other.precision),
            covariance=np.where(kept[..., None], self.covariance, other.covariance),
        )

    def with_link_error(self, mean: Floats, covariance: Floats) -> ItemDifferences:
        """These differences, if the links should be moved by an amount with these moments."""
        return replace(
            self,
            estimate=self.estimate - self.by_link @ mean,
            covariance=self.covariance + self.by_link @ covariance @ self.by_link.mT,
        )


class LocalFit:
    """The top of the expansion when the `free` items may differ between groups."""

    def __init__(self, expansion: Expansion, free: Flags) -> None:
        self.expansion, self.free = expansion, free
        directions, layout = expansion.directions, expansion.sample.layout
        kind, item = directions.kind, directions.item
        self.position = directions.position(expansion.table)
        self.can_differ = (kind == SHIFT) | (kind == STEP)
        self.can_differ[directions.first[layout.own_slope] + TILT] = True

        # First take out each group's own moves, and then solve for the common ones.
        self.own = np.flatnonzero(
            (kind == SHAPE) | (np.append(free, False)[item] & self.can_differ)
        )
        self.own_moves = self._own_moves()
        prior_precision = np.array([PRIOR_SD[k] for k in range(SHAPE + 1)])[kind] ** -2.0
        own_precision = np.tile([0.01, 0.01, *prior_precision[self.own]], (len(self.position), 1))
        own_precision[0, LINK] = PINNED  # the first group sets the scale
        with_own = expansion.information @ self.own_moves
        self.own_covariance = np.linalg.inv(
            _plus_diagonal(self.own_moves.mT @ with_own, own_precision)
        )
        self.regression = self.own_covariance @ with_own.mT  # of own moves on common ones
        self.information = expansion.information - with_own @ self.regression
        prior_precision[kind == SHAPE] = PINNED
        self.common_covariance = np.linalg.inv(
            _plus_diagonal(self.information.sum(axis=0), prior_precision)
        )

    def _own_moves(self) -> Floats:
        """(groups, directions, own moves): what each of a group's own moves does to its items."""
        first, (n_groups, n_directions) = self.expansion.directions.first, self.position.shape
        moves = np.zeros((n_groups, n_directions, LINK.stop + len(self.own)))
        slopes = self.position[:, first + TILT]
        moves[:, first + SHIFT, 0] = moves[:, first + TILT, 1] = slopes
        moves[:, self.own, LINK.stop + np.arange(len(self.own))] = 1
        return moves

    def _solve(self, gradients: Floats) -> Floats:
        """For gradients (groups, directions, n): an anchor's score, and a free item's move."""
        own_gradients = self.own_moves.mT @ gradients
        left = gradients - self.regression.mT @ own_gradients
        common = self.common_covariance @ left.sum(axis=0)
        found = left - self.information @ common
        own = self.own_covariance @ own_gradients - self.regression @ common
        found[:, self.own] = own[:, LINK.stop :]
        return found

    def differences(self, gradient_draws: Iterable[Floats] | None = None) -> list[ItemDifferences]:
        """Each item's differences, as if it alone were set free besides the `free` items.

        With `gradient_draws` from the expansion, the covariance is the sandwich.
        """
        solved = self._solve(self.expansion.gradient[..., None])
        solved[:, self.own, 0] += self.position[:, self.own]  # where a free item's move ends
        blocks = [_BlockFit(self, block) for block in self.expansion.sample.layout.item_blocks]
        covariances = [block.covariance for block in blocks]
        if gradient_draws is not None:
            covariances = [np.zeros(block.covariance.shape) for block in blocks]
            for draws in map(self._solve, gradient_draws):
                for block, covariance in zip(blocks, covariances, strict=True):
                    errors = block.estimates(draws)
                    covariance += errors @ errors.mT
        return [
            ItemDifferences(
                fit.block,
                fit.tested,
                fit.estimates(solved)[..., 0],
                fit.fitted(),
                fit.precision,
                covariance,
                fit.by_link(),
            )
            for fit, covariance in zip(blocks, covariances, strict=True)
        ]


class _BlockFit:
    """The part of a local fit that concerns one block of items."""

    def __init__(self, fit: LocalFit, block: Block) -> None:
        self.fit, self.block, self.free = fit, block, fit.free[block.items]
        first = fit.expansion.directions.first[block.items]
        self.places: Ints = first[:, None] + np.arange(block.n_categories)  # (items, directions)
        sample = fit.expansion.sample
        answered = sample.answered[:, block.items].T  # (items, groups)
        is_baseline = np.arange(answered.shape[1]) == answered.argmax(axis=1)[:, None]
        categories_used = np.count_nonzero(sample.category_counts[:, block.items].sum(axis=0), 1)
        compared = (answered > 0) & ~is_baseline & (categories_used > 1)[:, None]
        self.tested = compared[..., None] & fit.can_differ[self.places][:, None]

        # `against_baseline` subtracts the baseline's value from each tested one.
        flat = self.tested.reshape(len(answered), -1)
        subtract = np.eye(answered.shape[1]) - is_baseline[:, None]
        self.against_baseline = np.kron(subtract, np.eye(block.n_categories)) * flat[..., None]

        # An anchor's score has the precision as its variance; a free item's move, the covariance.
        both = flat[..., None] & flat[:, None]
        known = np.where(both, self._score_or_move_variance(), np.eye(flat.shape[1]))
        known[~self.free] += np.eye(flat.shape[1]) / VAGUE**2
        inverse = np.linalg.inv(known)
        free = self.free[:, None, None]
        self.precision = np.where(free, inverse, known)
        self.covariance = np.where(free, known, inverse) * both
        self.to_estimate = np.where(free, self.against_baseline, self.covariance)

    def _score_or_move_variance(self) -> Floats:
        fit, anchors, free = self.fit, self.places[~self.free], self.places[self.free]
        variance = np.empty(self.against_baseline.shape)
        within, through_common = self._parts(fit.information, fit.information, anchors)
        variance[~self.free] = within - through_common
        own = LINK.stop + np.searchsorted(fit.own, free).clip(max=len(fit.own) - 1)
        within, through_common = self._parts(fit.own_covariance, fit.regression, own)
        contrast = self.against_baseline[self.free]
        variance[self.free] = contrast @ (within + through_common) @ contrast.mT
        return variance

    def _parts(self, within: Floats, on_common: Floats, places: Ints) -> tuple[Floats, Floats]:
        """A variance's part within each group, and the part that the common moves add to all."""
        (n_items, size), n_groups = places.shape, len(within)
        blocks = np.zeros((n_items, n_groups, size, n_groups, size))
        group = np.arange(n_groups)
        blocks[:, group, :, group] = within[:, places[:, :, None], places[:, None]]
        rows = on_common[:, places].swapaxes(0, 1).reshape(-1, on_common.shape[2])
        weighted = rows @ self.fit.common_covariance
        shape = (n_items, n_groups * size, rows.shape[1])
        through_common = weighted.reshape(shape) @ rows.reshape(shape).mT
        return blocks.reshape(through_common.shape), through_common

    def estimates(self, solved: Floats) -> Floats:
        """From the output of `_solve` to the items' differences, as (items, flat, n)."""
        by_item = solved[:, self.places].swapaxes(0, 1)
        return self.to_estimate @ by_item.reshape(len(self.places), -1, solved.shape[2])

    def fitted(self) -> Floats:
        position = self.fit.position[:, self.places].swapaxes(0, 1)
        return np.vecdot(self.against_baseline, position.reshape(len(position), 1, -1))

    def by_link(self) -> Floats:
        """How each group's link would move each item, were the item an anchor."""
        answered = self.fit.expansion.sample.answered[:, self.block.items, None, None]
        by_group = self.fit.own_moves[:, self.places, LINK]  # (groups, items, directions, 2)
        pooled = (by_group * answered).sum(axis=0) / answered.sum(axis=0).clip(1e-9)
        but_first = np.diag(np.arange(len(answered)) > 0)  # the first group sets the scale
        return self.against_baseline @ np.kron(but_first, pooled)


def _plus_diagonal(matrices: Floats, diagonals: Floats) -> Floats:
    return matrices + diagonals[..., None] * np.eye(matrices.shape[-1])
