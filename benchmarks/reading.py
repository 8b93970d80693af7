"""Time and peak memory of reading and of refusing, on Linux: python benchmarks/reading.py"""

import resource
import tempfile
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from difkit import read


def answers(people: int, items: int, groups: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    trait = rng.normal(size=people)
    columns = {
        f"q{j}": (trait + rng.logistic(size=people) > 0).astype("int8") for j in range(items)
    }
    return pd.DataFrame(columns | {"site": rng.integers(groups, size=people)})


def write(path: Path, people: int) -> None:
    answers(people, 100, 60).to_csv(path, index=False)


def measure(path: Path | None, people: int) -> str:
    source = path or answers(people, 100, 60)
    start = time.process_time()
    data = read(source, "site")
    done = time.process_time()
    repr(data)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"{'CSV' if path else 'DataFrame'}, {people:,} x 100: read {done - start:.2f} s, "
        f"display {time.process_time() - done:.2f} s, peak of the whole process {peak:.0f} MB"
    )


def refuse(path: Path, columns: int, rows: int) -> str:
    """Write a file that is past a limit, and time its refusal."""
    with path.open("w") as file:
        file.write(",".join(["site", *(f"q{j}" for j in range(columns))]) + "\n")
        for _ in range(rows // 100):
            file.write(("a" + ",1" * columns + "\n") * 100)
    start = time.process_time()
    try:
        read(path, "site")
    except ValueError as error:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        return f"{time.process_time() - start:.2f} s, {peak:.0f} MB: {error}"
    raise AssertionError("It was not refused.")


if __name__ == "__main__":
    small = answers(1000, 20, 2)
    best = min(timeit.repeat(lambda: read(small, "site"), number=1, repeat=200))
    print(f"DataFrame, 1,000 x 20: read {best * 1000:.1f} ms")
    # A fresh process for each step, so that each peak is its own.
    fresh = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with fresh, tempfile.TemporaryDirectory() as folder:
        for people in (50_000, 500_000):
            path = Path(folder) / "answers.csv"
            fresh.submit(write, path, people).result()
            for source in (None, path):
                print(fresh.submit(measure, source, people).result())
        for columns, rows in ((50_000, 100), (1_500, 50_000), (10, 3_000_000), (500, 450_000)):
            print(fresh.submit(refuse, path, columns, rows).result())
