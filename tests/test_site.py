"""The static edition, and with it every link in the lessons and the docs."""

import re
from urllib.parse import unquote

import pytest
from bs4 import BeautifulSoup

from scripts import api, site


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    site.build(folder)
    return {p: BeautifulSoup(p.read_bytes(), "html.parser") for p in folder.rglob("*.html")}


def test_every_link_and_picture_leads_somewhere_offline(pages):
    broken = []
    for path, page in pages.items():
        assert not page.find_all(["script", "link", "iframe"]), path.name
        for tag in page.select("a[href], img"):
            name, _, part = unquote(tag.get("href") or tag["src"]).partition("#")
            if name.startswith("data:") or (tag.name == "a" and name.startswith("https:")):
                continue
            target = (path.parent / name).resolve() if name else path
            if not target.exists() or (part and not pages[target].find(id=part)):
                broken.append(f"{path.name}: {name}#{part}")
    assert broken == []


def test_each_lesson_has_described_figures_and_drawn_formulas(pages):
    lessons = {p: page for p, page in pages.items() if "notebooks" in p.parts}
    assert len(lessons) == 2 * len(list(site.ROOT.glob("notebooks/source/*.py")))
    for path, page in lessons.items():
        assert page.find("img"), path.name
        assert all("No description" not in image["alt"] for image in page.find_all("img"))
        assert not any("$" in p.text for p in page.select(".text_cell p")), path.name
        assert not any("\\" in formula.text for formula in page.find_all("math")), path.name


def test_the_api_reference_is_current():
    assert api.PAGE.read_text(encoding="utf-8") == api.page(), "run python -m scripts.api"


def test_a_blank_line_ends_each_table():
    """Without one, Markdown draws the next paragraph as more rows."""
    for path in [site.ROOT / "README.md", *site.ROOT.glob("d[ao]*/**/*.md")]:
        assert not re.findall(r"(?m)^\|.*\n[^|\n].*", path.read_text(encoding="utf-8")), path.name
