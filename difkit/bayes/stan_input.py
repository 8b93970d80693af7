"""A MIMIC model as the Stan programs want it: their data, a start and a metric."""

from typing import Any

import numpy as np

from difkit.basics.arrays import MISSING, Flags, Floats, Ints
from difkit.bayes.laplace import INTERCEPTS, SLOPES
from difkit.bayes.priors import MimicPriors
from difkit.fitting.mimic.model import BETA, OMEGA, Mimic
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.quadrature import place_nodes, standard_nodes
from difkit.irt.solver.evaluation import choose_nodes
from difkit.irt.solver.newton import Estimate

PLAIN_PRIORS = ("alpha", "b", "beta", "mu", "log_sigma")
# Allowed in the log-likelihood. It is nearly the same for every draw, so it hardly moves them.
QUADRATURE_ERROR = 0.03
# exp() overflows at 709. Tests so long that the polynomial gets halfway there go the plain way.
LARGEST_EXPONENT = 350


def model_data(free: Flags, priors: MimicPriors, equal_sd: bool, sparse: bool) -> dict[str, Any]:
    """What both programs share. Stan counts from one, and the first group is the reference."""
    data: dict[str, Any] = {"J": free.shape[0], "G": free.shape[1] + 1}
    for name, k in {"omega": OMEGA, "beta": BETA}.items():
        item, cause = np.nonzero(free[..., k])
        data |= {f"n_{name}": len(item), f"{name}_group": cause + 2, f"{name}_item": item + 1}
    data |= {f"{name}_prior": list(getattr(priors, name)) for name in PLAIN_PRIORS}
    data |= {"omega_prior": list(priors.omega or priors.log_slope_ratio)}
    switches = {"equal_sd": equal_sd, "positive_slopes": priors.positive_slopes, "sparse": sparse}
    switches["on_log_ratio"] = priors.omega is None
    return data | {name: int(bool(on)) for name, on in switches.items()}


def per_person_data(mimic: Mimic) -> dict[str, Any]:
    data = mimic.data
    return {"N": len(data.answers), "group": data.membership + 1, "y": data.answers}


def marginal_data(mimic: Mimic, table: Floats) -> dict[str, Any]:
    """The distinct answer patterns, with enough nodes for parameters like those in `table`."""
    sample, rows = mimic.sample, mimic.group_rows(table)
    z = standard_nodes(choose_nodes(sample, table, QUADRATURE_ERROR))
    ends = place_nodes(rows, z[[0, -1]])[..., None]
    exponent = np.abs(rows[:, None, SLOPES] * ends + rows[:, None, INTERCEPTS]).sum(axis=2) / 2
    quick = (sample.answers != MISSING).all(axis=1) & (exponent.max() < LARGEST_EXPONENT)
    order, last = np.lexsort([quick, sample.group]), np.cumsum(np.bincount(sample.group))
    return {
        "P": len(order),
        "right": (sample.answers[order] == 1).astype(int),
        "answered": (sample.answers[order] != MISSING).astype(int),
        "times_given": sample.weights[order],
        "first": np.append(0, last[:-1]) + 1,
        "first_quick": last - np.bincount(sample.group, quick).astype(int) + 1,
        "last": last,
        "Q": len(z),
        "z": z,
    }


class Unconstrained:
    """The normal approximation on the scale that mimic_marginal.stan samples on.

    There alpha counts by its log, and so does a focal slope that is kept positive.
    """

    def __init__(
        self, mimic: Mimic, free: Flags, mode: Estimate, covariance: Floats, positive_slopes: bool
    ) -> None:
        first_row, traits = np.arange(mimic.layout.n_parameters), mimic.trait_entries
        entries: dict[str, Ints] = {  # in the order of the program's parameters block
            "alpha": first_row[SLOPES],
            "intercept": first_row[INTERCEPTS],
            "free_omega": mimic.effect_entries[..., OMEGA][free[..., OMEGA]],
            "free_beta": mimic.effect_entries[..., BETA][free[..., BETA]],
            "focal_mu": traits[:, MEAN],
            "focal_log_sigma": traits[mode.model.is_free.flat[traits[:, LOG_SD]], LOG_SD],
        }
        self.names, self.edges = list(entries), np.cumsum([len(e) for e in entries.values()])
        flat = np.concatenate(list(entries.values()))
        # `to_slopes` adds each omega's alpha to it.
        self.to_slopes, self.logged = np.eye(len(flat)), np.arange(len(flat)) < self.edges[0]
        if positive_slopes:
            omegas = np.arange(self.edges[1], self.edges[2])
            self.to_slopes[omegas, np.nonzero(free[..., OMEGA])[0]], self.logged[omegas] = 1, True
        self.mean, slots = self.to_slopes @ mode.table.flat[flat], mode.model.slots.flat[flat]
        jacobian = self.to_slopes / np.where(self.logged, self.mean, 1)[:, None]
        self.mean[self.logged] = np.log(self.mean[self.logged])
        self.covariance = jacobian @ covariance[np.ix_(slots, slots)] @ jacobian.T
        self.covariance = (self.covariance + self.covariance.T) / 2

    def draw(self, rng: np.random.Generator, spread: float = 1.5) -> dict[str, Floats]:
        """A chain's start. Starts wider than the posterior give R-hat something to find."""
        noise = np.linalg.cholesky(self.covariance) @ rng.standard_normal(len(self.mean))
        values = self.mean + spread * noise
        values[self.logged] = np.exp(values[self.logged])
        pieces = np.split(np.linalg.solve(self.to_slopes, values), self.edges[:-1])
        return dict(zip(self.names, pieces, strict=True))
