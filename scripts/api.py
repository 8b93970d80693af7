"""Write docs/api.md from the public names and their docstrings: python -m scripts.api.

A name is public if one of MODULES offers it, if the docs or the course show it, or if an earlier
release showed it: students keep their copies of the lessons.
"""

import ast
import inspect
import json
import pkgutil
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/api.md"
RELEASED = ROOT / "tests/released/names.txt"
HEAD = """# API reference

`import difkit as dk`. `help(dk.wald)` explains a name's arguments, with an example. The pages of
[the manual](../README.md#manual) say what the results hold.

This page lists every name that the docs, the lessons, the assignment or an explorer's code box
shows, under the module that it comes from. `python -m scripts.api` writes it.
"""
MODULES = (
    "difkit",
    "difkit.datasets",
    "difkit.designs",
    "difkit.explore",
    "difkit.charts",
    "difkit.exercises",
    "difkit.teaching",
)
FROM_IMPORT = re.compile(r"\bfrom (difkit[\w.]*) import (\([^)]*\)|\w+(?: as \w+)?(?:, \w+)*)")
DOTTED = re.compile(r"(?<![\w./-])(?:dk|difkit)((?:\.[A-Za-z]\w*)+)")


def shown_texts(root: Path = ROOT) -> Iterator[str]:
    """The docs, the lessons with their solutions, the assignment, and the explorers' code boxes."""
    for path in [root / "README.md", *root.glob("docs/**/*.md")]:
        if path.name != PAGE.name:
            yield path.read_text(encoding="utf-8")
    for path in [*root.glob("notebooks/**/*.ipynb"), *root.glob("difkit/teaching/*.ipynb")]:
        if ".ipynb_checkpoints" not in path.parts:
            yield from ("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])
    for path in root.glob("difkit/explore/**/*.py"):
        # A code box is put together from strings. A docstring is a string that stands alone.
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and node not in docstrings:
                yield str(node.value)


def names_in(text: str) -> set[str]:
    """The dotted names in a text, in full.

    >>> sorted(names_in("from difkit.irt import a, b; dk.wald(data)"))
    ['difkit.irt.a', 'difkit.irt.b', 'difkit.wald']
    """
    found = set()
    for module, names in FROM_IMPORT.findall(text):
        without_aliases = re.sub(r" as \w+", "", names)
        found |= {f"{module}.{name}" for name in re.findall(r"\w+", without_aliases)}
    return found | {f"difkit{rest}" for rest in DOTTED.findall(FROM_IMPORT.sub("", text))}


def shown_names(root: Path = ROOT) -> set[str]:
    return {name for text in shown_texts(root) for name in names_in(text)}


def find(name: str) -> Any:
    """What a dotted name stands for. It raises an error if there is no such thing."""
    parent, _, last = name.rpartition(".")
    if parent and hasattr(owner := find(parent), last):
        return getattr(owner, last)
    return pkgutil.resolve_name(name)


def offered(module: Any) -> list[str]:
    """Its `__all__`, or else the documented names that it defines."""
    own = (
        name
        for name, thing in vars(module).items()
        if getattr(thing, "__module__", "") == module.__name__ and not name.startswith("_")
    )
    things = {name: getattr(module, name) for name in getattr(module, "__all__", own)}
    return [name for name, thing in things.items() if callable(thing) and thing.__doc__]


def public() -> dict[str, Any]:
    """Every public name, with the thing that it stands for."""
    names = {f"{module}.{name}" for module in MODULES for name in offered(find(module))}
    names |= shown_names() | set(RELEASED.read_text().split())
    return {name: find(name) for name in sorted(names)}


def split(name: str) -> tuple[str, str]:
    """A name's module and the rest, as in ("difkit", "Study.load")."""
    module = name.rpartition(".")[0]
    while not inspect.ismodule(find(module)):
        module = module.rpartition(".")[0]
    return module, name.removeprefix(f"{module}.")


def row(name: str, thing: Any) -> str:
    if not (callable(thing) or inspect.ismodule(thing)):
        return f"| `{name}` | A constant, of type `{type(thing).__name__}`. |\n"
    summary = " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())
    arguments = _arguments(thing) if inspect.isroutine(thing) else ""
    return f"| `{name}{arguments}` | {summary} |\n"


def _arguments(function: Any) -> str:
    parameters = [
        p.replace(annotation=p.empty, default=p.default if _is_plain(p.default) else ...)
        for p in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def _is_plain(default: Any) -> bool:
    return default is inspect.Parameter.empty or isinstance(
        default, str | float | int | tuple | None
    )


def title(module: str) -> str:
    """`dk.` stands for the modules that `import difkit as dk` reaches with no further import."""
    reached = ["difkit", *(f"difkit.{name}" for name in find("difkit").__all__)]
    return module.replace("difkit", "dk", 1) if module in reached else module


def page() -> str:
    rows: dict[str, list[str]] = defaultdict(list, {module: [] for module in MODULES})
    for name, thing in public().items():
        module, rest = split(name)
        rows[module].append(row(rest, thing))
    return HEAD + "".join(
        f"\n## {title(module)}\n\n| name | what it is |\n| --- | --- |\n{''.join(own_rows)}"
        for module, own_rows in rows.items()
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
