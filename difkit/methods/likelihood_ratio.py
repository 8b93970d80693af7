"""The likelihood-ratio test (Thissen, Steinberg and Wainer) and the Lagrange multiplier test."""

from collections.abc import Iterable

import numpy as np

from difkit.anchors import means_all_others, resolve_anchors
from difkit.fitting.calibration import Calibration, ModelChoice, Priors
from difkit.fitting.contrasts import contrasts_of
from difkit.fitting.fit import IRTFit, two_stage_fit
from difkit.fitting.latent_result import LatentResult, latent_result
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.nested import NestedModels, NestedTests, Statistic
from difkit.fitting.requirements import refuse_survey
from difkit.responses import Responses
from difkit.results import check_decision_rule


def likelihood_ratio(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    adjust: str = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
) -> LatentResult:
    """Test each item by how much worse the model fits when the item is equal in all groups.

    The arguments are those of `wald`. With anchors="all_others", each item is tested against all
    the others, which is safe only if few have DIF. `.contrasts` fits its models on first use.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(dif_size=0.7)
    >>> dk.likelihood_ratio(design.sample(seed=1), anchors=design.anchors, model="2pl").flagged
    ['item01', 'item03', 'item04', 'item06']
    """
    check_decision_rule(adjust, alpha)
    calibration = calibrate_groups(data, model, options, priors)
    name, statistic = "Likelihood-ratio test", NestedModels.likelihood_ratio
    return _nested_result(name, statistic, calibration, anchors, adjust, alpha)


def lagrange(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    adjust: str = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
) -> LatentResult:
    """Test each item by how steeply the likelihood rises where the item is equal in all groups.

    This is the score test (Glas, 1998). The arguments are those of `likelihood_ratio`. With
    anchors="all_others", one fit serves all items.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(dif_size=0.7)
    >>> dk.lagrange(design.sample(seed=1), anchors=design.anchors, model="2pl").flagged
    ['item01', 'item03', 'item04', 'item06']
    """
    check_decision_rule(adjust, alpha)
    calibration = calibrate_groups(data, model, options, priors)
    name, statistic = "Lagrange multiplier test", NestedModels.lagrange
    return _nested_result(name, statistic, calibration, anchors, adjust, alpha)


def _nested_result(
    name: str,
    statistic: Statistic,
    calibration: Calibration,
    anchors: Iterable[str] | None,
    adjust: str,
    alpha: float,
) -> LatentResult:
    refuse_survey(calibration.data, name)
    if means_all_others(anchors):
        everything = np.arange(calibration.layout.n_items)
        calibration.require_link(everything)
        calibration = calibration.with_note(
            "Each item is tested with all the others as its anchors."
        )
        models = NestedModels(calibration, everything)
        fit = two_stage_fit(calibration, models.fitted)
    else:
        calibration, shared = resolve_anchors(calibration, anchors)
        models = NestedModels(calibration, shared)
        fit = IRTFit(calibration, models.fitted, shared)
    tests = NestedTests(models, statistic, fit)
    contrasts = contrasts_of(calibration.data.groups)
    return latent_result(name, fit, contrasts, tests.omnibus, tests, adjust, alpha)
