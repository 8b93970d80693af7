import csv
import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import difkit as dk
from difkit.reporting.spreadsheets import as_csv, as_workbook

NAMES = ("=1+1", "+A1", "-2", "@SUM(A1)", "#N/A", "007", "1-2", "é中", "a;=1", " =1")


@pytest.fixture(scope="module")
def result():
    data = dk.designs.harpole(dif_size=0.7).sample(seed=1)
    odd = replace(data, items=NAMES + data.items[len(NAMES) :], groups=("=ref", "=focal"))
    return dk.wald(odd, odd.items[-4:], "2pl")


def test_a_workbook_keeps_names_as_text_and_numbers_as_numbers(result, tmp_path):
    book = openpyxl.load_workbook(dk.export(result, tmp_path / "dif.xlsx"))
    assert {cell.data_type for sheet in book for row in sheet for cell in row}.isdisjoint("fe")
    _, *rows = book["tests"].values
    assert tuple(row[0] for row in rows) == result.items
    np.testing.assert_allclose(np.array([row[3] for row in rows], float), result.table["p"])
    assert [row[5] for row in rows[-4:]] == [None] * 4  # an anchor is not "FALSE"
    assert list(book["contrasts"].values)[1][:3] == ("=1+1", "=focal", "total")
    assert any("Reference group: =ref" in line for (line,) in book["about"].values)


def test_a_csv_file_disarms_names_but_not_negative_numbers(result, tmp_path):
    path = dk.export(result, tmp_path / "dif.csv")
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    disarmed = ["'=1+1", "'+A1", "'-2", "'@SUM(A1)", "#N/A", "007", "1-2", "é中", "a;'=1", "' =1"]
    assert table["item"][:10].tolist() == disarmed
    np.testing.assert_allclose(table["effect"], result.table["effect"])
    assert table["flagged"].isna().sum() == 4


@given(st.text("=+-@ \t\r\n\x01\"',;a1", min_size=1, max_size=6))
def test_no_name_anywhere_becomes_a_formula(name):
    table = pd.DataFrame({name: pd.Categorical([name])}, index=pd.Index([name], name=name))
    cells = np.ravel(list(csv.reader(io.StringIO(as_csv(table).decode("utf-8-sig"), newline=""))))
    assert len(cells) == 4
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    sheet = openpyxl.load_workbook(io.BytesIO(as_workbook(table))).active
    assert [cell.data_type for row in sheet for cell in row] == ["s"] * 4


def test_other_things_are_refused(result, tmp_path):
    with pytest.raises(TypeError, match=r"fit\.items"):
        dk.export(result.fit, tmp_path / "fit.csv")
    with pytest.raises(ValueError, match=r"\.xlsx or \.csv"):
        dk.export(result, tmp_path / "dif.xls")
