"""Which binary items can be guessed, and how often.

One model is fitted, in which every item has a small floor. The likelihood's slope and curvature
there say how much each item would gain from more guessing, or from none. Easy items say next to
nothing, since few people need to guess them. So the share of guessable items is estimated too, and
an item that cannot speak for itself goes with the majority.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit, logit, xlogy

from difkit.basics.arrays import Flags, Floats
from difkit.fitting.calibration import GUESSING_SD, Calibration
from difkit.fitting.requirements import require_options
from difkit.irt.constraints import FIXED
from difkit.irt.solver.arrow import Inverse
from difkit.irt.solver.model import Model
from difkit.irt.solver.newton import Estimate, maximise
from difkit.responses import Responses

SHARES = (0.15, 0.5, 0.85, 1.0)  # of the items that can be guessed
LEVELS = (1.0, 0.6, 0.25)  # of guessing, as shares of chance; strong distractors keep it below
CLEAR = 2.0  # a gain in log-likelihood that chance seldom gives
MIXED = 3.0  # the further gain that picking some items needs
NO_FLOOR = 1e-9
SWEEPS = 4


@dataclass(frozen=True)
class GuessingChoice:
    guessed: Flags  # (items,)
    level: float  # the typical chance of guessing right
    gain: float  # in log-likelihood, of the best account with guessing over none


def choose_guessing(data: Responses, models: tuple[str, ...], options: int) -> GuessingChoice:
    """`models` has the 3PL for every binary item."""
    require_options(options)
    chance = 1 / options
    small_floor = {"guessing": (logit(chance * LEVELS[-1]), GUESSING_SD)}
    calibration = Calibration.of(data, models, options, small_floor).steadied()
    layout = calibration.layout
    items = layout.item[layout.guessing]
    counts = calibration.sample.category_counts[:, items].sum(axis=0)
    share_right = (counts[:, 1] + 0.5) / (counts.sum(axis=1) + 1)
    floors = np.minimum(chance * LEVELS[-1], share_right / 3)
    pull, stiffness = _parabola(calibration, floors)

    share, level = np.array(list(product(SHARES, LEVELS))).T
    chances, gains = _accounts(pull, stiffness, share, level * chance)
    # A mix of models must gain more than the plainest account, in which all items can be guessed by
    # chance. So must a level below chance.
    cost = CLEAR * (level < 1) + MIXED * (share < 1)
    best = np.argmax(gains - cost)
    is_guessed, gain = chances[best] > 0.5, gains[best]
    if level[best] == LEVELS[-1] and gain - cost[best] > CLEAR:
        # In a large sample, the parabola's own error can pass for so little guessing.
        with_floor, without = (
            _fit_floors(calibration, np.where(chosen, floors, NO_FLOOR)).loglik
            for chosen in (is_guessed, False)
        )
        gain = with_floor - without
    guessed = np.zeros(layout.n_items, dtype=bool)
    guessed[items] = is_guessed & (gain - cost[best] > CLEAR)
    return GuessingChoice(guessed, level[best] * chance, gain)


def _fit_floors(calibration: Calibration, floors: Floats) -> Estimate:
    """A rough fit with guessing fixed at these floors, and all items equal between groups."""
    free = calibration.model(calibration.equal(calibration.all_items), None)
    start, labels, columns = free.values.copy(), free.slots.copy(), calibration.layout.guessing
    start[:, columns], labels[:, columns] = logit(floors), FIXED
    floored = Model(free.sample, labels, start, free.prior, free.unbounded)
    return maximise(floored, covariance=False, tolerance=1)


def _parabola(calibration: Calibration, floors: Floats) -> tuple[Floats, Floats]:
    """The log-likelihood as pull' c - c' stiffness c / 2, for the items' guessing c.

    All other parameters are refitted to each c.
    """
    columns, estimate = calibration.layout.guessing, _fit_floors(calibration, floors)
    free = calibration.model(calibration.equal(calibration.all_items), estimate)

    # The prior on guessing only steadies the curvature here. Its pull is left out.
    here = free.with_prior(estimate.by_cross_product, estimate.table)
    here.gradient[:, columns] = estimate.by_cross_product.gradient[:, columns]
    inverse = Inverse(free.information(here.information or []))
    slots = free.slots[0, columns]
    unit = (np.arange(free.n_free)[:, None] == slots).astype(float)
    precision = np.linalg.inv((inverse @ unit)[slots])
    slope = precision @ (inverse @ free.gradient(here.gradient))[slots]
    assert calibration.prior is not None
    precision -= np.diag(calibration.prior.precision[0, columns])

    per_logit = floors * (1 - floors)  # a parabola fits far better in c than in its logit
    stiffness = precision / np.outer(per_logit, per_logit)
    return slope / per_logit + stiffness @ floors, stiffness


def _accounts(
    pull: Floats, stiffness: Floats, share: Floats, level: Floats
) -> tuple[Floats, Floats]:
    """For each pair of share and level: each item's chance of being guessable, and the gain.

    Each item's chance is updated in turn, given those of the others (variational Bayes).
    """
    share = share.clip(max=1 - 1e-9)
    own = stiffness.diagonal()
    between = stiffness - np.diag(own)
    alone = level[:, None] * pull - level[:, None] ** 2 * own / 2  # an item's gain by itself
    chances, prior_odds = np.tile(share[:, None], len(pull)), logit(share)
    for _, item in product(range(SWEEPS), np.argsort(-own)):
        given_others = alone[:, item] - level**2 * (chances @ between[item])
        chances[:, item] = expit(prior_odds + given_others)
    gains = np.vecdot(chances, alone) - level**2 * np.vecdot(chances @ between, chances) / 2
    surprise = xlogy(chances, chances / share[:, None])
    surprise += xlogy(1 - chances, (1 - chances) / (1 - share[:, None]))
    return chances, gains - surprise.sum(axis=1)
