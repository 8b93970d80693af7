"""The majority of items that agree best on a link, and how doubtful that choice is.

Each item, taken alone, suggests how to link the groups. Items without DIF suggest the same link.
Candidate sets of anchors are made as in least trimmed squares (Rousseeuw and Van Driessen, 2006):
start from one item's link, and take the items that fit it best. A candidate scores well if its
items agree and it leaves few out.

The data seldom settle the choice. So every candidate gets a weight from its score, and the spread
of their links is added to every standard error (Buckland, Burnham and Augustin, 1997).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaln, softmax

from difkit.basics.arrays import Flags, Floats, Ints
from difkit.fitting.local_fit import ItemDifferences
from difkit.irt.directions import STEP

MOST_STARTS, MOST_SIZES = 24, 25  # more candidates than these give would change nothing
PRIOR_ANCHORS = 3  # the share of items that are left out has a Beta(1, 3) prior
# The set that is fitted pays this much more chi-square for each item that it leaves out, so that
# it drops only clear misfits.
COST_IN_FIT = 2.0
# The candidates are only the likeliest of all sets, and so spread too little. With this factor on
# their variance, the false discovery rate holds in simulations where 40% of items lean one way.
UNSEEN_SETS = 1.5


@dataclass(frozen=True)
class Votes:
    """Each item's chi-square as a function of the link t: at_zero - 2 pull' t + t' stiffness t."""

    at_zero: Floats  # (items,)
    pull: Floats  # (items, links)
    stiffness: Floats  # (items, links, links)
    df: Floats  # (items,)

    def best_links(self, anchors: Flags) -> Floats:
        """For each of several sets of anchors, the link that minimises their chi-square."""
        n_items, size = self.pull.shape
        stiffness = (anchors @ self.stiffness.reshape(n_items, -1)).reshape(-1, size, size)
        stiffness += 1e-3 * np.eye(size)  # a link that these items do not fix stays where it is
        return np.linalg.solve(stiffness, (anchors @ self.pull)[..., None])[..., 0]

    def misfit(self, links: Floats) -> Floats:
        """(links, items): each item's chi-square per degree of freedom."""
        products = (links[:, :, None] * links[:, None]).reshape(len(links), -1)
        curved = products @ self.stiffness.reshape(len(self.df), -1).T
        return (self.at_zero - 2 * links @ self.pull.T + curved) / self.df


@dataclass(frozen=True)
class Candidates:
    """Sets of anchors. The first is the one to fit."""

    anchors: Flags  # (candidates, items)
    weights: Floats  # (candidates,), summing to one
    behind: Floats  # (candidates,): how much worse than the first each would be to fit
    links: Floats  # (candidates, 2 * groups): each group's shift and stretch from the present link
    votes: Votes
    voting: Flags  # (items,): those that could be tested, and so have a vote

    @property
    def mean_link(self) -> Floats:
        return self.weights @ self.links

    @property
    def link_covariance(self) -> Floats:
        deviations = self.links - self.mean_link
        return UNSEEN_SETS * (deviations.T * self.weights) @ deviations

    def seen_from(self, anchors: Flags) -> Candidates:
        """These candidates, with their links measured from the link of other anchors."""
        return replace(self, links=self.links - self.votes.best_links(anchors[None, self.voting]))


def candidate_anchors(
    differences: list[ItemDifferences], seen: Flags, links_groups: Callable[[Flags], bool]
) -> Candidates:
    """Weigh the sets that hold more than half of each group's items.

    `seen` (groups, items) says who answered what. `links_groups` says whether a set of anchors
    ties all groups together.
    """
    testable, votes = _votes(differences, n_items=seen.shape[1])
    sets = _nested_sets(votes)
    sets = sets[is_majority(sets, seen[:, testable])]
    links = np.concatenate(
        [votes.best_links(few) for few in np.array_split(sets, 1 + len(sets) // 200)]
    )

    # Chi-squares are scaled to one degree of freedom, or many groups would outvote the prior.
    chi_square = sets @ votes.at_zero - np.vecdot(sets @ votes.pull, links)
    n_kept = sets.sum(axis=1)
    n_out = len(votes.df) - n_kept
    score = n_kept + (chi_square - sets @ votes.df) / np.sqrt(votes.df.mean())
    score -= 2 * betaln(1 + n_out, PRIOR_ANCHORS + n_kept)

    anchors = np.ones((len(sets), len(testable)), dtype=bool)  # an untestable item does no harm
    anchors[:, testable] = sets
    to_fit = score + COST_IN_FIT * n_out
    order = np.argsort(to_fit)
    while not links_groups(anchors[order[0]]):
        order = order[1:]
    behind = to_fit[order] - to_fit[order[0]]
    return Candidates(
        anchors[order], softmax(-score[order] / 2), behind, links[order], votes, testable
    )


def is_majority(sets: Flags, seen: Flags) -> Flags:
    """For sets (..., items): does each hold more than half of the items that each group saw?"""
    return (2 * (sets @ seen.T.astype(int)) > seen.sum(axis=1)).all(axis=-1)


def _votes(differences: list[ItemDifferences], n_items: int) -> tuple[Flags, Votes]:
    """Which items can be tested, and those items' votes. Only shift and tilt bear on a link."""
    n_links = differences[0].by_link.shape[2]
    at_zero, df = np.zeros((2, n_items))
    pull, stiffness = np.zeros((n_items, n_links)), np.zeros((n_items, n_links, n_links))
    for one in differences:
        items, (n, _, size) = one.block.items, one.tested.shape
        kept = np.flatnonzero(np.arange(one.estimate.shape[1]) % size < STEP)
        precision = one.precision[:, kept[:, None], kept]
        score = (one.precision @ one.estimate[..., None])[:, kept]
        by_link = one.by_link[:, kept]
        at_zero[items] = (score.mT @ np.linalg.solve(precision, score))[:, 0, 0]
        pull[items], stiffness[items] = (score.mT @ by_link)[:, 0], by_link.mT @ precision @ by_link
        df[items] = one.tested[..., :STEP].reshape(n, -1).sum(axis=1)
    # Weights and clusters make the estimates vary more than the model says, by this factor.
    n_tested = sum(int(one.tested.sum()) for one in differences)
    effect = sum(float(np.vdot(one.precision, one.covariance)) for one in differences) / n_tested
    testable = df > 0
    return testable, Votes(
        at_zero=at_zero[testable] / effect,
        pull=pull[testable] / effect,
        stiffness=stiffness[testable] / effect,
        df=df[testable],
    )


def _nested_sets(votes: Votes) -> Flags:
    """For many starting links: the best-fitting half of the items, one more, and so on to all."""
    n_items = len(votes.df)
    by_misfit = np.argsort(votes.at_zero / votes.df)
    starts = by_misfit[_evenly(0, n_items - 1, MOST_STARTS)]
    links = votes.best_links(starts[:, None] == np.arange(n_items))
    ranks = []
    for _ in range(2):
        ranks.append(votes.misfit(links).argsort(axis=1).argsort(axis=1))
        links = votes.best_links(ranks[-1] <= n_items // 2)
    sizes = _evenly(n_items // 2 + 1, n_items, MOST_SIZES)
    sets = (np.concatenate(ranks)[:, None] < sizes[:, None]).reshape(-1, n_items)
    distinct = {row.tobytes(): row for row in sets}
    return np.array(list(distinct.values()))


def _evenly(first: int, last: int, most: int) -> Ints:
    return np.linspace(first, last, min(most, last - first + 1)).round().astype(int)
