"""From a CSV file to its report at 500,000 x 100 with 60 groups: python benchmarks/large.py

Prints each step's time and the process's peak memory so far. Linux only.
"""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

from report import sample

import difkit as dk
from difkit.reporting.analysis import Analysis
from difkit.reporting.page import render


@contextmanager
def step(name: str):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(
        f"{name}: {time.perf_counter() - wall:.1f} s ({time.process_time() - cpu:.1f} s of CPU), "
        f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB",
        flush=True,
    )


def write(path: Path) -> None:
    sample(500_000, 100, 60).to_frame().to_csv(path, index=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "answers.csv"
        with ProcessPoolExecutor(1, get_context("spawn")) as apart:  # its memory is not the kit's
            apart.submit(write, path).result()
        with step("read"):
            data = dk.read(path, "group", "reference")
    with step("data check"):
        data.check.warnings()
    with step("model, anchors and tests"):
        analysis = Analysis.of(data)
    with step("effect sizes"):
        flagged = analysis.flagged
    with step("final model and gaps"):
        gaps, reason = analysis.whole_test
    with step("other analyses, checks and page"):
        page = render(analysis)
    found = len(set(flagged) & set(data.items[::5]))
    print(f"{analysis.result.model}: found {found} of 20 items with DIF; {len(flagged)} flagged")
    print(f"{reason or f'Gaps of {len(gaps)} groups.'} The report has {len(page) / 1e6:.1f} MB.")
