"""Mark the files that students hand in."""

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from difkit.basics.saving import AnyPath
from difkit.teaching.answer_key import AnswerKey, read_key
from difkit.teaching.handing_in import FORMAT, in_words, plain_answer
from difkit.teaching.handing_out import class_list, composed
from difkit.teaching.paper import SECOND_EDITION, Paper
from difkit.teaching.questions import Question

LARGEST_FILE = 1_000_000  # bytes


def mark(
    students: Iterable[str], secret: str, folder: AnyPath, *, answer_key: AnyPath | None = None
) -> pd.DataFrame:
    """Mark every .json file in a folder and its subfolders, whatever they are now called.

    Gives a row for each student, and one for each file that is nobody's. Where `problem` is not
    empty there is no mark, which is not a zero. None of the students' code is run.

    Arguments:
        students: the names or student numbers that `assign` was given.
        secret: the sentence that `assign` was given.
        folder: where the files from `hand_in` are.
        answer_key: the file that `assign` wrote. The right answers of a paper that is not in it are
            worked out again from the secret.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     mark(["Ann Lee"], "a long secret sentence", folder)["problem"].tolist()
    ['nothing handed in']
    """
    names, folder = class_list(students), Path(folder).expanduser()
    if not folder.is_dir():
        raise FileNotFoundError(f"There is no folder {str(folder)!r} of answers.")
    key = {} if answer_key is None else read_key(Path(answer_key).expanduser())
    listed = {composed(name) for name in names}
    by_student: dict[str, dict[str, Any]] = defaultdict(dict)
    strays = []
    for path in sorted(folder.rglob("*.json")):
        file = path.relative_to(folder).as_posix()
        if ".ipynb_checkpoints" in path.parts:
            continue
        if (content := _read(path)) is None:
            strays.append({"file": file, "problem": "not a file that hand_in wrote"})
        elif composed(content["student"]) not in listed:
            strays.append({"file": file, "problem": f"{content['student']!r} is not on the list"})
        else:
            by_student[composed(content["student"])][file] = content
    rows = [{"student": name} | _marks(by_student[composed(name)], secret, key) for name in names]
    table = pd.DataFrame(rows + strays)
    first = ["student", "marks", "problem"]
    marked = next((row for row in rows if "marks" in row), {})  # it has every column, in order
    return table.reindex(columns=list(dict.fromkeys([*first, *marked, "file"])))


def _read(path: Path) -> dict[str, Any] | None:
    try:
        content = json.loads(path.read_bytes()) if path.stat().st_size < LARGEST_FILE else None
    except ValueError, OSError, RecursionError:
        return None
    match content:
        case {"format": kind, "student": str(), "fingerprint": str(), "answers": dict()}:
            return content if kind == FORMAT else None
    return None


def _marks(files: dict[str, Any], secret: str, key: AnswerKey) -> dict[str, Any]:
    if not files:
        return {"problem": "nothing handed in"}
    (file, content), *others = files.items()
    if any(other != content for _, other in others):
        return {"file": ", ".join(files), "problem": "these files differ; remove all but one"}
    questions = _questions(content["student"], content["fingerprint"], secret, key)
    if questions is None:
        reason = "made from other data; use the secret that handed them out"
        return {"file": file, "problem": reason}
    given = {name: _given(name, content) for name in questions}
    points = {name: int(question.is_right(given[name])) for name, question in questions.items()}
    feedback = [
        f"{name}: {question.feedback(given[name])}"
        for name, question in questions.items()
        if not points[name]
    ]
    words = {"feedback": " ".join(feedback), "memo": str(content["answers"].get("memo") or "")}
    shown = {f"{name}_given": in_words(answer) for name, answer in given.items()}
    return {"marks": sum(points.values()), "problem": "", **points, **words, "file": file, **shown}


def _questions(
    student: str, fingerprint: str, secret: str, key: AnswerKey
) -> dict[str, Question] | None:
    if (student, fingerprint) in key:
        return key[student, fingerprint]
    paper = Paper.handed_out(student, secret, fingerprint)
    return None if paper is None else paper.questions


def _given(question: str, content: dict[str, Any]) -> Any:
    """The answer, read as `hand_in` reads it today, in case the student had an older difkit.

    A paper of the first edition is taken as it stands, so that its marks never move.
    """
    answer = content["answers"].get(question)
    if content["fingerprint"].startswith(SECOND_EDITION):
        with suppress(ValueError):
            return plain_answer(question, answer)
    return answer
