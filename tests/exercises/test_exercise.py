import numpy as np
import pandas as pd
import pytest

from difkit.exercises import Exercise, all_exercises, check, check_environment, environment


@pytest.mark.parametrize("number", all_exercises())
def test_each_usual_mistake_gets_its_own_feedback(number):
    exercise = all_exercises()[number]
    assert check(number, exercise.answer()).verdict == "Right"
    assert check(number, ...).verdict == "Not tried"
    assert exercise.mistakes
    for words, wrong in exercise.mistakes.items():
        assert repr(check(number, wrong())) == f"Not yet. {words}"


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        (
            0.5,
            [0.5004, np.float32(0.5), pd.Series([0.5])],
            [0.51, np.nan, [0.5, 0.5], [], "a", len],
        ),
        ([1, 2], [(1.0, 2.0), pd.Series([1, 2])], [[2, 1], 1, [1, [2]], {}]),
        (["q1", "q2"], [{"q2", "q1"}, pd.Index(["q1", "q2"])], [["q1"], "q1", 3]),
        ("uniform", [" Uniform"], ["nonuniform", 0]),
    ],
)
def test_answers_count_in_any_natural_form_and_nonsense_raises_nothing(answer, right, wrong):
    exercise = Exercise(answer=lambda: answer, why="Yes.", hint="Try <this>.")
    assert {exercise.check(given).verdict for given in right} == {"Right"}
    assert {repr(exercise.check(given)) for given in wrong} == {"Not yet. Try <this>."}
    assert "&lt;this&gt;" in exercise.check(wrong[0])._repr_html_()


def test_an_unknown_exercise_is_named():
    with pytest.raises(ValueError, match=r"no exercise 0\.1\. Give its number in quotes"):
        check(0.1, 1)


def test_the_environment_check_names_what_is_too_old(monkeypatch, capsys):
    old = {"ipykernel": "7.1.0", "arviz": "0.23"}
    monkeypatch.setattr(environment, "version", lambda name: old.get(name, "99"))
    check_environment()
    printed = capsys.readouterr().out
    assert "✗ The explorers need ipykernel 7.4 or later." in printed
    assert "○ The lessons that use Stan need arviz 1 or later." in printed


@pytest.mark.stan
def test_the_full_environment_passes_the_check(capsys):
    check_environment()
    assert [line[0] for line in capsys.readouterr().out.splitlines()] == ["✓"] * 3
