"""Where each parameter and each answer category of a test sits in a flat array."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.irt.curves import Curves, Logistic, PartialCredit, Trait
from difkit.irt.families import FAMILIES

SLOPE, INTERCEPT, GUESSING, TRAIT = range(4)  # the roles that a parameter can have
MEAN, LOG_SD = -2, -1  # a row of parameters ends with the trait's


@dataclass(frozen=True)
class Block:
    """Items with the same kind of curve and number of categories, computed together."""

    curves: type[Curves]
    items: Ints
    roles: tuple[int, ...]  # of one item's parameters
    n_categories: int
    columns: slice  # its part of a row of parameters
    categories: slice  # its part of the list of all categories

    @property
    def positions(self) -> Ints:
        """The columns of its parameters, as (items, parameters)."""
        return np.arange(self.columns.start, self.columns.stop).reshape(len(self.items), -1)

    def curves_at(self, parameters: Floats, theta: Floats) -> Curves:
        own = parameters[:, self.columns].reshape(len(parameters), len(self.items), -1)
        return self.curves(own, theta)

    def expected_with_rates(self, parameters: Floats, theta: Floats) -> tuple[Floats, Floats]:
        """The mean answers, as (cells, items, nodes), and their derivatives in the item's
        parameters, as (cells, items, parameters, nodes)."""
        curves = self.curves_at(parameters, theta)
        by_answer = np.arange(self.n_categories)[:, None] * np.exp(curves.log_p)
        return by_answer.sum(axis=2), (curves.score() * by_answer[:, :, None]).sum(axis=3)


class Layout:
    """The order of a test's parameters: block by block, item by item, and last the trait.

    An item's slope comes first, then an intercept for each step, then any guessing.

    >>> layout = layout_of(models=("2pl", "graded"), n_categories=(2, 3))
    >>> layout.item.tolist(), layout.role.tolist()
    ([0, 0, 1, 1, 1, 2, 2], [0, 1, 0, 1, 1, 3, 3])
    """

    def __init__(self, models: tuple[str, ...], n_categories: tuple[int, ...]) -> None:
        self.models, self.n_categories = models, np.array(n_categories)
        self.n_items = len(models)
        self.blocks = blocks = _blocks(models, n_categories)
        # Rasch and 1PL items have the 2PL's curve too.
        self.is_2pl = all(block.curves is Logistic for block in self.item_blocks)

        # For each parameter: its item and role. For each category: its item.
        self.item = np.concatenate([np.repeat(b.items, len(b.roles)) for b in blocks])
        self.role = np.concatenate([np.tile(b.roles, len(b.items)) for b in blocks])
        self.category_item = np.concatenate([np.repeat(b.items, b.n_categories) for b in blocks])
        self.n_parameters = len(self.item)

        # For each item: the column of its slope, and the position of its lowest category.
        self.slopes = np.unique(self.item, return_index=True)[1][:-1]
        self.first_category = np.unique(self.category_item, return_index=True)[1]
        slope_rule = np.array([FAMILIES[model].slope for model in models])
        self.own_slope: Flags = slope_rule == "own"  # (items,)
        self.has_equal_slopes = not self.own_slope.all()
        self.common_slopes = self.slopes[slope_rule == "common"]  # columns that are one parameter
        self.unit_slopes = self.slopes[slope_rule == "one"]  # columns that are fixed at 1

        # For each intercept: its column, its item's slope, and the category that it opens.
        self.intercepts = np.flatnonzero(self.role == INTERCEPT)
        self.intercept_slopes = self.slopes[self.item[self.intercepts]]
        self.intercept_step = self.intercepts - self.intercept_slopes
        self.slope_of = np.zeros((self.n_parameters, self.n_parameters))  # 1 at [intercept, slope]
        self.slope_of[self.intercepts, self.intercept_slopes] = 1
        self.guessing = np.flatnonzero(self.role == GUESSING)
        # For each item: does a step compare neighbouring categories, and not all above and below?
        self.partial_credit = np.zeros(self.n_items, dtype=bool)
        for block in self.item_blocks:
            self.partial_credit[block.items] = block.curves is PartialCredit
        # Where the items' own small matrices sit in a flattened parameters x parameters matrix.
        self.diagonal_blocks = np.flatnonzero(self.item[:, None] == self.item)

    @property
    def item_blocks(self) -> list[Block]:
        """All blocks but the last, which is the trait's."""
        return self.blocks[:-1]

    def curves(self, parameters: Floats, theta: Floats) -> list[Curves]:
        """Each block's curves, for `parameters` (cells, parameters) at `theta` (cells, nodes)."""
        return [block.curves_at(parameters, theta) for block in self.blocks]

    def item_scores(self, parameters: Floats, theta: Floats) -> dict[int, Floats]:
        """For one row of parameters, each item's `score`, as (parameters, categories, nodes)."""
        scores: dict[int, Floats] = {}
        for block in self.item_blocks:
            score = block.curves_at(parameters[None], theta[None]).score()[0]
            scores.update(zip(block.items.tolist(), score, strict=True))
        return scores

    def by_step(self, table: Floats) -> Floats:
        """The intercepts of a table as (rows, items, steps), padded with NaN."""
        steps = np.full((len(table), self.n_items, self.n_categories.max() - 1), np.nan)
        steps[:, self.item[self.intercepts], self.intercept_step - 1] = table[:, self.intercepts]
        return steps

    @np.errstate(invalid="ignore")  # a failed fit's steps may cross, and its curve is then NaN
    def expected_scores(self, parameters: Floats, theta: Floats) -> Floats:
        """Each item's mean answer (0, 1, ...) at each theta, as (cells, items, nodes)."""
        expected = np.empty((len(parameters), self.n_items, theta.shape[1]))
        for block in self.item_blocks:
            probabilities = np.exp(block.curves_at(parameters, theta).log_p)
            expected[:, block.items] = np.arange(block.n_categories) @ probabilities
        return expected

    def information(self, parameters: Floats, theta: Floats) -> Floats:
        """Each item's Fisher information about theta, as (cells, items, nodes)."""
        information = np.empty((len(parameters), self.n_items, theta.shape[1]))
        for block in self.item_blocks:
            curves = block.curves_at(parameters, theta)
            # Raising theta by one raises every intercept by the slope.
            by_intercepts = curves.score()[:, :, np.equal(block.roles, INTERCEPT)].sum(axis=2)
            by_theta = parameters[:, self.slopes[block.items], None, None] * by_intercepts
            information[:, block.items] = (np.exp(curves.log_p) * by_theta**2).sum(axis=2)
        return information


type _Kind = tuple[type[Curves], tuple[int, ...], int]  # curves, roles and number of categories


def _blocks(models: tuple[str, ...], n_categories: tuple[int, ...]) -> list[Block]:
    """Sort the items into blocks, those with the fewest parameters first, and add the trait."""
    members: dict[_Kind, list[int]] = {}
    for item, (model, n) in enumerate(zip(models, n_categories, strict=True)):
        family = FAMILIES[model]
        roles = (SLOPE, *[INTERCEPT] * (n - 1), *[GUESSING] * family.guessing)
        members.setdefault((family.curves_for(n), roles, n), []).append(item)
    kinds = sorted(members, key=lambda kind: (kind[2], len(kind[1]), kind[0].__name__))
    trait: _Kind = (Trait, (TRAIT, TRAIT), 1)
    members[trait] = [len(models)]

    blocks, column, category = [], 0, 0
    for curves, roles, n in [*kinds, trait]:
        items = members[curves, roles, n]
        columns = slice(column, column + len(items) * len(roles))
        categories = slice(category, category + len(items) * n)
        blocks.append(Block(curves, np.array(items), roles, n, columns, categories))
        column, category = columns.stop, categories.stop
    return blocks


# A simulation asks for the same layout thousands of times, and a layout never changes.
layout_of = lru_cache(maxsize=32)(Layout)
