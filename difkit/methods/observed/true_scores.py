"""Regression corrections. At one observed score, the abler group has the higher true score."""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.methods.observed.tables import Tables, divide

LOWEST_RELIABILITY = 0.25  # dividing by a lower one would magnify the noise beyond use


@dataclass(frozen=True)
class Strata:
    """What each group earned at each score, as (tests, forms, groups, scores); 0 where unused."""

    mean: Floats  # after the regression correction
    noise: Floats  # the variance of that mean
    share: Floats  # the group's share of all people, the same wherever it is used
    everyone: Floats  # the people at each score, used or not
    people: Floats  # (tests, forms, scores): those of all groups who are used at this score
    reliable: Flags  # (tests,): has the score some reliability in two groups?


def corrected_means(tables: Tables, min_people: int) -> Strata:
    """A score is used for the groups that have `min_people` there, if their answers vary."""
    counts, values = tables.counts, tables.values[:, None, None, :, None]
    people = counts.sum(axis=3)
    mean = divide((counts * values).sum(axis=3), people)
    variance = divide((counts * (values - mean[:, :, :, None]) ** 2).sum(axis=3), people - 1)
    true_score, reliability = _true_scores(people, tables.error)
    slope = divide(_slopes(mean, people), reliability)

    # At the lowest and the highest score there is no neighbour on one side to give a slope.
    everyone = people.sum(axis=2, keepdims=True)
    up_to_here = everyone.cumsum(axis=3)
    inner = (up_to_here > everyone) & (up_to_here < up_to_here[..., -1:])
    used = inner & (people >= min_people) & (variance > 0) & (reliability > 0)
    n_used = used.sum(axis=2, keepdims=True)
    used &= n_used > 1

    # The correction moves each group's mean to the average of the groups' true scores.
    target = divide((true_score * used).sum(axis=2, keepdims=True), n_used)
    sizes = people.sum(axis=(1, 3), keepdims=True)
    return Strata(
        mean=(mean + slope * (target - true_score)) * used,
        noise=divide(variance, people) * used,
        share=divide(sizes, sizes.sum(axis=2, keepdims=True)) * used,
        everyone=people,
        people=(people * used).sum(axis=2),
        reliable=((reliability > 0).sum(axis=2) > 1).any(axis=(1, 2)),
    )


def excess_from_impact(tables: Tables) -> Floats:
    """How many more answers of each kind a group gives, at equal scores, just by being abler.

    A group whose mean score is higher by m has true scores that are higher by (1 - reliability) m.
    An answer's share rises with the true score by (its slope on the observed score) / reliability.
    The result is (tests, groups, categories).
    """
    counts, score = tables.counts, np.arange(tables.counts.shape[4])
    people = counts.sum(axis=3)  # (tests, forms, groups, scores)
    sizes = people.sum(axis=3)
    mean = divide(people @ score, sizes)
    centred = score - mean[..., None]
    squares = (people * centred**2).sum(axis=(2, 3))  # within the groups, by test and form
    slope = divide(np.vecdot(counts, centred[:, :, :, None]).sum(axis=2), squares[..., None])
    error = (sizes * np.where(np.isfinite(tables.error), tables.error, 0)).sum(axis=2)
    reliability = np.maximum(1 - divide(error, squares), LOWEST_RELIABILITY)

    # Each group's mean, against that of everyone whom it meets at each score.
    met = divide((people * mean[..., None]).sum(axis=2), people.sum(axis=2))
    lead = (people * (mean[..., None] - met[:, :, None])).sum(axis=3)
    return lead.mT @ (slope * ((1 - reliability) / reliability)[..., None])


def _true_scores(people: Floats, error: Floats) -> tuple[Floats, Floats]:
    """Kelley's estimate, which pulls each score toward its group's mean, and the reliability."""
    score = np.arange(people.shape[3], dtype=float)
    share = divide(people, people.sum(axis=3, keepdims=True))
    centre = (share @ score)[..., None]
    spread = np.vecdot(share, (score - centre) ** 2)
    reliability = np.maximum(1 - divide(error, spread, otherwise=1), 0)[..., None]
    return centre + reliability * (score - centre), reliability


def _slopes(mean: Floats, people: Floats) -> Floats:
    """How fast the item mean rises at each score, between the nearest scores that someone has."""
    score = np.arange(mean.shape[3])
    last = len(score) - 1
    # The nearest score that someone has, at or below each score, and at or above it.
    lower = np.maximum.accumulate(np.where(people > 0, score, -1), axis=3)
    from_the_top = np.where(people > 0, score, last + 1)[..., ::-1]
    upper = np.minimum.accumulate(from_the_top, axis=3)[..., ::-1]
    # Step one further out. A score with no such neighbour stands in for it.
    lower, upper = lower[..., np.maximum(score - 1, 0)], upper[..., np.minimum(score + 1, last)]
    lower, upper = np.where(lower < 0, score, lower), np.where(upper > last, score, upper)
    rise = np.take_along_axis(mean, upper, axis=3) - np.take_along_axis(mean, lower, axis=3)
    return divide(rise, upper - lower)
