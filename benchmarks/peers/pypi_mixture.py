"""Prints PyPI mirt's CPU seconds and log-likelihood for two classes, from its one start."""

import sys
import time

import mirt
import pandas as pd

path, item_type, _starts = sys.argv[1:]
answers = pd.read_csv(path).to_numpy(int)
start = time.process_time()
model, _ = mirt.fit_mixture_irt(
    answers, 2, {"Rasch": "1PL"}.get(item_type, item_type), max_iter=2000, tol=1e-8
)
print(time.process_time() - start, model.convergence_info["log_likelihood"])
