"""A progress bar that keeps ticking by itself, and that a short wait never shows."""

from threading import Event, Thread
from typing import Any, Self

from difkit.basics.waiting import progress_bar

PATIENCE, TICK = 2.0, 0.25  # seconds before a bar appears, and between two of its updates


class Progress:
    """Use it in a `with` block, and count in `.done` toward the `total`, if there is one.

    It shows in a terminal or a notebook, unless `label` is None. For work that is often over in a
    blink, it appears only after two seconds; `at_once` is for work that never is.

    >>> with Progress("Adding up", total=3) as progress:
    ...     for _ in range(3):
    ...         progress.done += 1
    """

    def __init__(self, label: str | None, total: int | None = None, *, at_once: bool = False):
        self.label, self.total, self.at_once, self.done = label, total, at_once, 0
        self._bar: Any = None
        self._finished = Event()
        self._ticker = Thread(target=self._tick, daemon=True)

    def __enter__(self) -> Self:
        if self.label is not None:
            if self.at_once:
                self._show()
            self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        if self._ticker.is_alive():
            self._ticker.join()
        if self._bar is not None:
            self._bar.close()

    def _show(self) -> None:
        only_the_time = None if self.total else "{desc}: {elapsed}"
        self._bar = progress_bar(self.label, self.total, bar_format=only_the_time, disable=None)

    def _tick(self) -> None:
        if not self.at_once:
            if self._finished.wait(PATIENCE):
                return
            self._show()
        while not self._finished.wait(TICK):
            self._bar.update(min(self.done, self.total or 0) - self._bar.n)
            self._bar.refresh()
