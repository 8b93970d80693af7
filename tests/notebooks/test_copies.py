"""The committed notebooks are what their sources make. nbval compares their outputs."""

import nbformat
import pytest

from difkit.exercises import all_exercises
from scripts.lessons import NOTEBOOKS, SOURCES, copies

COPIES = {path: notebook for source in SOURCES for path, notebook in copies(source).items()}
each_copy = pytest.mark.parametrize("path", COPIES, ids=lambda p: str(p.relative_to(NOTEBOOKS)))


def written(notebook):
    return notebook.metadata, [(c.cell_type, c.source, c.metadata) for c in notebook.cells]


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


@each_copy
def test_a_copy_is_not_stale(path):
    assert written(nbformat.read(path, 4)) == written(COPIES[path]), "Run `make lessons`."


@each_copy
def test_a_copy_was_run_and_holds_only_what_github_can_show(path):
    cells = code_cells(path)
    outputs = [output for cell in cells for output in cell.outputs]
    kinds = {kind for output in outputs for kind in output.get("data", {})}
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert "image/png" in kinds
    assert kinds <= {"image/png", "text/html", "text/markdown", "text/plain"}
    assert not [output for output in outputs if output.get("name") == "stderr"]
    assert path.stat().st_size < 500_000


@each_copy
def test_solutions_pass_their_checks_and_stubs_do_not(path):
    checks = [cell for cell in code_cells(path) if cell.source.startswith("check(")]
    verdicts = {cell.outputs[0].data["text/plain"].split(".")[0] for cell in checks}
    assert verdicts == {"Right" if path.parent.name == "solutions" else "Not tried"}


def test_every_exercise_is_set_in_a_lesson():
    text = "".join(source.read_text("utf-8") for source in SOURCES)
    assert [number for number in all_exercises() if f'check("{number}"' not in text] == []
