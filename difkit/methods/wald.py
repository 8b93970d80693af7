"""The improved Wald tests (Langer, 2008; Woods, Cai and Wang, 2013)."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from difkit.anchors import are_selected, resolve_anchors
from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.contrasts import ContrastChoice, Contrasts, contrasts_of
from difkit.fitting.fit import IRTFit, two_stage_fit
from difkit.fitting.latent_result import LatentResult, latent_result
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.nested import NestedModels, item_test
from difkit.fitting.standard_errors import choose_estimator
from difkit.fitting.wald_tests import wald_tests
from difkit.responses import Responses
from difkit.results import Tests, check_decision_rule


def wald(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    se: str = "observed",
    contrasts: ContrastChoice = None,
    adjust: str = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
    seed: int = 0,
) -> LatentResult:
    """Wald-1: fit all groups at once, with the anchors equal, and test every other item.

    anchors: items taken to be free of DIF. By default `select_anchors` chooses them.
    model, options, priors: see `fit_irt`. By default the data decide between 2PL and 3PL.
    se: "observed" information, "sem" (supplemented EM), "cross_product", "sandwich" or "expected"
        (which may draw patterns, from `seed`). Weighted or clustered data get the sandwich.
    contrasts: by default each focal group against the reference; "pairs" for all pairs; or your
        own as {name: {group: weight}}, with weights that sum to zero.
    adjust: "bh", "holm", "bonferroni" or "none". An item is flagged if p_adjusted < alpha.
        Selected anchors count among the tests, because they were chosen for looking clean.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(dif_size=0.7)
    >>> dk.wald(design.sample(seed=1), anchors=design.anchors, model="2pl").flagged
    ['item01', 'item03', 'item04', 'item06']
    """
    check_decision_rule(adjust, alpha)
    calibration = calibrate_groups(data, model, options, priors)
    se, compared = choose_estimator(calibration, se), contrasts_of(data.groups, contrasts)
    calibration, shared = resolve_anchors(calibration, anchors)
    fit = IRTFit(calibration, calibration.fit(calibration.equal(shared)), shared, se, seed)
    omnibus, by_comparison = wald_tests(fit, compared)
    _test_infinite_items(fit, compared, omnibus)
    name = "Improved Wald test (Wald-1)"
    return latent_result(name, fit, compared, omnibus, by_comparison, adjust, alpha)


def _test_infinite_items(fit: IRTFit, contrasts: Contrasts, omnibus: Tests) -> None:
    """An infinite estimate leaves no Wald statistic, yet it may be the plainest DIF of all.

    The likelihood-ratio test still exists, so such an item gets that test's p, and a note.
    """
    all_groups_equal = len(contrasts.joint) == len(fit.data.focal_groups)
    infinite = fit.trouble.infinite.any(axis=0) & (omnibus.reasons != "anchor")
    if not infinite.any() or fit.data.is_survey or not all_groups_equal:
        return
    if fit.trouble.unlinked.any():
        return
    models = NestedModels(fit.calibration, fit.anchor_positions, fit.estimate)
    for item in np.flatnonzero(infinite).tolist():
        value, df, _ = item_test(models, NestedModels.likelihood_ratio, item, *models.pair(item))
        if not np.isnan(value):
            omnibus.df[item], omnibus.p[item] = df, chdtrc(df, value)
            omnibus.reasons[item] += f"; p is the likelihood-ratio test's (chi-square {value:.2f})"


def wald2(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    se: str = "observed",
    contrasts: ContrastChoice = None,
    adjust: str = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
    seed: int = 0,
) -> LatentResult:
    """Wald-2: estimate the groups' traits with all items equal, fix them, and free every item.

    It needs no anchors; any that are named are only left untested. Without DIF it is conservative,
    and DIF that biases the first stage inflates it. The arguments are those of `wald`.

    >>> import difkit as dk
    >>> "item04" in dk.wald2(dk.designs.harpole(dif_size=0.7).sample(seed=1), model="2pl").flagged
    True
    """
    check_decision_rule(adjust, alpha)
    calibration = calibrate_groups(data, model, options, priors)
    se, compared = choose_estimator(calibration, se), contrasts_of(data.groups, contrasts)
    untested = data.positions(() if anchors is None else anchors, "anchor")
    calibration = replace(calibration, anchors_selected=are_selected(anchors))
    calibration = calibration.with_note(
        "The groups' scales come from all items, any with DIF included."
    )
    fit = replace(two_stage_fit(calibration), anchor_positions=untested, se=se, seed=seed)
    name = "Two-stage Wald test (Wald-2)"
    return latent_result(name, fit, compared, *wald_tests(fit, compared), adjust, alpha)
