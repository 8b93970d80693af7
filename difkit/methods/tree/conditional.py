"""Conditional maximum likelihood for the Rasch model.

Given a person's total score r, the chance of their answers y does not depend on the trait:

    P(y | r) = exp(-sum of y_j b_j) / gamma_r

where gamma_r sums the numerator over all patterns with that total. So the data enter only through
each item's number of right answers, and the number of people with each total in each *booklet*
(set of answered items). Many subsets of the people are fitted at once, along a first axis.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from difkit.basics.arrays import MISSING, Flags, Floats, Ints

IMPOSSIBLE = 1e4  # the difficulty of an item outside a booklet: it is never answered rightly
MOST_STEPS, TOLERANCE = 200, 1e-10  # the tolerance is on twice the log-likelihood still to gain
RIDGE = 1e-8  # adding a constant to all difficulties changes nothing, so the information needs it
MOST_NUMBERS = 1_000_000  # in one array of chances


def given_total(difficulty: Floats) -> tuple[Floats, Floats]:
    """log gamma_r as (totals, rows), and P(right | r) as (totals, rows, items).

    gamma_r is the sum of exp(-sum of y_j b_j) over all patterns y with the total r.

    Arguments:
        difficulty: the b_j, as (rows, items). Each row is computed on its own.

    Reference:
        Andersen, E. B. (1972). The numerical solution of a set of conditional estimation equations.
            Journal of the Royal Statistical Society B, 34, 42-54.

    >>> _, chances = given_total(np.log([[1, 3]]))
    >>> chances[1].round(2)  # with one of two right, it is probably the easier one
    array([[0.75, 0.25]])
    """
    n_rows, n_items = difficulty.shape
    log_gamma = np.full((n_items + 1, n_rows), -np.inf)
    log_gamma[0] = 0
    for j, b in enumerate(difficulty.T):  # add one item at a time: it is wrong, or it is right
        log_gamma[1 : j + 2] = np.logaddexp(log_gamma[1 : j + 2], log_gamma[: j + 1] - b)

    # P(r) = f_r (1 - P(r - 1)). Rounding errors die out upward while f < 1, and downward beyond.
    log_f = -np.diff(log_gamma, axis=0)[..., None] - difficulty
    damping = np.exp(-np.abs(log_f))
    upward, downward = np.zeros((2, n_items + 1, n_rows, n_items))
    downward[-1] = 1
    for r in range(n_items):
        upward[r + 1] = damping[r] * (1 - upward[r])
        downward[-r - 2] = 1 - damping[-r - 1] * downward[-r - 1]
    np.copyto(upward[1:], downward[1:], where=log_f > 0)
    return log_gamma, upward


class People:
    """Binary answers (people, items), sorted into booklets and total scores."""

    def __init__(self, answers: Ints) -> None:
        self.right, self.wrong = (answers == 1).astype(float), answers == 0
        seen, self.total = answers != MISSING, (answers == 1).sum(axis=1)
        packed = np.ascontiguousarray(np.packbits(seen, axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel()
        _, first, self.booklet = np.unique(keys, return_index=True, return_inverse=True)
        self.outside = IMPOSSIBLE * ~seen[first]  # (booklets, items)
        self.n, self.n_items = answers.shape

    def fit(self, subsets: Flags, start: Floats | None = None) -> tuple[Floats, Floats]:
        """Difficulties (subsets, items) and log-likelihoods, for `subsets` (subsets, people).

        A difficulty with no finite estimate drifts outward until the log-likelihood is at its
        limit. A fit that does not converge has a log-likelihood of NaN.
        """
        cell, n_totals = self.booklet * (self.n_items + 1) + self.total, self.n_items + 1
        in_cell = csr_array(
            (np.ones(self.n), (np.arange(self.n), cell)), (self.n, len(self.outside) * n_totals)
        )
        members = subsets.astype(float)
        counts = (members @ in_cell).reshape(len(subsets), -1, n_totals)
        right = members @ self.right

        best = np.zeros(right.shape) + (0 if start is None else start)
        value, step = np.full(len(best), -np.inf), np.zeros(best.shape)
        todo = np.arange(len(best))
        for _ in range(MOST_STEPS):
            trial = best[todo] + step[todo]
            height, gradient, information = self._derivatives(trial, counts[todo], right[todo])
            onward = np.linalg.solve(information, gradient[..., None])[..., 0]
            better = height > value[todo] - 1e-9 * np.abs(height)
            moved = todo[better]
            best[moved], value[moved] = trial[better], height[better]
            step[moved] = (onward / np.abs(onward).max(axis=1, keepdims=True).clip(2) * 2)[better]
            step[todo[~better]] /= 2
            todo = todo[~(better & (np.vecdot(gradient, onward) < TOLERANCE))]
            if not len(todo):
                break
        value[todo] = np.nan
        return best, value

    def _derivatives(
        self, difficulty: Floats, counts: Floats, right: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Each subset's log-likelihood, its gradient, and roughly its information."""
        value, gradient = -np.vecdot(right, difficulty), -right
        information = np.zeros((*right.shape, self.n_items))
        diagonal = np.full(right.shape, RIDGE)
        size = max(MOST_NUMBERS // information.size, 1)
        for start in range(0, len(self.outside), size):
            booklets = slice(start, start + size)
            rows = difficulty[:, None] + self.outside[booklets]
            log_gamma, chances = given_total(rows.reshape(-1, self.n_items))
            n = counts[:, booklets].reshape(len(right), 1, -1)
            chances = chances.swapaxes(0, 1).reshape(len(right), -1, self.n_items)
            value -= np.vecdot(n[:, 0], log_gamma.T.reshape(len(right), -1))
            gradient += (n @ chances)[:, 0]
            # Given their sum, the answers covary much as independent normal variables with these
            # variances would (Hajek, 1964). That is close enough to steer by; the top is exact.
            variance = chances * (1 - chances)
            total = variance.sum(axis=2)[:, None] + 1e-100
            squares = np.vecdot(variance, variance)[:, None]
            weight = n / (1 - squares / total**2).clip(0.5)
            diagonal += (weight @ variance)[:, 0]
            information -= (variance.mT * (weight / total)) @ variance
        information += diagonal[..., None] * np.eye(self.n_items)
        return value, gradient, information


@dataclass(frozen=True)
class RaschFit:
    """The Rasch model, fitted to one set of people by conditional maximum likelihood.

    `RaschFit.of(answers)` makes one.

    Arguments:
        people: the answers, sorted into booklets and total scores.
        estimates: the difficulties as the search left them.
        loglik: the conditional log-likelihood; NaN if the fit did not converge.

    Attributes:
        difficulty: each item's, centred on zero.
        contributions: each person's share in the gradient, which a tree's tests are made from.

    >>> RaschFit.of(np.array([[1, 0], [1, 0], [1, 0], [0, 1]])).difficulty.round(2)
    array([-0.55,  0.55])
    """

    people: People
    estimates: Floats  # (items,), with stand-ins for those that are not finite
    loglik: float

    @classmethod
    def of(cls, answers: Ints, start: Floats | None = None) -> RaschFit:
        """Fit the model.

        Arguments:
            answers: 0, 1, or -1 for no answer, as (people, items).
            start: the difficulties to start from; by default zero.
        """
        people = People(answers)
        (estimates,), (loglik,) = people.fit(np.ones((1, people.n), dtype=bool), start)
        return cls(people, estimates, float(loglik))

    @cached_property
    def difficulty(self) -> Floats:
        """Centred on zero, and NaN for the items that cannot be compared with most others.

        Two items have a finite difference if chains of people, each of whom got one item right
        and the next wrong, lead from each to the other (Fischer, 1981).
        """
        beats = self.people.right.T @ self.people.wrong
        component = connected_components(beats, connection="strong")[1]
        finite = component == np.bincount(component).argmax()
        if finite.sum() < 2 or np.isnan(self.loglik):
            return np.full(len(finite), np.nan)
        return np.where(finite, self.estimates - self.estimates[finite].mean(), np.nan)

    @cached_property
    def contributions(self) -> Floats:
        """Each person's own gradient (people, items): expected minus observed, given the total."""
        people = self.people
        expected, size = np.empty(people.right.shape), max(MOST_NUMBERS // people.n_items**2, 1)
        for start in range(0, len(people.outside), size):
            chances = given_total(self.estimates + people.outside[start : start + size])[1]
            here = people.booklet // size == start // size
            expected[here] = chances[people.total[here], people.booklet[here] - start]
        return expected - people.right
