"""Output that changes while a notebook's cell runs, or after it."""

import sys
from typing import Any


def notebook_shell() -> Any:
    """The IPython shell of the notebook in which this code runs, or None outside a notebook."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    return shell if hasattr(shell, "kernel") else None


class Slot:
    """An empty place in the running cell's output, which can be filled and emptied later.

    Unlike a widget, it leaves nothing in a saved notebook that needs the kernel to be shown.
    """

    def __init__(self) -> None:
        from IPython.display import display

        self._handle = display({}, raw=True, display_id=True)

    def show(self, bundle: dict[str, str]) -> None:
        """Replace what stands there. `bundle` has the content for each MIME type, or is empty."""
        self._handle.update(bundle, raw=True)
