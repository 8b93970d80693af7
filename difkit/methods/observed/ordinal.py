"""Cumulative logistic regression on counts, for many tables at once. Binary is its simplest case.

For each form, group and cut c there is a line, logit P(answer > c) = intercept + slope x score.
With F_c for that probability, P(answer = c) = F_(c-1) (1 - F_c) (1 - exp(-gap)), where the gap lies
between the two cuts. So the likelihood is that of binary regressions of each category against the
one below, plus a term for the gaps.
"""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Flags, Floats, Ints

MAX_STEPS = 100
TOLERANCE = 1e-7  # on twice the gain in log-likelihood that the next step promises


@dataclass(frozen=True)
class Fit:
    coefficients: Floats  # (tests, coefficients)
    loglik: Floats  # (tests,): NaN without convergence
    gradient: Floats  # (tests, coefficients), of the largest model
    information: Floats  # (tests, coefficients, coefficients), likewise
    infinite: Flags  # (tests, coefficients): still on the move when the likelihood had levelled off


class Regression:
    """Nested models for counts (tests, forms, groups, categories, scores) with no empty category.

    The coefficients are the cuts, a shift and a slope for each form, a shift for each focal group,
    and a slope for each focal group. `sizes` says how many of them each of the three models frees.
    """

    def __init__(self, counts: Floats, score: Floats) -> None:
        n_tests, n_forms, n_groups, n_categories, n_scores = counts.shape
        self.n_cuts = n_categories - 1
        self.totals = counts.sum(axis=(1, 2, 4))
        self.upper = counts[:, :, :, 1:].reshape(n_tests, -1, n_scores)  # (tests, lines, scores)
        self.trials = self.upper + counts[:, :, :, :-1].reshape(self.upper.shape)
        self.score = score.repeat(n_groups * self.n_cuts, axis=1)

        shape = (n_forms, n_groups, self.n_cuts)
        form, group, cut = (
            np.eye(n)[i.ravel()] for n, i in zip(shape, np.indices(shape), strict=True)
        )
        focal = group[:, 1:]
        self.intercepts = np.hstack([cut, form[:, 1:], 0 * form, focal, 0 * focal])
        self.slopes = np.hstack([0 * cut, 0 * form[:, 1:], form, 0 * focal, focal])
        n_all = self.slopes.shape[1]
        self.gaps = -np.diff(np.eye(self.n_cuts, n_all), axis=0)
        self.sizes = (n_all - 2 * (n_groups - 1), n_all - (n_groups - 1), n_all)

    def fit_nested(self) -> list[Fit]:
        """Fit the three models, each from the last one's estimates, so that none fits worse."""
        below = self.totals.cumsum(axis=1)
        start = np.zeros((len(below), self.sizes[-1]))
        start[:, : self.n_cuts] = np.log(below[:, -1:] / below[:, :-1] - 1)
        state = (start, *self._evaluate(start, np.arange(len(start))))
        return [self._climb(*state, n_free) for n_free in self.sizes]

    def _climb(
        self, estimate: Floats, loglik: Floats, gradient: Floats, information: Floats, n_free: int
    ) -> Fit:
        """Newton's method on the first `n_free` coefficients. It updates its arguments in place."""
        active = np.arange(len(estimate))
        length, infinite = np.ones(len(active)), np.zeros((len(active), n_free), dtype=bool)
        # A trace of ridge leaves coefficients that the data do not determine where they are.
        ridge = 1e-13 * self.totals.sum(axis=1)[:, None, None] * np.eye(n_free)
        for _ in range(MAX_STEPS):
            curvature = information[active, :n_free, :n_free] + ridge[active]
            step = np.linalg.solve(curvature, gradient[active, :n_free, None])[..., 0]
            done = (step * gradient[active, :n_free]).sum(axis=1) < TOLERANCE
            infinite[active] = np.abs(step) > 0.02
            trial = estimate[active]
            # No wild leaps, but an estimate on its way to infinity may double with each step.
            too_long = np.maximum(np.abs(step).max(axis=1) / (10 + np.abs(trial).max(axis=1)), 1)
            trial[:, :n_free] += step * (length[active] / too_long)[:, None]
            found = (trial, *self._evaluate(trial, active))
            better = found[1] >= loglik[active] - 1e-13 * np.abs(loglik[active])
            for kept, new in zip((estimate, loglik, gradient, information), found, strict=True):
                kept[active[better]] = new[better]
            length[active] = np.where(better, 1, length[active] / 2)
            active = active[~done]
            if not active.size:
                break
        reached = loglik.copy()
        reached[active] = np.nan
        return Fit(estimate.copy(), reached, gradient.copy(), information.copy(), infinite)

    def _evaluate(self, coefficients: Floats, tests: Ints) -> tuple[Floats, Floats, Floats]:
        """The log-likelihood, its gradient and the observed information."""
        upper, trials, score = self.upper[tests], self.trials[tests], self.score[tests]
        intercept, slope = coefficients @ self.intercepts.T, coefficients @ self.slopes.T
        logit = intercept[..., None] + slope[..., None] * score
        log_lower = -np.maximum(logit, 0) - np.log1p(np.exp(-np.abs(logit)))
        lower = np.exp(log_lower)
        loglik = (upper * logit + trials * log_lower).sum(axis=(1, 2))
        expected = trials * (1 - lower)
        residual, weight = upper - expected, expected * lower
        gradient = residual.sum(axis=2) @ self.intercepts + np.vecdot(residual, score) @ self.slopes
        w0, w1, w2 = (
            moment[..., None]
            for moment in (
                weight.sum(axis=2),
                np.vecdot(weight, score),
                np.vecdot(weight, score**2),
            )
        )
        information = self.intercepts.T @ (w0 * self.intercepts + w1 * self.slopes)
        information += self.slopes.T @ (w1 * self.intercepts + w2 * self.slopes)

        if self.n_cuts > 1:
            gap, middle = coefficients @ self.gaps.T, self.totals[tests, 1:-1]
            loglik[(gap <= 0).any(axis=1)] = -np.inf  # cuts that cross are no model
            between = -np.expm1(-np.where(gap > 0, gap, 1))
            loglik += (middle * np.log(between)).sum(axis=1)
            pull = middle * (1 - between) / between
            gradient += pull @ self.gaps
            information += self.gaps.T @ ((pull / between)[..., None] * self.gaps)
        return loglik, gradient, information
