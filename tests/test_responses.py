import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import difkit as dk

FRAME = pd.DataFrame(
    {
        "g": list("aabbbc"),
        "sex": list("fmfmmm"),
        "w": [1.5, 2, 3, 4, 5, 6],
        "school": list("xxyyzz"),
        "q1": [1, 2, 3, 1, 3, None],
        "q2": [1, 3, 3, 2, 1, 2],
    },
    index=list("uvwxyz"),
)
ROLES = {"covariates": "sex", "weights": "w", "cluster": "school"}
DATA = dk.read(FRAME, "g", **ROLES)


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.to_frame(), other.to_frame())
    assert (one.codes, one.groups) == (other.codes, other.groups)
    assert_array_equal(one.answers, other.answers)
    assert one.answers.dtype == np.int8 and one.answers.flags.c_contiguous


def test_a_frame_reads_back():
    again = dk.read(DATA.to_frame(), "g", covariates="sex", weights="weight", cluster="cluster")
    assert_same(again, DATA)


def test_an_item_named_weight_is_not_overwritten():
    frame = FRAME.rename(columns={"q2": "weight"})
    table = dk.read(frame, "g", items="weight", weights="w").to_frame()
    assert table["weight"].tolist() == FRAME["q2"].tolist()
    assert table["weight_"].tolist() == FRAME["w"].tolist()


def test_selecting_is_like_reading_the_selection():
    assert_same(DATA.select(items="q1"), dk.read(FRAME, "g", items="q1", **ROLES))
    assert_same(DATA.select(groups=["b", "c"]), dk.read(FRAME.iloc[2:], "g", **ROLES))
    assert_same(
        DATA.select(people=FRAME["g"] != "b"), dk.read(FRAME.query("g != 'b'"), "g", **ROLES)
    )
    assert DATA.select(reference="c").groups == ("c", "b", "a")
    assert "Left out 1 person without any answer." in DATA.select(items="q1").notes


def test_regrouping_is_like_reading_another_group():
    regrouped = DATA.regroup("sex", "f")
    assert regrouped.groups == ("f", "m")
    assert_array_equal(regrouped.membership, FRAME["sex"] == "m")
    assert regrouped.covariates["g"].tolist() == FRAME["g"].tolist()
    assert_array_equal(regrouped.regroup("g").membership, DATA.membership)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"people": [0, 1]}, "one True or False"),
        ({"groups": "d"}, "not among the groups"),
        ({"items": "q9"}, "not an item"),
        ({"groups": "c", "items": "q1"}, "Nobody"),
    ],
)
def test_bad_selections_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        DATA.select(**arguments)


def test_crossed_groups_keep_their_levels():
    data = dk.read(FRAME, ["g", "sex"], ("A", "m"), items="q*")
    assert data.groups == ("a / m", "a / f", "b / f", "b / m", "c / m")
    assert data.factors == {"g": tuple("aabbc"), "sex": tuple("mffmm")}
    assert data.membership.tolist() == [1, 0, 2, 3, 3, 4]
    assert data.group_name == "g / sex"
    some = data.select(groups=["a / f", ("b", "m")])
    assert some.groups == ("b / m", "a / f")
    assert some.factors == {"g": ("b", "a"), "sex": ("m", "f")}
    assert data.to_frame()["sex"].tolist() == FRAME["sex"].tolist()
    assert dk.read(FRAME, ["g"], items="q*").factors is None


def test_regrouping_crosses_and_uncrosses():
    crossed = DATA.regroup(["g", "sex"])
    read = dk.read(FRAME, ["g", "sex"], weights="w", cluster="school")
    assert_same(crossed, read)
    assert crossed.factors == read.factors and crossed.covariates is None
    again = crossed.regroup("g")
    assert again.factors is None and again.groups == DATA.groups
    assert again.covariates["sex"].tolist() == FRAME["sex"].tolist()


def test_crossed_groups_are_named_chosen_and_counted():
    frame = FRAME.assign(sex=[1, 2, 1, 2, None, 2])
    named = dk.read(frame, ["g", "sex"], ("b", 2), items="q*", groups={"sex": {1: "f", 2: "m"}})
    assert named.reference == "b / m"
    assert named.notes[0] == "Left out 1 row without a group (g / sex)."
    kept = dk.read(frame, ["g", "sex"], items="q*", groups=["a / 1", ("b", 2)])
    assert kept.factors == {"g": ("a", "b"), "sex": ("1", "2")}
    with pytest.raises(ValueError, match="goes by column"):
        dk.read(frame, ["g", "sex"], items="q*", groups={1: "f"})


def test_a_key_keeps_the_choices():
    frame = FRAME.assign(q1=["b", "B ", "C", None, "9", "A"], q3=list("DDAADD"))
    key = {"q1": ["B", "C"], "q3": "B"}
    data = dk.read(frame, "g", key=key, blank="wrong", missing={"q1": 9}, items="q*", **ROLES)
    assert data.choices.options == (("A", "B", "C"), (), ("A", "B", "D"))
    assert data.choices.keys == ((1, 2), (), (1,))
    assert data.choices.picked.T.tolist() == [[1, 1, 2, -1, -1, 0], [-1] * 6, [2, 2, 0, 0, 2, 2]]
    some = data.regroup("sex").select(items=["q3", "q1"], groups="f").choices
    assert some.picked.tolist() == [[1, 2], [2, 0]]
    assert some.options == (("A", "B", "C"), ("A", "B", "D")) and some.keys == ((1, 2), (1,))
    assert DATA.choices is None
