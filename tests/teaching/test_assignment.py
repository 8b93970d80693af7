"""From the class list, through a student's notebook, to the marks."""

import json
import shutil
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from difkit.cli import main
from difkit.teaching import assign, hand_in, mark
from difkit.teaching.answer_key import read_key
from difkit.teaching.handing_in import plain_answer
from difkit.teaching.handing_out import file_name
from difkit.teaching.paper import Paper

SECRET = "a long secret sentence"
STUDENTS = ["Zoë O'Neil", "=s2", "../s3"]

# What a student would write, from the questions alone.
SOLUTION = {
    "raw_gap": "data.to_frame().groupby('mode')[item].mean().pipe(lambda m: m.screen - m.paper)",
    "delta": "dk.mantel_haenszel(data).table.loc[item, 'effect'].round(3)",
    "suspect": "dk.check_anchors(data, proposed, '2pl').suspects",
    "flagged": "(wald := dk.wald(data, set(proposed) - set(suspect), '2pl')).flagged",
    "tilted": "wald.contrasts.query('test == \"nonuniform\"').statistic.idxmax()",
    "impact": "wald.fit.groups.loc['screen', 'mean']",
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
    }
    for name, answers in {"Zoë_O_Neil": SOLUTION, "_s2": careless, "_s3": {}}.items():
        work_through(papers / name, monkeypatch, answers)
    main(["mark", *arguments, "-o", str(marks)])
    table = pd.read_excel(marks).set_index("student")
    assert table["marks"].tolist()[:3] == [6, 3, 0]
    assert "sign is reversed" in table.loc["=s2", "feedback"]
    assert "keeps the suspect" in table.loc["=s2", "feedback"]
    assert table.loc["=s2", "flagged_given"].startswith("item")
    assert pd.isna(table.loc["s4", "marks"])
    assert len(read_key(tmp_path / "secret_key.json")) == 4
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


def test_a_folder_of_another_secret_or_another_student_is_refused(tmp_path):
    assign(["Ann Lee"], SECRET, tmp_path)
    with pytest.raises(ValueError, match="Ann_Lee was made with another secret"):
        assign(["Bo"], SECRET + "!", tmp_path)
    with pytest.raises(ValueError, match=r"'Ann Lee' and 'ann\.lee' would share a folder"):
        assign(["Bo", "ann.lee"], SECRET, tmp_path)
    (tmp_path / "Bo").mkdir()
    (tmp_path / "Bo/data.csv").write_text("mine")
    with pytest.raises(FileExistsError, match="other data"):
        assign(["Bo"], SECRET, tmp_path)
    assert [path.read_text() for path in tmp_path.glob("Bo/*")] == ["mine"]


def test_names_in_any_script_stay_apart_and_keep_their_paper(tmp_path):
    names = ["सीता", "सुता", "มานี", "มานะ", "عَلي", "عُلي", "李明", "Zoë", "Zoe"]
    assert [file_name(name) for name in names] == names
    assert file_name("Aux") == "Aux_"
    first, _ = assign(["सीता", "Zoë"], SECRET, tmp_path)
    first.rename(tmp_path / "स_त_")  # as difkit 0.1.0 named it
    again = ["सीता", "सुता", unicodedata.normalize("NFD", "Zoë")]
    assert assign(again, SECRET, tmp_path) == [tmp_path / "सुता"]


def test_with_the_key_marking_draws_and_fits_nothing(tmp_path, monkeypatch):
    key, papers = tmp_path / "key.json", tmp_path / "papers"
    with pytest.raises(ValueError, match="Students would get"):
        assign(["s1"], SECRET, tmp_path, answer_key=key)
    key.write_text('{"my": "notes"}')
    with pytest.raises(ValueError, match="not an answer key"):
        assign(["s1"], SECRET, papers, answer_key=key)
    key.unlink()
    assign(["s1"], SECRET, papers, answer_key=key)
    assign(["s1", "s2"], SECRET, papers, answer_key=key)
    assert key.stat().st_mode & 0o077 == 0
    work_through(papers / "s1", monkeypatch, SOLUTION)
    without_key = mark(["s1"], SECRET, papers)
    monkeypatch.setattr(Paper, "handed_out", None)
    pd.testing.assert_frame_equal(mark(["s1"], SECRET, papers, answer_key=key), without_key)
    assert without_key["marks"].tolist() == [6]


def test_the_command_names_a_file_that_it_cannot_mark(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in {"class.txt": "s1", "secret.txt": SECRET, "broken.json": "{"}.items():
        Path(name).write_text(text)
    main(["mark", "class.txt", ".", "--secret", "secret.txt"])
    assert "not a file that hand_in wrote broken.json" in capsys.readouterr().out


TABLE = pd.DataFrame(
    {"p": [0.01, 0.5, 0.02], "flagged": pd.array([True, None, True])},
    index=pd.Index(["item01", "item02", "item03"], name="item"),
)


@pytest.mark.parametrize(
    "answer",
    [
        "item01, item03",
        "Item 1 and item 3",
        "1 3",
        [1, 3],
        {"item03", "item01"},
        np.array(["ITEM01", "item03"]),
        [("item01", "screen"), ("item03", "screen"), ("item01", "screen")],
        TABLE["flagged"],
        TABLE.query("p < 0.05"),
        TABLE.query("p < 0.05").index,
        TABLE.query("p < 0.05")["p"],
        TABLE.query("p < 0.05").reset_index()["item"],
    ],
)
def test_items_are_read_in_any_natural_form(answer):
    assert sorted(plain_answer("flagged", answer)) == ["item01", "item03"]


@pytest.mark.parametrize(
    "answer",
    [np.float32(-0.25), "-0,25", "\N{MINUS SIGN}25 %", [-0.25], pd.DataFrame({"a": [-0.25]})],
)
def test_a_number_is_read_in_any_natural_form(answer):
    assert plain_answer("raw_gap", answer) == -0.25


@pytest.mark.parametrize(
    "answers",
    [{"delta": TABLE}, {"delta": np.nan}, {"tilted": "screen"}, {"suspect": 21}, {"tilted": 0.5}],
)
def test_what_cannot_be_read_stops_the_hand_in(answers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=f"{next(iter(answers))} is a .* Give "):
        hand_in("s1", "x", **answers)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("edition", "point"), [("2-", 1), ("", 0)])
def test_a_stored_text_of_names_is_read_only_for_new_papers(edition, point, tmp_path):
    paper = Paper.of("s1", SECRET)
    content = {
        "format": "difkit answers 1",
        "student": "s1",
        "fingerprint": edition + paper.fingerprint.removeprefix("2-"),
        "answers": {"flagged": ", ".join(paper.questions["flagged"].answer)},
    }
    (tmp_path / "a.json").write_text(json.dumps(content))
    assert mark(["s1"], SECRET, tmp_path)["flagged"].tolist() == [point]
