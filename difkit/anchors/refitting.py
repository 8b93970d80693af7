"""The strategies that start from the model in which all items are equal."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from difkit.anchors.purification import purify
from difkit.anchors.ranking import Ranking
from difkit.basics.arrays import Flags, Floats
from difkit.fitting.calibration import Calibration
from difkit.fitting.contrasts import contrasts_of
from difkit.fitting.estimates import item_estimates
from difkit.fitting.fit import IRTFit, two_stage_fit
from difkit.fitting.nested import NestedModels, item_test
from difkit.fitting.requirements import refuse_survey
from difkit.fitting.wald_tests import wald_tests
from difkit.results import Tests

LEVEL = 0.05


def rank_by_all_others(calibration: Calibration, n: int) -> Ranking:
    """Woods (2009): test each item with all others as anchors, and keep the least suspect."""
    refuse_survey(calibration.data, "The all-others rank", "the default strategy")
    items = calibration.all_items
    models = NestedModels(calibration, items)
    tests = [
        item_test(models, NestedModels.likelihood_ratio, j, *models.pair(j)) for j in items.tolist()
    ]
    ratio = np.array([value / df if df else np.nan for value, df, _ in tests])
    return Ranking(ratio, "Likelihood ratio / df, all other items as anchors")


def rank_by_wald2(calibration: Calibration, n: int) -> Ranking:
    """Keep the items with the smallest two-stage Wald statistics."""
    tests = _omnibus_wald(two_stage_fit(calibration))
    return Ranking(tests.statistic / tests.df, "Wald-2 chi-square / df")


def rank_by_purification(calibration: Calibration, n: int, start: Flags | None = None) -> Ranking:
    """Drop the flagged items from the anchors and test again, until nothing changes."""
    refuse_survey(calibration.data, "Purification", "the default strategy")
    start = np.ones(calibration.layout.n_items, dtype=bool) if start is None else start
    ratios = []

    def flag(anchors: Flags) -> Flags:
        statistic, df = statistics_of_all_items(calibration, anchors)
        ratios.append(statistic / df)
        return ~(chdtrc(df, statistic) >= LEVEL)  # an item without a test is no anchor either

    purified = purify(flag, start, fewest=2)
    name = "Chi-square / df against the purified anchors"
    return Ranking(ratios[-1], name, purified.anchors, note=purified.note)


def rank_then_purify(calibration: Calibration, n: int) -> Ranking:
    """Purify the better half by the all-others rank, and keep the best `n` that survive."""
    place = np.argsort(np.argsort(rank_by_all_others(calibration, n).criterion))
    purified = rank_by_purification(calibration, n, start=place < max(n, len(place) / 2))
    assert purified.anchors is not None
    survivors = np.where(purified.anchors, purified.criterion, np.nan)
    return replace(purified, anchors=purified.anchors & (np.argsort(np.argsort(survivors)) < n))


def statistics_of_all_items(calibration: Calibration, anchors: Flags) -> tuple[Floats, Floats]:
    """Chi-square and df of all items from one fit: Wald tests of those that are free, and Lagrange
    multiplier tests of the anchors, each against the other anchors."""
    positions = np.flatnonzero(anchors)
    models = NestedModels(calibration, positions)
    fit = IRTFit(calibration, models.fitted, positions)
    tests = _omnibus_wald(fit)
    for j in positions.tolist() if len(positions) > 1 else ():
        tests.statistic[j], df, _ = item_test(models, NestedModels.lagrange, j, *models.pair(j))
        tests.df[j] = df or np.nan
    return tests.statistic, tests.df


def _omnibus_wald(fit: IRTFit) -> Tests:
    return wald_tests(item_estimates(fit, contrasts_of(fit.data.groups))).omnibus
