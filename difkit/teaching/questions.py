"""A question of the assignment. Its rule for a mark is fixed, so that old marks never move."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

type Answer = float | list[str]  # a number, or item names in any order


@dataclass(frozen=True)
class Question:
    """The right answer, and the usual wrong ones under the words that explain them.

    >>> Question(0.5, {"The sign is reversed.": -0.5}, tolerance=0.01).feedback(-0.504)
    'The sign is reversed. The answer is 0.500.'
    """

    answer: Answer
    mistakes: dict[str, Answer] = field(default_factory=dict)
    tolerance: float = 0.0

    def is_right(self, given: Any) -> bool:
        return self._matches(given, self.answer)

    def feedback(self, given: Any) -> str:
        """What to tell a student who did not get the mark."""
        if given is None:
            return "No answer."
        shown = ", ".join(self.answer) if isinstance(self.answer, list) else f"{self.answer:.3f}"
        usual = [words for words, wrong in self.mistakes.items() if self._matches(given, wrong)]
        return " ".join([*usual[:1], f"The answer is {shown}."])

    def _matches(self, given: Any, expected: Answer) -> bool:
        try:
            if isinstance(expected, list):
                names = [given] if isinstance(given, str) else given
                return {str(name).strip().lower() for name in names} == set(expected)
            return abs(np.asarray(given, dtype=float).item() - expected) <= self.tolerance
        except TypeError, ValueError, OverflowError:  # not even the right kind of thing
            return False
