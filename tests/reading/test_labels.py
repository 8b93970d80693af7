"""Value labels, declared codes, and codes that only their behaviour gives away."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import difkit as dk


@pytest.fixture
def spss(tmp_path):
    def write(values, labels, declared=(), **more):
        frame = pd.DataFrame({"q1": values, "q2": values}, dtype=float).assign(**more)
        pyreadstat.write_sav(
            frame,
            tmp_path / "exam.sav",
            variable_value_labels=dict.fromkeys(["q1", "q2"], labels),
            missing_ranges={name: list(declared) for name in frame} if declared else None,
        )
        return tmp_path / "exam.sav"

    return write


def scores(data):
    return np.nan_to_num(data.scores()[:, 0], nan=-1).tolist()


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({10: "Correct response", 11: "Correct response", 79: "Incorrect response"}, [1, 1, 0]),
        ({10: "Partially correct", 20: "Correct", 70: "Incorrect"}, [1, 2, 0]),
        ({0: "00 - No credit", 1: "01 - No credit", 21: "21 - Full credit"}, [0, 0, 1]),
        ({1: "Yes", 2: "No"}, [1, 0]),
        (
            {0: "No credit", 1: "Partial credit", 2: "Partial credit", 3: "Full credit"},
            [0, 1, 2, 3],
        ),
        ({1: "Always wrong", 2: "Sometimes wrong", 3: "Not wrong at all"}, [1, 2, 3]),
    ],
)
def test_labels_outrank_numbers(spss, labels, expected):
    data = dk.read(spss(list(labels), labels))
    assert scores(data) == expected
    assert any("by their labels" in note for note in data.notes) == (expected != list(labels))


def test_an_ordered_categorical_is_like_value_labels():
    def frame(*levels):
        return pd.DataFrame({"q1": pd.Categorical(levels, levels, ordered=True), "q2": 1})

    assert scores(dk.read(frame("correct", "incorrect"))) == [1, 0]
    assert scores(dk.read(frame("low", "high", "N/A"))) == [0, 1, -1]
    with pytest.raises(ValueError, match="missing='prefer not to say'"):
        dk.read(frame("low", "high", "Prefer not to say"))


@pytest.mark.parametrize(
    "label",
    ["N/A", "Does not apply", "Prefer not to say", "Omitted or invalid", "Not reached", "Refused"],
)
def test_a_label_for_no_answer_is_never_the_top_score(spss, label):
    path = spss([1, 2, 3], {1: "Not at all", 2: "Very", 3: label})
    with pytest.raises(ValueError, match="missing=3"):
        dk.read(path)
    assert len(dk.read(path, missing=label).answers) == 2
    assert scores(dk.read(path, scale=[1, 2, 3])) == [1, 2, 3]


def test_labels_out_of_order_stop_and_falling_ones_are_pointed_out(spss):
    path = spss([1, 2, 3], {1: "Yes", 2: "No", 3: "Sometimes"})
    with pytest.raises(ValueError, match="do not rise with their numbers"):
        dk.read(path)
    assert scores(dk.read(path, scale=["no", "sometimes", "yes"])) == [2, 0, 1]
    falling = dk.read(spss([1, 2, 3], {1: "Agree", 2: "Neutral", 3: "Disagree"}))
    assert "the highest score is 'disagree'" in falling.notes[0]


def test_numbered_options_are_not_scores(spss):
    path = spss([1, 2, 3], {1: "A", 2: "B*", 3: "C"})
    with pytest.raises(ValueError, match=r"key=\{'q1': \[2\], 'q2': \[2\]\}"):
        dk.read(path)
    assert scores(dk.read(path, key="BB")) == scores(dk.read(path, key=[2, 2])) == [0, 1, 0]


def test_omitted_can_be_wrong_while_not_reached_is_missing(tmp_path):
    labels = {0: "No credit", 1: "Full credit", 6: "Not reached", 9: "Omitted"}
    path = tmp_path / "exam.sav"
    pyreadstat.write_sav(
        pd.DataFrame({"q1": [0, 1, 6, 9], "q2": [0, 1, 1, 1]}),
        path,
        variable_value_labels={"q1": labels},
        missing_ranges={"q1": [{"lo": 6, "hi": 9}]},
    )
    assert scores(dk.read(path)) == [0, 1, -1, -1]
    assert scores(dk.read(path, blank="wrong", missing=6)) == [0, 1, -1, 0]
    assert scores(dk.read(path, scale={0: 0, 1: 1, 9: 0})) == [0, 1, -1, 0]
    with pytest.raises(ValueError, match=r"would score 6 \(not reached\)"):
        dk.read(path, blank="wrong")


def test_statas_missing_letters(tmp_path):
    frame = pd.DataFrame({"q1": [0, 1, "a", "b", 1], "q2": 1, "w": [1, 2, 3, 4, "a"]})
    letters = {"q1": ["a", "b"], "w": ["a"]}
    pyreadstat.write_dta(frame, path := tmp_path / "exam.dta", missing_user_values=letters)
    assert scores(dk.read(path, weights="w")) == [0, 1, -1, -1]
    assert scores(dk.read(path, weights="w", blank="wrong", missing=".b")) == [0, 1, 0, -1]


def test_a_declared_code_is_a_group_only_on_request(spss):
    path = spss([0, 1, 1, 0], {0: "no", 1: "yes"}, declared=[3], g=[1, 1, 2, 3])
    assert dk.read(path, "g").groups == ("1", "2")
    assert dk.read(path, "g", groups=[1, 3]).groups == ("1", "3")
    assert dk.read(path, covariates="g").covariates["g"].tolist() == [1, 1, 2]


def test_an_impossible_date_in_an_unused_column(tmp_path):
    frame = pd.DataFrame({"q1": [0, 1], "born": [1.3e10, 9e15]})
    pyreadstat.write_sav(frame, path := tmp_path / "exam.sav", variable_format={"born": "DATE11"})
    assert scores(dk.read(path, items="q1")) == [0, 1]


def ratings(seed, people=500, items=10, skew=0.0, traits=1):
    """Answers from 1 to 4, by cutting normal variables. Every third item is reversed."""
    rng = np.random.default_rng(seed)
    trait = rng.normal(size=(people, traits))[:, np.arange(items) % traits]
    feeling = (0.65 * trait + 0.76 * rng.normal(size=trait.shape)) - skew
    answers = 1 + np.digitize(feeling, [-1.3, 0, 1.3])
    answers[:, ::3] = 5 - answers[:, ::3]
    return pd.DataFrame(answers).add_prefix("q"), rng


@pytest.mark.parametrize("codes", [[0], [5], [5, 6]])
@pytest.mark.parametrize("traits", [1, 2])
def test_a_code_next_to_the_scale_gives_itself_away(codes, traits):
    frame, rng = ratings(1, traits=traits)
    frame = frame.mask(rng.random(frame.shape) < 0.03, rng.choice(codes, frame.shape))
    with pytest.raises(ValueError, match="does not behave like an end") as stop:
        dk.read(frame)
    assert dk.read(frame, **stop.value.arguments).codes[0] == (1, 2, 3, 4)
    assert codes[0] in dk.read(frame, scale=range(7)).codes[0]


def test_a_code_for_absent_people_gives_itself_away():
    frame, _ = ratings(1)
    frame.iloc[:8] = 0
    with pytest.raises(ValueError, match="missing=0"):
        dk.read(frame)


@pytest.mark.parametrize("design", [{}, {"skew": 1}, {"people": 40, "items": 40}, {"traits": 5}])
def test_rare_but_real_ends_are_left_alone(design):
    for seed in range(25):
        frame, _ = ratings(seed, **design)
        assert (dk.read(frame, items="q*").scores() == frame).all(axis=None)
