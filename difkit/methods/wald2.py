"""The two-stage Wald test, Wald-2."""

from collections.abc import Iterable
from dataclasses import replace

from difkit.anchors import are_selected
from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.contrasts import ContrastChoice, contrasts_of
from difkit.fitting.estimates import item_estimates
from difkit.fitting.fit import two_stage_fit
from difkit.fitting.latent_result import LatentResult, latent_result
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.requirements import require_anchor_and_other
from difkit.fitting.standard_errors import choose_estimator
from difkit.fitting.wald_tests import wald_tests
from difkit.methods.options import StandardErrors
from difkit.responses import Responses
from difkit.results import Adjustment, check_decision_rule


def wald2(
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
    """Wald-2: estimate the groups' traits with all items equal, fix them, and free every item.

    The statistic is v' inv(S) v, for the differences v in an item's parameters and their covariance
    S. Without DIF the test is conservative, and DIF that biases the first stage inflates it.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: none are needed. Any that are named are only left untested.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or a dict of them by item.
            A model for binary items leaves the ordered ones graded. By default the data decide.
        se: where the covariance comes from: the "observed" information, "sem" (supplemented EM),
            "cross_product", "sandwich" or "expected". Weighted or clustered data get the sandwich.
        contrasts: "reference" for each focal group against it, "pairs" for all pairs, or your own
            as {name: {group: weight}}, with weights that sum to zero. The default is "reference",
            but crossed groups get their main effects and interactions; name one, such as "age" or
            "age x gender", to test it alone.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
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
    >>> "item04" in dk.wald2(dk.designs.harpole(dif_size=0.7).sample(seed=1), model="2pl").flagged
    True
    """
    check_decision_rule(adjust, alpha)

    # 1. Choose the model.
    calibration = calibrate_groups(data, model, options, priors)
    data = calibration.data  # without any group that was too small to fit
    estimator, compared = (
        choose_estimator(calibration, se),
        contrasts_of(data.groups, contrasts, data.factors),
    )
    untested = data.positions(() if anchors is None else anchors, "anchor")
    if len(untested):
        require_anchor_and_other(data, untested)
    calibration = replace(calibration, anchors_selected=are_selected(anchors))
    calibration = calibration.with_note(
        "The groups' scales come from all items, any with DIF included."
    )

    # 2. Fit twice: with all items equal, and then with the traits fixed there and all items free.
    fit = replace(two_stage_fit(calibration), anchor_positions=untested, se=estimator, seed=seed)

    # 3. Form each item's statistic, v' inv(S) v.
    findings = wald_tests(item_estimates(fit, compared))

    # 4. Decide: adjust the p-values, and flag.
    return latent_result("Two-stage Wald test (Wald-2)", fit, compared, findings, adjust, alpha)
