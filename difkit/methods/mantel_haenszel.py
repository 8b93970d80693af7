"""Mantel-Haenszel: among people with the same total score, do the groups answer alike?"""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtri

from difkit.basics.arrays import Flags, Floats, Texts
from difkit.methods.observed.chi_square import quadratic_form
from difkit.methods.observed.items import Columns, ScoreTest
from difkit.methods.observed.procedure import run
from difkit.methods.observed.tables import Tables, divide
from difkit.methods.observed.weighted import log_odds_variance, weighted_excess
from difkit.responses import Responses
from difkit.results import Adjustment, DIFResult, Effect
from difkit.results.reasons import Reason, notes_of

DELTA_SCALE = 2.35  # from log odds to the ETS delta scale of item difficulty
THINNEST = 0.4  # the sum of 1 / expected count that a category may have, for each focal group
EFFECT = Effect(
    "MH D-DIF",
    "MH D-DIF, -2.35 ln(odds ratio), in ETS delta units; negative where the "
    "reference group scores higher than matched people of the focal group.",
)


def mantel_haenszel(
    data: Responses,
    anchors: Iterable[str] | None = None,
    *,
    purify: bool = False,
    pairs: bool = False,
    correct: bool = True,
    nominal: bool = False,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
) -> DIFResult:
    """Test for uniform DIF in tables of group by answer, one table for each total score.

    With A for the reference group's right answers at a score, and E and V for their mean and
    variance without DIF, the statistic is (|sum(A - E)| - 0.5)^2 / sum(V). The studied item is
    always part of its own matching score. Ordered items get Mantel's test of mean scores.

    With weights or clusters, the counts are weighted and V is the design-based variance.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: the items of the matching score, which are then not tested. By default the score
            has all items, and all are tested.
        purify: drop the flagged items from the matching score and test again, until the flags
            settle.
        pairs: compare every two groups, not only each with the reference.
        correct: subtract the 0.5, the continuity correction, for a binary item in two groups.
        nominal: test for any difference in an ordered item's categories, not only in its mean.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an item is flagged if its adjusted p is below this.

    Returns:
        A `DIFResult` whose `effect` is MH D-DIF, -2.35 ln(odds ratio). `.effects` adds its standard
        error, the odds ratio and the ETS class.

    Reference:
        Holland, P. W., and Thayer, D. T. (1988). Differential item performance and the
            Mantel-Haenszel procedure. In Wainer and Braun (Eds.), Test Validity (pp. 129-145).
            Erlbaum.

    >>> import difkit as dk
    >>> result = dk.mantel_haenszel(dk.datasets.verbal_aggression())
    >>> result.flagged, round(float(result.table.loc["S2WantShout", "statistic"]), 4)
    (['S2WantShout'], 9.6032)
    """
    method = ScoreTest(
        name="Mantel-Haenszel",
        test=partial(_test, correct=correct, nominal=nominal),
        effect=EFFECT,
        takes_survey=True,
    )
    return run(method, data, anchors, purify=purify, pairs=pairs, adjust=adjust, alpha=alpha)


def _test(tables: Tables, correct: bool, nominal: bool) -> Columns:
    ordered = tables.counts.shape[3] > 2
    return association(tables, nominal=nominal and ordered, correct=correct, with_effects=True)


def association(
    tables: Tables,
    *,
    nominal: bool,
    correct: bool = False,
    with_effects: bool = False,
    due: Floats | None = None,
) -> Columns:
    """The Mantel-Haenszel test of group by answer, within strata. Two groups also have effects.

    `due` is an excess that is expected even without DIF, as (tests, groups, categories).
    """
    n_tests, _, n_groups, n_categories, _ = tables.counts.shape
    counts = _by_stratum(tables.counts)
    # A stratum tells nothing unless two groups meet in it.
    counts = counts * (np.count_nonzero(counts.sum(axis=3), axis=2) > 1)[:, :, None, None]
    people = counts if tables.survey is None else _by_stratum(tables.people) * (counts > 0)

    note = notes_of(n_tests)
    coding = tables.values[:, :, None]  # an answer counts as its points
    if nominal:
        coding, pooled = _category_coding(people.sum(axis=1))
        note[pooled] = Reason.POOLED_CATEGORIES.note()
    if tables.survey is None or tables.cells is None:
        excess, covariance = _excess(counts, coding)
    else:
        each_test = zip(counts, coding, _by_stratum(tables.cells), strict=True)
        found = [weighted_excess(n, code, tables.survey, cells) for n, code, cells in each_test]
        excess, covariance = (np.array(part) for part in zip(*found, strict=True))
    if due is not None:
        excess -= (due[:, 1:] @ coding).reshape(excess.shape)
    statistic, df = quadratic_form(excess, covariance)
    note[df == 0] = Reason.NO_SHARED_SCORE.note()
    if nominal:
        note[(df == 0) & pooled] = Reason.TOO_RARE.note()
    if correct and n_categories == 2 and tables.survey is None:
        # With one df just two groups meet. Their excess, as a number of people, loses a half.
        size = divide(np.abs(excess).max(axis=1), tables.values[:, 1])
        statistic *= np.where((df == 1) & (size > 0.5 - 1e-9), (1 - divide(0.5, size)) ** 2, 1)
    columns = {"total": statistic, "total_df": df, "note": note}
    if n_groups > 2 or not with_effects:
        return columns
    return columns | _effects(tables, counts, columns) | {"n_matched": people.sum(axis=(1, 2, 3))}


def _by_stratum(cells: NDArray[Any]) -> NDArray[Any]:
    """A table's array as (tests, strata, groups, categories). A stratum is a form and a score."""
    n_tests, _, n_groups, n_categories, _ = cells.shape
    return np.moveaxis(cells, 4, 2).reshape(n_tests, -1, n_groups, n_categories)


def _effects(tables: Tables, counts: Floats, test: Columns) -> Columns:
    """The effect sizes for two groups."""
    statistic, df, note = test["total"], test["total_df"], test["note"]
    odds_ratio, log_se = _odds_ratio(tables, counts)
    finite = (odds_ratio > 0) & (odds_ratio < np.inf)
    note[(df > 0) & ~finite] += Reason.INFINITE_ODDS_RATIO.note()
    d_dif, se = -DELTA_SCALE * np.log(np.where(finite, odds_ratio, np.nan)), DELTA_SCALE * log_se
    classes = ets_class(d_dif, se, chdtrc(1, statistic))
    sizes = counts.sum(axis=3)
    means = divide((counts @ tables.values[:, None, :, None])[..., 0], sizes)
    focal_gain = (sizes[..., 1] * (means[..., 1] - means[..., 0])).sum(axis=1)
    return {
        "total_effect": d_dif,
        "odds_ratio": np.where(finite, odds_ratio, np.nan),
        "d_dif": d_dif,
        "d_dif_se": se,
        "ets_class": classes if counts.shape[3] == 2 else np.full_like(classes, ""),
        "mean_difference": divide(focal_gain, sizes[..., 1].sum(axis=1), otherwise=np.nan),
    }


def _category_coding(counts: Floats) -> tuple[Floats, Flags]:
    """An indicator for each category, as (tests, categories, codes), and where some were pooled.

    A category that hardly anyone chose would flag fair items, so such categories count as one. If
    they are still too rare, they join the rarest other. `counts` is (tests, groups, categories).
    """
    sizes, totals = counts.sum(axis=2), counts.sum(axis=1)
    n_focal = np.maximum(np.count_nonzero(sizes, axis=1) - 1, 1)
    # A category with t answers expects t x size / everyone in a group.
    fewest = (sizes.sum(axis=1) * divide(1, sizes).sum(axis=1) / (THINNEST * n_focal))[:, None]
    rare = totals < fewest
    still_rare = (totals * rare).sum(axis=1) < fewest[:, 0]
    rarest_other = np.where(rare, np.inf, totals).argmin(axis=1)
    pool = np.where(still_rare, rarest_other, rare.argmax(axis=1))
    code = np.where(rare, pool[:, None], np.arange(totals.shape[1]))
    return np.eye(totals.shape[1])[code], (rare & (totals > 0)).any(axis=1)


def _excess(counts: Floats, coding: Floats) -> tuple[Floats, Floats]:
    """What each focal group earned beyond its due, summed over strata, and the covariance of that.

    Without DIF a stratum's answers are dealt to its groups at random, so both are hypergeometric.
    `counts` is (tests, strata, groups, categories); `coding` is (tests, categories, codes).
    """
    focal, answers = counts[:, :, 1:].sum(axis=3), counts.sum(axis=2)
    people = np.maximum(answers.sum(axis=2, keepdims=True), 2)
    centred = coding[:, None] - (answers @ coding / people)[:, :, None]
    excess = (counts[:, :, 1:] @ centred).sum(axis=1)
    spread = (centred * (answers / (people - 1))[..., None]).swapaxes(2, 3) @ centred

    n_tests, n_focal, n_codes = excess.shape
    dealt = (focal[..., None, None] * spread[:, :, None]).reshape(*focal.shape[:2], -1)
    shared = (focal / people).swapaxes(1, 2) @ dealt
    covariance = -shared.reshape(n_tests, n_focal, n_focal, n_codes, n_codes)
    own = np.arange(n_focal)
    covariance[:, own, own] += dealt.sum(axis=1).reshape(n_tests, n_focal, n_codes, n_codes)
    size = n_focal * n_codes
    return excess.reshape(n_tests, size), covariance.swapaxes(2, 3).reshape(n_tests, size, size)


def _odds_ratio(tables: Tables, counts: Floats) -> tuple[Floats, Floats]:
    """The common odds ratio of reference to focal, and the SE of its logarithm.

    Each reference person meets each focal person of the stratum. The odds ratio is the reference's
    wins over its losses. With ordered answers a win counts once for each step between them.
    """
    reference, focal = counts[:, :, 0], counts[:, :, 1]
    steps = np.arange(counts.shape[3])
    margin = np.maximum(steps[:, None] - steps, 0)  # (reference's answer, focal's answer)
    people = counts.sum(axis=(2, 3))
    people[people == 0] = 1
    wins = (reference @ margin * focal).sum(axis=2) / people
    losses = (reference @ margin.T * focal).sum(axis=2) / people
    won, lost = wins.sum(axis=1), losses.sum(axis=1)
    odds_ratio = divide(won, lost, otherwise=np.inf)
    won, lost = (np.where(won * lost > 0, total, np.nan) for total in (won, lost))
    gain = margin / won[:, None, None] - margin.T / lost[:, None, None]  # to the log, by a meeting

    if tables.survey is not None and tables.cells is not None:
        each_test = zip(counts, np.nan_to_num(gain), _by_stratum(tables.cells), strict=True)
        variance = np.array([log_odds_variance(n, g, tables.survey, at) for n, g, at in each_test])
    elif len(steps) == 2:  # the variance of Robins, Breslow and Greenland
        agree = (reference[..., 1] + focal[..., 0]) / people
        weight = agree / won[:, None] + (1 - agree) / lost[:, None]
        variance = (weight * (wins / won[:, None] + losses / lost[:, None])).sum(axis=1) / 2
    else:  # two meetings are correlated when they share a person
        by_reference = reference * (focal @ gain.swapaxes(1, 2)) ** 2
        by_focal = focal * (reference @ gain) ** 2
        counted_twice = reference @ gain**2 * focal
        variance = ((by_reference + by_focal - counted_twice).sum(axis=2) / people**2).sum(axis=1)
    return odds_ratio, np.sqrt(np.where(variance > 0, variance, np.nan))


def ets_class(d_dif: Floats, se: Floats, p: Floats) -> Texts:
    """The ETS classes: A (negligible), B (slight to moderate) and C (moderate to large).

    A is under 1 in size or not significant. C is at least 1.5 and significantly above 1, one-sided.
    The rule is defined at the .05 level without adjustment, whatever decides `flagged`.

    Arguments:
        d_dif: each item's MH D-DIF.
        se: its standard error.
        p: its raw p-value.

    >>> ets_class(np.array([-2.0, 2.0, 2.0]), np.array([0.3, 0.8, 1.2]), np.array([0, 0.01, 0.1]))
    array(['C', 'B', 'A'], dtype=object)
    """
    size = np.abs(d_dif)
    classes = np.full(size.shape, "B", dtype=object)
    classes[(size >= 1.5) & (size - 1 > ndtri(0.95) * se)] = "C"
    classes[(size < 1) | (p >= 0.05)] = "A"
    classes[np.isnan(size)] = ""
    return classes
