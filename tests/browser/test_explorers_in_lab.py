"""An explorer on a second sitting, by keyboard, in a narrow window and in Firefox."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from difkit.explore.stand_in import HOW_TO_START
from scripts import lab
from scripts.lessons import KERNEL
from tests.browser.firefox import FIREFOX, firefox_page

pytestmark = pytest.mark.skipif(not lab.CHROMIUM, reason="needs chromium or Chrome on the PATH")

ENDLESS = """
import itertools, time, altair as alt, difkit as dk
from difkit.basics.waiting import progress_bar
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer, Frame

with progress_bar("Working", 1):
    time.sleep(1)

def compute(x, item):
    while True:
        time.sleep(0.05)
        yield Frame({"points": [{"x": x}]}, f"{item} at {x}.")

Explorer(
    controls={"x": slider("Across", 1, 0, 9, 1), "item": choice("Item", "a", ["a", "b", "item04"])},
    chart=dk.charts.finish(alt.Chart(alt.NamedData("points")).mark_point().encode(x="x:Q"), "Dot."),
    compute=compute,
    code=lambda x, item: "",
)
"""
CELLS = {
    "endless": ENDLESS,
    "tall": "import difkit as dk\ndk.explore.tree_splits()",
    "wide": "import difkit as dk\ndk.explore.sum_score()",
    "light": "import difkit as dk\ndk.explore.item_curve()",
    "firefox": "import difkit as dk\ndk.explore.item_curve()",
}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorers")
    for name, code in CELLS.items():
        cells = [nbformat.v4.new_code_cell(code), nbformat.v4.new_code_cell("1")]
        notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
        nbformat.write(notebook, folder / f"{name}.ipynb")
    with lab.lab_server(folder) as address:
        yield address


@pytest.fixture
def page():
    with lab.offline_page() as (page, refused):
        yield page
    assert refused == []


def on_kernel(page, method):
    page.evaluate(f"window.jupyterapp.shell.currentWidget.sessionContext.{method}()")


def expect_picture_only(page):
    expect(page.get_by_text(HOW_TO_START)).to_be_visible()
    expect(page.locator(".difkit-stand-in img")).to_be_visible()
    dead = page.locator(".difkit-explorer").or_(page.get_by_text("model not found"))
    expect(dead).to_have_count(1)
    expect(dead).to_be_hidden()


def test_without_its_kernel_an_explorer_is_a_picture_that_says_what_to_run(page, address):
    live = page.locator(".difkit-live[data-state=done]")
    lab.run_notebook(page, address, "light.ipynb")
    expect(live).to_be_visible()
    expect(page.locator(".difkit-stand-in img")).to_be_attached()
    expect(page.get_by_text(HOW_TO_START)).to_be_hidden()
    expect(page.get_by_text("Jupyter news")).to_have_count(0)
    on_kernel(page, "restartKernel")
    expect_picture_only(page)

    lab.command(page, "notebook:run-all-cells")
    expect(live).to_be_visible()
    expect(page.locator(".difkit-stand-in img")).to_be_attached()
    lab.command(page, "docmanager:save")
    on_kernel(page, "shutdown")
    expect_picture_only(page)

    lab.open_notebook(page, address, "light.ipynb")
    expect_picture_only(page)


def test_the_controls_keep_their_keys_and_stop_halts_the_work(page, address):
    lab.open_notebook(page, address, "endless.ipynb")
    page.evaluate("void window.jupyterapp.commands.execute('notebook:run-all-cells')")
    bar = page.locator(".jp-OutputArea").get_by_text("Working:")
    expect(bar).to_be_visible()
    status = page.locator(".difkit-live .difkit-status")
    expect(status).to_have_text("a at 1.")
    expect(bar).to_have_count(0)

    page.get_by_label("Item", exact=True).focus()
    page.keyboard.press("ArrowDown")
    expect(status).to_have_text("b at 1.")
    page.keyboard.type("item04")  # to JupyterLab, m would mean "make this cell Markdown"
    expect(status).to_have_text("item04 at 1.")
    page.get_by_role("slider", name="Across").press("ArrowRight")
    expect(status).to_have_text("item04 at 2.")
    page.get_by_role("button", name="Reset").press("Enter")
    expect(status).to_have_text("a at 1.")

    lab.command(page, "notebook:interrupt-kernel")
    expect(status).to_have_text("Stopped. a at 1.")
    on_kernel(page, "shutdown")


def test_the_tallest_explorer_fits_a_small_screen(page, address):
    page.set_viewport_size({"width": 1280, "height": 720})
    lab.run_notebook(page, address, "tall.ipynb")
    expect(page.locator(".difkit-live[data-state=done]")).to_be_visible()
    room = page.locator(".jp-WindowedPanel-outer").bounding_box()
    assert page.locator(".difkit-explorer").bounding_box()["height"] <= room["height"]


def test_the_widest_explorer_stacks_in_a_narrow_window(page, address):
    lab.run_notebook(page, address, "wide.ipynb")
    expect(page.locator(".difkit-live[data-state=done]")).to_be_visible()
    lab.command(page, "application:toggle-left-area")
    page.set_viewport_size({"width": 400, "height": 800})
    chart = page.locator(".difkit-view svg.marks")
    expect(chart).to_have_attribute("width", re.compile(r"^[23]\d\d$"))  # laid out, not shrunk
    expect(chart).to_contain_text("Type I error")
    for part in [chart, *page.locator(".difkit-row > *").all()]:
        box = part.bounding_box()
        assert box["x"] + box["width"] <= 400


@pytest.mark.skipif(not FIREFOX, reason="needs Firefox on the PATH")
def test_a_slider_moves_in_firefox(address):
    status = "document.querySelector('.difkit-live .difkit-status').textContent"
    with firefox_page(address.format("firefox.ipynb")) as page:
        page.until(lab.KERNEL_IS_IDLE)
        page.until("window.jupyterapp.commands.execute('notebook:run-all-cells'), true")
        page.until(f"{status}.includes('peaks at 0.25')")
        handle = "document.querySelector('[aria-label=\"Slope a\"]').getBoundingClientRect()"
        start = page.until(f"{handle}.x + {handle}.width / 2")
        page.drag(y=page.until(f"{handle}.y + {handle}.height / 2"), start=start, end=start + 200)
        assert "peaks at 1.69" in page.until(f"{status}.includes('1.69') && {status}")
        chart = "document.querySelector('.difkit-chart').shadowRoot.querySelector('svg')"
        assert "What it tells" in page.until(f"{chart}.textContent")
