"""Checks for the lessons' exercises. Those of lesson 00 are in lesson_00.py, and so on."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from difkit.exercises.environment import check_environment
from difkit.exercises.exercise import Exercise, Feedback

__all__ = ["Exercise", "Feedback", "all_exercises", "check", "check_environment"]


def check(number: str, answer: Any) -> Feedback:
    """Say whether an answer is right and, if not, what probably went wrong.

    A wrong or missing answer raises no error, so it never stops the rest of a lesson.

    Arguments:
        number: the exercise's number, in quotes, such as "0.1".
        answer: your answer: a number, several numbers, a word or some names.

    >>> check("0.1", ...).verdict
    'Not tried'
    """
    exercises = all_exercises()
    if number not in exercises:
        raise ValueError(f"There is no exercise {number!r}. Give its number in quotes, as '0.1'.")
    return exercises[number].check(answer)


def all_exercises() -> dict[str, Exercise]:
    """Every exercise of the course, by number.

    >>> "0.1" in all_exercises()
    True
    """
    lessons = (module.name for module in iter_modules(__path__) if module.name.startswith("lesson"))
    return {
        number: exercise
        for lesson in lessons
        for number, exercise in import_module(f"{__name__}.{lesson}").EXERCISES.items()
    }
