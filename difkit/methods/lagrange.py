"""The Lagrange multiplier test, or score test."""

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


def lagrange(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
) -> LatentResult:
    """Test each item by how steeply the likelihood rises where the item is equal in all groups.

    The statistic is g' inv(I) g. The gradient g and the information I are those of the model with
    the item free, taken at the estimates with the item equal. With anchors="all_others", one fit
    therefore serves all items.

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
        Glas, C. A. W. (1998). Detection of differential item functioning using Lagrange multiplier
            tests. Statistica Sinica, 8, 647-667.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(dif_size=0.7)
    >>> dk.lagrange(design.sample(seed=1), anchors=design.anchors, model="2pl").flagged
    ['item01', 'item03', 'item04', 'item06']
    """
    check_decision_rule(adjust, alpha)
    name = "Lagrange multiplier test"

    # 1. Choose the model.
    calibration = calibrate_groups(data, model, options, priors)
    data = calibration.data  # without any group that was too small to fit
    refuse_survey(data, name)

    # 2. Fit the baseline, in which the anchors are equal in all groups.
    models, fit = fit_baseline(calibration, anchors)

    # 3. Form each item's statistic, g' inv(I) g, at the fit in which the item is equal.
    findings = NestedTests(models, NestedModels.lagrange, fit).findings

    # 4. Decide: adjust the p-values, and flag.
    return latent_result(name, fit, contrasts_of(data.groups), findings, adjust, alpha)
