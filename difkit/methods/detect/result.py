"""What `dk.detect` returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from difkit import charts
from difkit.anchors.link import Link
from difkit.basics.words import listed
from difkit.fitting.fit import IRTFit
from difkit.fitting.latent_result import LatentResult
from difkit.methods.detect.item_effects import SIZES, ItemEffects, freed_curves, widest_gaps
from difkit.methods.detect.item_tests import clusters_of
from difkit.methods.detect.sensitivity import sensitivity
from difkit.methods.detect.whole_test import with_intervals
from difkit.results import Chart, DIFResult

LEVEL = 0.95  # of all intervals
POWER = 0.8


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Verdict(LatentResult):
    """The result of `dk.detect`: an IRT test's result, with intervals, sizes and second opinions.

    Attributes:
        table: a row per item, with the common columns and `effect_low`, `effect_high` and `size`.
        final_model: the fitted model, in which the `linking_items` are equal in all groups.
        linking_items: the items that put the groups on one scale.
        test_effects: what DIF does to the whole test, with intervals, fitted on first use.
        sensitivity: what other reasonable analyses would change, run on first use or display.
        detectable: the smallest effect that these data would usually show.

    >>> import difkit as dk
    >>> result = dk.detect(dk.designs.harpole(dif_size=0.7).sample(seed=1))
    >>> result.sensitivity.index[0], "item04" in result.linking_items
    ('3PL model for all binary items', False)
    """

    link: Link
    item_effects: ItemEffects

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per item. `p` combines several tests; `statistic` and `df` are the widest one's.

        `effect_low` and `effect_high` are a 95% interval. With several comparisons it is wider,
        because `effect` is the largest of them. `size` grades a flagged item by the largest
        unsigned difference between two groups, per point of the item: negligible below .05, and
        large from .10 (Dorans and Holland, 1993). An item that is not flagged is negligible, as in
        the ETS classes, and one without a test has no size.
        """
        table, effects = super().table, self.item_effects
        chosen = np.nan_to_num(np.abs(effects.signed), nan=-1).argmax(axis=1)
        n_compared = np.count_nonzero(~np.isnan(effects.signed), axis=1).clip(1)
        margin = self._critical(n_compared) * effects.se[np.arange(len(chosen)), chosen]
        grade = np.digitize(widest_gaps(self.link), list(SIZES.values())[1:])
        grade = np.where(np.isnan(self.omnibus.p), -1, grade * np.isin(self.items, self.flagged))
        return table.assign(
            effect_low=self.omnibus.effect - margin,
            effect_high=self.omnibus.effect + margin,
            size=pd.Categorical.from_codes(grade, pd.Index(list(SIZES)), ordered=True),
        )

    @cached_property
    def effects(self) -> pd.DataFrame:
        """A row per item and comparison: the expected score differences, with a 95% interval."""
        table = super().effects
        margin = self._critical() * table["signed_difference_se"]
        return table.assign(
            signed_difference_low=table["signed_difference"] - margin,
            signed_difference_high=table["signed_difference"] + margin,
        )

    @property
    def linking_items(self) -> tuple[str, ...]:
        """The items that put the groups on one scale."""
        return self.fit.anchors

    @cached_property
    def final_model(self) -> IRTFit:
        """The model in which the `linking_items` are equal, and all others free in each group.

        The standard errors in its `.groups` allow for the selection of those items.
        """
        return self.fit

    @cached_property
    def test_effects(self) -> pd.DataFrame:
        """What the items outside `linking_items` do to the whole test, a row per focal group.

        signed_difference, unsigned_difference: in expected total score, as for the items.
        gap_ignoring_dif, gap_modelling_dif: the group's latent mean, in the reference group's SDs,
        when all items are taken as equal and in the final model; gap_change is their difference.
        Each has a `_low` and a `_high` column, for its 95% interval.
        """
        effects, critical = super().test_effects, float(self._critical())
        return with_intervals(effects, self.link, self.fit, self._model_without_dif, critical)

    @cached_property
    def sensitivity(self) -> pd.DataFrame:
        """A row for each other reasonable analysis: the items that it would add and drop.

        They are the rival item model, other anchors, and Mantel-Haenszel.
        """
        return sensitivity(self.link, self.flagged, self.adjust, self.alpha)

    @property
    def detectable(self) -> float:
        """The effect at which a typical item, if it alone had DIF, is flagged 80% of the time."""
        tested = ~np.isnan(self.omnibus.p)
        if not tested.any() or np.isnan(self.item_effects.se[tested]).all():
            return np.nan
        n_tests = 1 if self.adjust == "none" else tested.sum()
        # The combination gives about half of the level to the test for uniform DIF.
        level = self.alpha / n_tests / len(self.comparisons) / 2
        return float((ndtri(POWER) - ndtri(level / 2)) * np.nanmedian(self.item_effects.se[tested]))

    def describe(self) -> list[str]:
        """The sentences that stand above the table. They need `.sensitivity`."""
        verdict, *rest = super().describe()
        return [verdict, self.describe_sizes(), self.describe_sensitivity(), *rest, *self._linked()]

    def describe_sizes(self) -> str:
        """A sentence on the flagged items' sizes, or else on what could have been missed."""
        if self.flagged:
            sizes = self.table.loc[self.flagged, "size"]
            if (sizes == "negligible").all():
                return "All of these effects are negligible in size."
            by_size = {size: sizes.index[sizes == size] for size in reversed(SIZES)}
            parts = [f"{size}: {listed(items)}" for size, items in by_size.items() if len(items)]
            return f"By size, {'; '.join(parts)}."
        if np.isnan(self.detectable):
            return "No item could be tested."
        return (
            f"DIF smaller than about {self.detectable:.2g} points of expected item score could "
            "have been missed."
        )

    def describe_sensitivity(self) -> str:
        """A sentence on whether the other analyses of `.sensitivity` agree."""
        ran = self.sensitivity.dropna(subset="agrees")
        if ran["agrees"].all():
            return f"The same items are flagged with: {'; '.join(ran.index)}."
        changes = []
        for name, row in ran[~ran["agrees"]].iterrows():
            added, dropped = (listed(row[column], most=4) for column in ("added", "dropped"))
            parts = [
                f"{verb} {items}" for verb, items in (("adds", added), ("drops", dropped)) if items
            ]
            changes.append(f"{name} {' and '.join(parts)}")
        return f"Other analyses disagree (see .sensitivity): {'; '.join(changes)}."

    def plot(self) -> Chart:
        """Chart each item's effect and its interval, marked by the decision in `.table`."""
        return self._effect_chart(subtitle=DIFResult.describe(self)[:2])

    def curves(self, items: Iterable[str] | None = None) -> pd.DataFrame:
        """The expected answer by group, item and theta: the curves behind the effects.

        Unlike those of `final_model`, they also show how the `linking_items` differ.

        Arguments:
            items: the items' names; by default all.

        >>> import difkit as dk
        >>> dk.detect(dk.designs.harpole().sample(seed=1)).curves(["item04"]).shape
        (82, 4)
        """
        table, fitted = self.fit.curves(items), self.link.calibration.data
        theta, point = np.unique(table["theta"], return_inverse=True)
        group = pd.Index(fitted.groups).get_indexer(pd.Index(table["group"]))
        item = pd.Index(fitted.items).get_indexer(pd.Index(table["item"]))
        expected = freed_curves(self.link, self.reference, theta)[group, item, point]
        return table.assign(expected=np.where(table["expected"].isna(), np.nan, expected))

    def plot_curves(self, items: Iterable[str] | None = None) -> Chart:
        """Chart `curves`: each group's expected score against the trait.

        Arguments:
            items: the items' names; by default the flagged ones, or all if none is flagged.
        """
        return charts.item_curves(self.curves(items or self.flagged or None))

    def readable_table(self) -> pd.DataFrame:
        """`.table` as rounded text, for display."""
        text = super().readable_table()
        limits = zip(self.table["effect_low"], self.table["effect_high"], strict=True)
        intervals = ["" if np.isnan(low) else f"{low:+.3f} to {high:+.3f}" for low, high in limits]
        text.insert(len(text.columns) - 1, "95% interval", intervals)
        text.insert(len(text.columns) - 1, "size", self.table["size"].astype(object).fillna(""))
        return text

    def _linked(self) -> list[str]:
        if self.anchors:
            return []
        others = [item for item in self.items if item not in self.linking_items]
        but = f" but {listed(others, most=12)}" if others else ""
        return [f"The groups are linked by all items{but}. Each is tested against the others."]

    def _critical(self, n_compared: np.ndarray | int = 1) -> np.ndarray:
        """How many standard errors make an interval that holds for so many comparisons at once."""
        clusters = clusters_of(self.link, self.item_effects.contrasts).each
        quantile = 1 - (1 - LEVEL) / 2 / n_compared
        return ndtri(quantile) if clusters is None else stdtrit(clusters.min(), quantile)
