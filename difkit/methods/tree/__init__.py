"""The parts of `rasch_tree`. Read in this order:

conditional   the Rasch model given each person's total score
instability   does a covariate order the people's score contributions?
bridge        how high the largest of many such statistics climbs by chance
cuts          where to cut a covariate
growing       test, cut and repeat
items         which items differ at each split
result        the tree's tables and charts
"""

from difkit.methods.tree.result import RaschTree

__all__ = ["RaschTree"]
