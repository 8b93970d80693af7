"""Lord's (1980) chi-square and, for several groups, the Q of Kim, Cohen and Park (1995)."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from difkit.anchors import means_all_others, resolve_anchors
from difkit.basics.arguments import check_choice
from difkit.fitting.calibration import ModelChoice, Priors
from difkit.fitting.contrasts import ContrastChoice, contrasts_of
from difkit.fitting.fit import IRTFit
from difkit.fitting.latent_result import LatentResult, latent_result
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.standard_errors import choose_estimator
from difkit.fitting.wald_tests import wald_tests
from difkit.irt.layout import GUESSING, MEAN
from difkit.irt.linking import mean_sigma, stocking_lord
from difkit.responses import Responses
from difkit.results import check_decision_rule

LINKINGS = {"stocking_lord": "Stocking-Lord", "mean_sigma": "mean-sigma"}


def lord(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    linking: str = "stocking_lord",
    se: str = "observed",
    contrasts: ContrastChoice = None,
    adjust: str = "bh",
    alpha: float = 0.05,
    options: int = 4,
    priors: Priors = None,
    seed: int = 0,
) -> LatentResult:
    """Fit each group on its own, link the scales by the anchors, and compare slope and difficulty.

    The test treats the link as known, so a link from few anchors inflates it; Wald-1 repairs that.
    linking: "stocking_lord" or "mean_sigma". anchors="all_others" links by all items and tests
    them all, as Lord did. Guessing is held equal. The other arguments are those of `wald`.

    >>> import difkit as dk
    >>> "item04" in dk.lord(dk.designs.harpole(dif_size=0.7).sample(seed=1), model="2pl").flagged
    True
    """
    check_decision_rule(adjust, alpha)
    linking = linking.lower().replace("-", "_")
    check_choice("linking", linking, LINKINGS)
    calibration = calibrate_groups(data, model, options, priors)
    se, compared = choose_estimator(calibration, se), contrasts_of(data.groups, contrasts)
    layout, by_all = calibration.layout, means_all_others(anchors)
    shared = np.array([], dtype=int)
    if not by_all:
        calibration, shared = resolve_anchors(calibration, anchors)

    equal = layout.role == GUESSING
    separate = calibration.fit(equal) if equal.any() else calibration.fit_separately()
    usable = IRTFit(calibration, separate, shared).trouble.reasons == ""
    usable &= by_all | np.isin(np.arange(layout.n_items), shared)
    free_sd = not layout.has_equal_slopes  # or equal slopes set the unit
    traits = separate.table[:, MEAN:].copy()
    for group in range(1, len(traits)) if separate.converged else ():
        items = usable[0] & usable[group]
        if items @ (layout.n_categories - 1) < 1 + free_sd:
            raise ValueError(
                f"Too few anchors have finite estimates in both {data.reference!r} and "
                f"{data.groups[group]!r} to link them. Name more anchors, or use dk.wald."
            )
        link = stocking_lord if linking == "stocking_lord" else mean_sigma
        traits[group] = link(layout, separate.table, group, items, free_sd=free_sd)

    # With the traits fixed at the link, the fit is the separate one on the reference's scale.
    linked = calibration.fit(equal, separate, traits=traits)
    linked = replace(linked, converged=linked.converged and separate.converged)
    calibration = calibration.with_note(
        f"Linking: {LINKINGS[linking]}, by {'all items' if by_all else 'the anchors'}."
    )
    fit = IRTFit(calibration, linked, shared, se, seed)
    name = "Lord's chi-square" if len(traits) == 2 else "Kim-Cohen-Park Q"
    tests = wald_tests(fit, compared, difficulties=True)
    return latent_result(name, fit, compared, *tests, adjust, alpha)
