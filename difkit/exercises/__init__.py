"""Checks for the lessons' exercises. Those of lesson 00 are in lesson_00.py, and so on."""

from dataclasses import replace
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from difkit.basics.notebook import notebook_shell
from difkit.exercises.environment import check_environment
from difkit.exercises.exercise import SIGNS, Exercise, Feedback

__all__ = ["Exercise", "Feedback", "all_exercises", "check", "check_environment", "check_lesson"]


def check(number: str, answer: Any) -> Feedback:
    """Say whether an answer is right and, if not, what probably went wrong.

    Two decimals are enough, and any natural form will do: a list, a Series or a table's rows. A
    wrong or missing answer raises no error, so it never stops the rest of a lesson.

    Arguments:
        number: the exercise's number, in quotes, such as "0.1".
        answer: your answer: a number, several numbers, a word or some names.

    >>> check("0.1", ...).verdict
    'Not tried'
    """
    exercises = all_exercises()
    if number not in exercises:
        raise ValueError(f"There is no exercise {number!r}. Give its number in quotes, as '0.1'.")
    return replace(exercises[number].check(answer), number=number)


def check_lesson(lesson: int | str) -> None:
    """Print which exercises of a lesson you have got right, since the kernel was started.

    It reads the notebook's own record of results, so each `check` must be its cell's last line.

    Arguments:
        lesson: the lesson's number, such as 4 or "04".

    >>> check_lesson(0)
    ○ 0.1 Not tried
    ○ 0.2 Not tried
    0 of 2 right.
    """
    prefix = f"{str(lesson).lstrip('0') or 0}."
    verdicts = {number: "Not tried" for number in all_exercises() if number.startswith(prefix)}
    if not verdicts:
        raise ValueError(f"There is no lesson {lesson!r}. Give its number, such as 4.")
    shell = notebook_shell()
    for result in shell.user_ns["Out"].values() if shell else []:
        if isinstance(result, Feedback) and result.number in verdicts:
            verdicts[result.number] = result.verdict
    for number, verdict in verdicts.items():
        print(SIGNS[verdict], number, verdict)
    print(f"{list(verdicts.values()).count('Right')} of {len(verdicts)} right.")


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
