"""The one result type of all DIF methods.

reasons      why an item has no test
findings     a method's tests, as arrays
adjustment   p-values adjusted for the number of tests
result       `DIFResult`: the decisions, tables and chart
display      sentences above tables, as text and as HTML
comparison   several results side by side
"""

from difkit.results.adjustment import Adjustment, adjust_p, check_decision_rule
from difkit.results.display import Chart, Display, Displayed
from difkit.results.findings import Effect, Findings, Parameters, Tests, largest
from difkit.results.result import DIFResult

__all__ = [
    "Adjustment",
    "Chart",
    "DIFResult",
    "Display",
    "Displayed",
    "Effect",
    "Findings",
    "Parameters",
    "Tests",
    "adjust_p",
    "check_decision_rule",
    "largest",
]
