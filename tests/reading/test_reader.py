import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import difkit as dk
from difkit.basics.limits import LIMITS

nan = np.nan


def exam(**changes):
    columns = {
        "g": ["b", "a", "b", "a", "b", "c"],
        "q1": [0, 1, 1, 0, 1, 0],
        "q2": [1, 1, 0, 0, 1, 0],
        "q3": [1, 0, 0, 1, 1, 1],
    }
    return pd.DataFrame(columns | changes)


def test_a_plain_frame():
    frame = exam(q3=[1, nan, 0, 1, 1, 1])
    before = frame.copy()
    data = dk.read(frame, "g")
    assert data.groups == ("b", "a", "c")
    assert data.membership.tolist() == [0, 1, 0, 1, 0, 2]
    assert data.answers[:, 2].tolist() == [1, -1, 0, 1, 1, 1]
    assert data.answers.dtype == np.int8 and data.answers.flags.c_contiguous
    assert data.notes == () and data.index is None
    pd.testing.assert_frame_equal(frame, before)
    assert dk.read(frame.drop(columns="g")).groups == ("all",)


@given(st.permutations(range(6)))
def test_row_order_never_matters(order):
    frame = exam(g=["s10", "S2", "s2", "s10", "s1", "s3"], school=list("zyxzyx"))
    data = dk.read(frame.iloc[list(order)], "g", cluster="school")
    assert data.groups == ("S2", "s1", "s3", "s10")
    assert data.to_frame().sort_index().equals(dk.read(frame, "g", cluster="school").to_frame())


@given(low=st.integers(0, 3), step=st.sampled_from([1, 2, 5, 10]), size=st.integers(2, 11))
def test_any_evenly_spaced_coding_survives(low, step, size):
    codes = low + step * np.arange(size)
    frame = pd.DataFrame({"q1": codes, "q2": codes[::-1]})
    assert_array_equal(dk.read(frame).scores(), frame)


@pytest.mark.parametrize("codes", [[-2, -1, 0, 1, 2], [-1, 1], [1, 2, 4, 5], range(1, 10)])
def test_unusual_codings_are_read_and_pointed_out(codes):
    data = dk.read(pd.DataFrame({"q1": codes, "q2": codes}))
    assert data.codes[0] == tuple(codes)
    assert "to be real answers" in data.notes[0]


@pytest.mark.parametrize(
    "column",
    [
        [False, True, True, False, True, False],
        ["no", "Yes ", "YES", "No", "yes", "no"],
        ["FALSE", "TRUE", "true", "F", "T", "0"],
        ["0", "1.0", " 1", "0,0", "1", "0"],
        pd.array([0, 1, 1, 0, 1, 0], dtype="Int8"),
        pd.Categorical(list("zaazaz"), ["z", "a"], ordered=True),
    ],
)
def test_codings_of_a_binary_item(column):
    assert_array_equal(dk.read(exam(q1=column), "g").scores(), exam().iloc[:, 1:])


@pytest.mark.parametrize("code", [9, 99, -1, -9, 999, 7, 8, 98, 55])
@pytest.mark.parametrize("top", [1, 5])
@pytest.mark.parametrize("items", [None, "q*"])
def test_an_undeclared_code_is_never_a_category(code, top, items):
    scores = list(range(top + 1))
    frame = pd.DataFrame({"q1": [*scores, 0], "q2": [*scores, code]})
    with pytest.raises(ValueError, match=f"'q2' holds {code}.*missing={code}"):
        dk.read(frame, items=items)
    assert dk.read(frame, missing=code).answers[-1].tolist() == [0, -1]
    assert code in dk.read(frame, items="q*", scale=[*scores, code]).codes[1]


def test_a_code_is_caught_beside_items_that_really_use_it():
    frame = pd.DataFrame({f"q{j}": range(11) for j in range(4)}).assign(q9=[0, 1] * 5 + [9])
    with pytest.raises(ValueError, match="'q9' holds 9"):
        dk.read(frame)
    data = dk.read(frame, missing={"q9": 9})
    assert data.scores()[9, 0] == 9 and data.codes[-1] == (0, 1)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", [1, 2, 3, 4, 5, 6]),
        ("StudentID", [0, 1, 0, 1, 0, 1]),
        ("Age", [0, 1, 1, 0, 1, 1]),
        ("nummer", [1, 2, 3, 4, 5, 6]),
        ("alter", [18, 19, 18, 20, 19, 18]),
        ("geschlecht", [1, 2, 1, 2, 2, 1]),
        ("name", list("uvwxyz")),
        ("height", [1.6, 1.7, 1.8, 1.5, 1.6, 1.7]),
    ],
)
def test_a_column_about_people_is_never_an_item(name, values):
    with pytest.raises(ValueError, match=f"'{name}'.*ignore="):
        dk.read(exam(**{name: values}), "g")
    assert dk.read(exam(**{name: values}), "g", ignore=name).items == ("q1", "q2", "q3")


def test_everything_left_out_is_counted_once():
    frame = pd.concat([exam()] * 2, ignore_index=True).assign(x=1.5, w=2.0, s="k", q4=nan)
    frame.loc[0] = None
    frame.loc[1, "g"] = " "
    frame.loc[[1, 2], "x"] = nan
    frame.loc[3, "w"] = nan
    frame.loc[4, "w"] = 0
    frame.loc[5, "s"] = None
    frame.loc[11, ["q1", "q2", "q3"]] = nan
    data = dk.read(frame, "g", covariates="x", weights="w", cluster="s")
    assert data.index.tolist() == [6, 7, 8, 9, 10]
    assert len(data.answers) == len(data.covariates) == len(data.weights) == len(data.cluster) == 5
    assert data.notes == (
        "Left out 1 row with only empty cells.",
        "Left out 1 row without a group (g).",
        "Left out 1 row without the covariate x.",
        "Left out 1 row without a weight (w).",
        "Left out 1 row with a weight of zero.",
        "Left out 1 row without a cluster (s).",
        "Left out 1 item that nobody answered: q4.",
        "Left out 1 row without any answer.",
        "Nobody is left in: c.",
    )


def test_groups_are_merged_named_and_chosen():
    data = dk.read(exam(g=["Female", "female ", "female", "MALE", "male", "male."]), "g", "Male")
    assert [g.lower() for g in data.groups] == ["male", "female"]
    assert "Female = female" in data.notes[0]
    frame = exam(g=[1.0, 2.0, 2.0, 1.0, 2.0, 3.0])
    assert dk.read(frame, "g", 1).groups == ("1", "2", "3")
    named = dk.read(frame, "g", 1, groups={1: "m", 2: "f"})
    assert named.groups == ("m", "f") and named.group_sizes.tolist() == [2, 3]


def test_a_group_called_na():
    assert dk.read(exam(g=["NA", "EU", "NA"] * 2), "g").groups == ("NA", "EU")
    frame = exam(g=["NA", "male", "female"] * 2)
    with pytest.raises(ValueError, match="missing='NA'"):
        dk.read(frame, "g")
    assert dk.read(frame, "g", missing="NA").groups == ("female", "male")
    assert len(dk.read(frame, "g", groups=["NA", "male", "female"]).groups) == 3


@pytest.mark.parametrize("role", ["group", "covariates"])
@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 1, 2, 1, 9],
        [1, 2, 3, 4, 5, 9],
        [*"fmfmf", 99],
        [1, 2, 1, 2, 1, -1],
        [0, 1] * 2 + [0, -9],
    ],
)
def test_codes_in_columns_about_people(role, values):
    frame = exam(g=values)
    with pytest.raises(ValueError, match=f"'g' holds {values[-1]}"):
        dk.read(frame, **{role: "g"})
    assert len(dk.read(frame, missing=values[-1], **{role: "g"}).answers) == 5
    assert len(dk.read(frame, missing={"g": []}, **{role: "g"}).answers) == 6


@pytest.mark.parametrize("role", ["group", "covariates", "cluster", "weights"])
def test_a_code_for_items_spares_real_nines(role):
    assert len(dk.read(exam(g=[5, 6, 7, 8, 9, 9]), missing=9, **{role: "g"}).answers) == 6


def test_covariates_keep_their_kind():
    level = pd.Categorical(list("lhlhlh"), ["l", "h"], ordered=True)
    frame = exam(x=[-2, -1, 0, 1, 0, 0], level=level, town=["A", "a ", "B", "B", "A", "B"])
    traits = dk.read(frame, "g", covariates=["x", "level", "town"]).covariates
    assert traits["x"].tolist() == [-2, -1, 0, 1, 0, 0]
    assert traits["level"].dtype == level.dtype
    assert traits["town"].tolist() == list("AABBAB")


CHOICES = pd.DataFrame({"q1": ["A", "b", "a ", None, "C"], "q2": ["BC", "B", None, None, "bc"]})


@pytest.mark.parametrize(
    "key",
    [
        {"q2": "BC", "q1": "A"},
        ["A", "BC"],
        pd.Series({"q2": "BC", "q1": "A"}),
        pd.DataFrame({"item": ["q2", "q1"], "key": ["BC", "A"]}),
        pd.DataFrame({"q2": ["BC"], "q1": ["A"]}),
        pd.DataFrame({"q2": ["q1"], "BC": ["A"]}),  # a file without a header
    ],
)
def test_scoring_by_a_key(key):
    with pytest.raises(ValueError, match="blank='wrong'"):
        dk.read(CHOICES, key=key)
    wrong, missing = (dk.read(CHOICES, key=key, blank=blank) for blank in ("wrong", "missing"))
    assert wrong.answers.tolist() == [[1, 1], [0, 0], [1, 0], [0, 1]]
    assert missing.answers.tolist() == [[1, 1], [0, 0], [1, -1], [0, 1]]


def test_keys_with_several_right_answers_and_stray_codes():
    data = dk.read(CHOICES, key={"q1": ["A", "C"], "q2": "D"}, blank="wrong")
    assert data.scores()[:, 0].tolist() == [1, 0, 1, 1]
    assert "Nobody chose the key's answer to q2. Check the key." in data.notes
    for column, right in (([1, 2, 3, 4, 9], 2), (["A", "B", "C", "D", 9], "B")):
        with pytest.raises(ValueError, match="holds 9"):
            dk.read(pd.DataFrame({"q1": column}), key=[right])


def test_reversed_items_turn_round_within_the_scale():
    frame = pd.DataFrame({"q1": [1, 5, 3], "q2": [1, 2, nan], "q3": [5, 1, 2]})
    assert_array_equal(dk.read(frame, reverse="q2").scores()[:, 1], [5, 4, nan])
    words = pd.DataFrame({"q1": ["Never", "often"], "q2": ["never", "sometimes"]})
    data = dk.read(words, scale=["never", "sometimes", "often"], reverse="q2")
    assert data.scores().tolist() == [[0, 2], [2, 1]]


def test_an_item_that_everyone_solved_stays_solved():
    assert dk.read(exam(q1=1), "g").answers[:, 0].tolist() == [1] * 6
    assert dk.read(exam(q1=0), "g", reverse="q1").answers[:, 0].tolist() == [1] * 6


LONG = ("id", "item", "answer")


@given(st.permutations(range(17)))
def test_long_gives_the_same_as_wide(order):
    wide = exam(q3=[1, 0, 0, 1, 1, nan], w=[1.5, 2, 3, 4, 5, 6], id=list("uvwxyz"))
    long = wide.melt(["id", "g", "w"], var_name="item", value_name="answer").dropna()
    got = dk.read(long.iloc[list(order)], "g", weights="w", long=LONG).to_frame().sort_index()
    expected = dk.read(wide.set_index("id"), "g", weights="w").to_frame()
    pd.testing.assert_frame_equal(got[expected.columns], expected)


def test_long_tables_that_contradict_themselves():
    long = exam(id=range(6)).melt(["id", "g"], var_name="item", value_name="answer")
    with pytest.raises(ValueError, match="long="):
        dk.read(long, "g")
    with pytest.raises(ValueError, match="'0' answers 'q1' more than once"):
        dk.read(pd.concat([long, long.iloc[:1]]), "g", long=LONG)
    long.loc[17, "g"] = None
    assert dk.read(long, "g", long=LONG).group_sizes.tolist() == [3, 2, 1]
    long.loc[17, "g"] = "a"
    with pytest.raises(ValueError, match="'5' has more than one 'g'"):
        dk.read(long, "g", long=LONG)


@pytest.mark.parametrize(
    ("frame", "arguments", "message"),
    [
        (exam(), {"group": "sex"}, "no such column. The columns are g, q1"),
        (exam(), {"group": "g", "reference": "z"}, "The groups are a, b, c"),
        (exam(), {"group": "g", "items": ["g", "q1"]}, "another role"),
        (exam(), {"group": "g", "reverse": "g"}, "not one of the items"),
        (exam(), {"group": "g", "blank": "zero"}, "'wrong' or 'missing'"),
        (exam(), {"group": "g", "key": ["A", "B"]}, "2 answers for 3 items"),
        (exam(), {"group": "g", "key": list("ABC")}, "No answer matches the key"),
        (exam(), {"group": "g", "scale": [1, 2]}, r"'q1' holds '0' \(row 0\)"),
        (exam(w=[1, 2, 3, 4, 5, -0.5]), {"group": "g", "weights": "w"}, "-0.5 in row 5"),
        (exam(w=[1, 2, 3, 4, 5, np.inf]), {"group": "g", "weights": "w"}, "infinite in row 5"),
        (exam(q1=[0, 1, 0.5, 1, 0, 1]), {"group": "g"}, r"'0.5' \(row 2\)"),
        (exam().set_axis(["g", "q1", "q1 ", "q3"], axis=1), {"group": "g"}, "2 columns are named"),
        (exam().iloc[:0], {"group": "g"}, "no rows"),
        (exam(g=None), {"group": "g"}, "No rows are left"),
        (pd.DataFrame({"q": range(26)}), {"items": "q"}, "at most 25"),
        (pd.DataFrame({"g": range(201), "q": 1}), {"group": "g"}, "201 groups"),
        (pd.DataFrame(np.ones((2, 1001))), {}, "1,001 items"),
        (pd.DataFrame(index=range(LIMITS["people"] + 1)), {}, "2,000,001 people"),
        (pd.DataFrame(np.broadcast_to(1, (10**6, 201)), copy=False), {}, "201,000,000 cells"),
    ],
)
def test_bad_input_is_named(frame, arguments, message):
    with pytest.raises(ValueError, match=message):
        dk.read(frame, **arguments)


def test_a_column_about_people_does_not_hide_among_numbered_items():
    frame = pd.DataFrame({f"q{j}": [0, 1, 1, 0] for j in range(1, 7)} | {"g": list("aabb")})
    for name in ("repeated_grade", "HomeLanguage", "is female"):
        with pytest.raises(ValueError, match=f"{name!r} is not an item"):
            dk.read(frame.assign(**{name: [0, 1, 0, 1]}), "g")
    assert "named unlike the rest: treated" in dk.read(frame.assign(treated=1), "g").notes[0]
    worded = frame.set_axis(["likes_school", *"bcdef", "g"], axis="columns")
    assert dk.read(worded, "g").notes == ()
