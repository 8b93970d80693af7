"""The look that all charts share. Build any Altair chart, then return `finish(chart, ...)`."""

from base64 import b64encode
from collections.abc import Sequence
from itertools import cycle, islice
from textwrap import wrap
from typing import Any

import altair as alt

# Okabe and Ito's colour-blind safe hues, at mid tones that stand out on white and on dark grey.
BLUE, RED, GREEN, PURPLE, OCHRE = "#2b8fd0", "#d55e00", "#009e73", "#c8709f", "#b58900"
GREY = "#858585"
COLOURS = (BLUE, RED, GREEN, PURPLE, GREY, OCHRE)  # ochre is last, being the nearest to red
SHAPES = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "triangle-left")
DASHES = ([1, 0], [7, 3], [2, 2], [8, 3, 2, 3], [12, 4], [2, 5], [8, 2, 2, 2, 2, 2])

# No colour is set for axes and titles, so that JupyterLab's dark theme can choose its own.
_GUIDE = {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal"}
_CONFIG: dict[str, dict[str, Any]] = {
    "axis": _GUIDE | {"gridColor": GREY, "gridOpacity": 0.2},
    "legend": _GUIDE | {"orient": "top", "symbolStrokeWidth": 2, "labelLimit": 260},
    "header": _GUIDE,
    "title": {"anchor": "start", "fontSize": 14, "subtitleFontSize": 12},
    "view": {"stroke": None},
    "mark": {"color": BLUE},
    "rule": {"color": GREY},
    "text": {"color": GREY, "fontSize": 12},
    "range": {"category": list(COLOURS)},
}

# JupyterLab draws this type with its own copy of Vega-Lite 5.6, so use nothing newer than that.
VEGA_LITE = "application/vnd.vegalite.v5+json"
PICTURE_SCALE = 1.5


def scale(names: Sequence[str], looks: Sequence[Any] = COLOURS) -> alt.Scale:
    """Give each name a colour, or one of `SHAPES` or `DASHES`: use two, never colour alone.

    Arguments:
        names: the names, in the order of the legend.
        looks: what to give them in turn.

    >>> scale(["men", "women"], SHAPES).range
    ['circle', 'diamond']
    """
    return alt.Scale(domain=list(names), range=list(islice(cycle(looks), len(names))))


def heading(title: str, subtitle: str | Sequence[str] = ()) -> alt.TitleParams:
    """A title whose subtitle is wrapped, because one long line would widen the whole chart."""
    sentences = [subtitle] if isinstance(subtitle, str) else subtitle
    lines = [line for sentence in sentences for line in wrap(sentence, 105)]
    return alt.TitleParams(title, subtitle=lines or alt.Undefined)


def finish(chart: Any, description: str) -> alt.TopLevelMixin:
    """Copy a chart into difkit's style, with a description for readers who cannot see it.

    The copy is still an Altair chart, but it draws in JupyterLab without a network, and leaves a
    picture for an exported page. After `alt.renderers.enable(...)`, that renderer shows it.

    Arguments:
        chart: any Altair chart. It is left as it is.
        description: a sentence or two that say what the chart shows.

    >>> chart = finish(alt.Chart().mark_point(), "One point.")
    >>> isinstance(chart, alt.Chart), chart.description
    (True, 'One point.')
    """
    kind = next(ours for ours, altairs in _KINDS.items() if isinstance(chart, altairs))
    return kind(**chart.properties(description=description)._kwds)


def picture(chart: alt.TopLevelMixin) -> bytes:
    """The chart as a PNG, for places where no JavaScript runs."""
    return _png(chart.to_dict())


def _png(spec: dict[str, Any]) -> bytes:
    import vl_convert

    return vl_convert.vegalite_to_png(spec, scale=PICTURE_SCALE)


def png_width(png: bytes) -> int:
    """In pixels, which the format keeps in these four bytes."""
    return int.from_bytes(png[16:20])


class _Finished:
    """Holds on each chart what Altair would otherwise take from its global settings."""

    description: Any

    def to_dict(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        with alt.data_transformers.enable("default", max_rows=None):  # as Altair's `save` does
            spec = super().to_dict(*args, **kwargs)  # type: ignore[misc]
        if "$schema" in spec:  # the outermost chart; its own settings win over ours
            spec["config"] = alt.utils.update_nested(_CONFIG, spec.get("config", {}), copy=True)
        return spec

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> Any:
        if alt.renderers.active != "default":  # the user has chosen how charts are to be shown
            return super()._repr_mimebundle_(*args, **kwargs)  # type: ignore[misc]
        spec = self.to_dict() | {"$schema": "https://vega.github.io/schema/vega-lite/v5.json"}
        as_svg = {"embed_options": {"renderer": "svg"}}  # screen readers can read an SVG
        # JupyterLab draws the spec. An exported page, GitHub and Colab can show the picture.
        png = _png(spec)
        size = {"width": round(png_width(png) / PICTURE_SCALE), "alt": self.description}
        return (
            {VEGA_LITE: spec, "image/png": b64encode(png).decode(), "text/plain": self.description},
            {VEGA_LITE: as_svg, "image/png": size},
        )

    def facet(self, *args: Any, **kwargs: Any) -> Any:
        return finish(super().facet(*args, **kwargs), self.description)  # type: ignore[misc]

    def _joined(self, joined: Any, other: Any) -> Any:
        parts = (self.description, other.description)
        return finish(joined, " ".join(part for part in parts if isinstance(part, str)))

    def __add__(self, other: Any) -> Any:
        return self._joined(super().__add__(other), other)  # type: ignore[misc]

    def __or__(self, other: Any) -> Any:
        return self._joined(super().__or__(other), other)  # type: ignore[misc]

    def __and__(self, other: Any) -> Any:
        return self._joined(super().__and__(other), other)  # type: ignore[misc]


class Chart(_Finished, alt.Chart): ...


class LayerChart(_Finished, alt.LayerChart): ...


class FacetChart(_Finished, alt.FacetChart): ...


class HConcatChart(_Finished, alt.HConcatChart): ...


class VConcatChart(_Finished, alt.VConcatChart): ...


class ConcatChart(_Finished, alt.ConcatChart): ...


class RepeatChart(_Finished, alt.RepeatChart): ...


_KINDS = {
    Chart: alt.Chart,
    LayerChart: alt.LayerChart,
    FacetChart: alt.FacetChart,
    HConcatChart: alt.HConcatChart,
    VConcatChart: alt.VConcatChart,
    ConcatChart: alt.ConcatChart,
    RepeatChart: alt.RepeatChart,
}
