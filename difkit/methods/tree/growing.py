"""Grow a tree: fit, test each covariate, cut the least stable one, and repeat on each side."""

from dataclasses import dataclass, field

import numpy as np

from difkit.basics.arrays import Floats, Ints
from difkit.methods.tree.bridge import log_p_any_cut, log_p_chi_square
from difkit.methods.tree.conditional import RaschFit
from difkit.methods.tree.cuts import Condition, Cut, best_cut
from difkit.methods.tree.instability import TRIM, Covariate, Instability, instability, whitened
from difkit.results import adjust_p
from difkit.results.reasons import NO_NOTE, Note, Reason


@dataclass(frozen=True)
class Rules:
    min_size: int
    alpha: float
    max_depth: int | None
    ordered: str


@dataclass(eq=False)
class Node:
    people: Ints  # rows of the data
    path: tuple[Condition, ...]  # from the root to here
    fit: RaschFit
    parent: Node | None = None
    number: int = 0  # from 1 at the root, each left branch before its right one
    tests: dict[str, Instability] = field(default_factory=dict)
    cut: Cut | None = None
    children: list[Node] = field(default_factory=list)
    stopped: Note = NO_NOTE  # why a leaf is a leaf

    @property
    def rule(self) -> str:
        # "age ≤ 30" says all that an earlier "age ≤ 50" did.
        tightest = {(step.covariate, step.sign): str(step) for step in self.path}
        return " and ".join(tightest.values()) or "everyone"

    @property
    def p_adjusted(self) -> dict[str, float]:
        """Bonferroni's adjustment, for the number of covariates that were tested here."""
        p = np.exp([test.log_p for test in self.tests.values()])
        return dict(zip(self.tests, adjust_p(p, "bonferroni").tolist(), strict=True))


def grow(answers: Ints, covariates: list[Covariate], rules: Rules) -> list[Node]:
    """The nodes, in the order of their numbers."""
    nodes, waiting = list[Node](), [Node(np.arange(len(answers)), (), RaschFit.of(answers))]
    while waiting:
        nodes.append(node := waiting.pop())
        node.number = len(nodes)
        node.stopped = _seek_cut(node, covariates, rules)
        if cut := node.cut:
            left = cut.left[cut.covariate.codes]
            for side, step, start in zip((left, ~left), cut.sides(), cut.estimates, strict=True):
                fit = RaschFit.of(answers[node.people[side]], _finite(start))
                node.children.append(Node(node.people[side], (*node.path, step), fit, node))
            waiting += reversed(node.children)
    return nodes


def _finite(start: Floats) -> Floats:
    return (start - np.median(start)).clip(-8, 8)


def _seek_cut(node: Node, covariates: list[Covariate], rules: Rules) -> Note:
    """Fill in the node's tests and its cut, or say why it has none."""
    if len(node.people) < 2 * rules.min_size:
        return Reason.TOO_FEW_TO_SPLIT.note()
    if np.isnan(node.fit.loglik):
        return Reason.NODE_NOT_CONVERGED.note()
    scores = whitened(node.fit.contributions)
    here = {covariate.name: covariate.among(node.people) for covariate in covariates}
    node.tests = {
        name: instability(scores, covariate, rules.min_size, rules.ordered)
        for name, covariate in here.items()
    }
    if all(np.isnan(test.log_p) for test in node.tests.values()):
        return Reason.NO_COVARIATE.note()
    unstable = [name for name, p in node.p_adjusted.items() if p < rules.alpha]
    if not unstable:
        return Reason.STABLE.note()
    unstable.sort(key=lambda name: (node.tests[name].log_p, name))
    if len(node.path) == rules.max_depth:
        return Reason.TOO_DEEP.note(covariate=unstable[0])
    cuts = (best_cut(node.fit, scores, here[name], rules.min_size) for name in unstable)
    reason = Reason.NO_CUT.note(covariate=unstable[0], people=rules.min_size)
    for cut in filter(None, cuts):
        if len(node.fit.people.outside) == 1 or _confirmed(cut, scores.shape[1], node, rules.alpha):
            node.cut = cut
            return NO_NOTE
        reason = Reason.UNCONFIRMED.note()
    return reason


def _confirmed(cut: Cut, df: int, node: Node, alpha: float) -> bool:
    """Does the cut's likelihood ratio agree? It is asked only where answers are missing.

    The score tests take everyone to be equally informative about each item. So they are fooled
    when a covariate goes with who answered what, and a likelihood ratio is not.
    """
    if len(cut.covariate.levels) == 2:
        log_p = log_p_chi_square(max(cut.likelihood_ratio, 0), df)
    else:  # allow for the search among cuts
        log_p = log_p_any_cut(max(cut.likelihood_ratio, 0), df, TRIM)
    return bool(np.exp(log_p) * sum(test.df > 0 for test in node.tests.values()) < alpha)
