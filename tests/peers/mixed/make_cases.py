"""Write the simulated case. From the repository's root: python tests/peers/mixed/make_cases.py"""

from pathlib import Path

import numpy as np

from difkit.simulation.countries import many_countries

design = many_countries(12, 50, 8, dif_sd=[0.7, 0.7, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5], wordy_sd=0.6)
table = design.sample(seed=1).to_frame()
items = list(design.item_names)
table[items] = table[items].mask(np.random.default_rng(1).random((600, 8)) < 0.1).astype("Int64")
table.to_csv(Path(__file__).with_name("countries.csv"), index=False)
