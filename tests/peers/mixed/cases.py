"""The cases of lme4.R, as calls of dk.mixed_model that still take an engine."""

from functools import partial
from pathlib import Path

import numpy as np

import difkit as dk
from difkit.simulation.countries import wordy

AGGRESSION = dk.datasets.verbal_aggression()
COUNTRIES = dk.read(Path(__file__).with_name("countries.csv"), "group", "country01")
DO = {"do": ["Do" in item for item in AGGRESSION.items]}

_six = AGGRESSION.to_frame()[list(AGGRESSION.items[:6])]
_gaps = (np.arange(1, len(_six) + 1)[:, None] + np.arange(1, 7)) % 7 == 0
SIX = dk.read(_six.mask(_gaps).assign(gender=AGGRESSION.to_frame()["gender"]), "gender", "female")

_fit = partial(dk.mixed_model, equal_sd=True)
CASES = {
    "fixed_fixed": partial(_fit, SIX, SIX.items[:3], items="fixed"),
    "random_fixed": partial(_fit, AGGRESSION, properties=DO),
    "fixed_random": partial(_fit, COUNTRIES, items="fixed", groups="random"),
    "random_random": partial(_fit, COUNTRIES, groups="random", properties={"wordy": wordy(8)}),
}
