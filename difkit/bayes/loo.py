"""Leave one person out: how well does a Bayesian MIMIC model predict people it has not seen?"""

from typing import Any

import numpy as np

from difkit.basics.arrays import Floats
from difkit.bayes.laplace import Approximation
from difkit.bayes.posterior import MimicPosterior
from difkit.irt.solver.evaluation import posteriors

LOO_DRAWS = 500  # of each chain


def pattern_log_likelihoods(peak: Approximation, table: Floats) -> Floats:
    """The marginal log-likelihood of each distinct pattern of answers."""
    batches = posteriors(peak.model.mimic.sample, table, peak.mode.point.n_nodes)
    return np.concatenate([part for batch in batches for part in batch.log_likelihoods])


def log_likelihoods(peak: Approximation, lines: Floats) -> Floats:
    """Each person's marginal log-likelihood under each draw, (chains, draws, people)."""
    sample = peak.model.mimic.sample
    found = np.empty((*lines.shape[:2], sample.n_people))
    for at in np.ndindex(lines.shape[:2]):
        by_pattern = pattern_log_likelihoods(peak, peak.model.table(lines[at]))
        found[at] = by_pattern[sample.pattern_of_person]
    return found


def loo(fit: MimicPosterior) -> Any:
    import arviz_stats
    from arviz_base import from_dict

    lines = fit.lines[:, :: max(fit.lines.shape[1] // LOO_DRAWS, 1)]
    groups = {
        "posterior": {"alpha": lines[:, :, 0, fit.model.layout.slopes]},
        "log_likelihood": {"answers": log_likelihoods(fit.peak, lines)},
    }
    tree = from_dict(groups, sample_dims=["chain", "draw"], dims={"answers": ["person"]})
    return arviz_stats.loo(tree, pointwise=True)
