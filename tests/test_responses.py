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
