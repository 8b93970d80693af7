"""How uncertain people's scores are because the items' parameters are."""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.irt.layout import LOG_SD, MEAN, Layout
from difkit.irt.scores import Scorer, common_trait

STEP = 1e-4  # of a numerical derivative


@dataclass(frozen=True)
class ScoreDraws:
    """EAP scores under one model, in SDs from the mean of all groups together."""

    layout: Layout
    table: Floats  # (groups, parameters)
    errors: Floats  # (draws, groups, parameters): how far another sample's table might be
    trait: Floats  # the mean and log SD of all groups together
    trait_errors: Floats  # (draws, 2)

    @classmethod
    def of(cls, layout: Layout, table: Floats, errors: Floats, shares: Floats) -> ScoreDraws:
        """`shares` are the groups' shares of all people."""
        trait = common_trait(table, shares)
        moved = np.array([common_trait(table + STEP * error, shares) for error in errors])
        return cls(layout, table, errors, trait, (moved - trait) / STEP)

    def scores(self, group: int, answers: Ints) -> tuple[Floats, Floats, Floats]:
        """The scores, their standard errors, and each draw's error in them as (people, draws)."""
        scorer = Scorer(self.layout, np.r_[self.table[group, :MEAN], self.trait])
        theta, se = scorer.scores(answers, "eap")
        errors = np.c_[self.errors[:, group, :MEAN], self.trait_errors]
        moved = scorer.eap_gradients(answers) @ errors.T - self.trait_errors[:, MEAN]
        sd = np.exp(self.trait[LOG_SD])
        z = (theta - self.trait[MEAN]) / sd
        return z, se / sd, moved / sd - np.outer(z, self.trait_errors[:, LOG_SD])
