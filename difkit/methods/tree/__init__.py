"""Rasch trees (Strobl, Kopf and Zeileis, 2015). Read in this order:

conditional   the Rasch model given each person's total score
instability   does a covariate order the people's score contributions?
bridge        how high the largest of many such statistics climbs by chance
cuts          where to cut a covariate
growing       test, cut and repeat
items         which items differ at each split
result        `rasch_tree` and its tables
"""

from difkit.methods.tree.result import RaschTree, rasch_tree

__all__ = ["RaschTree", "rasch_tree"]
