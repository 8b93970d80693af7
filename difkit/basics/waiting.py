"""The progress bar of everything that takes long. It goes away when the work is done."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any

from tqdm import tqdm

from difkit.basics.notebook import Slot, notebook_shell


class _NotebookBar(tqdm):
    """tqdm's line of text, drawn in place under a notebook's cell."""

    slot: Slot | None = None

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        line = str(self) if msg is None else msg
        self.slot = self.slot or Slot()
        self.slot.show({"text/plain": line} if line else {})
        return False  # so that tqdm writes nothing after it


def progress_bar(label: str | None, total: int | None, **options: Any) -> tqdm:
    """A bar for a `with` block, in a notebook or a terminal. `options` are those of `tqdm`."""
    if notebook_shell():
        options["disable"] = bool(options.get("disable"))  # None would ask for a terminal
        return _NotebookBar(desc=label, total=total, leave=False, ncols=80, position=0, **options)
    return tqdm(desc=label, total=total, leave=False, **options)


@contextmanager
def stopwatch(label: str) -> Iterator[None]:
    """Show the time that has passed, during work whose steps cannot be counted."""
    done = Event()
    with progress_bar(label, None, bar_format="{desc} {elapsed}", disable=None) as bar:

        def tick() -> None:
            while not done.wait(timeout=1):
                bar.refresh()

        ticker = Thread(target=tick)
        ticker.start()
        try:
            yield
        finally:
            done.set()
            ticker.join()
