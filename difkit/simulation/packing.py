"""Keep a finished replication in about a kilobyte a method."""

from array import array
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache

from difkit.simulation.outcomes import Outcomes
from difkit.simulation.replication import Replication


class _Packed(Mapping[str, tuple[float, int]]):
    """Outcomes as one array of numbers. All replications share the names."""

    __slots__ = ("_numbers", "_places")

    def __init__(self, outcomes: Outcomes) -> None:
        self._places = _places(tuple(outcomes))
        self._numbers = array("d", [number for pair in outcomes.values() for number in pair])

    def __getitem__(self, name: str) -> tuple[float, int]:
        place = self._places[name]
        return self._numbers[place], int(self._numbers[place + 1])

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return repr(dict(self))


@lru_cache(maxsize=64)
def _places(names: tuple[str, ...]) -> dict[str, int]:
    return {name: 2 * k for k, name in enumerate(names)}


def pack(done: Replication) -> Replication:
    return replace(done, outcomes={name: _Packed(one) for name, one in done.outcomes.items()})
