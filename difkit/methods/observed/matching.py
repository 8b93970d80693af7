"""Matching scores, and the counting of people by score, group and answer."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from difkit.basics.arrays import MISSING, Flags, Floats, Ints
from difkit.methods.observed.gaps import blocks, find_booklets, item_easiness, point_values
from difkit.methods.observed.links import linked_scores
from difkit.methods.observed.studied import Studied
from difkit.methods.observed.survey import Survey
from difkit.methods.observed.tables import Tables, divide
from difkit.responses import Responses

MAX_POINTS = 5000  # a table has a place for every score


class Scoring:
    """What matching needs to know of the data, whichever items it matches on."""

    def __init__(self, data: Responses) -> None:
        self.data, self.values = data, point_values(data)
        self.worth = self.values.max(axis=1)
        if self.worth.sum() > MAX_POINTS:
            raise ValueError(
                f"The test is worth {self.worth.sum():,.0f} points, and matching takes at most "
                f"{MAX_POINTS:,}. Check the codes of {data.items[self.worth.argmax()]!r}, "
                "and recode items as 0, 1, 2, ..."
            )
        self.has_gaps = bool(data.answers.min() == MISSING)

    @cached_property
    def answered(self) -> Ints:
        return self.data.answered()

    @cached_property
    def easiness(self) -> Floats:
        return item_easiness(self.data, self.values)

    @cached_property
    def weights(self) -> Floats:
        """Each person's weight, scaled to a mean of one."""
        given = self.data.weights
        return np.ones(len(self.data.answers)) if given is None else given / given.mean()

    def tables(
        self, matching: Flags, studied: Studied, rows: Ints, *, rest_score: bool
    ) -> Iterator[tuple[Ints, Tables]]:
        """The tables of some rows, a few at a time, each on a score that its groups have."""
        if studied.members is None:
            wanted = [(matching, rows)]
        else:  # a bundle's items stay out of its score
            wanted = [(matching & ~studied.members[row], row[None]) for row in rows]
        for items, these in wanted:
            if not self.has_gaps:
                yield from Matching(self, items, rest_score=rest_score).tables(studied, these)
                continue
            for score, users in linked_scores(
                self.answered, self.worth, items, studied.item[these]
            ):
                yield from Matching(self, score, rest_score=rest_score).tables(
                    studied, these[users]
                )


class Matching:
    """Everyone's score on the matching items, and the form that they are compared within.

    The studied item is always part of its own matching score, or, with `rest_score`, never.
    Without gaps there is one form. With gaps, a form is the people of one booklet who answered a
    like part of it: over a half, over a quarter, and so on.
    """

    def __init__(self, scoring: Scoring, matching: Flags, *, rest_score: bool) -> None:
        self.scoring = scoring
        data = self.data = scoring.data
        self.values, self.worth, self.has_gaps = scoring.values, scoring.worth, scoring.has_gaps
        self.matching, self.rest_score = matching, rest_score

        n_people, n_items = data.answers.shape
        self.earned = np.empty(n_people)
        for rows in blocks(n_people, n_items):
            self.earned[rows] = self.values[np.arange(n_items), data.answers[rows]] @ matching
        self.possible = np.full(n_people, self.worth @ matching)
        self.form = np.zeros(n_people, dtype=int)
        if self.has_gaps:
            self._allow_for_gaps(scoring.easiness)
        self.shape = (int(self.form.max()) + 1, len(data.groups))
        self.cell = self.form * len(data.groups) + data.membership  # a number for form and group

    def _allow_for_gaps(self, easiness: Floats) -> None:
        booklets, booklet = find_booklets(self.data, self.matching, self.worth, easiness)
        self.item_ease = self.worth * easiness  # easiness x points, so that it can be summed
        self.ease = np.empty(len(booklet))
        for rows in blocks(*self.data.answers.shape):
            answered = (self.data.answers[rows] != MISSING) & self.matching
            self.possible[rows], self.ease[rows] = answered @ self.worth, answered @ self.item_ease
        self.gap = (booklets @ self.worth)[booklet] - self.possible
        self.gap_ease = (booklets @ self.item_ease)[booklet] - self.ease
        halvings = np.log2(1 + divide(self.gap, self.possible)).astype(int)
        self.scale = 0.5**halvings  # a score has about as many steps as the answers behind it
        self.form = np.unique(halvings * len(booklets) + booklet, return_inverse=True)[1]

    def tables(self, studied: Studied, rows: Ints) -> Iterator[tuple[Ints, Tables]]:
        """The tables of these rows, a few with as many categories at a time."""
        n_categories = studied.n_categories[rows]
        n_scores = int(self.worth @ self.matching + self.worth.max()) + 1
        for size in np.unique(n_categories).tolist():
            alike = rows[n_categories == size]
            cells = self.shape[0] * self.shape[1] * size * n_scores
            for few in blocks(len(alike), max(cells, len(self.form))):
                yield alike[few], self._count(studied, alike[few], size)

    def _count(self, studied: Studied, rows: Ints, n_categories: int) -> Tables:
        items = studied.item[rows]
        answers = np.ascontiguousarray(self.data.answers[:, items].T)  # (rows, people)
        score, possible, counted = self._scores(items, answers)
        outcome, values = answers, self.values[items, :n_categories]
        if studied.answers is not None:
            outcome = studied.answers(rows)
            values = np.tile(np.arange(n_categories, dtype=float), (len(rows), 1))
            counted &= outcome != MISSING

        shape = (len(items), *self.shape, n_categories, int(score.max()) + 1)
        cell, n_cells = self._cells(items), math.prod(shape)
        place = ((cell * n_categories + outcome) * shape[-1] + score.astype(int))[counted]
        survey = weights = None
        if self.data.is_survey:
            person = counted.nonzero()[1]
            weights, cluster = self.scoring.weights[person], self.data.cluster
            survey = Survey.of(
                place, n_cells, weights, None if cluster is None else cluster[person]
            )
        counts = np.bincount(place, weights, n_cells).reshape(shape)

        error = np.zeros(shape[:3])
        if self.rest_score:
            variance, known = self._error_variance(items, answers)
            if self.has_gaps:  # filling in the gaps stretches the error with the score
                variance *= (self.scale * (1 + divide(self.gap, possible))) ** 2
            known &= counted
            total, n = (
                np.bincount(cell.ravel(), w.ravel(), error.size) for w in (variance * known, known)
            )
            error = divide(total, n, otherwise=np.inf).reshape(error.shape)

        in_use = counts.any(axis=(0, 2, 3, 4))
        in_use[in_use.argmax()] = True  # an item that nobody answered keeps an empty table
        cells = None if survey is None else np.arange(n_cells).reshape(shape)[:, in_use]
        return Tables(counts[:, in_use].astype(float), values, error[:, in_use], survey, cells)

    def _scores(self, items: Ints, answers: Ints) -> tuple[Floats, Floats, Flags]:
        """As (items, people): the matching score, the points possible, and who can be matched."""
        inside, worth = self.matching[items, None], self.worth[items, None]
        others = self.possible - inside * worth
        counted = (answers != MISSING) & (others > 0)  # no other answer, nothing to match on
        added = -1.0 * inside if self.rest_score else 1.0 - inside  # the studied item: -1, 0 or 1
        score = self.earned + added * self._points(items, answers)
        possible = self.possible + added * worth
        if self.has_gaps:
            # The gaps are weighed against the other answers. Counting the studied item as well
            # would make easy items favour those with gaps, in whose score it looms larger.
            ease = divide(self.ease - inside * self.item_ease[items, None], others)
            share, easier = divide(score, possible), self.gap_ease - self.gap * ease
            filled = np.clip(share * (self.gap + (1 - share) * easier), 0, self.gap)
            # Just over a half, so that rounding error decides no tie.
            score = np.floor((score + filled) * self.scale + 0.500001) * counted
        return score, possible, counted

    def _error_variance(self, items: Ints, answers: Ints) -> tuple[Floats, Flags]:
        """Each person's share in the error of their rest score, and whether it can be known.

        It is the number of answers times their variance, each taken from its item's mean. Then
        1 - (mean error / variance of the scores) is Cronbach's alpha, and gaps do no harm.
        """
        seen, deviation = self._deviations(items, answers)
        all_seen, all_deviations, all_squares = self._all_deviations
        n, total = all_seen - seen, all_deviations - deviation
        return (n * (all_squares - deviation**2) - total**2) / np.maximum(n - 1, 1), n > 1

    @cached_property
    def _all_deviations(self) -> Floats:
        """Each person's number of matching answers, and their deviations' sum and squares."""
        total, items = np.zeros((3, len(self.form))), np.flatnonzero(self.matching)
        for few in blocks(len(items), len(self.form)):
            answers = np.ascontiguousarray(self.data.answers[:, items[few]].T)
            seen, deviation = self._deviations(items[few], answers)
            total += np.array([part.sum(axis=0) for part in (seen, deviation, deviation**2)])
        return total

    def _deviations(self, items: Ints, answers: Ints) -> tuple[Flags, Floats]:
        """Which answers count, and each one's distance from the mean of its form and group."""
        seen = (answers != MISSING) & self.matching[items, None]
        points = self._points(items, answers)
        cell = self._cells(items)
        total, n = (np.bincount(cell.ravel(), w.ravel()) for w in (points, seen))
        return seen, (points - divide(total, n).take(cell)) * seen

    def _cells(self, items: Ints) -> Ints:
        """A number for each item, form and group, as (items, people)."""
        return np.arange(len(items))[:, None] * self.shape[0] * self.shape[1] + self.cell

    def _points(self, items: Ints, answers: Ints) -> Floats:
        """The points of answers that are (items, people). MISSING finds a final 0 of `values`."""
        return self.values.take(items[:, None] * self.values.shape[1] + answers)
