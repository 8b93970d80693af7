"""An exercise knows its right answer, and the usual wrong ones."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

import numpy as np

from difkit.exercises.answers import (
    is_fine_rounding,
    is_rounding,
    is_sensible_rounding,
    names,
    numbers,
    same_word,
)

type Verdict = Literal["Right", "Not yet", "Not tried"]

SIGNS = {"Right": "✓", "Not yet": "✗", "Not tried": "○"}
HOW_TO_ANSWER = (
    "Put your answer in place of the ... and run both cells. For a number, two decimals are enough."
)


@dataclass(frozen=True)
class Feedback:
    """What `check` says about an answer.

    Arguments:
        verdict: "Right", "Not yet" or "Not tried".
        message: why it is right, or what to try next.
        number: the exercise that it is about.

    >>> Feedback("Not yet", "Square it.")
    Not yet. Square it.
    """

    verdict: Verdict
    message: str
    number: str = ""

    def __repr__(self) -> str:
        return f"{self.verdict}. {self.message}"

    def _repr_html_(self) -> str:
        return f"<p><b>{SIGNS[self.verdict]} {self.verdict}.</b> {escape(self.message)}</p>"


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """Answers are functions, so that they are computed when needed and never go out of date.

    An answer is a number, an array of numbers, a word, or some names in any order.

    Arguments:
        answer: a function that gives the right answer.
        why: what is said after a right answer.
        hint: what is said after a wrong answer that is none of the usual ones.
        mistakes: for each usual mistake, what is said and a function that gives its answer.
        tolerance: how far a number may lie from the answer, to allow for rounding on the way to
            it. A sensible rounding of the answer itself always counts.
        share: whether the answer is a share, which may also be given as a percentage.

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
    share: bool = False

    def check(self, given: Any) -> Feedback:
        """Judge an answer. A mistake is named only if nothing else explains the answer."""
        if given is ... or given is None:
            return Feedback("Not tried", HOW_TO_ANSWER)
        if isinstance(given, Iterator):  # it could be read only once
            given = list(given)
        answer = self.answer()
        if self._matches(given, answer, is_sensible_rounding):
            return Feedback("Right", self.why)
        if self._matches(given, answer, is_rounding):
            return Feedback("Not yet", "That is near, but rounded too far. Give two decimals.")
        usual = [
            words
            for words, wrong in self.mistakes.items()
            if self._matches(given, wrong(), is_fine_rounding)
        ]
        return Feedback("Not yet", usual[0] if len(usual) == 1 else self.hint)

    def _matches(self, given: Any, expected: Any, rounds: Callable[[float, float], bool]) -> bool:
        try:
            if isinstance(expected, str):
                return same_word(given, expected)
            if np.size(expected) == 0 or np.asarray(expected).dtype.kind not in "biuf":
                return set(names(given)) == set(names(expected))
            values, exact = numbers(given), numbers(expected)
        except TypeError, ValueError, ArithmeticError, LookupError:  # not the right kind of thing
            return False
        if self.share:
            values = np.where(values > 1, values / 100, values)
        return len(values) == len(exact) and all(
            abs(value - target) <= self.tolerance or rounds(value, target)
            for value, target in zip(values.tolist(), exact.tolist(), strict=True)
        )
