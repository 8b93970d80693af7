"""A MIMIC model as the Stan programs want it: their data, a start and a metric."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.bayes.laplace import Approximation, later_graded_steps
from difkit.bayes.model import BayesianModel
from difkit.bayes.patterns import FAR, OUTSKIRTS, graded_items, pattern_data, step_columns
from difkit.fitting.mimic.model import BETA, OMEGA
from difkit.irt.layout import LOG_SD, MEAN

type Program = Literal["marginal", "per_person"]

PLAIN_PRIORS = ("alpha", "b", "beta", "mu", "log_sigma")


def stan_data(peak: Approximation, program: Program) -> dict[str, Any]:
    """What the program's data block receives. Stan counts from one."""
    data = peak.model.mimic.data
    if program == "per_person":
        answers = {"N": len(data.answers), "group": data.membership + 1, "y": data.answers}
        return _effect_data(peak.model) | answers
    return _effect_data(peak.model) | _item_data(peak.model) | _answer_data(peak)


def _effect_data(model: BayesianModel) -> dict[str, Any]:
    """The data of stan/shared/effects.stan. The first group is the reference."""
    priors, (n_items, n_causes, _) = model.priors, model.free.shape
    data: dict[str, Any] = {"J": n_items, "G": n_causes + 1}
    for name, k in {"omega": OMEGA, "beta": BETA}.items():
        item, cause = np.nonzero(model.free[..., k])
        data |= {f"n_{name}": len(item), f"{name}_group": cause + 2, f"{name}_item": item + 1}
    data |= {f"{name}_prior": list(getattr(priors, name)) for name in PLAIN_PRIORS}
    return data | {
        "omega_prior": list(priors.omega or priors.log_slope_ratio),
        "on_log_ratio": int(priors.omega is None),
        "positive_slopes": int(bool(priors.positive_slopes)),
        "equal_sd": int(bool(model.equal_sd)),
        "sparse": int(model.sparse),
    }


def _item_data(model: BayesianModel) -> dict[str, Any]:
    layout, (alpha_columns, alpha_of) = model.layout, model.alphas
    steps = step_columns(layout)
    step_of_column = np.zeros(layout.n_parameters, dtype=int)
    step_of_column[steps] = np.arange(len(steps))
    graded = np.flatnonzero(graded_items(layout)[layout.item[steps]])
    return {
        "n_alpha": len(alpha_columns),
        "alpha_of": alpha_of + 1,
        "item_of": layout.item[steps] + 1,
        "step_below": step_of_column[steps[layout.n_items :] - 1] + 1,
        "n_graded": len(graded),
        "graded": graded + 1,
    }


def _answer_data(peak: Approximation) -> dict[str, Any]:
    model, sample, others = peak.model, peak.model.mimic.sample, None
    # If slopes may switch their sign, a pattern's trait may be anywhere, so it needs every node.
    if peak.covariance is not None and model.priors.positive_slopes:
        normal, rng = Unconstrained(peak), np.random.default_rng(0)
        others = [normal.table(normal.draw(rng, FAR)) for _ in range(OUTSKIRTS)]
    one_of_each_cell = np.unique(sample.cell, return_index=True)[1]
    causes = np.pad(sample.covariates[one_of_each_cell], ((0, 0), (1, 0)))
    patterns = pattern_data(sample, peak.mode.table, others, model.mimic.calibration.prior)
    return patterns | {"causes": causes}


def parameter_entries(model: BayesianModel) -> dict[str, Ints]:
    """Where in the engine's table each parameter of mimic_marginal.stan is, in its order."""
    effects, traits = model.mimic.effect_entries, model.mimic.trait_entries
    steps, n_items = step_columns(model.layout), model.layout.n_items
    return {
        "alpha": model.alphas[0],
        "intercept": steps[:n_items],
        "drop": steps[n_items:],
        "logit_c": model.layout.guessing,
        "free_omega": effects[..., OMEGA][model.free[..., OMEGA]],
        "free_beta": effects[..., BETA][model.free[..., BETA]],
        "focal_mu": traits[:, MEAN],
        "focal_log_sigma": traits[: 0 if model.equal_sd else None, LOG_SD],
    }


def lines_of(peak: Approximation, values: Mapping[str, Floats]) -> Floats:
    """Either program's draws as lines, (chains, draws, 1 + causes, parameters)."""
    model, slots = peak.model, peak.mode.model.slots
    free = np.empty((*values["alpha"].shape[:2], peak.mode.model.n_free))
    for name, entries in parameter_entries(model).items():
        if len(entries) and name not in ("intercept", "drop"):
            free[..., slots.flat[entries]] = values[name]
    steps, alpha_of = step_columns(model.layout), model.alphas[1]
    alpha = values["alpha"][..., alpha_of[model.layout.item[steps]]]
    free[..., slots.flat[steps]] = -alpha * values["b"]
    return peak.lines(free)


class Unconstrained:
    """The normal approximation on the scale that mimic_marginal.stan samples on.

    There a later step counts by its drop from the one below. Alpha counts by its log, and so do a
    graded item's drops and a focal slope that is kept positive.
    """

    def __init__(self, peak: Approximation) -> None:
        assert peak.covariance is not None
        self.peak, model = peak, peak.model
        entries = parameter_entries(model)
        flat = np.concatenate(list(entries.values()))
        self.slots = peak.mode.model.slots.flat[flat]
        self.names = np.repeat(list(entries), [len(each) for each in entries.values()])
        position = np.zeros(peak.mode.table.size, dtype=int)
        position[flat] = np.arange(len(flat))

        # Two matrices turn the table's entries into Stan's parameters, and into what it bounds.
        self.to_stan, drops = np.eye(len(flat)), position[entries["drop"]]
        self.to_stan[drops, drops] = -1
        self.to_stan[drops, position[entries["drop"] - 1]] = 1
        to_bounded, self.logged = self.to_stan.copy(), self.names == "alpha"
        self.logged[position[later_graded_steps(model.layout)]] = True
        if model.priors.positive_slopes:
            omegas, items = position[entries["free_omega"]], np.nonzero(model.free[..., OMEGA])[0]
            to_bounded[omegas, model.alphas[1][items]] = 1
            self.logged[omegas] = True
        self.from_bounded = np.linalg.inv(to_bounded)

        self.mean = to_bounded @ peak.mode.table.flat[flat]
        jacobian = to_bounded / np.where(self.logged, self.mean, 1)[:, None]
        self.mean[self.logged] = np.log(self.mean[self.logged])
        covariance = jacobian @ peak.covariance[np.ix_(self.slots, self.slots)] @ jacobian.T
        self.covariance = (covariance + covariance.T) / 2
        self.root = np.linalg.cholesky(self.covariance)

    def at(self, noise: Floats) -> Floats:
        """The table's entries, in the program's order, for standard normal `noise`."""
        values = self.mean + self.root @ noise
        values[self.logged] = np.exp(values[self.logged])
        return self.from_bounded @ values

    def draw(self, rng: np.random.Generator, spread: float) -> Floats:
        return self.at(spread * rng.standard_normal(len(self.mean)))

    def table(self, entries: Floats) -> Floats:
        free = np.empty(len(entries))
        free[self.slots] = entries
        return self.peak.mode.model.table(free)

    def start(self, rng: np.random.Generator, spread: float = 1.5) -> dict[str, Floats]:
        """A chain's start. Starts wider than the posterior give R-hat something to find."""
        values = self.to_stan @ self.draw(rng, spread)
        return {str(name): values[self.names == name] for name in np.unique(self.names)}
