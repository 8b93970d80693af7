"""Lord's (1980) chi-square and, for several groups, the Q of Kim, Cohen and Park (1995)."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

import numpy as np

from difkit.anchors import means_all_others, resolve_anchors
from difkit.basics.arguments import check_choice
from difkit.basics.arrays import Flags, Floats
from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.contrasts import ContrastChoice, contrasts_of
from difkit.fitting.estimates import as_difficulties, item_estimates
from difkit.fitting.fit import IRTFit
from difkit.fitting.latent_result import LatentResult, latent_result
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.standard_errors import choose_estimator
from difkit.fitting.wald_tests import wald_tests
from difkit.irt.layout import GUESSING, MEAN
from difkit.irt.linking import mean_sigma, stocking_lord
from difkit.methods.options import StandardErrors
from difkit.responses import Responses
from difkit.results import Adjustment, check_decision_rule
from difkit.results.reasons import noted

LINKINGS = {"stocking_lord": "Stocking-Lord", "mean_sigma": "mean-sigma"}


def lord(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    linking: Literal["stocking_lord", "mean_sigma"] = "stocking_lord",
    se: StandardErrors = "observed",
    contrasts: ContrastChoice = None,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
    seed: int = 0,
) -> LatentResult:
    """Fit each group on its own, link the scales by the anchors, and compare slope and difficulty.

    The statistic is v' inv(S) v, for the differences v in an item's slope and difficulties. S is
    the sum of the groups' covariances, and treats the link as known. A link from few anchors
    therefore inflates the test; Wald-1 repairs that. Guessing is held equal.

    Arguments:
        data: the responses, from `dk.read`.
        anchors: the names of items taken to be free of DIF. By default `dk.select_anchors` chooses
            them. "all_others" links by all items and tests them all, as Lord did.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or a dict of them by item.
            A model for binary items leaves the ordered ones graded. By default the data decide.
        linking: "stocking_lord" matches the anchors' summed curves, and "mean_sigma" the mean and
            SD of their difficulties.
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
        Lord, F. M. (1980). Applications of Item Response Theory to Practical Testing Problems.
            Erlbaum.
        Kim, S.-H., Cohen, A. S., and Park, T.-H. (1995). Detection of differential item functioning
            in multiple groups. Journal of Educational Measurement, 32, 261-276.

    >>> import difkit as dk
    >>> "item04" in dk.lord(dk.designs.harpole(dif_size=0.7).sample(seed=1), model="2pl").flagged
    True
    """
    check_decision_rule(adjust, alpha)
    link = linking.lower().replace("-", "_")
    check_choice("linking", link, LINKINGS)

    # 1. Choose the model, and the items that link the groups.
    calibration = calibrate_groups(data, model, options, priors)
    data = calibration.data  # without any group that was too small to fit
    estimator, compared = (
        choose_estimator(calibration, se),
        contrasts_of(data.groups, contrasts, data.factors),
    )
    by_all, shared = means_all_others(anchors), np.array([], dtype=int)
    if not by_all:
        calibration, shared = resolve_anchors(calibration, anchors)
    calibration = calibration.with_note(
        f"Linking: {LINKINGS[link]}, by {'all items' if by_all else 'the anchors'}."
    )

    # 2. Fit each group on its own scale. Only guessing is held equal.
    equal = calibration.layout.role == GUESSING
    separate = calibration.fit(equal) if equal.any() else calibration.fit_separately()

    # 3. Link. With the traits fixed at the link, the same fit is on the reference group's scale.
    linking_items = by_all | np.isin(np.arange(len(data.items)), shared)
    traits = _linked_traits(IRTFit(calibration, separate, shared), linking_items, link)
    linked = calibration.fit(equal, separate, traits=traits)
    linked = replace(linked, converged=linked.converged and separate.converged)
    fit = IRTFit(calibration, linked, shared, estimator, seed)

    # 4. Form each item's statistic, v' inv(S) v, from its slopes and difficulties.
    findings = wald_tests(as_difficulties(item_estimates(fit, compared)))

    # 5. Decide: adjust the p-values, and flag.
    name = "Lord's chi-square" if len(data.groups) == 2 else "Kim-Cohen-Park Q"
    return latent_result(name, fit, compared, findings, adjust, alpha)


def _linked_traits(separate: IRTFit, linking_items: Flags, linking: str) -> Floats:
    """Each group's latent mean and log SD on the reference group's scale."""
    data, layout, table = separate.data, separate.calibration.layout, separate.estimate.table
    traits = table[:, MEAN:].copy()
    if not separate.converged:
        return traits
    usable = ~noted(separate.trouble.reasons) & linking_items
    free_sd = not layout.has_equal_slopes  # or equal slopes set the unit
    link = stocking_lord if linking == "stocking_lord" else mean_sigma
    for group in range(1, len(traits)):
        items = usable[0] & usable[group]
        n_difficulties = items @ (layout.n_categories - 1)
        if n_difficulties < 1 + free_sd:
            raise ValueError(
                f"Too few anchors have finite estimates in both {data.reference!r} and "
                f"{data.groups[group]!r} to link them. Name more anchors, or use dk.wald."
            )
        traits[group] = link(layout, table, group, items, free_sd=free_sd)
    return traits
