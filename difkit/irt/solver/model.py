"""The map between a vector of free parameters and the table that the likelihood takes."""

from functools import cached_property
from typing import Self

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.irt.constraints import FIXED
from difkit.irt.priors import Prior
from difkit.irt.solver.arrow import Arrow
from difkit.irt.solver.evaluation import Evaluation, empty_evaluation
from difkit.irt.solver.sample import Sample

# Up to so many free parameters, one dense matrix is quicker than a block for each group.
SMALL = 160


class Model:
    """A sample, a label for each entry of the parameter table, and a prior.

    Entries with the same label are one free parameter. Entries labelled FIXED keep their `values`;
    for the others, `values` is where estimation starts.
    """

    def __init__(
        self,
        sample: Sample,
        labels: Ints,
        values: Floats,
        prior: Prior | None = None,
        unbounded: Flags | None = None,
    ) -> None:
        self.sample, self.layout, self.prior = sample, sample.layout, prior
        self.is_free = labels != FIXED
        # Entries that stand in for an estimate that is infinite or does not exist.
        self.unbounded = np.zeros(labels.shape, dtype=bool) if unbounded is None else unbounded
        # `slots` numbers the free parameters 0, 1, ..., in the order that Arrow needs.
        free_labels = labels[self.is_free]
        slot_of_label = np.cumsum(np.bincount(free_labels) > 0) - 1
        self._slot = slot_of_label[free_labels]
        self.n_free = int(self._slot.max(initial=-1)) + 1
        self.slots = np.full(labels.shape, FIXED)
        self.slots[self.is_free] = self._slot
        self._edges = [self.n_free]
        if self.n_free > SMALL:
            owner = self._owners()
            by_owner = np.argsort(owner, kind="stable")
            self._slot = np.argsort(by_owner)[self._slot]
            self.slots[self.is_free] = self._slot
            self._edges = np.cumsum(np.bincount(owner + 1)).tolist()
        self._uses = np.bincount(self._slot)
        self.values = values
        self.values = self.table(self.free(values))

    def _owners(self) -> Ints:
        """For each free parameter the one group that depends on it, or -1 if several do."""
        used = np.zeros((self.sample.n_groups, self.n_free + 1), dtype=bool)
        for group, rows in enumerate(self.sample.rows):
            used[group, self.slots[rows]] = True
        return np.where(used.sum(axis=0) == 1, used.argmax(axis=0), -1)[:-1]

    def fixing(self, entries: Flags, values: Floats) -> Self:
        """This model at `values`, with `entries` and all that are held equal to them fixed."""
        labels = np.where(np.isin(self.slots, self.slots[entries]), FIXED, self.slots)
        return type(self)(self.sample, labels, values, self.prior, self.unbounded)

    def table(self, free: Floats) -> Floats:
        """The table of parameters that a vector of free parameters stands for."""
        table = self.values.copy()
        table[self.is_free] = free[self._slot]
        return table

    def free(self, table: Floats) -> Floats:
        """The free parameters nearest to a table: means of the entries that are held equal."""
        return self.gradient(table) / self._uses

    def gradient(self, by_entry: Floats) -> Floats:
        """A gradient over the table, summed into one over the free parameters."""
        return np.bincount(self._slot, by_entry[self.is_free], minlength=self.n_free)

    @cached_property
    def _destinations(self) -> list[tuple[Ints, int]]:
        """For each group, where its matrix's entries go in one over [shared, own, fixed]."""
        n_shared, destinations = self._edges[0], []
        for group, rows in enumerate(self.sample.rows):
            has_block = group + 1 < len(self._edges)
            start, stop = self._edges[group : group + 2] if has_block else (n_shared, n_shared)
            size, slots = n_shared + stop - start + 1, self.slots[rows].ravel()
            local = np.where(slots >= n_shared, slots - start + n_shared, slots)
            local[slots == FIXED] = size - 1  # a spare last row and column, which are dropped
            flat_positions = local[:, None] * size + local
            destinations.append((flat_positions.ravel(), size))
        return destinations

    def information(self, by_group: list[Floats]) -> Arrow:
        """The groups' information matrices, summed into one over the free parameters."""
        n_shared = self._edges[0]
        shared, borders, blocks = np.zeros((n_shared, n_shared)), [], []
        for (destination, size), matrix in zip(self._destinations, by_group, strict=True):
            summed = np.bincount(destination, matrix.ravel(), size * size).reshape(size, size)
            shared += summed[:n_shared, :n_shared]
            if size > n_shared + 1:
                borders.append(summed[n_shared:-1, :n_shared].copy())
                blocks.append(summed[n_shared:-1, n_shared:-1].copy())
        return Arrow(shared, borders, blocks)

    def with_prior(self, likelihood: Evaluation, table: Floats) -> Evaluation:
        """The log posterior and its derivatives: the likelihood's plus the prior's."""
        if self.prior is None:
            return likelihood
        value, gradient, curvature = self.prior(table)
        information = None
        if likelihood.information is not None:
            information = [matrix.copy() for matrix in likelihood.information]
            size, counted = table.shape[1], set()
            for rows, matrix in zip(self.sample.rows, information, strict=True):
                for position, row in enumerate(rows):
                    if row not in counted:  # a covariate's row serves several groups
                        here = slice(position * size, (position + 1) * size)
                        matrix[here, here] += curvature[row]
                        counted.add(row)
        gradient = likelihood.gradient + gradient
        return Evaluation(likelihood.value + value, gradient, information, likelihood.kind)

    def information_with_prior(self, by_group: list[Floats] | None, table: Floats) -> Arrow:
        """Any information of the data (None for no data) plus the prior's, as one matrix."""
        data = empty_evaluation(self.sample, table, "observed")
        data.information = by_group or data.information
        return self.information(self.with_prior(data, table).information or [])
