"""Imports point down the floors and form no circle, and heavy libraries load only on use."""

import ast
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[1]
FLOORS = [
    {"basics", "resources"},
    {"responses", "reading", "checking", "datasets"},
    {"irt"},
    {"results", "charts"},
    {"fitting"},
    {"anchors"},
    {"methods", "bayes"},
    {"simulation"},
    {"cli", "teaching", "exercises", "explore", "reporting", "__init__", "__main__"},
]
FLOOR = {part: level for level, parts in enumerate(FLOORS) for part in parts}
UNKNOWN_LIBRARIES = {
    "irt": {"pandas", "altair"},
    "methods": {"ipywidgets", "anywidget"},
    "bayes": {"ipywidgets", "anywidget"},
    "simulation": {"ipywidgets", "anywidget"},
}


class Import(NamedTuple):
    """A module is its path as a tuple, such as ("difkit", "irt", "__init__")."""

    importer: tuple[str, ...]
    imported: tuple[str, ...]
    line: int
    in_function: bool

    def __str__(self):
        return f"{'/'.join(self.importer)}.py:{self.line} imports {'/'.join(self.imported)}"


def imports_under(root):
    """Every import in the package, those under TYPE_CHECKING and of lazy packages included."""
    found = []
    for path in sorted([*root.glob("difkit/**/*.py"), *root.glob("difkit/**/*.pyi")]):
        importer = path.relative_to(root).with_suffix("").parts
        tree = ast.parse(path.read_text(encoding="utf-8"))
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        hidden = {inner for function in functions for inner in ast.walk(function)}
        for node in ast.walk(tree):
            for name in dotted_names(node, importer):
                found.append(Import(importer, module_of(name, root), node.lineno, node in hidden))
    return found


def dotted_names(node, importer):
    if isinstance(node, ast.Import):
        return [tuple(alias.name.split(".")) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        package = importer[: -node.level] if node.level else ()
        module = node.module.split(".") if node.module else ()
        return [(*package, *module, alias.name) for alias in node.names]
    return []


def module_of(name, root):
    """The file that a dotted name comes from, or only the library if it is not difkit's."""
    while name[0] == "difkit":
        for module in (name, (*name, "__init__")):
            if root.joinpath(*module).with_suffix(".py").is_file():
                return module
        name = name[:-1]
    return name[:1]


def circle(imports, place_of):
    """The imports that make up one circle between places, or none."""
    graph = defaultdict(dict)
    for one in imports:
        importer, imported = place_of(one.importer), place_of(one.imported)
        if importer and imported and importer != imported:
            graph[importer].setdefault(imported, one)
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        places = error.args[1]
        return [str(graph[after][before]) for before, after in pairwise(places)]
    return []


def circle_within(folder, imports):
    """A circle between the subfolders of a folder and its own files, which count as one place.

    The folder's __init__ only lists its public names, so it stands above both. The files at the
    top of the package are on floors of their own.
    """

    def place_of(module):
        if module[: len(folder)] != folder:
            return None
        child, *below = module[len(folder) :]
        return child if below or child == "__init__" or len(folder) == 1 else "own files"

    return circle(imports, place_of)


IMPORTS = imports_under(ROOT)
OWN_IMPORTS = [one for one in IMPORTS if one.imported[0] == "difkit"]
PARTS = sorted({one.importer[1] for one in IMPORTS})
FOLDERS = sorted({one.importer[:-1] for one in IMPORTS})


@pytest.mark.parametrize("part", PARTS)
def test_imports_point_down(part):
    own = [one for one in OWN_IMPORTS if one.importer[1] == part]
    assert part in FLOOR
    assert [str(one) for one in own if FLOOR[one.imported[1]] > FLOOR[part]] == []


@pytest.mark.parametrize("part", PARTS)
def test_no_import_of_difkit_hides_in_a_function(part):
    assert [str(one) for one in OWN_IMPORTS if one.importer[1] == part and one.in_function] == []


@pytest.mark.parametrize(("part", "libraries"), UNKNOWN_LIBRARIES.items())
def test_a_floor_knows_nothing_of_the_libraries_above_it(part, libraries):
    own = [one for one in IMPORTS if one.importer[1] == part]
    assert [str(one) for one in own if one.imported[0] in libraries] == []


@pytest.mark.parametrize("folder", FOLDERS, ids="/".join)
def test_no_circle_between_folders(folder):
    assert circle_within(folder, OWN_IMPORTS) == []


def test_no_circle_between_files():
    assert circle(OWN_IMPORTS, lambda module: module) == []


def test_circles_are_found_wherever_they_hide(tmp_path):
    files = {
        "a/one.py": "if TYPE_CHECKING:\n    from difkit.a.inner.two import thing",
        "a/inner/two.py": "def late():\n    from ..three import thing",
        "a/three.py": "",
    }
    for name, text in files.items():
        (tmp_path / "difkit" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "difkit" / name).write_text(text)
    imports = imports_under(tmp_path)
    assert [one.in_function for one in imports] == [True, False]
    assert len(circle_within(("difkit", "a"), imports)) == 2
    assert circle(imports, lambda module: module) == []
    (tmp_path / "difkit/a/three.py").write_text("from difkit.a import one")
    assert len(circle(imports_under(tmp_path), lambda module: module)) == 3


def loaded_by(code, libraries):
    code += f"\nimport sys; print([name for name in {libraries} if name in sys.modules])"
    return subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1]


def test_a_wald_test_loads_no_charts_widgets_or_stan():
    code = "import difkit as dk; dk.wald(dk.designs.harpole().sample(1)).table"
    assert loaded_by(code, ("altair", "ipywidgets", "arviz", "cmdstanpy")) == "[]"


def test_the_commands_help_loads_no_numerical_library():
    code = "from difkit.cli import main\ntry: main(['--help'])\nexcept SystemExit: pass"
    assert loaded_by(code, ("numpy", "pandas", "scipy")) == "[]"
