"""The data of stan/mixed_model.stan."""

from typing import Any

import numpy as np

from difkit.basics.arrays import MISSING
from difkit.bayes.mixed.laplace import SD_GRID, Approximation
from difkit.bayes.mixed.model import MixedModel
from difkit.bayes.patterns import first_and_last, node_data


def stan_data(model: MixedModel, guess: Approximation) -> dict[str, Any]:
    shared, own = slice(model.slices["own DIF"].start), model.slices["own DIF"]
    cells = model.design[:, own].argmax(axis=0)

    covariance = guess.covariance[shared, shared]
    precision = np.linalg.inv(covariance).diagonal()
    prior_precision = model.prior_sds(guess.spreads)[shared] ** -2.0
    information = np.maximum(precision - prior_precision, 0)
    here = guess.likelihood
    cell_information = here.information.diagonal()[cells]
    log_spread = guess.spread_weights @ np.log(SD_GRID)
    log_variance = guess.spread_weights @ np.log(SD_GRID) ** 2 - log_spread**2
    return _score_rows(model) | {
        **node_data(guess.likelihood.n_nodes),
        "K": own.start,
        "M": len(cells),
        "design": model.design[:, shared].toarray(),
        "dif_cell": cells + 1,
        "n_random": len(model.spreads),
        "n_fixed": len(model.fixed_sds),
        "spread_prior": [spread.prior for spread in model.spreads],
        "fixed_sd": model.fixed_sds,
        "sd_of_effect": model.sd_of[shared] + 1,
        "sd_of_dif": model.sd_of[own] + 1,
        "log_spread_guess": log_spread,
        "log_spread_error": np.sqrt(log_variance),
        "effect_guess": guess.effects[shared],
        "effect_information": information,
        "precision_at_guess": information + prior_precision,
        "effect_cholesky": np.linalg.cholesky(covariance),
        "cell_information": cell_information,
        "cell_evidence": cell_information * here.table[cells] + here.gradient[cells],
    }


def _score_rows(model: MixedModel) -> dict[str, Any]:
    """Count the people who share a group, a set of answered items and a sum score."""
    data = model.data
    keys = np.column_stack([data.membership, (data.answers == 1).sum(1), data.answers != MISSING])
    rows, people = np.unique(keys, axis=0, return_counts=True)
    first, last = first_and_last(rows[:, 0])
    right = model.calibration.sample.category_counts[..., 1]
    return {
        "R": len(rows),
        "J": model.n_items,
        "G": model.n_groups,
        "answered": rows[:, 2:],
        "score": rows[:, 1],
        "people": people,
        "first": first,
        "last": last,
        "right": np.column_stack([right, np.zeros(model.n_groups)]).ravel(),
    }
