"""CPU seconds and peak memory of every analysis, under its defaults, on small and large data.

    python -m benchmarks.sizes [NAME ...] [--inputs NAME ...] [--file CSV --group G --items GLOB]

Each cell is one first call in a process of its own, with the libraries already imported. Memory is
that process's peak in MB, or a Stan chain's if higher. Linux only.
"""

import argparse
import multiprocessing
import os
import resource
import tempfile
from dataclasses import replace
from functools import partial

import numpy as np

import difkit as dk

LIMIT = 120  # seconds of CPU time for a cell


def simulated(people, n_items, n_groups):
    """2PL items, of which a tenth have DIF in the last group, and one covariate."""
    rng = np.random.default_rng(people + n_items)
    design = dk.Design(
        sizes=[people // n_groups] * n_groups,
        means=np.linspace(0, -0.5, n_groups),
        items=dk.Items(rng.uniform(0.8, 2, n_items), rng.normal(0, 0.8, n_items)),
    )
    with_dif = design.item_names[: 1 + n_items // 10]
    table = design.with_dif(with_dif, difficulty=0.5, groups=design.groups[-1]).sample(7).to_frame()
    table["age"] = rng.integers(18, 66, len(table))
    return dk.read(table, "group", reference="reference", covariates="age")


INPUTS = {
    "200 x 8": partial(simulated, 200, 8, 2),
    "2,000 x 150": partial(simulated, 2000, 150, 2),
    "200,000 x 20": partial(simulated, 200_000, 20, 2),
    "6,000 x 20, 30 groups": partial(simulated, 6000, 20, 30),
}


def report(data):
    with tempfile.TemporaryDirectory() as folder:
        return dk.report(data, f"{folder}/report.html")


PLAIN = "detect fit_irt select_anchors wald wald2 lord likelihood_ratio lagrange mimic"
PLAIN += " mantel_haenszel logistic sibtest rasch_tree lasso mixture"
CALLS = {
    "data.check": lambda data: replace(data).check,
    **{name: getattr(dk, name) for name in PLAIN.split()},
    "check_anchors": lambda data: dk.check_anchors(data, data.items[-4:]),
    "bayesian_mimic, laplace": partial(dk.bayesian_mimic, model="2pl", engine="laplace"),
    "report": report,
}
STAN = {
    name: partial(getattr(dk, name), progress=False)
    for name in ("bayesian_mimic", "item_mixture", "mixed_model")
}


def measure(call, make, answer):
    resource.setrlimit(resource.RLIMIT_CPU, (LIMIT, LIMIT))
    data = make()
    start = sum(os.times()[:4])
    try:
        repr(call(data))
    except ValueError:
        return answer.send("refused")
    seconds = sum(os.times()[:4]) - start
    peak = max(
        resource.getrusage(w).ru_maxrss for w in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    return answer.send(f"{max(seconds, 0.01):.{2 if seconds < 1 else 1}f} s, {peak / 1024:.0f}")


def cell(call, make):
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=measure, args=(call, make, theirs))
    process.start()
    process.join()
    return ours.recv() if ours.poll() else f"over {LIMIT} s" if process.exitcode < 0 else "FAILED"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="by default, all that need no Stan")
    parser.add_argument("--inputs", nargs="+", default=INPUTS)
    for option in ("--file", "--group", "--items"):
        parser.add_argument(option)
    args = parser.parse_args()
    inputs = {name: INPUTS[name] for name in args.inputs}
    if args.file:
        inputs = {"file": partial(dk.read, args.file, args.group, items=args.items)}
    print(f"| call | {' | '.join(inputs)} |\n" + "| --- " * (len(inputs) + 1) + "|")
    for name in args.names or CALLS:
        cells = [cell((CALLS | STAN)[name], make) for make in inputs.values()]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
