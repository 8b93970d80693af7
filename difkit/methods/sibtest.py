"""SIBTEST: at equal true scores on the other items, do the groups earn as much on this one?"""

from collections.abc import Iterable
from functools import partial

import numpy as np

from difkit.basics.arrays import Floats
from difkit.methods.observed.chi_square import quadratic_form
from difkit.methods.observed.matching import Tables, divide
from difkit.methods.observed.procedure import Columns, ScoreTest, run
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
    # Arrays are (tests, forms, groups, scores); [:, :, :1] is the reference, [:, :, 1:] the rest.
    counts, values = tables.counts, tables.values[:, None, None, :, None]
    people = counts.sum(axis=3)
    mean = divide((counts * values).sum(axis=3), people)
    variance = divide((counts * (values - mean[:, :, :, None]) ** 2).sum(axis=3), people - 1)
    true_score, reliability = _true_scores(people, tables.error)
    slope = divide(_slopes(mean, people), reliability)

    usable = (people >= min_people) & (variance > 0) & (reliability > 0)
    both = people[:, :, :1] + people[:, :, 1:]
    # At the lowest and the highest score there is no neighbour on one side to give a slope.
    below = both.cumsum(axis=3)
    inner = (below > both) & (below < below[..., -1:])
    used = both * (inner & usable[:, :, :1] & usable[:, :, 1:])
    n_matched = used.sum(axis=(1, 3))
    weight = divide(used, n_matched[:, None, :, None])

    # The correction moves both groups' means to the true score halfway between theirs.
    apart = true_score[:, :, :1] - true_score[:, :, 1:]
    difference = mean[:, :, :1] - mean[:, :, 1:] - apart * (slope[:, :, :1] + slope[:, :, 1:]) / 2
    beta = (weight * difference).sum(axis=(1, 3))

    # Every beta has the reference group's means in it, so they are correlated.
    noise = divide(variance, people)
    covariance = ((weight * noise[:, :, :1]) @ weight.swapaxes(2, 3)).sum(axis=1)
    own = np.arange(beta.shape[1])
    covariance[:, own, own] += (weight**2 * noise[:, :, 1:]).sum(axis=(1, 3))
    statistic, df = quadratic_form(beta, covariance)

    note = notes_of(len(df))
    note[df == 0] = Reason.NO_FULL_SCORE.note(people=min_people)
    reliable_in_some_form = (reliability > 0).all(axis=2).any(axis=(1, 2))
    note[(df == 0) & ~reliable_in_some_form] = Reason.UNRELIABLE_SCORE.note()
    columns = {"total": statistic, "total_df": df, "note": note}
    if len(own) > 1:
        return columns
    effect, se = np.where(df > 0, [beta[:, 0], np.sqrt(covariance[:, 0, 0])], np.nan)
    return columns | {
        "total_effect": effect,
        "beta": effect,
        "beta_se": se,
        "n_matched": n_matched[:, 0],
    }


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
    lower = np.maximum.accumulate(np.where(people > 0, score, -1), axis=3)
    upper = np.minimum.accumulate(np.where(people > 0, score, last + 1)[..., ::-1], axis=3)[
        ..., ::-1
    ]
    lower, upper = lower[..., np.maximum(score - 1, 0)], upper[..., np.minimum(score + 1, last)]
    lower, upper = np.where(lower < 0, score, lower), np.where(upper > last, score, upper)
    rise = np.take_along_axis(mean, upper, axis=3) - np.take_along_axis(mean, lower, axis=3)
    return divide(rise, upper - lower)
