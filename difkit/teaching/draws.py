"""Random draws that stay the same for good, so that a paper can be drawn again to mark it.

NumPy promises that a seed always gives the same raw 64-bit numbers, but not that `Generator` will
always turn them into the same shuffles and normal draws. This file fixes that second step as
NumPy 2 takes it. Changing it would lose every paper that has been handed out.
"""

from collections.abc import Sequence
from math import erfc, exp, log, log1p, pi, sqrt

import numpy as np

from difkit.basics.arrays import Floats

LAYERS = 256  # the normal curve is covered by this many rectangles of equal area: the "ziggurat"
TAIL = 3.6541528853610088  # where the widest of them ends and the tail begins


def _height(x: float) -> float:
    return exp(-x * x / 2)


def _widths() -> list[float]:
    """Each layer's width. Layer 0 is the base, with the tail; layers 1 to 255 run downwards."""
    area = TAIL * _height(TAIL) + sqrt(pi / 2) * erfc(TAIL / sqrt(2))
    upwards = [TAIL]
    while len(upwards) < LAYERS - 1:
        top = _height(upwards[-1]) + area / upwards[-1]
        upwards.append(sqrt(-2 * log(top)))
    return [area / _height(TAIL), *reversed(upwards)]


WIDTHS = _widths()
WIDTHS_ABOVE = [TAIL, 0.0, *WIDTHS[1:-1]]  # up to there, a layer lies wholly under the curve


class Draws:
    """One stream of draws. Streams with the same seed and another `purpose` are independent.

    >>> Draws(1).shuffled("abcde"), Draws(1).normal(2).round(3)
    (['e', 'a', 'b', 'c', 'd'], array([0.346, 0.822]))
    """

    def __init__(self, seed: int | Sequence[int], purpose: Sequence[int] = ()) -> None:
        self._bits = np.random.PCG64(np.random.SeedSequence(seed, spawn_key=purpose))
        self._spare_halves: list[int] = []

    def seed(self) -> int:
        """A whole number below 2**62, to seed other streams."""
        return self._raw() >> 2

    def uniform(self, low: float, high: float, count: int) -> Floats:
        top_53_bits = self._bits.random_raw(count) >> 11  # as many as a float holds
        return low + (high - low) * (top_53_bits / 2**53)

    def shuffled(self, names: Sequence[str]) -> list[str]:
        """Fisher and Yates's shuffle: from the end, swap each name with one up to its place."""
        names = list(names)
        for place in range(len(names) - 1, 0, -1):
            other = self._up_to(place)
            names[place], names[other] = names[other], names[place]
        return names

    def normal(self, count: int) -> Floats:
        """Standard normal draws, by the ziggurat method (Marsaglia and Tsang, 2000)."""
        return np.array([self._one_normal() for _ in range(count)])

    def _raw(self) -> int:
        return int(self._bits.random_raw())

    def _share(self) -> float:
        return float(self.uniform(0, 1, 1)[0])

    def _up_to(self, most: int) -> int:
        """Take just enough bits from half a raw number, until they give `most` or less."""
        while True:
            if not self._spare_halves:
                self._spare_halves = list(divmod(self._raw(), 2**32))
            drawn = self._spare_halves.pop() % 2 ** most.bit_length()
            if drawn <= most:
                return drawn

    def _one_normal(self) -> float:
        """Pick a point in a layer, and keep it if it lies under the curve."""
        while True:
            rest, layer = divmod(self._raw(), LAYERS)
            rest, negative = divmod(rest, 2)
            x = (rest % 2**52) / 2**52 * WIDTHS[layer]
            if x < WIDTHS_ABOVE[layer]:
                return -x if negative else x
            if layer == 0:
                negative = (rest >> 8) % 2  # the tail takes its sign from another bit
                return -self._in_tail() if negative else self._in_tail()
            bottom, top = _height(WIDTHS[layer]), _height(WIDTHS_ABOVE[layer])
            if bottom + (top - bottom) * self._share() < _height(x):
                return -x if negative else x

    def _in_tail(self) -> float:
        while True:
            beyond = -log1p(-self._share()) / TAIL
            if -2 * log1p(-self._share()) > beyond**2:
                return TAIL + beyond
