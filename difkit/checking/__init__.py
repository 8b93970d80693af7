"""What an analyst checks before any model: sizes, gaps, item statistics and warning signs."""

from difkit.checking.data_check import DataCheck
from difkit.checking.moments import ScoredTest

__all__ = ["DataCheck", "ScoredTest"]
