"""An explorer's controls. view.css gives them one size, and sets them two to a row."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets


def slider(
    label: str, value: float, low: float, high: float, step: float, live: bool = False
) -> widgets.FloatSlider:
    """A slider, of whole numbers if its step is one.

    Arguments:
        label: the words beside it.
        value: where it starts.
        low: its left end.
        high: its right end.
        step: the distance between its positions.
        live: whether it reports all through a drag, and not only when it is released.

    >>> slider("People", 1000, 200, 3000, 100).value
    1000
    """
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return kind(value, min=low, max=high, step=step, description=label, continuous_update=live)


def choice(label: str, value: Any, options: Sequence[Any]) -> widgets.Dropdown:
    """A menu.

    Arguments:
        label: the words beside it.
        value: the value that is chosen at first.
        options: its values, or (words, value) pairs.

    >>> choice("Groups", 2, [("two", 2), ("three", 3)]).label
    'two'
    """
    return widgets.Dropdown(value=value, options=options, description=label)
