"""Alignment: the groups' means and SDs under which their separate fits agree best.

A group that was fitted as N(0, 1) fits just as well as N(mean, sd), with

    slope / sd    and    intercept - mean * slope / sd

Alignment minimises the sum, over all pairs of groups and all these parameters, of

    weight * (difference^2 + EPSILON)^(1/4)

Like a square root, this loss prefers a few large differences to many small ones. The loss depends
on the origin and unit of the trait. So that no group is special, the means average zero and the
SDs multiply to one.

A *link* is an array (2, groups): each group's mean, and the log of the factor on its SD.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import block_diag, null_space

from difkit.basics.arrays import Floats
from difkit.irt.layout import INTERCEPT, Layout

EPSILON = 0.01  # rounds off the loss at zero, as in Asparouhov and Muthen (2014)
# A rounder loss has fewer local minima, so the search starts with one and sharpens it.
EPSILONS = (10.0, 1.0, 0.3, 0.1, 0.03, EPSILON)
MOST_STEPS, MOST_HALVINGS = 200, 30


@dataclass(frozen=True)
class Criterion:
    """The loss of one set of separate fits. Columns with a weight of zero have no part in it."""

    layout: Layout
    table: Floats  # (groups, parameters), with every mean at zero
    weights: Floats  # like `table`; a pair of groups has the product of theirs

    @cached_property
    def slope_columns(self) -> Floats:
        """(parameters, parameters): 1 at [column, its item's slope], for slopes and intercepts."""
        matrix = self.layout.slope_of.copy()
        matrix[self.layout.slopes, self.layout.slopes] = 1
        return matrix

    @cached_property
    def slopes(self) -> Floats:
        """For each entry of the table, its item's slope."""
        return self.table @ self.slope_columns.T

    @cached_property
    def pair_weights(self) -> Floats:
        """(parameters, groups, groups), summing to one."""
        products = self.weights.T[:, :, None] * self.weights.T[:, None]
        products *= 1 - np.eye(len(self.table))
        return products / products.sum()


class Aligned:
    """The parameters under one link, their loss, and the derivatives of both."""

    def __init__(self, criterion: Criterion, link: Floats, epsilon: float | Floats) -> None:
        """`epsilon` is one number, or one for each parameter and pair of groups."""
        self.criterion, self.link, self.epsilon = criterion, link, epsilon
        layout, mean, self.shrink = criterion.layout, link[0, :, None], np.exp(-link[1, :, None])
        self.is_intercept = layout.role == INTERCEPT
        # An aligned entry holds its item's new slope once if it is a slope, and -mean times if not.
        self.times = np.where(self.is_intercept, -mean, 1)
        self.new_slopes = criterion.slopes * self.shrink
        self.values = criterion.table.copy()
        self.values[:, layout.slopes] = 0
        self.values += self.times * self.new_slopes

        self.differences = self.values.T[:, :, None] - self.values.T[:, None]
        self.squares = self.differences**2 + epsilon
        self.pair_losses = criterion.pair_weights * np.sqrt(np.sqrt(self.squares))
        self.loss = float(self.pair_losses.sum())

    @cached_property
    def values_by_link(self) -> Floats:
        """(2, groups, parameters): how each value moves with its own group's link."""
        return -np.array([self.is_intercept * self.new_slopes, self.times * self.new_slopes])

    @cached_property
    def loss_by_values(self) -> Floats:
        """(groups, parameters)"""
        return (self.pair_losses * self.differences / self.squares).sum(axis=2).T

    @cached_property
    def curvature_in_values(self) -> Floats:
        """(parameters, groups, groups): the second derivatives of the loss within each column."""
        bend = self.pair_losses * (self.epsilon - self.differences**2 / 2) / self.squares**2
        return bend.sum(axis=2)[:, :, None] * np.eye(bend.shape[1]) - bend

    @cached_property
    def gradient(self) -> Floats:
        """(2, groups): of the loss in the link."""
        return np.vecdot(self.values_by_link, self.loss_by_values)

    @cached_property
    def gradient_by_values(self) -> Floats:
        """(2, groups, groups, parameters): how the gradient moves with each aligned value."""
        return self.values_by_link[:, :, None] * self.curvature_in_values.transpose(1, 2, 0)

    def hessian(self) -> Floats:
        """Of the loss in the flattened link."""
        hessian = np.einsum("aghp,bhp->agbh", self.gradient_by_values, self.values_by_link)
        # The values are curved in the link too. A derivative in log SD only changes the sign.
        group = np.arange(len(self.values))
        hessian[0, group, 1, group] -= self.gradient[0]
        hessian[1, group, :, group] -= self.gradient.T
        return hessian.reshape(self.link.size, -1)

    @cached_property
    def values_by_table(self) -> Floats:
        """(groups, parameters, parameters): how values move with the separate fits' own entries."""
        by_slope = (self.times * self.shrink)[:, :, None] * self.criterion.slope_columns
        is_no_slope = np.ones(self.values.shape[1])
        is_no_slope[self.criterion.layout.slopes] = 0
        return by_slope + np.diag(is_no_slope)

    def link_by_table(self, moves: Floats) -> Floats:
        """(2, groups, groups, parameters): how the best link moves with each entry of the table.

        At the best link the gradient is zero, and it must stay so when an entry changes.
        """
        by_group = self.gradient_by_values.reshape(self.link.size, *self.values.shape)
        through_values = (by_group.swapaxes(0, 1) @ self.values_by_table).swapaxes(0, 1)
        gradient_by_table = through_values.reshape(self.gradient_by_values.shape)
        # `values_by_link` is itself in proportion to the slopes.
        per_slope = -self.shrink * np.array(np.broadcast_arrays(self.is_intercept, self.times))
        directly = (per_slope * self.loss_by_values) @ self.criterion.slope_columns
        group = np.arange(len(self.values))
        gradient_by_table[:, group, group] += directly

        change = moves.T @ gradient_by_table.reshape(self.link.size, -1)
        response = moves @ np.linalg.solve(moves.T @ self.hessian() @ moves, change)
        return -response.reshape(gradient_by_table.shape)


def allowed_moves(n_groups: int, *, free_sd: bool) -> Floats:
    """Columns that span the flattened links whose means sum to zero, as do their log factors.

    Without `free_sd`, only the means move.
    """
    centred = null_space(np.ones((1, n_groups)))
    return block_diag(centred, centred if free_sd else centred[:, :0])


def align(criterion: Criterion, moves: Floats) -> Aligned | None:
    """The best link among the allowed `moves`, or None if the loss has no proper minimum."""
    link, found = np.zeros((2, len(criterion.table))), None
    for epsilon in EPSILONS:
        if (found := _descend(criterion, link, epsilon, moves)) is None:
            return None
        link = found.link
    return found


def _descend(criterion: Criterion, link: Floats, epsilon: float, moves: Floats) -> Aligned | None:
    """Newton's method, which turns downhill wherever the loss curves the wrong way."""
    here, is_last = Aligned(criterion, link, epsilon), epsilon == EPSILON
    for _ in range(MOST_STEPS):
        bends, axes = np.linalg.eigh(moves.T @ here.hessian() @ moves)
        directions = moves @ axes
        along = here.gradient.ravel() @ directions / np.maximum(np.abs(bends), 1e-12)
        step = -(directions @ along).reshape(here.link.shape)
        length = np.abs(step).max()
        if length < (1e-7 if is_last else 1e-2):
            return None if is_last and bends[0] <= 0 else here
        step /= max(1, length / np.sqrt(epsilon), length)  # never leap over a dip
        for _ in range(MOST_HALVINGS):
            there = Aligned(criterion, here.link + step, epsilon)
            if there.loss <= here.loss + 1e-14:
                break
            step /= 2
        here = there
    return None
