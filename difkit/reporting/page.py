"""A report as one HTML page."""

import jinja2

from difkit.reporting.analysis import Analysis
from difkit.reporting.output import sealed_page
from difkit.reporting.sections import content_of


def render(analysis: Analysis, title: str | None = None) -> str:
    """The page. Jinja escapes every value, so that no name can become markup."""
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("difkit.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = pages.get_template("report.html").render(
        content=content_of(analysis, title), kind_of=lambda block: type(block).__name__
    )
    return sealed_page(page)
