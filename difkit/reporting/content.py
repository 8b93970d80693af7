"""What a report is made of. `page` lays these blocks out as HTML, and `word` as a Word file.

All their text is plain text, except a figure's SVG.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from difkit.reporting.references import Reference


@dataclass(frozen=True)
class Paragraph:
    text: str
    strong: bool = False


@dataclass(frozen=True)
class Heading:
    """A heading within a section."""

    text: str


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]
    warning: str = ""  # a heading, for lines that the reader must not miss


@dataclass(frozen=True)
class Table:
    title: str
    columns: Mapping[str, Sequence[str]]  # the cells by heading; the first column names the rows
    note: str = ""
    n_text: int = 1  # so many columns at the left hold words, and the rest numbers
    marked: Collection[str] = ()  # the names of the rows that stand out
    folded: bool = False  # is it for looking things up, so that a screen may hide it at first?

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.columns.values(), strict=True))


@dataclass(frozen=True)
class Figure:
    title: str
    svg: str
    note: str = ""


@dataclass(frozen=True)
class References:
    works: Sequence[Reference]


type Block = Paragraph | Heading | Bullets | Table | Figure | References


@dataclass(frozen=True)
class Section:
    name: str  # for links into the page
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Content:
    title: str
    introduction: str
    sections: Sequence[Section]
    footer: str
