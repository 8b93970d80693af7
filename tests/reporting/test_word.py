"""The Word file holds what the page does, and names stay text in it."""

import io
import re
from dataclasses import replace
from zipfile import ZipFile

import docx
import pytest
from PIL import Image

import difkit as dk
from difkit.cli import main
from difkit.reporting import prose
from difkit.reporting.analysis import Analysis
from difkit.reporting.content import Figure, Table
from difkit.reporting.sections import content_of
from difkit.reporting.word import as_docx

DATA = dk.designs.harpole(dif_size=0.9).sample(seed=1)
DATA = DATA.select(items=[DATA.items[3], *DATA.items[-7:]])


def test_it_holds_every_table_and_figure_and_the_methods():
    analysis = Analysis.of(DATA)
    document = docx.Document(io.BytesIO(as_docx(analysis, "Our exam")))
    blocks = [block for section in content_of(analysis).sections for block in section.blocks]
    tables = [block for block in blocks if isinstance(block, Table)]
    for written, table in zip(document.tables, tables, strict=True):
        cells = [tuple(cell.text for cell in row.cells) for row in written.rows]
        assert cells == [tuple(table.columns), *table.rows]
    texts = [paragraph.text for paragraph in document.paragraphs]
    assert texts[0] == "Our exam"
    assert {prose.methods(analysis), *prose.summary(analysis), "Table 4\nTests of DIF"} <= {*texts}

    assert len(document.inline_shapes) == sum(isinstance(block, Figure) for block in blocks) == 4
    for part in document.part.package.image_parts:
        left_margin = Image.open(io.BytesIO(part.blob)).crop((0, 0, 100, 600))
        assert left_margin.getbbox()  # only text stands there, so a font was found

    # APA style has no vertical rules, and none between the rows.
    assert {table.style.name for table in document.tables} == {"APA Table"}
    rules = document.styles["APA Table"].element.xpath(".//w:tblBorders/*")
    assert [rule.tag.split("}")[1] for rule in rules] == ["top", "bottom"]


def test_names_stay_text():
    names = ['</w:t><w:fldSimple w:instr="DDEAUTO x"/>', "a&lt;b", "=1+1", "é中", "bell\x07"]
    odd = replace(
        DATA,
        items=(*names, *DATA.items[5:]),
        groups=('<image href="x.png"/>', "{ INCLUDETEXT x }"),
        group_name="\x00" + "long" * 100,
    )
    content = as_docx(Analysis.of(odd, model="2pl"))
    document = docx.Document(io.BytesIO(content))
    shown = [row.cells[0].text for row in document.tables[3].rows[1:6]]
    assert shown == [*names[:4], "bell\ufffd"]
    with ZipFile(io.BytesIO(content)) as archive:
        assert not re.search(b"<w:(fld|instr|hyperlink)", archive.read("word/document.xml"))
        assert b"External" not in archive.read("word/_rels/document.xml.rels")


def test_the_command_writes_it_and_keeps_one_that_was_edited(tmp_path):
    DATA.to_frame().to_csv(exam := tmp_path / "exam.csv", index=False)
    path = tmp_path / "Report.DOCX"
    command = ["report", str(exam), "--group", "group", "--model", "2pl", "-o", str(path)]
    main(command)
    document = docx.Document(str(path))
    assert document.paragraphs[0].text == "DIF by group"
    document.add_paragraph("Our advice")
    document.save(str(path))
    with pytest.raises(SystemExit, match="It was kept"):
        main(command)
    assert docx.Document(str(path)).paragraphs[-1].text == "Our advice"
