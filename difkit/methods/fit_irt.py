"""Fit an IRT model to one or more groups."""

from collections.abc import Iterable

from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.fit import IRTFit
from difkit.fitting.model_choice import calibrate
from difkit.fitting.standard_errors import choose_estimator
from difkit.methods.options import StandardErrors
from difkit.responses import Responses


def fit_irt(
    data: Responses,
    model: ModelChoice = None,
    anchors: Iterable[str] | None = None,
    *,
    se: StandardErrors = "observed",
    options: int = 4,
    priors: Priors = None,
    seed: int = 0,
) -> IRTFit:
    """Fit an IRT model by marginal maximum likelihood.

    For a binary item, P(right) = c + (1 - c) logistic(slope x theta + intercept), where only the
    3PL has the guessing c. The trait theta is normal in each group, and is integrated out.

    Arguments:
        data: the responses, from `dk.read`.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or a dict of them by item.
            A model for binary items leaves the ordered ones graded. By default the data decide.
        anchors: the items held equal in all groups; the others are free in each. By default all
            items are equal. With `[]`, each group is fitted on its own scale.
        se: where the covariance comes from: the "observed" information, "sem" (supplemented EM),
            "cross_product", "sandwich" or "expected". Weighted or clustered data get the sandwich.
        options: the number of answer options, which centres the prior on guessing.
        priors: normal priors, as {"slope" | "intercept" | "guessing": (mean, SD)}.
        seed: for se="expected", which draws response patterns when there are too many to list.

    Returns:
        An `IRTFit`: see its `.items`, `.groups`, `.scores()` and `.plot()`.

    Reference:
        Bock, R. D., and Aitkin, M. (1981). Marginal maximum likelihood estimation of item
            parameters: Application of an EM algorithm. Psychometrika, 46, 443-459.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(sizes=(20_000, 20_000), focal_sd=1.5)
    >>> fit = dk.fit_irt(design.sample(seed=1), model="2pl", anchors=design.anchors)
    >>> fit.converged, fit.groups["sd"].round(1).tolist()
    (True, [1.0, 1.5])
    """
    calibration = calibrate(data, model, options, priors)
    estimator = choose_estimator(calibration, se)
    shared = data.positions(data.items if anchors is None else anchors, "anchor")
    if len(shared):
        calibration.require_link(shared)
    return IRTFit(calibration, calibration.fit(calibration.equal(shared)), shared, estimator, seed)
