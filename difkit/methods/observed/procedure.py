"""The steps around an observed-score statistic: match, purify, test, decide."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import combinations, compress
from typing import Any

import numpy as np

from difkit.anchors import are_selected, purification
from difkit.basics.arrays import Flags, Ints
from difkit.basics.words import listed
from difkit.fitting.requirements import refuse_survey, require_responses
from difkit.methods.observed.items import ItemTests, ScoreTest
from difkit.methods.observed.matching import Scoring
from difkit.methods.observed.studied import Bundles, Studied, bundled, each_item
from difkit.responses import Responses
from difkit.results import DIFResult, Effect, Findings, adjust_p, check_decision_rule

GAPS_NOTE = (
    "Some answers are missing. People count only for the items that they answered, and are "
    "compared within their booklet; gaps in it are filled in for the matching score alone."
)
SURVEY_NOTE = (
    "The data have weights or clusters, so the variances are design-based, and there is no "
    "continuity correction."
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
    bundles: Bundles | None = None,
) -> DIFResult:
    """Test every item that is no anchor, or each bundle, across all groups and by comparison."""
    check_decision_rule(adjust, alpha)

    # 1. Choose the items of the matching score.
    score = matching_score(method, data, anchors, pairs=pairs)

    # 2. Purify it: drop the flagged items and test again, until the flags settle.
    if purify:
        score = score.purified(adjust, alpha)

    # 3. Test.
    studied = each_item(data) if bundles is None else score.bundles(bundles)
    found = score.test(studied)

    # 4. Decide: adjust the p-values, and flag.
    return score.result(DIFResult, found, adjust=adjust, alpha=alpha)


@dataclass(frozen=True)
class MatchingScore:
    """One method on one data set, with the items that it matches on and the groups it compares."""

    method: ScoreTest
    scoring: Scoring
    items: Flags
    anchors: Iterable[str] | None  # as they were given. If there are any, `items` are not tested
    pairs: bool
    notes: tuple[str, ...] = ()

    @property
    def data(self) -> Responses:
        return self.scoring.data

    @property
    def compared(self) -> Ints:
        """A row of two groups for each comparison: first the one that serves as its reference."""
        all_pairs = combinations(range(len(self.data.groups)), 2)
        return np.array([pair for pair in all_pairs if self.pairs or pair[0] == 0])

    def purified(self, adjust: str, alpha: float) -> MatchingScore:
        """This score without the items that the joint test flags."""
        studied, no_comparisons = each_item(self.data), np.empty((0, 2), dtype=int)
        everything = np.ones_like(self.items)

        def flag(items: Flags) -> Flags:
            found = ItemTests(self.method, self.scoring, items, studied, everything, no_comparisons)
            return adjust_p(found.omnibus_tests().p, adjust) < alpha

        ended = purification.purify(flag, self.items, fewest=self.method.fewest_anchors + 1)
        dropped = listed(compress(self.data.items, self.items & ~ended.anchors), 30)
        note = f"{ended.note} Left out of the score: {dropped or 'nothing'}."
        return replace(self, items=ended.anchors, notes=(*self.notes, note))

    def bundles(self, bundles: Bundles) -> Studied:
        """The bundles as rows to test. Each must leave enough other items to match on."""
        studied = bundled(self.data, bundles, self.scoring.values)
        assert studied.members is not None
        for name, members in zip(studied.names, studied.members, strict=True):
            if self.anchors is not None and (both := members & self.items).any():
                raise ValueError(
                    f"{self.data.items[both.argmax()]!r} is an anchor and also in {name!r}. "
                    "Leave it out of one of them."
                )
            if (others := np.count_nonzero(self.items & ~members)) < self.method.fewest_anchors:
                raise ValueError(
                    f"{self.method.name} needs {self.method.fewest_anchors} or more items to match "
                    f"on beside {name!r}, and has {others}. Make that bundle smaller."
                )
        return studied

    def test(self, studied: Studied) -> ItemTests:
        """Test each of these rows, unless its item is an anchor."""
        tested = ~self.items[studied.item] | (self.anchors is None)
        found = ItemTests(self.method, self.scoring, self.items, studied, tested, self.compared)
        found.explain()
        return found

    def result[Result: DIFResult](
        self, kind: type[Result], found: ItemTests, *, adjust: str, alpha: float, **fields: Any
    ) -> Result:
        """Name the comparisons and the effect, and decide."""
        method, data, groups = self.method, self.data, self.data.groups
        names = [f"{groups[b]} vs {groups[a]}" for a, b in found.compared] if self.pairs else None
        in_pairs = " In 'B vs A', B is the focal group and A the reference." if self.pairs else ""
        effect = Effect(
            method.effect.name,
            method.effect.meaning + in_pairs,
            with_several="The table shows each item's largest; .contrasts has them all.",
        )
        by_comparison = {kind: found.comparison_tests(kind) for kind in method.kinds}
        notes = [*self.notes, *[GAPS_NOTE] * self.scoring.has_gaps, *[SURVEY_NOTE] * data.is_survey]
        if found.studied.members is not None and self.scoring.has_gaps:
            notes.append("A bundle is tested on the people who answered all of its items.")
        return kind.of(
            method.name,
            data,
            Findings(tuple(names or data.focal_groups), found.omnibus_tests(), by_comparison),
            effect,
            adjust=adjust,
            alpha=alpha,
            items=found.studied.names,
            anchors=tuple(compress(found.studied.names, ~found.tested)),
            effect_sizes=found.effect_sizes,
            anchors_selected=are_selected(self.anchors),
            notes=tuple(notes),
            **fields,
        )


def matching_score(
    method: ScoreTest, data: Responses, anchors: Iterable[str] | None, *, pairs: bool
) -> MatchingScore:
    """Check the data, and match on the anchors or else on all items."""
    require_responses(data)
    data.require_groups()
    if not method.takes_survey:
        refuse_survey(data, method.name, "dk.mantel_haenszel or dk.wald")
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
    return MatchingScore(method, Scoring(data), chosen, anchors, pairs)
