"""SIBTEST: at equal true scores on the other items, do the groups earn as much on this one?"""

from collections.abc import Iterable
from functools import partial

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.methods.observed.chi_square import quadratic_form
from difkit.methods.observed.items import Columns, ScoreTest
from difkit.methods.observed.procedure import run
from difkit.methods.observed.studied import Bundles
from difkit.methods.observed.tables import Tables, divide
from difkit.methods.observed.true_scores import Strata, corrected_means
from difkit.responses import Responses
from difkit.results import Adjustment, DIFResult, Effect
from difkit.results.reasons import Reason, notes_of

EFFECT = Effect(
    "SIBTEST beta",
    "beta, the mean difference in item points at equal true scores; positive "
    "where the reference group scores higher than the focal group.",
)
CROSSING_EFFECT = Effect(
    "Crossing beta",
    "the size of (beta below the crossing point - beta above it), in item points. It has no sign: "
    ".effects has the two betas, positive where the reference group scores higher.",
)
THIN_SCORE = 0.01  # a score with a smaller share of the people has no say in where curves cross


def sibtest(
    data: Responses,
    anchors: Iterable[str] | None = None,
    *,
    purify: bool = False,
    pairs: bool = False,
    bundle: Bundles | None = None,
    crossing: bool = False,
    min_people: int = 3,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
) -> DIFResult:
    """Test items or bundles for DIF by Shealy and Stout's SIBTEST, with its regression correction.

    Beta is the weighted mean over the scores of (the reference's item mean - the focal group's),
    with both moved to the same true score. The statistic is (beta / SE)^2. What is studied is
    never part of its own matching score.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: the items of the matching score, which are then not tested. By default the score
            has all items, and all are tested.
        purify: drop the flagged items from the matching score and test again, until the flags
            settle.
        pairs: compare every two groups, not only each with the reference.
        bundle: item names whose total is tested as one, or a dict of such lists by name. The result
            then has a row for each bundle, and none for single items.
        crossing: test the scores below and above the point where the groups' curves cross, and add
            the two statistics. This finds non-uniform DIF too, on 2 degrees of freedom.
        min_people: the people that each group needs at a score for it to be used.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an item is flagged if its adjusted p is below this.

    Returns:
        A `DIFResult` whose `effect` is beta, in item points.

    References:
        Shealy, R., and Stout, W. (1993). A model-based standardization approach that separates true
            bias/DIF from group ability differences and detects test bias/DTF as well as item
            bias/DIF. Psychometrika, 58, 159-194.
        Li, H.-H., and Stout, W. (1996). A new procedure for detection of crossing DIF.
            Psychometrika, 61, 647-677.
        Chalmers, R. P. (2018). Improving the crossing-SIBTEST statistic for detecting non-uniform
            DIF. Psychometrika, 83, 376-386.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(sizes=(2000, 2000), dif_size=0.7)
    >>> "item04" in dk.sibtest(design.sample(seed=1), purify=True).flagged
    True
    """
    if min_people < 2:
        raise ValueError(f"min_people={min_people!r} is too few for a variance. Give 2 or more.")
    method = ScoreTest(
        name="Crossing SIBTEST" if crossing else "SIBTEST",
        test=partial(_crossing_test if crossing else _test, min_people=min_people),
        effect=CROSSING_EFFECT if crossing else EFFECT,
        rest_score=True,
        fewest_anchors=2,
    )
    return run(
        method,
        data,
        anchors,
        purify=purify,
        pairs=pairs,
        adjust=adjust,
        alpha=alpha,
        bundles=bundle,
    )


def _test(tables: Tables, min_people: int) -> Columns:
    strata = corrected_means(tables, min_people)
    statistic, df = quadratic_form(*_leads(strata, strata.people))
    columns = _with_notes(statistic, df, strata, min_people)
    if strata.mean.shape[2] > 2:
        return columns
    beta, se = _beta(strata, strata.people)
    return columns | {"total_effect": beta, "beta": beta, "beta_se": se} | _n_matched(strata)


def _crossing_test(tables: Tables, min_people: int) -> Columns:
    """The sum of two chi-squares: one for the scores below the crossing point, one for the rest."""
    strata = corrected_means(tables, min_people)
    above, crossing_score = _above_crossing(strata)
    low, high = strata.people * ~above, strata.people * above
    (statistic_low, df_low), (statistic_high, df_high) = (
        quadratic_form(*_leads(strata, side)) for side in (low, high)
    )
    # Where the curves do not cross, one side is empty. The search has still used its degree of
    # freedom: the data decided that they do not cross, and that is likelier when beta is large.
    df = np.maximum(df_low + df_high, 2 * (df_low + df_high > 0))
    columns = _with_notes(statistic_low + statistic_high, df, strata, min_people)
    if strata.mean.shape[2] > 2:
        return columns
    (beta_low, _), (beta_high, _) = _beta(strata, low), _beta(strata, high)
    return (
        columns
        | _n_matched(strata)
        | {
            "total_effect": np.abs(beta_low - beta_high),
            "beta_crossing": np.abs(beta_low - beta_high),
            "beta_low": beta_low,
            "beta_high": beta_high,
            "crossing_score": np.where(df_low * df_high > 0, crossing_score, np.nan),
        }
    )


def _above_crossing(strata: Strata) -> tuple[Flags, Floats]:
    """Which scores lie above the crossing point, as (tests, forms, scores), and that point.

    For two groups it is where the regression of their difference on the score passes zero. More
    groups have no one such point, so they are split at the mean score.
    """
    people, score = strata.everyone.sum(axis=2), np.arange(strata.mean.shape[3])
    share = divide(people, people.sum(axis=2, keepdims=True))
    centre = (share @ score)[..., None]
    sd = np.sqrt(np.vecdot(share, (score - centre) ** 2))[..., None]
    z = divide(score - centre, sd)  # forms differ in length, so the regression is on z scores

    compared = strata.share.any(axis=(1, 3))  # (tests, groups)
    sign = np.where(compared.cumsum(axis=1) == 1, 1, -1) * compared
    difference = (strata.mean * sign[:, None, :, None]).sum(axis=2)
    weight = (strata.everyone * compared[:, None, :, None]).max(axis=2)
    fullness = divide(weight, people.sum(axis=2, keepdims=True))
    weight *= fullness > np.minimum(THIN_SCORE, fullness.max(axis=2, keepdims=True) / 2)

    def mean(values: Floats) -> Floats:
        total = (weight * values).sum(axis=(1, 2), keepdims=True)
        return divide(total, weight.sum(axis=(1, 2), keepdims=True))

    slope = divide(mean((z - mean(z)) * difference), mean((z - mean(z)) ** 2))
    root = mean(z) - divide(mean(difference), slope)
    crossing = np.round(centre + sd * root * (compared.sum(axis=1) == 2)[:, None, None])
    fullest_form = people.sum(axis=2).argmax(axis=1)
    return score > crossing, crossing[np.arange(len(crossing)), fullest_form, 0]


def _beta(strata: Strata, people: Floats) -> tuple[Floats, Floats]:
    """What these `people` add to the beta of two groups, and its standard error."""
    everyone = strata.people.sum(axis=(1, 2), keepdims=True)
    weight = divide(people, everyone, otherwise=np.nan)
    beta = (weight * (strata.mean[:, :, 0] - strata.mean[:, :, 1])).sum(axis=(1, 2))
    return beta, np.sqrt((weight**2 * strata.noise.sum(axis=2)).sum(axis=(1, 2)))


def _n_matched(strata: Strata) -> Columns:
    return {"n_matched": strata.people.sum(axis=(1, 2))}


def _with_notes(statistic: Floats, df: Floats, strata: Strata, min_people: int) -> Columns:
    note = notes_of(len(df))
    note[df == 0] = Reason.NO_FULL_SCORE.note(people=min_people)
    note[(df == 0) & ~strata.reliable] = Reason.UNRELIABLE_SCORE.note()
    return {"total": statistic, "total_df": df, "note": note}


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
