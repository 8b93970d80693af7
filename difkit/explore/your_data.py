"""A form that takes a learner's own file to a report, with no code."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from typing import Any

import ipywidgets as widgets

from difkit.basics.limits import LIMITS
from difkit.explore.transfer import ReportView, Upload
from difkit.reading import people, read
from difkit.reading.files import FileOptions, load
from difkit.reading.table import Table
from difkit.reporting import prose
from difkit.reporting.analysis import Analysis
from difkit.reporting.page import render
from difkit.reporting.spreadsheets import as_workbook
from difkit.reporting.typed_options import ANALYSIS, FILE, READ, Option, parse
from difkit.responses.groups import categories

ON_BINDER = (
    "This session runs on Binder: uploads go to a public service. Do not upload personal or "
    "confidential data. For those, install difkit on your own computer."
)
ELSEWHERE = "Your file goes to the computer that runs this notebook, and no copy stays on its disk."
# The choices that are made from menus of the file's own columns and groups.
PICKED = {
    "group": "the column of the groups to compare",
    "reference": "the group that the others are compared with; leave it empty for the largest",
    "ignore": "columns that are not items, such as an ID. Shift or Ctrl picks several",
    "items": "or pick the items. With none picked, all other columns are items",
    "weights": "the column of sampling weights, if any",
    "cluster": "the column of schools, clinics or the like, if any",
}


def your_data() -> YourData:
    """Upload a file, pick its columns, read the analysis and download the report.

    The form runs `dk.read` and `dk.report`. Each field is named after the argument that it fills,
    and the code that gives the same result stands under the report. It takes no arguments.

    Returns:
        The form, a widget that shows itself on the last line of a notebook cell.

    >>> form = your_data()
    >>> form.upload.take("exam.csv", b"sex,q1,q2\\nf,1,0\\nm,0,1\\n")
    >>> form.fields["group"].options
    ('', 'sex', 'q1', 'q2')
    """
    return YourData()


class YourData(widgets.VBox):
    """Each field is named after the argument that it fills, as the error messages name them."""

    def __init__(self) -> None:
        self._table: Table | None = None
        self._lock = RLock()
        self.status, self.check, self.code = (widgets.HTML() for _ in range(3))
        self.upload = Upload("Choose a data file", self._complain)
        self.key = Upload("Choose a key file", self._complain)
        self.view = ReportView()
        self.fields = {name: _field(name, option) for name, option in (READ | ANALYSIS).items()}
        self.analyse = widgets.Button(description="Analyse", button_style="primary")
        no_key = widgets.Button(description="Remove the key")

        rows = {name: _row(name, field) for name, field in self.fields.items()}
        answers = [rows[name] for name in READ if name not in PICKED | FILE]
        more = {
            "Answers: missing codes, keys, scales": [widgets.HBox([self.key, no_key]), *answers],
            "File: encoding, separator, header, sheet": [rows[name] for name in FILE],
            "Analysis: anchors, model, adjustment": [rows[name] for name in ANALYSIS],
        }
        folded = widgets.Accordion([widgets.VBox(part) for part in more.values()], titles=[*more])
        on_binder = any(name.startswith("BINDER_") for name in os.environ)
        self.notice = widgets.HTML(_paragraph(ON_BINDER if on_binder else ELSEWHERE, on_binder))
        form = [self.notice, self.upload, *(rows[name] for name in PICKED), folded, self.analyse]
        super().__init__([*form, self.status, self.check, self.view, self.code])

        for field in self.fields.values():
            field.observe(self._outdate, "value")
        self.key.observe(self._outdate, "count")
        self.upload.observe(self._open, "count")
        for name in FILE:
            self.fields[name].observe(self._open, "value")
        self.fields["group"].observe(self._offer_groups, "value")
        no_key.on_click(lambda _: self.key.take("", b""))
        self.analyse.on_click(self._analyse)
        self._say("Choose a CSV, TSV, Excel, SPSS or Stata file with a row for each person.")

    def __repr__(self) -> str:
        return "A form to upload your data and download its report. Run this cell to use it."

    def _say(self, words: str) -> None:
        self.status.value = _paragraph(words)

    def _complain(self, words: str) -> None:
        self.status.value = _paragraph(words, alert=True)

    def _outdate(self, _change: Any = None) -> None:
        """A report must never stand under choices other than its own."""
        with self._lock:
            if self.view.page:
                self._say("The choices have changed. Press Analyse.")
            self.view.page = self.check.value = self.code.value = ""
            self.view.workbook = b""

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Nobody would see an exception in a widget's callback, so it is put into words."""
        with self._lock:
            try:
                yield
            except ValueError as error:
                hint = " Each name= is a field of this form." if "=" in str(error) else ""
                self._complain(f"{error}{hint}")
            except Exception as error:
                self._complain(f"That gave no result. {type(error).__name__}: {error}")

    def _typed(self) -> dict[str, str]:
        return {name: field.value for name, field in self.fields.items() if name not in PICKED}

    def _open(self, _change: Any = None) -> None:
        """Offer the file's columns. If it cannot be read, the choices made so far stay."""
        with self._explaining_errors():
            self._outdate()
            self._table = None
            if not self.upload.name:
                return
            # The limit on rows waits for `read`, which knows whether a row is a person.
            options = FileOptions(**parse(self._typed(), FILE), long=True)
            with _on_disk(self.upload) as path:
                table = load(path, options)
            names = [name for name in dict.fromkeys(table.names) if name]
            for name in PICKED.keys() - {"reference"}:
                _offer(self.fields[name], names)
            self._table = table  # only now, or the reference would be lost as the menus change
            self._say(
                f"{self.upload.name} has {len(table.frame):,} rows and {len(names):,} "
                "columns. Pick the group column, and press Analyse."
            )
            self._offer_groups()

    def _offer_groups(self, _change: Any = None) -> None:
        with self._explaining_errors():
            table, column, groups = self._table, self.fields["group"].value, list[str]()
            if table is None:
                return
            if column and table[column].nunique() <= 10 * LIMITS["groups"]:
                _, groups = categories(table[column], people.group_names(table, column, None))
            _offer(self.fields["reference"], groups)

    def _analyse(self, _button: Any = None) -> None:
        with self._explaining_errors():
            self._outdate()
            if self._table is None:
                self._open()  # says again why the file cannot be read
                if not self.upload.name:
                    raise ValueError("Choose a data file first.")
                return
            reading, settings = self._reading(), parse(self._typed(), ANALYSIS)
            self._say("Working…")
            with _on_disk(self.upload) as path, _on_disk(self.key) as key:
                assert path is not None
                data = read(path, **(reading | {"key": key} if key else reading))
            self.check.value = data._repr_html_()  # it stays if the analysis fails, to show why
            analysis = Analysis.of(data, **settings)
            page, workbook = render(analysis), as_workbook(analysis.result)
            self.check.value = ""
            self.view.stem, self.view.workbook = Path(self.upload.name).stem, workbook
            self.view.page = page
            self.code.value = _code(self.upload.name, reading, settings)
            self._say(prose.summary(analysis)[0])

    def _reading(self) -> dict[str, Any]:
        """The arguments for `read`."""
        picked = {name: self.fields[name].value for name in PICKED}
        if not picked["group"]:
            raise ValueError("Pick the group column first.")
        roles = [picked[name] for name in ("group", "weights", "cluster")]
        picked["items"] = [name for name in picked["items"] if name not in roles]
        picked["ignore"] = list(picked["ignore"])
        reading = {name: value for name, value in picked.items() if value}
        reading |= parse(self._typed(), READ)
        if self.key.name and "key" in reading:
            raise ValueError("There is both a key file and a typed key. Remove one of them.")
        return reading | {"key": self.key.name} if self.key.name else reading


@contextmanager
def _on_disk(upload: Upload) -> Iterator[Path | None]:
    """The readers need a path, so the file exists for as long as it takes to read it."""
    if not upload.name:
        yield None
        return
    with TemporaryDirectory(prefix="difkit-") as folder:
        path = Path(folder, upload.name)
        path.write_bytes(upload.content)
        yield path


def _field(name: str, option: Option) -> Any:
    look = {"description": name, "layout": {"width": "340px", "flex": "none"}}
    if name in ("items", "ignore"):
        return widgets.SelectMultiple(rows=5, **look)
    if name in PICKED or option.choices:
        return widgets.Dropdown(options=["", *option.choices], **look)
    return widgets.Text(continuous_update=False, **look)


def _row(name: str, field: Any) -> widgets.HBox:
    meaning = PICKED.get(name) or (READ | ANALYSIS)[name].meaning
    return widgets.HBox([field, widgets.HTML(_paragraph(meaning))])


def _offer(menu: Any, names: Sequence[str]) -> None:
    """Change a menu's entries, and keep those of the choices that are still among them."""
    chosen = menu.value
    if isinstance(chosen, tuple):
        menu.options, menu.value = tuple(names), tuple(name for name in chosen if name in names)
    else:
        menu.options, menu.value = ("", *names), chosen if chosen in names else ""


def _paragraph(words: str, alert: bool = False) -> str:
    # The classes keep MathJax from reading a $ in a user's names as mathematics.
    look = "font-weight: bold; border-left: 4px solid #d55e00; padding-left: 8px;" * alert
    return (
        f'<p class="tex2jax_ignore mathjax_ignore" role="{"alert" if alert else "note"}" '
        f'style="{look} line-height: 1.4; margin: 5px 4px; max-width: 760px">{escape(words)}</p>'
    )


def _code(file: str, reading: dict[str, Any], settings: dict[str, Any]) -> str:
    def call(first: str, arguments: dict[str, Any]) -> str:
        return ", ".join([first, *(f"{name}={value!r}" for name, value in arguments.items())])

    lines = [
        "import difkit as dk",
        f"data = dk.read({call(repr(file), reading)})",
        f"dk.report({call('data, ' + repr('report.html'), settings)})",
    ]
    text = escape("\n".join(lines))
    return f'<pre style="white-space: pre-wrap; line-height: 1.4; margin: 8px 4px">{text}</pre>'
