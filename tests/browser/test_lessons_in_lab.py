"""The lessons as a learner meets them: in JupyterLab, in a browser, with no network."""

import shutil

import nbformat
import pytest
from playwright.sync_api import expect

from scripts import lab
from scripts.lessons import NOTEBOOKS

pytestmark = pytest.mark.skipif(not lab.CHROMIUM, reason="needs chromium or Chrome on the PATH")

LESSONS = {path.name: nbformat.read(path, 4) for path in sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))}


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lessons")  # Lab saves what it runs
    for name in LESSONS:
        shutil.copy(NOTEBOOKS / name, folder)
    with lab.lab_server(folder) as address:
        yield address


@pytest.fixture
def page():
    with lab.offline_page() as (page, refused):
        yield page
    assert refused == []


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.stan] if notebook.metadata.get("needs_stan") else [])
        for name, notebook in LESSONS.items()
    ],
)
def test_a_lesson_draws_every_chart_without_an_error(page, address, name):
    outputs = [output for cell in LESSONS[name].cells for output in cell.get("outputs", [])]
    n_figures = sum("image/png" in output.get("data", {}) for output in outputs)
    lab.run_notebook(page, address, name)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    drawn = page.locator(".jp-OutputArea svg.marks", has=page.locator(".role-mark path"))
    expect(drawn).to_have_count(n_figures)
    expect(page.locator(".difkit-view:not([data-state=done])")).to_have_count(0)
    page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")


def test_a_slider_redraws_the_explorer_in_place(page, address):
    # As on a slow computer, the widgets' scripts miss their deadline for loading.
    page.add_init_script("AbortSignal.timeout = AbortSignal.timeout.bind(AbortSignal, 0)")
    lab.run_notebook(page, address, "00_start_here.ipynb")
    view = page.locator(".difkit-view[data-state=done]")
    power_bar = view.locator(".mark-rect.role-mark path").last
    expect(view).to_contain_text("sizes=(500, 500)")
    svg, height = view.locator("svg.marks").element_handle(), view.bounding_box()["height"]
    opening = power_bar.bounding_box()["width"]

    lab.hold_slider(page, "Sample ratio", 1)
    page.mouse.up()
    expect(view).to_contain_text("sizes=(900, 100)")
    expect(view.locator("svg.marks")).to_contain_text("focal: 100 people")
    assert 0 < power_bar.bounding_box()["width"] < 0.7 * opening

    page.get_by_label("Groups", exact=True).select_option(index=1)
    expect(view.locator("svg.marks")).to_contain_text("focal2: 91 people")
    assert view.bounding_box()["height"] == height

    page.get_by_role("button", name="Reset").click()
    expect(view).to_contain_text("sizes=(500, 500)")
    assert power_bar.bounding_box()["width"] == pytest.approx(opening)
    assert svg.evaluate("svg => svg.isConnected")
