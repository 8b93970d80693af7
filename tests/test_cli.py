import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import difkit as dk
from difkit.cli import main
from difkit.resources import resource

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def exam(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = dk.designs.harpole(dif_size=0.7).sample(seed=1).to_frame()
    frame.to_csv("exam.csv", index=False)
    return frame


def test_a_report_is_the_same_as_from_python(tmp_path, capsys):
    main(["report", "exam.csv", "--group", "group", "--reference", "reference"])
    expected = dk.report(dk.read("exam.csv", "group", "reference"))
    assert (tmp_path / "exam_report.html").read_bytes() == expected.read_bytes()
    assert "tested items show DIF" in capsys.readouterr().out


def test_an_awkward_file_is_settled_by_the_options_that_the_messages_name(exam):
    raw = exam.set_index("group").map(["B", "A"].__getitem__).reset_index().assign(id=range(1000))
    raw = raw.astype(str).replace({"focal": "é"})
    raw.loc[0, "item01"], raw.loc[1, "item01"] = "", "-1"
    raw.to_csv("raw.csv", sep=";", index=False, encoding="cp1252")
    pd.DataFrame({"item": exam.columns[1:], "key": "A"}).to_csv("key.csv", index=False)
    command = ["report", "raw.csv", "--group=group", "--key", "key.csv", "--tables", "tests.csv"]
    with pytest.raises(SystemExit) as refusal:  # one message names all that the file needs
        main(command)
    for name, value in {"ignore": "id", "missing": "-1", "blank": "wrong"}.items():
        assert f"{name}=VALUE is --{name}" in str(refusal.value)
        command += [f"--{name}", value]
    main([*command, "--anchors", "item17", "item18,item19", "--anchors=item20", "--alpha=0.01"])
    exam["item01"] = [0, None, *exam["item01"][2:]]
    expected = dk.detect(dk.read(exam, "group", "reference"), exam.columns[-4:])
    assert pd.read_csv("tests.csv")["p"].tolist() == pytest.approx(
        expected.table["p"].tolist(), nan_ok=True
    )


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (["--tables", "./exam.csv"], "would replace exam.csv"),
        (["--tables", "./exam.csv", "--overwrite"], "would replace exam.csv"),
        (["--output", "exam.csv"], "must end in .html"),
        (["--encoding", "windows"], "encoding"),
        (["--group", "sex"], "no such column"),
        (["--alpha", "5"], "no significance level"),
    ],
)
def test_a_mistake_is_one_message_and_harms_nothing(tmp_path, more, words):
    before = (tmp_path / "exam.csv").read_bytes()
    with pytest.raises(SystemExit, match=words):
        main(["report", "exam.csv", "--group", "group", *more])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_another_file_is_replaced_only_when_told(tmp_path, capsys):
    command = ["report", "exam.csv", "--group=group", "--model=2pl", "--tables=wave2.csv"]
    for name in ("wave2.csv", "exam_report.html"):
        (tmp_path / name).write_text("mine")
        with pytest.raises(SystemExit, match=f"(?s){name} is already there.*--overwrite"):
            main(command)
        assert (tmp_path / name).read_text() == "mine"
    main([*command, "--overwrite"])
    assert capsys.readouterr().out.count("Replaced the earlier") == 2


def test_lab_serves_the_copied_course_and_opens_the_first_lesson(tmp_path):
    (tmp_path / "my course").mkdir()
    (tmp_path / "my course/01_what_dif_is.ipynb").write_text("my work")
    command = [sys.executable, "-m", "difkit", "lab", "my course", "--no-browser", "--allow-root"]
    settings = {"JUPYTER_RUNTIME_DIR": str(tmp_path / "run"), "PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, env=os.environ | settings, stderr=subprocess.PIPE) as lab:
        try:
            assert any(b"Use Control-C" in line for line in lab.stderr)
            while not (opening := list(tmp_path.glob("run/jpserver-file-to-run-*"))):
                with pytest.raises(subprocess.TimeoutExpired):
                    lab.wait(0.05)
            assert "00_start_here.ipynb" in opening[0].read_text()
            server = json.loads(next(tmp_path.glob("run/jpserver-*.json")).read_bytes())
            assert server["root_dir"] == str(tmp_path / "my course")
        finally:
            lab.terminate()
    assert (tmp_path / "my course/01_what_dif_is.ipynb").read_text() == "my work"


def test_lessons_never_overwrite(tmp_path, capsys):
    main(["lessons", "my/course"])
    course, first = tmp_path / "my/course", "00_start_here.ipynb"
    shipped = {
        path.relative_to(resource("notebooks"))
        for path in resource("notebooks").glob("[!.]*.ipynb")
    }
    assert {path.relative_to(course) for path in course.glob("*.ipynb")} == shipped
    assert not (course / "source").exists()

    (course / first).write_text("my work")
    (course / "solutions" / first).unlink()
    main(["lessons", "my/course"])
    assert (course / first).read_text() == "my work"
    assert (course / "solutions" / first).is_file()
    assert (
        f"Copied 1 file to my/course.\nKept what was already there: {first}"
        in capsys.readouterr().out
    )


def test_check(capsys):
    main(["check"])
    assert "✓ A trial analysis of 24 items ran." in capsys.readouterr().out
