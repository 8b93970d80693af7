"""Time the IRT-based methods on one core, beside R mirt and PyPI mirt on the same data.

    python -m benchmarks.speed [JOB ...] [--file CSV --group COLUMN --items PATTERN]

The peers run if DIFKIT_PEERS names the environment of peers.yml. Times are CPU seconds, the best of
several runs, and difkit's include building `.table`. With --file, the job "file" times that file.
"""

import argparse
import os
import subprocess
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import difkit as dk
from benchmarks.sizes import simulated

PEERS = {"R mirt": ("Rscript", "r_mirt.R"), "PyPI mirt": ("python", "pypi_mirt.py")}
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "RAYON_NUM_THREADS"], "1")
METHODS = {
    "wald": dk.wald,
    "lord": dk.lord,
    "ratio": dk.likelihood_ratio,
    "ratio_all_others": dk.likelihood_ratio,
    "rank": lambda data, _, model: dk.select_anchors(data, 4, "rank", model),
    "fit": lambda data, _, model: SimpleNamespace(table=dk.fit_irt(data, model).items),
}


def measure(call):
    """The best time over about two seconds of calls, and the peak of allocated memory in MB."""
    seconds = []
    while sum(seconds) < 2 or len(seconds) < 3:
        start = time.process_time()
        _ = call().table
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return min(seconds), peak


def peer_seconds(peer, data, test, item_type, n_anchors, repeats):
    program, script = PEERS[peer]
    frame = pd.DataFrame(data.answers, columns=data.items).where(data.answers >= 0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        frame.assign(group=data.membership).to_csv(path, index=False)
        command = [Path(os.environ["DIFKIT_PEERS"]) / "bin" / program]
        command += [
            Path(__file__).parent / "peers" / script,
            path,
            test,
            item_type,
            n_anchors,
            repeats,
        ]
        done = subprocess.run(
            list(map(str, command)), env=os.environ | ONE_THREAD, stdout=subprocess.PIPE, check=True
        )
    return float(done.stdout.split()[-1])


def compare(name, samples, test, item_type, n_anchors, repeats):
    """Print the mean time over the samples. `repeats` says how often each peer runs."""
    method = METHODS[test]
    ours, theirs = [], {peer: [] for peer in repeats if "DIFKIT_PEERS" in os.environ}
    for data in samples:
        anchors = "all_others" if test == "ratio_all_others" else data.items[-n_anchors:]
        ours.append(measure(partial(method, data, anchors, item_type)))
        for peer, seconds in theirs.items():
            seconds.append(peer_seconds(peer, data, test, item_type, n_anchors, repeats[peer]))
    seconds, peak = np.mean(ours, axis=0)
    ratios = (
        f"{peer} {np.mean(s):.3g} s ({np.mean(s) / seconds:.1f}x)" for peer, s in theirs.items()
    )
    print(f"{name}: difkit {1000 * seconds:.1f} ms, {peak:.0f} MB", *ratios, sep="; ", flush=True)


def harpole(n_samples, sizes=(500, 500)):
    return [dk.designs.harpole(sizes).sample(seed) for seed in range(1001, 1001 + n_samples)]


def graded():
    rng = np.random.default_rng(1)
    items = dk.Items(rng.uniform(1, 2.5, 20), rng.normal(0, 0.4, (20, 1)) + np.linspace(-1, 1, 4))
    return [dk.Design(sizes=(500, 500), means=(0, -0.3), items=items).sample(1)]


def other_sizes():
    for people, n_items, repeats in (200, 8, 3), (2000, 150, 1), (200_000, 20, 1):
        peers = {"PyPI mirt": repeats} | ({"R mirt": repeats} if n_items < 20 else {})
        data = simulated(people, n_items, 2)
        compare(f"Wald-1, {people:,} x {n_items}", [data], "wald", "2PL", 4, peers)


def alone(name, call):
    seconds, peak = measure(call)
    print(f"{name}: difkit {1000 * seconds:.1f} ms, {peak:.0f} MB", flush=True)


def defaults():
    (data,) = harpole(1)
    alone("Anchor selection + Wald, 2PL named", partial(dk.wald, data, model="2pl"))
    alone("Model choice + anchor selection + Wald", partial(dk.wald, data))
    for method in (dk.wald2, dk.lord, dk.lagrange):
        alone(method.__name__, partial(method, data, data.items[-4:], "2pl"))


def scaling():
    for people in (1000, 10_000, 100_000, 1_000_000):
        (data,) = harpole(1, (people // 2,) * 2)
        alone(f"Wald-1, {people:,} x 20", partial(dk.wald, data, data.items[-4:], "2pl"))
    for total in (17_806, 178_060):
        data = dk.designs.carroll(total=total).sample(1001)
        alone(f"Wald-1, 3PL, {total:,} x 50", partial(dk.wald, data, data.items[-10:], "3pl"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*")
    for option in ("--file", "--group", "--items"):
        parser.add_argument(option)
    args = parser.parse_args()
    both, r_only = {"R mirt": 1, "PyPI mirt": 2}, {"R mirt": 1}
    jobs = {
        "wald": lambda: compare(
            "Wald-1, 1,000 x 20", harpole(5), "wald", "2PL", 4, {"R mirt": 2, "PyPI mirt": 10}
        ),
        "carroll": lambda: compare(
            "Wald-1, Carroll's 3PL", [dk.designs.carroll().sample(1001)], "wald", "3PL", 10, r_only
        ),
        "ratio": lambda: compare("Likelihood ratio, anchored", harpole(1), "ratio", "2PL", 4, both),
        "all_others": lambda: compare(
            "Likelihood ratio, all others", harpole(1), "ratio_all_others", "2PL", 4, both
        ),
        "graded": lambda: compare(
            "Wald-1, graded, 1,000 x 20 x 5", graded(), "wald", "graded", 4, both
        ),
        "lord": lambda: compare("Lord", harpole(5), "lord", "2PL", 4, {"PyPI mirt": 5}),
        "rank": lambda: compare("Anchors by rank", harpole(2), "rank", "2PL", 4, {"PyPI mirt": 2}),
        "fit": lambda: compare("Fit, all equal", harpole(5), "fit", "2PL", 4, {"PyPI mirt": 5}),
        "sizes": other_sizes,
        "defaults": defaults,
        "scaling": scaling,
    }
    if args.file:
        data = dk.read(args.file, args.group, items=args.items)
        jobs["file"] = lambda: compare(
            f"Wald-1, {Path(args.file).name}", [data], "wald", "2PL", 4, r_only
        )
    with threadpool_limits(1):
        for job in args.jobs or jobs:
            jobs[job]()


if __name__ == "__main__":
    main()
