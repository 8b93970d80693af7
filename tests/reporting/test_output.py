"""Only difkit's own unchanged output is replaced unasked, and never without a word."""

import openpyxl
import pandas as pd
import pytest

import difkit as dk

DATA = dk.designs.harpole().sample(seed=1).select(items=[f"item{j}" for j in range(11, 21)])
RESULT = dk.mantel_haenszel(DATA)
WRITERS = {
    "report.html": lambda path, **told: dk.report(DATA, path, model="2pl", **told),
    "result.csv": lambda path, **told: dk.export(RESULT, path, **told),
    "result.xlsx": lambda path, **told: dk.export(RESULT, path, **told),
    "report.docx": lambda path, **told: dk.report(DATA, path, model="2pl", **told),
    "table.csv": lambda path, **told: dk.export(pd.DataFrame({'=é"': [1]}), path, **told),
    "table.xlsx": lambda path, **told: dk.export(pd.DataFrame({'=é"': [1]}), path, **told),
}


def assert_kept(path, write):
    before = path.read_bytes()
    with pytest.raises(FileExistsError, match=f"{path.name} is already there.*overwrite=True"):
        write(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", WRITERS)
def test_another_file_is_kept_unless_told_and_its_own_is_replaced_aloud(name, tmp_path, capsys):
    path, write = tmp_path / name, WRITERS[name]
    path.write_text("item,statistic,df,p\n")
    assert_kept(path, write)
    write(path, overwrite=True)
    write(path)
    write(tmp_path / f"new_{name}")
    assert capsys.readouterr().out == f"Replaced the earlier {path}.\n" * 2
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_result_never_replaces_data_even_if_difkit_exported_them(suffix, tmp_path):
    path = dk.export(DATA.to_frame(), tmp_path / f"exam{suffix}")
    assert_kept(path, WRITERS["result.csv"])
    assert_kept(path, lambda path: dk.export(DATA.to_frame().iloc[:, :3], path))


def test_output_that_somebody_has_worked_on_is_kept(tmp_path):
    page, table, book = (WRITERS[name](tmp_path / name) for name in list(WRITERS)[:3])
    page.write_bytes(page.read_bytes().replace(b"<h1>", b"<h1>Draft: "))
    pd.read_csv(table).assign(verdict="keep").to_csv(table, index=False, encoding="utf-8-sig")
    workbook = openpyxl.load_workbook(book)
    workbook.active["K1"] = "verdict"
    workbook.save(book)
    for path in (page, table, book):
        assert_kept(path, WRITERS[path.name])
