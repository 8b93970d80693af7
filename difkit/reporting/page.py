"""`report`: the whole analysis as one HTML file."""

import platform
from collections.abc import Iterable
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from difkit.basics.saving import AnyPath, destination
from difkit.basics.version import VERSION
from difkit.basics.words import listed
from difkit.fitting.calibration import ModelChoice
from difkit.reporting import figures, prose
from difkit.reporting.analysis import FEWEST_SHOWN, Analysis
from difkit.reporting.numbers import interval, number, p_value
from difkit.reporting.output import Output, sealed_page
from difkit.reporting.references import cited_in
from difkit.responses import Responses
from difkit.results.adjustment import ADJUSTMENTS, Adjustment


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
    """Check the data, test every item with `detect`, and write it all up in one HTML file.

    The file needs no network and holds no person's answers. `detect` gives the same numbers.

    Arguments:
        data: the answers, from `dk.read`.
        path: the .html file to write.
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
    return output.write(render(analysis, title).encode())


def report_file(path: AnyPath, overwrite: bool) -> Output:
    """Check where a report is to go."""
    return Output(destination(path, ".html", ".htm"), overwrite)


def render(analysis: Analysis, title: str | None = None) -> str:
    """The page. Jinja escapes every value, so that no name can become markup."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("difkit.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(number=number, p=p_value, rows=_rows, listed=listed, reach=_reach)
    pages.tests["known"] = pd.notna
    packages = {name: version(name) for name in ("numpy", "scipy", "pandas")}
    page = pages.get_template("report.html").render(
        title=title or f"DIF by {analysis.data.group_name}",
        analysis=analysis,
        data=analysis.data,
        result=analysis.result,
        adjustment=ADJUSTMENTS[analysis.result.adjust],
        prose=prose,
        interval=interval,
        cited_in=cited_in,
        figures=figures,
        fewest_shown=FEWEST_SHOWN,
        versions={"difkit": VERSION} | packages | {"Python": platform.python_version()},
        today=date.today().isoformat(),
    )
    return sealed_page(page)


def _rows(table: pd.DataFrame) -> Iterable[tuple[Any, dict[str, Any]]]:
    return table.to_dict("index").items()  # type: ignore[return-value]


def _reach(values: pd.Series, least: float) -> float:
    """How far the bars of a column must reach. `least` keeps trivial values looking trivial."""
    return float(np.nanmax([least, *values.abs()]))
