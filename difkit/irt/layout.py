"""Where each parameter and each answer category of a test sits in a flat array."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.irt.curves import Curves, Graded, Guessing, Logistic, Trait

SLOPE, INTERCEPT, GUESSING, TRAIT = range(4)  # the roles that a parameter can have
MEAN, LOG_SD = -2, -1  # a row of parameters ends with the trait's


@dataclass(frozen=True)
class Family:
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


class Layout:
    """The order of a test's parameters: family by family, item by item, and last the trait.

    >>> layout = layout_of(models=("2pl", "graded"), n_categories=(2, 3))
    >>> layout.item.tolist(), layout.role.tolist()
    ([0, 0, 1, 1, 1, 2, 2], [0, 1, 0, 1, 1, 3, 3])
    """

    def __init__(self, models: tuple[str, ...], n_categories: tuple[int, ...]) -> None:
        self.models, self.n_categories = models, np.array(n_categories)
        self.n_items = len(models)
        self.has_equal_slopes = "rasch" in models or "1pl" in models
        self.families: list[Family] = []
        shapes = [(n, model == "3pl") for n, model in zip(n_categories, models, strict=True)]
        for n, guessing in sorted(set(shapes)):
            items = [j for j, shape in enumerate(shapes) if shape == (n, guessing)]
            roles = (SLOPE, *[INTERCEPT] * (n - 1), *[GUESSING] * guessing)
            self._add(Guessing if guessing else Logistic if n == 2 else Graded, items, roles, n)
        self.is_2pl = set(shapes) == {(2, False)}  # Rasch and 1PL items have its curve too
        self._add(Trait, [self.n_items], (TRAIT, TRAIT), 1)

        # For each parameter: its item and role. For each category: its item.
        self.item = np.concatenate([np.repeat(f.items, len(f.roles)) for f in self.families])
        self.role = np.concatenate([np.tile(f.roles, len(f.items)) for f in self.families])
        self.category_item = np.concatenate(
            [np.repeat(f.items, f.n_categories) for f in self.families]
        )
        self.n_parameters = len(self.item)
        # For each item: the column of its slope, and the position of its lowest category.
        self.slopes = np.unique(self.item, return_index=True)[1][:-1]
        self.first_category = np.unique(self.category_item, return_index=True)[1]
        # For each intercept: its column, its item's slope, and the category that it opens.
        self.intercepts = np.flatnonzero(self.role == INTERCEPT)
        self.intercept_slopes = self.slopes[self.item[self.intercepts]]
        self.intercept_step = self.intercepts - self.intercept_slopes
        self.slope_of = np.zeros((self.n_parameters, self.n_parameters))  # 1 at [intercept, slope]
        self.slope_of[self.intercepts, self.intercept_slopes] = 1
        self.guessing = np.flatnonzero(self.role == GUESSING)
        # Where the items' own small matrices sit in a flattened parameters x parameters matrix.
        self.diagonal_blocks = np.flatnonzero(self.item[:, None] == self.item)

    def _add(self, curves: type[Curves], items: list[int], roles: tuple[int, ...], n: int) -> None:
        column = self.families[-1].columns.stop if self.families else 0
        category = self.families[-1].categories.stop if self.families else 0
        columns = slice(column, column + len(items) * len(roles))
        categories = slice(category, category + len(items) * n)
        self.families.append(Family(curves, np.array(items), roles, n, columns, categories))

    @property
    def item_families(self) -> list[Family]:
        return self.families[:-1]

    def curves(self, parameters: Floats, theta: Floats) -> list[Curves]:
        """Each family's curves, for `parameters` (cells, parameters) at `theta` (cells, nodes)."""
        return [family.curves_at(parameters, theta) for family in self.families]

    def by_step(self, table: Floats) -> Floats:
        """The intercepts of a table as (rows, items, steps), padded with NaN."""
        steps = np.full((len(table), self.n_items, self.n_categories.max() - 1), np.nan)
        steps[:, self.item[self.intercepts], self.intercept_step - 1] = table[:, self.intercepts]
        return steps

    @np.errstate(invalid="ignore")  # a failed fit's steps may cross, and its curve is then NaN
    def expected_scores(self, parameters: Floats, theta: Floats) -> Floats:
        """Each item's mean answer (0, 1, ...) at each theta, as (cells, items, nodes)."""
        expected = np.empty((len(parameters), self.n_items, theta.shape[1]))
        for family in self.item_families:
            probabilities = np.exp(family.curves_at(parameters, theta).log_p)
            expected[:, family.items] = np.arange(family.n_categories) @ probabilities
        return expected


# A simulation asks for the same layout thousands of times, and a layout never changes.
layout_of = lru_cache(maxsize=32)(Layout)
