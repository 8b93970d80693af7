"""Alignment (Asparouhov and Muthen, 2014). Read in this order, with `irt.alignment` for the loss:

method        `alignment`: the steps
uncertainty   the covariances of the aligned means, SDs and item parameters
item_tests    which parameters are not invariant, and in which groups
result        tables and charts
"""

from difkit.methods.alignment.method import alignment
from difkit.methods.alignment.result import AlignmentResult

__all__ = ["AlignmentResult", "alignment"]
