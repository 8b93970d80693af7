import sys
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from difkit.exercises import (
    Exercise,
    all_exercises,
    check,
    check_environment,
    check_lesson,
    environment,
)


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
        ([1, 2], [(1.0, 2.0), pd.Series([1, 2])], [[2, 1], 1, [1, [2, 3]], {}]),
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
    assert "○ The lessons that use Stan need arviz 1.3 or later." in printed


@pytest.mark.stan
def test_the_full_environment_passes_the_check(capsys):
    check_environment()
    assert [line[0] for line in capsys.readouterr().out.splitlines()] == ["✓"] * 3


def natural_forms(answer):
    """Ways in which a learner who is right might give the answer."""
    if isinstance(answer, str):
        return [answer.lower(), list(answer), ", ".join(answer), pd.Series(list(answer))]
    if np.asarray(answer).dtype.kind in "UO":
        table = pd.DataFrame({"p": 0.01}, index=answer)
        marked = pd.Series([True] * len(answer) + [False], index=[*answer, "other"])
        contrasts = pd.MultiIndex.from_product([answer, ["2"]])
        in_pandas = [table, table["p"], table.index, pd.Series(answer), marked, contrasts]
        return [*in_pandas, list(contrasts), set(answer), iter(answer), ", ".join(answer)]
    exact = np.ravel(answer).astype(float).tolist()
    forms = [tuple(exact), pd.Series(exact), pd.DataFrame([exact]), dict(enumerate(exact))]
    forms += [str(exact), np.float32(exact)]
    forms += [[round(value, decimals) for value in exact] for decimals in (2, 3, 4)]
    forms += [[value if value.is_integer() else float(f"{value:.2g}") for value in exact]]
    return forms


@pytest.mark.parametrize("number", all_exercises())
def test_a_right_answer_counts_in_any_form_and_too_few_digits_name_no_mistake(number):
    exercise = all_exercises()[number]
    answer = exercise.answer()
    mistakes = {words: cache(wrong) for words, wrong in exercise.mistakes.items()}
    exercise = replace(exercise, answer=lambda: answer, mistakes=mistakes)  # compute each once
    for given in natural_forms(answer):
        assert exercise.check(given).verdict == "Right", given
    if exercise.share:
        assert exercise.check(round(100 * answer)).verdict == "Right"
        assert exercise.check(f"{answer:.0%}").verdict == "Right"
    if np.asarray(answer).dtype.kind == "f":
        for decimals in (0, 1):
            if np.all(rough := np.round(answer, decimals)):
                assert exercise.check(rough).message not in mistakes, rough


@pytest.mark.parametrize(
    ("exact", "given", "verdict"),
    [
        (-0.577, -0.6, "Right"),
        (0.546, 0.5, "Not yet"),
        (0.546, 0.56, "Not yet"),
        (0.003, 0, "Not yet"),
        (5083, 5100, "Not yet"),
        (11.25, 11.3, "Right"),
    ],
)
def test_rounding_has_its_limits(exact, given, verdict):
    assert Exercise(answer=lambda: exact, why="", hint="").check(given).verdict == verdict


def test_an_answer_that_two_mistakes_would_give_gets_the_hint():
    mistakes = {"One.": lambda: 0.301, "Another.": lambda: 0.303}
    exercise = Exercise(answer=lambda: 1, why="", hint="A hint.", mistakes=mistakes)
    assert exercise.check(0.3).message == "A hint."


def test_a_lesson_lists_the_latest_verdict_of_each_exercise(monkeypatch, capsys):
    results = [check("7.1", 0), check("7.1", 1.2), check("7.2", 0), "other", check("14.3", 36)]
    shell = SimpleNamespace(user_ns={"Out": dict(enumerate(results))})
    monkeypatch.setattr("difkit.exercises.notebook_shell", lambda: shell)
    check_lesson("07")
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == ["✓ 7.1 Right", "✗ 7.2 Not yet", "○ 7.3 Not tried"]
    assert lines[-1].startswith("1 of ")


def test_the_environment_check_does_not_send_colab_users_to_pip(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace())
    check_environment()
    printed = capsys.readouterr().out
    assert "cannot run in Colab" in printed and "pip install" not in printed
