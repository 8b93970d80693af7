"""Mark the files that students hand in."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from difkit.basics.saving import AnyPath
from difkit.teaching.handing_in import FORMAT
from difkit.teaching.handing_out import class_list
from difkit.teaching.paper import Paper

LARGEST_FILE = 1_000_000  # bytes


def mark(students: Iterable[str], secret: str, folder: AnyPath) -> pd.DataFrame:
    """Mark every .json file in a folder and its subfolders, whatever they are now called.

    Gives a row for each student, and one for each file that is nobody's. Where `problem` is not
    empty there is no mark, which is not a zero. None of the students' code is run.

    Arguments:
        students: the names or student numbers that `assign` was given.
        secret: the sentence that `assign` was given.
        folder: where the files from `hand_in` are.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     mark(["Ann Lee"], "a long secret sentence", folder)["problem"].tolist()
    ['nothing handed in']
    """
    names, folder = class_list(students), Path(folder).expanduser()
    if not folder.is_dir():
        raise FileNotFoundError(f"There is no folder {str(folder)!r} of answers.")
    by_student: dict[str, dict[str, Any]] = defaultdict(dict)
    strays = []
    for path in sorted(folder.rglob("*.json")):
        file = path.relative_to(folder).as_posix()
        if ".ipynb_checkpoints" in path.parts:
            continue
        if (content := _read(path)) is None:
            strays.append({"file": file, "problem": "not a file that hand_in wrote"})
        elif content["student"] not in names:
            strays.append({"file": file, "problem": f"{content['student']!r} is not on the list"})
        else:
            by_student[content["student"]][file] = content
    rows = [{"student": name} | _marks(name, secret, by_student[name]) for name in names]
    table = pd.DataFrame(rows + strays)
    first = ["student", "marks", "problem"]
    return table.reindex(columns=[*first, *table.columns.drop(first, errors="ignore")])


def _read(path: Path) -> dict[str, Any] | None:
    try:
        content = json.loads(path.read_bytes()) if path.stat().st_size < LARGEST_FILE else None
    except ValueError, OSError, RecursionError:
        return None
    match content:
        case {"format": kind, "student": str(), "fingerprint": str(), "answers": dict()}:
            return content if kind == FORMAT else None
    return None


def _marks(student: str, secret: str, files: dict[str, Any]) -> dict[str, Any]:
    if not files:
        return {"problem": "nothing handed in"}
    (file, content), *others = files.items()
    if any(other != content for _, other in others):
        return {"file": ", ".join(files), "problem": "these files differ; remove all but one"}
    paper = Paper.handed_out(student, secret, content["fingerprint"])
    if paper is None:
        return {
            "file": file,
            "problem": "made from other data; use the secret that handed them out",
        }
    given = {name: content["answers"].get(name) for name in paper.questions}
    points = {name: int(paper.questions[name].is_right(given[name])) for name in given}
    feedback = [
        f"{name}: {question.feedback(given[name])}"
        for name, question in paper.questions.items()
        if not points[name]
    ]
    words = {"feedback": " ".join(feedback), "memo": str(content["answers"].get("memo") or "")}
    return {"marks": sum(points.values()), "problem": "", **points, **words, "file": file}
