"""Let the data decide between the 2PL and the 3PL.

A 2PL fitted to answers with guessing invents DIF wherever groups differ in ability, and so does a
3PL whose prior insists on guessing that is not there. Both are fitted with nothing held equal
between groups, so that neither DIF nor the anchors can sway the choice.
"""

import numpy as np
from scipy.special import logit

from difkit.irt.estimation import maximise
from difkit.irt.groups import group_model
from difkit.irt.layout import GUESSING
from difkit.irt.model import FIXED
from difkit.methods.calibration import Calibration, ModelChoice, Priors, item_models
from difkit.responses import Responses

SMALL_FLOOR = 0.2  # as a share of the chance level
CLEAR_LOSS = 2.0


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
    floor = SMALL_FLOOR / options
    if (loss := _loss_from_floor(plain, guessing, floor)) > CLEAR_LOSS:
        chosen, why = plain, f"a guessing floor of even {floor:.2g} lowers the log-likelihood"
    else:
        loss = plain.separate.objective - guessing.separate.objective
        chosen = plain if loss > 0 else guessing
        why = f"guessing {'lowers' if loss > 0 else 'raises'} the penalised log-likelihood"
    chosen.notes.append(f"Model: {chosen.model_name}, because {why} (by {abs(loss):.1f}).")
    return chosen


def calibrate_groups(
    data: Responses, model: ModelChoice, options: int = 4, priors: Priors = None
) -> Calibration:
    """`calibrate`, for a method that needs groups to compare."""
    if isinstance(data, Responses):
        data.require_groups()
    return calibrate(data, model, options, priors)


def _loss_from_floor(plain: Calibration, guessing: Calibration, floor: float) -> float:
    """How much worse the best fit gets if every binary item has this small, fixed guessing.

    It takes a fraction of the time of the 3PL, which climbs slowest just where it is not needed.
    """
    layout, fitted = guessing.layout, plain.separate
    table = np.full((len(fitted.table), layout.n_parameters), logit(floor))
    table[:, layout.role != GUESSING] = plain.finite_table(fitted)
    labels = guessing.labels(guessing.equal([]))
    labels[:, layout.guessing] = FIXED
    floored = maximise(group_model(guessing.sample, labels, table), covariance=False, tolerance=1)
    return fitted.loglik - floored.objective if floored.converged else 0.0
