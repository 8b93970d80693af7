"""Altair charts, as pure functions of tidy tables. `style.py` holds what they share."""

from difkit.charts.comparison import method_flags
from difkit.charts.items import anchor_ranking, item_curves, item_tests
from difkit.charts.style import finish

__all__ = ["anchor_ranking", "finish", "item_curves", "item_tests", "method_flags"]
