"""The configural, metric, scalar and partial models. Read in this order:

method    `invariance`: the four fits
ratios    their sizes, and the likelihood ratios between them
result    tables and charts
"""

from difkit.methods.invariance.method import invariance
from difkit.methods.invariance.result import InvarianceResult

__all__ = ["InvarianceResult", "invariance"]
