import pandas as pd
import pyreadstat
import pytest

import difkit as dk
from difkit.basics.limits import LIMITS

CLEAN = """town,w,q1,q2
Zürich,1.5,0,1
Köln,2.25,1,
Zürich,0.5,1,0
Köln,3.5,0,1
Zürich,1.25,1,1
"""
FRAME = pd.DataFrame(
    {
        "town": ["Zürich", "Köln", "Zürich", "Köln", "Zürich"],
        "w": [1.5, 2.25, 0.5, 3.5, 1.25],
        "q1": [0, 1, 1, 0, 1],
        "q2": [1, None, 0, 1, 1],
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def assert_reads_as_clean(path, **arguments):
    data = dk.read(path, "town", weights="w", **arguments)
    expected = dk.read(FRAME, "town", weights="w").to_frame()
    pd.testing.assert_frame_equal(data.to_frame().reset_index(drop=True), expected)
    return data


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="exam.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


VARIANTS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "semicolons and decimal points": CLEAN.replace(",", ";"),
    "spaces between": CLEAN.replace("1,\n", "1,NA\n").replace(",", "  "),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "titles": "Exam results, spring\n\nExported today\n" + CLEAN,
    "padded titles": "Exam results;;;\n;;;\n" + GERMAN,
    "separator line": "sep=;\n" + GERMAN,
    "empty rows": CLEAN.replace("Köln,3", "\n,,,\nKöln,3") + ",,,\n\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "spellings": CLEAN.replace("Zürich,0", "zürich\u00a0,0").replace("Köln,3", "Ko\u0308ln,3"),
    "invisible characters": CLEAN.replace("Zürich,0", "Zü\u00adrich\0,0"),
    "from R": FRAME.to_csv(na_rep="NA", quoting=2),
    "from pandas": FRAME.to_csv(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_text_files_as_people_save_them(saved, variant):
    assert_reads_as_clean(saved(VARIANTS[variant]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_excels_text_files_need_no_argument(saved, encoding):
    assert_reads_as_clean(saved(CLEAN, encoding))
    assert_reads_as_clean(saved(CLEAN, encoding), encoding=encoding)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("name", ["élève", "niño", "Tromsø", "€6"])
def test_a_late_accent_is_right(saved, monkeypatch, encoding, name):
    monkeypatch.setattr("difkit.reading.text_files.BLOCK", 1000)
    path = saved("g,q1\n" + "a,1\n" * 300 + f"{name},0\n", encoding)
    assert dk.read(path, "g").groups == ("a", name)


def test_another_encoding_can_be_named(saved):
    path = saved("g,q1\nmuž,1\nmuž,0\ndítě,0\n", "cp1250")
    assert "encoding='cp1250'" in dk.read(path, "g").notes[0]
    assert dk.read(path, "g", encoding="cp1250").groups == ("muž", "dítě")


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ("1,250", ",", 1.25),
        ("1,250", ".", 1250),
        ("1.000", ",", 1000),
        ("1.250", ".", 1.25),
        ("1.250,5", ",", 1250.5),
        ("1,250.5", ".", 1250.5),
    ],
)
def test_ambiguous_numbers_are_asked_about(saved, text, decimal, expected):
    path = saved(f"w;q1\n{text};0\n20;1\n30;1\n")
    with pytest.raises(ValueError, match="decimal="):
        dk.read(path, weights="w")
    assert dk.read(path, weights="w", decimal=decimal).weights.tolist() == [expected, 20, 30]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("town,w,q1,q2\n", "no rows"),
        (CLEAN.replace("Köln,2.25,1,", "Köln,2.25,1"), "Line 3 .* 3 cells"),
        (CLEAN.replace("Köln,2.25,1,", "Köln,2,25,1,0"), "Line 3 .* 5 cells"),
        (CLEAN.replace("Köln,2", '"Köln,2'), "unclosed quote"),
        ("Title\n\n" + CLEAN.replace("0.5,1", "0.5,?"), r"'q1' holds '\?' \(line 6\)"),
        (CLEAN.replace(",q2", ",q1"), "2 columns are named 'q1'"),
        (CLEAN.replace(",q2", ","), "Column 4 has values but no name"),
        ("a,1,1,0\nb,0,1,1\n", "not column names"),
    ],
)
def test_broken_text_files_name_the_cause(saved, text, message):
    with pytest.raises(ValueError, match=message):
        dk.read(saved(text), "town", weights="w")


def test_sep_and_header_can_be_given(saved):
    assert_reads_as_clean(saved("town a b c\n" + CLEAN.replace(",", ":")), sep=":", header=2)


def test_a_file_with_long_lines(saved):
    frame = pd.DataFrame([[0.0, 1.0] * 450, [1.0, 0.0] * 450] * 20).add_prefix("q")
    assert dk.read(saved(frame.to_csv(index=False, sep=";"))).answers.shape == (40, 900)


def test_long_files_and_key_files(saved):
    long = FRAME.reset_index().melt(["index", "town", "w"])
    assert_reads_as_clean(saved(long.to_csv(index=False)), long=("index", "variable", "value"))
    key = saved("item,key\nq2,1\nq1,1\n", name="key.csv")
    assert_reads_as_clean(saved(CLEAN), key=key, blank="missing")


@pytest.mark.parametrize(
    "name", ["exam.xlsx", "exam.sav", "exam.dta", "exam.xls", "exam.rds", "exam.parquet"]
)
def test_a_file_that_is_not_what_its_name_says(saved, name):
    with pytest.raises(ValueError, match=name):
        dk.read(saved(CLEAN, name=name))


def test_excel(tmp_path):
    path = tmp_path / "exam.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["An exam"]}).to_excel(book, sheet_name="Notes", index=False)
        FRAME.to_excel(book, sheet_name="Spring", index=False, startrow=2, startcol=1)
        book.sheets["Spring"]["A1"] = "Exam results"
    data = assert_reads_as_clean(path)
    assert data.notes == (
        "Skipped 1 line above the header.",
        "Read the sheet 'Spring', and not Notes.",
    )
    with pd.ExcelWriter(path, mode="a") as book:
        FRAME.iloc[:2].to_excel(book, sheet_name="Autumn", index=False)
    with pytest.raises(ValueError, match="sheet=: Notes, Spring, Autumn"):
        dk.read(path, "town")
    assert_reads_as_clean(path, sheet="Spring")


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_labels_of_spss_and_stata(tmp_path, suffix):
    path = tmp_path / f"exam.{suffix}"
    frame = FRAME.assign(town=[1, 2, 1, 2, 1], q2=[1, 2, 0, 1, 1])
    labels = {"town": {1: "Zürich", 2: "Köln"}, "q2": {0: "no", 1: "yes", 2: "Don't know"}}
    write = getattr(pyreadstat, f"write_{suffix}")
    write(frame, path, column_labels={"q1": "First question"}, variable_value_labels=labels)
    with pytest.raises(ValueError, match="missing=2"):
        dk.read(path, "town", weights="w")
    assert assert_reads_as_clean(path, missing=2).labels == {"q1": "First question"}
    assert dk.read(path, "town", 2, items="q1").reference == "Köln"
    assert dk.read(path, items="q1", covariates="town").covariates["town"][1] == "Köln"


def test_missing_codes_that_spss_declares(tmp_path):
    pyreadstat.write_sav(FRAME.fillna(9), tmp_path / "exam.sav", missing_ranges={"q2": [9]})
    assert_reads_as_clean(tmp_path / "exam.sav")


@pytest.mark.parametrize("limit", ["people", "columns", "cells", "bytes"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "sav"])
def test_files_past_a_limit_are_refused(tmp_path, monkeypatch, limit, suffix):
    path = tmp_path / f"exam.{suffix}"
    writers = {"csv": pd.DataFrame.to_csv, "xlsx": pd.DataFrame.to_excel}
    writers.get(suffix, pyreadstat.write_sav)(FRAME, path)
    monkeypatch.setitem(LIMITS, limit, 3)
    with pytest.raises(ValueError, match=f"{limit}, past the limit of 3"):
        dk.read(path, "town")


@pytest.mark.parametrize(
    ("line", "extra"),
    [
        (2, "Your sex,First question,Second question"),
        (8, "Total,300,400"),
        (8, "Mean,1,0"),
        (5, "sex,q1,q2"),
    ],
)
def test_a_row_that_is_no_person_is_named_with_its_remedy(tmp_path, line, extra):
    lines = ["sex,q1,q2", *["f,1,0", "m,0,1"] * 3]
    lines.insert(line - 1, extra)
    (path := tmp_path / "exam.csv").write_text("\n".join(lines))
    with pytest.raises(ValueError, match=rf"line {line} .* skip=\[{line}\]"):
        dk.read(path, "sex")
    assert dk.read(path, "sex", skip=line).answers.tolist() == [[1, 0], [0, 1]] * 3


def test_an_unknown_encoding_is_explained(saved):
    with pytest.raises(ValueError, match="encoding='cp1252'"):
        dk.read(saved(CLEAN), "town", encoding="western")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("g," + ",".join(f"q{j}" for j in range(6000)) + "\n", "6,001 columns"),
        ("g," + ",".join(f"q{j}" for j in range(1001)) + "\n", "1,001 items"),
        ("g,q1\n" + "".join(f"{k},1\n" for k in range(400)), "299 groups"),
    ],
    ids=["columns", "items", "groups"],
)
def test_a_limit_is_met_before_the_rest_is_read(saved, text, message):
    with pytest.raises(ValueError, match=message):
        dk.read(saved(text + '"a quote that is never closed'), "g", sep=",")


@pytest.mark.parametrize("cells", [5, 10, 10**6])
def test_cells_stay_as_typed_however_the_file_is_cut(saved, monkeypatch, cells):
    monkeypatch.setattr("difkit.reading.text_files.CELLS_AT_ONCE", cells)
    data = dk.read(
        saved("site,q1,q2\n007,0,1\n007,1,1,,\n\n\n\n\n7,1,0\n07,0,0\n"), "site", sep=","
    )
    assert sorted(data.groups) == ["007", "07", "7"]
    assert data.answers.tolist() == [[0, 1], [1, 1], [1, 0], [0, 0]]
