"""Check a Laplace approximation by importance sampling (Yao and others, 2018).

Draw from the approximation, and weigh each draw by the exact posterior density over the
approximate one. If the approximation is right, all the weights are equal.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
from scipy.special import softmax

from difkit.bayes.laplace import Approximation
from difkit.bayes.loo import pattern_log_likelihoods
from difkit.bayes.progress import Progress
from difkit.bayes.sampling import LARGEST_PARETO_K, Settings, pareto_k
from difkit.bayes.stan_input import Unconstrained
from difkit.irt.solver.evaluation import Evaluation

FEWEST_DRAWS, MOST_DRAWS = 24, 400
WORK = 100_000_000  # patterns x nodes x draws: about two seconds
FEWEST_FOR_PARETO = 100  # with fewer draws, the tail of the weights is too short to be measured
EVEN = 0.5  # an effective share from which the weights need no further look


@dataclass(frozen=True)
class ImportanceCheck:
    n_draws: int
    effective_share: float  # 1 / (n * sum of the squared weights), which is 1 if all are equal
    pareto_k: float  # the heavier the weights' tail, the higher; NaN with few draws or no ArviZ

    @property
    def passed(self) -> bool:
        return self.effective_share >= EVEN or self.pareto_k < LARGEST_PARETO_K


def importance_check(peak: Approximation, settings: Settings) -> ImportanceCheck:
    """Large data get fewer draws. Their posterior is also the nearest to a normal one."""
    normal, model = Unconstrained(peak), peak.mode.model
    sample, rng = model.sample, np.random.default_rng(settings.seed)
    curves = (sample.cell[-1] + 1) * len(sample.layout.category_item)
    work_of_one = (len(sample.weights) + curves) * peak.mode.point.n_nodes
    n_draws = int(np.clip(WORK // work_of_one, FEWEST_DRAWS, MOST_DRAWS))

    log_ratios = np.empty(n_draws)
    label = f"{peak.model.name}, checking" if settings.progress else None
    with Progress(label, n_draws) as progress, np.errstate(all="ignore"):
        for draw, noise in enumerate(rng.standard_normal((n_draws, len(normal.mean)))):
            table = normal.table(normal.at(noise))
            log_likelihood = float(pattern_log_likelihoods(peak, table) @ sample.weights)
            exact = model.with_prior(Evaluation(log_likelihood, np.zeros(table.shape), None), table)
            log_ratios[draw] = exact.value + noise @ noise / 2
            progress.done += 1
    log_ratios[np.isnan(log_ratios)] = -np.inf  # a draw so far out that its density underflows

    share = float(1 / (n_draws * np.sum(softmax(log_ratios) ** 2)))
    measurable = n_draws >= FEWEST_FOR_PARETO and find_spec("arviz_stats") is not None
    return ImportanceCheck(n_draws, share, pareto_k(log_ratios) if measurable else np.nan)


def check_approximations(peaks: Sequence[Approximation], settings: Settings) -> list[str]:
    """Check each peak, and report on the one that did worst. Without a peak there are no tests."""
    if any(peak.covariance is None for peak in peaks):
        return []
    checks = [importance_check(peak, settings) for peak in peaks]
    worst = min(checks, key=lambda check: (check.passed, check.effective_share))
    figures = f"{worst.effective_share:.0%} of {worst.n_draws} draws are effective"
    if not np.isnan(worst.pareto_k):
        figures += f", and Pareto k is {worst.pareto_k:.1f}"
    if worst.passed:
        return [f"Importance sampling confirms it: {figures}."]
    return [
        f"Importance sampling cannot confirm it for all parameters at once: {figures}. Treat a p "
        "near the threshold as undecided, or ask for engine='nuts'."
    ]
