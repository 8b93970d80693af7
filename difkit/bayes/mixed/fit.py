"""A fitted mixed model: the same summaries from the normal approximation and from NUTS."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from difkit.basics.arrays import Floats
from difkit.bayes.decisions import Summary, summarise_draws, summarise_normal
from difkit.bayes.mixed.laplace import SD_GRID, Approximation
from difkit.bayes.mixed.model import MixedModel
from difkit.bayes.mixed.stan_input import stan_data
from difkit.bayes.sampling import Draws, Settings, nuts
from difkit.results.reasons import NO_NOTE, Note, Reason

QUANTILES = (np.arange(1000) + 0.5) / 1000  # these stand in for draws from a posterior on a grid
OVERDISPERSION = 1.5  # starts wider than the posterior give R-hat something to find


@dataclass(frozen=True)
class MixedFit:
    """Without `draws`, the summaries are those of the approximation."""

    model: MixedModel
    approximation: Approximation
    draws: Draws | None = None

    @property
    def failure(self) -> Note:
        """Why the fit cannot be trusted, if it cannot."""
        if self.draws is None:
            return NO_NOTE if self.approximation.converged else Reason.NOT_CONVERGED.note()
        return self.draws.diagnostics.failure("raise draws or retries")

    @property
    def effect_draws(self) -> Floats:
        """(chains, draws, effects)"""
        assert self.draws is not None
        return np.concatenate([self.draws.values["effect"], self.draws.values["dif"]], axis=2)

    def summarise(self, sums: sparse.csr_array, alpha: float) -> Summary:
        """Summarise `sums @ effects`. A sum of nothing, such as an anchor's DIF, is exactly 0."""
        with np.errstate(invalid="ignore"):
            if self.draws is not None:
                return self._trusted(
                    summarise_draws((sums @ np.concatenate(self.effect_draws).T).T, alpha)
                )
            found = self.approximation
            variance = sums.multiply(sums @ found.covariance).sum(axis=1)
            return self._trusted(summarise_normal(sums @ found.effects, np.sqrt(variance), alpha))

    def summarise_spreads(self, alpha: float) -> Summary:
        spreads = self.model.spreads
        if not spreads:
            return Summary(*np.empty((5, 0)))
        if self.draws is not None:
            draws = np.concatenate(self.draws.values["spread"])
        else:
            weights = self.approximation.spread_weights
            below = weights.cumsum(axis=1) - weights / 2
            draws = np.column_stack([np.interp(QUANTILES, share, SD_GRID) for share in below])
        return self._trusted(summarise_draws(draws / [spread.unit for spread in spreads], alpha))

    def _trusted(self, summary: Summary) -> Summary:
        return Summary(*np.full((5, len(summary.mean)), np.nan)) if self.failure else summary


def sample(model: MixedModel, guess: Approximation, settings: Settings) -> Draws:
    """Run NUTS, on a scale that the approximation makes nearly standard normal."""
    data = stan_data(model, guess)
    sizes = {"raw_spread": data["n_random"], "raw_effect": data["K"], "raw_dif": data["M"]}
    return nuts(
        "mixed_model",
        data,
        settings,
        checked=["effect", "dif"] + ["spread"] * bool(model.spreads),
        init=lambda rng: {name: rng.normal(0, OVERDISPERSION, n) for name, n in sizes.items()},
    )
