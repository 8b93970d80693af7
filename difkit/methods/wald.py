"""The improved Wald tests (Langer, 2008; Woods, Cai and Wang, 2013)."""

from collections.abc import Iterable

import numpy as np

from difkit.methods.calibration import ModelChoice, Priors
from difkit.methods.contrasts import ContrastChoice, contrasts_of
from difkit.methods.fit import IRTFit
from difkit.methods.latent_result import LatentResult, latent_result
from difkit.methods.model_choice import calibrate
from difkit.methods.parameter_tests import wald_tests
from difkit.methods.standard_errors import choose_estimator
from difkit.responses import Responses
from difkit.results import check_decision_rule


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
    check_decision_rule(adjust, alpha)
    calibration = calibrate(data, model, options, priors)
    data.require_groups()
    se, compared = choose_estimator(calibration, se), contrasts_of(data.groups, contrasts)
    shared = data.positions(anchors or [], "anchor")
    calibration.require_link(shared)
    fit = IRTFit(calibration, calibration.fit(calibration.equal(shared)), shared, se, seed)
    return latent_result(
        "Improved Wald test (Wald-1)", fit, compared, *wald_tests(fit, compared), adjust, alpha
    )
