"""The part of an explorer that lives in the browser: a chart, a status line and some code."""

from pathlib import Path

import anywidget
import traitlets
import vl_convert


class View(anywidget.AnyWidget):
    """Rebuilding a chart takes ten times as long as fitting a model, so `spec` is sent once."""

    _esm = vl_convert.javascript_bundle(Path(__file__).with_suffix(".js").read_text("utf-8"))
    _css = Path(__file__).with_suffix(".css").read_text("utf-8")

    spec = traitlets.Dict().tag(sync=True)  # Vega-Lite, with named data sets
    frame = traitlets.Dict().tag(sync=True)  # data, status, code and state: see explorer.py
