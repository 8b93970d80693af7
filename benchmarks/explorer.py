"""Time `dk.explore.latent_sd()` in JupyterLab, from the release of a slider to the screen.

python -m benchmarks.explorer

The server and its kernel share one core, as on Binder. Chromium runs beside them, as on a
student's own machine. Needs Linux, for taskset.
"""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import expect

from scripts import lab, lessons

POSITIONS = (0.0, 1.0, 0.2, 0.8, 0.4, 0.6, 0.1, 0.9, 0.3, 0.7)

# The page's own clock runs from the mouse button's release to the paint after each result.
STOPWATCH = """() => {
  const view = document.querySelector(".difkit-view");
  const code = () => view.querySelector(".difkit-code").textContent;
  const before = code();
  const released = new Promise((resolve) =>
    addEventListener("mouseup", (event) => resolve(event.timeStamp), true));
  const painted = (isReady) => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (code() === before || !isReady()) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(view, { attributeFilter: ["data-state"] });
  });
  const moments = [released, painted(() => true), painted(() => view.dataset.state === "done")];
  window.times = Promise.all(moments).then(([start, ...ends]) => ends.map((end) => end - start));
}"""


def measure() -> list[list[float]]:
    """Milliseconds to the first result and to the hundredth, for each move."""
    cell = nbformat.v4.new_code_cell("import difkit as dk\ndk.explore.latent_sd()")
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": lessons.KERNEL})
    times = []
    with (
        TemporaryDirectory() as folder,
        lab.lab_server(Path(folder), launcher=["taskset", "--cpu-list", "0"]) as address,
        lab.offline_page() as (page, _),
    ):
        nbformat.write(notebook, Path(folder, "explorer.ipynb"))
        lab.run_notebook(page, address, "explorer.ipynb")
        expect(page.locator(".difkit-view[data-state=done]")).to_be_visible()
        for position in POSITIONS:
            lab.hold_slider(page, "latent SD", position)
            page.evaluate(STOPWATCH)
            page.mouse.up()
            times.append(page.evaluate("window.times"))
    return times


if __name__ == "__main__":
    rows = {"first drawn result": 300, "100 replications on screen": 1000}
    for (name, target), times in zip(rows.items(), zip(*measure(), strict=True), strict=True):
        print(
            f"{name}: median {median(times):.0f} ms, range {min(times):.0f} to {max(times):.0f} "
            f"over {len(times)} moves (target {target} ms)"
        )
