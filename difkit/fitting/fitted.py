"""What the checks and the scores need to know of a fitted model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from difkit.basics.arrays import MISSING, Floats
from difkit.fitting.calibration import Calibration
from difkit.fitting.trouble import Trouble
from difkit.irt.booklets import selection
from difkit.irt.fitted_group import FittedGroup
from difkit.irt.solver.newton import Estimate
from difkit.responses import Responses
from difkit.results.reasons import Reason

SELECTED = 0.15  # SDs between a group and those of it who answered a typical item


class Fitted(ABC):
    """Data, estimates, and which of those cannot be trusted. `IRTFit` is the one that users get."""

    calibration: Calibration
    estimate: Estimate

    @property
    def data(self) -> Responses:
        return self.calibration.data

    @cached_property
    @abstractmethod
    def trouble(self) -> Trouble: ...

    @property
    def group_shares(self) -> Floats:
        """Each group's weighted share of the people who are on the common scale."""
        sizes = np.bincount(self.data.membership, self.data.weights) * ~self.trouble.unlinked
        return sizes / (sizes.sum() or 1)

    def fitted_groups(self) -> dict[str, FittedGroup]:
        """Each group with its curves. Answers to an item that has no curve there are left out."""
        if not self.estimate.converged:
            raise ValueError(f"There is no model to check: {Reason.NOT_CONVERGED.value}.")
        data, estimate, groups = self.data, self.estimate, {}
        # Weighted people without clusters are each a cluster of their own.
        cluster = np.arange(len(data.answers)) if data.cluster is None else data.cluster
        for row, name in enumerate(data.groups):
            people = np.flatnonzero(data.membership == row)
            groups[name] = FittedGroup(
                self.calibration.layout,
                estimate.table[row],
                estimate.model.slots[row],
                estimate.point.n_nodes,
                np.where(self.trouble.no_curve[row], MISSING, data.answers[people]),
                self.calibration.sample.person_weights[people],
                cluster[people] if data.is_survey else None,
            )
        return groups

    def require_unrouted(self, groups: Iterable[FittedGroup], statistic: str) -> None:
        """Stop if the answers decided which items people got, for more than a few of them."""
        if self.data.answers.min() != MISSING:
            return
        by_item = [selection(group) for group in groups]
        selected = np.average(by_item, weights=self.calibration.answered) > SELECTED**2
        if selected and self.data.check.is_routed:
            raise ValueError(
                f"{statistic} assumes that people got their items at random. Here the items go "
                "with ability, as in an adaptive test, so even a true model would be rejected. "
                "Check the items that everyone got, with data.select(items=...). If forms were "
                "handed out by age or school, make the form the group."
            )
