"""One group's answers beside its fitted curves: what every check of fit starts from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from difkit.basics.arrays import MISSING, Flags, Floats, Ints
from difkit.irt.layout import Layout
from difkit.irt.quadrature import normal_weights, place_nodes, standard_nodes
from difkit.irt.scores import Scorer


@dataclass(frozen=True, eq=False)
class FittedGroup:
    """Items with fewer categories than the longest are padded with categories of probability 0."""

    layout: Layout
    parameters: Floats  # the group's row of the table
    slots: Ints  # for each of those, the number of its free parameter, or FIXED
    n_nodes: int
    answers: Ints  # (people, items)
    weights: Floats  # (people,)
    cluster: Ints | None = None

    @cached_property
    def seen(self) -> Flags:
        """(people, items): is there an answer?"""
        return self.answers != MISSING

    @cached_property
    def patterns(self) -> tuple[Flags, Ints]:
        """The distinct sets of answered items, as (patterns, items), and each person's set."""
        packed = np.ascontiguousarray(np.packbits(self.seen, axis=1))
        as_one_value = packed.view(f"V{packed.shape[1]}").ravel()
        _, example, pattern = np.unique(as_one_value, return_index=True, return_inverse=True)
        return self.seen[example], pattern

    @cached_property
    def theta(self) -> Floats:
        return place_nodes(self.parameters[None], standard_nodes(self.n_nodes))[0]

    @cached_property
    def density(self) -> Floats:
        """The share of the group at each node."""
        return normal_weights(standard_nodes(self.n_nodes))

    @cached_property
    def p(self) -> Floats:
        """Each answer's probability, as (items, categories, nodes)."""
        p = np.zeros((self.layout.n_items, self.layout.n_categories.max(), self.n_nodes))
        for block in self.layout.item_blocks:
            curves = block.curves_at(self.parameters[None], self.theta[None])
            p[block.items, : block.n_categories] = np.exp(curves.log_p[0])
        return p

    @cached_property
    def expected(self) -> Floats:
        """Each item's mean answer, as (items, nodes)."""
        return np.arange(self.p.shape[1]) @ self.p

    @cached_property
    def eap(self) -> Floats:
        """Each person's posterior mean of theta."""
        return Scorer(self.layout, self.parameters).scores(self.answers, "eap")[0]
