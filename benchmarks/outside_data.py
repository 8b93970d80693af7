"""Simulated tests that share no code with difkit, for judging it on data that it did not design.

Every data set draws its own items. `Scenario.draw` also returns the truth, for error rates and for
the coverage of intervals.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

GRID = np.linspace(-5, 5, 81)
NORMAL = np.exp(-(GRID**2) / 2) / np.exp(-(GRID**2) / 2).sum()
ORDERED = ("graded", "partial credit", "sequential")


@dataclass(frozen=True)
class Truth:
    has_dif: np.ndarray  # (items,)
    effects: np.ndarray  # (items, focal groups): the expected score difference
    means: np.ndarray  # (focal groups,), in the reference group's SDs


@dataclass(frozen=True)
class Scenario:
    """`items` is 2pl, 3pl, mixed guessing, slipping, ogive, graded, partial credit or sequential.

    `given` is all, adaptive, multistage, common items, chained or booklets. The last group has the
    full `impact`, and the DIF is in every second group, counting from the last.
    """

    items: str = "2pl"
    n_items: int = 20
    sizes: tuple[int, ...] = (500, 500)
    impact: float = -0.8
    focal_sd: float = 1.0
    n_dif: int = 0
    harder: float = 0.5
    slope_ratio: float = 1.0
    given: str = "all"
    skewed: bool = False
    sampling: str = "simple"  # or weights, or clusters

    def draw(self, seed):
        rng = np.random.default_rng(seed)
        n_groups = len(self.sizes)
        group = np.repeat(np.arange(n_groups), self.sizes)
        means = np.linspace(0, self.impact, n_groups)
        sds = np.linspace(1, self.focal_sd, n_groups)
        z, survey = self._people(rng, group)
        theta = means[group] + sds[group] * z

        slope = np.tile(rng.uniform(0.8, 2.2, self.n_items), (n_groups, 1))
        reach = 2.2 if self.given == "adaptive" else 1.5
        place = np.tile(rng.uniform(-reach, reach, self.n_items), (n_groups, 1))
        if self.given == "multistage":
            place = place / 3 + np.repeat([0, -1.2, 0, 1.2], self.n_items // 4)
        steps = np.sort(rng.normal(0, 0.5, (self.n_items, 4)), axis=1) + np.linspace(-0.6, 0.6, 4)
        if self.items in ORDERED:
            place *= 0.6
        if self.items == "partial credit":
            slope *= 0.6
        seen = self._forms(rng, group)
        shared = np.flatnonzero(sum(seen[group == g].any(axis=0) for g in range(n_groups)) > 1)
        has_dif = np.isin(np.arange(self.n_items), rng.permutation(shared)[: self.n_dif])
        affected = np.ix_(np.arange(n_groups - 1, 0, -2), has_dif)
        place[affected] += self.harder
        slope[affected] *= self.slope_ratio

        def at_least(theta, g):
            return self._at_least(theta[:, None], slope[g], place[g], steps)

        chances = at_least(theta, group)
        answers = (rng.random((*chances.shape[:2], 1)) < chances).sum(axis=2).astype(float)
        if self.given == "adaptive":
            seen = _adaptive(rng, answers, at_least(GRID, 0)[..., 0], place[0])
        if self.given == "multistage":
            module = np.arange(self.n_items) // (self.n_items // 4)
            route = 1 + np.digitize(answers[:, module == 0].mean(axis=1), [0.35, 0.65])
            seen = (module == 0) | (module == route[:, None])
        table = pd.DataFrame(np.where(seen, answers, np.nan)).add_prefix("q")
        table = table.assign(group=[f"g{g:02}" for g in group], **survey)

        effects = []
        for g in range(1, n_groups):
            focal = means[g] + sds[g] * GRID
            effects.append(NORMAL @ (at_least(focal, g) - at_least(focal, 0)).sum(axis=2))
        return table, Truth(has_dif, np.array(effects).T, means[1:])

    def _people(self, rng, group):
        """Each person's standardised trait, and any columns of the sampling design."""
        n = len(group)
        if self.skewed:
            return (rng.gamma(4, size=n) - 4) / 2, {}
        if self.sampling == "weights":  # able people are sampled more often
            z = rng.normal(0.5, 1, n)
            return z, {"weight": np.exp(-0.5 * z) * rng.uniform(0.5, 1.5, n)}
        if self.sampling == "clusters":
            school = rng.permutation(n) // 20
            z = 0.5 * rng.normal(size=n)[school] + np.sqrt(0.75) * rng.normal(size=n)
            return z, {"school": school, "weight": rng.uniform(0.5, 2, n)[school]}
        return rng.normal(size=n), {}

    def _forms(self, rng, group):
        """(people, items): who is given what, where that is fixed beforehand."""
        item, n_groups = np.arange(self.n_items), len(self.sizes)
        if self.given in ("common items", "chained"):  # neighbouring groups share ten items
            stride = (self.n_items - 10) // n_groups
            return (item >= stride * group[:, None]) & (item < stride * (group[:, None] + 1) + 10)
        if self.given == "booklets":  # each has two of five blocks
            return (item % 5 - rng.integers(5, size=(len(group), 1))) % 5 < 2
        return np.ones((len(group), self.n_items), dtype=bool)

    def _at_least(self, theta, slope, place, steps):
        """P(answer >= k) as (people, items, steps)."""
        logit = (slope * (theta - place))[..., None]
        if self.items in ORDERED:
            logit = logit - slope[..., None] * steps
        match self.items:
            case "partial credit":
                odds = np.exp(logit.cumsum(axis=2))
                return odds[..., ::-1].cumsum(axis=2)[..., ::-1] / (1 + odds.sum(2, keepdims=True))
            case "sequential":
                return expit(logit + 1).cumprod(axis=2)
            case "ogive":
                return ndtr(logit / 1.7)
        floor = {
            "3pl": np.linspace(0.12, 0.28, self.n_items),
            "mixed guessing": 0.25 * (np.arange(self.n_items) % 2),
            "slipping": np.full(self.n_items, 0.2),
        }.get(self.items, np.zeros(self.n_items))[:, None]
        ceiling = 0.9 if self.items == "slipping" else 1
        return floor + (ceiling - floor) * expit(logit)


def _adaptive(rng, answers, curves, difficulty, length=15):
    """Give each person, again and again, an item near their present estimate."""
    seen, people = np.zeros(answers.shape, dtype=bool), np.arange(len(answers))
    posterior = np.tile(NORMAL, (len(answers), 1))
    for _ in range(length):
        estimate = posterior @ GRID / posterior.sum(axis=1)
        distance = np.abs(estimate[:, None] - difficulty) + 0.6 * rng.random(answers.shape)
        item = np.where(seen, np.inf, distance).argmin(axis=1)
        seen[people, item] = True
        posterior *= np.where(answers[people, item, None] == 1, curves.T[item], 1 - curves.T[item])
    return seen
