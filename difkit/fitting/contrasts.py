"""Which groups a test compares, as a matrix with a row per comparison and a column per group."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from difkit.basics.arrays import Floats

type ContrastChoice = str | Mapping[str, Mapping[str, float]] | None


@dataclass(frozen=True)
class Contrasts:
    names: tuple[str, ...]
    matrix: Floats  # (comparisons, groups)
    joint: Floats  # independent rows that say the same as all of `matrix`: the omnibus test


def contrasts_of(groups: tuple[str, ...], choice: ContrastChoice = None) -> Contrasts:
    """Each focal group against the reference, all "pairs", or {name: {group: weight}}.

    >>> contrasts_of(("a", "b", "c"), "pairs").names
    ('b vs a', 'c vs a', 'c vs b')
    """
    unit = np.eye(len(groups))
    against_reference = unit[1:] - unit[0]
    if choice is None:
        return Contrasts(groups[1:], against_reference, against_reference)
    if choice == "pairs":
        pairs = list(combinations(range(len(groups)), 2))
        names = tuple(f"{groups[second]} vs {groups[first]}" for first, second in pairs)
        matrix = np.array([unit[second] - unit[first] for first, second in pairs])
        return Contrasts(names, matrix, against_reference)
    if not isinstance(choice, Mapping) or not choice:
        raise ValueError(
            f"contrasts={choice!r} is unknown. Give 'pairs', or weights such as "
            f"{{'my contrast': {{{groups[1]!r}: 1, {groups[0]!r}: -1}}}}."
        )
    matrix = np.array([_weights(groups, name, weights) for name, weights in choice.items()])
    ranks = [np.linalg.matrix_rank(matrix[: row + 1]) for row in range(len(matrix))]
    return Contrasts(tuple(map(str, choice)), matrix, matrix[np.diff([0, *ranks]) > 0])


def _weights(groups: tuple[str, ...], name: str, weights: Mapping[str, float]) -> Floats:
    by_name = {str(group): weight for group, weight in dict(weights).items()}
    if unknown := sorted(set(by_name) - set(groups)):
        raise ValueError(
            f"The contrast {name!r} names {unknown[0]!r}, which is no group. "
            f"The groups are {', '.join(groups)}."
        )
    row = np.array([by_name.get(group, 0) for group in groups], dtype=float)
    if not row.any() or not np.isclose(row.sum(), 0):
        raise ValueError(
            f"The weights of the contrast {name!r} must sum to zero, and not all be zero, "
            f"but are {row.tolist()}."
        )
    return row
