"""Seeded awkward data sets through every method.

    python -m benchmarks.awkward [data sets] [first seed] [--stan] [--only METHOD ...]

Each call must give a valid result, NaN with a reason, or one of difkit's own errors. Anything else,
a warning, or more than `PATIENCE` seconds is printed as a fault, with its seed.
"""

import argparse
import time
import traceback
import warnings
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

import difkit as dk
from difkit.anchors import STRATEGIES

PATIENCE = 20
TROUBLES = (
    *("tiny group", "constant item", "constant in a group", "copied item", "negative slope"),
    *("missing", "unseen item", "thin category", "huge impact", "narrow group", "steep", "noise"),
)


def awkward(seed, binary=False):
    """A table with one to three kinds of trouble, and their names."""
    rng = np.random.default_rng(seed)
    troubles = set(rng.choice(TROUBLES, rng.integers(1, 4), replace=False).tolist())
    sizes = rng.integers(30, 250, rng.choice([2, 2, 3]))
    if "tiny group" in troubles:
        sizes[-1] = rng.integers(2, 13)
    group, n_items = np.repeat(np.arange(len(sizes)), sizes), rng.integers(4, 12)
    last = group == group.max()
    theta = rng.normal(size=len(group)) * np.where(last & ("narrow group" in troubles), 0.1, 1)
    theta += last * rng.choice([-1, 1]) * (4 if "huge impact" in troubles else 0.4)
    slope = rng.uniform(0.8, 2, n_items) * (5 if "steep" in troubles else 1)
    slope *= np.where(rng.random(n_items) < 0.3, -1, 1) if "negative slope" in troubles else 1
    slope *= 0 if "noise" in troubles and rng.random() < 0.5 else 1
    thin = "thin category" in troubles and not binary
    steps = [0, 0.05, 4] if thin else [-1, 0, 1] if rng.random() < 0.15 and not binary else [0]
    logit, luck = (
        slope * (theta[:, None] - rng.normal(size=n_items)),
        rng.random((len(group), n_items)),
    )
    answers = sum(luck < expit(logit - step) for step in steps).astype(float)
    pick = partial(rng.integers, n_items)
    if "constant item" in troubles:
        answers[:, pick()] = 1
    if "constant in a group" in troubles:
        answers[last, pick()] = 0
    if "copied item" in troubles:
        spared = rng.integers(4)  # an exact copy is refused, so most differ for a few people
        answers[spared:, 0] = answers[spared:, 1]
    if "unseen item" in troubles:
        answers[last, pick()] = np.nan
    if "missing" in troubles:
        answers[rng.random(answers.shape) < rng.uniform(0.3, 0.7)] = np.nan
    table = pd.DataFrame(answers).add_prefix("q")
    return table.assign(group=group, age=rng.normal(40, 10, len(group)).round()), sorted(troubles)


def methods(seed):
    """Every method, with options that change from seed to seed."""

    def one_of(*choices):
        return choices[seed % len(choices)]

    def last_three(method, **options):
        return lambda data: method(data, data.items[-3:], **options)

    model = one_of("2pl", "rasch", "3pl", "1pl", "2pl")
    se = one_of("sem", "cross_product", "sandwich", "expected")
    usual = one_of(None, "2pl", "2pl", "rasch")
    with_age = seed % 10 == 0
    causes = ["group", "age"] if with_age else ["group"]
    plain = ("detect", "fit_irt", "wald", "wald2", "lord", "likelihood_ratio", "lagrange", "mimic")
    observed = ("mantel_haenszel", "logistic", "sibtest")
    many_groups = ("rmsd", "alignment", "invariance")
    return {
        **{name: partial(getattr(dk, name), model=usual) for name in plain},
        **{
            name: partial(getattr(dk, name), purify=one_of(False, False, True)) for name in observed
        },
        **{name: partial(getattr(dk, name), model=usual) for name in many_groups},
        "wald, options": last_three(dk.wald, model=model, se=se),
        "laplace": last_three(dk.bayesian_mimic, model="2pl", engine="laplace"),
        "select_anchors": partial(dk.select_anchors, strategy=one_of(*STRATEGIES), model=usual),
        "check_anchors": last_three(dk.check_anchors, model=usual),
        "rasch_tree": partial(dk.rasch_tree, min_size=20),
        "mixture": partial(dk.mixture, model=one_of("rasch", "rasch", "2pl"), starts=2),
        "mixed_model": partial(dk.mixed_model, engine="laplace", items=one_of("random", "fixed")),
        # A continuous covariate gives each person their own curves, which is many times slower.
        "lasso": partial(dk.lasso, model=one_of("rasch", "2pl"), covariates=causes, steps=5),
    } | ({"mimic, covariate": last_three(dk.mimic, covariates="age")} if with_age else {})


def stan_methods(seed):
    """Every other seed gets short runs, which are the harder test of what a failed fit reports."""
    engine = "pathfinder" if seed % 3 == 0 else "nuts"
    run = {"progress": False} | ({"draws": 400, "retries": 0} if seed % 2 else {})
    return {
        "bayesian_mimic": partial(dk.bayesian_mimic, model="2pl", engine=engine, **run),
        "item_mixture": partial(dk.item_mixture, model="rasch", **run),
        "mixed_model": partial(dk.mixed_model, **run),
    }


def validate(result, contrasts):
    """Returns whether any test is missing. Showing a result must work too."""
    assert repr(result)
    if not isinstance(result, dk.DIFResult):
        return False
    for table in [result.table, result.contrasts] if contrasts else [result.table]:
        missing = table["p"].isna()
        assert table["p"].dropna().between(0, 1).all(), "a p-value is not a probability"
        assert (table["note"][missing] != "").all(), "a missing test has no reason"
        assert table["flagged"].isna().equals(missing), "an untested item reads as tested"
        assert not np.isinf(table["statistic"]).any(), "a statistic is infinite"
        assert (table["statistic"][table["df"] > 0].dropna() >= 0).all(), "a negative chi-square"
    return bool(result.untested)


def outcome(call, contrasts=True):
    """Which of the three allowed outcomes is it? A fault is raised."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        try:
            return "NaN with a reason" if validate(call(), contrasts) else "result"
        except ValueError as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            ours = Path(dk.__file__).parent in Path(place.filename).parents
            if ours and place.line.startswith("raise"):
                return "clear error"
            raise


def calls(seed, stan=False):
    """Each method's name, and its call on this seed's data."""
    table, _ = awkward(seed, binary=stan)
    read = partial(dk.read, table, group="group", covariates="age")
    if outcome(read) == "clear error":
        return {"read": read}
    chosen = stan_methods(seed) if stan else methods(seed)
    return {name: partial(method, read()) for name, method in chosen.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("n", type=int, nargs="?", default=2000)
    parser.add_argument("first", type=int, nargs="?", default=0)
    parser.add_argument("--stan", action="store_true")
    parser.add_argument("--only", nargs="+")
    options, counts, times = parser.parse_args(), Counter(), []
    for seed in range(options.first, options.first + options.n):
        for name, call in calls(seed, options.stan).items():
            if options.only and name not in options.only:
                continue
            start = time.process_time()
            try:
                # These two fit many more models for their contrasts, so a fifth of seeds ask.
                found = outcome(call, name not in ("likelihood_ratio", "lagrange") or seed % 5 == 0)
                assert time.process_time() - start < PATIENCE, "too slow"
            except Exception as error:
                place, found = traceback.extract_tb(error.__traceback__)[-1], "FAULT"
                where = f"{Path(place.filename).name}:{place.lineno}"
                print(seed, name, awkward(seed)[1], where, repr(error)[:150], flush=True)
            counts[name, found] += 1
            times.append((name, time.process_time() - start))
    seconds = pd.DataFrame(times).groupby(0)[1].agg(["mean", "max"]).add_suffix(" s").round(2)
    print(pd.Series(counts).unstack(fill_value=0).join(seconds).to_string())


if __name__ == "__main__":
    main()
