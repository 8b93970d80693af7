"""The likelihood-ratio test."""

from collections.abc import Iterable

from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.contrasts import contrasts_of
from difkit.fitting.latent_result import LatentResult, latent_result
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.nested import NestedModels, NestedTests
from difkit.fitting.requirements import refuse_survey
from difkit.methods.baseline import fit_baseline
from difkit.responses import Responses
from difkit.results import Adjustment, check_decision_rule


def likelihood_ratio(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
) -> LatentResult:
    """Test each item by how much worse the model fits when the item is equal in all groups.

    The statistic is 2 (log L with the item free - log L with the item equal). Without DIF it is
    chi-square, with a degree of freedom for each parameter that was freed.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: the names of items taken to be free of DIF. By default `dk.select_anchors` chooses
            them. "all_others" tests each item against all the others, which is safe only if few
            have DIF.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or a dict of them by item.
            A model for binary items leaves the ordered ones graded. By default the data decide.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an item is flagged if its adjusted p is below this.
        options: the number of answer options, which centres the prior on guessing.
        priors: normal priors, as {"slope" | "intercept" | "guessing": (mean, SD)}.

    Returns:
        A `LatentResult`: see its `.table`, `.flagged`, `.fit` and `.plot()`. Its `.contrasts` fits
        further models on first use.

    Reference:
        Thissen, D., Steinberg, L., and Wainer, H. (1993). Detection of differential item
            functioning using the parameters of item response models. In Holland and Wainer (Eds.),
            Differential Item Functioning (pp. 67-113). Erlbaum.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(dif_size=0.7)
    >>> dk.likelihood_ratio(design.sample(seed=1), anchors=design.anchors, model="2pl").flagged
    ['item01', 'item03', 'item04', 'item06']
    """
    check_decision_rule(adjust, alpha)
    name = "Likelihood-ratio test"

    # 1. Choose the model.
    calibration = calibrate_groups(data, model, options, priors)
    data = calibration.data  # without any group that was too small to fit
    refuse_survey(data, name)

    # 2. Fit the baseline, in which the anchors are equal in all groups.
    models, fit = fit_baseline(calibration, anchors)

    # 3. Fit each item's other model, and take twice the difference in log-likelihood.
    findings = NestedTests(models, NestedModels.likelihood_ratio, fit).findings

    # 4. Decide: adjust the p-values, and flag.
    return latent_result(name, fit, contrasts_of(data.groups), findings, adjust, alpha)
