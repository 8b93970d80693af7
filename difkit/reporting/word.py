"""A report as a Word file, with tables and figures in APA style."""

import io
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count

import docx
import numpy as np
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from difkit.reporting.analysis import Analysis
from difkit.reporting.content import Block, Bullets, Figure, Heading, Paragraph, References, Table
from difkit.reporting.sections import content_of

FONT = "Arial"
MARGIN, TEXT_WIDTH, MOST_HEIGHT = 0.9, 6.7, 7.8  # in inches, on a page of 8.5 by 11
PICTURE_SCALE = 3  # about 300 dots an inch
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
LONGEST_COLUMN = 32  # letters; longer cells wrap
WIDEST_LETTER = 0.11  # inches, so that a table with few columns is not stretched
SHORT = 16  # rows

# APA tables have rules above and below, and under the headings, and no others. As a style, this
# can be changed for all tables at once.
TABLE_STYLE = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="APATable">
  <w:name w:val="APA Table"/>
  <w:basedOn w:val="TableNormal"/>
  <w:pPr><w:spacing w:before="25" w:after="25" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:sz w:val="16"/></w:rPr>
  <w:tblPr>
    <w:tblBorders><w:top w:val="single" w:sz="8"/><w:bottom w:val="single" w:sz="8"/></w:tblBorders>
    <w:tblCellMar><w:left w:w="45" w:type="dxa"/><w:right w:w="45" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr>
      <w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders><w:vAlign w:val="bottom"/>
    </w:tcPr>
  </w:tblStylePr>
</w:style>
"""


def as_docx(analysis: Analysis, title: str | None = None) -> bytes:
    """The Word file. Every name goes into it as a run of text, and never as markup or a field."""
    content, writer = content_of(analysis, title), _Writer()
    writer.document.core_properties.title = _legal(content.title)[:255]  # the format's limit
    writer.paragraph(content.title, "Title")
    writer.paragraph(content.introduction)
    for section in content.sections:
        writer.paragraph(section.title, "Heading 1")
        for block in section.blocks:
            writer.add(block)
    writer.paragraph(content.footer, "Note")
    file = io.BytesIO()
    writer.document.save(file)
    return file.getvalue()


class _Writer:
    """A document, and the numbers of its next table and figure."""

    def __init__(self) -> None:
        self.document = _styled_document()
        self.numbers = {"Table": count(1), "Figure": count(1)}

    def add(self, block: Block) -> None:
        match block:
            case Paragraph(text, strong):
                self.paragraph("").add_run(_legal(text)).bold = strong or None
            case Heading(text):
                self.paragraph(text, "Heading 2")
            case Bullets(lines, warning):
                if warning:
                    self.paragraph(warning, "Heading 2")
                for line in lines:
                    self.paragraph(line, "List Bullet")
            case Table():
                self._caption("Table", block.title)
                self._table(block)
                self._note(block.note)
            case Figure():
                self._caption("Figure", block.title)
                self._picture(block)
                self._note(block.note)
            case References(works):
                self.paragraph("References", "Heading 1")
                for work in works:
                    paragraph = self.paragraph(work.before, "Reference")
                    paragraph.add_run(work.italic).italic = True
                    paragraph.add_run(work.after)

    def paragraph(self, text: str, style: str = "Body Text") -> WordParagraph:
        return self.document.add_paragraph(_legal(text), style)

    def _caption(self, kind: str, title: str) -> None:
        paragraph = self.paragraph("", "Caption")
        paragraph.add_run(f"{kind} {next(self.numbers[kind])}\n").bold = True
        paragraph.add_run(_legal(title)).italic = True

    def _note(self, note: str) -> None:
        paragraph = self.paragraph("", "Note")
        if note := note.strip():
            paragraph.add_run("Note. ").italic = True
            paragraph.add_run(_legal(note))

    def _table(self, block: Table) -> None:
        table = self.document.add_table(0, len(block.columns), "APA Table")
        table.autofit = False
        letters = np.array([_letters(head, cells) for head, cells in block.columns.items()])
        letter_width = min(TEXT_WIDTH / letters.sum(), WIDEST_LETTER)
        for column, n_letters in zip(table.columns, letters, strict=True):
            column.width = Inches(n_letters * letter_width)
        rows = [tuple(block.columns), *block.rows]
        for number, texts in enumerate(rows):
            # A short table stays on one page, and a long one with its headings and its note.
            stays_with_next = len(rows) <= SHORT or number in (0, len(rows) - 1)
            row, is_marked = table.add_row(), number > 0 and texts[0] in block.marked
            settings = row._tr.get_or_add_trPr()  # the library has no names for these two
            settings.append(OxmlElement("w:cantSplit"))
            if number == 0:
                settings.append(OxmlElement("w:tblHeader"))  # it is repeated on each page
            for place, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
                paragraph = cell.paragraphs[0]
                run = paragraph.add_run(_legal(text))
                if is_marked:
                    run.bold = True
                if place >= block.n_text:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                if stays_with_next:
                    paragraph.paragraph_format.keep_with_next = True

    def _picture(self, figure: Figure) -> None:
        import vl_convert

        # Outside a web page, SVG must name its namespace.
        svg = _legal(figure.svg).replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
        png = vl_convert.svg_to_png(svg, scale=PICTURE_SCALE)
        paragraph = self.paragraph("")
        paragraph.paragraph_format.keep_with_next = True
        picture = paragraph.add_run().add_picture(io.BytesIO(png), width=Inches(TEXT_WIDTH))
        if (excess := picture.height / Inches(MOST_HEIGHT)) > 1:
            picture.width, picture.height = Inches(TEXT_WIDTH / excess), Inches(MOST_HEIGHT)
        picture._inline.docPr.set("descr", _legal(figure.title))  # for screen readers


def _letters(heading: str, cells: Iterable[str]) -> int:
    """How wide a column should be. Its heading may wrap between words."""
    pieces = [*heading.split(), *(line for cell in cells for line in cell.split("\n"))]
    return min(max(map(len, pieces)), LONGEST_COLUMN) + 2


def _legal(text: str) -> str:
    """A Word file is XML, which cannot hold control characters."""
    return NOT_IN_XML.sub("\ufffd", text)


def _styled_document() -> Document:
    document = docx.Document()
    about = document.core_properties
    about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    page = document.sections[0]
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(MARGIN)

    styles = document.styles
    styles.element.append(parse_xml(TABLE_STYLE))
    styles["Normal"].font.name = FONT
    for name in ("Note", "Reference"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    sizes = {"Title": 18, "Heading 1": 13, "Heading 2": 11, "Note": 8.5}
    for name in (*sizes, "Body Text", "List Bullet", "Caption", "Reference"):
        style = styles[name]
        style.element.get_or_add_rPr()._remove_rFonts()  # or the theme's font would win
        style.font.size, style.font.color.rgb = Pt(sizes.get(name, 10)), RGBColor(0, 0, 0)
    styles["Caption"].font.bold = False
    caption, note, reference = (
        styles[name].paragraph_format for name in ("Caption", "Note", "Reference")
    )
    caption.keep_with_next, caption.space_before, caption.space_after = True, Pt(10), Pt(5)
    note.space_before = Pt(4)
    reference.left_indent, reference.first_line_indent = Inches(0.5), Inches(-0.5)
    reference.space_after = Pt(4)
    return document
