"""What a learner's own method may return in place of a `DIFResult`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from difkit.responses import Responses
from difkit.results import DIFResult, Tests
from difkit.results.reasons import notes_of


class Counts(dict[str, tuple[float, int]]):
    """Outcomes that a method counts for itself, each as (hits, out of).

    Make it like a dict. Each name becomes an outcome in the study's summary.

    >>> import difkit as dk
    >>> def perfect_scores(data):
    ...     return Counts(perfect=(data.answers.all(axis=1).sum(), len(data.answers)))
    >>> study = dk.simulate(dk.designs.harpole(), {"Scores": perfect_scores}, replications=5)
    >>> study.rate("Scores", "perfect").high < 0.02
    True
    """

    def checked(self) -> dict[str, tuple[float, int]]:
        for name, (hits, count) in self.items():
            if "/" in name or not 0 <= hits <= count:
                raise ValueError(
                    f"Counts({name!r}) needs a name without '/', and hits from 0 to {count}."
                )
        return {name: (float(hits), int(count)) for name, (hits, count) in self.items()}


def as_result(returned: Any, data: Responses, anchors: Sequence[str]) -> DIFResult:
    """Take p-values, or True and False, by item name or as one for each item in order."""
    returned = getattr(returned, "item_tests", returned)  # the invariance models keep theirs there
    if isinstance(returned, DIFResult):
        return returned
    if isinstance(returned, pd.Series) and not isinstance(returned.index, pd.RangeIndex):
        returned = returned.to_dict()
    if isinstance(returned, Mapping):
        data.positions(returned, "returned name")
        returned = [returned.get(item) for item in data.items]
    if np.shape(returned) != (len(data.items),):
        raise TypeError(
            f"The method returned a {type(returned).__name__} of shape {np.shape(returned)}. "
            f"Return a difkit result, {{item: p-value}}, or {len(data.items)} p-values in order."
        )
    p = np.array([_as_p(value) for value in returned])
    if (wrong := (p < 0) | (p > 1)).any():
        raise ValueError(f"{p[wrong][0]:g} for {data.items[wrong.argmax()]} is not a p-value.")
    return DIFResult(
        method="",
        items=data.items,
        reference=data.reference,
        comparisons=data.focal_groups,
        omnibus=Tests.without_statistic(p, notes_of(len(p))),
        by_comparison={},
        effect_name="",
        effect_meaning="",
        effect_sizes=dict,
        anchors=tuple(item for item in anchors if np.isnan(p[data.items.index(item)])),
    )


def _as_p(value: Any) -> float:
    if isinstance(value, bool | np.bool_):
        return 0.0 if value else 1.0
    return np.nan if pd.isna(value) else float(value)
