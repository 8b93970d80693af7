"""A MIMIC model as the Stan programs want it: their data, a start and a metric."""

from typing import Any

import numpy as np

from difkit.arrays import MISSING, Flags, Floats, Ints
from difkit.bayes.laplace import INTERCEPTS, SLOPES
from difkit.bayes.priors import NAMES, MimicPriors
from difkit.irt.estimation import Estimate
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.likelihood import choose_nodes
from difkit.irt.quadrature import REACH
from difkit.methods.mimic_model import BETA, OMEGA, Mimic

# Allowed in the log-likelihood. It is nearly the same for every draw, so it hardly moves them.
QUADRATURE_ERROR = 0.03


def model_data(free: Flags, priors: MimicPriors, equal_sd: bool, sparse: bool) -> dict[str, Any]:
    """What both programs share. Stan counts from one, and the first group is the reference."""
    data: dict[str, Any] = {"J": free.shape[0], "G": free.shape[1] + 1}
    for name, k in {"omega": OMEGA, "beta": BETA}.items():
        item, cause = np.nonzero(free[..., k])
        data |= {f"n_{name}": len(item), f"{name}_group": cause + 2, f"{name}_item": item + 1}
    data |= {f"{name}_prior": list(getattr(priors, name)) for name in NAMES}
    switches = {"equal_sd": equal_sd, "positive_slopes": priors.positive_slopes, "sparse": sparse}
    return data | {name: int(bool(on)) for name, on in switches.items()}


def per_person_data(mimic: Mimic) -> dict[str, Any]:
    data = mimic.data
    return {"N": len(data.answers), "group": data.membership + 1, "y": data.answers}


def marginal_data(mimic: Mimic, table: Floats) -> dict[str, Any]:
    """The answer patterns in blocks, with enough nodes for parameters like those in `table`."""
    sample = mimic.sample
    order = np.lexsort([sample.weights, sample.group])
    answers, keys = sample.answers[order], np.column_stack([sample.group, sample.weights])[order]
    blocks, first = np.unique(keys, axis=0, return_index=True)
    skipped = np.flatnonzero((answers == MISSING).any(axis=0))
    counts = sample.category_counts.round().astype(int)
    return {
        "P": len(answers),
        "right": (answers == 1).astype(int),
        "M": len(skipped),
        "skipped_item": skipped + 1,
        "skipped": (answers[:, skipped] == MISSING).astype(int),
        "n_answered": counts.sum(axis=2),
        "n_right": counts[..., 1],
        "K": len(blocks),
        "group": blocks[:, 0].astype(int) + 1,
        "first": first + 1,
        "last": np.append(first[1:], len(answers)),
        "times_given": blocks[:, 1],
        "nodes_each_side": choose_nodes(sample, table, QUADRATURE_ERROR) // 2,
        "reach": REACH,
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
