"""Writes the data sets on which mirt.R and jags.py run. Run in this folder."""

import numpy as np

import difkit as dk
from difkit.simulation.hidden_classes import hidden_classes

difficulty = np.tile(np.linspace(-1, 1, 10), (2, 1))
difficulty[1, :6] += [2, -2, 2, -2, 2, -2]
slope = np.tile(np.resize([1.0, 1.4, 1.8], 10), (2, 1))
cases = {
    "rasch": hidden_classes(total=600).sample(seed=1),
    "2pl": dk.Design(sizes=(500, 300), items=dk.Items(slope, difficulty)).sample(seed=1),
}
cases["2pl"].answers[np.random.default_rng(1).random((800, 10)) < 0.03] = -1
six = dk.Design(sizes=(100, 100), items=dk.Items(np.full(6, 1.5), np.linspace(-1, 1, 6)))
cases["items"] = six.with_dif(["item02", "item05"], difficulty=[1.0, -0.6]).sample(seed=1)
for name, data in cases.items():
    frame = data.to_frame()[["group", *data.items]]
    frame.to_csv(f"{name}.csv", index=False, float_format="%.0f")
