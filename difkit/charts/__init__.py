"""Altair charts, as pure functions of tidy tables. `style.py` holds what they share."""

from difkit.charts.columns import column_dots, column_lines
from difkit.charts.comparison import method_flags
from difkit.charts.items import anchor_ranking, item_curves, item_tests
from difkit.charts.paths import path_diagram
from difkit.charts.posterior import (
    curve_bands,
    effect_intervals,
    predictive_scores,
    prior_posterior,
    traces,
)
from difkit.charts.style import finish

__all__ = [
    "anchor_ranking",
    "column_dots",
    "column_lines",
    "curve_bands",
    "effect_intervals",
    "finish",
    "item_curves",
    "item_tests",
    "method_flags",
    "path_diagram",
    "predictive_scores",
    "prior_posterior",
    "traces",
]
