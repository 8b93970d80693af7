"""The recommended analysis."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from difkit.anchors.link import Link, link_by, link_by_majority
from difkit.anchors.selection import resolve_anchors
from difkit.fitting.calibration import Calibration, ModelChoice
from difkit.fitting.contrasts import ContrastChoice, contrasts_of
from difkit.fitting.effects import EXPECTED_SCORE
from difkit.fitting.model_choice import calibrate
from difkit.fitting.requirements import require_responses
from difkit.fitting.tidying import in_standard_order, tidied
from difkit.methods.detect.final_fit import final_fit
from difkit.methods.detect.item_effects import item_effects
from difkit.methods.detect.item_tests import item_findings
from difkit.methods.detect.result import Verdict
from difkit.responses import Responses
from difkit.results import Adjustment, adjust_p, check_decision_rule


def detect(
    data: Responses,
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    *,
    contrasts: ContrastChoice = None,
    options: int = 4,
) -> Verdict:
    """Test every item for DIF, with the choices that are safest on data of unknown kind.

    The data choose an IRT model for each item. The groups are linked by the majority of items
    that agree best, and any doubt about that majority widens every interval. Each item is then
    tested against the other anchors by score tests, U' inv(V) U, where U is the slope of the
    log-likelihood toward DIF and V its variance. The tests let every curve bend, alike in all
    groups, so that a wrong shape does not pass for DIF. A test for uniform DIF and a test for any
    DIF are joined into one p-value by the Cauchy combination.

    Arguments:
        data: the responses, from `dk.read`. Groups of under 20 people are set aside, and
            categories that a group hardly used are merged. The result says so.
        anchors: the names of items known to be free of DIF, which then get no test. By default
            every item is tested.
        model: a name such as "2pl", "3pl", "graded" or "gpcm", or a dict of names by item. By
            default the data decide.
        adjust: how p-values are adjusted for the number of items: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an item is flagged if its adjusted p is below this.
        contrasts: the comparisons that `.contrasts` and the effects show: "reference" for each
            focal group against it, "pairs", or {name: {group: weight}}. Crossed groups get their
            main effects and interactions by default. An item's flag always covers all groups.
        options: the number of answer options, which sets the chance of a blind guess.

    Returns:
        A `Verdict`: see its `.table`, `.flagged`, `.plot()`, `.test_effects` and `.sensitivity`.

    References:
        Glas, C. A. W. (1998). Detection of differential item functioning using Lagrange multiplier
            tests. Statistica Sinica, 8, 647-667.
        Bera, A. K., and Yoon, M. J. (1993). Specification testing with locally misspecified
            alternatives. Econometric Theory, 9, 649-658.
        Buckland, S. T., Burnham, K. P., and Augustin, N. H. (1997). Model selection: An integral
            part of inference. Biometrics, 53, 603-618.
        Liu, Y., and Xie, J. (2020). Cauchy combination test. Journal of the American Statistical
            Association, 115, 393-402.

    >>> import difkit as dk
    >>> result = dk.detect(dk.designs.harpole(dif_size=0.7).sample(seed=1))
    >>> "item04" in result.flagged, result.table.loc["item04", "size"]
    (True, 'large')
    """
    check_decision_rule(adjust, alpha)
    require_responses(data)
    data.require_groups()

    # 1. Make the data fit to be modelled. From here on, no step knows the reference group.
    data, changes = tidied(data)
    compared = contrasts_of(data.groups, contrasts, data.factors)
    ordered = in_standard_order(data)

    # 2. Choose the model. An item's guessing is the same in all groups.
    calibration = calibrate(ordered, model, options).with_note(*changes)
    calibration = replace(calibration, shares_guessing=True).steadied()

    # 3. Link the groups, and measure how each item differs between them.
    link = _link(calibration, anchors)

    # 4. Size those differences, and test them.
    effects = item_effects(link, compared.in_order(data.groups, ordered.groups))
    findings = item_findings(link, effects)

    # 5. Decide: adjust the p-values, and flag. The final model sets the flagged items free.
    link = link.without(adjust_p(findings.omnibus.p, adjust) < alpha)
    return Verdict.of(
        f"Recommended analysis, {calibration.model_name}",
        data,
        findings,
        EXPECTED_SCORE,
        adjust=adjust,
        alpha=alpha,
        effect_sizes=effects.columns,
        notes=calibration.notes,
        fit=final_fit(link, data),
        link=link,
        item_effects=effects,
    )


def _link(calibration: Calibration, anchors: Iterable[str] | None) -> Link:
    if anchors is None:
        calibration.require_link(calibration.all_items)
        return link_by_majority(calibration)
    _, named = resolve_anchors(calibration, anchors)
    return link_by(calibration, np.isin(calibration.all_items, named))
