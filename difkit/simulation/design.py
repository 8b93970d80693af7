"""A design: the groups, items and DIF from which data sets are drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from scipy.special import expit

from difkit.arrays import Flags, Floats
from difkit.responses import Responses

Seed: TypeAlias = int | Sequence[int]


@dataclass(frozen=True, eq=False)
class Items:
    """True item parameters, for all groups alike or with a first axis for the group.

    P(answer >= k) = guessing + (1 - guessing) * logistic(slope * (theta - difficulty k)), with no
    1.702. `slope` and `guessing` are (items,) or (groups, items); `difficulty` is shaped like
    `slope` for binary items, and has a last axis of rising steps, padded with NaN, for ordered ones.

    >>> Items(slope=np.ones(3), difficulty=np.array([-1.0, 0.0, 1.0])).for_groups(2).slope.shape
    (2, 3)
    """

    slope: Floats
    difficulty: Floats
    guessing: Floats | float = 0.0

    def for_groups(self, n_groups: int) -> "Items":
        """A full copy: slope and guessing as (groups, items), difficulty (groups, items, steps)."""
        slope, difficulty = np.asarray(self.slope, float), np.asarray(self.difficulty, float)
        if difficulty.ndim == slope.ndim:
            difficulty = difficulty[..., None]
        shape = (n_groups, slope.shape[-1])
        try:
            return Items(
                np.broadcast_to(slope, shape).copy(),
                np.broadcast_to(difficulty, (*shape, difficulty.shape[-1])).copy(),
                np.broadcast_to(self.guessing, shape).astype(float),
            )
        except ValueError:
            raise ValueError(
                f"The item parameters do not fit {shape[0]} groups and {shape[1]} items: slope is "
                f"{slope.shape} and difficulty {np.shape(self.difficulty)}. "
                "Give each as (items,) or (groups, items)."
            ) from None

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


@dataclass(frozen=True, eq=False, kw_only=True)
class Design:
    """How to draw data sets. `items` may be a function that draws them anew for each data set.

    >>> difficulty = np.tile(np.linspace(-1, 1, 8), (2, 1))
    >>> difficulty[1, 0] += 0.5  # the first item is harder for the focal group
    >>> items = Items(slope=np.ones((2, 8)), difficulty=difficulty)
    >>> design = Design(sizes=(300, 200), items=items, anchors=("item07", "item08"))
    >>> design.sample(seed=1).answers.shape
    (500, 8)
    """

    sizes: Sequence[int]  # the reference group first
    items: Items | Callable[[np.random.Generator], Items]
    means: Sequence[float] | float = 0.0
    sds: Sequence[float] | float = 1.0
    anchors: Sequence[str] = ()  # what the analyst takes to be free of DIF, rightly or not
    model: str | None = None  # the model that methods are told to fit
    groups: Sequence[str] = ()
    item_names: Sequence[str] = ()
    condition: Mapping[str, object] = field(default_factory=dict)  # labels it in a grid

    def __post_init__(self) -> None:
        n_groups = len(self.sizes)
        if n_groups < 2 or any(size < 1 or size != int(size) for size in self.sizes):
            raise ValueError(f"sizes={self.sizes} must be whole numbers of people in 2+ groups.")
        for name in ("means", "sds"):
            values = getattr(self, name)
            if np.size(values) not in (1, n_groups) or not np.isfinite(values).all():
                raise ValueError(
                    f"{name}={values} must give a number for each of {n_groups} groups."
                )
            object.__setattr__(self, name, tuple(np.broadcast_to(values, n_groups).tolist()))
        if np.min(self.sds) <= 0:
            raise ValueError(f"Latent SDs must be positive, but are {self.sds}.")
        focal = ["focal"] if n_groups == 2 else [f"focal{g}" for g in range(1, n_groups)]
        n_items = self.truth(seed=0).slope.shape[1]
        groups = tuple(self.groups or ["reference", *focal])
        names = tuple(self.item_names or item_names(n_items))
        if len(set(groups)) != n_groups or len(set(names)) != n_items:
            raise ValueError(
                f"Give {n_groups} different groups and {n_items} different item_names."
            )
        if unknown := sorted(set(self.anchors) - set(names)):
            raise ValueError(f"The anchor {unknown[0]!r} is not one of {names[0]} to {names[-1]}.")
        object.__setattr__(self, "groups", groups)
        object.__setattr__(self, "item_names", names)

    def truth(self, seed: Seed) -> Items:
        """The item parameters behind `sample(seed)`, in full."""
        items = self.items(_stream(seed, 0)) if callable(self.items) else self.items
        return items.for_groups(len(self.sizes))

    def sample(self, seed: Seed) -> Responses:
        """Draw one data set.

        Each person's luck depends on the seed, their group and their place in it, and on nothing
        else. Change a size, an SD or the DIF, and the same people answer again.
        """
        return self.sample_from(self.truth(seed), seed)

    def sample_from(self, truth: Items, seed: Seed) -> Responses:
        guessing, answers = np.asarray(truth.guessing), []
        for g, (size, mean, sd) in enumerate(np.broadcast(self.sizes, self.means, self.sds)):
            theta = mean + sd * _stream(seed, 1, g).standard_normal(int(size))
            luck = _stream(seed, 2, g).random((int(size), truth.slope.shape[1]))
            answer = np.zeros(luck.shape, dtype=np.int8)
            for step in truth.difficulty[g].T:
                known = expit(truth.slope[g] * (theta[:, None] - step))
                answer += luck < guessing[g] + (1 - guessing[g]) * known
            answers.append(answer)
        n_steps = np.count_nonzero(~np.isnan(truth.difficulty[0]), axis=1)
        return Responses(
            answers=np.concatenate(answers),
            items=tuple(self.item_names),
            codes=tuple(tuple(range(n + 1)) for n in n_steps.tolist()),
            membership=np.repeat(np.arange(len(self.sizes)), np.array(self.sizes, dtype=int)),
            groups=tuple(self.groups),
        )


def item_names(n_items: int) -> tuple[str, ...]:
    return tuple(f"item{j:02}" for j in range(1, n_items + 1))


def _stream(seed: Seed, *purpose: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=purpose))
