"""Write each student's data and notebook."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from difkit.basics.saving import AnyPath, save
from difkit.teaching.paper import Paper

MOST_STUDENTS = 2000
TEMPLATE = Path(__file__).with_name("assignment.ipynb")


def assign(students: Iterable[str], secret: str, folder: AnyPath) -> list[Path]:
    """Make a folder for each student, with data.csv and assignment.ipynb. Returns the new ones.

    A student's folder that is already there stays as it is, so late students can be added.

    Arguments:
        students: their names or student numbers, at most 2,000.
        secret: a sentence of 12 characters or more. It and the name decide each student's data, so
            keep it for marking, and keep it from students.
        folder: where the students' folders go.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [path.name for path in assign(["Ann Lee"], "a long secret sentence", folder)]
    ['Ann_Lee']
    """
    made = []
    for student in class_list(students):
        own = Path(folder).expanduser() / file_name(student)
        if (own / "assignment.ipynb").exists():
            continue
        paper = Paper.of(student, secret)
        own.mkdir(parents=True, exist_ok=True)
        table = paper.data.to_frame().rename(columns={"group": "mode"})
        save(own / "data.csv", table.to_csv(index=False).encode())
        save(own / "assignment.ipynb", _notebook(student, paper).encode())
        made.append(own)
    return made


def _notebook(student: str, paper: Paper) -> str:
    """The template, with this student's values in the cell that is tagged `parameters`."""
    notebook = json.loads(TEMPLATE.read_bytes())
    values = {
        "student": student,
        "fingerprint": paper.fingerprint,
        "item": paper.item,
        "proposed": paper.proposed,
    }
    for cell in notebook["cells"]:
        if "parameters" in cell["metadata"].get("tags", []):
            cell["source"] = "\n".join(f"{name} = {value!r}" for name, value in values.items())
    return json.dumps(notebook, indent=1)


def class_list(students: Iterable[str]) -> list[str]:
    """The names without blanks, after checking that each gets a folder of its own."""
    names = [name.strip() for name in students if name.strip()]
    if isinstance(students, str) or not 0 < len(names) <= MOST_STUDENTS:
        raise ValueError(f"Give a list of 1 to {MOST_STUDENTS:,} students, one to a line.")
    taken: dict[str, str] = {}
    for name in names:
        key = file_name(name).casefold()  # as on Windows and macOS
        if key in taken:
            raise ValueError(
                f"The students {taken[key]!r} and {name!r} would share a folder. Use student "
                "numbers, or add to one name."
            )
        taken[key] = name
    return names


def file_name(student: str) -> str:
    return re.sub(r"[^\w-]+", "_", student)[:60]
