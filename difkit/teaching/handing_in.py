"""Save a student's answers as a small file, which can be marked without running their code."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from difkit.basics.saving import save
from difkit.exercises.answers import names, numbers
from difkit.teaching.handing_out import file_name
from difkit.teaching.paper import NAMES

FORMAT = "difkit answers 1"
WANTS_A_NUMBER = ("raw_gap", "delta", "impact")
WANTS_ITEMS = ("suspect", "flagged", "tilted")


def hand_in(student: str, fingerprint: str, **answers: Any) -> str:
    """Write the file to hand in, in the current folder, and say what it holds.

    An answer may come in any natural form, such as "item01, item03", a row's label or a column of
    True and False. One that cannot be read stops here, while the student can still mend it.

    Arguments:
        student: the name in the assignment's first cell.
        fingerprint: the digest of the data, from the same cell.
        answers: each answer under its question's name. `...` or None means not answered.

    >>> import contextlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    ...     print(hand_in("Ann Lee", "5f0c", tilted=("item13", "screen"), delta=...))
    Hand in answers_Ann_Lee.json. Not answered yet: delta.
    tilted: item13
    """
    plain = {name: plain_answer(name, answer) for name, answer in answers.items()}
    content = {"format": FORMAT, "student": student, "fingerprint": fingerprint, "answers": plain}
    path = Path(f"answers_{file_name(student)}.json")
    save(path, json.dumps(content, indent=1).encode())
    blank = [name for name, answer in plain.items() if answer is None]
    heading = f"Hand in {path}." + (f" Not answered yet: {', '.join(blank)}." if blank else "")
    answered = [name for name in plain if name not in (*blank, "memo")]
    return "\n".join([heading, *(f"{name}: {in_words(plain[name])}" for name in answered)])


def plain_answer(question: str, answer: Any) -> Any:
    """An answer as the file holds it: None, a number, a text or a list of item names.

    >>> plain_answer("flagged", "Item 3 and item12"), plain_answer("raw_gap", "-0,25")
    (['item03', 'item12'], -0.25)
    """
    if answer is ... or answer is None:
        return None
    try:
        if question in WANTS_A_NUMBER:
            return _number(answer)
        return _items(answer) if question in WANTS_ITEMS else _text(answer)
    except TypeError, ValueError, ZeroDivisionError, OverflowError:
        wanted = "item names, such as 'item01'" if question in WANTS_ITEMS else "a text"
        raise ValueError(
            f"{question} is a {type(answer).__name__} that cannot be read as an answer. "
            f"Give {'one number' if question in WANTS_A_NUMBER else wanted}."
        ) from None


def in_words(answer: Any) -> str:
    if isinstance(answer, list):
        return ", ".join(map(str, answer)) or "none"
    return "" if answer is None else f"{answer:.4f}" if isinstance(answer, float) else str(answer)


def _number(answer: Any) -> float:
    if isinstance(answer, str):
        answer = answer.replace(",", ".")  # there is one number, so a comma is its decimal mark
    (number,) = numbers(answer).tolist()
    if not np.isfinite(number):
        raise ValueError
    return number


def _items(answer: Any) -> str | list[str]:
    """Items by name, or else by number. Other words, such as a group's name, are passed over."""
    words = " ".join(names(answer if isinstance(answer, Iterable) else [answer]))
    found = re.findall(r"item[ _]?(\d+)", words) or words.split()
    items = list(dict.fromkeys(f"item{int(number):02}" for number in found))
    if not set(items) <= set(NAMES):
        raise ValueError
    return items[0] if len(items) == 1 else items


def _text(answer: Any) -> Any:
    if not isinstance(answer, str | int | float):
        raise TypeError
    return answer
