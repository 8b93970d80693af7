"""What the Bayesian models refuse, and what to use instead."""

import numpy as np

from difkit.basics.arrays import MISSING
from difkit.fitting.mimic.model import Mimic
from difkit.responses import Responses

MOST_PARAMETERS = 1500  # their covariance is kept whole, as the sampler's metric


def require_few_parameters(data: Responses, n_causes: int, method: str, instead: str) -> None:
    """An item has a slope, an intercept for each step, and two effects of each cause."""
    n_items = len(data.items)
    if (size := int(data.n_categories.sum()) + 2 * n_items * n_causes) > MOST_PARAMETERS:
        raise ValueError(
            f"{n_items} items, compared over {n_causes + 1} groups or covariates, have {size} "
            f"parameters, and {method} takes at most {MOST_PARAMETERS}. Use {instead}."
        )


def require_published_model(mimic: Mimic) -> None:
    layout, has_covariates = mimic.layout, len(mimic.causes.names) >= len(mimic.data.groups)
    if not layout.is_2pl or layout.has_equal_slopes or has_covariates:
        raise ValueError(
            "program='per_person' is the model as it was published: the 2PL, with groups and no "
            "covariates. Name model='2pl' for binary items, or use program='marginal'."
        )


def refuse_backward_items(data: Responses) -> None:
    """Stop at an item whose covariance with the others' sum, within groups, is clearly negative."""
    total, variance = np.zeros((2, len(data.items)))
    for group in range(len(data.groups)):
        answers = data.answers[data.membership == group]
        seen = answers != MISSING
        means = (answers * seen).sum(axis=0) / seen.sum(axis=0).clip(1)
        centred = (answers - means) * seen
        products = centred * (centred.sum(axis=1, keepdims=True) - centred)
        total += products.sum(axis=0)
        variance += np.vecdot(products.T, products.T)
    if (backward := total < -3 * np.sqrt(variance)).any():
        raise ValueError(
            f"Item {data.items[backward.argmax()]!r} runs against the other items, but the prior "
            "keeps every slope positive. Reverse its scoring or leave it out, or use dk.mimic."
        )
