"""The ways in which an item's curve can move, for tests that look at the likelihood's slope.

With u for theta in SDs of all people together, a direction adds to the logit of every step:

    SHIFT   1                         uniform DIF, if it differs between groups
    TILT    u                         non-uniform DIF
    STEP    a contrast of the steps   DIF in some categories of an ordered item
    BEND    a parabola or cubic in u, or u times a contrast of the steps

GUESS moves the logit of guessing. Bends are no part of any item model. They let a test allow for
a curve whose true shape is not the model's. SHAPE does that for the trait: skew and kurtosis.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np
from scipy.linalg import helmert

from difkit.basics.arrays import Floats, Ints
from difkit.irt.layout import GUESSING, INTERCEPT, LOG_SD, MEAN, Block, Layout

SHIFT, TILT, STEP, GUESS, BEND, SHAPE = range(6)


@dataclass(frozen=True)
class Directions:
    """A row of directions: block by block and item by item, as in the layout, then the trait's."""

    layout: Layout
    centre: float  # the mean of theta over all people
    spread: float  # and its SD

    @classmethod
    def around(cls, layout: Layout, table: Floats, sizes: Floats) -> Self:
        """The directions for groups of these `sizes`, with the traits of this table."""
        means, variances = table[:, MEAN], np.exp(2 * table[:, LOG_SD])
        shares = sizes / sizes.sum()
        centre = shares @ means
        return cls(layout, centre, np.sqrt(shares @ (variances + (means - centre) ** 2)))

    @cached_property
    def kind(self) -> Ints:
        """For each direction: SHIFT, TILT, and so on."""
        blocks = self.layout.item_blocks
        by_block = [np.tile(_kinds(block.roles), len(block.items)) for block in blocks]
        return np.concatenate([*by_block, [SHAPE, SHAPE]])

    @cached_property
    def item(self) -> Ints:
        """For each direction: its item."""
        blocks = self.layout.item_blocks
        by_block = [np.repeat(block.items, len(_kinds(block.roles))) for block in blocks]
        return np.concatenate([*by_block, [self.layout.n_items] * 2])

    @cached_property
    def first(self) -> Ints:
        """For each item: the position of its shift, which its tilt and steps follow."""
        return np.unique(self.item, return_index=True)[1][:-1]

    def moves(self, block: Block) -> Floats:
        """(directions, parameters): how each direction but the bends changes an item's row."""
        is_intercept = np.equal(block.roles, INTERCEPT)
        moves = np.zeros((len(block.roles), len(block.roles)))
        moves[SHIFT, is_intercept] = 1
        moves[TILT, 0], moves[TILT, is_intercept] = 1 / self.spread, -self.centre / self.spread
        moves[STEP : block.n_categories, is_intercept] = _step_contrasts(block.n_categories - 1)
        if GUESSING in block.roles:
            moves[-1, -1] = 1
        return moves

    def position(self, table: Floats) -> Floats:
        """(groups, directions): how far along each direction a table's items lie."""
        position = np.zeros((len(table), len(self.kind)))
        for block in self.layout.item_blocks:
            places = self.first[block.items, None] + np.arange(len(block.roles))
            position[:, places] = table[:, block.positions] @ np.linalg.inv(self.moves(block))
        return position

    def scores(self, by_parameter: list[Floats], theta: Floats, z: Floats) -> list[Floats]:
        """Turn each block's scores for its parameters into scores for its directions.

        The shapes are those of `curves`. `z` is theta in the cells' own SDs.
        """
        u = ((theta - self.centre) / self.spread)[:, None, None, None]
        parabola, cubic, _ = _waves(u)
        found = []
        for block, score in zip(self.layout.item_blocks, by_parameter, strict=False):
            plain = (self.moves(block) @ score.reshape(*score.shape[:3], -1)).reshape(score.shape)
            shift, steps = plain[:, :, :TILT], plain[:, :, STEP : block.n_categories]
            found.append(
                np.concatenate([plain, shift * parabola, shift * cubic, steps * u], axis=2)
            )
        skew_and_kurtosis = np.array(_waves(z)[1:])[:, None]
        return [*found, np.tile(skew_and_kurtosis, (len(theta), 1, 1, 1, 1))]


@cache
def _kinds(roles: tuple[int, ...]) -> tuple[int, ...]:
    n_contrasts = roles.count(INTERCEPT) - 1
    guess = [GUESS] * roles.count(GUESSING)
    return (SHIFT, TILT, *[STEP] * n_contrasts, *guess, *[BEND] * (2 + n_contrasts))


@cache
def _step_contrasts(n_steps: int) -> Floats:
    return helmert(n_steps)


def _waves(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Curves like the polynomials of degree 2, 3 and 4 in the middle, and bounded in the tails.

    For a normal x each has a mean of zero and an SD of about one. True polynomials would let a few
    extreme people decide a test.
    """
    squared = x * x
    fading = np.exp(-squared / 8)
    squared = squared * 1.25  # the fading narrows the normal density by this factor
    return (
        (squared - 1) * fading,
        x * (squared - 3) * fading * 0.8,
        (squared * (squared - 6) + 3) * fading * 0.35,
    )
