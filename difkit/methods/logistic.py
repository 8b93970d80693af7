"""Logistic regression: does the group predict an answer once the total score is known?"""

from collections.abc import Iterable

import numpy as np
from scipy.special import xlogy

from difkit.basics.arrays import Flags, Floats, Texts
from difkit.methods.observed.chi_square import quadratic_form
from difkit.methods.observed.items import Columns, ScoreTest, store
from difkit.methods.observed.ordinal import Fit, Regression
from difkit.methods.observed.procedure import run
from difkit.methods.observed.tables import Tables, divide
from difkit.responses import Responses
from difkit.results import Adjustment, DIFResult, Effect
from difkit.results.reasons import Reason, notes_of

# Each test compares two of the models 0: score, 1: + group, 2: + group x score.
MODELS = {"total": (0, 2), "nonuniform": (1, 2), "uniform": (0, 1)}
R2_CUTOFFS = {"jodoin_gierl": (0.035, 0.07), "zumbo_thomas": (0.13, 0.26)}
NO_INFORMATION = 1e-5
MOST_INFLATION = 0.1  # in SDs of the chi-square distribution
UNTESTED = Reason.NOTHING_TO_EXPLAIN.note()
EFFECT = Effect(
    "Log odds ratio",
    "the log odds ratio of a higher answer; negative where the reference group "
    "scores higher than matched people of the focal group. For a nonuniform test, its change "
    "with each SD of the matching score.",
)


def logistic(
    data: Responses,
    anchors: Iterable[str] | None = None,
    *,
    purify: bool = False,
    pairs: bool = False,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
) -> DIFResult:
    """Test for uniform and non-uniform DIF by likelihood ratios of nested logistic regressions.

    The largest model is logit P = b0 + b1 score + b2 group + b3 score x group. Uniform DIF is b2,
    and non-uniform DIF is b3. The studied item is always part of its own matching score. Ordered
    items get the cumulative (proportional odds) model.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: the items of the matching score, which are then not tested. By default the score
            has all items, and all are tested.
        purify: drop the flagged items from the matching score and test again, until the flags
            settle.
        pairs: compare every two groups, not only each with the reference.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an item is flagged if its adjusted p is below this.

    Returns:
        A `DIFResult` whose `effect` is the group's log odds ratio. `.effects` adds the gain in
        Nagelkerke's R-squared, and its classes.

    Reference:
        Swaminathan, H., and Rogers, H. J. (1990). Detecting differential item functioning using
            logistic regression procedures. Journal of Educational Measurement, 27, 361-370.

    >>> import difkit as dk
    >>> result = dk.logistic(dk.datasets.verbal_aggression())
    >>> round(float(result.table.loc["S2WantShout", "statistic"]), 4)
    11.4111
    """
    method = ScoreTest(
        name="Logistic regression",
        test=_test,
        effect=EFFECT,
        kinds=tuple(MODELS),
    )
    return run(method, data, anchors, purify=purify, pairs=pairs, adjust=adjust, alpha=alpha)


def _test(tables: Tables) -> Columns:
    # A form tells nothing unless it has two groups and two different answers.
    present = tables.counts.any(axis=4)
    telling = (present.any(axis=3).sum(axis=2) > 1) & (present.any(axis=2).sum(axis=2) > 1)
    counts = tables.counts * telling[:, :, None, None, None]

    # An unused category has no cut, so tests are fitted together if they use the same ones.
    used, columns = counts.any(axis=(1, 2, 4)), Columns()
    for categories in set(map(tuple, used.tolist())):
        alike = (used == categories).all(axis=1)
        if any(categories):
            found = _compare_models(counts[alike][:, :, :, np.array(categories)])
            store(columns, alike.shape, alike, found)
        else:
            store(columns, alike.shape, alike, {"note": notes_of(alike.sum(), UNTESTED)})
    return columns


def _compare_models(counts: Floats) -> Columns:
    regression = Regression(counts, _standard_scores(counts))
    fits, sizes = regression.fit_nested(), regression.sizes
    converged = ~np.isnan(np.array([fit.loglik for fit in fits])).any(axis=0)
    # Degrees of freedom are the coefficients on which the data have something to say.
    information = [fits[0].information[:, :n, :n] for n in sizes]
    rank = [(np.linalg.eigvalsh(block) > NO_INFORMATION).sum(axis=1) for block in information]
    thin = _too_thin(counts, fits[0])

    columns = Columns()
    for kind, (small, large) in MODELS.items():
        # The larger model starts at the smaller one's maximum: only rounding can fall below zero.
        columns[kind] = 2 * np.maximum(fits[large].loglik - fits[small].loglik, 0)
        columns[f"{kind}_df"] = np.where(converged, rank[large] - rank[small], np.nan)
        if thin.any():
            at, n = fits[small], sizes[large]
            score_test, _ = quadratic_form(at.gradient[thin, :n], at.information[thin, :n, :n])
            columns[kind][thin] = score_test

    note = columns["note"] = notes_of(len(counts))
    for fit in fits[1:]:
        note[fit.infinite[:, sizes[0] :].any(axis=1)] = Reason.INFINITE_COEFFICIENT.note()
    note[thin] = Reason.BY_SCORE_TEST.note()
    note[rank[2] == rank[0]] = UNTESTED
    note[~converged] = Reason.REGRESSION_NOT_CONVERGED.note()
    return columns | _effects(regression, fits, columns) if counts.shape[2] == 2 else columns


def _too_thin(counts: Floats, base: Fit) -> Flags:
    """Where three or more small groups would inflate a likelihood ratio. A score test holds there.

    Each group adds about 1 / (its information) too much, which matters once there are several.
    """
    people, n_cuts = counts.sum(axis=(1, 3, 4)), counts.shape[3] - 1
    per_person = base.information[:, :n_cuts, :n_cuts].sum(axis=(1, 2)) / people.sum(axis=1)
    excess = divide(1, people * per_person[:, None]).sum(axis=1)
    n_focal = np.count_nonzero(people, axis=1) - 1
    return (n_focal > 1) & (excess > MOST_INFLATION * np.sqrt(4 * n_focal))


def _effects(regression: Regression, fits: list[Fit], tests: Columns) -> Columns:
    """Effect sizes for two groups, where the coefficient that each model adds is its last."""
    tested = {kind: tests[f"{kind}_df"] > 0 for kind in MODELS}
    shift, slope = (
        np.where(tested[kind] & ~fit.infinite[:, -1], fit.coefficients[:, n - 1], np.nan)
        for kind, fit, n in zip(
            ("uniform", "nonuniform"), fits[1:], regression.sizes[1:], strict=True
        )
    )
    n = regression.sizes[1]
    variance = np.linalg.pinv(fits[1].information[:, :n, :n], hermitian=True)[:, -1, -1]
    r2 = _nagelkerke(np.array([fit.loglik for fit in fits]), regression.totals)
    change = {
        kind: np.where(tested[kind], np.maximum(r2[large] - r2[small], 0), np.nan)
        for kind, (small, large) in MODELS.items()
    }
    return {
        "total_effect": shift,
        "nonuniform_effect": slope,
        "uniform_effect": shift,
        "log_odds_ratio": shift,
        "log_odds_ratio_se": np.sqrt(np.where(np.isnan(shift), np.nan, variance)),
        "slope_difference": slope,
        **{f"r2_change_{kind}": change[kind] for kind in MODELS},
        **{f"{rule}_class": _size_class(change["total"], at) for rule, at in R2_CUTOFFS.items()},
        "n_matched": regression.totals.sum(axis=1),
    }


def _standard_scores(counts: Floats) -> Floats:
    """Each score in SDs from the mean of its form, as (tests, forms, scores)."""
    people = counts.sum(axis=(2, 3))
    share = divide(people, people.sum(axis=2, keepdims=True))
    score = np.arange(people.shape[2], dtype=float)
    centred = score - (share @ score)[..., None]
    return divide(centred, np.sqrt(np.vecdot(share, centred**2))[..., None])


def _nagelkerke(loglik: Floats, totals: Floats) -> Floats:
    """R-squared from log-likelihoods per person, as the likelihoods themselves would underflow."""
    people = totals.sum(axis=1)
    baseline = xlogy(totals, divide(totals, people[:, None])).sum(axis=1)
    return divide(
        np.expm1(2 * divide(baseline - loglik, people)), np.expm1(2 * divide(baseline, people))
    )


def _size_class(change: Floats, cutoffs: tuple[float, float]) -> Texts:
    """A (negligible), B (moderate) or C (large), by size alone."""
    classes = np.array(["A", "B", "C"], dtype=object)[np.digitize(change, cutoffs)]
    classes[np.isnan(change)] = ""
    return classes
