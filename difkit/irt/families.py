"""The item models that `model=` can name. A new one is an entry here, and its curves."""

from dataclasses import dataclass
from typing import Literal

from difkit.irt.curves import Curves, Graded, Guessing, Logistic, PartialCredit

type ModelName = Literal["rasch", "1pl", "2pl", "3pl", "graded", "gpcm", "pcm"]


@dataclass(frozen=True)
class Family:
    """One item model: its names, its curves, and what it assumes."""

    title: str  # as in "the 2PL model"
    full_name: str  # for a methods paragraph
    curves: type[Curves]
    # "own": each item has a slope. "common": all share one. "one": all are fixed at 1.
    slope: Literal["own", "common", "one"] = "own"
    guessing: bool = False
    ordered: bool = False  # can an item have more than two categories?

    def curves_for(self, n_categories: int) -> type[Curves]:
        """With two categories every model for ordered items is the logistic, which is faster."""
        return Logistic if self.ordered and n_categories == 2 else self.curves


FAMILIES: dict[str, Family] = {
    "rasch": Family("Rasch", "the Rasch model", Logistic, slope="one"),
    "1pl": Family("1PL", "the one-parameter logistic model", Logistic, slope="common"),
    "2pl": Family("2PL", "the two-parameter logistic model", Logistic),
    "3pl": Family("3PL", "the three-parameter logistic model", Guessing, guessing=True),
    "graded": Family("graded", "the graded response model", Graded, ordered=True),
    "gpcm": Family("GPCM", "the generalised partial credit model", PartialCredit, ordered=True),
    "pcm": Family("PCM", "the partial credit model", PartialCredit, slope="one", ordered=True),
}
