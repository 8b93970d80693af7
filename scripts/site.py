"""Build the course as plain web pages that open offline: python -m scripts.site [FOLDER].

It uses the notebooks' stored output, so it runs no lesson. Formulas become MathML, which browsers
draw by themselves.
"""

import re
import sys
from itertools import zip_longest
from pathlib import Path

import nbformat
from jinja2 import Template
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

ROOT = Path(__file__).resolve().parents[1]
PAGE = Template(Path(__file__).with_name("site.html").read_text(encoding="utf-8"), autoescape=True)
INDEX = """# Differential item functioning

Does a test item treat equally able people from different groups alike? This is the reading edition
of the difkit course. Each explorer appears as a picture of its opening state. To move its controls,
and to have your exercises checked, open the lessons in JupyterLab.

| lesson | |
| --- | --- |
{lessons}

[Which method when](docs/which-method.md) · [Glossary and notation](docs/glossary.md) ·
[For instructors](docs/instructor/README.md) · [Manual](README.md)
"""


def _mathml(formula: str, options: dict[str, bool]) -> str:
    return convert(formula, display="block" if options["display_mode"] else "inline")


MARKDOWN = (
    MarkdownIt("commonmark")
    .enable("table")
    .use(anchors_plugin, max_level=3)
    .use(dollarmath_plugin, renderer=_mathml, double_inline=True)
)


class Cells(HTMLExporter):
    """nbconvert's bare HTML, without the scripts that its other templates download."""

    def markdown2html(self, source: str) -> str:
        return MARKDOWN.render(source)


def write(folder: Path, name: Path, body: str, **links: str) -> None:
    """Write one page. Its links to notebooks and Markdown files then lead to their pages."""
    body = re.sub(r'(href="[^":#]+)\.(?:ipynb|md)(?=["#])', r"\1.html", body)
    title = re.search(r"<h1.*?>(.*?)</h1>", body)
    path = folder / name.with_suffix(".html")
    path.parent.mkdir(parents=True, exist_ok=True)
    page = PAGE.render(
        title=title[1] if title else "difkit",
        body=body,
        links={"Contents": "../" * len(name.parent.parts) + "index.html", **links},
        colours=HtmlFormatter().get_style_defs(".highlight"),
    )
    path.write_text(page, encoding="utf-8")


def build(folder: Path) -> None:
    exporter, rows = Cells(template_name="basic", exclude_input_prompt=True), []
    exporter.exclude_output_prompt = True
    lessons = sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
    for lesson, after in zip_longest(lessons, lessons[1:]):
        own, page = lesson.relative_to(ROOT), f"{lesson.stem}.html"
        solution = own.parent / "solutions" / own.name
        following = {"Next lesson": f"{after.stem}.html"} if after else {}
        for name, links in {
            own: {"With solutions": f"solutions/{page}"},
            solution: {"Without solutions": f"../{page}"},
        }.items():
            notebook = nbformat.read(ROOT / name, as_version=4)
            write(folder, name, exporter.from_notebook_node(notebook)[0], **links, **following)
        title = notebook.cells[0].source.splitlines()[0].lstrip("# ")
        rows.append(f"| [{title}]({own.as_posix()}) | [solutions]({solution.as_posix()}) |")
    for text in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "data/README.md"]:
        write(folder, text.relative_to(ROOT), MARKDOWN.render(text.read_text(encoding="utf-8")))
    for image in ROOT.glob("docs/images/*"):
        (folder / "docs/images").mkdir(exist_ok=True)
        (folder / image.relative_to(ROOT)).write_bytes(image.read_bytes())
    write(folder, Path("index"), MARKDOWN.render(INDEX.format(lessons="\n".join(rows))))


if __name__ == "__main__":
    target = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/site"
    build(target)
    print(f"Open {target / 'index.html'}")
