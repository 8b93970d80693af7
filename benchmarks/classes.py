"""Latent classes: speed beside both mirts, and the error rates of docs/classes.md.

    python -m benchmarks.classes speed [STARTS]
    python -m benchmarks.classes people [REPLICATIONS]
    python -m benchmarks.classes items [REPLICATIONS]

`speed` needs DIFKIT_PEERS to name the environment of peers.yml. Both sides fit two classes from the
same number of random starts, in CPU seconds on one core. difkit's time also covers the one-class
fit, the anchors, the standard errors and the tests. PyPI mirt has one fixed start, and its
tolerance is tightened, because by default it stops far below the maximum.
"""

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import difkit as dk
from benchmarks.speed import ONE_THREAD
from difkit.simulation import Counts
from difkit.simulation.hidden_classes import hidden_classes
from difkit.simulation.outcomes import score_result

PEERS = {"R mirt": ("Rscript", "r_mixture.R"), "PyPI mirt": ("python", "pypi_mixture.py")}


def run_peer(peer, data, item_type, starts):
    program, script = PEERS[peer]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "data.csv"
        data.to_frame()[list(data.items)].to_csv(path, index=False)
        script = Path(__file__).parent / "peers" / script
        command = [Path(os.environ["DIFKIT_PEERS"]) / "bin" / program, script, path, item_type]
        said = subprocess.check_output([*command, str(starts)], env=os.environ | ONE_THREAD)
    return map(float, said.split()[-2:])


def speed(starts=10):
    simulated = hidden_classes().sample(seed=1)
    jobs = {
        "1,000 x 16, Rasch": (simulated, "Rasch"),
        "1,000 x 16, 2PL": (simulated, "2PL"),
        "verbal aggression, Rasch": (dk.datasets.verbal_aggression(), "Rasch"),
    }
    dk.mixture(simulated, model="rasch", classes=2, starts=1)  # imports are timed on neither side
    for name, (data, item_type) in jobs.items():
        begun = time.process_time()
        result = dk.mixture(data, model=item_type, classes=2, starts=starts)
        _ = result.table
        ours = time.process_time() - begun
        print(f"{name}: difkit {ours:.2f} s, {result.loglik:.3f}", flush=True)
        for peer in PEERS:
            theirs, loglik = run_peer(peer, data, item_type, starts)
            print(f"    {peer} {theirs:.2f} s ({theirs / ours:.1f}x), {loglik:.3f}", flush=True)


def report(name, design, method, replications, alphas=(0.05,), anchors="select"):
    """Raw p, as in `dk.simulate`, but with each fit judged at several levels."""

    def counted(data, anchors=None, model=None):
        result = method(data, anchors, model)
        counts = Counts(no_tests=(np.isnan(result.omnibus.p).all(), 1))
        for alpha in alphas:
            scored = score_result(result, design, design.truth(0), alpha)
            counts |= {f"{key} at {alpha}": scored[key] for key in ("type_1_error", "power")}
        return counts

    study = dk.simulate(design, {name: counted}, replications, 1, anchors=anchors, progress=False)
    print(study.summary.dropna().round(3).to_string(index=False, header=False), flush=True)


def people(replications=60):
    """Where there are classes, two are asked for, which saves the slow search for a third."""
    free, two = partial(dk.mixture, starts=2), partial(dk.mixture, classes=2, starts=2)
    no_dif = dk.designs.harpole(dif_size=0)
    report("gap 2", hidden_classes(), two, replications)
    report("no classes, Rasch", hidden_classes(dif_size=0), free, replications // 2)
    report("no classes, 2PL", no_dif, free, replications // 3)
    report("gap 2, named anchors", hidden_classes(), two, replications, anchors="design")
    report("gap 2, 2PL", replace(hidden_classes(), model="2pl"), two, replications // 2)
    report("gap 1.5", hidden_classes(dif_size=1.5), two, replications // 2)
    report("gap 1", hidden_classes(dif_size=1), two, replications // 3)


def items(replications=16):
    fit = partial(dk.item_mixture, progress=False)
    equal = dk.Items(np.full(16, 1.5), np.linspace(-1.5, 1.5, 16))
    clean = dk.Design(sizes=(500, 500), items=equal, means=(0, -0.5), model="rasch")
    harder = clean.with_dif(clean.item_names[2::4], difficulty=0.5)
    for name, design, n in [
        ("Rasch, no DIF", clean, replications),
        ("Rasch, 4 of 16 harder by 0.5", harder, replications),
        ("2PL, Harpole's DIF of 0.5", dk.designs.harpole(dif_size=0.5), replications // 3),
        ("2PL, no DIF", dk.designs.harpole(dif_size=0), replications // 4),
    ]:
        report(name, design, fit, n, alphas=(0.05, 0.5))


if __name__ == "__main__":
    jobs = {"speed": speed, "people": people, "items": items}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("size", type=int, nargs="*")
    options = parser.parse_args()
    with threadpool_limits(1):
        jobs[options.job](*options.size)
