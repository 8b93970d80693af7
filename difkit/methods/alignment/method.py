"""The alignment of many groups' separate fits."""

import numpy as np

from difkit.basics.arrays import Flags
from difkit.basics.errors import ConvergenceError
from difkit.fitting.calibration import ModelChoice
from difkit.fitting.cell_tests import can_differ
from difkit.fitting.fit import IRTFit
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.partial import fit_configural, linked_sets, require_estimates
from difkit.fitting.requirements import InsufficientDataError
from difkit.irt.alignment import Criterion, align, allowed_moves
from difkit.methods.alignment.item_tests import AGAINST_OTHERS, item_tests
from difkit.methods.alignment.result import AlignmentResult
from difkit.methods.alignment.uncertainty import Uncertainty, smoothed
from difkit.responses import Responses
from difkit.results import Adjustment, check_decision_rule


def alignment(
    data: Responses,
    model: ModelChoice = None,
    *,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    options: int = 4,
) -> AlignmentResult:
    """Estimate many groups' means and SDs without anchors, and test which parameters differ.

    Each group is fitted on its own scale. Its mean and SD are then chosen to minimise

        sum over pairs of groups, and over slopes and intercepts, of
        sqrt(n1 n2) (difference^2 + 0.01)^(1/4)

    where n1 and n2 count the item's answers. This prefers a few large differences to many small
    ones, so it assumes that most parameters are invariant. Standard errors come from the delta
    method, with the sandwich for weights and clusters, and the items get Wald tests.

    Arguments:
        data: the responses, from `dk.read`.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or a dict of them by item.
            By default the data decide. Guessing is the same in all groups. A model with equal
            slopes estimates the SDs itself, and only the means are aligned.
        adjust: how p-values are adjusted for the number of tests: "bh" (Benjamini-Hochberg),
            "holm", "bonferroni" or "none".
        alpha: an item, or a parameter in a group, is flagged if its adjusted p is below this.
        options: the number of answer options, which centres the prior on guessing.

    Returns:
        An `AlignmentResult`: see its `.groups`, `.table`, `.noninvariant` and `.plot()`.

    References:
        Asparouhov, T., and Muthen, B. (2014). Multiple-group factor analysis alignment. Structural
            Equation Modeling, 21, 495-508.
        Muthen, B., and Asparouhov, T. (2014). IRT studies of many groups: The alignment method.
            Frontiers in Psychology, 5, 978.

    >>> import difkit as dk
    >>> design = dk.designs.many_countries(6, people=800, n_items=8, dif_sd=[1.5] + [0] * 7)
    >>> result = dk.alignment(design.sample(seed=1), model="2pl")
    >>> result.flagged, result.groups["mean"].is_monotonic_increasing
    (['item01'], True)
    """
    check_decision_rule(adjust, alpha)

    # 1. Choose the model, and fit each group on its own scale.
    calibration = calibrate_groups(data, model, options)
    data, layout = calibration.data, calibration.layout
    fit = fit_configural(calibration)
    require_estimates(fit, "The model of each group on its own scale")

    # 2. Find the means and SDs under which the groups' parameters agree best.
    usable = _usable_cells(fit)
    by_item = np.pad(np.sqrt(data.answered()) * usable, [(0, 0), (0, 1)])
    criterion = Criterion(layout, fit.estimate.table, by_item[:, layout.item] * can_differ(layout))
    moves = allowed_moves(len(data.groups), free_sd=not layout.has_equal_slopes)
    if (aligned := align(criterion, moves)) is None:
        raise ConvergenceError(
            "The groups' items agree too little for alignment to find a scale. Try a simpler "
            "model, such as model='rasch' or 'pcm', or leave out the smallest groups."
        )

    # 3. Carry the fits' covariance over to the aligned parameters, and test them.
    uncertainty = Uncertainty.of(fit, smoothed(fit, aligned), moves)
    findings = item_tests(uncertainty, usable, alpha)

    # 4. Decide: adjust the p-values, and flag.
    return AlignmentResult.of(
        f"Alignment, {fit.model}",
        data,
        findings,
        AGAINST_OTHERS,
        adjust=adjust,
        alpha=alpha,
        effect_sizes=lambda: {"signed_difference": findings.by_comparison["total"].effect},
        notes=calibration.notes,
        configural=fit,
        traits=uncertainty.traits(),
    )


def _usable_cells(fit: IRTFit) -> Flags:
    """(groups, items): finite estimates, of items that have them in two groups or more."""
    usable = ~(fit.trouble.unseen | fit.trouble.infinite)
    usable &= usable.sum(axis=0) > 1
    linked = linked_sets(usable)
    if linked.any():
        apart = fit.data.groups[np.argmax(linked != np.bincount(linked).argmax())]
        raise InsufficientDataError(
            f"Group {apart!r} cannot be aligned: no item has finite estimates both there and in "
            "the other groups. Merge it with another, or leave it out with data.select(groups=...)."
        )
    return usable
