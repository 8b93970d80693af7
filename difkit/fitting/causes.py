"""Covariates: which ones a method uses, and their coding as the "causes" of a model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from difkit.basics.arrays import Floats
from difkit.fitting.requirements import require_responses
from difkit.responses import EVERYONE, Responses

# Each level adds two effects an item to a model, and doubles the ways in which a tree can cut.
MOST_LEVELS = 12


@dataclass(frozen=True)
class Causes:
    """Groups and covariates as columns of numbers, with a sentence on each covariate's coding."""

    names: tuple[str, ...]  # the focal groups first
    values: Floats  # (people, causes): 0 or 1, or a standardised number
    notes: tuple[str, ...]


def chosen_covariates(data: Responses, names: str | Iterable[str] | None) -> pd.DataFrame:
    """The named columns, checked; by default the groups and all covariates.

    >>> import difkit as dk
    >>> chosen_covariates(dk.datasets.verbal_aggression(), None).columns.tolist()
    ['gender', 'anger']
    """
    require_responses(data)
    known = {} if data.covariates is None else {str(k): v for k, v in data.covariates.items()}
    if data.focal_groups and data.group_name not in known:
        groups = pd.Categorical.from_codes(data.membership, pd.Index(data.groups))
        known = {data.group_name: pd.Series(groups), **known}
    wanted = list(known) if names is None else _as_list(names)
    if not wanted:
        raise ValueError(
            "This method needs something to compare people by. "
            "Name it when reading: dk.read(..., covariates=['age', ...])."
        )
    with_groups = replace(data, covariates=pd.DataFrame(known))
    return pd.DataFrame({name: _checked_column(with_groups, name) for name in wanted})


def named_causes(data: Responses, names: str | Iterable[str]) -> tuple[Responses, Causes]:
    """Just these causes, and the data with their groups only if that column is among them."""
    wanted = _as_list(names)
    if data.focal_groups and data.group_name in wanted:
        wanted.remove(data.group_name)  # the groups come first among the causes anyway
        return data, causes_of(data, wanted)
    everyone = as_one_group(data)
    no_causes = Causes((), np.empty((len(data.answers), 0)), ())
    return everyone, causes_of(everyone, wanted) if wanted else no_causes


def as_one_group(data: Responses) -> Responses:
    membership = np.zeros_like(data.membership)
    return replace(data, membership=membership, groups=(EVERYONE,), factors=None)


def causes_of(data: Responses, covariates: str | Iterable[str] = ()) -> Causes:
    """A dummy for each focal group, then the named covariates.

    >>> import difkit as dk
    >>> causes_of(dk.datasets.verbal_aggression(), "anger").names
    ('male', 'anger')
    """
    names, notes = list(data.focal_groups), []
    columns = [(data.membership == g).astype(float) for g in range(1, len(data.groups))]
    for covariate in _as_list(covariates):
        coded, note = _code(_checked_column(data, covariate), covariate, data.weights)
        names, columns = [*names, *coded], [*columns, *coded.values()]
        notes.append(note)
        centred = np.column_stack(columns) - np.mean(columns, axis=1)
        if np.linalg.matrix_rank(centred) < len(names):
            raise ValueError(
                f"The covariate {covariate!r} repeats what the groups or the covariates before it "
                "say, so its effects cannot be told from theirs. Leave it out."
            )
        if len(set(names)) < len(names):
            raise ValueError(f"The covariate {covariate!r} has the name of a group. Rename it.")
    if not names:
        data.require_groups()
    return Causes(tuple(names), np.column_stack(columns), tuple(notes))


def check_levels(name: str, n_levels: int) -> None:
    """Refuse a covariate with more unordered levels than a method can use."""
    if n_levels > MOST_LEVELS:
        raise ValueError(
            f"The covariate {name!r} has {n_levels} levels, and a method takes at most "
            f"{MOST_LEVELS} that have no order. Merge some, or give it as a number."
        )


def _as_list(names: str | Iterable[str]) -> list[str]:
    return list(dict.fromkeys([names] if isinstance(names, str) else names))


def _checked_column(data: Responses, name: str) -> pd.Series:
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
    check_levels(name, len(levels))
    base = counts.argmax()
    dummies = {
        f"{name}={levels[k]}": (level == k).astype(float) for k in range(len(levels)) if k != base
    }
    return dummies, f"Effects of {name} are against its commonest level, {levels[base]}."
