"""`report`: the whole analysis as one file."""

# Python 3.15 then imports the library for Word only when a Word file is asked for.
__lazy_modules__ = ["difkit.reporting.word"]

from collections.abc import Iterable
from pathlib import Path

from difkit.basics.saving import AnyPath, destination
from difkit.fitting.calibration import ModelChoice
from difkit.reporting.analysis import Analysis
from difkit.reporting.output import Output
from difkit.reporting.page import render
from difkit.reporting.word import as_docx
from difkit.responses import Responses
from difkit.results import Adjustment


def report(
    data: Responses,
    path: AnyPath = "report.html",
    anchors: Iterable[str] | None = None,
    model: ModelChoice = None,
    *,
    title: str | None = None,
    adjust: Adjustment = "bh",
    alpha: float = 0.05,
    options: int = 4,
    overwrite: bool = False,
) -> Path:
    """Check the data, test every item with `detect`, and write it all up as an HTML or a Word file.

    Beside the tests stand ETS classes, distractor curves, checks of the model and a methods
    paragraph. The file needs no network and holds no person's answers.
    `detect` gives the same numbers.

    Arguments:
        data: the answers, from `dk.read`.
        path: the .html or .docx file to write.
        anchors: items that you trust to have no DIF, which are then checked too. By default every
            item is tested.
        model: "rasch", "1pl", "2pl", "3pl", "graded", "gpcm" or "pcm", or one for each item. By
            default the data decide.
        title: the report's heading.
        adjust: the adjustment for many tests: "bh", "holm", "bonferroni" or "none".
        alpha: an item is flagged if its adjusted p is below this.
        options: the number of answer options, which centres the prior on guessing.
        overwrite: replace whatever is at `path`. By default only an unchanged report is replaced.

    >>> import tempfile, difkit as dk
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = dk.report(dk.datasets.verbal_aggression(), f"{folder}/report.html")
    ...     "S2WantShout" in path.read_text(encoding="utf-8")
    True
    """
    output = report_file(path, overwrite)
    analysis = Analysis.of(data, anchors, model, adjust=adjust, alpha=alpha, options=options)
    return write_up(analysis, output, title)


def report_file(path: AnyPath, overwrite: bool) -> Output:
    """Check where a report is to go."""
    return Output(destination(path, ".html", ".htm", ".docx"), overwrite)


def write_up(analysis: Analysis, output: Output, title: str | None) -> Path:
    """Write the report, in the format that the file's name asks for."""
    is_word = output.path.suffix.lower() == ".docx"
    return output.write(as_docx(analysis, title) if is_word else render(analysis, title).encode())
