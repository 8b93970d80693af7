"""Run the code that a learner sees, so that prose is tested against that and not against a copy."""

from types import SimpleNamespace

from scripts.lessons import NOTEBOOKS, copies


def variables_of(name, until=None):
    """What a lesson's solution leaves defined. Cells that only show an explorer are passed over.

    `until` is a heading at which to stop.
    """
    source, variables = NOTEBOOKS / "source" / f"{name}.py", {}
    for cell in copies(source)[NOTEBOOKS / "solutions" / f"{name}.ipynb"].cells:
        if until and until in cell.source:
            break
        if cell.cell_type == "code" and not cell.source.startswith(("dk.explore", "check(")):
            exec(cell.source, variables)
    return SimpleNamespace(**variables)


def variables_on_screen(explorer):
    """What the lines under an explorer leave defined."""
    explorer.wait()
    variables = {}
    exec("import numpy as np, difkit as dk\n" + explorer.view.frame["code"], variables)
    return SimpleNamespace(**variables)
