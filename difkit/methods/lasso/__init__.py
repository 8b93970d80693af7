"""The DIF lasso (Tutz and Schauberger, 2015), on the engine's MIMIC model. Read in this order:

method    `lasso`: the choice of penalty, and the refit
penalty   the size of an item's DIF, and the best step under a penalty on it
path      the penalised fits, from no item with DIF to nearly all; BIC
result    tables and the chart
"""

from difkit.methods.lasso.method import lasso
from difkit.methods.lasso.result import LassoResult

__all__ = ["LassoResult", "lasso"]
