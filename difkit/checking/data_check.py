"""The tables and warning signs that a `Responses` displays."""

from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from difkit.basics.arrays import Flags, Floats
from difkit.basics.words import counted, listed
from difkit.checking.dimensions import SecondDimension, first_dimension, second_dimension
from difkit.checking.moments import ItemMoments, Sample, correlations, ratio

if TYPE_CHECKING:
    from difkit.responses import Responses

WEAK = 0.10  # an item that correlates less than this with the others says little about the trait
FALSE_ALARMS = 0.05  # for all the items together
SMALL_GROUP = 50
GROUPS_SHOWN = 6


class DataCheck:
    """Tidy tables on a `Responses`: `.groups`, `.items`, `.by_group` and `.signs`.

    Counts and shares missing are of people. All other statistics use the sampling weights.

    >>> import difkit as dk
    >>> check = dk.datasets.verbal_aggression().check
    >>> round(check.reliability, 2), check.groups["n"].to_dict()
    (0.88, {'female': 243, 'male': 73})
    """

    def __init__(self, data: Responses) -> None:
        self._data = data
        self._everyone = Sample(data, np.arange(len(data.answers)))
        self._samples = {
            group: Sample(data, np.flatnonzero(data.membership == g))
            for g, group in enumerate(data.groups)
        }
        self._overall = self._everyone.moments()
        self._within = {group: sample.moments() for group, sample in self._samples.items()}

    @property
    def reliability(self) -> float:
        """Coefficient alpha, for as many items as the average person answered."""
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
        r, n = correlations(list(self._samples.values()))
        return r, n, first_dimension(r, n)

    @cached_property
    def second_dimension(self) -> SecondDimension:
        r, n, first = self._structure
        low, high = np.array([(codes[0], codes[-1]) for codes in self._data.codes]).T
        easiness = np.nan_to_num(ratio(self._overall.mean - low, high - low) - 0.5)
        return second_dimension(r, n, first, np.sign(first) * easiness)

    @cached_property
    def signs(self) -> pd.DataFrame:
        """A row per warning sign: its kind, the item and group if it is about one, a message."""
        rows = [
            (kind, item, group, message)
            for kind, items, group, message in self._findings
            for item in items or (None,)
        ]
        return pd.DataFrame(rows, columns=["sign", "item", "group", "message"])

    @cached_property
    def _findings(self) -> list[tuple[str, list[str], str | None, str]]:
        found: list[tuple[str, list[str], str | None, str]] = []
        names = np.array(self._data.items, dtype=object)

        def add(kind: str, which: Flags, group: str | None, message: str) -> None:
            if which.any():
                found.append(
                    (kind, [*names[which]], group, f"{message}: {listed(names[which], 12)}.")
                )

        # With many reversed items the plain rest score is noise, so they enter it turned round.
        direction = np.where(self._structure[2] < 0, -1.0, 1.0)
        overall, within = self._overall, self._within
        if (direction < 0).any():
            overall = self._everyone.moments(direction)
            within = {group: sample.moments(direction) for group, sample in self._samples.items()}
        ceiling = _upper_bound(overall, len(names))
        reversed_ = ceiling < 0
        advice = "Reversed or miskeyed? These run against the other items"
        add("reversed", reversed_, None, advice)
        weak = ~reversed_ & (ceiling < WEAK)
        add("weak", weak, None, "Miskeyed or off topic? These hardly relate to the other items")
        constant = ~(overall.sd > 1e-6)
        add("constant", constant, None, "No variation in the answers to")
        for group, moments in within.items() if len(within) > 1 else ():
            here = _upper_bound(moments, len(names) * len(within)) < 0
            add("reversed", here & ~reversed_, group, f"{advice} in {group}")
            add("unanswered", moments.n == 0, group, f"Nobody in {group} answered")
            alike = (moments.n > 1) & ~(moments.sd > 1e-6) & ~constant
            add("constant", alike, group, f"Everyone in {group} gave the same answer to")
        for group, size in zip(self._data.groups, self._data.group_sizes.tolist(), strict=True):
            if size < SMALL_GROUP:
                message = (
                    f"{group} has only {counted(size, 'person')}, so DIF will be hard to find."
                )
                found.append(("small group", [], group, message))

        if (second := self.second_dimension).found:
            loadings = second.loadings * direction
            order, clear = np.argsort(-loadings), abs(loadings).max() / 3
            one = [names[j] for j in order if loadings[j] > clear]
            other = [names[j] for j in order[::-1] if loadings[j] < -clear]
            message = (
                f"A second dimension, {second.strength:.0%} as strong as the first, sets "
                f"{listed(one, 5)} apart from {listed(other, 5) or 'the rest'}. "
                "Groups that differ on it can show DIF."
            )
            found.append(("second dimension", [], None, message))
        return found

    def describe(self) -> list[str]:
        """The sentences that stand above the tables."""
        data = self._data
        length = self._overall.n.sum() / len(data.answers)
        missing = 1 - length / len(data.items)
        groups = f" in {len(data.groups)} groups (reference: {data.reference})"
        lines = [
            f"{counted(len(data.answers), 'person')}{groups if data.focal_groups else ''}, "
            f"{counted(len(data.items), 'item')}, "
            f"{f'{missing:.1%}' if missing == 0 or missing >= 0.001 else 'under 0.1%'} "
            "of answers missing.",
        ]
        if np.isfinite(self.reliability):
            taken = f" for the {length:.0f} items of an average person" if missing > 0.05 else ""
            lines.append(f"Reliability (alpha){taken}: {self.reliability:.2f}.")
        if data.weights is not None:
            lines.append("Means, correlations and reliabilities use the sampling weights.")
        if data.cluster is not None:
            lines.append(f"People come in {counted(int(data.cluster.max()) + 1, 'cluster')}.")
        if data.covariates is not None:
            lines.append(f"Covariates: {listed(data.covariates.columns, 12)}.")
        return [*lines, *data.notes]

    def warnings(self, most: int | None = None) -> list[str]:
        """The messages of `.signs`, each once."""
        messages = [message for *_, message in self._findings]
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
        """The warnings or, if there is none, what was looked for."""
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


def _upper_bound(moments: ItemMoments, n_checks: int) -> Floats:
    """How high each item-rest correlation could really be, by Fisher's z with Bonferroni's rule."""
    z = np.arctanh(np.clip(moments.item_rest, -0.999999, 0.999999))
    se = np.sqrt(ratio(1.0, moments.effective_n - 3))
    return np.tanh(z - ndtri(FALSE_ALARMS / n_checks) * se)


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    formats = dict.fromkeys(["n", "effective_n", "categories"], ",.0f")
    formats |= dict.fromkeys(["share", "missing"], ".1%")
    columns: dict[str, Any] = {
        name: ["" if pd.isna(x) else format(x, formats.get(name, ".2f")) for x in table[name]]
        for name in table.columns
    }
    return pd.DataFrame(columns, index=table.index)
