"""The tables and warning signs that a `Responses` displays."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from difkit.basics.arrays import Floats
from difkit.basics.words import counted
from difkit.checking.dimensions import SecondDimension, first_dimension, second_dimension
from difkit.checking.moments import ItemMoments, People, ScoredTest, correlations
from difkit.checking.routing import RoutedTest, is_routed
from difkit.checking.signs import Sign, dimension_signs, item_signs, size_signs

GROUPS_SHOWN = 6


class DataCheck:
    """Tidy tables on a `Responses`: `.groups`, `.items`, `.by_group` and `.signs`.

    Counts and shares missing are of people. All other statistics use the sampling weights.
    For k items with average variance v and average covariance c, the reliability is coefficient
    alpha, k c / (v + (k - 1) c). `data.check` makes one.

    Arguments:
        data: the answers, groups and weights.
        remarks: sentences to show below the sizes, such as what reading left out.

    Reference: Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests.
    Psychometrika, 16, 297-334.

    >>> import difkit as dk
    >>> check = dk.datasets.verbal_aggression().check
    >>> round(check.reliability, 2), check.groups["n"].to_dict()
    (0.88, {'female': 243, 'male': 73})
    """

    def __init__(self, data: ScoredTest, remarks: Sequence[str] = ()) -> None:
        self._data, self._remarks = data, remarks
        self._sizes = np.bincount(data.membership, minlength=len(data.groups))
        self._everyone = People(data, np.arange(len(data.answers)))
        self._samples = {
            group: People(data, np.flatnonzero(data.membership == g))
            for g, group in enumerate(data.groups)
        }
        self._overall = self._everyone.moments()
        self._within = {group: sample.moments() for group, sample in self._samples.items()}
        self._routed: RoutedTest | None = None
        has_gaps = self._overall.n.sum() < data.answers.size
        if has_gaps and is_routed(list(self._samples.values())):
            self._routed = RoutedTest(self._everyone, data.membership)
            self._overall = self._routed.corrected(self._overall)
            for group, sample in self._samples.items():
                own = RoutedTest(sample, data.membership)
                self._within[group] = own.corrected(self._within[group])

    @property
    def is_routed(self) -> bool:
        """Does which items people got go with their answers, as in an adaptive test?"""
        return self._routed is not None

    @property
    def reliability(self) -> float:
        """Coefficient alpha, for as many items as the average person answered.

        In an adaptive or multistage test, it is the share of the trait's variance that the answers
        account for.
        """
        return self._overall.reliability

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A row per group. `mean_score` averages the means of the items that all groups saw."""
        shared = np.all([moments.n > 0 for moments in self._within.values()], axis=0)
        rows = {}
        for group, moments in self._within.items():
            weights = self._samples[group].weights
            rows[group] = {
                "n": len(weights),
                "effective_n": weights.sum() ** 2 / (weights @ weights),
                "share": weights.sum() / len(self._data.answers),
                "missing": 1 - moments.n.mean() / len(weights),
                "mean_score": moments.mean[shared].mean() if shared.any() else np.nan,
                "reliability": moments.reliability,
            }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("group")

    @cached_property
    def items(self) -> pd.DataFrame:
        """A row per item. `item_rest` is its correlation with the sum of the other items."""
        table = self._item_table(self._overall, len(self._data.answers))
        table.insert(0, "categories", [len(codes) for codes in self._data.codes])
        return table

    @cached_property
    def by_group(self) -> pd.DataFrame:
        """The statistics of `.items`, a row per item and group."""
        tables = {
            group: self._item_table(moments, len(self._samples[group].rows))
            for group, moments in self._within.items()
        }
        order = pd.MultiIndex.from_product([self._data.items, tables], names=["item", "group"])
        return pd.concat(tables).swaplevel().reindex(order)

    def _item_table(self, moments: ItemMoments, n_people: int) -> pd.DataFrame:
        columns = {
            "n": moments.n,
            "missing": 1 - moments.n / n_people,
            "mean": moments.mean,
            "sd": moments.sd,
            "item_rest": moments.item_rest,
        }
        return pd.DataFrame(columns, index=pd.Index(self._data.items, name="item"))

    @cached_property
    def _structure(self) -> tuple[Floats, Floats, Floats]:
        """The items' correlations, the people behind each, and the first factor's loadings."""
        if self._routed is not None:
            return self._routed.correlations()
        r, n = correlations(list(self._samples.values()))
        return r, n, first_dimension(r, n)

    @cached_property
    def second_dimension(self) -> SecondDimension:
        """Whether the items share more than one thing: `.found`, `.strength` and `.loadings`."""
        r, n, first = self._structure
        if self._routed is None:
            share = (self._overall.mean - self._everyone.lowest) / self._everyone.width
        else:
            share = self._routed.factor.mean
        easiness = np.nan_to_num(share - 0.5)
        return second_dimension(r, n, first, np.sign(first) * easiness)

    @cached_property
    def signs(self) -> pd.DataFrame:
        """A row per warning sign: its kind, the item and group if it is about one, a message."""
        rows = [
            (sign.kind, item, sign.group, sign.message)
            for sign in self._findings
            for item in sign.items or (None,)
        ]
        return pd.DataFrame(rows, columns=["sign", "item", "group", "message"])

    @cached_property
    def _findings(self) -> list[Sign]:
        # With many reversed items the plain rest score is noise, so they enter it turned round.
        _, _, loadings = self._structure
        direction = np.where(loadings < 0, -1.0, 1.0)
        overall, within = self._overall, self._within
        if (direction < 0).any() and self._routed is None:
            overall = self._everyone.moments(direction)
            within = {group: sample.moments(direction) for group, sample in self._samples.items()}
        return [
            *item_signs(self._data.items, overall, within),
            *size_signs(self._data.groups, self._sizes),
            *dimension_signs(self._data.items, self.second_dimension, direction),
        ]

    def describe(self) -> list[str]:
        """The sentences that stand above the tables."""
        data = self._data
        length = self._overall.n.sum() / len(data.answers)
        missing = 1 - length / len(data.items)
        people = counted(len(data.answers), "person")
        if len(data.groups) > 1:
            people += f" in {len(data.groups)} groups (reference: {data.groups[0]})"
        share = "under 0.1%" if 0 < missing < 0.001 else f"{missing:.1%}"
        lines = [f"{people}, {counted(len(data.items), 'item')}, {share} of answers missing."]
        if self._routed is not None:
            lines.append(
                "Which items people got goes with their answers, as in an adaptive test. So the "
                f"reliability ({self.reliability:.2f}) and the item-rest correlations come from a "
                "one-factor model. An item's mean is that of the people who got it."
            )
        elif np.isfinite(self.reliability):
            taken = f" for the {length:.0f} items of an average person" if missing > 0.05 else ""
            lines.append(f"Reliability (alpha){taken}: {self.reliability:.2f}.")
        if data.weights is not None:
            lines.append("Means, correlations and reliabilities use the sampling weights.")
        return [*lines, *self._remarks]

    def warnings(self, most: int | None = None) -> list[str]:
        """The messages of `.signs`, each once.

        Arguments:
            most: how many to give before counting the rest; by default all.

        >>> import difkit as dk
        >>> dk.datasets.phq9().check.warnings()
        []
        """
        messages = [sign.message for sign in self._findings]
        if most is not None and len(messages) > most:
            return [*messages[:most], f"And {len(messages) - most} more: see .check.signs."]
        return messages

    def readable_tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The groups and the items as rounded text, for display."""
        groups, items = self.groups, self.items.drop(columns="sd")
        if self._data.weights is None:
            groups = groups.drop(columns="effective_n")
        if 1 < len(self._within) <= GROUPS_SHOWN:
            items = items.assign(**{f"mean: {g}": m.mean for g, m in self._within.items()})
        return _as_text(groups), _as_text(items)

    def verdict(self, most: int | None = None) -> list[str]:
        """The warnings or, if there is none, what was looked for.

        Arguments:
            most: how many warnings to give before counting the rest; by default all.
        """
        looked_for = "reversed or miskeyed item"
        if np.isfinite(self.second_dimension.strength):
            looked_for += ", or of a second dimension"
        return self.warnings(most) or [f"No clear sign of a {looked_for}."]

    def _lines(self) -> tuple[list[str], list[str], str]:
        return (
            self.describe(),
            self.verdict(most=12),
            "Each item in each group: see .check.by_group.",
        )

    def __repr__(self) -> str:
        about, signs, more = self._lines()
        tables = [table.to_string(max_rows=100) for table in self.readable_tables()]
        return "\n\n".join(["\n".join(about), "\n".join(signs), *tables, more])

    def _repr_html_(self) -> str:
        about, signs, more = self._lines()
        tables = "".join(table.to_html(border=0, max_rows=100) for table in self.readable_tables())
        # The classes keep MathJax from reading a $ in a user's names as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p>{'<br>'.join(map(escape, about))}</p>"
            f"<p><b>{'<br>'.join(map(escape, signs))}</b></p>{tables}<p>{more}</p></div>"
        )


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    formats = dict.fromkeys(["n", "effective_n", "categories"], ",.0f")
    formats |= dict.fromkeys(["share", "missing"], ".1%")
    columns: dict[str, Any] = {
        name: ["" if pd.isna(x) else format(x, formats.get(name, ".2f")) for x in table[name]]
        for name in table.columns
    }
    return pd.DataFrame(columns, index=table.index)
