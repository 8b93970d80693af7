"""What the Bayesian models refuse, and what to use instead."""

import numpy as np

from difkit.basics.arrays import MISSING, Flags
from difkit.fitting.calibration import Calibration
from difkit.fitting.requirements import refuse_survey, require_binary
from difkit.responses import Responses

MOST_PARAMETERS = 1500  # their covariance is kept whole, as the sampler's metric


def require_few_parameters(data: Responses, method: str, instead: str) -> None:
    if (size := 2 * len(data.items) * len(data.groups)) > MOST_PARAMETERS:
        raise ValueError(
            f"{len(data.items)} items in {len(data.groups)} groups have {size} parameters, and "
            f"{method} takes at most {MOST_PARAMETERS}. Use {instead}."
        )


def require_2pl(calibration: Calibration, chosen_by_data: bool) -> None:
    """Refuse data on which this model would invent DIF, or state too much certainty."""
    data = calibration.data
    refuse_survey(data, "The Bayesian MIMIC model", "dk.mimic")
    require_binary(data, "The Bayesian MIMIC model", "dk.mimic")
    if chosen_by_data and "3pl" in calibration.models:
        raise ValueError(
            "These answers show guessing, which the Bayesian MIMIC model lacks and would mistake "
            "for DIF. Use dk.mimic, which fits the 3PL, or insist with model='2pl'."
        )
    if set(calibration.models) - {"2pl", "graded"}:
        raise ValueError(
            f"The Bayesian MIMIC model is a 2PL. For the {calibration.model_name}, use dk.mimic."
        )
    if (backward := _against_the_rest(data)).any():
        raise ValueError(
            f"Item {data.items[backward.argmax()]!r} runs against the other items, but the prior "
            "keeps every slope positive. Reverse its scoring or leave it out, or use dk.mimic."
        )


def _against_the_rest(data: Responses) -> Flags:
    """Which items have a clearly negative covariance with the sum of the others, within groups?"""
    total, variance = np.zeros((2, len(data.items)))
    for group in range(len(data.groups)):
        answers = data.answers[data.membership == group]
        seen = answers != MISSING
        centred = (answers - (answers == 1).sum(axis=0) / seen.sum(axis=0).clip(1)) * seen
        products = centred * (centred.sum(axis=1, keepdims=True) - centred)
        total += products.sum(axis=0)
        variance += np.vecdot(products.T, products.T)
    return total < -3 * np.sqrt(variance)
