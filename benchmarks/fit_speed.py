"""CPU time of the checks and scores beside R mirt's: python -m benchmarks.fit_speed [Rscript]."""

import subprocess
import sys
import time
import timeit
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import difkit as dk
from benchmarks.fit_errors import sample

PEER = Path(__file__).parent / "peers" / "r_checks.R"
TESTS = {"2PL": {"n": 1000, "n_items": 20}, "graded": {"n": 500, "n_items": 15, "steps": 4}}


def compare(model: str, rscript: str) -> None:
    data = sample(np.random.default_rng(1), **TESTS[model])
    frame = data.to_frame()[list(data.items)]
    with TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder, "answers.csv"), index=False)
        theirs = subprocess.check_output([rscript, PEER, file, model], text=True).split()
    fit = dk.fit_irt(dk.read(frame), model)
    jobs = {
        "S-X2": fit.item_fit,
        "M2": fit.model_fit,
        "Q3": fit.local_dependence,
        "information": fit.information,
        **{name: partial(fit.scores, method=name) for name in ("eap", "map", "ml", "wle")},
    }
    for (name, job), peer in zip(jobs.items(), map(float, theirs), strict=True):
        ours = min(timeit.repeat(job, timer=time.process_time, number=1, repeat=10))
        print(f"{model:7}{name:12}{ours * 1000:7.1f} ms{peer * 1000:8.0f} ms{peer / ours:6.0f}x")


if __name__ == "__main__":
    for name in TESTS:
        compare(name, sys.argv[1] if len(sys.argv) > 1 else "Rscript")
