"""The part of an explorer that lives in the browser: a chart, a status line and some code."""

import json
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets
import vl_convert


class View(anywidget.AnyWidget):
    """Rebuilding a chart takes ten times as long as fitting a model, so `spec` is sent once."""

    _esm = vl_convert.javascript_bundle(Path(__file__).with_suffix(".js").read_text("utf-8"))
    _css = Path(__file__).with_suffix(".css").read_text("utf-8")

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
        """Data, status, code and state: see explorer.py."""
        return json.loads(self.carrier.value)

    @frame.setter
    def frame(self, frame: dict[str, Any]) -> None:
        self.carrier.value = json.dumps(frame)
