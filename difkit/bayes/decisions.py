"""From a posterior to a decision: tail probabilities, and intervals that agree with them.

statistic = posterior mean / posterior SD
p         = 2 * min(P(effect < 0), P(effect > 0))
item's p  = 1 - (1 - its smallest p) ** its number of effects        (Sidak)
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.mimic.model import BETA, OMEGA, Mimic
from difkit.results import Findings, Tests, largest
from difkit.results.reasons import Notes, item_notes, noted

FEW = 10  # draws beyond zero; a count below this says little about the size of the tail


@dataclass(frozen=True)
class Summary:
    """Posterior summaries of some effects, as arrays of one shape."""

    mean: Floats
    sd: Floats
    p: Floats  # twice the smaller of P(effect < 0) and P(effect > 0)
    low: Floats
    high: Floats

    def where(self, condition: Flags, other: Summary | None = None) -> Summary:
        """These summaries where the condition holds, and elsewhere the other's or NaN."""
        return Summary(
            **{
                name: np.where(condition, values, getattr(other, name) if other else np.nan)
                for name, values in vars(self).items()
            }
        )

    def frame(self, index: pd.Index) -> pd.DataFrame:
        names = ("mean", "sd", "low", "high", "p")
        return pd.DataFrame({name: getattr(self, name).ravel() for name in names}, index)


def effect_table(summary: Summary, mimic: Mimic) -> pd.DataFrame:
    """For summaries of (items, causes, 2): a row per item, cause and effect."""
    levels = [mimic.data.items, mimic.causes.names, ["omega", "beta"]]
    return summary.frame(pd.MultiIndex.from_product(levels, names=["item", "group", "effect"]))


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


def two_steps(full: Summary, equal_slopes: Summary, reasons: Notes) -> Summary:
    """Omega from the full model, and beta from that with equal slopes, wherever there is a test."""
    return full.where(np.arange(2) == OMEGA, equal_slopes).where(~noted(reasons)[..., None])


def as_one_test(z: Floats, p: Floats, effect: Floats, reasons: Notes, *, corrected: bool) -> Tests:
    """The effects along the last axis as one test: that of the clearest among them."""
    statistic = largest(z.reshape(-1, z.shape[-1])).reshape(z.shape[:-1])
    no_df = np.full(statistic.shape, np.nan)
    return Tests(statistic, no_df, smallest_p(p, corrected=corrected), effect, reasons)


def mimic_findings(
    mimic: Mimic, summary: Summary, effect: Floats, reasons: Notes, *, corrected: bool
) -> Findings:
    """Test each omega and beta, the two together, and all of an item's together.

    Harpole's rule is not `corrected`: it takes an item's smallest p as it stands.
    """
    z, p, no_df = summary.mean / summary.sd, summary.p, np.full(reasons.shape, np.nan)
    by_comparison = {"total": as_one_test(z, p, effect, reasons, corrected=corrected)}
    for name, k in {"nonuniform": OMEGA, "uniform": BETA}.items():
        by_comparison[name] = Tests(z[..., k], no_df, p[..., k], summary.mean[..., k], reasons)
    z_by_item, p_by_item = z.reshape(len(z), -1), p.reshape(len(p), -1)
    omnibus = as_one_test(
        z_by_item, p_by_item, largest(effect), item_notes(reasons), corrected=corrected
    )
    return Findings(mimic.causes.names, omnibus, by_comparison)
