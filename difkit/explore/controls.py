"""Controls of one size and style, which stand two to a row."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets

_LOOK = {"style": {"description_width": "155px"}, "layout": {"width": "385px"}}


def slider(
    label: str, value: float, low: float, high: float, step: float, live: bool = False
) -> widgets.FloatSlider:
    """A slider that reports when it is released or, if `live`, all through the drag.

    >>> slider("People", 1000, 200, 3000, 100).value
    1000
    """
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return kind(
        value, min=low, max=high, step=step, description=label, continuous_update=live, **_LOOK
    )


def choice(label: str, value: Any, options: Sequence[Any]) -> widgets.Dropdown:
    """A menu of values, or of (words, value) pairs.

    >>> choice("Groups", 2, [("two", 2), ("three", 3)]).label
    'two'
    """
    return widgets.Dropdown(value=value, options=options, description=label, **_LOOK)


def rounded(settings: dict[str, Any]) -> dict[str, Any]:
    """A slider's 0.3 can arrive as 0.30000000000000004.

    >>> rounded({"impact": 0.1 + 0.2, "groups": 2})
    {'impact': 0.3, 'groups': 2}
    """
    return {k: round(v, 2) if isinstance(v, float) else v for k, v in settings.items()}
