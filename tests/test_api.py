"""Every name that learners are shown exists and is listed, and `help()` explains it."""

import inspect
import re

import pytest

from scripts import api

SHOWN = sorted(api.shown_names() | set(api.RELEASED.read_text().split()))
METHOD_FOLDERS = ("difkit.methods.", "difkit.bayes.", "difkit.anchors.")


def exists(name):
    try:
        api.find(name)
    except AttributeError, ImportError:
        return False
    return True


def test_names_are_found_in_every_kind_of_source(tmp_path):
    files = {
        "README.md": "Call `dk.a(data).table`, in difkit/b.py.",
        "docs/instructor/guide.md": "from difkit.c import (\n    d,\n    e as f,\n)",
        "notebooks/solutions/1.ipynb": '{"cells": [{"source": ["import difkit.g"]}]}',
        "difkit/teaching/a.ipynb": '{"cells": [{"source": "from difkit.h import i, j"}]}',
        "difkit/explore/a.py": '"""dk.not_shown"""\ncode = f"dk.k.l({size})"',
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    expected = ["a", "c.d", "c.e", "g", "h.i", "h.j", "k.l"]
    assert sorted(api.shown_names(tmp_path)) == [f"difkit.{name}" for name in expected]


def test_every_name_that_is_shown_or_was_released_can_be_imported():
    assert [name for name in SHOWN if not exists(name)] == []


def test_the_reference_lists_them_all():
    sections = {part.split("\n")[0]: part for part in api.page().split("\n## ")}
    for module, rest in map(api.split, SHOWN):
        assert re.search(rf"^\| `{rest}[(`]", sections[api.title(module)], re.MULTILINE)


def made_by_users(thing):
    """A result or an error is a class that users only receive, so its arguments are not theirs."""
    return not inspect.isclass(thing) or not (
        issubclass(thing, Exception | dict) or hasattr(thing, "_repr_html_")
    )


def gaps_in_help(thing):
    text = inspect.getdoc(thing) or ""
    parameters = list(inspect.signature(thing).parameters) if made_by_users(thing) else []
    entries = re.findall(r"^ +([\w, *]+):", text.partition("Arguments:\n")[2], re.MULTILINE)
    explained = set(re.findall(r"\w+", " ".join(entries)))
    gaps = [name for name in parameters if name not in {*explained, "self"}]
    if ">>>" not in text:
        gaps.append("an example")
    is_method = thing.__module__.startswith(METHOD_FOLDERS) and parameters[:1] == ["data"]
    if is_method and not re.search(r"^References?:.*\d{4}", text, re.MULTILINE | re.DOTALL):
        gaps.append("a reference")
    return gaps


@pytest.mark.parametrize("name", [name for name, thing in api.public().items() if callable(thing)])
def test_help_gives_every_argument_an_example_and_for_a_method_a_reference(name):
    assert gaps_in_help(api.find(name)) == []
