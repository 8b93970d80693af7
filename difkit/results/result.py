"""What a DIF method returns: its tests, the decisions, and how to show them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from difkit import charts
from difkit.basics.arrays import Floats
from difkit.responses import Responses
from difkit.results.adjustment import ADJUSTMENTS, adjust_p, check_decision_rule
from difkit.results.display import Chart, Display, Displayed
from difkit.results.findings import Effect, Findings, Parameters, Tests
from difkit.results.reasons import are_anchors

COLUMNS = ("statistic", "df", "p", "p_adjusted", "flagged", "effect", "note")
ANCHORS_COUNT = "As the anchors were selected from the data, the adjustment counted them as tests."


@lru_cache(maxsize=16)
def _labels(names: tuple[str, ...], name: str | None = None) -> pd.Index:
    """Making an index of strings takes pandas longer than some whole methods take."""
    return pd.Index(names, name=name)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DIFResult(Displayed):
    """The outcome of a DIF method. An item is flagged if its adjusted p is below `alpha`.

    Attributes:
        table: a row per item, with its statistic, df, p, p_adjusted, flagged, effect and note.
        contrasts: the same columns for each item, comparison and kind of test.
        effects: every effect size, for each item and comparison.
        flagged, untested, anchors: the names of those items.
        method, reference, comparisons: the method's name, and the groups that it compared.
        effect_name, effect_meaning: what the `effect` column holds.
        notes: the choices that the method made, and why.
        adjust, alpha: the rule that decides `flagged`.
        omnibus, by_comparison: the tests behind `table` and `contrasts`, as arrays.
        plot(): the effects, marked by the decisions.

    >>> import difkit as dk
    >>> design = dk.designs.harpole(dif_size=0.7)
    >>> result = dk.wald(design.sample(seed=1), anchors=design.anchors, model="2pl")
    >>> "item04" in result.flagged
    True
    >>> result.contrasts.loc["item04"].index.tolist()
    [('focal', 'total'), ('focal', 'nonuniform'), ('focal', 'uniform')]
    """

    method: str
    items: tuple[str, ...]
    reference: str
    comparisons: tuple[str, ...]  # usually the focal groups, each against the reference
    omnibus: Tests  # (items,)
    by_comparison: Mapping[str, Tests]  # "total", "uniform", ... -> (items, comparisons)
    effect_name: str  # a few words, fit for a chart's axis
    effect_meaning: str  # a sentence on its unit and direction
    effect_sizes: Callable[[], Mapping[str, Any]]  # name -> (items, comparisons), made on demand
    anchors: tuple[str, ...] = ()
    anchors_selected: bool = False  # from these same data, and not named beforehand
    notes: tuple[str, ...] = ()  # choices that the method made for the user, and why
    adjust: str = "bh"
    alpha: float = 0.05

    @classmethod
    def of(
        cls,
        method: str,
        data: Responses,
        findings: Findings,
        effect: Effect,
        /,
        *,
        adjust: str,
        alpha: float,
        **fields: Any,
    ) -> Self:
        """Make a method's result. The items that its omnibus tests note as anchors are `.anchors`.

        Arguments:
            method: the method's name, as the result's title.
            data: the responses that were analysed.
            findings: the tests.
            effect: what their `effect` is.
            adjust, alpha: the rule that decides which items are flagged.
            fields: any other field, such as `notes`, `effect_sizes` or those of a subclass.
        """
        several = effect.with_several if len(findings.comparisons) > 1 else ""
        usual: dict[str, Any] = {
            "items": data.items,
            "reference": data.reference,
            "anchors": tuple(compress(data.items, are_anchors(findings.omnibus.reasons))),
            "effect_sizes": dict,
        }
        return cls(
            method=method,
            comparisons=findings.comparisons,
            omnibus=findings.omnibus,
            by_comparison=findings.by_comparison,
            effect_name=effect.name,
            effect_meaning=f"{effect.meaning} {several}".rstrip(),
            adjust=adjust,
            alpha=alpha,
            **usual | fields,
        )

    def __post_init__(self) -> None:
        check_decision_rule(self.adjust, self.alpha)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per item. `flagged` is NA for anchors and for items that could not be tested."""
        return self._frame(self.omnibus, _labels(self.items, "item").copy())

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        """A row per item, comparison and kind of test. Each kind is adjusted as one family."""
        index = pd.MultiIndex.from_product([self.items, self.comparisons], names=["item", "group"])
        kinds = {kind: self._frame(tests, index) for kind, tests in self.by_comparison.items()}
        stacked = pd.concat(kinds, names=["test"]).reorder_levels(["item", "group", "test"])
        # The rows come kind by kind. Read across the kinds, so that an item's rows stand together.
        rows_by_kind = np.arange(len(stacked)).reshape(len(kinds), -1)
        return stacked.iloc[rows_by_kind.T.ravel()]

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Every effect size that the method offers, a row per item and comparison."""
        index = pd.MultiIndex.from_product([self.items, self.comparisons], names=["item", "group"])
        return pd.DataFrame({k: np.ravel(v) for k, v in self.effect_sizes().items()}, index=index)

    @property
    def flagged(self) -> list[str]:
        """Names of the items that show DIF."""
        significant = self.adjusted(self.omnibus) < self.alpha
        return [self.items[j] for j in np.flatnonzero(significant)]

    @property
    def untested(self) -> list[str]:
        """Names of the items, other than anchors, that have no test. Their `note` says why."""
        without_p = (self.items[j] for j in np.flatnonzero(np.isnan(self.omnibus.p)))
        return [item for item in without_p if item not in self.anchors]

    @property
    def parameters(self) -> Parameters | None:
        """The estimates behind the tests, if the method fits a model of the trait."""
        return None

    def adjusted(self, tests: Tests, adjust: str | None = None) -> Floats:
        """One family's adjusted p-values, by default under this result's own rule.

        Selected anchors are the items that looked best, so the others look worse than chance
        would make them. The anchors therefore count as tests that found nothing.

        Arguments:
            tests: `.omnibus`, or one of `.by_comparison`.
            adjust: "bh", "holm", "bonferroni" or "none", in place of `.adjust`.
        """
        passed = int(np.count_nonzero(are_anchors(tests.reasons))) if self.anchors_selected else 0
        return adjust_p(tests.p, adjust or self.adjust, passed)

    def plot(self) -> Chart:
        """Chart each item's effect, marked by the decision in `.table`."""
        return self._effect_chart(subtitle=self.describe()[:2])

    def _effect_chart(self, subtitle: list[str]) -> Chart:
        return charts.item_tests(
            self.table,
            anchors=self.anchors,
            effect_name=self.effect_name,
            title=self.method,
            subtitle=subtitle,
        )

    def describe(self) -> list[str]:
        """The sentences that stand above the table."""
        n_tested = np.count_nonzero(~np.isnan(self.omnibus.p))
        flagged = f": {', '.join(self.flagged)}" if self.flagged else ""
        lines = [
            f"{len(self.flagged)} of {n_tested} tested items flagged at {self.alpha:g} "
            f"with {ADJUSTMENTS[self.adjust]}{flagged}.",
            f"Reference group: {self.reference}. Compared: {', '.join(self.comparisons)}.",
            f"Effect: {self.effect_meaning}",
        ]
        if self.untested:
            lines.append(f"Not tested (see the note column): {', '.join(self.untested)}.")
        if self.anchors:
            lines.append(f"Anchors, assumed free of DIF: {', '.join(self.anchors)}.")
            if self.anchors_selected and self.adjust != "none":
                lines.append(ANCHORS_COUNT)
        return [*lines, *self.notes]

    def _frame(self, tests: Tests, index: pd.Index) -> pd.DataFrame:
        p_adjusted = self.adjusted(tests).flatten()
        columns = (
            tests.statistic.flatten(),
            tests.df.flatten(),
            tests.p.flatten(),
            p_adjusted,
            pd.arrays.BooleanArray(p_adjusted < self.alpha, np.isnan(p_adjusted)),
            tests.effect.flatten(),
            tests.note.flatten(),
        )
        frame = pd.DataFrame(dict(enumerate(columns)), index=index, copy=False)
        frame.columns = _labels(COLUMNS).copy()
        return frame

    def readable_table(self) -> pd.DataFrame:
        """`.table` as rounded text, for display."""

        def p_value(p: float) -> str:
            return "<0.0001" if p < 0.0001 else f"{p:.4f}"

        formats: dict[str, Callable[[Any], str]] = {
            "statistic": "{:.2f}".format,
            "df": "{:g}".format,
            "p": p_value,
            "p_adjusted": p_value,
            "flagged": lambda flagged: "yes" if flagged else "no",
            "effect": "{:+.3f}".format,
            "note": str,
        }
        columns = {
            name: ["" if pd.isna(value) else show(value) for value in self.table[name]]
            for name, show in formats.items()
        }
        return pd.DataFrame(columns, index=self.table.index)

    def _display(self) -> Display:
        return Display(self.describe(), [self.readable_table()], title=self.method)
