"""Write each student's data and notebook."""

import ast
import json
import ntpath
import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from difkit.basics.saving import AnyPath, destination, save
from difkit.teaching.answer_key import AnswerKey, read_key, write_key
from difkit.teaching.paper import Paper, check_secret

MOST_STUDENTS = 2000
NOTEBOOK = "assignment.ipynb"


def assign(
    students: Iterable[str], secret: str, folder: AnyPath, *, answer_key: AnyPath | None = None
) -> list[Path]:
    """Make a folder for each student, with data.csv and assignment.ipynb. Returns the new ones.

    A student's folder that is already there stays as it is, so late students can be added. A
    folder with papers from another secret is refused.

    Arguments:
        students: their names or student numbers, at most 2,000.
        secret: a sentence of 12 characters or more. It and the name decide each student's data, so
            keep it for marking, and keep it from students.
        folder: where the students' folders go.
        answer_key: a .json file outside that folder, to which the right answers are added. Without
            it, `mark` works them out again from the secret.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     [path.name for path in assign(["Ann Lee"], "a long secret sentence", folder)]
    ['Ann_Lee']
    """
    names, folder = class_list(students), Path(folder).expanduser()
    check_secret(secret)
    key_file = None if answer_key is None else destination(answer_key, ".json")
    if key_file and key_file.resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"Students would get {key_file} too. Keep it outside {folder}.")
    key: AnswerKey = read_key(key_file) if key_file and key_file.exists() else {}
    made = []
    try:
        for student in _without_paper(names, secret, folder):
            paper, own = Paper.of(student, secret), folder / file_name(student)
            key[student, paper.fingerprint] = paper.questions
            _write(student, paper, own)
            made.append(own)
    finally:  # also after an interruption, so that every paper has its answers in the key
        if key_file and made:
            write_key(key_file, key)
    return made


def _without_paper(names: list[str], secret: str, folder: Path) -> list[str]:
    """Those who still need a paper, after checking the papers that the folder holds."""
    owners: dict[str, str | None] = {}  # by folder; None if the notebook no longer says
    for notebook in sorted(folder.glob(f"*/{NOTEBOOK}")):
        student, fingerprint = _written_in(notebook)
        if student and Paper.handed_out(student, secret, fingerprint) is None:
            raise ValueError(
                f"The paper in {notebook.parent} was made with another secret. Use that secret, "
                "or name a new folder. Nothing was written."
            )
        owners[_folded(notebook.parent.name)] = student and composed(student)
    served = set(owners.values())
    waiting = [name for name in names if composed(name) not in served]
    for name in waiting:
        if owner := owners.get(_folded(file_name(name))):
            raise _shared_folder(owner, name)
    return [name for name in waiting if _folded(file_name(name)) not in owners]


def _written_in(notebook: Path) -> tuple[str | None, str]:
    """The student and the fingerprint that `_notebook` put there."""
    try:
        for cell in json.loads(notebook.read_bytes())["cells"]:
            source = "".join(cell["source"])
            if found := re.match(r"student = (.+)\nfingerprint = '(.+)'", source):
                return ast.literal_eval(found[1]), found[2]
    except ValueError, KeyError, TypeError, SyntaxError:
        pass
    return None, ""


def _write(student: str, paper: Paper, own: Path) -> None:
    table = paper.data.to_frame().rename(columns={"group": "mode"})
    data, content = own / "data.csv", table.to_csv(index=False, lineterminator="\n").encode()
    if data.exists() and data.read_bytes() != content:
        raise FileExistsError(f"{data} holds other data. Move it, or name another folder.")
    own.mkdir(parents=True, exist_ok=True)
    save(data, content)
    save(own / NOTEBOOK, _notebook(student, paper).encode())


def _notebook(student: str, paper: Paper) -> str:
    """The template, with this student's values in the cell that is tagged `parameters`."""
    notebook = json.loads(Path(__file__).with_name(NOTEBOOK).read_bytes())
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
        if (own := _folded(file_name(name))) in taken:
            raise _shared_folder(taken[own], name)
        taken[own] = name
    return names


def _shared_folder(first: str, second: str) -> ValueError:
    return ValueError(
        f"The students {first!r} and {second!r} would share a folder. Use student numbers, or add "
        "to one name."
    )


def file_name(student: str) -> str:
    """The name with _ in place of whatever is not safe in a file's name.

    >>> file_name("Zoë O'Neil"), file_name("सीता")
    ('Zoë_O_Neil', 'सीता')
    """
    runs = groupby(composed(student), _is_safe)
    name = "".join("".join(run) if safe else "_" for safe, run in runs)[:60]
    return f"{name}_" if ntpath.isreserved(name) else name  # Windows keeps "Con" and "Aux"


def _is_safe(character: str) -> bool:
    """A letter, a digit, or a mark such as the vowel signs of Indian scripts."""
    return character in "_-" or unicodedata.category(character)[0] in "LNM"


def composed(name: str) -> str:
    """Unicode can spell é as one character or as two. This is the spelling with one."""
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return composed(name).casefold()  # Windows and macOS take such names for the same
