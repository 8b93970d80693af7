"""Run each lesson in a fresh kernel and print its cost. The Binder rehearsal ends with this."""

import resource
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"

if __name__ == "__main__":
    cpu_before = 0.0
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        start = time.perf_counter()
        notebook = nbformat.read(path, as_version=4)
        NotebookClient(notebook, resources={"metadata": {"path": NOTEBOOKS}}).execute()
        kernels = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = kernels.ru_utime + kernels.ru_stime
        print(
            f"{path.name}: {time.perf_counter() - start:.0f} s, of which CPU "
            f"{cpu - cpu_before:.0f} s; largest kernel so far {kernels.ru_maxrss // 1000} MB"
        )
        cpu_before = cpu
