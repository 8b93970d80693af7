import html
import io
import tempfile

import pandas as pd
import pytest

import difkit as dk

FRAME = dk.designs.harpole(dif_size=0.7).sample(seed=1).to_frame()


def as_file(frame, encoding="utf-8", **layout):
    return frame.to_csv(index=False, **layout).encode(encoding)


def choose(form, **choices):
    for name, value in choices.items():
        form.fields[name].value = value
    form.analyse.click()
    return html.unescape(form.status.value)


@pytest.fixture
def form(tmp_path, monkeypatch):
    """A form that must leave nothing in the working folder or among temporary files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    yield dk.explore.your_data()
    assert list(tmp_path.iterdir()) == []


def test_the_code_that_it_shows_gives_the_same_report(form, tmp_path_factory, monkeypatch):
    form.upload.take("exam.csv", as_file(FRAME))
    status = choose(form, group="group", reference="reference", items=tuple(FRAME), model="2pl")
    assert "tested items show DIF" in status
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("own"))
    FRAME.to_csv("exam.csv", index=False)
    exec(html.unescape(form.code.value.split(">", 1)[1].removesuffix("</pre>")), {})
    assert (folder / "report.html").read_text("utf-8") == form.view.page
    assert len(pd.read_excel(io.BytesIO(form.view.workbook))) == 20


def test_each_error_is_settled_in_the_form_and_no_choice_is_lost(form):
    assert "Choose a data file first" in choose(form)
    awkward = FRAME.assign(id=range(1000), group=FRAME["group"].astype(str).replace("focal", "é"))
    awkward.loc[0, "item01"] = 9
    form.upload.take("exam.csv", as_file(awkward, "cp1252", sep=";"))
    assert "encoding='cp1252'" in choose(form)
    assert "encoding" in choose(form, encoding="windows")
    assert "Pick the group column first" in choose(form, encoding="cp1252")
    assert "'id' is not an item" in choose(form, group="group", reference="reference")
    assert "missing=9" in choose(form, ignore=("id",))
    assert "header cannot be" in choose(form, missing="9", header="first")
    assert "show DIF" in choose(form, header="1")
    form.upload.take("exam.csv", as_file(awkward.head(900), "cp1252", sep=";"))
    assert form.view.page == ""
    assert "show DIF" in choose(form)
    assert "900 people in 2 groups (reference: reference)" in form.view.page
    assert form.fields["reference"].value == "reference"


def test_a_changed_choice_takes_the_old_report_away(form):
    form.upload.take("exam.csv", as_file(FRAME))
    choose(form, group="group")
    assert form.view.page
    form.fields["adjust"].value = "none"
    assert (form.view.page, form.view.workbook, form.code.value) == ("", b"", "")


def test_a_key_file_and_a_workbook_with_two_sheets(form):
    raw, book = FRAME.set_index("group").map(["B", "A"].__getitem__).reset_index(), io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        raw.head(10).to_excel(writer, sheet_name="Pilot", index=False)
        raw.to_excel(writer, sheet_name="Main", index=False)
    form.upload.take("exam.xlsx", book.getvalue())
    assert "sheet=: Pilot, Main" in choose(form)
    form.key.take("key.csv", as_file(pd.DataFrame({"item": FRAME.columns[1:], "key": "A"})))
    assert "show DIF" in choose(form, sheet="Main", group="group")
    assert "key='key.csv'" in html.unescape(form.code.value)


def test_the_data_check_stays_when_no_model_can_be_fitted(form):
    form.upload.take("../../exam.csv", as_file(FRAME.iloc[:, :3]))
    assert "at least three items" in choose(form, group="group")
    assert "1,000 people in 2 groups" in form.check.value
    assert form.upload.name == "exam.csv"


def test_names_stay_text_and_answers_stay_out_of_the_saved_state(form):
    form.upload.take("<b>.csv", as_file(FRAME.assign(**{"<img src=x>": "Ashby"})))
    assert "<b>" not in form.status.value
    assert "'<img src=x>' holds" in choose(form, group="group")
    assert "<img" not in form.status.value
    choose(form, ignore=("<img src=x>",))
    assert "<img" not in form.code.value
    assert "Ashby" not in str(form.get_manager_state())


@pytest.mark.parametrize("on_binder", [True, False])
def test_on_binder_it_says_where_uploads_go(monkeypatch, on_binder):
    monkeypatch.setattr("os.environ", {"BINDER_LAUNCH_HOST": "x"} if on_binder else {})
    assert ("public service" in dk.explore.your_data().notice.value) == on_binder
