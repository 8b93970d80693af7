"""The mixed models: their times beside lme4's, and their error rates.

    python benchmarks/mixed_models.py speed [CASE ...]
    python benchmarks/mixed_models.py errors [ROW ...] [--replications 200] [--engine laplace]

Times are CPU seconds, with both chains added up. lme4 runs if DIFKIT_PEERS names the environment of
peers.yml. It gives point estimates, and its time leaves out starting R and any intervals.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import difkit as dk
from difkit.bayes.compile import executable
from difkit.simulation.countries import many_countries, wordy

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))
from tests.peers.mixed.cases import CASES  # noqa: E402

ITEMS = 12
TWO, MANY = {"countries": 2, "people": 500}, {"countries": 12, "people": 100}
SOME = [0.5, 0, 0] * 4
FIXED = {"items": "fixed", "anchors": ["item05", "item06", "item08", "item09"]}
BY_ITEM = {"items": "fixed", "groups": "random"}
WORDY = {"properties": {"wordy": wordy(ITEMS)}}
# Each row: the design's arguments, and the method's.
ROWS = {
    "fixed_fixed/none": (TWO | {"dif_sd": 0}, FIXED),
    "fixed_fixed/some": (TWO | {"dif_sd": SOME}, FIXED),
    "random_fixed/none": (TWO | {"dif_sd": 0}, WORDY),
    "random_fixed/some": (TWO | {"dif_sd": SOME}, {}),
    "random_fixed/all": (TWO | {"dif_sd": 0.3}, WORDY),
    "fixed_random/none": (MANY | {"dif_sd": 0}, BY_ITEM),
    "fixed_random/some": (MANY | {"dif_sd": SOME}, BY_ITEM),
    "random_random/none": (MANY | {"dif_sd": 0}, {"groups": "random"}),
    "random_random/all": (MANY | {"dif_sd": 0.3, "wordy_sd": 0.4}, {"groups": "random"} | WORDY),
}


def cpu_seconds(call):
    before = sum(os.times()[:4])  # with child processes
    result = call()
    return sum(os.times()[:4]) - before, result


def run_lme4(names):
    if "DIFKIT_PEERS" not in os.environ:
        return {}
    rscript = Path(os.environ["DIFKIT_PEERS"], "bin/Rscript")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "lme4.json")
        subprocess.run([rscript, "tests/peers/mixed/lme4.R", output, *names], cwd=ROOT, check=True)
        return json.loads(output.read_text())


def speed(names):
    executable("mixed_model")
    peer, rows = run_lme4(names), {}
    CASES[names[0]](draws=10, warmup=10, retries=0, progress=False)  # pays for the imports
    for name in names:
        quick, _ = cpu_seconds(lambda fit=CASES[name]: [fit(engine="laplace") for _ in range(10)])
        exact, result = cpu_seconds(lambda fit=CASES[name]: fit(progress=False))
        rows[name] = {
            "lme4": peer.get(name, {}).get("seconds", np.nan),
            "laplace": quick / 10,
            "nuts": exact,
            "bulk ESS": round(result.diagnostics.ess_bulk),
            "attempts": result.diagnostics.attempts,
        }
    return pd.DataFrame(rows).T.round(3)


def one_replication(world, options, engine, seed):
    """Each outcome, as the values that it averages."""
    design = many_countries(n_items=ITEMS, **world)
    result = dk.mixed_model(design.sample(seed), engine=engine, progress=False, **options)
    if result.fit.failure:
        return {"failed": [1]}
    shift = np.linspace(-1.5, 1.5, ITEMS) - design.truth(seed).difficulty[..., 0]
    # A property's average effect is common to all items, so it is no DIF.
    plain = many_countries(n_items=ITEMS, **world | {"wordy_sd": 0}).truth(seed)
    shift += (design.truth(seed).difficulty - plain.difficulty).mean(axis=1)
    true_sd = np.broadcast_to(world["dif_sd"], ITEMS)
    if world["countries"] == 2:  # against a reference group whose difficulties moved too
        shift, true_sd = shift[1:] - shift[0], true_sd * np.sqrt(2)
    else:
        shift -= shift.mean(axis=0)
    p, dif = result.omnibus.p, result.summary
    tested = ~np.isnan(p)
    outcomes = {
        "failed": [0],
        "false flags": p[tested & (true_sd == 0)] < 0.05,
        "power": p[tested & (true_sd > 0)] < 0.05,
        "DIF covered": ((dif.low <= shift.T) & (dif.high >= shift.T))[tested].ravel(),
    }
    if result.fit.model.random_dif:
        sd = result.spread.query("source == 'DIF'")
        true_sd = true_sd if len(sd) > 1 else np.sqrt([np.mean(true_sd**2)])
        judged = true_sd == true_sd.max()
        outcomes |= {"true SD": true_sd[judged], "its estimate": sd["mean"][judged]}
        if true_sd.any():
            outcomes["SD covered"] = ((sd["low"] <= true_sd) & (true_sd <= sd["high"]))[judged]
    if "properties" in options and not world.get("wordy_sd"):
        outcomes["false property"] = result.property_effects["p"] < 0.05
    return outcomes


def errors(names, replications, engine):
    rows = {}
    for name in names:
        pooled = defaultdict(list)
        for number in range(replications):
            for outcome, values in one_replication(*ROWS[name], engine, (1, number)).items():
                pooled[outcome].extend(values)
        rows[name] = {outcome: np.mean(values) for outcome, values in pooled.items() if values}
    return pd.DataFrame(rows).T.round(3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["speed", "errors"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--replications", type=int, default=200)
    parser.add_argument("--engine", choices=["laplace", "nuts"], default="laplace")
    asked = parser.parse_args()
    with threadpool_limits(1):
        if asked.job == "speed":
            table = speed(asked.names or list(CASES))
        else:
            table = errors(asked.names or list(ROWS), asked.replications, asked.engine)
    print(table.to_string(na_rep=""))
