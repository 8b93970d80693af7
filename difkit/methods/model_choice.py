"""Let the data decide between the 2PL and the 3PL.

A 2PL fitted to answers with guessing invents DIF wherever groups differ in ability, and so does a
3PL whose prior insists on guessing that is not there. Both are fitted with nothing held equal
between groups, so that neither DIF nor the anchors can sway the choice.
"""

import numpy as np

from difkit.methods.calibration import Calibration, ModelChoice, Priors, item_models
from difkit.responses import Responses


def calibrate(
    data: Responses, model: ModelChoice, options: int = 4, priors: Priors = None
) -> Calibration:
    """Make the data ready to fit, choosing the model if none is named."""
    if not isinstance(data, Responses):
        raise TypeError(
            f"Expected Responses, but got {type(data).__name__}. "
            "Read the table first: data = dk.read(table, group='column')."
        )
    plain = Calibration(data, item_models(data, model), options, priors)
    if model is not None:
        return plain
    if "2pl" not in plain.models:
        plain.notes.append("Model: graded, because the items have ordered categories.")
        return plain
    guessing = Calibration(data, item_models(data, "3pl"), options, priors)
    gain = guessing.separate.objective - plain.separate.objective
    chosen = guessing if gain > 0 else plain
    chosen.notes.append(
        f"Model: {chosen.model_name}, because guessing changes the penalised log-likelihood by "
        f"{np.round(gain, 1):+}."
    )
    return chosen
