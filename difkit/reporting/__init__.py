"""Files to hand on: the HTML report, and tables for a spreadsheet."""

from difkit.reporting.page import report
from difkit.reporting.spreadsheets import export

__all__ = ["export", "report"]
