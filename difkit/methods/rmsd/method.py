"""The root mean square deviation of each item in each group."""

from dataclasses import replace
from functools import partial
from numbers import Real

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.calibration import ModelChoice
from difkit.fitting.cell_tests import cell_tests
from difkit.fitting.deviations import MEAN_DEVIATION, deviations
from difkit.fitting.fit import IRTFit
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.partial import fit_all_equal, free_misfitting_cells
from difkit.methods.rmsd.result import RMSDResult
from difkit.responses import Responses
from difkit.results import Tests, check_decision_rule
from difkit.results.reasons import notes_of


def rmsd(
    data: Responses,
    model: ModelChoice = None,
    cutoff: float = 0.12,
    *,
    alpha: float = 0.05,
    options: int = 4,
) -> RMSDResult:
    """Find the items that misfit in some of many groups, and compare the groups without them.

    All groups are fitted with the same items. With O for a group's observed curve of an item, P
    for the model's curve and f for the group's normal density,

        RMSD = sqrt(integral of (O - P)^2 f)        MD = integral of (O - P) f

    An ordered item's RMSD averages the squares over its categories, and its MD is in shares of its
    highest score. The worst cells (an item in a group) get parameters of their own, the model is
    refitted, and so on until no cell misfits. A small group passes any cut-off by chance, so a
    cell misfits only if a score test confirms it. Weights and clusters enter that test.

    Arguments:
        data: the responses, from `dk.read`.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or a dict of them by item.
            By default the data decide. Guessing is the same in all groups.
        cutoff: the RMSD above which a cell misfits. PISA uses 0.12 for its tests.
        alpha: the level of the score tests, over all cells together (Bonferroni). A cell at or
            below the cut-off is not tested, and its p is 1.
        options: the number of answer options, which centres the prior on guessing.

    Returns:
        An `RMSDResult`: see its `.rmsd`, `.md`, `.freed`, `.groups`, `.final_model` and `.plot()`.

    References:
        OECD (2017). PISA 2015 Technical Report, chapters 9 and 12. OECD Publishing.
        Oliveri, M. E., and von Davier, M. (2011). Investigation of model fit and score scale
            comparability in international assessments. Psychological Test and Assessment
            Modeling, 53, 315-333.

    >>> import difkit as dk
    >>> design = dk.designs.many_countries(6, people=800, n_items=8, dif_sd=[1.5] + [0] * 7)
    >>> result = dk.rmsd(design.sample(seed=1), model="rasch")
    >>> result.rmsd.shape, result.flagged
    ((8, 6), ['item01'])
    """
    check_decision_rule("bonferroni", alpha)
    if not (isinstance(cutoff, Real) and 0 < cutoff < 1):
        raise ValueError(f"cutoff={cutoff!r} must lie between 0 and 1, as PISA's 0.12 does.")

    # 1. Choose the model, and fit it with all items equal in all groups.
    calibration = calibrate_groups(data, model, options)
    fit = fit_all_equal(calibration)

    # 2. Compare each group's observed curves with the model's.
    found = deviations(fit)

    # 3. Free the worst cells and refit, until none misfits.
    search = free_misfitting_cells(fit, partial(_judge, cutoff=cutoff), alpha)

    # 4. Decide: an item is flagged if it misfits in some group.
    return RMSDResult.of(
        f"RMSD, {fit.model}",
        calibration.data,
        search.findings(found.md),
        MEAN_DEVIATION,
        adjust="bonferroni",
        alpha=alpha,
        effect_sizes=lambda: {"rmsd": found.rmsd.T, "md": found.md.T},
        notes=(*calibration.notes, *search.notes()),
        cutoff=cutoff,
        fit=fit,
        deviations=found,
        search=search,
    )


def _judge(fit: IRTFit, cells: Flags, cutoff: float) -> tuple[Floats, Tests]:
    """Each cell's RMSD, and a test of those above the cut-off."""
    size = deviations(fit).rmsd
    above = cells & (size > cutoff)
    tests = Tests.without_statistic(np.full(size.shape, np.nan), notes_of(size.shape))
    if above.any():
        tests = cell_tests(fit, above)
    return size, replace(tests, p=np.where(cells & ~above, 1, tests.p))
