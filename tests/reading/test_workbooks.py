import re
import tracemalloc
import zipfile

import openpyxl
import pytest

import difkit as dk

ROWS = [["g", "q1", "q2"], ["a", 0, 1], ["a", 1, 1], ["b", 1, 0], ["b", 0, 0]]
ANSWERS = [row[1:] for row in ROWS[1:]]


@pytest.fixture
def sheet():
    sheet = openpyxl.Workbook().active
    for row in ROWS:
        sheet.append(row)
    return sheet


@pytest.fixture
def read(sheet, tmp_path):
    """Save the sheet, with `change` applied to each part of the file, and read it."""

    def read(change=lambda part: part, **arguments):
        sheet.parent.save(tmp_path / "whole.xlsx")
        with zipfile.ZipFile(tmp_path / "whole.xlsx") as whole:
            parts = {name: change(whole.read(name)) for name in whole.namelist()}
        with zipfile.ZipFile(tmp_path / "exam.xlsx", "w") as changed:
            for name, content in parts.items():
                changed.writestr(name, content)
        return dk.read(tmp_path / "exam.xlsx", "g", **arguments)

    return read


@pytest.mark.parametrize("cell", ["A3", "B3"])
@pytest.mark.parametrize("error", ["#VALUE!", "#DIV/0!", "#NAME?"])
def test_error_cells_are_named(sheet, read, cell, error):
    sheet[cell] = error
    with pytest.raises(ValueError, match=r"In line 3, .* Excel's error #"):
        read()
    assert (read(missing=error).answers >= 0).sum() == (6 if cell == "A3" else 7)


def test_not_available_is_a_blank_with_a_note(sheet, read):
    sheet["B3"] = "#N/A"
    assert read().answers[1, 0] == -1 and "#N/A" in read().notes[0]


def test_a_formula_needs_its_result(sheet, read):
    sheet["B3"] = "=B2+1"
    with pytest.raises(ValueError, match="line 3, 'q1' holds a formula whose result is not saved"):
        read()
    assert read(ignore="q1").items == ("q2",)
    calculated = read(lambda part: re.sub(rb"<v ?/>|<v></v>", b"<v>1</v>", part))
    assert calculated.answers.tolist() == ANSWERS
    empty_text = read(lambda part: part.replace(b'<c r="B3"', b'<c r="B3" t="str"'))
    assert empty_text.answers[1, 0] == -1


def test_merged_cells(sheet, read):
    sheet.merge_cells("A2:A3")
    data = read()
    assert data.membership.tolist() == [0, 0, 1, 1] and "A2:A3" in data.notes[0]
    sheet.merge_cells("B4:C4")
    with pytest.raises(ValueError, match=r"line 4, .* merged across columns"):
        read()


def test_a_header_on_two_lines(sheet, read):
    sheet.insert_rows(1)
    sheet["A1"], sheet["B1"] = "g", "Reading"
    sheet.merge_cells("A1:A2")
    sheet.merge_cells("B1:C1")
    assert read().answers.tolist() == ANSWERS


@pytest.mark.parametrize("cell", ["ZZ20000", "XFD1", "B20000", "XFD3"])
@pytest.mark.parametrize("value", ["x", None])
def test_a_far_cell_costs_nothing(sheet, read, cell, value):
    sheet[cell].value, sheet[cell].number_format = value, "0.00"
    tracemalloc.start()
    data = read()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert data.answers.tolist() == ANSWERS and peak < 20e6
    assert data.notes == ((f"Passed over cells outside the table: {cell}.",) if value else ())


def test_a_wrong_stated_size_loses_no_rows(read):
    assert read(lambda part: part.replace(b"A1:C5", b"A1:B2")).answers.tolist() == ANSWERS


def test_a_codebook_is_not_the_data(sheet, read):
    sheet.parent.create_sheet("Codebook", 0).append(["g", "the group"])
    assert read().answers.tolist() == ANSWERS


@pytest.mark.parametrize("damage", [b"</sheetData>", b"</workbook>", b"</styleSheet>", b"</Types>"])
def test_a_damaged_workbook(read, damage):
    with pytest.raises(ValueError, match=r"exam\.xlsx .* damaged"):
        read(lambda part: part.replace(damage, b"<"))


def test_a_strict_workbook(read):
    def strict(part):
        old, new = b"http://schemas.openxmlformats.org/", b"http://purl.oclc.org/ooxml/"
        part = part.replace(old + b"spreadsheetml/2006/", new + b"spreadsheetml/")
        return part.replace(old + b"officeDocument/2006/", new + b"officeDocument/")

    with pytest.raises(ValueError, match="Strict"):
        read(strict)
