"""The steps around an observed-score statistic: match, purify, test, decide."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from difkit.anchors import are_selected, purification
from difkit.basics.arrays import Flags
from difkit.basics.words import listed
from difkit.fitting.requirements import refuse_survey, require_responses
from difkit.methods.observed.items import ItemTests, ScoreTest
from difkit.methods.observed.matching import Scoring
from difkit.responses import Responses
from difkit.results import (
    DIFResult,
    Effect,
    Findings,
    adjust_p,
    check_decision_rule,
)

GAPS_NOTE = (
    "Some answers are missing. People count only for the items that they answered, and are "
    "compared within their booklet; gaps in it are filled in for the matching score alone."
)


def run(
    method: ScoreTest,
    data: Responses,
    anchors: Iterable[str] | None,
    *,
    purify: bool,
    pairs: bool,
    adjust: str,
    alpha: float,
) -> DIFResult:
    """Test every item that is no anchor, across all groups and for each comparison."""
    check_decision_rule(adjust, alpha)
    require_responses(data)
    data.require_groups()
    refuse_survey(data, method.name)

    # 1. Choose the items of the matching score.
    scoring, chosen = Scoring(data), _matching_items(method, data, anchors)
    everything, notes = np.ones_like(chosen), []

    def flag(matching: Flags) -> Flags:
        found = ItemTests(method, scoring, matching, everything, np.empty((0, 2), dtype=int))
        return adjust_p(found.tests(found.omnibus).p, adjust) < alpha

    # 2. Purify it: drop the flagged items and test again, until the flags settle.
    if purify:
        ended = purification.purify(flag, chosen, fewest=method.fewest_anchors + 1)
        dropped = _names(data, chosen & ~ended.anchors)
        notes.append(f"{ended.note} Left out of the score: {listed(dropped, 30) or 'nothing'}.")
        chosen = ended.anchors

    # 3. Test each item that is no anchor.
    studied = everything if anchors is None else ~chosen
    all_pairs = combinations(range(len(data.groups)), 2)
    compared = np.array([pair for pair in all_pairs if pairs or pair[0] == 0])
    found = ItemTests(method, scoring, chosen, studied, compared)
    found.explain()

    # 4. Decide: adjust the p-values, and flag.
    in_pairs = " In 'B vs A', B is the focal group and A the reference." if pairs else ""
    effect = Effect(
        method.effect.name,
        method.effect.meaning + in_pairs,
        with_several="The table shows each item's largest; .contrasts has them all.",
    )
    groups = data.groups
    names = tuple(f"{groups[b]} vs {groups[a]}" if pairs else groups[b] for a, b in compared)
    by_comparison = {kind: found.tests(found.each, kind) for kind in method.kinds}
    sizes = {k: v for k, v in found.each.items() if not k.startswith(("note", *method.kinds))}
    return DIFResult.of(
        method.name,
        data,
        Findings(names, found.tests(found.omnibus), by_comparison),
        effect,
        adjust=adjust,
        alpha=alpha,
        effect_sizes=sizes.copy,
        anchors_selected=are_selected(anchors),
        notes=(*notes, GAPS_NOTE) if scoring.has_gaps else tuple(notes),
    )


def _matching_items(method: ScoreTest, data: Responses, anchors: Iterable[str] | None) -> Flags:
    chosen = np.full(len(data.items), anchors is None)
    if anchors is not None:
        chosen[data.positions(anchors, role="anchor")] = True
        if chosen.all():
            raise ValueError(
                "Every item is an anchor, so none is left to test. "
                "Leave out anchors= to match on all items."
            )
    others = chosen.sum() - (anchors is None)
    if others < method.fewest_anchors:
        raise ValueError(
            f"{method.name} needs {method.fewest_anchors} or more items to match on, beside the "
            f"studied one, and has {others}. Give more {'items' if anchors is None else 'anchors'}."
        )
    return chosen


def _names(data: Responses, items: Flags) -> tuple[str, ...]:
    return tuple(data.items[item] for item in np.flatnonzero(items))
