"""What difkit 0.1 stored gives the same summary and marks for good. Never remake these files."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import difkit as dk
from difkit.teaching import mark
from difkit.teaching.paper import Paper

RELEASED = Path(__file__).with_name("released")
ASSIGNMENT = RELEASED / "assignment"
SECRET = (ASSIGNMENT / "secret.txt").read_text()


def test_a_stored_study_gives_the_same_summary():
    summary = dk.Study.load(RELEASED / "study").summary
    expected = pd.read_csv(RELEASED / "study_summary.csv")
    pd.testing.assert_frame_equal(summary, expected, rtol=1e-12)


def test_stored_answers_get_the_same_marks_without_numpys_generator(monkeypatch):
    for name in ("default_rng", "Generator"):
        monkeypatch.setattr(np.random, name, None)
    students = (ASSIGNMENT / "class.txt").read_text().splitlines()
    marks = mark(students, SECRET, ASSIGNMENT / "handed_in")
    expected = pd.read_csv(ASSIGNMENT / "marks.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(marks[expected.columns], expected)


@pytest.mark.parametrize("student", ["s01", "s04", "s07", "s10"])
def test_the_right_answers_have_not_drifted_within_their_tolerance(student):
    """These students handed in that release's own answers, to the last digit."""
    stored = json.loads((ASSIGNMENT / f"handed_in/answers_{student}.json").read_bytes())
    questions = Paper.handed_out(student, SECRET, stored["fingerprint"]).questions
    for name in ("raw_gap", "delta", "impact"):
        assert questions[name].answer == pytest.approx(stored["answers"][name], abs=1e-4)
