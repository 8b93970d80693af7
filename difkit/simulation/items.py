"""The true item parameters of a simulation."""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Flags, Floats


@dataclass(frozen=True, eq=False)
class Items:
    """True item parameters, for all groups alike or with a first axis for the group.

    P(answer >= k) = guessing + (1 - guessing) * logistic(slope * (theta - difficulty k)), with no
    1.702.

    Arguments:
        slope: as (items,) or (groups, items).
        difficulty: as (items,) or (groups, items). For ordered items it has a further axis of
            steps, padded with NaN. They must rise, unless the design draws partial-credit items.
        guessing: the chance of a right answer with no ability: one number, or shaped like `slope`.

    >>> Items(slope=np.ones(3), difficulty=np.array([-1.0, 0.0, 1.0])).for_groups(2).slope.shape
    (2, 3)
    """

    slope: Floats
    difficulty: Floats
    guessing: Floats | float = 0.0

    def for_groups(self, n_groups: int) -> Items:
        """A full copy: slope and guessing as (groups, items), difficulty (groups, items, steps)."""
        slope, difficulty = np.asarray(self.slope, float), np.asarray(self.difficulty, float)
        try:
            shape = (n_groups, slope.shape[-1])
            by_group = difficulty.shape == shape and (slope.ndim == 2 or n_groups != shape[1])
            if difficulty.ndim == 1 or by_group:
                difficulty = difficulty[..., None]
            if difficulty.shape[-2] != shape[1]:
                raise ValueError
            return Items(
                np.broadcast_to(slope, shape).copy(),
                np.broadcast_to(difficulty, (*shape, difficulty.shape[-1])).copy(),
                np.broadcast_to(self.guessing, shape).astype(float),
            )
        except IndexError, ValueError:
            raise ValueError(
                f"The item parameters do not fit one test in {n_groups} groups: slope is "
                f"{slope.shape}, difficulty {np.shape(self.difficulty)} and guessing "
                f"{np.shape(self.guessing)}. Give each as (items,) or (groups, items)."
            ) from None

    def check(self, names: tuple[str, ...], partial_credit: Flags) -> None:
        """Refuse a full set of parameters from which no sound answers can be drawn."""
        guessing, present = np.asarray(self.guessing), ~np.isnan(self.difficulty)
        faults = {
            "a finite slope": ~np.isfinite(self.slope),
            "a finite difficulty": ~present[..., 0] | np.isinf(self.difficulty).any(axis=2),
            "guessing from 0 to below 1": ~((guessing >= 0) & (guessing < 1)),
            "as many steps in every group": (present != present[0]).any(axis=2),
            "any NaN last among its steps": (present[..., 1:] & ~present[..., :-1]).any(axis=2),
            "rising steps": (np.diff(self.difficulty, axis=2) <= 0).any(axis=2) & ~partial_credit,
        }
        for need, faulty in faults.items():
            if faulty.any():
                raise ValueError(f"Item {names[faulty.any(axis=0).argmax()]!r} needs {need}.")

    @property
    def nonuniform(self) -> Flags:
        """(items, focal groups): does the slope differ from the reference's?"""
        return (self.slope[1:] != self.slope[0]).T

    @property
    def uniform(self) -> Flags:
        """(items, focal groups): does a difficulty, or the guessing, differ?"""
        guessing = np.asarray(self.guessing)
        harder = (np.abs(self.difficulty[1:] - self.difficulty[0]) > 0).any(axis=2)
        return (harder | (guessing[1:] != guessing[0])).T
