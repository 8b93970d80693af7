"""Arrange people for the likelihood: equal patterns collapsed, in batches of bounded size."""

from functools import cached_property

import numpy as np

from difkit.basics.arrays import MISSING, Flags, Floats, Ints
from difkit.irt.layout import Layout
from difkit.irt.solver.batches import OwnCurves, Part, Patterns, SharedCurves

# These bound the memory that one pass needs, whatever the number of people.
PATTERNS_IN_CELL, PATTERNS_IN_BATCH, CELLS_IN_BATCH = 4096, 4096, 12
OWN_CURVES_IN_BATCH = 500  # people x items; more would spill out of the processor's cache
# With fewer people than this for each set of covariate values, sharing curves saves nothing.
WORTH_SHARING, WORTH_SHARING_COMPLETE_2PL = 25, 4


class Sample:
    """The data as the engine sees them.

    Parameters come as a table with a row for each group and then one for each covariate. A
    person's own parameters are their group's row plus covariate value times covariate row.
    """

    def __init__(
        self,
        layout: Layout,
        answers: Ints,
        group: Ints,
        weights: Floats | None = None,
        covariates: Floats | None = None,
    ) -> None:
        self.layout, self.n_people, self.n_groups = layout, len(group), int(group.max()) + 1
        self.person_weights = np.ones(len(group)) if weights is None else weights
        if covariates is None:
            covariates, cell = np.empty((len(group), 0)), group
        else:
            cell = np.unique(np.column_stack([group, covariates]), axis=0, return_inverse=True)[1]
        self.n_rows = self.n_groups + covariates.shape[1]
        example, self.pattern_of_person = _distinct_patterns(layout, answers, cell)
        self.answers, self.group = answers.take(example, axis=0), group[example]
        self.covariates, self.cell = covariates[example], cell[example]
        self.weights = np.bincount(self.pattern_of_person, self.person_weights)
        self.group_patterns = _runs(self.group)
        # The rows of the table that matter to each group.
        self.rows = [
            np.array([g, *(self.n_groups + self.covariates[patterns].any(axis=0).nonzero()[0])])
            for g, patterns in enumerate(self.group_patterns)
        ]
        few_cells = not covariates.size or self.cell[-1] < len(group) / self._worth_sharing()
        self.batches = self._shared_curves() if few_cells else self._own_curves()
        self.cheap_information = all(
            isinstance(batch, SharedCurves) and all(cell.complete_2pl for cell in batch.cells)
            for batch in self.batches
        )
        # Only with many more patterns than parameters is the cross-product a fair information.
        fewest = min(patterns.stop - patterns.start for patterns in self.group_patterns)
        enough = (5 if len(layout.guessing) else 10) * layout.n_parameters
        self.is_plentiful = not self.cheap_information and fewest > enough

    @cached_property
    def category_counts(self) -> Floats:
        """Weighted counts of each answer, as (groups, items, most categories)."""
        counts = np.zeros((self.n_groups, self.layout.n_items, self.layout.n_categories.max()))
        for group, patterns in enumerate(self.group_patterns):
            for piece in _pieces(patterns, PATTERNS_IN_CELL):
                for k in range(counts.shape[2]):
                    counts[group, :, k] += self.weights[piece] @ (self.answers[piece] == k)
        return counts

    @cached_property
    def answered(self) -> Floats:
        """(groups, items): the weighted number of answers."""
        return self.category_counts.sum(axis=2)

    @cached_property
    def varies(self) -> Flags:
        """(groups, items): did the group give more than one kind of answer?"""
        return np.count_nonzero(self.category_counts, axis=2) > 1

    def _worth_sharing(self) -> int:
        plain = self.layout.is_2pl and self.answers.min() != MISSING
        return WORTH_SHARING_COMPLETE_2PL if plain else WORTH_SHARING

    def _part(self, patterns: slice, cells: slice) -> Part:
        group = int(self.group[patterns.start])
        rows = self.rows[group]
        design = np.ones((cells.stop - cells.start, len(rows)))
        design[:, 1:] = self.covariates[patterns][: len(design), rows[1:] - self.n_groups]
        return Part(group, rows, design, cells, patterns)

    def _shared_curves(self) -> list[SharedCurves | OwnCurves]:
        batches, filled = [SharedCurves([], [])], 0
        for run in _runs(self.cell):
            for piece in _pieces(run, PATTERNS_IN_CELL):
                if filled >= PATTERNS_IN_BATCH or len(batches[-1].cells) == CELLS_IN_BATCH:
                    batches.append(SharedCurves([], []))
                    filled = 0
                batch, filled = batches[-1], filled + piece.stop - piece.start
                batch.parts.append(self._part(piece, slice(len(batch.cells), len(batch.cells) + 1)))
                batch.cells.append(Patterns(self.layout, self.answers[piece], self.weights[piece]))
        return [*batches]

    def _own_curves(self) -> list[SharedCurves | OwnCurves]:
        return [
            OwnCurves(
                [self._part(piece, slice(0, piece.stop - piece.start))],
                self.layout,
                self.answers[piece],
                [self.weights[piece]],
            )
            for patterns in self.group_patterns
            for piece in _pieces(patterns, max(OWN_CURVES_IN_BATCH // self.layout.n_items, 8))
        ]


def _distinct_patterns(layout: Layout, answers: Ints, cell: Ints) -> tuple[Ints, Ints]:
    """One person for each pattern, sorted by cell, and each person's pattern."""
    base = layout.n_categories + 1.0  # a gap is one more digit
    if np.log2(base).sum() + np.log2(cell.max() + 1) < 53:
        # The pattern, read as the digits of one number, is still exact in floating point.
        place = np.cumprod(base)
        key = (answers + 1) @ (place / base) + cell * place[-1]
    else:
        key = cell * len(cell) + np.arange(len(cell))  # long tests hardly repeat a pattern
    distinct, pattern = np.unique(key, return_inverse=True)
    example = np.empty(len(distinct), dtype=int)
    example[pattern] = np.arange(len(key))
    return example, pattern


def _runs(labels: Ints) -> list[slice]:
    """The slices over which sorted labels 0, 1, ... are equal."""
    edges = np.searchsorted(labels, np.arange(labels[-1] + 2)).tolist()
    return list(map(slice, edges, edges[1:], strict=False))


def _pieces(whole: slice, most: int) -> list[slice]:
    starts = range(whole.start, whole.stop, most)
    return [slice(start, min(start + most, whole.stop)) for start in starts]
