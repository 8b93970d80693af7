"""Methods that share their fits of a data set, so that a comparison costs no second fit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

import difkit as dk
from difkit.bayes.engines import Sampler
from difkit.bayes.fit import BayesianFit
from difkit.bayes.result import BayesianResult, bayesian_result
from difkit.bayes.sampling import Settings
from difkit.fitting.contrasts import contrasts_of
from difkit.fitting.estimates import item_estimates
from difkit.fitting.latent_result import LatentResult, latent_result
from difkit.fitting.wald_tests import wald_tests
from difkit.results.reasons import NO_NOTE, Note, Reason
from difkit.simulation import Counts


@lru_cache(maxsize=1)
def _last_wald(data: dk.Responses, anchors: tuple[str, ...], model: str) -> LatentResult:
    return dk.wald(data, anchors, model)


def wald(data: dk.Responses, anchors: Sequence[str], model: str) -> LatentResult:
    """dk.wald, remembered for the variants that follow it."""
    return _last_wald(data, tuple(anchors), model)


def wald_with(
    data: dk.Responses, anchors: Sequence[str], model: str, se: str, between_groups: bool = True
) -> LatentResult:
    """The tests of `wald` with another `se`, or with the covariance between groups left out."""
    fit = replace(wald(data, anchors, model).fit, se=se)
    if not between_groups:
        for covariance in fit.item_covariances:
            covariance *= np.eye(len(data.groups))[:, None, :, None]
    contrasts = contrasts_of(data.groups)
    findings = wald_tests(item_estimates(fit, contrasts))
    return latent_result(se, fit, contrasts, findings, "none", 0.05)


class _ShortRun(BayesianFit):
    """Judged by Harpole's rule. difkit's own checks ask for several times as many draws."""

    @property
    def failure(self) -> Note:
        found = self.diagnostics
        if found.r_hat < 1.1 and not found.divergences:
            return NO_NOTE
        problems = f"R-hat is {found.r_hat:.2f}, with {found.divergences} divergences"
        return Reason.SAMPLER_FAILED.note(problems=problems, remedy="try more draws")


@lru_cache(maxsize=2)
def _last_mimic(
    data: dk.Responses, anchors: tuple[str, ...], model: str, engine: str
) -> BayesianResult:
    if engine == "laplace":
        return dk.bayesian_mimic(
            data, anchors, model, engine=engine, priors="harpole", equal_sd=True
        )
    laplace = _last_mimic(data, anchors, model, "laplace")
    settings = Settings(chains=2, draws=250, warmup=30, retries=0, progress=False)
    fits = []
    for step, peak in enumerate([laplace.fit.peak, laplace.equal_slopes_model.peak]):
        sampler = Sampler("nuts", settings).for_step(step)
        fits.append(_ShortRun(peak, sampler, sampler.sample(peak)))
    return bayesian_result(*fits, laplace.priors, laplace.adjust, laplace.alpha)


def mimic(data: dk.Responses, anchors: Sequence[str], model: str, engine: str) -> BayesianResult:
    """Harpole's Bayesian MIMIC model: his priors, and one latent SD for all groups."""
    return _last_mimic(data, tuple(anchors), model, engine)


def agreement(data: dk.Responses, anchors: Sequence[str], model: str) -> Counts:
    """How often NUTS and the Laplace approximation decide alike, effect by effect."""
    nuts, laplace = (mimic(data, anchors, model, engine).summary for engine in ("nuts", "laplace"))
    both = ~np.isnan(nuts.p + laplace.p)
    by_nuts, by_laplace = nuts.p < 0.05, laplace.p < 0.05
    same = by_nuts == by_laplace
    shares = {
        "same_decision": same[both],
        "same_type": same.all(axis=2)[both.all(axis=2)],
        "nuts_only": (by_nuts & ~by_laplace)[both],
        "laplace_only": (by_laplace & ~by_nuts)[both],
        "within_quarter_sd": (np.abs(nuts.mean - laplace.mean) < nuts.sd / 4)[both],
    }
    return Counts({name: (hits.sum(), hits.size) for name, hits in shares.items()})
