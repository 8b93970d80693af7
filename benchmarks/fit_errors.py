"""False alarms and power of the checks of fit: python benchmarks/fit_errors.py [replications].

The answers are drawn here, by cutting a noisy copy of the trait, and not by difkit's own curves.
"""

import sys
from typing import Any

import numpy as np
import pandas as pd

import difkit as dk

CONDITIONS: dict[str, dict[str, Any]] = {
    "2PL": {},
    "graded": {"n_items": 10, "steps": 4, "model": "graded"},
    "15% missing": {"missing": 0.15},
    "weights that go with the trait": {"weighted": True},
    "50 schools with item effects": {"schools": 50},
    "item 1 not monotone": {"fault": "curve"},
    "items 1 and 2 dependent": {"fault": "pair"},
    "Rasch": {"model": "rasch"},
    "GPCM": {"n_items": 10, "steps": 3, "model": "gpcm"},
    "3PL": {"model": "3pl"},
    "booklets, one for the weak": {"n_items": 48, "booklets": True, "n": 2000},
}


def sample(
    rng: np.random.Generator,
    model: str = "2pl",
    n: int = 1000,
    n_items: int = 15,
    steps: int = 1,
    missing: float = 0.0,
    weighted: bool = False,
    schools: int = 0,
    booklets: bool = False,
    fault: str = "",
) -> dk.Responses:
    """Two groups of equal size, whose means are 0.5 apart, without DIF."""
    group, theta = np.arange(n) % 2, rng.normal(size=n)
    people, roles = {"group": group}, {}
    if weighted:  # those above the mean are sampled three times as often
        theta = np.abs(theta) * np.where(rng.random(n) < 0.75, 1, -1)
        people["weight"], roles["weights"] = np.where(theta > 0, 1, 3), "weight"
    shift = np.zeros((n, n_items))
    if schools:
        school = rng.integers(schools, size=n)
        theta = 0.6 * rng.normal(size=schools)[school] + 0.8 * theta
        shift = 0.4 * rng.normal(size=(schools, n_items))[school]
        people["school"], roles["cluster"] = school, "school"
    theta -= 0.5 * group
    booklet = rng.integers(4, size=n)
    if booklets:
        booklet[:120], theta[:120] = 4, theta[:120] - 1.2

    slopes = np.ones(n_items) if model == "rasch" else rng.uniform(0.9, 1.9, n_items)
    signal = slopes * (theta[:, None] - rng.uniform(-1, 1, n_items)) + shift
    if fault == "curve":
        signal[:, 0] = theta + 0.5 * theta**2 - 0.5
    if fault == "pair":
        signal[:, :2] += 2 * rng.normal(size=(n, 1))
    cuts = np.arange(steps) - (steps - 1) / 2
    if model == "gpcm":  # the category with the highest noisy utility
        utility = np.cumsum(signal[..., None] - np.r_[0, cuts], axis=2)
        answers = (utility + rng.gumbel(size=utility.shape)).argmax(axis=2).astype(float)
    else:
        answers = np.digitize(signal + rng.logistic(size=signal.shape), cuts).astype(float)
    if model == "3pl":
        answers[rng.random(answers.shape) < 0.25] = 1

    answers[rng.random(answers.shape) < missing] = np.nan
    if booklets:  # four blocks, of which a booklet has two; the fifth has three items of each
        block = np.arange(n_items) % 4
        forms = np.array([*[(block - b) % 4 < 2 for b in range(4)], np.arange(n_items) < 12])
        answers[~forms[booklet]] = np.nan
    frame = pd.DataFrame(answers).add_prefix("q").assign(**people)
    return dk.read(frame, group="group", items="q*", **roles)


def rates(settings: dict[str, Any], replications: int) -> pd.Series:
    rng, found = np.random.default_rng(1), []
    for _ in range(replications):
        fit = dk.fit_irt(sample(rng, **settings), settings.get("model", "2pl"))
        items, pairs = fit.item_fit()["p"] < 0.05, fit.local_dependence()["flagged"]
        found.append(
            {
                "M2": fit.model_fit()["p"] < 0.05,
                "S-X2, item 1": items.iloc[0],
                "S-X2, items 3 on": items.iloc[2:].mean(),
                "Q3, first pair": pairs.iloc[0],
                "Q3, any other": pairs.iloc[1:].any(),
            }
        )
    return pd.DataFrame(found).mean()


if __name__ == "__main__":
    for name, settings in CONDITIONS.items():
        usual = 40 if settings.get("booklets") else 200  # booklets take ten times as long
        shares = rates(settings, int(sys.argv[1]) if len(sys.argv) > 1 else usual)
        print(f"{name:32}", *(f"{k}: {v:.3f}" for k, v in shares.items()), sep="   ", flush=True)
