"""Files of R, Parquet, Mplus, Winsteps and survey tools."""

import io
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import difkit as dk

FROM_R = Path(__file__).parents[1] / "peers/reading"
ANSWERS = [[0, 1], [1, -1], [1, 0], [0, 1], [1, 1]]


def saved(tmp_path, text, name="exam.dat"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "sheet"),
    [("exam.rds", None), ("haven.rds", None), ("exam.rda", "exam"), ("exam.txt", None)],
)
def test_files_that_r_wrote(name, sheet):
    data = dk.read(FROM_R / name, "town", weights="w", sheet=sheet)
    assert data.groups == ("Zürich", "Köln") and data.answers.tolist() == ANSWERS
    assert data.weights.tolist() == [1.5, 2.25, 0.5, 3.5, 1.25]


def test_the_objects_of_an_rda_file():
    with pytest.raises(ValueError, match="sheet=: exam, scores, bare"):
        dk.read(FROM_R / "exam.rda")
    for name, items in (("scores", ("q1", "q2")), ("bare", ("V1", "V2"))):
        data = dk.read(FROM_R / "exam.rda", sheet=name)
        assert data.items == items and data.answers.tolist() == ANSWERS


def test_parquet(tmp_path, monkeypatch):
    frame = dk.read(FROM_R / "exam.rds", "town", ignore="w").to_frame()
    duckdb.from_df(frame).write_parquet(str(tmp_path / "plain"))
    (tmp_path / "plain").rename(path := tmp_path / "exam [1].parquet")
    assert dk.read(path, "town").answers.tolist() == ANSWERS
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(ValueError, match=r"\[formats\]"):
        dk.read(path, "town")


def test_an_open_file():
    assert dk.read(io.BytesIO(b"q1,q2\n0,1\n1,\n")).answers.tolist() == ANSWERS[:2]
    with (FROM_R / "exam.rds").open("rb") as file:
        assert dk.read(file, items="q*").answers.tolist() == ANSWERS


def test_an_mplus_file(tmp_path):
    path = saved(
        tmp_path, "   1.000  0.000  1.000\n   2.000  1.000      *\n   1.000  1.000  0.000\n"
    )
    with pytest.raises(ValueError, match="Name its 3 columns with names="):
        dk.read(path, "g")
    data = dk.read(path, "g", names="g u1-u2", missing="*")
    assert (data.items, data.groups) == (("u1", "u2"), ("1", "2"))
    assert data.answers.tolist() == ANSWERS[:3]
    with pytest.raises(ValueError, match="has 3 cells, but names= has 4"):
        dk.read(path, "g", names="g u1-u3")


@pytest.mark.parametrize("control", ["", "&INST\nNI=4\n&END\nitem one\nEND NAMES\n"])
def test_answers_in_fixed_places(tmp_path, control):
    path = saved(tmp_path, control + "001 F 0110\n002 M  101\n003 F 10\n004 M 1 11\n")
    data = dk.read(path, "sex", positions={"sex": 5, "q": (7, 10)}, split="q")
    assert data.items == ("q1", "q2", "q3", "q4") and data.membership.tolist() == [0, 1, 0, 1]
    assert data.answers.tolist() == [[0, 1, 1, 0], [-1, 1, 0, 1], [1, 0, -1, -1], [1, -1, 1, 1]]
    with pytest.raises(ValueError, match="counted from 1"):
        dk.read(path, positions={"q": (0, 4)})
    with pytest.raises(ValueError, match=r"No line .* reaches"):
        dk.read(path, positions={"q": (27, 30)})


def test_a_string_of_answers_in_a_column(tmp_path):
    strings = ["0110100", "1011011", "0001101", "1110111", "0100010", "1101001"]
    path = saved(tmp_path, "sex,q\n" + "".join(f"f,{string}\n" for string in strings))
    with pytest.raises(ValueError, match="split='q'"):
        dk.read(path, "sex")
    assert dk.read(path, "sex", split="q").answers.tolist() == [[*map(int, s)] for s in strings]
    wide = dk.read(pd.DataFrame({"q": [" 110", "10 9"]}), split={"q": 2}, scale=range(11))
    assert wide.scores().tolist() == [[1, 10], [10, 9]]
    with pytest.raises(ValueError, match="has 2 characters in row 2"):
        dk.read(pd.DataFrame({"q": ["011", "101", "11"]}), split="q")
    with pytest.raises(ValueError, match="lost any zeros"):
        dk.read(pd.DataFrame({"q": [11, 101]}), split="q")


QUALTRICS = """StartDate,Status,Progress,ResponseId,DistributionChannel,sex,Q1,Q2,Q2_3_TEXT
Start Date,Response Type,Progress,Response ID,Distribution Channel,Sex?,"Are you
calm?",Sad?,Other
"{""ImportId"":""a""}",b,c,"{""ImportId"":""_recordId""}",e,f,g,h,i
2026-01-02,1,5,R_0,preview,f,1,1,
2026-01-02,0,95,R_1,email,f,0,1,
2026-01-03,0,80,R_2,email,m,1,,why
"""
GOOGLE_FORMS = "Timestamp,Email Address,sex,Q1,Q2\n1/2/2026,a@b,f,No,Yes\n1/3/2026,c@d,m,Yes,\n"
GOOGLE_QUIZ = """Timestamp,Total score,sex,sex [Score],Q1,Q1 [Score],Q1 [Feedback],Q2,Q2 [Score]
2026/01/02,1.00 / 2,f,-- / 0,Rome,0.00 / 1,,4,1.00 / 1
2026/01/03,1.00 / 2,m,-- / 0,Paris,1.00 / 1,,,-- / 1
"""
MOODLE = """Last name,sex,State,Time taken,Grade/2.00,Q. 1 /1.00,Q. 2 /1.00
Ames,f,Finished,2 mins,1.00,0.00,1.00
Bell,m,Finished,3 mins,1.00,1.00,-
Overall average,,,,1.00,0.50,1.00
"""


@pytest.mark.parametrize("text", [QUALTRICS, GOOGLE_FORMS, GOOGLE_QUIZ, MOODLE])
def test_exports_lose_their_extra_rows_and_columns(tmp_path, text):
    data = dk.read(saved(tmp_path, text, "export.csv"), "sex", missing="-")
    assert data.groups == ("f", "m") and data.answers.tolist() == ANSWERS[:2]
    assert any("an export of" in note for note in data.notes)
    if text == QUALTRICS:
        assert data.labels == {"Q1": "Are you calm?", "Q2": "Sad?"}
