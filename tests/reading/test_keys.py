import pandas as pd
import pytest

import difkit as dk

CHOICES = pd.DataFrame([list("CCD"), list("ACB"), list("CDA")], columns=["q1", "q2", "q3"])
SCORED = [[1, 1, 1], [0, 1, 0], [1, 0, 0]]


@pytest.mark.parametrize(
    "key", ["CCD", "ccd", "C C D", "C,C,D", "C, C, D", "C;C;D", "CC D", {1: "C", 2: "C", 3: "D"}]
)
def test_keys_as_people_type_them(key):
    assert dk.read(CHOICES, key=key).answers.tolist() == SCORED


@pytest.mark.parametrize(
    "text",
    [
        "CCD",
        "C C D\n",
        "C,C,D\n",
        "key\nC\nC\nD\n",
        "C\nC\nD\n",
        "1,C\n2,C\n3,D\n",
        "No.;Answer\n3;D\n1;C\n2;C\n",
        "topic,item,correct answer\nx,q1,C\nx,Q2,C\ny,q3,D\n",
        "1,2,3\nC,C,D\n",
        "item,q1,q2,q3\nkey,C,C,D\n",
    ],
)
def test_key_files(tmp_path, text):
    (path := tmp_path / "key.csv").write_text(text)
    assert dk.read(CHOICES, key=path).answers.tolist() == SCORED


def test_a_numbered_key_goes_by_the_numbers_in_the_names_or_by_order():
    key = {1: "C", 2: "C", 3: "D"}
    assert dk.read(CHOICES.iloc[:, ::-1], key=key).answers[:, ::-1].tolist() == SCORED
    renamed = CHOICES.set_axis(["Item49", "Item27", "Item7"], axis="columns")
    assert dk.read(renamed, key=key).answers.tolist() == SCORED
    with pytest.raises(ValueError, match="numbers 2 items from 1 to 2, but there are 3"):
        dk.read(renamed, key={1: "C", 2: "C"})


@pytest.mark.parametrize("key", ["C C D,A", "C C D, A", ["C", "C", "D, A"], ["C", "C", "A or D"]])
def test_two_right_answers(key):
    assert dk.read(CHOICES, key=key).answers[:, 2].tolist() == [1, 0, 1]


def test_two_ticks_that_people_gave_are_one_answer():
    frame = pd.DataFrame({"q1": ["A, D", "A", "D", "D, A"]})
    assert dk.read(frame, key=["D, A"]).answers[:, 0].tolist() == [1, 0, 0, 1]


def test_the_key_of_another_test_is_called_that():
    with pytest.raises(ValueError, match="key to another test"):
        dk.read(CHOICES, key={"item01": "A"})


@pytest.mark.parametrize(
    ("mark", "is_clear"), [("-", 1), ("*", 1), ("omit", 1), ("X", 0), ("0", 0)]
)
def test_a_mark_is_never_scored_without_a_word(mark, is_clear):
    frame = CHOICES.assign(q2=["C", mark, "D"])
    with pytest.raises(ValueError, match="none of the test's options") as stop:
        dk.read(frame, key="CCD")
    assert dk.read(frame, key="CCD", **stop.value.arguments).answers[1, 1] == -1
    wrong = dk.read(frame, key="CCD", blank="wrong")
    assert wrong.answers[1, 1] == 0 and repr(mark.lower()) in wrong.notes[0]
    assert wrong.choices.picked[1, 1] == -1 and wrong.choices.options[1] == ("C", "D")
    assert dk.read(frame, key="CCD", scale=[*"ABCD", mark]).answers[1, 1] == 0
    if is_clear:
        assert dk.read(frame, key="CCD", blank="missing").answers[1, 1] == -1
    else:
        with pytest.raises(ValueError, match="none of the test's options"):
            dk.read(frame, key="CCD", blank="missing")


def test_a_zero_beside_numbered_options():
    frame = pd.DataFrame([[1, 2, 3, 4], [2, 0, 3, 1]]).add_prefix("q")
    with pytest.raises(ValueError, match="missing=0"):
        dk.read(frame, key="1234")


def test_options_in_words_or_signs_are_no_marks():
    frame = pd.DataFrame({"q1": ["<", ">", "="], "q2": ["stay", "omit", "go"], "q3": list("><=")})
    data = dk.read(frame, key=["<", "stay", ">"], blank="missing")
    assert data.answers.tolist() == [[1, 1, 1], [0, 0, 0], [0, 0, 0]]
