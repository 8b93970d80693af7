"""Correlations between items, each from the people who answered both."""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.irt.chunks import chunks
from difkit.irt.fitted_group import FittedGroup

FEWEST_IN_PAIR = 20  # effective people; fewer say nothing about two items


@dataclass(frozen=True)
class Correlations:
    r: Floats  # (items, items); NaN where too few answered both, or one does not vary among them
    n: Floats  # Kish's effective number of people who answered both


def pairwise_correlations(values: Floats, seen: Flags, weights: Floats) -> Correlations:
    """The weighted correlations of the columns of `values`, which count only where `seen`."""
    size, squared_weights, sums, squares, products = np.zeros((5, seen.shape[1], seen.shape[1]))
    for rows in chunks(*seen.shape):
        there, weight = seen[rows].astype(float), weights[rows, None]
        value = values[rows] * there
        weighted, weighted_value = there * weight, value * weight
        size += weighted.T @ there
        squared_weights += weighted.T @ weighted
        sums += value.T @ weighted  # [i, j]: of item i, among those who also answered j
        squares += (weighted_value * value).T @ there
        products += weighted_value.T @ value
    with np.errstate(invalid="ignore", divide="ignore"):
        n = np.nan_to_num(size**2 / squared_weights)
        mean = sums / size
        variance = squares / size - mean**2
        r = (products / size - mean * mean.T) / np.sqrt(variance * variance.T)
    varies = variance > 1e-12
    return Correlations(np.where(varies & varies.T & (n >= FEWEST_IN_PAIR), r, np.nan), n)


def observed_correlations(group: FittedGroup) -> Correlations:
    return pairwise_correlations(group.answers.astype(float), group.seen, group.weights)


@np.errstate(invalid="ignore", divide="ignore")
def implied_correlations(group: FittedGroup) -> Floats:
    """The correlations that the model expects, as (items, items). Ignore the diagonal."""
    mean = group.expected @ group.density
    variance = np.arange(group.p.shape[1]) ** 2 @ group.p @ group.density - mean**2
    standardised = (group.expected - mean[:, None]) / np.sqrt(variance)[:, None]
    return (standardised * group.density) @ standardised.T
