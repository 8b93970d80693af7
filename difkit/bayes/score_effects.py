"""How much the DIF matters: the posterior of its effect on item scores and on the test score.

    gap(theta) = a focal group's expected answer - the reference group's, at the same theta

The signed difference averages the gap over the focal group's trait, and the unsigned difference
averages its size (Meade, 2010). For a covariate, people one unit up stand in for the focal group.
"""

from typing import NamedTuple

import numpy as np

from difkit.basics.arrays import Floats
from difkit.bayes.model import own_rows
from difkit.bayes.posterior import MimicPosterior
from difkit.bayes.progress import Progress
from difkit.irt.quadrature import normal_weights, place_nodes, standard_nodes

MOST_DRAWS, DRAWS_AT_ONCE, NODES = 1200, 50, 41


class ScoreDifferences(NamedTuple):
    """Draws, in points of the score. An item without a test adds nothing to the test's."""

    item_unsigned: Floats  # (draws, items, causes)
    test_signed: Floats  # (draws, causes)
    test_unsigned: Floats  # (draws, causes); gaps of opposite sign cancel at each theta


def score_differences(fit: MimicPosterior) -> ScoreDifferences:
    rows, layout = own_rows(fit.thinned(MOST_DRAWS)), fit.model.layout
    tested = ~fit.model.mimic.obstructed
    z = standard_nodes(NODES)
    weights, by_item = normal_weights(z), np.empty((len(rows), *tested.shape))
    signed, unsigned = np.empty((2, len(rows), tested.shape[1]))
    label = "Effects on scores" if fit.sampler.settings.progress else None
    with Progress(label, len(rows)) as progress:
        for first in range(0, len(rows), DRAWS_AT_ONCE):
            some = slice(first, first + DRAWS_AT_ONCE)
            for cause in range(tested.shape[1]):
                reference, focal = rows[some, 0], rows[some, cause + 1]
                theta = place_nodes(focal, z)
                gaps = layout.expected_scores(focal, theta)
                gaps -= layout.expected_scores(reference, theta)
                in_test = gaps[:, tested[:, cause]].sum(axis=1)
                by_item[some, :, cause] = np.abs(gaps) @ weights
                signed[some, cause] = in_test @ weights
                unsigned[some, cause] = np.abs(in_test) @ weights
            progress.done += DRAWS_AT_ONCE
    return ScoreDifferences(np.where(tested, by_item, np.nan), signed, unsigned)
