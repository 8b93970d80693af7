"""Leave one person out: how well does a Bayesian MIMIC model predict people it has not seen?

    elpd = the sum over people of log p(their answers | everybody else's answers)

Each person's trait is integrated out: given their own trait, they would not be left out.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from difkit.basics.arrays import Floats
from difkit.bayes.laplace import Approximation
from difkit.bayes.posterior import MimicPosterior
from difkit.bayes.progress import Progress
from difkit.irt.solver.evaluation import pattern_scores, posteriors
from difkit.irt.solver.model import FIXED

LOO_DRAWS = 1000
MOST_PEOPLE = 15_000  # ArviZ holds a few numbers for each person and draw


def pattern_log_likelihoods(peak: Approximation, table: Floats) -> Floats:
    """The marginal log-likelihood of each distinct pattern of answers."""
    batches = posteriors(peak.model.mimic.sample, table, peak.mode.point.n_nodes)
    return np.concatenate([part for batch in batches for part in batch.log_likelihoods])


def log_likelihoods(peak: Approximation, lines: Floats, label: str | None = None) -> Floats:
    """Each person's marginal log-likelihood under each draw, (chains, draws, people)."""
    sample = peak.model.mimic.sample
    found = np.empty((*lines.shape[:2], sample.n_people))
    with Progress(label, lines.shape[0] * lines.shape[1]) as progress:
        for at in np.ndindex(lines.shape[:2]):
            by_pattern = pattern_log_likelihoods(peak, peak.model.table(lines[at]))
            found[at] = by_pattern[sample.pattern_of_person]
            progress.done += 1
    return found


def can_reweight(fit: MimicPosterior) -> bool:
    return fit.sampler.engine == "nuts" and fit.model.mimic.sample.n_people <= MOST_PEOPLE


def loo(fit: MimicPosterior) -> Any:
    """ArviZ's estimate, which reweights exact draws (Vehtari, Gelman and Gabry, 2017)."""
    import arviz_stats
    from arviz_base import from_dict

    every = int(np.ceil(fit.lines.shape[0] * fit.lines.shape[1] / LOO_DRAWS))
    lines, shown = fit.lines[:, ::every], fit.sampler.settings.progress
    groups = {
        "posterior": {"alpha": lines[:, :, 0, fit.model.layout.slopes]},
        "log_likelihood": {"answers": log_likelihoods(fit.peak, lines, "LOO" if shown else None)},
    }
    tree = from_dict(groups, sample_dims=["chain", "draw"], dims={"answers": ["person"]})
    with Progress("LOO, smoothing the weights" if shown else None):
        return arviz_stats.loo(tree, pointwise=True)


def normal_loo(peak: Approximation) -> Floats:
    """Each person's term under the normal approximation, which needs no draws.

    Leaving out a person whose gradient is g moves the mode by -covariance @ g, and so lowers their
    own log-likelihood by about g' covariance g.
    """
    assert peak.covariance is not None
    mode, sample = peak.mode, peak.model.mimic.sample
    terms = pattern_log_likelihoods(peak, mode.table)
    for part, gradients in pattern_scores(sample, mode.table, mode.point.n_nodes):
        slots = mode.model.slots[part.rows].ravel()
        gradients, slots = gradients[slots != FIXED], slots[slots != FIXED]
        moves = peak.covariance[np.ix_(slots, slots)] @ gradients
        terms[part.patterns] -= (gradients * moves).sum(axis=0)
    return terms[sample.pattern_of_person]


def compare(fits: Mapping[str, MimicPosterior]) -> pd.DataFrame:
    """A row per model, the best first: its elpd, and its distance from the best, with SEs."""
    by_person = {}
    for name, fit in fits.items():
        fit.require_trust()
        by_person[name] = loo(fit).elpd_i.to_numpy() if can_reweight(fit) else normal_loo(fit.peak)
    terms = pd.DataFrame(by_person)
    behind = terms.sub(terms[terms.sum().idxmax()], axis=0)
    root_n = np.sqrt(len(terms))
    columns = {
        "elpd": terms.sum(),
        "se": root_n * terms.std(),
        "elpd_diff": behind.sum(),
        "dse": root_n * behind.std(),
    }
    return pd.DataFrame(columns).rename_axis("model").sort_values("elpd", ascending=False)
