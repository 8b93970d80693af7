"""The sequence of measurement invariance models."""

from dataclasses import replace

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.calibration import ModelChoice
from difkit.fitting.cell_tests import cell_tests
from difkit.fitting.deviations import MEAN_DEVIATION, deviations
from difkit.fitting.fit import IRTFit
from difkit.fitting.model_choice import calibrate_groups
from difkit.fitting.partial import (
    fit_all_equal,
    fit_configural,
    free_misfitting_cells,
    partial_labels,
)
from difkit.fitting.requirements import require_responses
from difkit.irt.layout import GUESSING, SLOPE
from difkit.methods.invariance.ratios import step_of
from difkit.methods.invariance.result import InvarianceResult
from difkit.responses import Responses
from difkit.results import Tests, check_decision_rule
from difkit.results.cells import CellResult


def invariance(
    data: Responses, model: ModelChoice = None, *, alpha: float = 0.05, options: int = 4
) -> InvarianceResult:
    """Fit and compare the configural, metric, scalar and partial models of invariance.

        configural   every group has its own slopes and intercepts
        metric       slopes (loadings) are equal, so SDs can be compared
        scalar       intercepts (thresholds) are equal too, so means can be compared
        partial      scalar, but an item has its own parameters in groups where it misfits

    The partial model frees the cells (an item in a group) with the largest score tests, refits,
    and repeats while any is significant. A group always keeps half of its items. Models are
    compared by 2 (log L of the freer - log L of the stricter). With weights or clusters, that is
    divided by the mean design effect of the added parameters (Satorra and Bentler, 2001).

    Arguments:
        data: the responses, from `dk.read`. Weights are rescaled to average one in each group.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or a dict of them by item.
            By default the data decide. Guessing is the same in all groups.
        alpha: the level of the score tests, over all cells together (Bonferroni).
        options: the number of answer options, which centres the prior on guessing.

    Returns:
        An `InvarianceResult`: see its `.table`, `.freed`, `.groups`, `.fits` and `.plot()`.

    References:
        Byrne, B. M., Shavelson, R. J., and Muthen, B. (1989). Testing for the equivalence of factor
            covariance and mean structures. Psychological Bulletin, 105, 456-466.
        Meredith, W. (1993). Measurement invariance, factor analysis and factorial invariance.
            Psychometrika, 58, 525-543.
        Satorra, A., and Bentler, P. M. (2001). A scaled difference chi-square test statistic for
            moment structure analysis. Psychometrika, 66, 507-514.

    >>> import difkit as dk
    >>> design = dk.designs.many_countries(4, people=800, n_items=8, dif_sd=[1.5] + [0] * 7)
    >>> result = dk.invariance(design.sample(seed=1), model="2pl")
    >>> result.table["bic"].idxmin(), result.flagged
    ('partial', ['item01'])
    """
    check_decision_rule("bonferroni", alpha)
    require_responses(data)

    # 1. Choose the model.
    calibration = calibrate_groups(_with_even_weights(data), model, options)
    guessing = calibration.layout.role == GUESSING
    slopes = guessing | (calibration.layout.role == SLOPE)

    # 2. Fit it with nothing equal, with equal slopes, and with everything equal.
    scalar, configural = fit_all_equal(calibration), fit_configural(calibration)
    metric = configural
    if calibration.layout.own_slope.any():
        metric = replace(configural, estimate=calibration.fit(slopes))

    # 3. From the scalar model, free the cells that misfit.
    search = free_misfitting_cells(scalar, _judge, alpha)
    item_tests = CellResult.of(
        f"Partial invariance, {scalar.model}",
        calibration.data,
        search.findings(deviations(scalar).md),
        MEAN_DEVIATION,
        adjust="bonferroni",
        alpha=alpha,
        notes=(*calibration.notes, *search.notes()),
    )

    # 4. Count each model's parameters. The result compares them.
    steps = {
        "configural": step_of(configural, calibration.labels(guessing)),
        "metric": step_of(metric, calibration.labels(slopes)),
        "scalar": step_of(scalar, partial_labels(calibration, np.zeros_like(search.free))),
        "partial": step_of(search.fit, partial_labels(calibration, search.free)),
    }
    return InvarianceResult(steps, search.free, item_tests)


def _with_even_weights(data: Responses) -> Responses:
    """Let each group count as its sample, and not as its population.

    Otherwise the groups' design effects differ so much that no single correction fits them all.
    """
    if data.weights is None:
        return data
    mean_weight = np.bincount(data.membership, data.weights) / data.group_sizes
    return replace(data, weights=data.weights / mean_weight[data.membership])


def _judge(fit: IRTFit, cells: Flags) -> tuple[Floats, Tests]:
    """Each cell's score test, ranked by its statistic for each degree of freedom."""
    tests = cell_tests(fit, cells)
    return tests.statistic / tests.df, tests
