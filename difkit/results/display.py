"""HTML for notebooks, in which users' names stay text."""

from collections.abc import Iterable
from html import escape

import pandas as pd


def html_block(lines: Iterable[str], *tables: pd.DataFrame, title: str = "") -> str:
    """Sentences above tables."""
    text = [f"<b>{escape(title)}</b>"] * bool(title) + [escape(line) for line in lines]
    body = "".join(table.to_html(border=0, na_rep="", max_rows=500) for table in tables)
    # The classes keep MathJax from reading a $ in a user's names as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{"<br>".join(text)}</p>{body}</div>'
