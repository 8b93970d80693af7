"""Write docs/api.md from the public names and their docstrings: python -m scripts.api."""

import inspect
from pathlib import Path
from typing import Any

import difkit as dk
import difkit.exercises
import difkit.teaching

PAGE = Path(__file__).resolve().parents[1] / "docs/api.md"
HEAD = """# API reference

`import difkit as dk`. `help(dk.wald)` explains a name's arguments, with an example. The pages of
[the manual](../README.md#manual) say what the results hold.
`python -m scripts.api` writes this page.
"""
MODULES = {
    "dk": dk,
    "dk.datasets": dk.datasets,
    "dk.designs": dk.designs,
    "dk.explore": dk.explore,
    "dk.charts": dk.charts,
    "difkit.exercises": difkit.exercises,
    "difkit.teaching": difkit.teaching,
}


def public(module: Any) -> dict[str, Any]:
    """Its `__all__`, or else the documented names that it defines."""
    own = (
        name
        for name, thing in vars(module).items()
        if getattr(thing, "__module__", "") == module.__name__ and not name.startswith("_")
    )
    found = {name: getattr(module, name) for name in sorted(getattr(module, "__all__", own))}
    return {name: thing for name, thing in found.items() if callable(thing) and thing.__doc__}


def row(name: str, thing: Any) -> str:
    parameters = [
        p.replace(annotation=p.empty, default=p.default if _is_plain(p.default) else ...)
        for p in inspect.signature(thing).parameters.values()
    ]
    arguments = str(inspect.Signature(parameters)).replace("Ellipsis", "...")
    summary = " ".join(inspect.getdoc(thing).split("\n\n")[0].split())
    return f"| `{name}{'' if inspect.isclass(thing) else arguments}` | {summary} |\n"


def _is_plain(default: Any) -> bool:
    return default is inspect.Parameter.empty or isinstance(
        default, str | float | int | tuple | None
    )


def page() -> str:
    return HEAD + "".join(
        f"\n## {title}\n\n| name | what it is |\n| --- | --- |\n"
        + "".join(row(name, thing) for name, thing in public(module).items())
        for title, module in MODULES.items()
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
