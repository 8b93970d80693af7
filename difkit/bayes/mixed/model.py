"""The four models, as lists of effects.

A table holds each group's cells (item intercept + group mean + DIF) and then the log of its latent
SD. Every entry is a sum of effects, and every effect is normal around zero. A fixed effect has a
wide SD that is given. Random effects of one kind share an SD that is estimated, their `Spread`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.calibration import Calibration

WIDE = 5.0  # the prior SD of a fixed effect, in logits
LOG_SD_PRIOR = 1.0  # and that of the log of a latent SD
ALL = "all"
SHARED = "not an anchor"  # the property that lets all studied items differ from the anchors


class Spread(NamedTuple):
    """The SD of some random effects, with the scale of its half-normal prior."""

    source: str
    of: str = ALL
    prior: float = 1.0
    unit: float = 1.0  # inside the model, a property's values are divided by this


@dataclass(frozen=True)
class Term:
    """An effect for each pair of a column of `by_group` and a column of `by_item`."""

    by_group: Floats  # (groups, columns)
    by_item: Floats  # (items + 1, columns); the last row is for the log of the latent SD
    sd: Sequence[Spread | float]  # one for all effects, or one for each


class MixedModel:
    """One of the four models of one data set. `design @ effects` is the table, flattened."""

    def __init__(
        self,
        calibration: Calibration,
        studied: Flags,
        properties: pd.DataFrame,
        *,
        random_items: bool,
        random_groups: bool,
        equal_sd: bool = False,
        dif_prior: float = 1.0,
    ) -> None:
        self.calibration, self.data, self.studied = calibration, calibration.data, studied
        self.random_items, self.random_groups = random_items, random_groups
        self.random_dif = random_items or random_groups
        self.n_groups, self.n_items = calibration.answered.shape
        # Random groups deviate from their average. Fixed ones deviate from the reference.
        self.compared = slice(0 if random_groups else 1, None)
        self.comparisons = self.data.groups[self.compared]

        # Centred, so that DIF still averages zero. On a range of one, so that no unit is too small
        # or too large for the priors.
        values, names = properties.to_numpy(), list(properties.columns)
        units = np.ptp(values[studied], axis=0)
        values = (values - values[studied].mean(axis=0)) / units
        on_dif = values * studied[:, None]
        if self.random_dif and not studied.all():
            on_dif, names = np.column_stack([on_dif, studied]), [*names, SHARED]
            units = np.append(units, 1)
        self.property_names, self.property_units = names, units

        self._assemble(
            self._item_terms(values) | self._group_terms(equal_sd) | self._dif(on_dif, dif_prior)
        )

    def _item_terms(self, properties: Floats) -> dict[str, Term]:
        everyone, each_item = np.ones((self.n_groups, 1)), _on_cells(np.eye(self.n_items))
        if not self.random_items:
            return {"item": Term(everyone, each_item, [WIDE])}
        predictors = _on_cells(np.column_stack([np.ones(self.n_items), properties]))
        return {
            "item mean": Term(everyone, predictors, [WIDE]),
            "item": Term(everyone, each_item, [Spread("item intercepts", prior=2.0)]),
        }

    def _group_terms(self, equal_sd: bool) -> dict[str, Term]:
        everyone, each_group = np.ones((self.n_groups, 1)), np.eye(self.n_groups)
        all_cells = _on_cells(np.ones((self.n_items, 1)))
        log_sd, mean_sd = 1 - all_cells, Spread("group means") if self.random_groups else WIDE
        terms = {"group": Term(each_group[:, self.compared], all_cells, [mean_sd])}
        if equal_sd or self.random_groups:
            terms["common log SD"] = Term(everyone, log_sd, [LOG_SD_PRIOR])
        if not equal_sd:
            sd = Spread("log latent SDs") if self.random_groups else LOG_SD_PRIOR
            terms["log SD"] = Term(each_group, log_sd, [sd])
        return terms

    def _dif(self, properties: Floats, prior: float) -> dict[str, Term]:
        """The DIF that the properties explain and, last of all effects, each cell's own."""
        items = [item for item, is_in in zip(self.data.items, self.studied, strict=True) if is_in]
        own: list[Spread | float] = [WIDE]
        if self.random_items and self.random_groups:
            own = [Spread("DIF", ALL, prior)]
        elif self.random_items:
            own = [Spread("DIF", group, prior) for group in self.comparisons for _ in items]
        elif self.random_groups:
            own = [Spread("DIF", item, prior) for _ in self.comparisons for item in items]
        explained: list[Spread | float] = [WIDE]
        if self.random_groups:
            named = zip(self.property_names, self.property_units, strict=True)
            explained = [Spread("property effect", name, prior, unit) for name, unit in named]
            explained *= self.n_groups
        groups = np.eye(self.n_groups)[:, self.compared]
        return {
            "explained DIF": Term(groups, _on_cells(properties), explained),
            "own DIF": Term(groups, _on_cells(np.eye(self.n_items)[:, self.studied]), own),
        }

    def _assemble(self, terms: dict[str, Term]) -> None:
        sds: list[Spread | float] = []
        self.slices, blocks = {}, []
        for name, term in terms.items():
            size = term.by_group.shape[1] * term.by_item.shape[1]
            self.slices[name] = slice(len(sds), len(sds) + size)
            if size:
                blocks.append(sparse.kron(sparse.coo_array(term.by_group), term.by_item, "csr"))
                sds += [*term.sd] * (size // len(term.sd))
        self.design = sparse.csr_array(sparse.hstack(blocks))
        self.spreads = [sd for sd in dict.fromkeys(sds) if isinstance(sd, Spread)]
        self.fixed_sds = [sd for sd in dict.fromkeys(sds) if not isinstance(sd, Spread)]
        positions = {sd: k for k, sd in enumerate([*self.spreads, *self.fixed_sds])}
        self.sd_of = np.array([positions[sd] for sd in sds])

    def prior_sds(self, spreads: Floats) -> Floats:
        """Each effect's prior SD, given the estimated ones."""
        return np.append(spreads, self.fixed_sds)[self.sd_of]


def _on_cells(by_item: Floats) -> Floats:
    """Add the row of zeros which says that these effects leave the latent SD alone."""
    return np.vstack([by_item, np.zeros(by_item.shape[1])])
