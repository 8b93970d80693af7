"""Imports point down the list of floors and never up, and heavy libraries load only on use."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "difkit"
FLOORS = [
    {"arguments", "arrays", "words", "resources", "saving", "typed_options"},
    {"responses", "reading", "checking", "datasets"},
    {"irt"},
    {"results", "charts"},
    {"methods", "anchors", "bayes", "purification"},
    {"simulation"},
    {"explore", "exercises", "reporting", "teaching", "cli", "__main__", "__init__"},
]


def floor(name):
    return next(level for level, names in enumerate(FLOORS) if name in names)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    "part",
    sorted(p.stem for p in PACKAGE.iterdir() if p.suffix == ".py" or (p / "__init__.py").exists()),
)
def test_imports_point_down(part):
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        for name in imports(path):
            library, module, *_ = [*name.split("."), "__init__"]
            if library == "difkit":
                known = module if any(module in names for names in FLOORS) else "__init__"
                assert floor(known) <= floor(part), f"{path.name} imports {name}"
            if part == "irt":
                assert library not in ("pandas", "altair"), f"{path.name} imports {name}"


def test_a_wald_test_loads_no_charts_widgets_or_stan():
    code = (
        "import sys, difkit as dk; dk.wald(dk.designs.harpole().sample(1)).table;"
        "print([m for m in ('altair', 'ipywidgets', 'arviz', 'cmdstanpy') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
