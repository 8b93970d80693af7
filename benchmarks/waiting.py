"""What a learner waits for: the import, each explorer, and the first chart of lesson 00.

python -m benchmarks.waiting

Times are by the clock. The kernel and JupyterLab's server share one core. Needs Linux.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

import difkit as dk
from scripts import lab, lessons

ONE_CORE = ["taskset", "--cpu-list", "0"]


def importing(code):
    timed = f"import time; start = time.perf_counter(); {code}; print(time.perf_counter() - start)"
    command = [*ONE_CORE, sys.executable, "-c", timed]
    return median(float(subprocess.check_output(command)) for _ in range(5))


def explorer_times(name):
    """Seconds to the first frame and to the last, after new draws or else after a reset."""
    explorer, frames = getattr(dk.explore, name)(), []
    explorer.wait()

    def note(_change):
        if explorer.view.frame["state"] != "waiting":
            frames.append(time.perf_counter())

    explorer.view.carrier.observe(note, "value")
    start = time.perf_counter()
    explorer.buttons.get("New draws", explorer.buttons["Reset"]).click()
    explorer.wait()
    return frames[0] - start, frames[-1] - start


def first_chart():
    """Seconds from asking for the page to a drawn explorer, by Run All in a fresh browser."""
    with (
        TemporaryDirectory() as folder,
        lab.lab_server(Path(folder), launcher=ONE_CORE) as address,
        lab.offline_page() as (page, _),
    ):
        name = Path(shutil.copy(lessons.NOTEBOOKS / "00_start_here.ipynb", folder)).name
        start = time.perf_counter()
        lab.open_notebook(page, address, name)
        opened = time.perf_counter()
        page.evaluate("void window.jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.locator(".difkit-view svg.marks")).to_be_attached()
        return opened - start, time.perf_counter() - opened


if __name__ == "__main__":
    for code in ("import difkit", "import difkit as dk; dk.read, dk.wald"):
        print(f"{code}: {importing(code):.2f} s")
    print("Lesson 00: {:.1f} s to open, then {:.1f} s to its first chart".format(*first_chart()))
    for name in sorted(set(dk.explore.__all__) - {"your_data"}):
        first, last = explorer_times(name)
        print(f"| `{name}` | {1000 * first:.0f} ms | {last:.2f} s |", flush=True)
