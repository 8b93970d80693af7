"""The "multiple causes" of a MIMIC model: the focal groups and any covariates, as columns."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from difkit.basics.arrays import Floats
from difkit.responses import Responses

MOST_LEVELS = 12  # of a covariate that is not a number; each level adds two effects an item


@dataclass(frozen=True)
class Causes:
    names: tuple[str, ...]  # the focal groups first
    values: Floats  # (people, causes): 0 or 1, or a standardised number
    notes: tuple[str, ...]


def causes_of(data: Responses, covariates: str | Iterable[str] = ()) -> Causes:
    """A dummy for each focal group, then the named covariates.

    >>> import difkit as dk
    >>> causes_of(dk.datasets.verbal_aggression(), "anger").names
    ('male', 'anger')
    """
    names, notes = list(data.focal_groups), []
    columns = [(data.membership == g).astype(float) for g in range(1, len(data.groups))]
    for covariate in dict.fromkeys([covariates] if isinstance(covariates, str) else covariates):
        coded, note = _code(covariate_column(data, covariate), covariate, data.weights)
        names, columns = [*names, *coded], [*columns, *coded.values()]
        notes.append(note)
        if np.linalg.matrix_rank(np.column_stack(columns) - np.mean(columns, axis=1)) < len(names):
            raise ValueError(
                f"The covariate {covariate!r} repeats what the groups or the covariates before it "
                "say, so its effects cannot be told from theirs. Leave it out."
            )
        if len(set(names)) < len(names):
            raise ValueError(f"The covariate {covariate!r} has the name of a group. Rename it.")
    if not names:
        data.require_groups()
    return Causes(tuple(names), np.column_stack(columns), tuple(notes))


def covariate_column(data: Responses, name: str) -> pd.Series:
    if data.covariates is None or name not in data.covariates:
        raise ValueError(
            f"The data have no covariate {name!r}. Read it as one: "
            f"dk.read(..., covariates=[{name!r}])."
        )
    column = data.covariates[name]
    if n_missing := column.isna().sum():
        raise ValueError(
            f"The covariate {name!r} is missing for {n_missing} of {len(column)} people. "
            "Drop those rows before reading the table, or fill in their values."
        )
    if column.nunique() < 2:
        raise ValueError(f"The covariate {name!r} is the same for everyone. Leave it out.")
    return column


def _code(column: pd.Series, name: str, weights: Floats | None) -> tuple[dict[str, Floats], str]:
    """A number is standardised. Anything else gets dummies against its commonest level."""
    if column.nunique() > 2 and pd.api.types.is_numeric_dtype(column):
        values = column.to_numpy(float)
        mean = np.average(values, weights=weights)
        sd = np.sqrt(np.average((values - mean) ** 2, weights=weights))
        note = f"Effects of {name} are per SD ({sd:.4g}) above its mean ({mean:.4g})."
        return {name: (values - mean) / sd}, note
    words = column.map(lambda level: f"{level:g}" if isinstance(level, float) else str(level))
    levels, level, counts = np.unique(words.to_numpy(str), return_inverse=True, return_counts=True)
    if len(levels) > MOST_LEVELS:
        raise ValueError(
            f"The covariate {name!r} has {len(levels)} levels, and a model takes at most "
            f"{MOST_LEVELS}. Merge some, or give it as a number."
        )
    base = counts.argmax()
    dummies = {
        f"{name}={levels[k]}": (level == k).astype(float) for k in range(len(levels)) if k != base
    }
    return dummies, f"Effects of {name} are against its commonest level, {levels[base]}."
