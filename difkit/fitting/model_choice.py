"""Let the data choose the item models.

A wrong model invents DIF wherever groups differ in ability, because each group sees another part
of the wrong curve. So with no `model`, ordered items get the graded or the generalised partial
credit model, whichever fits better, and each binary item gets guessing if the answers show it.
"""

import numpy as np
from scipy.special import logit

from difkit.basics.words import listed
from difkit.fitting.calibration import GUESSING_SD, Calibration, ModelChoice, Priors, item_models
from difkit.fitting.guessing_choice import choose_guessing
from difkit.fitting.requirements import require_responses
from difkit.fitting.tidying import tidied
from difkit.irt.families import FAMILIES
from difkit.irt.solver.newton import maximise
from difkit.responses import Responses

# With more answers than the first number, the models are chosen on about the second.
MOST_ANSWERS, ENOUGH_ANSWERS = 5_000_000, 2_000_000
SANDWICH = "Standard errors: sandwich, because the data have weights or clusters."


def calibrate(
    data: Responses, model: ModelChoice, options: int = 4, priors: Priors = None
) -> Calibration:
    """Make the data ready to fit, choosing the models if none is named."""
    require_responses(data)
    if model is None:
        calibration = _chosen_by_data(data, options, priors)
    else:
        calibration = Calibration.of(data, item_models(data, model), options, priors)
    return calibration.with_note(SANDWICH) if data.is_survey else calibration


def calibrate_groups(
    data: Responses, model: ModelChoice, options: int = 4, priors: Priors = None
) -> Calibration:
    """`calibrate`, for a method that compares groups.

    With no `model`, tiny groups are set aside and thin categories merged, so take the data from
    the calibration afterwards. A named model is fitted to the data as they are.
    """
    require_responses(data)
    data.require_groups()
    data, changes = tidied(data) if model is None else (data, ())
    return calibrate(data, model, options, priors).with_note(*changes)


def _chosen_by_data(data: Responses, options: int, priors: Priors) -> Calibration:
    is_binary = data.n_categories == 2
    models, notes = np.array(item_models(data, None), dtype=object), []
    sample = _enough_people(data)
    if not is_binary.all():
        models[~is_binary], note = _choose_ordered(sample, options, priors)
        notes.append(note)
    if is_binary.any():
        choice = choose_guessing(sample, tuple(np.where(is_binary, "3pl", models)), options)
        models[choice.guessed] = "3pl"
        if choice.guessed.any():
            priors = {"guessing": (logit(choice.level), GUESSING_SD), **(priors or {})}
        guessed = [data.items[j] for j in np.flatnonzero(choice.guessed)]
        notes.append(_guessing_note(guessed, int(is_binary.sum()), choice.level, choice.gain))
    chosen = Calibration.of(data, tuple(models), options, priors, shares_guessing=True)
    return chosen.with_note(*notes)


def _enough_people(data: Responses) -> Responses:
    """Of very many people, every so many in order of score, so that row order does not matter."""
    if data.answers.size <= MOST_ANSWERS:
        return data
    tie_break = np.zeros(len(data.answers))
    for item, answers in enumerate(data.answers.T):
        tie_break += np.sqrt(item + 2) * answers
    order = np.lexsort([tie_break, data.answers.sum(axis=1), data.membership])
    by_group = np.split(order, data.group_sizes.cumsum()[:-1])
    every = data.answers.size // ENOUGH_ANSWERS
    rows = np.concatenate([group[min(every, len(group)) // 2 :: every] for group in by_group])
    weights = None if data.weights is None else data.weights[rows]
    return Responses(
        data.answers[rows],
        data.items,
        data.codes,
        data.membership[rows],
        data.groups,
        None,
        weights,
    )


def _choose_ordered(data: Responses, options: int, priors: Priors) -> tuple[str, str]:
    """The two models have as many parameters, so their likelihoods can simply be compared."""
    heights = {}
    for name in ("graded", "gpcm"):
        rival = Calibration.of(data, item_models(data, name), options, priors).steadied()
        all_equal = rival.model(rival.equal(rival.all_items), None)
        heights[name] = maximise(all_equal, covariance=False, tolerance=0.1).loglik
    other, best = sorted(heights, key=lambda name: (heights[name], name))
    return best, (
        f"Model: {FAMILIES[best].title} for ordered items, because its log-likelihood is "
        f"{heights[best] - heights[other]:.1f} above that of {FAMILIES[other].full_name}."
    )


def _guessing_note(guessed: list[str], n_binary: int, level: float, gain: float) -> str:
    if not guessed:
        return "Model: 2PL, because guessing would not clearly raise the log-likelihood."
    which = "" if len(guessed) == n_binary else f" for {listed(guessed, 12)}, and otherwise 2PL"
    return (
        f"Model: 3PL{which}, because guessing of about {level:.2g} raises the log-likelihood by "
        f"about {gain:.0f}. An item's guessing is the same in all groups."
    )
