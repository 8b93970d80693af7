"""Starting values for tests whose items were picked to suit each person.

In an adaptive test a right answer leads to a harder item, so answers to different items hardly
correlate, or correlate negatively. Classical statistics then suggest flat and falling curves, and
from there Newton's method climbs to a false maximum. The likelihood itself is not misled.
"""

from typing import NamedTuple

import numpy as np

from difkit.basics.arrays import Floats
from difkit.irt.constraints import equal_items, group_labels
from difkit.irt.layout import GUESSING
from difkit.irt.linking import rescale
from difkit.irt.priors import VAGUE_PRIORS, normal_prior
from difkit.irt.solver.limits import group_model
from difkit.irt.solver.newton import maximise
from difkit.irt.solver.sample import Sample
from difkit.irt.solver.start import classical_start, linked_start, pooled_start

MANY_GAPS = 0.2  # as a share of all answers
FLAT_SLOPE = 0.3
MISLED = 0.2  # the share of items that only look flat, from which a test counts as tailored


class Start(NamedTuple):
    table: Floats  # a row for each group, each on its own standard normal scale
    # A tailored test gives some items to a few, equally able people, which cannot show a slope.
    # If such a slope comes out falling, this is a prior's (mean, SD) from the other items.
    slope_prior: tuple[float, float] | None = None


def dependable_start(sample: Sample, guessing: float) -> Start:
    """`classical_start`, unless many answers are missing and it has a flat or falling curve.

    The start is then a rough fit, begun with every curve rising. An item that truly falls turns
    round on the way.
    """
    layout, classical = sample.layout, classical_start(sample, guessing)
    gaps = 1 - sample.answered.sum() / (sample.weights.sum() * layout.n_items)
    looks_flat = ((classical[:, layout.slopes] < FLAT_SLOPE) & sample.varies).any(axis=0)
    if gaps < MANY_GAPS or not looks_flat.any():
        return Start(classical)

    labels = group_labels(layout, sample.n_groups, equal_items(layout, np.arange(layout.n_items)))
    rising = classical_start(sample, guessing, rising=True)
    start = linked_start(layout, rising, labels, sample.answered)
    start = pooled_start(layout, start, labels, sample.answered)
    prior = normal_prior(layout, sample.n_groups, VAGUE_PRIORS | {GUESSING: (guessing, 0.5)})
    model = group_model(sample, labels, start, prior.once_for_each(labels))
    fitted = maximise(model, covariance=False, tolerance=1)
    if fitted.unbounded.any():
        return Start(rising)

    own_scale = np.zeros(sample.n_groups)
    table = rescale(layout, fitted.table, own_scale, own_scale)
    slopes = fitted.table[0, layout.slopes]
    is_tailored = np.mean(looks_flat & (slopes > 2 * FLAT_SLOPE)) > MISLED
    if is_tailored and slopes.min() < 0:
        typical = float(np.median(slopes))
        return Start(table, (typical, typical / 3))
    return Start(table)
