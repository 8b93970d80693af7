"""One error lists all that a source needs, and its call works at the second try."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import difkit as dk
from difkit.reading import ReadError

RNG = np.random.default_rng(1)
SCORES = np.digitize(RNG.normal(size=(60, 1)) + RNG.normal(size=(60, 8)), [-1, 0, 1])
CLEAN = pd.DataFrame(SCORES).add_prefix("q").assign(sex=["f", "m"] * 30)
WORDS = ["Never", "Sometimes", "Often", "Always"]


def second_try(frame, **arguments):
    with pytest.raises(ReadError) as stop:
        dk.read(frame, **arguments)
    assert str(stop.value).endswith(stop.value.call)
    return eval(stop.value.call, {"dk": dk, "frame": frame}), stop.value


def with_cell(frame, row, column, value):
    frame = frame.astype({column: object})
    frame.loc[row, column] = value
    return frame


TROUBLES = {
    "id": lambda frame: frame.assign(id=range(60)),
    "names": lambda frame: frame.assign(pupil=[f"Pupil {k}" for k in range(60)]),
    "town": lambda frame: frame.assign(town=["Ash", "Elm", "Oak"] * 20),
    "year": lambda frame: frame.assign(born=[2007, 2008] * 30),
    "code": lambda frame: with_cell(frame, 0, "q1", 99),
    "another code": lambda frame: with_cell(frame, 1, "q2", -1),
    "mark": lambda frame: with_cell(frame, 2, "q3", "?"),
    "error": lambda frame: with_cell(frame, 3, "q4", "#REF!"),
    "no group": lambda frame: with_cell(frame, 4, "sex", "N/A"),
    "totals": lambda frame: pd.concat(
        [frame, pd.DataFrame(SCORES.sum(0)[None], [60]).add_prefix("q").assign(sex="All")]
    ),
}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.sets(st.sampled_from(list(TROUBLES)), min_size=1))
def test_any_mix_of_troubles_takes_two_tries(troubles):
    frame = CLEAN
    for name in filter(troubles.__contains__, TROUBLES):
        frame = TROUBLES[name](frame)
    data, _ = second_try(frame, group="sex")
    expected = SCORES.astype(float)
    for k, name in enumerate(["code", "another code", "mark", "error"]):
        if name in troubles:
            expected[k, k + 1] = np.nan
    assert_array_equal(data.scores(), np.delete(expected, [4] * ("no group" in troubles), axis=0))


def test_words_of_a_common_scale_come_in_order():
    frame = with_cell(CLEAN.replace(dict(enumerate(WORDS))), 0, "q1", "Don't know")
    data, error = second_try(frame.assign(age=30), group="sex")
    assert error.arguments["scale"] == [word.lower() for word in WORDS]
    assert len(error.problems) == 3 and "3. " in str(error)
    assert_array_equal(data.scores()[1:], SCORES[1:])


def test_half_marks_get_a_scale():
    data, _ = second_try(CLEAN.replace({1: 0.5, 2: 1, 3: 1.5}), group="sex")
    assert_array_equal(data.scores(), SCORES)


@pytest.mark.parametrize(
    ("words", "needed"), [("ABCD", "key"), (["ja", "so", "la", "ne"], "scale")]
)
def test_what_only_the_user_knows_is_left_open(words, needed):
    frame = with_cell(CLEAN.replace(dict(enumerate(words))), 0, "q1", None).assign(id=range(60))
    with pytest.raises(ReadError, match=f"fill in {needed}=") as stop:
        dk.read(frame, "sex")
    arguments = stop.value.arguments
    assert arguments[needed] is ... and arguments["ignore"] == ["id"]
    assert ("blank" in arguments) == (needed == "key")
    with pytest.raises(ValueError, match="in the place of the dots"):
        dk.read(frame, "sex", **arguments)


def test_a_suggested_code_spares_items_that_use_it():
    frame = pd.DataFrame({f"q{j}": range(11) for j in range(4)}).assign(q9=[0, 1] * 5 + [9])
    data, error = second_try(frame)
    assert error.arguments == {"missing": {"q9": 9}} and data.scores()[9, 0] == 9


def test_a_long_table_is_recognised():
    long = CLEAN.reset_index(names="student").melt(["student", "sex"], var_name="item")
    assert_array_equal(second_try(long, group="sex")[0].scores(), SCORES)


def test_what_no_argument_settles_is_said_too():
    with pytest.raises(ReadError, match=r"(?s)'id' is not an item.*not settled.*reference group"):
        dk.read(CLEAN.assign(id=range(60)), "sex", "x")


@pytest.mark.parametrize(
    "arguments",
    [
        {"encoding": "cp1252"},
        {"sep": ";"},
        {"sheet": "Spring"},
        {"header": 2},
        {"decimal": ","},
        {"blank": "wrong"},
        {"missing": 9},
        {"ignore": "sex", "items": "q*"},
    ],
)
def test_an_argument_without_effect_gets_a_note(arguments):
    [note] = dk.read(CLEAN, "sex", **arguments).notes
    assert note.startswith(f"{next(iter(arguments))}= has no effect")


def test_a_missing_code_that_stays_a_group_gets_a_note():
    frame = (CLEAN.drop(columns="sex") + 1).assign(sex=[0, 1, 2] * 20)
    assert "pass missing={'sex': 0, '*': 0}" in dk.read(frame, "sex", missing=0).notes[0]
    assert dk.read(frame, "sex", missing={"sex": 0, "*": 0}).groups == ("1", "2")
