"""The model of item_classes.stan as that program wants it: its data, a start and a metric."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import approx_fprime

from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.bayes.cmdstan import Values
from difkit.bayes.stan_input import LARGEST_EXPONENT, QUADRATURE_ERROR
from difkit.fitting.calibration import GUESSING_SD, Calibration
from difkit.irt.layout import LOG_SD, MEAN
from difkit.irt.quadrature import place_nodes, standard_nodes
from difkit.irt.solver.evaluation import choose_nodes, evaluate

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

    `link` is a table of the engine's, on one scale for all groups, near which the chains start.
    """

    def __init__(
        self,
        calibration: Calibration,
        studied: Ints,
        properties: Floats,
        link: Floats,
        spike: float,
    ) -> None:
        self.calibration, self.layout, self.link = calibration, calibration.layout, link
        self.studied, self.properties, self.spike = studied, properties, spike
        self.n_kinds = 1 if self.layout.has_equal_slopes else 2
        self.priors = PRIORS | {"logit_c": (calibration.guessing, GUESSING_SD)}

    @cached_property
    def start(self) -> dict[str, Floats]:
        """Every parameter, in the order of the program's parameters block."""
        layout, link = self.layout, self.link
        slope = link[:, layout.slopes].clip(0.3, None)
        difficulty = -link[:, layout.intercepts] / slope
        gaps = np.stack([difficulty[1:] - difficulty[0], np.log(slope[1:] / slope[0])], axis=1)
        classes = (len(gaps), self.n_kinds)
        return {
            "log_a": np.log(slope[0, : 1 if self.n_kinds == 1 else None]),
            "intercept": link[0, layout.intercepts].clip(-6, 6),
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
        table[:, layout.intercepts] = steeper * (values["intercept"] - a * gaps[0])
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
        sds = {name: sd for name, (_, sd) in self.priors.items()} | STEP_SDS
        sds["gap"] = GAP_STEP * self.spike
        precision = np.concatenate([np.full(v.size, sds[name] ** -2) for name, v in start.items()])
        covariance = np.linalg.inv(information + np.diag(precision))
        return (covariance + covariance.T) / 2

    def draw_start(self, rng: np.random.Generator) -> dict[str, Floats]:
        noise = np.linalg.cholesky(self.covariance) @ rng.standard_normal(len(self._flat))
        return self._named(self._flat + 1.5 * noise)

    @cached_property
    def _flat(self) -> Floats:
        return np.concatenate([values.ravel() for values in self.start.values()])

    def _named(self, flat: Floats) -> dict[str, Floats]:
        pieces = np.split(flat, np.cumsum([values.size for values in self.start.values()]))
        return {name: pieces[k].reshape(v.shape) for k, (name, v) in enumerate(self.start.items())}

    @cached_property
    def stan_data(self) -> dict[str, Any]:
        """What the program's data block receives. Stan counts from one."""
        data, z = self.calibration.data, standard_nodes(self.n_nodes)
        in_group = data.membership == np.arange(len(data.groups))[:, None]
        answers, answered = data.answers.copy(), data.answers != MISSING
        if self.n_kinds == 1:  # only the total score matters: move the right answers to the front
            total = (answers == 1).sum(axis=1, keepdims=True)
            answers[answered] = (answered.cumsum(axis=1) <= total)[answered]
        quick = answered.all(axis=1) & self._allows_shortcut(z)
        rows, times = np.unique(
            np.column_stack([data.membership, quick, answers]), axis=0, return_counts=True
        )
        last = np.cumsum(np.bincount(rows[:, 0]))
        return {
            "P": len(rows),
            "J": len(data.items),
            "G": len(data.groups),
            "right": (rows[:, 2:] == 1).astype(int),
            "answered": (rows[:, 2:] != MISSING).astype(int),
            "times_given": times,
            "first": np.append(0, last[:-1]) + 1,
            "first_quick": last - np.bincount(rows[:, 0], rows[:, 1]).astype(int) + 1,
            "last": last,
            "uncounted": in_group @ (data.answers - answers).astype(int),
            "Q": len(z),
            "z": z,
            "H": self.n_kinds,
            "guessing": int(len(self.layout.guessing) > 0),
            "S": len(self.studied),
            "K": self.properties.shape[1],
            "studied": self.studied + 1,
            "properties": self.properties,
            "spike": self.spike,
            **{f"{name}_prior": list(prior) for name, prior in self.priors.items()},
        }

    def _allows_shortcut(self, z: Floats) -> bool:
        """Horner's rule needs logits that are straight in theta, and powers that stay finite."""
        layout, table = self.layout, self.table(self.start)
        ends = place_nodes(table, z[[0, -1]])[..., None]
        logits = table[:, None, layout.slopes] * ends + table[:, None, layout.intercepts]
        return not len(layout.guessing) and np.abs(logits).sum(axis=2).max() < 2 * LARGEST_EXPONENT
