"""The MIMIC model as constraints on the engine's table of parameters.

    logit P = (slope + omega * x) * theta + intercept + beta * x
    theta ~ normal(mu * x, exp(log sigma * x))

Every group's row of the table holds the same item parameters. Each cause x, a group's dummy or a
covariate, adds a row of effects: omega under the slopes, beta under the intercepts, and mu and
log sigma under the trait.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from difkit.basics.arrays import MISSING, Flags, Floats, Ints
from difkit.fitting.calibration import Calibration
from difkit.fitting.causes import Causes
from difkit.irt.constraints import group_labels
from difkit.irt.layout import LOG_SD, MEAN, Layout
from difkit.irt.priors import NormalPrior
from difkit.irt.solver.limits import group_model
from difkit.irt.solver.model import FIXED, Model
from difkit.irt.solver.sample import Sample
from difkit.irt.solver.start import linked_start, pooled_start
from difkit.responses import Responses
from difkit.results import Parameters
from difkit.results.reasons import ANCHOR, Notes, Reason, are_anchors, noted, notes_of

OMEGA, BETA = 0, 1  # the last axis of an array of effects, which is (items, causes, 2)


@dataclass(frozen=True, eq=False)
class Mimic:
    """One data set with its causes and anchors, from which MIMIC models are built."""

    calibration: Calibration
    causes: Causes
    anchors: Ints

    @property
    def data(self) -> Responses:
        return self.calibration.data

    @property
    def layout(self) -> Layout:
        return self.calibration.layout

    @property
    def anchor_names(self) -> tuple[str, ...]:
        return tuple(self.data.items[j] for j in self.anchors)

    @cached_property
    def sample(self) -> Sample:
        data, weights = self.data, self.calibration.sample.person_weights
        return Sample(self.layout, data.answers, data.membership, weights, self.causes.values)

    @cached_property
    def cause_rows(self) -> Ints:
        return np.arange(self.sample.n_groups, self.sample.n_rows)

    @cached_property
    def effect_entries(self) -> Ints:
        """Where each omega and beta sits in the flattened table: (items, causes, 2)."""
        columns = np.column_stack([self.layout.slopes, self.layout.slopes + 1])
        return self.cause_rows[:, None] * self.layout.n_parameters + columns[:, None]

    @cached_property
    def trait_entries(self) -> Ints:
        """The same for each cause's mu and log sigma: (causes, 2)."""
        return (self.cause_rows[:, None] + 1) * self.layout.n_parameters + np.array([MEAN, LOG_SD])

    @cached_property
    def constant(self) -> Flags:
        """(items,): did everyone give the same answer?"""
        return np.count_nonzero(self.calibration.sample.category_counts.sum(axis=0), axis=1) == 1

    @cached_property
    def measured(self) -> Flags:
        """(groups, items): do the data say anything about this curve?"""
        return (self.calibration.answered > 0) & ~self.constant

    @cached_property
    def obstacles(self) -> Notes:
        """(items, causes): why an item can have no effects of a cause."""
        data, answered = self.data, self.calibration.answered
        reasons = notes_of((len(data.items), len(self.causes.names)))
        for group, item in np.argwhere(answered == 0)[::-1].tolist():
            # The reference group comes last, because its absence concerns all focal groups.
            causes = group - 1 if group else slice(len(data.focal_groups))
            reasons[item, causes] = Reason.UNSEEN.note(group=data.groups[group])
        for cause in range(len(data.focal_groups), len(self.causes.names)):
            for item, answers in enumerate(data.answers.T):
                if len(np.unique(self.causes.values[answers != MISSING, cause])) < 2:
                    reasons[item, cause] = Reason.CONSTANT_CAUSE.note(
                        cause=self.causes.names[cause]
                    )
        reasons[self.constant] = Reason.CONSTANT.note()
        reasons[self.anchors] = ANCHOR
        return reasons

    @cached_property
    def obstructed(self) -> Flags:
        """(items, causes): is there such an obstacle?"""
        return noted(self.obstacles)

    def studied(self, *, interaction: bool) -> Flags:
        """(items, causes, 2): every effect that can be estimated; omega only with `interaction`."""
        free = np.repeat(~self.obstructed[..., None], 2, axis=2)
        # Where the reference group never saw an item, the first group that did stands in for it.
        seen = self.calibration.answered > 0
        for item in np.setdiff1d(np.flatnonzero(~seen[0]), self.anchors):
            free[item, np.flatnonzero(seen[1:, item])[1:]] = True
        free[..., OMEGA] &= interaction & self.layout.own_slope[:, None]
        return free

    def constrained(self, free: Flags, *, equal_sd: bool) -> Model:
        """The engine's model with these `free` effects, at its starting values."""
        prior = self.calibration.prior
        if prior is not None:  # the groups share their item parameters, so one row carries it
            first_row = np.eye(self.sample.n_rows, 1)
            prior = NormalPrior(first_row * prior.mean[0], first_row * prior.precision[0])
        labels = self.labels(free, equal_sd=equal_sd)
        return group_model(self.sample, labels, self.start(labels), prior)

    def labels(self, free: Flags, *, equal_sd: bool) -> Ints:
        """The constraints under which the `free` effects are estimated, and all others are zero."""
        layout, n_groups = self.layout, self.sample.n_groups
        labels = np.full((self.sample.n_rows, layout.n_parameters), FIXED)
        labels[:n_groups] = group_labels(layout, 1, self.calibration.equal([]))
        labels.flat[self.effect_entries[free]] = self.effect_entries[free]
        effects = labels[n_groups:]
        effects[:, layout.intercepts] = effects[:, layout.intercept_slopes + 1]  # one beta an item
        effects[:, MEAN:] = self.trait_entries
        if equal_sd:
            effects[:, LOG_SD] = FIXED
        return labels

    def start(self, labels: Ints) -> Floats:
        """The usual start of a multiple-group model, with its differences as the effects."""
        calibration, n_groups = self.calibration, self.sample.n_groups
        fixed = labels[n_groups - 1 : 2 * n_groups - 1] == FIXED
        fixed[0] = False
        by_group = calibration.labels(fixed & (self.layout.item < self.layout.n_items))
        by_group[fixed[:, LOG_SD], LOG_SD] = FIXED
        groups = linked_start(self.layout, calibration.classical, by_group, calibration.answered)
        groups = pooled_start(self.layout, groups, by_group, calibration.answered)
        start = np.zeros(labels.shape)
        start[:n_groups] = groups[0]
        start[n_groups : 2 * n_groups - 1] = np.where(fixed, 0, groups - groups[0])[1:]
        return start

    def group_rows(self, table: Floats) -> Floats:
        """Each group's own row of parameters, with all covariates at zero."""
        n_groups = self.sample.n_groups
        rows = table[:n_groups].copy()
        rows[1:] += table[n_groups : 2 * n_groups - 1]
        return rows

    def parameters(self, rows: Floats) -> Parameters:
        """Slopes, difficulties, means and SDs from `group_rows`; NaN where unmeasured."""
        layout = self.layout
        slope = np.where(self.measured, rows[:, layout.slopes], np.nan)
        difficulty = -layout.by_step(rows) / np.where(slope, slope, np.nan)[..., None]
        return Parameters(slope, difficulty, rows[:, MEAN], np.exp(rows[:, LOG_SD]))

    def log_odds_ratios(self, effects: Floats, means: Floats) -> Floats:
        """(items, causes): beta + omega * theta, at a focal group's mean or else at zero."""
        theta = np.zeros(len(self.causes.names))
        theta[: len(means) - 1] = means[1:]
        return effects[..., BETA] + effects[..., OMEGA] * theta

    def require_link(self, free: Flags) -> None:
        """Stop unless each cause leaves some item's intercept alone."""
        unusable = self.obstructed & ~are_anchors(self.obstacles)
        unlinked = (free[..., BETA] | unusable).all(axis=0)
        if unlinked.any():
            raise ValueError(
                f"No item is left free of DIF for {self.causes.names[unlinked.argmax()]!r}, so DIF "
                "cannot be told from impact. Test again with anchors that you trust."
            )

    def paths(self, free: Flags, effects: Floats, means: Floats) -> pd.DataFrame:
        """A model's arrows, for `charts.path_diagram`: columns cause, item, kind and value."""
        causes, items = self.causes.names, self.data.items
        rows: list[tuple[str | None, str | None, str, float]]
        rows = [(cause, None, "mu", mean) for cause, mean in zip(causes, means, strict=True)]
        rows += [(None, item, "alpha", np.nan) for item in items]
        rows += [
            (causes[cause], items[item], ("omega", "beta")[k], effects[item, cause, k])
            for item, cause, k in zip(*np.nonzero(free), strict=True)
        ]
        return pd.DataFrame(rows, columns=["cause", "item", "kind", "value"])
