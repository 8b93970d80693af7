"""The cut of a covariate that most improves the fit."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from difkit.basics.arrays import Flags, Floats
from difkit.methods.tree.conditional import RaschFit
from difkit.methods.tree.instability import Covariate, cut_statistics

# Cuts are fitted in the order of their score statistics, as many as this much work allows.
MOST_WORK, FEWEST_CUTS = 1_500_000, 4


class Condition(NamedTuple):
    covariate: str
    sign: str  # "=", "≤" or ">"
    value: str

    def __str__(self) -> str:
        return " ".join(self)


@dataclass(frozen=True)
class Cut:
    covariate: Covariate
    left: Flags  # (levels,)
    estimates: Floats  # (2, items): the left side's and the right side's
    likelihood_ratio: float  # twice the log-likelihood that the cut gains

    def sides(self) -> tuple[Condition, Condition]:
        name, levels = self.covariate.name, self.covariate.levels
        words = np.array([f"{x:.12g}" if isinstance(x, float) else str(x) for x in levels])
        if self.covariate.kind != "nominal":
            last = str(words[self.left][-1])
            return Condition(name, "≤", last), Condition(name, ">", last)
        left, right = (" or ".join(words[side]) for side in (self.left, ~self.left))
        return Condition(name, "=", left), Condition(name, "=", right)


def best_cut(fit: RaschFit, scores: Floats, covariate: Covariate, min_size: int) -> Cut | None:
    """None if every cut leaves fewer than `min_size` people on one side."""
    people, (sizes, sums) = fit.people, covariate.totals(scores)
    level = np.arange(len(sizes))
    if covariate.kind == "nominal":  # every way to part the levels, with the first on the left
        # Bit k of a number says whether level k goes left. Odd numbers send the first one left.
        odd_numbers = np.arange(1, 2 ** len(sizes) - 1, 2)
        ways = ((odd_numbers[:, None] >> level) & 1).astype(bool)
        n_left, sums = ways @ sizes, ways @ sums
    else:
        n_left, sums = sizes.cumsum()[:-1], sums.cumsum(axis=0)[:-1]
    allowed = np.flatnonzero(np.minimum(n_left, people.n - n_left) >= min_size)
    if not len(allowed):
        return None

    promise = cut_statistics(sums[allowed], n_left[allowed] / people.n)
    n_cuts = max(MOST_WORK // (len(people.outside) * people.n_items**2 + people.n), FEWEST_CUTS)
    tried = np.sort(allowed[np.argsort(-promise)[:n_cuts]])
    left = ways[tried] if covariate.kind == "nominal" else level <= tried[:, None]
    on_left = left[:, covariate.codes]
    estimates, loglik = people.fit(np.concatenate([on_left, ~on_left]), fit.estimates)
    gains = np.nan_to_num(loglik.reshape(2, -1).sum(axis=0) - fit.loglik)
    best = gains.argmax()
    return Cut(covariate, left[best], estimates[[best, best + len(tried)]], 2 * gains[best])
