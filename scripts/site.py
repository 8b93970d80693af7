"""Build the course as plain web pages that open offline: python -m scripts.site [FOLDER].

It uses the notebooks' stored output, so it runs no lesson. It does run each explorer's presets, and
stores what they give. Formulas become MathML, which browsers draw by themselves.
"""

import json
import re
import shutil
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
import vl_convert
from bs4 import BeautifulSoup
from jinja2 import Template
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbconvert import HTMLExporter
from pygments.formatters import HtmlFormatter

import difkit as dk
from difkit.explore.view import source

ROOT = Path(__file__).resolve().parents[1]
PAGE = Template(Path(__file__).with_name("site.html").read_text(encoding="utf-8"), autoescape=True)
EXPLORERS = set(dk.explore.__all__) - {"your_data"}  # which is a form
INDEX = """# Differential item functioning

Does a test item treat equally able people from different groups alike? This is the reading edition
of the difkit course. An explorer's buttons show stored runs of the real analysis. To move its
sliders, and to have your exercises checked, open the lessons in JupyterLab.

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


def stored_runs(name: str) -> str:
    """An explorer's chart, and its finished frame at the opening settings and at each preset."""
    explorer, frames = getattr(dk.explore, name)(), {}
    for label in ["Reset", *explorer.presets]:
        explorer.buttons[label].click()
        explorer.wait()
        frames[label] = explorer.view.frame
    runs = json.dumps({"spec": explorer.view.spec, "frames": frames})
    return runs.replace("<", "\\u003c")  # so that no text in it can end the page's script


def add_runs(notebook: nbformat.NotebookNode, runs: dict[str, str]) -> None:
    """Put each explorer's stored runs before its picture. site_explorer.js then takes its place."""
    for cell in notebook.cells:
        called = re.search(r"dk\.explore\.(\w+)\(\)\Z", cell.source)
        if cell.cell_type == "code" and called and called[1] in runs:
            html = f'<script type="application/json" class="runs">{runs[called[1]]}</script>'
            cell.outputs.insert(0, nbformat.v4.new_output("display_data", {"text/html": html}))


@dataclass
class Site:
    """The folder that is being written, and the sections of its pages, for the search."""

    folder: Path
    lessons: dict[str, str]  # each lesson's title, and its page
    sections: list[dict[str, str]] = field(default_factory=list)

    def write(self, name: Path, body: str, **links: str) -> None:
        """Write one page. Its links to notebooks and Markdown files then lead to their pages."""
        body = re.sub(r'(href="[^":#]+)\.(?:ipynb|md)(?=["#])', r"\1.html", body)
        name, parsed = name.with_suffix(".html"), BeautifulSoup(body, "html.parser")
        title = parsed.h1.text if parsed.h1 else "difkit"
        page = PAGE.render(
            title=title,
            body=body,
            top="../" * len(name.parent.parts),
            links=links,
            lessons=self.lessons,
            headings={heading.text: heading["id"] for heading in parsed.select("h2[id]")},
            has_explorer=bool(parsed.select("script.runs")),
            colours=HtmlFormatter().get_style_defs(".highlight"),
        )
        self.save(name, page)
        if "solutions" not in name.parts:
            self._index(name, title, parsed)

    def _index(self, name: Path, title: str, parsed: BeautifulSoup) -> None:
        section = {"text": ""}  # whatever stands before the first heading
        for tag in parsed.select("h1[id], h2[id], h3[id], p, li:not(:has(p)), td, .input_area"):
            if tag.name.startswith("h"):
                address = f"{name.as_posix()}#{tag['id']}"
                section = {"page": title, "heading": tag.text, "address": address, "text": ""}
                self.sections.append(section)
            elif not tag.find_parent(class_="output"):
                section["text"] += " ".join(tag.text.split()) + " "

    def save(self, name: Path | str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8")

    def write_scripts(self) -> None:
        """Plain scripts and no fetched files, because a page on a memory stick may fetch none."""
        here = Path(__file__).parent
        sections = f"const SECTIONS = {json.dumps(self.sections)};\n"
        self.save("search.js", sections + (here / "site_search.js").read_text("utf-8"))
        css = f"const CSS = {json.dumps(source('view.css'))};\n"
        explorer = css + source("screen.js") + (here / "site_explorer.js").read_text("utf-8")
        self.save("explorer.js", vl_convert.javascript_bundle(explorer))


def build(folder: Path, explorers: Collection[str] = EXPLORERS) -> None:
    """Write the whole site. An explorer that is not in `explorers` stays a picture."""
    exporter = Cells(template_name="basic", exclude_input_prompt=True, exclude_output_prompt=True)
    lessons = [path.relative_to(ROOT) for path in sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))]
    titles = [_title(lesson) for lesson in lessons]
    pages = [lesson.with_suffix(".html").as_posix() for lesson in lessons]
    site = Site(folder, dict(zip(titles, pages, strict=True)))
    runs, rows = {name: stored_runs(name) for name in explorers}, []
    for place, lesson in enumerate(lessons):
        solution, page = lesson.parent / "solutions" / lesson.name, f"{lesson.stem}.html"
        neighbours = {
            words: f"{lessons[other].stem}.html"
            for words, other in {"Previous lesson": place - 1, "Next lesson": place + 1}.items()
            if 0 <= other < len(lessons)
        }
        for name, links in {
            lesson: {"With solutions": f"solutions/{page}"},
            solution: {"Without solutions": f"../{page}"},
        }.items():
            notebook = nbformat.read(ROOT / name, as_version=4)
            add_runs(notebook, runs)
            site.write(name, exporter.from_notebook_node(notebook)[0], **neighbours, **links)
        rows.append(
            f"| [{titles[place]}]({lesson.as_posix()}) | [solutions]({solution.as_posix()}) |"
        )
    form = Path("notebooks/your_data.ipynb")
    site.write(form, exporter.from_filename(str(ROOT / form))[0])
    for text in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "data/README.md"]:
        site.write(text.relative_to(ROOT), MARKDOWN.render(text.read_text(encoding="utf-8")))
    shutil.copytree(ROOT / "docs/images", folder / "docs/images", dirs_exist_ok=True)
    site.write(Path("index"), MARKDOWN.render(INDEX.format(lessons="\n".join(rows))))
    site.write_scripts()


def _title(lesson: Path) -> str:
    return nbformat.read(ROOT / lesson, as_version=4).cells[0].source.splitlines()[0].lstrip("# ")


if __name__ == "__main__":
    target = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/site"
    build(target)
    print(f"Open {target / 'index.html'}")
