"""The one result type of all DIF methods."""

from difkit.results.adjustment import adjust_p, check_decision_rule
from difkit.results.result import DIFResult, Parameters, Tests

__all__ = ["DIFResult", "Parameters", "Tests", "adjust_p", "check_decision_rule"]
