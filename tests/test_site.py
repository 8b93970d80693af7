"""The static edition, and with it every link in the lessons and the docs."""

import re
from urllib.parse import unquote

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import difkit as dk
from scripts import api, lab, site


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    site.build(folder, explorers=["item_curve"])  # all of them would take a minute
    return folder


@pytest.fixture(scope="module")
def pages(folder):
    return {p: BeautifulSoup(p.read_bytes(), "html.parser") for p in folder.rglob("*.html")}


def test_every_link_and_picture_leads_somewhere_offline(pages):
    broken = []
    for path, page in pages.items():
        assert not page.find_all(["link", "iframe"]), path.name
        for tag in page.select("a[href], img, script[src]"):
            name, _, part = unquote(tag.get("href") or tag["src"]).partition("#")
            if name.startswith("data:") or (tag.name == "a" and name.startswith("https:")):
                continue
            target = (path.parent / name).resolve() if name else path
            if not target.exists() or (part and not pages[target].find(id=part)):
                broken.append(f"{path.name}: {name}#{part}")
    assert broken == []


def test_each_lesson_has_described_figures_and_drawn_formulas(pages):
    lessons = {
        p: page for p, page in pages.items() if "notebooks" in p.parts and p.name[0].isdigit()
    }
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


def test_every_explorer_is_called_in_a_lesson_so_that_it_gets_its_stored_runs():
    runs, placed = {name: name for name in site.EXPLORERS}, ""
    for path in site.ROOT.glob("notebooks/*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        site.add_runs(notebook, runs)
        placed += nbformat.writes(notebook)
    assert [name for name in runs if f">{name}</script>" not in placed] == []


@pytest.mark.skipif(not lab.CHROMIUM, reason="needs chromium or Chrome on the PATH")
def test_presets_show_stored_runs_and_the_search_finds_a_section(folder):
    """On a phone, opened from a folder, with no kernel and no network."""
    live = dk.explore.item_curve()
    with lab.offline_page() as (page, refused):
        page.set_viewport_size({"width": 400, "height": 800})
        page.goto((folder / "notebooks/02_irt.html").as_uri())
        stored = page.locator(".stored")
        expect(stored).to_contain_text("Stored runs")
        for label in live.presets:
            stored.get_by_role("button", name=label, exact=True).click()
            live.buttons[label].click()
            expect(stored.get_by_role("status")).to_have_text(live.wait().status)
        expect(stored.locator("svg.marks")).to_contain_text("Y = 3")
        assert page.evaluate("document.documentElement.scrollWidth") == 400

        page.get_by_label("Search the course").fill("contaminated Carroll")
        page.locator("#found a").first.click()
        expect(page.locator("main")).to_contain_text("Carroll")
        assert "02_irt" not in page.url
    assert refused == []
