"""Save a student's answers as a small file, which can be marked without running their code."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from difkit.basics.saving import save
from difkit.teaching.handing_out import file_name

FORMAT = "difkit answers 1"


def hand_in(student: str, fingerprint: str, **answers: Any) -> str:
    """Write the file to hand in, in the current folder, and say what it holds.

    Arguments:
        student: the name in the assignment's first cell.
        fingerprint: the digest of the data, from the same cell.
        answers: each answer under its question's name. `...` or None means not answered.

    >>> import contextlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    ...     hand_in("Ann Lee", "5f0c", raw_gap=-0.2, delta=...)
    'Hand in answers_Ann_Lee.json. Not answered yet: delta.'
    """
    plain = {name: _plain(name, answer) for name, answer in answers.items()}
    content = {"format": FORMAT, "student": student, "fingerprint": fingerprint, "answers": plain}
    path = Path(f"answers_{file_name(student)}.json")
    save(path, json.dumps(content, indent=1).encode())
    blank = [name for name, answer in plain.items() if answer is None]
    return f"Hand in {path}." + (f" Not answered yet: {', '.join(blank)}." if blank else "")


def _plain(name: str, answer: Any) -> Any:
    if answer is ... or answer is None:
        return None
    ordered = list(answer) if isinstance(answer, set) else answer
    value = np.squeeze(np.asarray(ordered)).tolist()  # a list of one becomes its only value
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str | int | float) for part in parts):
        raise ValueError(
            f"{name} is a {type(answer).__name__}. Give a number, a text or a list of item names."
        )
    return value
