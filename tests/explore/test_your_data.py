import html
import io
import sys
import tempfile
import types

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
    monkeypatch.setitem(sys.modules, "__main__", types.ModuleType("__main__"))
    yield dk.explore.your_data()
    assert list(tmp_path.iterdir()) == []


def run_code(form):
    """Run the code box as a notebook would, and return the variables that it makes."""
    code = html.unescape(form.code.value.split(">", 1)[1].removesuffix("</pre>"))
    variables = dict(vars(sys.modules["__main__"]))
    exec(code, variables)
    return code, {
        name: variables[name] for name in variables.keys() - vars(sys.modules["__main__"])
    }


def test_the_code_that_it_shows_runs_as_pasted(form, tmp_path_factory, monkeypatch):
    form.upload.take("exam.csv", as_file(FRAME))
    status = choose(form, group="group", reference="reference", items=tuple(FRAME), model="2pl")
    assert "DIF" in status
    code, made = run_code(form)
    assert set(made) - {"__builtins__", "dk"} == {"my_file", "my_data", "my_result", "my_anchors"}
    assert code.endswith("\nmy_result")
    table = pd.read_excel(io.BytesIO(form.view.workbook), index_col="item")
    pd.testing.assert_series_equal(made["my_result"].table["p"], table["p"], check_index=False)
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("own"))
    exec(code.split("To save the report: ")[1].splitlines()[0], made | {"dk": dk})
    assert (folder / "my_report.html").read_text("utf-8") == form.view.page


def test_all_that_a_file_needs_is_settled_in_one_go(form):
    assert "Choose a data file first" in choose(form)
    awkward = FRAME.assign(id=range(1000), group=FRAME["group"].astype(str).replace("focal", "é"))
    awkward.loc[0, "item01"] = 9
    form.upload.take("exam.csv", as_file(awkward, "cp1252", sep=";"))
    assert "Pick the group column first" in choose(form)
    status = choose(form, group="group", reference="é")
    assert "'id' is not an item" in status and "missing=9" in status
    form.follow.click()
    assert (form.fields["ignore"].value, form.fields["missing"].value) == (("id",), "9")
    assert "header cannot be" in choose(form, header="first")
    choose(form, header="1")
    assert "1,000 people in 2 groups (reference: é)" in form.view.page

    form.upload.take("exam.csv", as_file(awkward.head(900), "cp1252", sep=";"))  # a mended copy
    assert form.view.page == ""
    assert form.folded.titles[:2] == ("Answers, now with missing = 9", "File, now with header = 1")
    choose(form)
    assert "900 people in 2 groups (reference: é)" in form.view.page


@pytest.mark.parametrize(
    ("name", "columns"), [("other.csv", FRAME.columns), ("exam.csv", ["group"])]
)
def test_another_file_starts_from_empty_fields(form, name, columns):
    form.upload.take("exam.csv", as_file(FRAME))
    form.key.take("key.csv", b"item01,1")
    for field, value in {"missing": "9", "blank": "wrong", "sep": ",", "group": "group"}.items():
        form.fields[field].value = value
    form.upload.take(name, as_file(FRAME[columns]))
    assert not form.key.name and not any(field.value for field in form.fields.values())
    assert "has 1,000 rows" in form.status.value and "have been cleared" in form.status.value
    assert not any("now with" in title for title in form.folded.titles)


def test_a_name_with_a_comma_is_one_name(form):
    form.upload.take("exam.csv", as_file(FRAME.iloc[:, :3].rename(columns={"item01": "Sad, blue"})))
    choose(form, group="group", reverse="Sad, blue, item02")
    assert "Reversed Sad, blue, item02." in form.check.value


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
        pd.DataFrame({"variable": raw.columns}).to_excel(writer, sheet_name="Codebook")
    form.upload.take("exam.xlsx", book.getvalue())
    assert "sheet=: Pilot, Main" in choose(form)
    form.key.take("key.csv", as_file(pd.DataFrame({"item": FRAME.columns[1:], "key": "A"})))
    choose(form, sheet="Main", group="group")
    assert (run_code(form)[1]["my_data"].answers == FRAME.iloc[:, 1:]).all(axis=None)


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
