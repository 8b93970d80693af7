"""The improved Wald test, Wald-1."""

from collections.abc import Iterable

from difkit.anchors import resolve_anchors
from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.contrasts import ContrastChoice, contrasts_of
from difkit.fitting.estimates import item_estimates
from difkit.fitting.fit import IRTFit
from difkit.fitting.latent_result import LatentResult, latent_result
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.nested import item_likelihood_ratio
from difkit.fitting.standard_errors import choose_estimator
from difkit.fitting.wald_tests import wald_tests
from difkit.methods.options import StandardErrors
from difkit.responses import Responses
from difkit.results import Adjustment, check_decision_rule


def wald(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    se: StandardErrors = "observed",
    contrasts: ContrastChoice = None,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
    seed: int = 0,
) -> LatentResult:
    """Wald-1: fit all groups at once, with the anchors equal, and test every other item.

    With v for the differences between the groups in an item's parameters, and S for their
    covariance, the statistic is v' inv(S) v. Without DIF it is chi-square, with a degree of freedom
    for each difference. An item with an infinite estimate gets a likelihood-ratio test instead.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: the names of items taken to be free of DIF. By default `dk.select_anchors` chooses
            them.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or a dict of them by item.
            A model for binary items leaves the ordered ones graded. By default the data decide.
        se: where the covariance comes from: the "observed" information, "sem" (supplemented EM),
            "cross_product", "sandwich" or "expected". Weighted or clustered data get the sandwich.
        contrasts: "reference" for each focal group against it, "pairs" for all pairs, or your own
            as {name: {group: weight}}, with weights that sum to zero. The default is "reference",
            but crossed groups get their main effects and interactions; name one, such as "age" or
            "age x gender", to test it alone.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none". Selected anchors count among the tests, because they
            were chosen for looking clean.
        alpha: an item is flagged if its adjusted p is below this.
        options: the number of answer options, which centres the prior on guessing.
        priors: normal priors, as {"slope" | "intercept" | "guessing": (mean, SD)}.
        seed: for se="expected", which draws response patterns when there are too many to list.

    Returns:
        A `LatentResult`: see its `.table`, `.flagged`, `.contrasts`, `.fit` and `.plot()`.

    References:
        Langer, M. M. (2008). A reexamination of Lord's Wald test for differential item functioning
            using item response theory and modern error estimation. Dissertation, University of
            North Carolina at Chapel Hill.
        Woods, C. M., Cai, L., and Wang, M. (2013). The Langer-improved Wald test for DIF testing
            with multiple groups. Educational and Psychological Measurement, 73, 532-547.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(dif_size=0.7)
    >>> dk.wald(design.sample(seed=1), anchors=design.anchors, model="2pl").flagged
    ['item01', 'item03', 'item04', 'item06']
    """
    check_decision_rule(adjust, alpha)

    # 1. Choose the model.
    calibration = calibrate_groups(data, model, options, priors)
    data = calibration.data  # without any group that was too small to fit
    estimator, compared = (
        choose_estimator(calibration, se),
        contrasts_of(data.groups, contrasts, data.factors),
    )

    # 2. State the constraints: the anchors are equal in all groups, and the other items are free.
    calibration, shared = resolve_anchors(calibration, anchors)
    equal = calibration.equal(shared)

    # 3. Fit all groups at once. The focal groups' latent means and SDs are estimated too.
    fit = IRTFit(calibration, calibration.fit(equal), shared, estimator, seed)

    # 4. Form each item's statistic, v' inv(S) v.
    findings = wald_tests(item_estimates(fit, compared), item_likelihood_ratio(fit, compared))

    # 5. Decide: adjust the p-values, and flag.
    return latent_result("Improved Wald test (Wald-1)", fit, compared, findings, adjust, alpha)
