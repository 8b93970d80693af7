"""Which groups a test compares, as a matrix with a row per comparison and a column per group."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from difkit.basics.arrays import Floats
from difkit.responses.groups import Factors

type ContrastChoice = str | Mapping[str, Mapping[str, float]] | None


@dataclass(frozen=True)
class Contrasts:
    names: tuple[str, ...]
    matrix: Floats  # (comparisons, groups)
    joint: Floats  # independent rows that say the same as all of `matrix`: the omnibus test

    def in_order(self, groups: tuple[str, ...], reordered: tuple[str, ...]) -> Contrasts:
        """The same contrasts of `groups`, for data that have them in another order."""
        columns = [groups.index(group) for group in reordered]
        return Contrasts(self.names, self.matrix[:, columns], self.joint[:, columns])


def contrasts_of(
    groups: tuple[str, ...], choice: ContrastChoice = None, factors: Factors | None = None
) -> Contrasts:
    """Each focal group against the "reference", all "pairs", or {name: {group: weight}}.

    Crossed groups come with their `factors`. Their default is every main effect and interaction,
    and the name of one of these, such as "age" or "age x gender", gives just that one.

    >>> contrasts_of(("a", "b", "c"), "pairs").names
    ('b vs a', 'c vs a', 'c vs b')
    >>> factors = {"age": ("young", "young", "old", "old"), "sex": ("f", "m", "f", "m")}
    >>> contrasts_of(("a", "b", "c", "d"), None, factors).names
    ('age: old vs young', 'sex: m vs f', 'age x sex: (old vs young) x (m vs f)')
    """
    unit = np.eye(len(groups))
    against_reference = unit[1:] - unit[0]
    terms = _terms(factors) if factors and choice not in ("reference", "pairs") else {}
    if choice is None and len(terms) > 1:
        rows = {name: row for term in terms.values() for name, row in term.items()}
        return Contrasts(tuple(rows), np.array(list(rows.values())), against_reference)
    if isinstance(choice, str) and choice in terms:
        return _jointly(terms[choice])
    if choice is None or choice == "reference":
        return Contrasts(groups[1:], against_reference, against_reference)
    if choice == "pairs":
        pairs = list(combinations(range(len(groups)), 2))
        names = tuple(f"{groups[second]} vs {groups[first]}" for first, second in pairs)
        matrix = np.array([unit[second] - unit[first] for first, second in pairs])
        return Contrasts(names, matrix, against_reference)
    if not isinstance(choice, Mapping) or not choice:
        raise ValueError(
            f"contrasts={choice!r} is unknown. Give "
            f"{', '.join(map(repr, ['reference', 'pairs', *terms]))}, or weights such as "
            f"{{'my contrast': {{{groups[1]!r}: 1, {groups[0]!r}: -1}}}}."
        )
    return _jointly({str(name): _weights(groups, name, row) for name, row in choice.items()})


def _jointly(rows: dict[str, Floats]) -> Contrasts:
    """These contrasts. The omnibus test takes those that add something to the ones before."""
    matrix = np.array(list(rows.values()))
    ranks = [np.linalg.matrix_rank(matrix[: row + 1]) for row in range(len(matrix))]
    return Contrasts(tuple(rows), matrix, matrix[np.diff([0, *ranks]) > 0])


def _terms(factors: Factors) -> dict[str, dict[str, Floats]]:
    """Each main effect and interaction that the groups allow, with its contrasts by name.

    Every level is compared with the reference group's level.
    """
    terms = {}
    for size in range(1, len(factors) + 1):
        for names in combinations(factors, size):
            term, rows = " x ".join(names), {}
            other_levels = [list(dict.fromkeys(factors[name]))[1:] for name in names]
            for levels in product(*other_levels):
                chosen = dict(zip(names, levels, strict=True))
                steps = [f"{level} vs {factors[name][0]}" for name, level in chosen.items()]
                label = steps[0] if size == 1 else " x ".join(f"({step})" for step in steps)
                if (row := _effect(factors, chosen)).any():
                    rows[f"{term}: {label}"] = row
            if rows:
                terms[term] = rows
    return terms


def _effect(factors: Factors, chosen: dict[str, str]) -> Floats:
    """The difference that the chosen levels make, or for two factors the difference of differences.

    It is averaged with equal weights over the other factors' levels, as far as these have all the
    groups that it takes.
    """
    signs = np.ones(len(next(iter(factors.values()))))
    for name, level in chosen.items():
        signs *= [(own == level) - (own == factors[name][0]) for own in factors[name]]
    others = [levels for name, levels in factors.items() if name not in chosen]
    settings = [tuple(levels[g] for levels in others) for g in range(len(signs))]
    n_groups = Counter(setting for setting, sign in zip(settings, signs, strict=True) if sign)
    complete = {setting for setting, n in n_groups.items() if n == 2 ** len(chosen)}
    return signs * [setting in complete for setting in settings] / max(len(complete), 1)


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
