"""The model of item_classes.stan as that program wants it: its data, a start and a metric."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import approx_fprime

from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.bayes.cmdstan import Values
from difkit.bayes.patterns import FAR, OUTSKIRTS, QUADRATURE_ERROR, guessing_data, pattern_data
from difkit.fitting.calibration import Calibration
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.priors import NormalPrior
from difkit.irt.solver.evaluation import choose_nodes, evaluate
from difkit.irt.solver.sample import Sample

PRIORS = {  # each is normal: its centre and its SD
    "log_a": (0.0, 0.7),
    "intercept": (0.0, 3.0),
    "mu": (0.0, 2.0),
    "log_sigma": (0.0, 0.5),
    "gamma": (0.0, 0.5),
    "log_tau": (np.log(0.4), 0.35),  # a DIF class as narrow as the spike would mean nothing
    "logit_share": (-1.5, 1.0),  # most items are clean, or nothing could tell DIF from impact
}
STEP_SDS = {"gamma": 0.22, "logit_share": 0.7}  # narrower than their priors, or steps diverge
GAP_STEP = 2.5  # in spikes: the sampler's steps must suit the narrow class and the wide one alike


class ItemClasses:
    """One data set, the items whose class is open, and their properties as (studied, columns).

    `guessing_prior` is the prior that came with the choice of the model; only its guessing is used.
    `link` is a table of the engine's, on one scale for all groups, near which the chains start.
    """

    def __init__(
        self,
        calibration: Calibration,
        guessing_prior: NormalPrior | None,
        studied: Ints,
        properties: Floats,
        link: Floats,
        spike: float,
    ) -> None:
        self.calibration, self.layout, self.link = calibration, calibration.layout, link
        self.studied, self.properties, self.spike = studied, properties, spike
        self.n_kinds = 1 if self.layout.has_equal_slopes else 2
        self.guessing_prior = guessing_prior

    @cached_property
    def start(self) -> dict[str, Floats]:
        """Every parameter, in the order of the program's parameters block."""
        layout, link = self.layout, self.link
        slope = link[:, layout.slopes].clip(0.3, None)
        difficulty = -link[:, layout.slopes + 1] / slope
        gaps = np.stack([difficulty[1:] - difficulty[0], np.log(slope[1:] / slope[0])], axis=1)
        classes = (len(gaps), self.n_kinds)
        return {
            "log_a": np.log(slope[0, : 1 if self.n_kinds == 1 else None]),
            "intercept": link[0, layout.slopes + 1].clip(-6, 6),
            "logit_c": link[0, layout.guessing],
            "mu": link[1:, MEAN],
            "log_sigma": link[1:, LOG_SD],
            "gap": gaps[:, : self.n_kinds, self.studied].clip(-1.5, 1.5),
            "gamma": np.zeros((*classes, self.properties.shape[1])),
            "log_tau": np.full(classes, PRIORS["log_tau"][0]),
            "logit_share": np.full(classes, PRIORS["logit_share"][0]),
        }

    def table(self, values: Values) -> Floats:
        """The engine's table of parameters for one set of the program's."""
        layout, table = self.layout, np.zeros(self.link.shape)
        gaps = np.zeros((2, len(table), layout.n_items))
        gaps[: self.n_kinds, 1:, self.studied] = values["gap"].swapaxes(0, 1)
        a, steeper = np.exp(values["log_a"]), np.exp(gaps[1])
        table[:, layout.slopes] = steeper * a
        table[:, layout.slopes + 1] = steeper * (values["intercept"] - a * gaps[0])
        table[:, layout.guessing] = values["logit_c"]
        table[1:, MEAN], table[1:, LOG_SD] = values["mu"], values["log_sigma"]
        return table

    @cached_property
    def n_nodes(self) -> int:
        return choose_nodes(self.calibration.sample, self.table(self.start), QUADRATURE_ERROR)

    @cached_property
    def covariance(self) -> Floats:
        """A normal stand-in for the posterior, from the engine's information at the start."""
        sample, start = self.calibration.sample, self.start
        by_group = evaluate(sample, self.table(start), self.n_nodes, "cross_product").information

        def entries(flat: Floats) -> Any:  # SciPy's types allow only one number, but it takes many
            return self.table(self._named(flat)).ravel()

        chain_rule = approx_fprime(self._flat, entries)
        pieces = zip(np.split(chain_rule, sample.n_groups), by_group or [], strict=True)
        information = sum(rows.T @ own @ rows for rows, own in pieces)
        sds: dict[str, Any] = {name: sd for name, (_, sd) in PRIORS.items()} | STEP_SDS
        sds["gap"] = GAP_STEP * self.spike
        sds["logit_c"] = guessing_data(self.layout, self.guessing_prior)["logit_c_sd"]
        precision = np.concatenate([np.full(v.size, sds[name] ** -2) for name, v in start.items()])
        covariance = np.linalg.inv(information + np.diag(precision))
        return (covariance + covariance.T) / 2

    def draw_start(self, rng: np.random.Generator, spread: float = 1.5) -> dict[str, Floats]:
        noise = np.linalg.cholesky(self.covariance) @ rng.standard_normal(len(self._flat))
        return self._named(self._flat + spread * noise)

    @cached_property
    def _flat(self) -> Floats:
        return np.concatenate([values.ravel() for values in self.start.values()])

    def _named(self, flat: Floats) -> dict[str, Floats]:
        pieces = np.split(flat, np.cumsum([values.size for values in self.start.values()]))
        return {name: pieces[k].reshape(v.shape) for k, (name, v) in enumerate(self.start.items())}

    @cached_property
    def stan_data(self) -> dict[str, Any]:
        """What the program's data block receives. Stan counts from one."""
        data, sample = self.calibration.data, distinct_answers(self.calibration)
        uncounted = (self.calibration.sample.category_counts - sample.category_counts)[..., 1]
        rng = np.random.default_rng(0)
        others = [self.table(self.draw_start(rng, FAR)) for _ in range(OUTSKIRTS)]
        return pattern_data(sample, self.table(self.start), others, self.guessing_prior) | {
            "G": len(data.groups),
            "uncounted": uncounted,
            "H": self.n_kinds,
            "M": len(self.studied),
            "K": self.properties.shape[1],
            "studied": self.studied + 1,
            "properties": self.properties,
            "spike": self.spike,
            **{f"{name}_prior": list(prior) for name, prior in PRIORS.items()},
        }


def distinct_answers(calibration: Calibration) -> Sample:
    """The patterns that Stan visits.

    With equal slopes only the total score matters, so one pattern, with the right answers first,
    stands in for all that have its total.
    """
    sample = calibration.sample
    if not calibration.layout.has_equal_slopes:
        return sample
    answered = sample.answers != MISSING
    total = (sample.answers == 1).sum(axis=1, keepdims=True)
    answers = np.where(answered, answered.cumsum(axis=1) <= total, MISSING).astype(np.int8)
    keys = np.column_stack([sample.group, total, np.packbits(answered, axis=1)])
    _, example, row = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    people = np.bincount(row, sample.weights)
    return Sample(sample.layout, answers[example], sample.group[example], people)
