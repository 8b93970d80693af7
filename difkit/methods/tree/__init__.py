"""The parts of `rasch_tree`. Read in this order:

conditional   the Rasch model given each person's total score
instability   does a covariate order the people's score contributions?
bridge        how high the largest of many such statistics climbs by chance
cuts          where to cut a covariate
growing       test, cut and repeat
items         which items differ at each split
result        the tree's tables and charts
"""

import importlib
from typing import Any

from difkit.methods.tree.result import RaschTree

__all__ = ["RaschTree", "rasch_tree"]

rasch_tree: Any


def __getattr__(name: str) -> Any:
    if name != "rasch_tree":
        raise AttributeError(name)
    return importlib.import_module("difkit.methods.rasch_tree").rasch_tree
