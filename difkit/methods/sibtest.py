"""SIBTEST: at equal true scores on the other items, do the groups earn as much on this one?"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.methods.observed.chi_square import quadratic_form
from difkit.methods.observed.items import Columns, ScoreTest
from difkit.methods.observed.procedure import run
from difkit.methods.observed.tables import Tables, divide
from difkit.responses import Responses
from difkit.results import Adjustment, DIFResult, Effect
from difkit.results.reasons import Reason, notes_of

EFFECT = Effect(
    "SIBTEST beta",
    "beta, the mean difference in item points at equal true scores; positive "
    "where the reference group scores higher than the focal group.",
)


def sibtest(
    data: Responses,
    anchors: Iterable[str] | None = None,
    *,
    purify: bool = False,
    pairs: bool = False,
    min_people: int = 3,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
) -> DIFResult:
    """Test for uniform DIF by Shealy and Stout's SIBTEST, with its regression correction.

    Beta is the weighted mean over the scores of (the reference's item mean - the focal group's),
    with both moved to the same true score. The statistic is (beta / SE)^2. The studied item is
    never part of its own matching score.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: the items of the matching score, which are then not tested. By default the score
            has all items, and all are tested.
        purify: drop the flagged items from the matching score and test again, until the flags
            settle.
        pairs: compare every two groups, not only each with the reference.
        min_people: the people that each group needs at a score for it to be used.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an item is flagged if its adjusted p is below this.

    Returns:
        A `DIFResult` whose `effect` is beta, in item points.

    Reference:
        Shealy, R., and Stout, W. (1993). A model-based standardization approach that separates true
            bias/DIF from group ability differences and detects test bias/DTF as well as item
            bias/DIF. Psychometrika, 58, 159-194.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(sizes=(2000, 2000), dif_size=0.7)
    >>> "item04" in dk.sibtest(design.sample(seed=1), purify=True).flagged
    True
    """
    if min_people < 2:
        raise ValueError(f"min_people={min_people!r} is too few for a variance. Give 2 or more.")
    method = ScoreTest(
        name="SIBTEST",
        test=partial(_test, min_people=min_people),
        effect=EFFECT,
        rest_score=True,
        fewest_anchors=2,
    )
    return run(method, data, anchors, purify=purify, pairs=pairs, adjust=adjust, alpha=alpha)


def _test(tables: Tables, min_people: int) -> Columns:
    strata = _strata(tables, min_people)
    statistic, df = quadratic_form(*_leads(strata, strata.people))
    note = notes_of(len(df))
    note[df == 0] = Reason.NO_FULL_SCORE.note(people=min_people)
    note[(df == 0) & ~strata.reliable] = Reason.UNRELIABLE_SCORE.note()
    columns = {"total": statistic, "total_df": df, "note": note}
    if strata.mean.shape[2] > 2:
        return columns

    n_matched = strata.people.sum(axis=(1, 2))
    weight = divide(strata.people, np.where(df > 0, n_matched, np.nan)[:, None, None])
    beta = (weight * (strata.mean[:, :, 0] - strata.mean[:, :, 1])).sum(axis=(1, 2))
    se = np.sqrt((weight**2 * strata.noise.sum(axis=2)).sum(axis=(1, 2)))
    return columns | {"total_effect": beta, "beta": beta, "beta_se": se, "n_matched": n_matched}


@dataclass(frozen=True)
class Strata:
    """What each group earned at each score, as (tests, forms, groups, scores); 0 where unused."""

    mean: Floats  # after the regression correction
    noise: Floats  # the variance of that mean
    share: Floats  # the group's share of all people, the same wherever it is used
    people: Floats  # (tests, forms, scores): those of all groups who are used at this score
    reliable: Flags  # (tests,): has the score some reliability in two groups?


def _strata(tables: Tables, min_people: int) -> Strata:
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
        people=(people * used).sum(axis=2),
        reliable=((reliability > 0).sum(axis=2) > 1).any(axis=(1, 2)),
    )


def _leads(strata: Strata, weight: Floats) -> tuple[Floats, Floats]:
    """Each group's lead over all others, summed over the scores, and the covariance of the leads.

    At one score, group g's lead is the sum over groups h of share_g share_h (mean_g - mean_h). No
    group is singled out, and for two groups the chi-square of the leads is (beta / SE) squared.
    """
    share, weight = strata.share, weight[:, :, None]
    all_shares = share.sum(axis=2, keepdims=True)
    pooled = (share * strata.mean).sum(axis=2, keepdims=True)
    leads = (weight * share * (all_shares * strata.mean - pooled)).sum(axis=(1, 3))

    # A lead is (its own part) - share x (the pooled part), and the two parts are correlated.
    noise = (weight * share) ** 2 * strata.noise
    own_with_pooled = ((all_shares * noise) @ share.mT).sum(axis=1)
    covariance = ((share * noise.sum(axis=2, keepdims=True)) @ share.mT).sum(axis=1)
    covariance -= own_with_pooled + own_with_pooled.mT
    own = np.arange(share.shape[2])
    covariance[:, own, own] += (all_shares**2 * noise).sum(axis=(1, 3))
    return leads, covariance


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
