"""What clusters do to a Wald test: a covariance estimated from few of them is itself uncertain."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.fitting.contrasts import Contrasts
from difkit.results import Tests
from difkit.results.reasons import Notes, Reason


@dataclass(frozen=True)
class ClusterDf:
    """How many clusters, less one, stand behind a test. None if the data have no clusters."""

    each: Floats | None = None  # (comparisons,)
    together: Floats | None = None  # behind the omnibus test


def cluster_df(cluster: Ints | None, groups: Iterable[Flags], contrasts: Contrasts) -> ClusterDf:
    """A comparison rests on its group with the fewest clusters. `groups` marks their people."""
    if cluster is None:
        return ClusterDf()
    in_group = np.array([len(np.unique(cluster[people])) for people in groups])
    each = np.where(contrasts.matrix != 0, in_group, np.inf).min(axis=1) - 1
    together = np.minimum(each.min() * len(contrasts.joint), len(np.unique(cluster)) - 1)
    return ClusterDf(each, together)


def hotelling(tests: Tests, clusters: Floats) -> Tests:
    """Refer chi-square tests to Hotelling's T-squared, with `clusters` degrees of freedom."""
    spare = clusters - tests.df + 1
    too_few = spare < 1
    statistic, df = np.where(too_few, np.nan, [tests.statistic, tests.df])
    reasons: Notes = tests.reasons.copy()
    reasons[too_few] = Reason.TOO_FEW_CLUSTERS.note()
    f_ratio = statistic * spare / (df * clusters)
    return Tests(statistic, df, fdtrc(df, spare, f_ratio), tests.effect, reasons)
