"""A form that takes a learner's own file to a report, with no code."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from threading import RLock
from typing import Any

import ipywidgets as widgets

from difkit.basics.limits import LIMITS
from difkit.explore import form_parts
from difkit.explore.form_parts import OPTIONS, PICKED, clear, offer, paragraph
from difkit.explore.transfer import ReportView, Upload
from difkit.reading import ReadError, people, read
from difkit.reading.exports import unwrap_export
from difkit.reading.files import load
from difkit.reading.header import FileOptions
from difkit.reading.table import Table
from difkit.reporting import prose
from difkit.reporting.analysis import Analysis
from difkit.reporting.page import render
from difkit.reporting.spreadsheets import as_workbook
from difkit.reporting.typed_options import ANALYSIS, FILE, READ, parse, rejoined
from difkit.responses.groups import categories

ON_BINDER = (
    "This session runs on Binder: uploads go to a public service. Do not upload personal or "
    "confidential data. For those, install difkit on your own computer."
)
ELSEWHERE = "Your file goes to the computer that runs this notebook, and no copy stays on its disk."
PANELS = {
    "Answers: missing codes, keys, scales": [name for name in READ if name not in PICKED | FILE],
    "File: encoding, separator, header, sheet": list(FILE),
    "Analysis: anchors, model, adjustment": list(ANALYSIS),
}


def your_data() -> YourData:
    """Upload a file, pick its columns, read the analysis and download the report.

    The form runs `dk.read` and `dk.report`. Each field is named after the argument that it fills,
    and the code that gives the same result stands under the report. A new file starts from empty
    fields. `.files` holds the uploads by name, as files that `dk.read` takes.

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
        self._opened: tuple[str, list[str] | None] = ("", None)  # the file's name and columns
        self._suggested: dict[str, Any] = {}
        self._lock = RLock()
        self.status, self.check, self.code = (widgets.HTML() for _ in range(3))
        self.check.add_class("jp-RenderedHTMLCommon")  # JupyterLab's look for tables
        self.upload = Upload("Choose a data file", self._complain)
        self.key = Upload("Choose a key file", self._complain)
        self.view = ReportView()
        self.fields = {name: form_parts.field(name) for name in OPTIONS}
        self.analyse = widgets.Button(description="Analyse", button_style="primary")
        self.follow = widgets.Button(description="Fill in these guesses")
        self.follow.layout = widgets.Layout(display="none", width="auto", align_self="flex-start")
        no_key = widgets.Button(description="Remove the key")

        rows = {name: form_parts.row(name, field) for name, field in self.fields.items()}
        panels = [[rows[name] for name in names] for names in PANELS.values()]
        panels[0].insert(0, widgets.HBox([self.key, no_key]))
        self.folded = widgets.Accordion([*map(widgets.VBox, panels)], titles=list(PANELS))
        on_binder = any(name.startswith("BINDER_") for name in os.environ)
        self.notice = widgets.HTML(paragraph(ON_BINDER if on_binder else ELSEWHERE, on_binder))
        form = [self.notice, self.upload, *(rows[name] for name in PICKED), self.folded]
        outcome = [self.status, self.follow, self.check, self.view, self.code]
        super().__init__([*form, self.analyse, *outcome])

        for field in self.fields.values():
            field.observe(self._outdate, "value")
        self.key.observe(self._outdate, "count")
        self.upload.observe(self._new_file, "count")
        for name in FILE:
            self.fields[name].observe(self._open, "value")
        self.fields["group"].observe(self._offer_groups, "value")
        no_key.on_click(lambda _: self.key.take("", b""))
        self.analyse.on_click(self._analyse)
        self.follow.on_click(self._follow)
        self._say(
            "Choose a text, Excel, SPSS, Stata, R or Parquet file with a row for each person."
        )

    def __repr__(self) -> str:
        return "A form to upload your data and download its report. Run this cell to use it."

    @property
    def files(self) -> dict[str, BytesIO]:
        """The uploaded data and key by their names, as files that `dk.read` takes."""
        return {upload.name: upload.file() for upload in (self.key, self.upload) if upload.name}

    def _say(self, words: str) -> None:
        self.status.value = paragraph(words)

    def _complain(self, *paragraphs: str) -> None:
        self.status.value = "".join(paragraph(words, alert=True) for words in paragraphs)

    def _outdate(self, _change: Any = None) -> None:
        """A report must never stand under choices other than its own, and no choice is hidden."""
        with self._lock:
            if self.view.page:
                self._say("The choices have changed. Press Analyse.")
            self.view.page = self.check.value = self.code.value = ""
            self.view.workbook = b""
            self.follow.layout.display = "none"
            typed = self._typed() | ({"key": self.key.name} if self.key.name else {})
            titles = []
            for title, names in PANELS.items():
                in_force = "; ".join(
                    f"{name} = {typed[name][:30]}" for name in names if typed[name]
                )
                titles.append(f"{title.split(':')[0]}, now with {in_force}" if in_force else title)
            self.folded.titles = titles

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Nobody would see an exception in a widget's callback, so it is put into words."""
        hint = "Each name= is a field of this form."
        with self._lock:
            try:
                yield
            except ReadError as error:
                self._complain(*error.problems)
                self._suggested = {n: v for n, v in error.arguments.items() if v is not ...}
                if self._suggested:
                    guesses = ", ".join(f"{n}={value!r}" for n, value in self._suggested.items())
                    hint += f" The likeliest values are {guesses}."
                    self.follow.layout.display = None
                self.status.value += paragraph(hint)
            except ValueError as error:
                self._complain(f"{error} {hint}" if "=" in str(error) else str(error))
            except Exception as error:
                self._complain(f"That gave no result. {type(error).__name__}: {error}")

    def _follow(self, _button: Any = None) -> None:
        with self._explaining_errors():
            for name, value in self._suggested.items():
                field = self.fields[name]
                if isinstance(field, widgets.SelectMultiple):
                    offer(field, list(dict.fromkeys([*field.options, *value])))
                    field.value = tuple(value)
                else:
                    is_plain = isinstance(value, int) or isinstance(field, widgets.Dropdown)
                    field.value = str(value) if is_plain else repr(value)
            self._say("The guesses are filled in. Check them, and press Analyse.")

    def _typed(self) -> dict[str, str]:
        return {name: field.value for name, field in self.fields.items() if name not in PICKED}

    def _new_file(self, _change: Any = None) -> None:
        """Only a mended copy of the last file, with its name and columns, keeps the choices."""
        with self._lock:
            last_name, last_columns = self._opened
            self._open()
            name, columns = self._opened
            same_columns = None in (columns, last_columns) or columns == last_columns
            if not last_name or (name == last_name and same_columns):
                return
            if self.key.name or any(field.value for field in self.fields.values()):
                self.key.take("", b"")
                for field in self.fields.values():
                    clear(field)
                if name:  # or else the upload was refused, and says why
                    self._open()
                    self.status.value += paragraph("The last file's choices have been cleared.")

    def _open(self, _change: Any = None) -> None:
        """Offer the file's columns. If it cannot be read, the choices made so far stay."""
        with self._explaining_errors():
            self._outdate()
            self._table, self._opened = None, (self.upload.name, None)
            if not self.upload.name:
                return
            # The limit on rows waits for `read`, which knows whether a row is a person.
            options = FileOptions(**parse(self._typed(), FILE), long=True)
            table = unwrap_export(load(self.upload.file(), options))
            names = [name for name in dict.fromkeys(table.names) if name]
            for name in PICKED.keys() - {"reference"}:
                offer(self.fields[name], names)
            self._table = table  # only now, or the reference would be lost as the menus change
            self._opened = (self.upload.name, names)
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
                names = people.group_names(table, column, None)
                _, groups = categories(table.without_declared(column), names)
            offer(self.fields["reference"], groups)

    def _analyse(self, _button: Any = None) -> None:
        with self._explaining_errors():
            self._outdate()
            if self._table is None:
                self._open()  # says again why the file cannot be read
                if not self.upload.name:
                    raise ValueError("Choose a data file first.")
                return
            reading, settings = self._reading(), self._parsed(ANALYSIS)
            self._say("Working…")
            key: dict[str, Any] = {"key": self.key.file()} if self.key.name else {}
            data = read(self.upload.file(), **reading, **key)
            self.check.value = data._repr_html_()  # it stays if the analysis fails, to show why
            analysis = Analysis.of(data, **settings)
            page, workbook = render(analysis), as_workbook(analysis.result)
            self.check.value = ""
            self.view.stem, self.view.workbook = Path(self.upload.name).stem, workbook
            self.view.page = page
            self.code.value = form_parts.code_box(
                form_parts.name_in_notebook(self),
                self.upload.name,
                self.key.name,
                reading,
                settings,
            )
            self._say(prose.summary(analysis)[0])

    def _parsed(self, options: Any) -> dict[str, Any]:
        """The typed fields among `options`. A column's name may have a comma in it."""
        arguments = parse(self._typed(), options)
        for name in arguments.keys() & {"reverse", "covariates", "anchors"}:
            arguments[name] = rejoined(arguments[name], self._opened[1] or ())
        return arguments

    def _reading(self) -> dict[str, Any]:
        """The arguments for `read`, apart from the files."""
        picked = {name: self.fields[name].value for name in PICKED}
        if not picked["group"]:
            raise ValueError("Pick the group column first.")
        roles = [picked[name] for name in ("group", "weights", "cluster")]
        picked["items"] = [name for name in picked["items"] if name not in roles]
        picked["ignore"] = list(picked["ignore"])
        reading = {name: value for name, value in picked.items() if value} | self._parsed(READ)
        if self.key.name and "key" in reading:
            raise ValueError("There is both a key file and a typed key. Remove one of them.")
        if self.key.name == self.upload.name:
            raise ValueError("The key file has the name of the data file. Rename or remove it.")
        return reading
