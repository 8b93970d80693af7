"""What a notebook shows in an explorer's place when the kernel that ran it is gone.

A widget lives only as long as its kernel. So each explorer also leaves a piece of plain HTML in its
cell, which is saved with the notebook. Its style hides it while a live explorer is in the same
cell, and otherwise hides the dead widget, or the error that JupyterLab would show for it.
"""

from base64 import b64encode
from html import escape

from difkit.basics.notebook import Slot
from difkit.charts.style import PICTURE_SCALE, png_width

HOW_TO_START = "This explorer is not running. To start it, choose Run > Run All Cells."

# view.js gives the class `difkit-live` to an explorer that has a kernel. The words wait a moment,
# so that they do not flash while a new explorer is loading.
STYLE = """<style>
.difkit-stand-in { display: none; animation: difkit-wait 2s; }
@keyframes difkit-wait { from, to { opacity: 0; } }
.jp-OutputArea:not(:has(.difkit-live)) .difkit-stand-in { display: block; }
.jp-OutputArea:not(:has(.difkit-live)) :has(.difkit-stand-in) + .jp-OutputArea-child,
.jp-OutputArea:has(.difkit-live) .jp-OutputArea-child:has(.difkit-stand-in) { display: none; }
</style>"""


class StandIn:
    """Takes a place in the running cell, just above the explorer."""

    def __init__(self, description: str) -> None:
        self._slot, self._description = Slot(), escape(description)
        self._fill(f"<p>{self._description}</p>")

    def show(self, png: bytes, caption: str) -> None:
        """Add the picture, which the browser makes because it has drawn the chart already."""
        source = f"data:image/png;base64,{b64encode(png).decode()}"
        width = round(png_width(png) / PICTURE_SCALE)
        image = f'<img src="{source}" width="{width}" alt="{self._description}">'
        self._fill(f"{image}<p>A picture of an earlier run. {escape(caption)}</p>")

    def _fill(self, body: str) -> None:
        html = f'<div class="difkit-stand-in"><p><b>{escape(HOW_TO_START)}</b></p>{body}</div>'
        self._slot.show({"text/html": STYLE + html})
