"""What an analyst checks before any model: sizes, gaps, item statistics and warning signs."""

from difkit.checking.data_check import DataCheck

__all__ = ["DataCheck"]
