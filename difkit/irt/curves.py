"""Item curves and the trait's density, in logs, with first and second derivatives.

Each class takes `parameters` as (cells, items, parameters) and `theta` as (cells, nodes). A cell
is a set of people who share their parameters: usually a group. Each offers

    log_p              (cells, items, categories, nodes)
    score()            (cells, items, parameters, categories, nodes): the gradient of log_p
    curvature(counts)  (cells, items, parameters, parameters): minus its Hessian, summed over counts
"""

from typing import Protocol

import numpy as np

from difkit.basics.arrays import Floats

CERTAIN = 300.0  # a larger logit changes no probability, but would overflow


class Curves(Protocol):
    log_p: Floats

    def __init__(self, parameters: Floats, theta: Floats) -> None: ...
    def score(self) -> Floats: ...
    def curvature(self, counts: Floats) -> Floats: ...


class Logistic:
    """The 2PL: logit P = slope * theta + intercept. Rasch and 1PL items constrain the slope."""

    def __init__(self, parameters: Floats, theta: Floats) -> None:
        self.theta = theta[:, None]
        logit = np.minimum(parameters[..., :1] * self.theta + parameters[..., 1:2], CERTAIN)
        self.odds = np.exp(logit)
        self.wrong = 1 / (1 + self.odds)
        self.right = self.odds * self.wrong
        self.log_p = np.empty((*logit.shape[:2], 2, logit.shape[2]))
        self.log_p[:, :, 0] = np.log(self.wrong)
        self.log_p[:, :, 1] = self.log_p[:, :, 0] + logit

    def score(self) -> Floats:
        score = np.empty((*self.log_p.shape[:2], 2, *self.log_p.shape[2:]))
        score[:, :, 1, 0], score[:, :, 1, 1] = -self.right, self.wrong
        score[:, :, 0] = score[:, :, 1] * self.theta[:, None]
        return score

    def curvature(self, counts: Floats) -> Floats:
        bend = (counts[:, :, 0] + counts[:, :, 1]) * self.right * self.wrong
        return _slope_and_intercept(bend, self.theta)


class Guessing:
    """The 3PL: P = c + (1 - c) * 2PL, with parameters slope, intercept and logit c.

    The odds of a right answer are k + g + kg, with k the 2PL's odds and g the odds of c.
    """

    def __init__(self, parameters: Floats, theta: Floats) -> None:
        self.skill = Logistic(parameters, theta)
        known, guessed = self.skill.odds, np.exp(parameters[..., 2:])
        odds = known + guessed + known * guessed
        self.c = guessed / (1 + guessed)
        self.by_skill = 1 - guessed / odds  # d log odds / d intercept
        self.by_guess = 1 - known / odds  # d log odds / d logit c
        log_wrong = self.skill.log_p[:, :, 0] - np.log1p(guessed)
        self.log_p = np.stack([log_wrong, log_wrong + np.log(odds)], axis=2)

    def score(self) -> Floats:
        score = np.empty((*self.log_p.shape[:2], 3, *self.log_p.shape[2:]))
        score[:, :, 1, 0], score[:, :, 1, 1] = -self.skill.right, self.by_skill - self.skill.right
        score[:, :, 2, 0], score[:, :, 2, 1] = -self.c, self.by_guess - self.c
        score[:, :, 0] = score[:, :, 1] * self.skill.theta[:, None]
        return score

    def curvature(self, counts: Floats) -> Floats:
        right, answered, theta = counts[:, :, 1], counts.sum(axis=2), self.skill.theta
        skill, guess = self.by_skill, self.by_guess
        curvature = np.empty((*counts.shape[:2], 3, 3))
        curvature[..., :2, :2] = self.skill.curvature(counts)
        curvature[..., :2, :2] -= _slope_and_intercept(right * skill * (1 - skill), theta)
        cross = right * (1 - skill) * (1 - guess)
        curvature[..., 0, 2] = curvature[..., 2, 0] = (cross * theta).sum(axis=2)
        curvature[..., 1, 2] = curvature[..., 2, 1] = cross.sum(axis=2)
        bend = answered * self.c * (1 - self.c) - right * guess * (1 - guess)
        curvature[..., 2, 2] = bend.sum(axis=2)
        return curvature


class Graded:
    """Samejima's model: logit P(answer >= k) = slope * theta + intercept k, for k = 1, 2, ...

    P(answer = k) is computed as P(>= k) * P(< k + 1) * (1 - exp(-gap)), where the gap is between
    the two intercepts. Unlike a difference of probabilities, this is exact far out in the tails.
    """

    def __init__(self, parameters: Floats, theta: Floats) -> None:
        self.theta = theta[:, None]
        intercepts = parameters[..., 1:, None]
        logit = np.minimum((parameters[..., :1] * self.theta)[:, :, None] + intercepts, CERTAIN)
        self.below = 1 / (1 + np.exp(logit))
        self.above = 1 - self.below
        # A category that nobody used has no gap. A negative gap gives NaN, as it should.
        gap = np.minimum(-np.diff(intercepts, axis=2), CERTAIN) + 1e-12
        self.by_gap = 1 / np.expm1(gap)
        log_below = np.log(self.below)
        self.log_p = np.zeros((*logit.shape[:2], logit.shape[2] + 1, logit.shape[3]))
        self.log_p[:, :, :-1] += log_below
        self.log_p[:, :, 1:] += log_below + logit
        self.log_p[:, :, 1:-1] += np.log(-np.expm1(-gap))

    def score(self) -> Floats:
        cells, items, categories, nodes = self.log_p.shape
        k = np.arange(1, categories)  # intercept k lies between categories k - 1 and k
        score = np.zeros((cells, items, categories, categories, nodes))
        score[:, :, k, k], score[:, :, k, k - 1] = self.below, -self.above
        score[:, :, 0] = score.sum(axis=2) * self.theta[:, None]
        score[:, :, k[:-1], k[:-1]] += self.by_gap
        score[:, :, k[1:], k[:-1]] -= self.by_gap
        return score

    def curvature(self, counts: Floats) -> Floats:
        cells, items, categories, _ = counts.shape
        k, theta = np.arange(1, categories), self.theta[:, None]
        bend = (counts[:, :, :-1] + counts[:, :, 1:]) * self.above * self.below
        curvature = np.zeros((cells, items, categories, categories))
        curvature[..., 0, 0] = (bend * theta**2).sum(axis=(2, 3))
        curvature[..., 0, 1:] = curvature[..., 1:, 0] = (bend * theta).sum(axis=3)
        curvature[..., k, k] = bend.sum(axis=3)
        gap_bend = (counts[:, :, 1:-1] * self.by_gap * (1 + self.by_gap)).sum(axis=3)
        curvature[..., k[:-1], k[:-1]] += gap_bend
        curvature[..., k[1:], k[1:]] += gap_bend
        curvature[..., k[:-1], k[1:]] = curvature[..., k[1:], k[:-1]] = -gap_bend
        return curvature


class PartialCredit:
    """Muraki's generalised partial credit model, for k = 1, 2, ...:

        log(P(answer = k) / P(answer = k - 1)) = slope * theta + intercept k

    Each step is a 2PL between two neighbouring categories, so the intercepts need not be in order.
    """

    def __init__(self, parameters: Floats, theta: Floats) -> None:
        self.theta = theta[:, None]
        steps = (parameters[..., :1] * self.theta)[:, :, None] + parameters[..., 1:, None]
        against_lowest = np.zeros((*steps.shape[:2], steps.shape[2] + 1, steps.shape[3]))
        np.cumsum(steps, axis=2, out=against_lowest[:, :, 1:])
        against_likeliest = against_lowest - against_lowest.max(axis=2, keepdims=True)
        odds = np.exp(against_likeliest)
        total = odds.sum(axis=2, keepdims=True)
        self.log_p = against_likeliest - np.log(total)
        self.at_least = np.cumsum(odds[:, :, :0:-1], axis=2)[:, :, ::-1] / total  # P(answer >= k)

    def score(self) -> Floats:
        cells, items, categories, nodes = self.log_p.shape
        reached = np.arange(categories) >= np.arange(1, categories)[:, None]  # (steps, answers)
        score = np.empty((cells, items, categories, categories, nodes))
        score[:, :, 1:] = reached[..., None] - self.at_least[:, :, :, None]
        score[:, :, 0] = score[:, :, 1:].sum(axis=2) * self.theta[:, None]
        return score

    def curvature(self, counts: Floats) -> Floats:
        """The covariance of the scores, which here does not depend on the answers given."""
        cells, items, categories, _ = counts.shape
        expected = counts.sum(axis=2, keepdims=True) * np.exp(self.log_p)
        score = self.score().reshape(cells, items, categories, -1)
        return (score * expected.reshape(cells, items, 1, -1)) @ score.mT


class Trait:
    """The normal density of theta, with parameters mean and log SD.

    It enters the likelihood just like one more item, with one category, that everybody answered.
    """

    def __init__(self, parameters: Floats, theta: Floats) -> None:
        mean, log_sd = parameters[:, 0, :1], parameters[:, 0, 1:]
        self.per_sd = np.exp(-log_sd)
        self.z = (theta - mean) * self.per_sd
        self.squared = self.z * self.z
        self.log_p = (-0.5 * self.squared - (log_sd + _LOG_ROOT_2PI))[:, None, None]

    def score(self) -> Floats:
        score = np.empty((len(self.z), 1, 2, 1, self.z.shape[1]))
        score[:, 0, 0, 0], score[:, 0, 1, 0] = self.z * self.per_sd, self.squared - 1
        return score

    def curvature(self, counts: Floats) -> Floats:
        cross = 2 * self.z * self.per_sd
        at_nodes = np.empty((len(cross), 4, cross.shape[1]))
        at_nodes[:, 0], at_nodes[:, 1:3], at_nodes[:, 3] = (
            self.per_sd**2,
            cross[:, None],
            2 * self.squared,
        )
        return np.vecdot(at_nodes, counts[:, 0]).reshape(-1, 1, 2, 2)


_LOG_ROOT_2PI = 0.5 * np.log(2 * np.pi)


def _slope_and_intercept(bend: Floats, theta: Floats) -> Floats:
    """Turn curvature in the logit, node by node, into curvature in slope and intercept."""
    powers = np.ones((len(theta), 4, theta.shape[2]))
    powers[:, :1], powers[:, 1:3] = theta * theta, theta
    return (bend @ powers.mT).reshape(*bend.shape[:2], 2, 2)
