"""The part of an explorer that lives in the browser: a chart, a status line and some code."""

import json
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets
import vl_convert


def source(name: str) -> str:
    """The text of one of this folder's scripts or style sheets."""
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


class View(anywidget.AnyWidget):
    """Rebuilding a chart takes ten times as long as fitting a model, so `spec` is sent once."""

    _esm = vl_convert.javascript_bundle(source("screen.js") + source("view.js"))
    _css = source("view.css")

    spec = traitlets.Dict().tag(sync=True)  # Vega-Lite, with named data sets
    carrier_id = traitlets.Unicode().tag(sync=True)

    def __init__(self, spec: dict[str, Any], frame: dict[str, Any]) -> None:
        # anywidget drops all later updates if a browser takes over two seconds to load its script.
        # So frames travel in a plain widget, which is never shown.
        self.carrier = widgets.Label()
        self.frame = frame
        super().__init__(spec=spec, carrier_id=self.carrier.model_id)

    @property
    def frame(self) -> dict[str, Any]:
        """Data, status, code, state and positions: see explorer.py."""
        return json.loads(self.carrier.value)

    @frame.setter
    def frame(self, frame: dict[str, Any]) -> None:
        self.carrier.value = json.dumps(frame)
