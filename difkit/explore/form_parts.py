"""The fields, paragraphs and code box of the upload form."""

import sys
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

import ipywidgets as widgets

from difkit.reporting.typed_options import ANALYSIS, READ

# The choices that are made from menus of the file's own columns and groups.
PICKED = {
    "group": "the column of the groups to compare",
    "reference": "the group that the others are compared with; leave it empty for the largest",
    "ignore": "columns that are not items, such as an ID. Shift or Ctrl picks several",
    "items": "or pick the items. With none picked, all other columns are items",
    "weights": "the column of sampling weights, if any",
    "cluster": "the column of schools, clinics or the like, if any",
}
OPTIONS = READ | ANALYSIS


def field(name: str) -> Any:
    look = {"description": name, "layout": {"width": "340px", "flex": "none"}}
    if name in ("items", "ignore"):
        return widgets.SelectMultiple(rows=5, **look)
    if name in PICKED or OPTIONS[name].choices:
        return widgets.Dropdown(options=["", *OPTIONS[name].choices], **look)
    return widgets.Text(continuous_update=False, **look)


def row(name: str, field: Any) -> widgets.HBox:
    """A field beside its meaning. A list gets a button, because no click empties it."""
    beside = [widgets.HTML(paragraph(PICKED.get(name) or OPTIONS[name].meaning))]
    if isinstance(field, widgets.SelectMultiple):
        beside.append(widgets.Button(description=f"Clear {name}"))
        beside[-1].on_click(lambda _: clear(field))
    return widgets.HBox([field, widgets.VBox(beside)])


def clear(field: Any) -> None:
    field.value = () if isinstance(field.value, tuple) else ""


def offer(menu: Any, names: Sequence[str]) -> None:
    """Change a menu's entries, and keep those of the choices that are still among them."""
    chosen = menu.value
    if isinstance(chosen, tuple):
        menu.options, menu.value = tuple(names), tuple(name for name in chosen if name in names)
    else:
        menu.options, menu.value = ("", *names), chosen if chosen in names else ""


def paragraph(words: str, alert: bool = False) -> str:
    # The classes keep MathJax from reading a $ in a user's names as mathematics.
    look = "font-weight: bold; border-left: 4px solid #d55e00; padding-left: 8px;" if alert else ""
    return (
        f'<p class="tex2jax_ignore mathjax_ignore" role="{"alert" if alert else "note"}" '
        f'style="{look} line-height: 1.4; margin: 5px 4px; max-width: 760px">{escape(words)}</p>'
    )


def name_in_notebook(form: object) -> str:
    """A name by which code in another cell reaches the form. If it has none, it is given one."""
    variables = vars(sys.modules["__main__"])  # a notebook's variables live in this module
    for name, value in variables.items():
        if value is form and not name.startswith("_"):
            return name
    name = "my_form"
    while name in variables:
        name += "_"
    variables[name] = form
    return name


def code_box(
    form: str, file: str, key_file: str, reading: Mapping[str, Any], settings: Mapping[str, Any]
) -> str:
    """The code that repeats the analysis. Its variables start with my_, to spare a lesson's."""

    def call(*first: str, arguments: Mapping[str, Any]) -> str:
        return ", ".join([*first, *(f"{name}={value!r}" for name, value in arguments.items())])

    key = f", key={form}.files[{key_file!r}]" if key_file else ""
    report = call("my_data", repr("my_report.html"), arguments=settings)
    lines = [
        "import difkit as dk",
        "",
        f"my_file = {form}.files[{file!r}]  # the upload; a path would do as well",
        f"my_data = dk.read({call('my_file', arguments=reading)}{key})",
        f"my_result = dk.detect({call('my_data', arguments=settings)})",
        "my_anchors = my_result.anchors",
        f"# To save the report: dk.report({report})",
        "my_result",
    ]
    text = escape("\n".join(lines))
    return f'<pre style="white-space: pre-wrap; line-height: 1.4; margin: 8px 4px">{text}</pre>'
