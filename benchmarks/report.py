"""Time dk.report at 5,000 x 40, each run in a fresh process: python benchmarks/report.py"""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import difkit as dk

# name: (groups, categories, guessing)
CASES = {
    "2PL, 2 groups": (2, 2, 0.0),
    "3PL, 2 groups": (2, 2, 0.2),
    "five categories, 2 groups": (2, 5, 0.0),
    "2PL, 5 groups": (5, 2, 0.0),
    "3PL, 5 groups": (5, 2, 0.2),
}


def sample(people: int, items: int, groups: int, categories: int = 2, guessing: float = 0.0):
    """Every fifth item has DIF in every focal group."""
    rng = np.random.default_rng(1)
    steps = np.linspace(-1.5, 1.5, categories + 1)[1:-1]
    difficulty = np.tile(rng.normal(0, 0.8, (items, 1)) + steps, (groups, 1, 1))
    difficulty[1:, ::5] += rng.choice([-0.5, 0.5], difficulty[1:, ::5, :1].shape)
    slope = np.tile(rng.uniform(0.8, 2, items), (groups, 1))
    sizes = [len(part) for part in np.array_split(np.arange(people), groups)]
    means = [0, *rng.normal(0, 0.4, groups - 1)]
    truth = dk.Items(slope, difficulty, guessing)
    return dk.Design(sizes=sizes, items=truth, means=means).sample(seed=1)


def measure(data, path: Path) -> tuple[float, float]:
    """The imports that the call sets off are timed with it."""
    wall, cpu = time.perf_counter(), time.process_time()
    dk.report(data, path)
    return time.perf_counter() - wall, time.process_time() - cpu


if __name__ == "__main__":
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        for (name, case), suffix in product(CASES.items(), (".html", ".docx")):
            data, path = sample(5000, 40, *case), Path(folder) / f"report{suffix}"
            wall, cpu = np.min([fresh.submit(measure, data, path).result() for _ in range(3)], 0)
            size = path.stat().st_size // 1000
            print(f"{name}, {suffix}: {wall:.2f} s ({cpu:.2f} s of CPU), {size} kB")
