"""Grow a tree: fit, test each covariate, cut the least stable one, and repeat on each side."""

from dataclasses import dataclass, field

import numpy as np

from difkit.arrays import Floats, Ints
from difkit.methods.tree.conditional import RaschFit
from difkit.methods.tree.cuts import Cut, best_cut
from difkit.methods.tree.instability import Covariate, Instability, instability, whitened
from difkit.results import adjust_p

STABLE = "no covariate is significant"


@dataclass(frozen=True)
class Rules:
    min_size: int
    alpha: float
    max_depth: int | None
    ordered: str


@dataclass(eq=False)
class Node:
    people: Ints  # rows of the data
    path: tuple[str, ...]  # the conditions that lead here
    fit: RaschFit
    parent: "Node | None" = None
    number: int = 0  # from 1 at the root, each left branch before its right one
    tests: dict[str, Instability] = field(default_factory=dict)
    cut: Cut | None = None
    children: list["Node"] = field(default_factory=list)
    stopped: str = ""  # why a leaf is a leaf

    @property
    def rule(self) -> str:
        return " and ".join(self.path) or "everyone"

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
            for side, words, start in zip((left, ~left), cut.sides(), cut.estimates, strict=True):
                people, path = node.people[side], (*node.path, f"{cut.covariate.name} {words}")
                fit = RaschFit.of(answers[people], _finite(start))
                node.children.append(Node(people, path, fit, node))
            waiting += reversed(node.children)
    return nodes


def _finite(start: Floats) -> Floats:
    return (start - np.median(start)).clip(-8, 8)


def _seek_cut(node: Node, covariates: list[Covariate], rules: Rules) -> str:
    """Fill in the node's tests and its cut, or say why it has none."""
    if len(node.people) < 2 * rules.min_size:
        return "too few people to split"
    if np.isnan(node.fit.loglik):
        return "the fit did not converge"
    scores = whitened(node.fit.contributions)
    here = {covariate.name: covariate.among(node.people) for covariate in covariates}
    node.tests = {
        name: instability(scores, covariate, rules.min_size, rules.ordered)
        for name, covariate in here.items()
    }
    if all(np.isnan(test.log_p) for test in node.tests.values()):
        return "no covariate could be tested"
    unstable = [name for name, p in node.p_adjusted.items() if p < rules.alpha]
    if not unstable:
        return STABLE
    unstable.sort(key=lambda name: (node.tests[name].log_p, name))
    if len(node.path) == rules.max_depth:
        return f"{unstable[0]} is significant, but max_depth is reached"
    for name in unstable:
        node.cut = best_cut(node.fit, scores, here[name], rules.min_size)
        if node.cut:
            return ""
    return f"{unstable[0]} is significant, but no cut leaves {rules.min_size} people on each side"
