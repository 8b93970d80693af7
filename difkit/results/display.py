"""The one way that results show themselves: sentences above tables, as text and as HTML."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    import altair as alt

type Chart = alt.TopLevelMixin  # an alias is looked up only on use, so Altair is not imported

MOST_HTML_ROWS = 500


@dataclass(frozen=True)
class Display:
    """What to show.

    >>> print(Display(["One item."], [pd.DataFrame({"p": [0.5]})], title="A test").as_text())
    A test
    One item.
         p
    0  0.5
    """

    lines: Sequence[str]
    tables: Sequence[pd.DataFrame] = ()
    title: str = ""
    text_rows: int | None = None  # the most rows of a table in plain text; 0 leaves the tables out

    def as_text(self) -> str:
        heading = [self.title] if self.title else []
        shown = () if self.text_rows == 0 else self.tables
        tables = [table.to_string(max_rows=self.text_rows) for table in shown]
        return "\n".join([*heading, *self.lines, *tables])

    def as_html(self) -> str:
        """HTML for notebooks, in which users' names stay text."""
        heading = [f"<b>{escape(self.title)}</b>"] if self.title else []
        text = "<br>".join([*heading, *map(escape, self.lines)])
        tables = "".join(
            table.to_html(border=0, na_rep="", max_rows=MOST_HTML_ROWS) for table in self.tables
        )
        # The classes keep MathJax from reading a $ in a user's names as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{text}</p>{tables}</div>'


class Displayed(ABC):
    """Something that `print` and notebooks can show. A dataclass needs `repr=False` for it."""

    @abstractmethod
    def _display(self) -> Display: ...

    def __repr__(self) -> str:
        return self._display().as_text()

    def _repr_html_(self) -> str:
        return self._display().as_html()
