"""Weighted Mantel-Haenszel, bundles, crossing SIBTEST and distractors.

    python -m benchmarks.observed_forms rates [replications]
    python -m benchmarks.observed_forms speed      # beside R mirt; needs Rscript on the path

In each generator the first item has DIF, and the others have none.
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import difkit as dk
from difkit.responses import Choices


def responses(right, group, **more):
    n_items = right.shape[1]
    items = tuple(f"q{j}" for j in range(n_items))
    names = tuple(f"g{g}" for g in range(group.max() + 1))
    return dk.Responses(right.astype(np.int8), items, ((0, 1),) * n_items, group, names, **more)


def survey_sample(rng, groups=2, schools=25, pupils=20, n_items=20, taught=0.5, nested=True):
    """Each school has taught each item more or less well, and able pupils weigh more.

    `schools` is for each group. Unless they are `nested`, the groups mix in every school.
    """
    counts = np.broadcast_to(schools, groups)
    school = np.arange(counts.sum()).repeat(pupils)
    group = np.arange(groups).repeat(counts * pupils)
    group = group if nested else rng.permutation(group)
    theta = (
        rng.normal(0, 0.4, counts.sum())[school] + rng.normal(size=len(school)) - 0.5 * (group > 0)
    )
    logit = 1.2 * theta[:, None] - np.r_[0, rng.uniform(-2, 2, n_items - 1)]
    logit += rng.normal(0, taught, (counts.sum(), n_items))[school]
    logit[group == 1, 0] -= 0.6
    weights = np.exp(0.2 * theta + rng.normal(0, 0.5, len(theta)))
    right = logit + rng.logistic(size=logit.shape) > 0
    return responses(right, group, weights=weights, cluster=school)


def crossing_sample(rng, sizes=(500, 500), n_items=20, impact=0.0):
    """Normal-ogive items. In the second group, the first item's slope is 0.35 of the others'."""
    group = np.arange(len(sizes)).repeat(sizes)
    theta = rng.normal(size=len(group)) + impact * (group > 0)
    slope = np.tile(np.r_[1.1, rng.uniform(0.5, 1.1, n_items - 1)], (len(group), 1))
    slope[group == 1, 0] *= 0.35
    known = slope * (theta[:, None] - np.r_[impact / 2, rng.uniform(-1.3, 1.3, n_items - 1)])
    return responses(known + rng.normal(size=known.shape) > 0, group)


def bundle_sample(rng, sizes=(500, 500), n_items=24, impact=0.0):
    """Each of the first four items is harder by a mere 0.2 for the second group."""
    group = np.arange(len(sizes)).repeat(sizes)
    theta = rng.normal(size=(len(group), 1)) + impact * (group[:, None] > 0)
    difficulty = rng.uniform(-1.3, 1.3, n_items) + 0.2 * np.outer(
        group == 1, np.arange(n_items) < 4
    )
    known = rng.uniform(0.5, 1.1, n_items) * (theta - difficulty)
    return responses(known + rng.normal(size=known.shape) > 0, group)


def nominal_sample(rng, sizes=(500, 500), n_items=20, impact=-0.5, n_options=4, spread=0.7):
    """Whoever does not know picks a wrong option by Bock's nominal model.

    `spread` is the SD of the options' intercepts. The first item's first wrong option is one logit
    more alluring in the second group.
    """
    group = np.arange(len(sizes)).repeat(sizes)
    theta = rng.normal(size=(len(group), 1)) + impact * (group[:, None] > 0)
    known = rng.uniform(0.8, 1.8, n_items) * (theta - np.r_[0, rng.uniform(-1.3, 1.3, n_items - 1)])
    right = known + rng.logistic(size=known.shape) > 0
    shape = (n_items, n_options - 1)
    appeal = theta[..., None] * rng.normal(0, 0.4, shape) + rng.normal(0, spread, shape)
    appeal[group == 1, 0, 0] += 1
    picked = np.where(right, 0, 1 + (appeal + rng.gumbel(size=appeal.shape)).argmax(axis=2))
    options = (tuple("ABCDEFGH"[:n_options]),) * n_items
    return responses(right, group, choices=Choices(picked, options, ((0,),) * n_items))


def without_clusters(data):
    return dk.mantel_haenszel(replace(data, cluster=None))


def bundles(data):
    """Bundles of four items, matched on the last twelve."""
    named = {k: data.items[4 * k : 4 * k + 4] for k in range(3)}
    return dk.sibtest(data, data.items[12:], bundle=named)


MH, CROSSING = dk.mantel_haenszel, partial(dk.sibtest, crossing=True)
CASES = {
    "weighted MH: 25:25 schools of 20": (MH, survey_sample, {}),
    "... groups mixed in 50 schools": (MH, survey_sample, {"nested": False}),
    "... 6:6 schools": (MH, survey_sample, {"schools": 6}),
    "... 45:5 schools": (MH, survey_sample, {"schools": (45, 5)}),
    "... four groups of 15 schools": (MH, survey_sample, {"groups": 4, "schools": 15}),
    "... weights alone, 500:500": (without_clusters, survey_sample, {"taught": 0}),
    "... weights alone, 500:40": (
        without_clusters,
        survey_sample,
        {"taught": 0, "schools": (25, 2)},
    ),
    "crossing SIBTEST: 500:500": (CROSSING, crossing_sample, {}),
    "... impact -0.8": (CROSSING, crossing_sample, {"impact": -0.8}),
    "... impact -0.8, 2,000:2,000": (
        CROSSING,
        crossing_sample,
        {"impact": -0.8, "sizes": (2000, 2000)},
    ),
    "... 200:200": (CROSSING, crossing_sample, {"sizes": (200, 200)}),
    "... three groups of 500": (CROSSING, crossing_sample, {"sizes": (500,) * 3}),
    "bundles of four: 500:500": (bundles, bundle_sample, {}),
    "... with impact -0.8": (bundles, bundle_sample, {"impact": -0.8}),
    "distractors: 500:500, impact -0.5": (dk.distractors, nominal_sample, {}),
    "... 3,000:3,000, impact -0.8": (
        dk.distractors,
        nominal_sample,
        {"sizes": (3000, 3000), "impact": -0.8},
    ),
    "... 900:100, six options, some rare": (
        dk.distractors,
        nominal_sample,
        {"sizes": (900, 100), "n_options": 6, "spread": 1.5},
    ),
    "... eight items, impact -0.8": (
        dk.distractors,
        nominal_sample,
        {"n_items": 8, "impact": -0.8},
    ),
    "... six groups of 150": (dk.distractors, nominal_sample, {"sizes": (150,) * 6}),
}


def rates(replications=200):
    print("| design | Type I error | power | untested |\n| --- | --- | --- | --- |")
    for name, (method, sample, options) in CASES.items():
        draws = (sample(np.random.default_rng([1, k]), **options) for k in range(int(replications)))
        p = np.array([method(data).omnibus.p for data in draws])
        clean = p[:, 1:][~np.isnan(p[:, 1:])]
        shares = np.mean(clean < 0.05), np.mean(p[:, 0] < 0.05), np.isnan(p).mean()
        print(f"| {name} | " + " | ".join(f"{share:.3f}" for share in shares) + " |", flush=True)


MIRT = """
suppressMessages(library(mirt))
picked <- as.matrix(read.csv(commandArgs(TRUE)[1]))
group <- factor(picked[, 1]); picked <- picked[, -1]; y <- (picked == 0) * 1
cpu <- function(job) cat(system.time(job)[["user.self"]], "\\n")
invisible(SIBTEST(y, group, 1))
cpu(for (j in 1:20) SIBTEST(y, group, j))
cpu(for (k in 0:4) SIBTEST(y, group, 4 * k + 1:4))
# One nested-logit fit with every item equal: the first of the many that mirt's DIF() needs.
cpu(multipleGroup(picked, 1, group, itemtype = "2PLNRM", key = rep(0, 20), verbose = FALSE,
                  invariance = c(colnames(picked), "free_means", "free_var")))
"""


def speed():
    data = nominal_sample(np.random.default_rng(1))
    five = {k: data.items[4 * k : 4 * k + 4] for k in range(5)}
    jobs = {
        "crossing SIBTEST, 20 items": partial(CROSSING, data),
        "five bundles": partial(dk.sibtest, data, bundle=five),
        "distractors (mirt: one nested-logit fit)": partial(dk.distractors, data),
    }
    with tempfile.TemporaryDirectory() as folder:
        table, script = Path(folder, "picked.csv"), Path(folder, "time.R")
        pd.DataFrame(np.column_stack([data.membership, data.choices.picked])).to_csv(
            table, index=False
        )
        script.write_text(MIRT, encoding="utf-8")
        theirs = subprocess.check_output(["Rscript", script, table], text=True).split()
    print("| job, 1,000 people | difkit, ms | R mirt, ms | ratio |\n| --- | --- | --- | --- |")
    for (name, job), seconds in zip(jobs.items(), map(float, theirs), strict=True):
        job()
        start = time.process_time()
        for _ in range(20):
            _ = job().table
        ours = (time.process_time() - start) / 20
        print(f"| {name} | {1000 * ours:.1f} | {1000 * seconds:,.0f} | {seconds / ours:,.0f} |")


if __name__ == "__main__":
    {"rates": rates, "speed": speed}[sys.argv[1]](*sys.argv[2:])
