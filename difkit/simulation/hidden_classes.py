"""A design in which DIF belongs to classes that the recorded groups match only in part."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from difkit.basics.arrays import Ints
from difkit.responses import Responses
from difkit.simulation.design import Design, Seed, item_names, split
from difkit.simulation.items import Items

N_ITEMS, DIF_ITEMS, ANCHORS = 16, (1, 3, 5, 7, 9, 11), (0, 6, 8, 15)  # positions, easy to hard


@dataclass(frozen=True, eq=False, kw_only=True)
class HiddenClasses(Design):
    """A `Design` whose sizes, traits and items are those of classes, one behind each group.

    The share `overlap` of each class is recorded in its own group, and the rest evenly in the
    others. The answers do not depend on it. The true class is kept as the covariate "class".

    Arguments:
        sizes: the number of people in each class.
        items: the classes' item parameters, or a function of a NumPy Generator that returns them.
        overlap: the share of each class that is recorded in its own group.
        means, sds: of the trait, one for all classes or one for each.
        anchors: the items that the analyst takes to be free of DIF, rightly or not.
        model: the model that methods are told to fit. By default they choose.
        groups, item_names: names in place of "reference", "focal" and "item01", "item02", ...
        condition: labels that tell this design from others in a study's tables.
        true_model: "graded" or "gpcm": the model from which any ordered items are drawn.

    >>> items = Items(slope=np.ones(8), difficulty=np.linspace(-1, 1, 8))
    >>> HiddenClasses(sizes=(300, 100), items=items, overlap=0.9).sample(seed=1).group_sizes
    array([280, 120])
    """

    overlap: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 1 / len(self.sizes) <= self.overlap <= 1:
            raise ValueError(
                f"overlap={self.overlap} must lie between {1 / len(self.sizes):.3g}, where the "
                "group says nothing about the class, and 1, where it says everything."
            )
        object.__setattr__(self, "condition", {**self.condition, "overlap": self.overlap})

    @property
    def people(self) -> Ints:
        """How many of each class are recorded in each group, as (classes, groups)."""
        n = len(self.sizes)
        shares = np.where(np.eye(n), self.overlap, (1 - self.overlap) / (n - 1))
        by_class = zip(self.sizes, shares.tolist(), strict=True)
        return np.array([split(size, own_shares) for size, own_shares in by_class])

    def sample_from(self, truth: Items, seed: Seed) -> Responses:
        data, n = super().sample_from(truth, seed), len(self.sizes)
        # People are drawn independently, so it does not matter which of them go where.
        recorded = np.concatenate([np.repeat(np.arange(n), counts) for counts in self.people])
        classes = pd.DataFrame({"class": data.membership + 1})
        return replace(data, membership=recorded, covariates=classes)


def hidden_classes(
    overlap: float = 0.75,
    total: int = 1000,
    *,
    dif_size: float = 2.0,
    impact: float = 0.0,
    share: float = 0.4,
) -> HiddenClasses:
    """Sixteen Rasch items, of which 2, 4, 6, 8, 10 and 12 differ between two hidden classes.

    Items 1, 7, 9 and 16 are the anchors.

    Arguments:
        overlap: the share of each class that is recorded in its own group, from 0.5 to 1.
        total: the number of people.
        dif_size: for the second class, the six items are in turn harder and easier by this.
        impact: the second class's mean trait.
        share: the second class's share of the people.

    >>> data = hidden_classes(overlap=0.75).sample(seed=1)
    >>> pd.crosstab(data.covariates["class"], data.membership).to_numpy()
    array([[450, 150],
           [100, 300]])
    """
    if not 0 < share < 1:
        raise ValueError(f"share={share} must lie between 0 and 1: it is the second class's.")
    difficulty = np.tile(np.linspace(-1.5, 1.5, N_ITEMS), (2, 1))
    difficulty[1, DIF_ITEMS] += dif_size * np.resize([1, -1], len(DIF_ITEMS))
    return HiddenClasses(
        sizes=split(total, (1 - share, share)),
        items=Items(np.ones((2, N_ITEMS)), difficulty),
        means=(0, impact),
        anchors=[item_names(N_ITEMS)[j] for j in ANCHORS],
        model="rasch",
        overlap=overlap,
    )
