"""RMSD, alignment and the invariance models: their speed beside R, and their error rates.

python -m benchmarks.many_groups speed [JOB ...] [--file CSV --group COLUMN --items PATTERN]
python -m benchmarks.many_groups rates [REPLICATIONS]    the tables of docs/many-groups.md

`speed` runs the peers if DIFKIT_PEERS names the environment of peers.yml. Times are CPU seconds on
one thread.
"""

import argparse
import os
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import ndtr
from threadpoolctl import threadpool_limits

import difkit as dk
from benchmarks.speed import ONE_THREAD

JOBS = {
    "rmsd": lambda data: dk.rmsd(data, "2pl").rmsd,
    "alignment": lambda data: dk.alignment(data, "2pl").groups,
    "invariance": lambda data: dk.invariance(data, "2pl").likelihood_ratios,
}
DESIGNS = {
    "2 x 500": {"groups": 2, "people": 500},
    "8 x 100": {"groups": 8, "people": 100},
    "8 x 500": {"groups": 8, "people": 500},
    "4 x 500, ordered": {"groups": 4, "people": 500, "steps": 3},
    "4 x 800, survey": {"groups": 4, "people": 800, "survey": True},
}
N_ITEMS, SCHOOL_SIZE = 12, 20
ALPHA = 0.05


def draw(seed, groups, people, dif=0.0, steps=1, survey=False):
    """Normal-ogive answers, which no model of difkit fits exactly, and the groups' true means.

    Item 1 is harder by `dif` in the first group, and item 2 in the last. A survey has weights,
    booklets with two thirds of the items, and schools that differ in ability and item by item.
    """
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(groups), people)
    means, sds = np.linspace(0, 0.8, groups), np.linspace(1, 1.2, groups)
    z, shift = rng.standard_normal(len(group)), np.zeros((len(group), N_ITEMS))
    school = np.arange(len(group)) // SCHOOL_SIZE
    if survey:
        z = np.sqrt(0.7) * z + np.sqrt(0.3) * rng.standard_normal(school[-1] + 1)[school]
        shift += rng.normal(0, 0.25, (school[-1] + 1, N_ITEMS))[school]
    shift[group == 0, 0] += dif
    shift[group == groups - 1, 1] += dif
    theta = means[group] + sds[group] * z
    difficulty = np.resize([0.2, 0.6, -0.6, 1.2, -0.2, 0.9], N_ITEMS) + shift
    slope = np.resize([0.8, 0.7, 0.5, 1.0, 0.6], N_ITEMS)
    cuts = 0.8 * (np.arange(steps) - (steps - 1) / 2)
    at_least = ndtr((slope * (theta[:, None] - difficulty))[..., None] - cuts)
    answers = (rng.random((*shift.shape, 1)) < at_least).sum(axis=2).astype(float)
    about, roles = {"group": [f"g{g:02}" for g in group]}, {}
    if survey:
        answers[np.arange(N_ITEMS) // 4 == rng.integers(3, size=(len(group), 1))] = np.nan
        about |= {"weight": rng.lognormal(group, 0.4), "school": school}
        roles = {"weights": "weight", "cluster": "school"}
    frame = pd.DataFrame(answers, columns=[f"item{j + 1:02}" for j in range(N_ITEMS)])
    return dk.read(frame.assign(**about), group="group", reference="g00", **roles), means


def outcomes(data, means):
    """What one data set adds to each rate. Items 1 and 2 are the ones that may have DIF."""
    results = {
        "RMSD": dk.rmsd(data, "2pl"),
        "alignment": dk.alignment(data, "2pl"),
        "partial": dk.invariance(data, "2pl"),
    }
    found = {}
    for name, result in results.items():
        flagged = np.isin(data.items, result.flagged)
        error = (result.groups["mean"] - means).abs() / result.groups["mean_se"]
        found[f"{name}: any flag"] = flagged.any()
        found[f"{name}: items 1-2 flagged"] = flagged[:2].mean()
        found[f"{name}: others flagged"] = flagged[2:].mean()
        found[f"{name}: mean covered"] = (error.dropna() < 1.96).mean()
    found["alignment: raw p below .05"] = (results["alignment"].table["p"][2:] < ALPHA).mean()
    for name in ("metric", "scalar"):
        found[f"{name} rejected"] = results["partial"].likelihood_ratios["p"][name] < ALPHA
    return found


def rates(replications, only):
    for name in only or DESIGNS:
        rows = defaultdict(list)
        # Power needs less precision than a rate of false alarms.
        for dif, n in [(0.0, replications), (0.8, max(replications // 4, 1))]:
            for seed in range(n):
                rows[f"DIF {dif} ({n})"].append(outcomes(*draw(seed, dif=dif, **DESIGNS[name])))
        table = pd.DataFrame({label: pd.DataFrame(found).mean() for label, found in rows.items()})
        print(name, table.round(3), sep="\n", flush=True)


def peer_seconds(data, job):
    frame = pd.DataFrame(data.answers, columns=data.items).where(data.answers >= 0)
    frame["group"] = data.membership + 1
    if data.weights is not None:
        frame["weight"] = data.weights / data.weights.mean()
    with TemporaryDirectory() as folder:
        frame.to_csv(file := Path(folder, "data.csv"), index=False)
        rscript = Path(os.environ["DIFKIT_PEERS"], "bin", "Rscript")
        command = [rscript, Path(__file__).parent / "peers/many_groups.R", file, job]
        return float(subprocess.check_output(command, env=os.environ | ONE_THREAD).split()[-1])


def speed(data, jobs):
    for job in jobs or JOBS:
        seconds = []
        for _ in range(3):
            start = time.process_time()
            JOBS[job](data)
            seconds.append(time.process_time() - start)
        line = f"{job}: difkit {min(seconds):.3f} s"
        if "DIFKIT_PEERS" in os.environ:
            theirs = peer_seconds(data, job)
            line += f", R {theirs:.1f} s, {theirs / min(seconds):.0f} times as fast (target 20)"
        print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    timing, counting = commands.add_parser("speed"), commands.add_parser("rates")
    timing.add_argument("jobs", nargs="*", choices=list(JOBS))
    for option in ("file", "group", "items", "weights"):
        timing.add_argument(f"--{option}")
    counting.add_argument("replications", type=int, nargs="?", default=200)
    counting.add_argument("--only", nargs="+", choices=list(DESIGNS))
    given = parser.parse_args()
    with threadpool_limits(1):
        if given.command == "rates":
            rates(given.replications, given.only)
        elif given.file:
            data = dk.read(given.file, given.group, items=given.items, weights=given.weights)
            speed(data, given.jobs)
        else:
            speed(draw(1, groups=6, people=500, dif=0.8)[0], given.jobs)


if __name__ == "__main__":
    main()
