"""From a file on the learner's computer to a report on it, by mouse alone."""

import nbformat
import pandas as pd
import pytest
from playwright.sync_api import expect

import difkit as dk
from scripts import lab
from scripts.lessons import KERNEL

pytestmark = pytest.mark.skipif(not lab.CHROMIUM, reason="needs chromium or Chrome on the PATH")

ITEM = "<img src=x> $4$"


def upload(page, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a data file").click()
    chooser.value.set_files(path)


def download(page, label, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_upload_pick_analyse_and_download(tmp_path, monkeypatch):
    frame = dk.designs.harpole(dif_size=0.7).sample(seed=1).to_frame()
    frame = frame.rename(columns={"item04": ITEM}).assign(id="x" * 12_000)  # past Jupyter's 10 MB
    frame.to_csv(exam := tmp_path / "exam.csv", index=False)
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_000)
    (served := tmp_path / "served").mkdir()
    cell = nbformat.v4.new_code_cell("import difkit as dk\ndk.explore.your_data()")
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, served / "form.ipynb")
    monkeypatch.setenv("BINDER_LAUNCH_HOST", "binder")

    with lab.lab_server(served) as address, lab.offline_page() as (page, refused):
        lab.run_notebook(page, address, "form.ipynb")
        form = page.locator(".jp-OutputArea").first
        expect(form).to_contain_text("uploads go to a public service")
        upload(page, huge)
        expect(form).to_contain_text("huge.csv has 200 MB, and this form takes 150")
        upload(page, exam)
        expect(form).to_contain_text("exam.csv has 1,000 rows and 22 columns")
        form.get_by_label("group", exact=True).select_option("group")
        form.get_by_label("reference", exact=True).select_option("reference")
        form.get_by_role("button", name="Analyse").click()
        expect(form).to_contain_text("'id' is not an item")
        form.get_by_role("button", name="Fill in these guesses").click()
        expect(form).to_contain_text("The guesses are filled in")
        form.get_by_label("items", exact=True).select_option("item01")  # a stray click
        form.get_by_role("button", name="Clear items").click()
        expect(form.get_by_label("items", exact=True)).to_have_values([])
        form.get_by_text("Analysis: anchors").click()
        form.get_by_label("alpha", exact=True).fill("0.01")
        form.get_by_role("button", name="Analyse").click()
        expect(form.frame_locator("iframe").locator("#summary")).to_contain_text(ITEM)
        expect(form.locator("img, mjx-container")).to_have_count(0)

        report = download(page, "Download the report", tmp_path)
        tables = download(page, "Download the tables", tmp_path)
        data = dk.read(exam, "group", "reference", ignore="id")
        expected = dk.report(data, tmp_path / "expected.html", alpha=0.01)
        assert (report.name, report.read_bytes()) == ("exam_report.html", expected.read_bytes())
        assert pd.read_excel(tables)["item"].tolist() == list(data.items)

        # The code runs as pasted, though the file is not in the notebook's folder.
        code = form.locator("pre").inner_text()
        lab.command(page, "notebook:insert-cell-below")
        pasted = page.locator(".jp-CodeCell").nth(1)
        pasted.locator(".cm-content").click()
        page.keyboard.insert_text(code)
        page.keyboard.press("Control+Enter")
        statistic = dk.detect(data, alpha=0.01).table.loc[ITEM, "statistic"]
        row = pasted.locator(".jp-OutputArea tr", has_text=ITEM).first
        expect(row).to_contain_text(f"{statistic:.2f}")

        page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        opened = page.context.browser.new_page(offline=True, java_script_enabled=False)
        opened.goto(report.as_uri())
        curves = opened.get_by_role("img", name="Curves of the flagged items")
        expect(curves).to_be_visible()
        expect(curves).to_contain_text(ITEM)
    assert refused == []
    assert [path.name for path in served.glob("[!.]*")] == ["form.ipynb"]
