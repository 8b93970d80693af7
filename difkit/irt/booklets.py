"""Tests in which people get different items: booklets, and how ability goes with them."""

from dataclasses import replace

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.irt.correlations import FEWEST_IN_PAIR
from difkit.irt.fitted_group import FittedGroup
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.scores import Scorer

LONG_TEST = 45  # items, which have about a thousand pairs
OWN = -2  # in place of a slot: a free parameter that belongs to one booklet alone
BEYOND_CHANCE = 4.0  # standard errors
EM_STEPS = 12


def booklets(group: FittedGroup) -> list[FittedGroup]:
    """In a long test, the people of each booklet as a sample of their own, and then the rest.

    Many small covariance matrices take a fraction of the time of a large one. A booklet is a set
    of at most half of the items, which enough people answered.
    """
    patterns, pattern = group.patterns
    n_items = np.count_nonzero(patterns.any(axis=0))
    is_booklet = (np.bincount(pattern) >= FEWEST_IN_PAIR) & (patterns.sum(axis=1) <= n_items / 2)
    if n_items <= LONG_TEST or not is_booklet.any():
        return [group]
    sample, samples = np.where(is_booklet[pattern], pattern, -1), []
    for label in np.unique(sample):
        people = np.flatnonzero(sample == label)
        weights, gap = group.weights[people], group.eap[people] - group.parameters[MEAN]
        booklet = _part(group, people)
        if abs(weights @ gap) > BEYOND_CHANCE * np.linalg.norm(weights * (gap - gap.mean())):
            booklet = _with_own_trait(booklet)
        samples.append(booklet)
    return samples


def _part(group: FittedGroup, people: Ints) -> FittedGroup:
    cluster = None if group.cluster is None else group.cluster[people]
    answers, weights = group.answers[people], group.weights[people]
    return replace(group, answers=answers, weights=weights, cluster=cluster)


def _with_own_trait(booklet: FittedGroup) -> FittedGroup:
    """Estimate the mean and SD of a booklet that was not handed out at random, as an easy one."""
    parameters, slots = booklet.parameters.copy(), booklet.slots.copy()
    shares = booklet.weights / booklet.weights.sum()
    for _ in range(EM_STEPS):
        theta, se = Scorer(booklet.layout, parameters).scores(booklet.answers, "eap")
        parameters[MEAN] = shares @ theta
        parameters[LOG_SD] = np.log(shares @ (se**2 + (theta - parameters[MEAN]) ** 2)) / 2
    slots[MEAN:] = OWN
    return replace(booklet, parameters=parameters, slots=slots)


def selection(group: FittedGroup) -> Floats:
    """For each item, the squared distance of those who answered it from their group, in SDs."""
    gap = (group.eap - np.average(group.eap, weights=group.weights)) / np.exp(
        group.parameters[LOG_SD]
    )
    answered = group.weights @ group.seen
    return ((group.weights * gap) @ group.seen / np.where(answered > 0, answered, 1)) ** 2
