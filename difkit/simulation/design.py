"""A design: the groups, items and DIF from which data sets are drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple, Self

import numpy as np

from difkit.basics.arguments import check_choice
from difkit.basics.arrays import Flags, Floats, Ints
from difkit.fitting.fit import IRTFit
from difkit.irt.families import FAMILIES
from difkit.irt.known_item import chances_of_steps
from difkit.responses import Responses
from difkit.results.reasons import noted
from difkit.simulation.items import Items

type Seed = int | Sequence[int]
type Shift = float | Sequence[float]

# Each kind of draw has a random stream of its own, so that changing one leaves the others alone.
ITEMS, TRAITS, LUCK, COVARIATES = range(4)


class PersonalShifts(NamedTuple):
    """What sets each person apart from the rest of their group."""

    trait: Floats | float = 0.0  # (people, 1)
    slope: Floats | float = 0.0  # (people, items)
    difficulty: Floats | float = 0.0  # (people, items)


@dataclass(frozen=True, eq=False, kw_only=True)
class Design:
    """How to draw data sets. `items` may be a function that draws them anew for each data set.

    Each person's trait is normal, with their group's mean and SD.

    Arguments:
        sizes: the number of people in each group, the reference group first.
        items: the true item parameters, or a function of a NumPy Generator that returns them.
        means, sds: of the trait, one for all groups or one for each.
        anchors: the items that the analyst takes to be free of DIF, rightly or not.
        model: the model that methods are told to fit. By default they choose.
        groups: the groups' names. By default "reference" and "focal", or "focal1", "focal2", ...
        item_names: by default "item01", "item02", ...
        condition: labels that tell this design from others in a study's tables.
        true_model: "graded" or "gpcm", or a dict of them by item: the model from which ordered
            items are drawn. By default they are graded, unless `model` is "gpcm" or "pcm".

    >>> items = Items(slope=np.ones(8), difficulty=np.linspace(-1, 1, 8))
    >>> design = Design(sizes=(300, 200), items=items, anchors=("item07", "item08"))
    >>> design = design.with_dif("item01", difficulty=0.5)  # harder for the focal group
    >>> design.sample(seed=1).answers.shape
    (500, 8)
    """

    sizes: Sequence[int]
    items: Items | Callable[[np.random.Generator], Items]
    means: Sequence[float] | float = 0.0
    sds: Sequence[float] | float = 1.0
    anchors: Sequence[str] = ()
    model: str | Mapping[str, str] | None = None
    groups: Sequence[str] = ()
    item_names: Sequence[str] = ()
    condition: Mapping[str, object] = field(default_factory=dict)
    true_model: str | Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        named = self.true_model if isinstance(self.true_model, Mapping) else {"": self.true_model}
        for name in filter(None, named.values()):
            check_choice("true_model", name, FAMILIES)
        n_groups = np.size(self.sizes)
        if n_groups < 2 or not all(size >= 1 and float(size).is_integer() for size in self.sizes):
            raise ValueError(f"sizes={self.sizes} must be whole numbers of people in 2+ groups.")
        object.__setattr__(self, "sizes", tuple(map(int, self.sizes)))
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
        truth = self.truth(seed=0)
        n_items = truth.slope.shape[1]
        groups = _names(self.groups) or ("reference", *focal)
        names = _names(self.item_names) or item_names(n_items)
        if {len(groups), len(set(groups))} != {n_groups}:
            raise ValueError(f"groups={groups} must be {n_groups} different names.")
        if {len(names), len(set(names))} != {n_items}:
            raise ValueError(f"item_names must be {n_items} different names, one for each item.")
        object.__setattr__(self, "groups", groups)
        object.__setattr__(self, "item_names", names)
        truth.check(names, self._partial_credit)
        object.__setattr__(self, "anchors", _names(self.anchors))
        _positions(self.anchors, names, "anchor")

    @classmethod
    def from_fit(cls, fit: IRTFit) -> Design:
        """A design like your own data: the fit's groups, traits, anchors and item parameters.

        Whatever differs between groups in the fit is true DIF in the design. So start from a fit
        with all items equal and add DIF, or from a result's `final_model`.

        Arguments:
            fit: from `dk.fit_irt`, or a result's `fit` or `final_model`.

        >>> import difkit as dk
        >>> fit = dk.fit_irt(dk.designs.harpole().sample(seed=1), model="2pl")
        >>> Design.from_fit(fit).with_dif("item03", difficulty=0.4).resized(600).sizes
        (300, 300)
        """
        data, found = fit.data, fit.parameters
        data.require_groups()
        if not fit.anchors:
            raise ValueError("This fit has each group on its own scale. Fit it with anchors.")
        unknown = fit.items.index[noted(fit.trouble.reasons).T.ravel()]  # (item, group) pairs
        if len(unknown):
            raise ValueError(
                f"Item {unknown[0][0]!r} has no estimate to simulate from: "
                f"{fit.items['note'][unknown[0]]}. Leave it out, or hold it equal in all groups."
            )
        guessing = fit.items.reindex(columns=["guessing"]).fillna(0).to_numpy()
        models = set(fit.calibration.models) - {"graded"}
        by_item = len(models) > 1 or (
            bool(models & {"gpcm", "pcm"}) and "graded" in fit.calibration.models
        )
        return cls(
            sizes=data.group_sizes.tolist(),
            items=Items(found.slope, found.difficulty, guessing.reshape(len(data.items), -1).T),
            means=found.mean.tolist(),
            sds=found.sd.tolist(),
            anchors=fit.anchors if len(fit.anchors) < len(data.items) else (),
            model=(
                dict(zip(data.items, fit.calibration.models, strict=True))
                if by_item
                else next(iter(models), "graded")
            ),
            groups=data.groups,
            item_names=data.items,
        )

    def with_dif(
        self,
        items: str | Sequence[str],
        *,
        difficulty: Shift = 0.0,
        slope: Shift = 0.0,
        guessing: Shift = 0.0,
        groups: str | Sequence[str] | None = None,
    ) -> Self:
        """A copy with these amounts added in the named groups, by default in all focal ones.

        Give one amount for all the items, or one for each. DIF in an anchor contaminates it.

        Arguments:
            items: the name of one item, or of several.
            difficulty: how much harder they become. A negative amount makes them easier.
            slope: how much steeper they become.
            guessing: how much the chance of a lucky guess rises.
            groups: the groups in which they change.

        >>> import difkit as dk
        >>> design = dk.designs.harpole().with_dif(["item07", "item17"], difficulty=[0.5, -0.5])
        >>> design.truth(seed=1).difficulty[:, 16, 0].round(2)
        array([1.74, 1.24])
        """
        rows = _positions(self.groups[1:] if groups is None else groups, self.groups, "group")
        columns = _positions(items, self.item_names, "item")
        shifts = np.zeros((3, len(self.groups), len(self.item_names)))
        for shift, amount in zip(shifts, (slope, difficulty, guessing), strict=True):
            if np.size(amount) not in (1, len(columns)):
                raise ValueError(f"Give one amount, or one for each of the {len(columns)} items.")
            shift[np.ix_(rows, columns)] = amount
        return replace(self, items=partial(_shifted, items=self.items, shifts=shifts))

    def resized(self, total: int) -> Self:
        """A copy with `total` people, in the same proportions."""
        sizes = split(total, self.sizes)
        label = {"sizes": ":".join(map(str, sizes))} if "sizes" in self.condition else {}
        return replace(self, sizes=sizes, condition={**self.condition, **label})

    def truth(self, seed: Seed) -> Items:
        """The item parameters behind `sample(seed)`, in full."""
        items = self.items(_stream(seed, ITEMS)) if callable(self.items) else self.items
        if not isinstance(items, Items):
            raise TypeError("items= must be a dk.Items, or a function of an rng that returns one.")
        return items.for_groups(len(self.sizes))

    def sample(self, seed: Seed) -> Responses:
        """Draw one data set.

        Each person's luck depends on the seed, their group and their place in it, and on nothing
        else. Change a size, an SD or the DIF, and the same people answer again.
        """
        return self.sample_from(self.truth(seed), seed)

    def sample_from(self, truth: Items, seed: Seed) -> Responses:
        answers = [self._answers(truth, seed, group) for group in range(len(self.sizes))]
        n_steps = np.count_nonzero(~np.isnan(truth.difficulty[0]), axis=1)
        return Responses(
            answers=np.concatenate(answers),
            items=tuple(self.item_names),
            codes=tuple(tuple(range(n + 1)) for n in n_steps.tolist()),
            membership=np.repeat(np.arange(len(self.sizes)), np.array(self.sizes, dtype=int)),
            groups=tuple(self.groups),
        )

    @property
    def dif_beyond_groups(self) -> tuple[str, ...]:
        """The items whose DIF follows something other than the groups, which `truth` omits."""
        return ()

    def _answers(self, truth: Items, seed: Seed, group: int) -> Ints:
        shifts = self._personal_shifts(seed, group)
        size, guessing = self.sizes[group], np.asarray(truth.guessing)[group]
        mean, sd = np.asarray(self.means)[group], np.asarray(self.sds)[group]
        theta = mean + sd * _stream(seed, TRAITS, group).standard_normal((size, 1)) + shifts.trait
        luck = _stream(seed, LUCK, group).random((size, truth.slope.shape[1]))
        slope, answers = truth.slope[group] + shifts.slope, np.zeros(luck.shape, dtype=np.int8)
        steps = truth.difficulty[group].T
        logits = np.array([slope * (theta - (step + shifts.difficulty)) for step in steps])
        # A person's answer is the number of steps whose chance is above their one draw of luck.
        for known in chances_of_steps(logits, self._partial_credit):
            answers += luck < guessing + (1 - guessing) * known
        return answers

    @cached_property
    def _partial_credit(self) -> Flags:
        """(items,): is it drawn from a partial credit model?"""
        model = self.true_model or self.model
        by_item = model if isinstance(model, Mapping) else dict.fromkeys(self.item_names, model)
        return np.array(
            [str(by_item.get(item)).lower() in ("gpcm", "pcm") for item in self.item_names]
        )

    def _personal_shifts(self, seed: Seed, group: int) -> PersonalShifts:
        return PersonalShifts()


def item_names(n_items: int) -> tuple[str, ...]:
    return tuple(f"item{j:02}" for j in range(1, n_items + 1))


def split(total: int, shares: Sequence[float]) -> tuple[int, ...]:
    """Whole group sizes in these proportions that add up to `total`."""
    edges = np.round(np.cumsum([0, *shares]) * total / sum(shares)).astype(int)
    return tuple(np.diff(edges).tolist())


def _names(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given))


def _positions(given: str | Sequence[str], among: Sequence[str], role: str) -> list[int]:
    if unknown := [name for name in _names(given) if name not in among]:
        raise ValueError(f"The {role} {unknown[0]!r} is not one of {among[0]} to {among[-1]}.")
    return [among.index(name) for name in _names(given)]


def _shifted(
    rng: np.random.Generator, items: Items | Callable[[np.random.Generator], Items], shifts: Floats
) -> Items:
    full = (items(rng) if callable(items) else items).for_groups(shifts.shape[1])
    slope, difficulty, guessing = shifts
    return Items(
        full.slope + slope, full.difficulty + difficulty[..., None], full.guessing + guessing
    )


def _stream(seed: Seed, *purpose: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=purpose))
