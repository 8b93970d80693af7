"""Logistic regression: does the group predict an answer once the total score is known?"""

from collections.abc import Iterable

import numpy as np
from scipy.special import xlogy

from difkit.arrays import Floats, Texts
from difkit.methods.observed.matching import Tables, ratio
from difkit.methods.observed.ordinal import Regression
from difkit.methods.observed.procedure import Columns, Method, run
from difkit.responses import Responses
from difkit.results import DIFResult

# Each test compares two of the models 0: score, 1: + group, 2: + group x score.
MODELS = {"total": (0, 2), "nonuniform": (1, 2), "uniform": (0, 1)}
R2_CUTOFFS = {"jodoin_gierl": (0.035, 0.07), "zumbo_thomas": (0.13, 0.26)}
NO_INFORMATION = 1e-5


def logistic(
    data: Responses,
    anchors: Iterable[str] | None = None,
    *,
    purify: bool = False,
    pairs: bool = False,
    adjust: str = "bh",
    alpha: float = 0.05,
) -> DIFResult:
    """Test for uniform and non-uniform DIF by likelihood ratios of nested logistic regressions.

    The score is the total of the `anchors` (all items by default) plus the studied item. `purify`
    drops flagged items from it and tests again. `pairs` compares every two groups, not only each
    with the reference. Ordered items get the cumulative (proportional odds) model.

    `effect` is the group's log odds ratio; `.effects` adds Nagelkerke's R-squared and its classes.

    >>> import difkit as dk
    >>> result = dk.logistic(dk.datasets.verbal_aggression())
    >>> round(float(result.table.loc["S2WantShout", "statistic"]), 4)
    11.4111
    """
    method = Method(
        name="Logistic regression",
        test=_test,
        effect_name="Log odds ratio",
        effect_meaning="the log odds ratio of a higher answer; negative where the reference group "
        "scores higher than matched people of the focal group. For a nonuniform test, its change "
        "with each SD of the matching score.",
        kinds=tuple(MODELS),
    )
    return run(method, data, anchors, purify=purify, pairs=pairs, adjust=adjust, alpha=alpha)


def _test(tables: Tables) -> Columns:
    # A form tells nothing unless it has two groups and two different answers.
    present = tables.counts.any(axis=4)
    telling = (present.any(axis=3).sum(axis=2) > 1) & (present.any(axis=2).sum(axis=2) > 1)
    counts = tables.counts * telling[:, :, None, None, None]
    n_tests, _, n_groups, _, _ = counts.shape

    loglik, rank = np.full((2, 3, n_tests), np.nan)
    shift, shift_se, slope = np.full((3, n_tests), np.nan)
    infinite = np.zeros(n_tests, dtype=bool)
    used = counts.any(axis=(1, 2, 4))
    # An unused category has no cut, so tests are fitted together if they use the same ones.
    for categories in {tuple(row) for row in used.tolist() if any(row)}:
        alike = (used == categories).all(axis=1)
        some = counts[alike][:, :, :, np.array(categories)]
        regression = Regression(some, _standard_scores(some))
        fits = regression.fit_nested()
        loglik[:, alike] = [fit.loglik for fit in fits]
        # Degrees of freedom are the coefficients on which the data have something to say.
        rank[:, alike] = [
            (np.linalg.eigvalsh(fits[0].information[:, :n, :n]) > NO_INFORMATION).sum(axis=1)
            for n in regression.sizes
        ]
        n_base, n_uniform, _ = regression.sizes
        infinite[alike] = fits[1].infinite[:, n_base:].any(axis=1)
        infinite[alike] |= fits[2].infinite[:, n_base:].any(axis=1)
        if n_groups == 2:  # the coefficient that each larger model adds is its last
            shift[alike], slope[alike] = (
                np.where(fit.infinite[:, -1], np.nan, fit.coefficients[:, n - 1])
                for fit, n in zip(fits[1:], regression.sizes[1:], strict=True)
            )
            information = fits[1].information[:, :n_uniform, :n_uniform]
            shift_se[alike] = np.sqrt(
                np.linalg.pinv(information, hermitian=True)[:, -1, -1].clip(0)
            )

    note = np.full(n_tests, "", dtype=object)
    note[infinite] = "an estimate is infinite; the likelihood-ratio test stands"
    note[~(rank[2] > rank[0])] = "no answers left to explain once the score is known"
    failed = used.any(axis=1) & np.isnan(loglik).any(axis=0)
    note[failed], rank[:, failed] = "the regression did not converge", np.nan
    columns: Columns = {"note": note}
    for kind, (small, large) in MODELS.items():
        # The larger model starts at the smaller one's maximum: only rounding can fall below zero.
        columns[kind] = 2 * np.maximum(loglik[large] - loglik[small], 0)
        columns[f"{kind}_df"] = rank[large] - rank[small]
    if n_groups > 2:
        return columns

    shift[~(rank[1] > rank[0])] = slope[~(rank[2] > rank[1])] = np.nan
    totals = counts.sum(axis=(1, 2, 4))
    r2 = np.where(rank[2] > rank[0], _nagelkerke(loglik, totals), np.nan)
    change = {kind: np.maximum(r2[large] - r2[small], 0) for kind, (small, large) in MODELS.items()}
    return columns | {
        "total_effect": shift,
        "nonuniform_effect": slope,
        "uniform_effect": shift,
        "log_odds_ratio": shift,
        "log_odds_ratio_se": np.where(np.isnan(shift), np.nan, shift_se),
        "slope_difference": slope,
        **{f"r2_change_{kind}": change[kind] for kind in MODELS},
        **{f"{rule}_class": _size_class(change["total"], at) for rule, at in R2_CUTOFFS.items()},
        "n_matched": totals.sum(axis=1),
    }


def _standard_scores(counts: Floats) -> Floats:
    """Each score in SDs from the mean of its form, as (tests, forms, scores)."""
    people = counts.sum(axis=(2, 3))
    share = ratio(people, people.sum(axis=2, keepdims=True))
    score = np.arange(people.shape[2], dtype=float)
    centred = score - (share @ score)[..., None]
    return ratio(centred, np.sqrt(np.vecdot(share, centred**2))[..., None])


def _nagelkerke(loglik: Floats, totals: Floats) -> Floats:
    """R-squared from log-likelihoods per person, as the likelihoods themselves would underflow."""
    people = totals.sum(axis=1)
    baseline = xlogy(totals, ratio(totals, people[:, None])).sum(axis=1)
    return ratio(
        np.expm1(2 * ratio(baseline - loglik, people)), np.expm1(2 * ratio(baseline, people))
    )


def _size_class(change: Floats, cutoffs: tuple[float, float]) -> Texts:
    """A (negligible), B (moderate) or C (large), by size alone."""
    classes = np.array(["A", "B", "C"], dtype=object)[np.digitize(change, cutoffs)]
    classes[np.isnan(change)] = ""
    return classes
