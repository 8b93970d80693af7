"""Widgets that take a file from the browser, and hand a report back. Neither touches the disk."""

from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path, PureWindowsPath
from typing import Any

import anywidget
import traitlets

from difkit.reading.files import FORMATS

SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")


class Upload(anywidget.AnyWidget):
    """ipywidgets' own upload fails silently past 10 MB, and its file can be saved in the notebook.

    `content` is no trait, so it is not part of the widget's state.
    """

    _esm = SCRIPT
    is_upload = traitlets.Bool(True).tag(sync=True)
    label = traitlets.Unicode().tag(sync=True)
    accept = traitlets.Unicode(",".join(FORMATS)).tag(sync=True)
    limit = traitlets.Int(150_000_000).tag(sync=True)  # bytes; Binder has 2 GB in all
    name = traitlets.Unicode().tag(sync=True)
    count = traitlets.Int().tag(sync=True)  # rises with every file, even one of the same name

    def __init__(self, label: str, complain: Callable[[str], None]) -> None:
        super().__init__(label=label)
        self.content, self._pieces, self._complain = b"", bytearray(), complain
        self.on_msg(self._receive)

    def take(self, name: str, content: bytes) -> None:
        """Hold this file, as if it had been uploaded. An empty name means none."""
        self.content, self.name = content, PureWindowsPath(name).name  # either kind of slash
        self.count += 1

    def file(self) -> BytesIO:
        """The upload as an open file, whose name tells its format."""
        file = BytesIO(self.content)
        file.name = self.name
        return file

    def _receive(self, _widget: Any, about: dict[str, Any], pieces: Sequence[memoryview]) -> None:
        if about["start"] == 0:
            self._pieces.clear()
        self._pieces += b"".join(pieces)
        if about["size"] > self.limit:
            self.take("", b"")
            self._complain(
                f"{about['name']} has {about['size'] / 1e6:,.0f} MB, and this form takes "
                f"{self.limit / 1e6:,.0f}. Use dk.read, or difkit report in a terminal."
            )
        elif len(self._pieces) == about["size"]:
            content, self._pieces = bytes(self._pieces), bytearray()
            self.take(about["name"], content)


class ReportView(anywidget.AnyWidget):
    """The report in a frame, below buttons that download it and its tables."""

    _esm = SCRIPT
    is_upload = traitlets.Bool(False).tag(sync=True)
    stem = traitlets.Unicode().tag(sync=True)
    workbook = traitlets.Bytes().tag(sync=True)
    page = traitlets.Unicode().tag(sync=True)
