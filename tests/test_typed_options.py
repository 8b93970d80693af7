from inspect import signature

import pytest

import difkit as dk
from difkit.irt.families import FAMILIES
from difkit.reporting.typed_options import ANALYSIS, READ, parse


def test_every_argument_can_be_typed():
    assert set(READ) == set(signature(dk.read).parameters) - {"source"}
    about_the_file = {"path", "title", "overwrite"}
    assert set(ANALYSIS) == set(signature(dk.report).parameters) - {"data"} - about_the_file


def test_every_model_can_be_chosen():
    assert list(ANALYSIS["model"].choices) == list(FAMILIES)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("missing", " 8, -1 ", ["8", "-1"]),
        ("missing", "{'age': []}", {"age": []}),
        ("missing", "'NA'", "NA"),
        ("encoding", "'cp1252'", "cp1252"),
        ("sep", "\t", "\t"),
        ("sep", "'\\t'", "\t"),
        ("long", "('person', 'item', 'answer')", ("person", "item", "answer")),
        ("sep", ",", ","),
        ("group", "Sex, at birth", "Sex, at birth"),
        ("key", "a, b.CSV", "a, b.CSV"),
        ("key", "C C D", "C C D"),
        ("key", "['A', 'BC']", ["A", "BC"]),
        ("group", "['age', 'sex']", ["age", "sex"]),
        ("positions", "{'q': (8, 27)}", {"q": (8, 27)}),
    ],
)
def test_plain_words_and_what_a_message_suggests(name, text, value):
    assert parse({name: text}, READ) == {name: value}


@pytest.mark.parametrize(
    ("name", "text"), [("missing", "{'age': 9"), ("items", "[len('a')]"), ("header", "two")]
)
def test_a_slip_is_named(name, text):
    with pytest.raises(ValueError, match=f"{name} cannot be"):
        parse({name: text}, READ)
