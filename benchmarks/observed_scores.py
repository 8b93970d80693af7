"""Speed of the observed-score tests: python benchmarks/observed_scores.py [people]

To time the peers too, set DIFKIT_PEERS to an environment whose bin/ has Rscript (with mirt) and
python (with PyPI's mirt). Times are the least CPU time of several runs, on one thread.
"""

import os
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import difkit as dk
from difkit.basics.arrays import MISSING

METHODS = {"Mantel-Haenszel": dk.mantel_haenszel, "logistic": dk.logistic, "SIBTEST": dk.sibtest}

R_PEERS = """
d <- read.csv(commandArgs(TRUE)[1]); y <- as.matrix(d[, -1]); g <- factor(d[, 1])
least <- function(name, f) {
  seconds <- min(replicate(5, sum(system.time(f())[1:2])))
  cat(sprintf("%s: %.1f ms\\n", name, 1000 * seconds))
}
least("R mantelhaen.test", function() {
  s <- rowSums(y); k <- s %in% s[duplicated(s)]; s <- factor(s[k])
  for (j in 1:ncol(y)) mantelhaen.test(table(g[k], y[k, j], s))
})
least("R glm.fit", function() {
  x <- model.matrix(~ rowSums(y) * g)
  for (j in 1:ncol(y)) for (k in 2:4) glm.fit(x[, 1:k], y[, j], family = binomial())
})
least("R mirt SIBTEST", function() mirt::SIBTEST(y, d[, 1], 1:ncol(y), DIF = TRUE))
"""
PYTHON_PEER = """
import sys, time, timeit, mirt.utils, numpy as np
table = np.loadtxt(sys.argv[1], delimiter=",", skiprows=1, dtype=str)
y, g = table[:, 1:].astype(int), (table[:, 0] == "focal").astype(int)
def mantel_haenszel():
    score, n = y.sum(axis=1), y.shape[1]
    return [mirt.utils.mantel_haenszel(y, g, score, j, n_strata=n + 1) for j in range(n)]
def sibtest_items():
    return mirt.sibtest_items(y, g)
for job in mantel_haenszel, sibtest_items:
    times = timeit.Timer(job, timer=time.process_time).repeat(50, 1)
    print(f"PyPI mirt {job.__name__}: {1000 * min(times):.1f} ms")
"""


def least_time(method, data, repeat):
    times = timeit.repeat(
        lambda: method(data).table, timer=time.process_time, number=1, repeat=repeat
    )
    return min(times)


def classroom():
    data = dk.designs.harpole(sizes=(500, 500)).sample(seed=1)
    print("1,000 x 20, all items")
    for name, method in METHODS.items():
        print(f"difkit {name}: {1000 * least_time(method, data, 50):.1f} ms", flush=True)
    if peers := os.environ.get("DIFKIT_PEERS"):
        with tempfile.TemporaryDirectory() as folder:
            answers, script = Path(folder, "answers.csv"), Path(folder, "script")
            data.to_frame().to_csv(answers, index=False)
            one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
            for program, text in [("Rscript", R_PEERS), ("python", PYTHON_PEER)]:
                script.write_text(text)
                subprocess.run(
                    [Path(peers, "bin", program), script, answers], check=True, env=one_thread
                )


def survey(people):
    items = dk.Items(np.ones(100), np.linspace(-2, 2, 100))
    data = dk.Design(sizes=[people // 60] * 60, items=items).sample(seed=1)
    skipped = np.random.default_rng(1).integers(10, size=data.answers.shape, dtype=np.int8) == 0
    gappy = replace(data, answers=np.where(skipped, MISSING, data.answers))
    for label, version in [("complete", data), ("10% skipped", gappy)]:
        for name, method in METHODS.items():
            seconds = least_time(method, version, 1)
            tracemalloc.start()
            method(version)
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(f"{people:,} x 100, 60 groups, {label}, {name}: {seconds:.1f} s, {peak:.0f} MB")


if __name__ == "__main__":
    with threadpool_limits(1):
        classroom()
        largest = int(sys.argv[1]) if len(sys.argv) > 1 else 500_000
        survey(largest // 10)
        survey(largest)
