"""From a posterior to a decision: tail probabilities, and intervals that agree with them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.mimic.model import Mimic

FEW = 10  # draws beyond zero; a count below this says little about the size of the tail


@dataclass(frozen=True)
class Summary:
    """Posterior summaries of some effects, as arrays of one shape."""

    mean: Floats
    sd: Floats
    p: Floats  # twice the smaller of P(effect < 0) and P(effect > 0)
    low: Floats
    high: Floats

    def table(self, mimic: Mimic) -> pd.DataFrame:
        """For arrays of (items, focal groups, 2): a row per item, group and effect."""
        levels = [mimic.data.items, mimic.causes.names, ["omega", "beta"]]
        return self.frame(pd.MultiIndex.from_product(levels, names=["item", "group", "effect"]))

    def frame(self, index: pd.Index) -> pd.DataFrame:
        names = ("mean", "sd", "low", "high", "p")
        return pd.DataFrame({name: getattr(self, name).ravel() for name in names}, index)


def summarise_normal(mean: Floats, sd: Floats, alpha: float) -> Summary:
    """For a normal posterior the HPD interval has equal tails.

    >>> summarise_normal(np.array([1.96]), np.array([1.0]), alpha=0.05).p.round(3)
    array([0.05])
    """
    half = -ndtri(alpha / 2) * sd
    return Summary(mean, sd, 2 * ndtr(-np.abs(mean) / sd), mean - half, mean + half)


def summarise_draws(draws: Floats, alpha: float) -> Summary:
    """The same from draws, (draws, effects).

    The interval is the shortest that holds 1 - alpha of the draws: the HPD interval. Where zero is
    so near its end that it would contradict p, it is the shortest one that does not.
    """
    n, mean, sd = len(draws), draws.mean(axis=0), draws.std(axis=0, ddof=1)
    beyond = np.minimum((draws < 0).sum(axis=0), (draws > 0).sum(axis=0))
    # Adjusting for many tests needs tails far below one draw in n. A normal curve gives them.
    # It is overruled where the draws clearly contradict it, as they do for a skewed posterior.
    far_tail = np.minimum(ndtr(-np.abs(mean) / sd), np.minimum(beyond + 3, FEW) / n)
    p = 2 * np.where(beyond < FEW, np.maximum(far_tail, (beyond - 1) / n), beyond / n)

    return Summary(mean, sd, p, *shortest_interval(draws, alpha, excludes_zero=p < alpha))


def shortest_interval(draws: Floats, alpha: float, excludes_zero: Flags | None = None) -> Floats:
    """The two ends of the HPD interval, for draws along the first axis.

    >>> shortest_interval(np.array([0.0, 5, 6, 7, 8]), alpha=0.2)
    array([5., 8.])
    """
    ordered, inside = np.sort(draws, axis=0), int(np.ceil((1 - alpha) * len(draws)))
    lows, highs = ordered[: len(draws) - inside + 1], ordered[inside - 1 :]
    widths = highs - lows
    if excludes_zero is not None:
        agrees = ((lows > 0) | (highs < 0)) == excludes_zero
        widths[~agrees & agrees.any(axis=0)] = np.inf
    best = widths.argmin(axis=0, keepdims=True)
    return np.concatenate([np.take_along_axis(end, best, axis=0) for end in (lows, highs)])


def smallest_p(p: Floats, *, corrected: bool) -> Floats:
    """The smallest along the last axis, past any NaN; `corrected` by Sidak for their number.

    >>> smallest_p(np.array([0.05, 0.4, np.nan]), corrected=True).round(4)
    np.float64(0.0975)
    """
    smallest = np.fmin.reduce(p, axis=-1)
    if not corrected:
        return smallest
    with np.errstate(divide="ignore"):  # the log of zero, where p is one
        return -np.expm1(np.count_nonzero(~np.isnan(p), axis=-1) * np.log1p(-smallest))
