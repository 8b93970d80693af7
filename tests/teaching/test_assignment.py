"""From the class list, through a student's notebook, to the marks."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from difkit.cli import main
from difkit.teaching import assign, hand_in, mark
from difkit.teaching.paper import Paper

SECRET = "a long secret sentence"
STUDENTS = ["Zoë O'Neil", "=s2", "../s3"]

# What a student would write, from the questions alone.
SOLUTION = {
    "raw_gap": "data.to_frame().groupby('mode')[item].mean().pipe(lambda m: m.screen - m.paper)",
    "delta": "dk.mantel_haenszel(data).table.loc[item, 'effect'].round(3)",
    "suspect": "dk.check_anchors(data, proposed, '2pl').suspects",
    "flagged": "(wald := dk.wald(data, set(proposed) - set(suspect), '2pl')).flagged",
    "tilted": "wald.contrasts.query('test == \"nonuniform\"').statistic.idxmax()[0]",
    "impact": "wald.final_model.groups.loc['screen', 'mean']",
}


def work_through(folder, monkeypatch, answers):
    monkeypatch.chdir(folder)
    names = {}
    for cell in json.loads(Path("assignment.ipynb").read_bytes())["cells"]:
        code = "".join(cell["source"]) if cell["cell_type"] == "code" else ""
        name = code.removesuffix(" = ...")
        exec(f"{name} = {answers[name]}" if name in answers else code, names)


def test_the_commands_hand_out_and_mark(tmp_path, monkeypatch):
    (tmp_path / "class.txt").write_bytes("\r\n".join([*STUDENTS, "", " s4 "]).encode("utf-8-sig"))
    (tmp_path / "secret.txt").write_text(SECRET + "\n")
    papers, marks = tmp_path / "papers", tmp_path / "marks.xlsx"
    arguments = [str(tmp_path / "class.txt"), str(papers), "--secret", str(tmp_path / "secret.txt")]
    main(["assign", *arguments])
    assert sorted(p.name for p in papers.iterdir()) == ["Zoë_O_Neil", "_s2", "_s3", "s4"]
    assert len({(p / "data.csv").read_bytes() for p in papers.iterdir()}) == 4
    assert all(SECRET not in p.read_text() for p in papers.glob("*/*"))

    careless = SOLUTION | {
        "raw_gap": f"-{SOLUTION['raw_gap']}",
        "flagged": "(wald := dk.wald(data, proposed, '2pl')).flagged",
        "impact": "wald.test_effects.gap_ignoring_dif",
    }
    for name, answers in {"Zoë_O_Neil": SOLUTION, "_s2": careless, "_s3": {}}.items():
        work_through(papers / name, monkeypatch, answers)
    main(["mark", *arguments, "-o", str(marks)])
    table = pd.read_excel(marks).set_index("student")
    assert table["marks"].tolist()[:3] == [6, 3, 0]
    assert "sign is reversed" in table.loc["=s2", "feedback"]
    assert "keeps the suspect" in table.loc["=s2", "feedback"]
    assert pd.isna(table.loc["s4", "marks"])
    with pytest.raises(SystemExit, match="already there"):
        main(["mark", *arguments, "-o", str(marks)])


def test_the_data_depend_on_the_secret_and_the_student_alone():
    first = Paper.of("s1", SECRET).fingerprint
    assert first == Paper.of("s1", SECRET).fingerprint != Paper.of("s1", SECRET + "!").fingerprint


def test_a_second_run_only_adds_late_students(tmp_path):
    (own,) = assign(["s1"], SECRET, tmp_path)
    (own / "assignment.ipynb").write_text("work")
    assert assign(["s0", "s1"], SECRET, tmp_path) == [tmp_path / "s0"]
    assert (own / "assignment.ipynb").read_text() == "work"


def test_files_that_cannot_be_marked_get_a_reason_and_no_mark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hand_in("s1", Paper.of("s1", SECRET + "!").fingerprint, raw_gap=0.1)
    hand_in("s2", "x", raw_gap=0.1)
    shutil.move("answers_s2.json", "late.json")
    hand_in("s2", "x", raw_gap=0.2)
    hand_in("stranger", "x")
    Path("broken.json").write_text("{")
    Path("other.json").write_text("[1]")
    table = mark(["s1", "s2"], SECRET, tmp_path)
    reasons = ["other data", "files differ", "not on the list", "not a file", "not a file"]
    assert all(words in problem for words, problem in zip(reasons, table["problem"], strict=True))
    assert table["marks"].isna().all()


@pytest.mark.parametrize(
    ("students", "secret", "words"),
    [(["a b", "A.b"], SECRET, "share a folder"), ([""], SECRET, "list of 1"), (["a"], "x", "12")],
)
def test_bad_lists_and_short_secrets_are_refused(tmp_path, students, secret, words):
    with pytest.raises(ValueError, match=words):
        assign(students, secret, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_table_is_not_an_answer():
    with pytest.raises(ValueError, match="delta is a DataFrame"):
        hand_in("s1", "x", delta=pd.DataFrame([[1, 2], [3, 4]]))
