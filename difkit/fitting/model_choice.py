"""Let the data decide between the 2PL and the 3PL.

A 2PL fitted to answers with guessing invents DIF wherever groups differ in ability, and so does a
3PL whose prior insists on guessing that is not there. Both are fitted with nothing held equal
between groups, so that neither DIF nor the anchors can sway the choice.
"""

import numpy as np
from scipy.special import logit

from difkit.fitting.calibration import GUESSING_SD, Calibration, ModelChoice, Priors, item_models
from difkit.fitting.pooled_guessing import pool_guessing
from difkit.fitting.requirements import require_responses
from difkit.irt.constraints import FIXED
from difkit.irt.layout import GUESSING
from difkit.irt.solver.limits import group_model
from difkit.irt.solver.newton import maximise
from difkit.responses import Responses

SMALL_FLOOR = 0.2  # as a share of the chance level
CLEAR = 2.0  # a change in log-likelihood that chance seldom gives


def calibrate(
    data: Responses, model: ModelChoice, options: int = 4, priors: Priors = None
) -> Calibration:
    """Make the data ready to fit, choosing the model if none is named."""
    require_responses(data)
    calibration = Calibration.of(data, item_models(data, model), options, priors)
    if model is None:
        calibration = _choose_model(calibration)
    if data.is_survey:
        why = "Standard errors: sandwich, because the data have weights or clusters."
        calibration = calibration.with_note(why)
    return calibration


def _choose_model(plain: Calibration) -> Calibration:
    data, options, priors = plain.data, plain.options, plain.priors
    if "2pl" not in plain.models:
        return plain.with_note("Model: graded, because the items have ordered categories.")
    plain = plain.with_separate_fits()
    guessing = Calibration.of(data, item_models(data, "3pl"), options, priors)
    floor = SMALL_FLOOR / options
    floor_gain = _gain_from_floor(plain, guessing, floor)
    if floor_gain < -CLEAR:
        return _noted(plain, f"a guessing floor of even {floor:.2g} lowers the", floor_gain)
    guessing = guessing.with_separate_fits()
    gain = guessing.fit_separately().objective - plain.fit_separately().objective
    if gain > 0:
        return _noted(guessing, "guessing raises the penalised", gain)
    if floor_gain > CLEAR:  # people guess, but strong distractors keep them far below chance
        low = {"guessing": (logit(floor), GUESSING_SD), **(priors or {})}
        why = f"guessing is below chance, but a floor of {floor:.2g} (now the prior's centre)"
        lowered = Calibration.of(data, guessing.models, options, low)
        return _noted(lowered, f"{why} raises the", floor_gain)
    return _noted(plain, "guessing lowers the penalised", gain)


def _noted(chosen: Calibration, why: str, gain: float) -> Calibration:
    return chosen.with_note(
        f"Model: {chosen.model_name}, because {why} log-likelihood by {abs(gain):.1f}."
    )


def calibrate_groups(
    data: Responses, model: ModelChoice, options: int = 4, priors: Priors = None
) -> Calibration:
    """`calibrate`, for a method that needs groups to compare."""
    require_responses(data)
    data.require_groups()
    calibration = calibrate(data, model, options, priors)
    if model is None and "guessing" not in (priors or {}):
        return pool_guessing(calibration)
    return calibration


def _gain_from_floor(plain: Calibration, guessing: Calibration, floor: float) -> float:
    """How much better the best fit gets if every binary item has this small, fixed guessing.

    It takes a fraction of the time of the 3PL, which climbs slowest just where it is not needed.
    """
    layout, fitted = guessing.layout, plain.fit_separately()
    table = np.full((len(fitted.table), layout.n_parameters), logit(floor))
    table[:, layout.role != GUESSING] = plain.finite_table(fitted)
    labels = guessing.labels(guessing.equal([]))
    labels[:, layout.guessing] = FIXED
    floored = maximise(group_model(guessing.sample, labels, table), covariance=False, tolerance=1)
    return floored.objective - fitted.loglik if floored.converged else 0.0
