"""Checks of the arguments that many calls share."""

from collections.abc import Collection
from numbers import Integral


def check_choice(name: str, choice: object, choices: Collection[str]) -> None:
    """Stop unless the argument called `name` is one of its choices."""
    if not isinstance(choice, str) or choice not in choices:
        raise ValueError(f"{name}={choice!r} is unknown. Choose from {', '.join(choices)}.")


def is_whole(value: object, low: int, high: float = float("inf")) -> bool:
    """Is it a whole number in this range? True is not, though Python counts it as 1.

    >>> is_whole(3, 1), is_whole(2.5, 1), is_whole(True, 1)
    (True, False, False)
    """
    return isinstance(value, Integral) and not isinstance(value, bool) and low <= int(value) <= high


def check_whole(name: str, value: object, low: int, high: int | None = None) -> None:
    """Stop unless the argument called `name` is a whole number from `low` to `high`."""
    if not is_whole(value, low, float("inf") if high is None else high):
        end = "" if high is None else f" to {high:,}"
        raise ValueError(f"{name}={value!r} must be a whole number from {low}{end}.")
