"""An exercise knows its right answer, and the usual wrong ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

import numpy as np

Verdict = Literal["Right", "Not yet", "Not tried"]


@dataclass(frozen=True)
class Feedback:
    """What `check` says about an answer.

    Arguments:
        verdict: "Right", "Not yet" or "Not tried".
        message: why it is right, or what to try next.

    >>> Feedback("Not yet", "Square it.")
    Not yet. Square it.
    """

    verdict: Verdict
    message: str

    def __repr__(self) -> str:
        return f"{self.verdict}. {self.message}"

    def _repr_html_(self) -> str:
        sign = {"Right": "✓", "Not yet": "✗", "Not tried": "○"}[self.verdict]
        return f"<p><b>{sign} {self.verdict}.</b> {escape(self.message)}</p>"


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """Answers are functions, so that they are computed when needed and never go out of date.

    An answer is a number, an array of numbers, a word, or some names in any order.

    Arguments:
        answer: a function that gives the right answer.
        why: what is said after a right answer.
        hint: what is said after a wrong answer that is none of the usual ones.
        mistakes: for each usual mistake, what is said and a function that gives its answer.
        tolerance: how far a number may lie from the answer.

    >>> mean = Exercise(
    ...     answer=lambda: 2.0,
    ...     why="The mean is the sum over the count.",
    ...     hint="Add up 1, 2 and 3, then divide.",
    ...     mistakes={"That is the sum.": lambda: 6.0},
    ... )
    >>> mean.check(6)
    Not yet. That is the sum.
    """

    answer: Callable[[], Any]
    why: str
    hint: str
    mistakes: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    tolerance: float = 0.001

    def check(self, given: Any) -> Feedback:
        if given is ... or given is None:
            return Feedback("Not tried", "Put your answer in place of the ... and run both cells.")
        if self._matches(given, self.answer()):
            return Feedback("Right", self.why)
        usual = (words for words, wrong in self.mistakes.items() if self._matches(given, wrong()))
        return Feedback("Not yet", next(usual, self.hint))

    def _matches(self, given: Any, expected: Any) -> bool:
        try:
            if np.asarray(expected).dtype.kind not in "biuf":
                return _names(given) == _names(expected)
            given, expected = (np.squeeze(np.asarray(x, dtype=float)) for x in (given, expected))
        except TypeError, ValueError:  # not even the right kind of thing
            return False
        return given.shape == expected.shape and np.allclose(given, expected, 0, self.tolerance)


def _names(names: Any) -> set[str]:
    return {str(name).strip().lower() for name in ([names] if isinstance(names, str) else names)}
