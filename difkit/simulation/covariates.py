"""Designs whose people have covariates, which may change the trait and the items."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from difkit.basics.arrays import Floats
from difkit.responses import Responses
from difkit.simulation.design import (
    COVARIATES,
    Design,
    PersonalShifts,
    Seed,
    _names,
    _positions,
    _stream,
)
from difkit.simulation.items import Items

type Covariate = Sequence[Any] | pd.CategoricalDtype | Callable[[Any, int], Any]


class Effect(NamedTuple):
    """Amounts that are added for each person, times the value of the expression `by`."""

    by: str
    items: tuple[str, ...] = ()
    difficulty: float = 0.0
    slope: float = 0.0
    trait: float = 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class CovariateDesign(Design):
    """A `Design` whose people also have covariates, drawn independently of each other.

    Arguments:
        sizes: the number of people in each group, the reference group first.
        items: the true item parameters, or a function of a NumPy Generator that returns them.
        covariates: by name, a list of equally likely values, a pandas CategoricalDtype (which may
            be ordered), or a function of a NumPy Generator and a number of people.
        effects: what the covariates change. Add them with `with_dif_by` and `with_impact_by`.
        means, sds: of the trait, one for all groups or one for each.
        anchors: the items that the analyst takes to be free of DIF, rightly or not.
        model: the model that methods are told to fit. By default they choose.
        groups, item_names: names in place of "reference", "focal" and "item01", "item02", ...
        condition: labels that tell this design from others in a study's tables.
        true_model: "graded" or "gpcm": the model from which any ordered items are drawn.

    >>> items = Items(slope=np.ones(8), difficulty=np.linspace(-1, 1, 8))
    >>> design = CovariateDesign(sizes=(300, 200), items=items, covariates={"age": range(18, 71)})
    >>> design = design.with_dif_by("age > 50", "item01", difficulty=0.5)
    >>> design.sample(seed=1).covariates.shape, design.dif_beyond_groups
    ((500, 1), ('item01',))
    """

    covariates: Mapping[str, Covariate] = field(default_factory=dict)
    effects: tuple[Effect, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.covariates or "group" in self.covariates:
            raise ValueError("covariates= must name at least one covariate, and none 'group'.")
        self._personal_shifts(seed=0, group=0)  # a mistake shows now, and not in mid-study

    def with_dif_by(
        self, by: str, items: str | Sequence[str], *, difficulty: float = 0.0, slope: float = 0.0
    ) -> Self:
        """A copy in which the items change by these amounts, times the value of `by`.

        Arguments:
            by: a pandas expression in the covariates and `group`. It may be true or false, as
                "age > 50 and group == 'focal'", or a number, as "(age - 44) / 15".
            items: the name of one item, or of several.
            difficulty: how much harder they become.
            slope: how much steeper they become.
        """
        return replace(self, effects=(*self.effects, Effect(by, _names(items), difficulty, slope)))

    def with_impact_by(self, by: str, trait: float) -> Self:
        """A copy in which the trait is higher by `trait`, times the value of `by`."""
        return replace(self, effects=(*self.effects, Effect(by, trait=trait)))

    @property
    def dif_beyond_groups(self) -> tuple[str, ...]:
        changed = {item for e in self.effects if e.difficulty or e.slope for item in e.items}
        return tuple(item for item in self.item_names if item in changed)

    def sample_from(self, truth: Items, seed: Seed) -> Responses:
        people = [self._people(seed, group) for group in range(len(self.sizes))]
        covariates = pd.concat(people, ignore_index=True)
        return replace(super().sample_from(truth, seed), covariates=covariates)

    def _people(self, seed: Seed, group: int) -> pd.DataFrame:
        size, columns = self.sizes[group], {}
        for k, (name, covariate) in enumerate(self.covariates.items()):
            columns[name] = _draw(name, covariate, _stream(seed, COVARIATES, group, k), size)
        return pd.DataFrame(columns)

    def _personal_shifts(self, seed: Seed, group: int) -> PersonalShifts:
        people = self._people(seed, group).assign(group=self.groups[group])
        trait = np.zeros((len(people), 1))
        slope, difficulty = np.zeros((2, len(people), len(self.item_names)))
        for effect in self.effects:
            items = _positions(effect.items, self.item_names, "item")
            value = _value(effect.by, people)
            trait += effect.trait * value
            slope[:, items] += effect.slope * value
            difficulty[:, items] += effect.difficulty * value
        if not all(np.isfinite(shift).all() for shift in (trait, slope, difficulty)):
            raise ValueError("Each effect's amounts, and its expression, must be finite numbers.")
        return PersonalShifts(trait, slope, difficulty)


def _draw(name: str, covariate: Covariate, rng: np.random.Generator, size: int) -> Any:
    if isinstance(covariate, pd.CategoricalDtype):
        codes = rng.integers(len(covariate.categories), size=size)
        return pd.Categorical.from_codes(codes, dtype=covariate)
    if callable(covariate):
        if np.shape(values := covariate(rng, size)) == (size,):
            return values
    elif np.ndim(covariate) == 1 and len(covariate):
        return rng.choice(covariate, size)
    raise ValueError(
        f"The covariate {name!r} must be a list of values, or a function of (rng, n) that gives n."
    )


def _value(by: str, people: pd.DataFrame) -> Floats:
    try:
        return np.asarray(people.eval(by), dtype=float).reshape(len(people), 1)
    except (NameError, SyntaxError, TypeError, ValueError) as error:
        raise ValueError(
            f"{by!r} must give each person a number, or true or false, from the columns "
            f"{', '.join(people.columns)}. pandas says: {error}"
        ) from None


def many_covariates(
    people: int = 1000,
    by: str = "age > 50",
    dif_size: float = 0.8,
    *,
    dif_items: int = 4,
    impact: float = 0.5,
    slope_ratio: float = 1.0,
) -> CovariateDesign:
    """Twenty items, and five things known of each person: group, age, language, school, hours.

    Arguments:
        people: how many in all, half in each group.
        by: a pandas expression in those five, which says whom the DIF affects.
        dif_size: the DIF items are harder by this, times the value of `by`.
        dif_items: how many items have DIF, counted from the first.
        impact: how much abler the people are whose language is "first".
        slope_ratio: every second item is this many times as steep as its neighbours. At 1, all
            slopes are 1.

    >>> many_covariates(by="language == 'second'").dif_beyond_groups
    ('item01', 'item02', 'item03', 'item04')
    """
    if not (0 <= dif_items <= 20 and slope_ratio > 0):
        raise ValueError("dif_items must lie between 0 and 20, and slope_ratio must be positive.")
    # Each run of four items, and so the DIF, spans the range of difficulties.
    quarters = np.linspace(-1.5, 1.5, 20).reshape(4, 5)  # from the easiest five to the hardest
    middle_first = quarters[:, [2, 1, 3, 0, 4]]
    difficulty = middle_first.T.ravel()  # one from each quarter in turn
    design = CovariateDesign(
        sizes=(people - people // 2, people // 2),
        items=Items(slope_ratio ** np.tile([-0.5, 0.5], 10), difficulty),
        model="rasch" if slope_ratio == 1 else "2pl",
        covariates={
            "age": range(18, 71),
            "language": ("first", "second"),
            "school": pd.CategoricalDtype(["basic", "middle", "higher"], ordered=True),
            "hours": _hours_of_practice,
        },
        condition={"people": people, "by": by, "dif_size": dif_size},
    )
    design = design.with_impact_by("(language == 'first') - 0.5", impact)
    return design.with_dif_by(by, design.item_names[:dif_items], difficulty=dif_size)


def _hours_of_practice(rng: np.random.Generator, n: int) -> Floats:
    return rng.gamma(4, 2.5, n).round(1)
