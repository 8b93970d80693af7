"""What every anchor strategy returns."""

from dataclasses import dataclass

from difkit.basics.arrays import Flags, Floats


@dataclass(frozen=True)
class Ranking:
    criterion: Floats  # (items,): low is good; NaN for an item that could not be judged
    criterion_name: str
    anchors: Flags | None = None  # set by a strategy that decides on the number itself
    tie_break: Floats | None = None  # for a criterion that is a count
    note: str = ""
