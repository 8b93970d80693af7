"""Several methods' decisions on the same items, side by side."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from difkit import charts
from difkit.results.adjustment import ADJUSTMENTS
from difkit.results.display import Chart, Display, Displayed
from difkit.results.result import DIFResult


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Displayed):
    """Several methods' decisions on the same items, from `dk.compare`.

    Attributes:
        table: each method's `flagged`, a row per item.
        decisions, plot(): the same in words, and as a chart.
        counts: for each item, how many methods flagged it and how many tested it.
        results: the results that were compared, by name.

    >>> import difkit as dk
    >>> data = dk.datasets.verbal_aggression()
    >>> dk.compare(dk.mantel_haenszel(data), dk.logistic(data)).counts.loc["S2WantShout"].tolist()
    [1, 2]
    """

    results: Mapping[str, DIFResult]

    @cached_property
    def table(self) -> pd.DataFrame:
        """Each method's `flagged`, a row per item. NA where the method did not test the item."""
        flags = {name: result.table["flagged"] for name, result in self.results.items()}
        return pd.concat(flags, axis=1, sort=False).rename_axis(index="item", columns=None)

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """`.table` in words: flagged, not flagged, anchor or not tested."""
        words = pd.DataFrame("not flagged", index=self.table.index, columns=self.table.columns)
        words = words.mask(self.table.isna(), "not tested")
        for name, result in self.results.items():
            words.loc[result.flagged, name] = "flagged"
            words.loc[list(result.anchors), name] = "anchor"
        return words

    @cached_property
    def counts(self) -> pd.DataFrame:
        """For each item, how many methods flagged it and how many tested it."""
        counts = {"flagged": self.table.sum(axis=1), "tested": self.table.count(axis=1)}
        return pd.DataFrame(counts).astype(int)

    def describe(self) -> list[str]:
        """The sentences that stand above the table."""
        lines = [
            f"{name}: {len(result.flagged)} of {self.table[name].count()} tested items flagged at "
            f"{result.alpha:g} with {ADJUSTMENTS[result.adjust]}."
            for name, result in self.results.items()
        ]
        references = {name: result.reference for name, result in self.results.items()}
        if len(set(references.values())) == 1:
            return [*lines, f"Reference group: {references.popitem()[1]}."]
        each = ", ".join(f"{group} ({name})" for name, group in references.items())
        return [*lines, f"The reference groups differ: {each}."]

    def plot(self) -> Chart:
        """Chart `.decisions` as a grid of items by methods."""
        return charts.method_flags(self.decisions, subtitle=self.describe())

    def _display(self) -> Display:
        return Display(self.describe(), [self.decisions], title="Methods compared")


def compare(
    results: DIFResult | Iterable[DIFResult] | Mapping[str, DIFResult], *more: DIFResult
) -> Comparison:
    """Lay the flags of several results side by side, matching items by name.

    Arguments:
        results: one result, a list of them, or a dict that names the columns.
        more: further results.

    Returns:
        A `Comparison`: see its `.decisions`, `.counts` and `.plot()`.

    >>> import difkit as dk
    >>> data = dk.datasets.verbal_aggression()
    >>> both = dk.compare({"MH": dk.mantel_haenszel(data), "Logistic": dk.logistic(data)})
    >>> both.decisions.loc["S2WantShout"].to_dict()
    {'MH': 'flagged', 'Logistic': 'not flagged'}
    """
    given: list[tuple[object, object]]
    if isinstance(results, Mapping):
        given = list(results.items())
    else:
        given = [(None, one) for one in (results if isinstance(results, Iterable) else [results])]
    given += [(None, one) for one in more]
    if not given:
        raise ValueError(
            "There is nothing to compare. Give results: dk.compare(dk.wald(data), ...)."
        )

    named: dict[str, DIFResult] = {}
    seen: Counter[str] = Counter()
    for position, (label, result) in enumerate(given, start=1):
        if not isinstance(result, DIFResult):
            raise TypeError(
                f"Entry {position if label is None else repr(label)} is a {type(result).__name__}, "
                "not the result of a DIF method. Give what a call such as dk.wald(data) returns."
            )
        name = stem = result.method if label is None else str(label)
        while name in named:
            seen[stem] += 1
            name = f"{stem} ({seen[stem] + 1})"
        named[name] = result
    return Comparison(named)
