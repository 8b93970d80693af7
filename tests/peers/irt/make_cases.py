"""Write the simulated data sets on which mirt.R freezes R mirt's results."""

from pathlib import Path

import numpy as np
import pandas as pd

import difkit as dk
from difkit.simulation import Items

HERE = Path(__file__).parent
rng = np.random.default_rng(2015)


def design(n_items, sizes, steps=1, guessing=0.0):
    """The first item is harder, and the second flatter, for the last group."""
    slope = np.tile(rng.uniform(0.9, 2.2, n_items), (len(sizes), 1))
    spread = np.linspace(-1, 1, steps) if steps > 1 else np.zeros(1)
    difficulty = np.tile(rng.normal(0, 0.6, (n_items, 1)) + spread, (len(sizes), 1, 1))
    difficulty[-1, 0] += 0.5
    slope[-1, 1] -= 0.5
    means, sds = (0, -0.5, 0.4, -0.2)[: len(sizes)], (1, 1.4, 0.8, 1.1)[: len(sizes)]
    return dk.Design(sizes=sizes, means=means, sds=sds, items=Items(slope, difficulty, guessing))


def table(design):
    data = design.sample(seed=1)
    frame = pd.DataFrame(data.answers, columns=data.items).astype("Int8")
    return frame.assign(group=np.array(list("abcd"))[data.membership])


cases = {
    "binary": table(design(10, (400, 300))),
    "guessing": table(design(10, (900, 700), guessing=0.2)),
    "graded": table(design(8, (300, 300), steps=3)),
    "missing": table(design(10, (400, 300))),
    "four_groups": table(design(8, (300, 200, 200, 250))),
    "mixed": table(design(8, (350, 300, 300), steps=2)),
    "weighted": table(design(8, (300, 300))),
}
answers = cases["missing"].iloc[:, :-1]
cases["missing"].iloc[:, :-1] = answers.mask(rng.random(answers.shape) < 0.25)
cases["mixed"].iloc[:, 1:8:2] = cases["mixed"].iloc[:, 1:8:2].clip(upper=1)
weights = rng.integers(1, 6, 600)
cases["weighted"]["weight"] = weights
for name, frame in cases.items():
    frame.to_csv(HERE / f"{name}.csv", index=False)
