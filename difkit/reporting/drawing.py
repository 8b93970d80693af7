"""The report's charts, as plain SVG.

They are not Altair charts: starting Altair and Vega takes longer than the whole analysis, and a
page without scripts also shows in JupyterLab's viewer, in mail and in print.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from difkit.basics.arrays import Floats

WIDTH = 660  # of every figure
LETTER, LINE = 6.2, 15  # about the width of a letter, and the height of a line of text
LEFT, RIGHT, PLOT_HEIGHT = 48, 14, 130  # a panel's margins, and the height between its axes
INK, GRID, ORANGE, BLUE = "#1d2329", "#e0e3e6", "#d55e00", "#2b8fd0"


class Look(NamedTuple):
    colour: str
    dashes: str = "none"
    width: float = 2
    is_dots: bool = False


# Each named line has a colour and a dash of its own, so that neither is needed alone.
LOOKS = (
    Look(INK),
    Look(ORANGE, "7 3"),
    Look(BLUE, "2 2"),
    Look("#009e73", "8 3 2 3"),
    Look("#c8709f", "14 4"),
)
FAINT, DOTS = Look("#b9bfc5", width=1), Look(ORANGE, is_dots=True)


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Sequence[float]  # the first and the last are its ends
    form: str = "g"

    @classmethod
    def over(cls, title: str, low: float, high: float, form: str = "g") -> Axis:
        """An axis with round ticks that reach past both values.

        >>> Axis.over("x", -0.13, 0.21).ticks
        [-0.2, -0.1, 0.0, 0.1, 0.2, 0.3]
        """
        rough = (high - low or 1) / 5
        power = 10 ** np.floor(np.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = int(np.floor(low / step))
        last = max(int(np.ceil(high / step)), first + 1)
        return cls(title, [round(float(k * step), 10) for k in range(first, last + 1)], form)

    def share(self, values: Floats | float) -> Floats:
        """How far along the axis these values lie."""
        return (np.asarray(values) - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


@dataclass(frozen=True)
class Line:
    name: str  # for the legend; lines may share one
    x: Floats
    y: Floats
    look: Look


@dataclass(frozen=True)
class Panel:
    title: str
    lines: Sequence[Line]
    x: Axis
    y: Axis

    @property
    def legend(self) -> dict[str, Look]:
        return {line.name: line.look for line in self.lines}


class Estimate(NamedTuple):
    name: str
    value: float  # NaN if there is none
    low: float
    high: float
    strong: bool
    remark: str


def panel_grid(panels: Sequence[Panel], n_columns: int) -> str:
    """Panels in rows. They share one legend if theirs are the same."""
    svg, width, top = _canvas(), WIDTH / n_columns, 0.0
    shared = all(panel.legend == panels[0].legend for panel in panels)
    if shared:
        top = _legend(svg, panels[0].legend, LEFT, top, WIDTH)
    for row in batched(panels, n_columns, strict=False):
        bottoms = []
        for column, panel in enumerate(row):
            place = SubElement(svg, "g", transform=f"translate({column * width:.0f} {top:.0f})")
            bottom = _panel(place, panel, width)
            bottoms.append(bottom if shared else _legend(place, panel.legend, LEFT, bottom, width))
        top += max(bottoms) + 6
    return _finished(svg, top)


def interval_chart(estimates: Sequence[Estimate], axis: Axis) -> str:
    """A row for each estimate, with its interval. Strong ones are filled."""
    svg, height = _canvas(), LINE * len(estimates) + 6
    longest = max(len(estimate.name) for estimate in estimates)
    left = min(longest * LETTER * 1.2 + 20, WIDTH / 3)
    width = WIDTH - left - 90
    _x_axis(svg, axis, left, width, 0, height)
    _stroke(svg, f"M{left + width * axis.share(0):.1f} 0v{height}", Look(INK, width=1))
    for row, estimate in enumerate(estimates):
        y, colour = LINE * (row + 0.7), ORANGE if estimate.strong else BLUE
        _text(svg, _shortened(estimate.name, left - 10), left - 8, y + 4, "end")
        _text(svg, estimate.remark, left + width + 8, y + 4, "start")
        x, low, high = left + width * axis.share(np.array(estimate[1:4]))
        if np.isfinite(low + high):
            _stroke(svg, f"M{low:.1f} {y:.1f}H{high:.1f}", Look(colour, width=1.5))
        if np.isfinite(x):
            _dot(svg, x, y, colour, fill=colour if estimate.strong else "#fff")
    return _finished(svg, height + 2.5 * LINE)


def _panel(svg: Element, panel: Panel, full_width: float) -> float:
    """Draw a panel, and return its height."""
    width, top = full_width - LEFT - RIGHT, LINE + 8
    _text(svg, _shortened(panel.title, width), LEFT, LINE, "start").set("font-weight", "bold")
    _x_axis(svg, panel.x, LEFT, width, top, PLOT_HEIGHT)
    for tick in panel.y.ticks:
        y = float(top + PLOT_HEIGHT * (1 - panel.y.share(tick)))
        _stroke(svg, f"M{LEFT} {y:.1f}h{width:.1f}", Look(GRID, width=1))
        _text(svg, format(tick, panel.y.form), LEFT - 5, y + 4, "end")
    upright = f"translate(11 {top + PLOT_HEIGHT / 2}) rotate(-90)"
    _text(svg, panel.y.title, 0, 0).set("transform", upright)

    for line in sorted(panel.lines, key=lambda line: line.look != FAINT):  # the faint lie beneath
        xs = LEFT + width * panel.x.share(line.x)
        ys = top + PLOT_HEIGHT * (1 - panel.y.share(line.y))
        points = list(zip(xs.tolist(), ys.tolist(), strict=True))
        if line.look.is_dots or len(points) == 1:
            for point in points:
                _dot(svg, *point, line.look.colour, fill=line.look.colour)
        elif points:
            path = "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
            _stroke(svg, path, line.look).set("class", "curve")
    return top + PLOT_HEIGHT + 2.5 * LINE


def _x_axis(svg: Element, axis: Axis, left: float, width: float, top: float, height: float) -> None:
    for tick in axis.ticks:
        x = float(left + width * axis.share(tick))
        _stroke(svg, f"M{x:.1f} {top}v{height}", Look(GRID, width=1))
        _text(svg, format(tick, axis.form), x, top + height + LINE)
    _text(svg, axis.title, left + width / 2, top + height + 2 * LINE)


def _legend(svg: Element, looks: dict[str, Look], left: float, top: float, right: float) -> float:
    """Draw the entries from left to right, on as many lines as they need. Return the bottom."""
    key, x, y = 32, left, top + LINE / 2
    for name, look in looks.items():
        text = _shortened(name, right - left - key)
        width = key + LETTER * len(text)
        if x + width > right and x > left:
            x, y = left, y + LINE
        if look.is_dots:
            _dot(svg, x + 18, y, look.colour, fill=look.colour)
        else:
            _stroke(svg, f"M{x:.1f} {y:.1f}h{key - 5}", look)
        _text(svg, text, x + key, y + 4, "start")
        x += width + 14
    return y + LINE / 2


def _shortened(text: str, width: float) -> str:
    """Cut from the middle, since names often differ only at their ends.

    >>> _shortened("reading_question_12", 9 * LETTER + 1)
    'read…n_12'
    """
    most = int(width / LETTER)
    half = (most - 1) // 2
    return text if len(text) <= most else f"{text[:half]}…{text[-half:]}"


def _canvas() -> Element:
    font = {"font-family": "Arial, 'Liberation Sans', sans-serif", "font-size": "11"}
    return Element("svg", font, fill=INK)


def _finished(svg: Element, height: float) -> str:
    """The library escapes every text, so that no name can become markup."""
    svg.set("viewBox", f"0 0 {WIDTH} {height:.0f}")
    return tostring(svg, encoding="unicode")


def _text(svg: Element, text: str, x: float, y: float, anchor: str = "middle") -> Element:
    element = SubElement(svg, "text", {"text-anchor": anchor}, x=f"{x:.1f}", y=f"{y:.1f}")
    element.text = text
    return element


def _stroke(svg: Element, path: str, look: Look) -> Element:
    pen = {"stroke-width": f"{look.width:g}", "stroke-dasharray": look.dashes}
    return SubElement(svg, "path", pen, d=path, stroke=look.colour, fill="none")


def _dot(svg: Element, x: float, y: float, colour: str, fill: str) -> None:
    SubElement(svg, "circle", cx=f"{x:.1f}", cy=f"{y:.1f}", r="3", stroke=colour, fill=fill)
