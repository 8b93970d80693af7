"""The report says what the methods found, whatever they found, and nothing about a person."""

import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from scipy.special import expit

import difkit as dk
from difkit.basics.version import VERSION
from difkit.irt.families import FAMILIES
from difkit.reporting import prose
from difkit.reporting.analysis import Analysis
from difkit.reporting.drawing import LEFT, LINE, PLOT_HEIGHT, RIGHT, WIDTH
from difkit.reporting.figures import option_curves
from difkit.reporting.page import render
from difkit.simulation.multiple_choice import multiple_choice


class Page(HTMLParser):
    """The text and table rows of each section, and every tag with its attributes."""

    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.text, self.rows = html, [], {}, {}
        self.curves = {}
        self.section, self.in_cell = "top", False
        self.feed(html)
        self.text = {name: " ".join(text.split()) for name, text in self.text.items()}

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag in ("section", "footer", "style"):
            self.section = dict(attributes).get("id", tag)
        if ("class", "curve") in attributes:
            self.curves.setdefault(self.section, []).append(dict(attributes))
        if tag == "tr":
            self.rows.setdefault(self.section, []).append([])
        if tag in ("td", "th"):
            self.rows[self.section][-1].append("")
            self.in_cell = True

    def handle_endtag(self, tag):
        self.in_cell &= tag not in ("td", "th")
        self.section = "top" if tag == "style" else self.section

    def handle_data(self, text):
        self.text[self.section] = self.text.get(self.section, "") + text
        if self.in_cell:
            self.rows[self.section][-1][-1] += text.strip()

    def table(self, section):
        names, *rows = self.rows[section]
        return {row[0]: dict(zip(names, row, strict=False)) for row in rows}


def page_of(data, **settings):
    page = Page(render(Analysis.of(data, **settings)))
    words = " ".join(text for section, text in page.text.items() if section != "style")
    assert not re.search(r"(\b|M|H)(nan|None|inf|NA)\b", words + " ".join(map(str, page.tags)))
    return page


def design(sizes=(1500, 1500), shifts=None, n_items=12, **more):
    difficulty = np.tile(np.linspace(-1.2, 1.2, n_items), (len(sizes), 1))
    for item, shift in (shifts or {}).items():
        difficulty[1:, item] += shift
    return dk.Design(
        sizes=sizes, items=dk.Items(np.full(difficulty.shape, 1.5), difficulty), **more
    )


@pytest.fixture(scope="module")
def data():
    return design(shifts={2: 0.5, 5: 1.0}, means=(0, -0.5)).sample(seed=1)


def numbers_in(cell):
    return [float(text) for text in re.findall(r"[-+]?\d+\.\d+", cell)]


def test_the_numbers_are_those_of_detect(data, tmp_path):
    page = Page(dk.report(data, tmp_path / "report.html").read_text("utf-8"))
    result = dk.detect(data)
    assert result.flagged == ["item03", "item06"]
    assert (
        "2 of 12 tested items show DIF, largest effect first: item06, item03."
        in page.text["summary"]
    )
    assert result.describe_sizes() in page.text["summary"]
    for item, row in result.table.iterrows():
        shown = page.table("tests")[item]
        assert shown["Decision"] == ("DIF" if row.flagged else "not flagged")
        assert shown["Size"] == (row["size"] if row.flagged else "")
        assert float(shown["Adjusted p"].lstrip("<")) == pytest.approx(row.p_adjusted, abs=1e-3)
        assert float(shown["Effect"]) == pytest.approx(row.effect, abs=0.0005)
        limits = [row.effect_low, row.effect_high]
        assert numbers_in(shown["95% interval"]) == pytest.approx(limits, abs=0.0005)
    assert f"difkit {VERSION}" in page.text["footer"]
    assert list(tmp_path.iterdir()) == [tmp_path / "report.html"]


def test_scores_and_gaps_recover_the_truth(data):
    page = page_of(data)
    row = page.table("scores")["focal"]
    score, ignoring, gap = (
        numbers_in(row[name])
        for name in ("Score difference, signed", "Gap ignoring DIF", "Gap allowing for DIF")
    )
    theta = np.random.default_rng(1).normal(-0.5, 1, (100_000, 1))
    b = np.linspace(-1.2, 1.2, 12)[[2, 5]]
    lost = (expit(1.5 * (theta - b - [0.5, 1.0])) - expit(1.5 * (theta - b))).sum(axis=1).mean()
    for (estimate, low, high), truth, error in ((score, lost, 0.06), (gap, -0.5, 0.09)):
        assert estimate == pytest.approx(truth, abs=error)
        assert low < truth < high
        assert f"(95% interval {low:+.2f} to {high:+.2f})" in page.text["summary"]
    assert ignoring[0] < gap[0] - 0.1
    assert f"{-score[0]:.2f} points below" in page.text["summary"]


def test_trivial_dif_in_a_large_sample_reads_as_trivial():
    shifts = dict(zip((1, 4, 6), (0.12, -0.12, 0.12), strict=True))
    analysis = Analysis.of(design((20_000, 20_000), shifts, n_items=8).sample(seed=1), model="2pl")
    assert analysis.flagged
    assert "all of negligible size" in prose.summary(analysis)[0]
    assert prose.cautions(analysis) == []


def test_the_summary_says_when_other_analyses_disagree(data):
    analysis = Analysis.of(data)
    table = analysis.result.sensitivity
    table["agrees"], table["added"], table["dropped"] = True, [[]] * 4, [[]] * 4
    assert "all 4 that could be run agree" in " ".join(prose.summary(analysis))
    table["agrees"] = [False, True, True, True]
    table["added"], table["dropped"] = [["item01"], [], [], []], [["item03"], [], [], []]
    assert (
        "1 disagrees. Flagged by all: item06. Flagged here, but not by all: item03. "
        "Flagged only by others: item01."
    ) in " ".join(prose.summary(analysis))


def test_the_drawn_curves_are_the_fitted_ones(data):
    drawn = page_of(data).curves["curves"]
    fitted = dk.detect(data).curves(["item06"]).set_index("group")
    assert len(drawn) == 4
    for about, group in zip(drawn, data.groups, strict=False):  # the first panel's
        x, y = np.array([point.split(",") for point in about["d"][1:].split()], dtype=float).T
        theta, expected = fitted.loc[group, ["theta", "expected"]].to_numpy().T
        np.testing.assert_allclose(
            8 * (x - LEFT) / (WIDTH / 2 - LEFT - RIGHT) - 4, theta, atol=0.01
        )
        np.testing.assert_allclose(1 - (y - LINE - 8) / PLOT_HEIGHT, expected, atol=0.001)


def test_nothing_flagged_is_not_proof():
    page = page_of(design().sample(seed=1))
    assert "No DIF was found in the 12 tested items. That does not prove" in page.text["summary"]
    assert re.search(r"DIF smaller than about 0\.0\d+ points .* missed", page.text["summary"])
    assert "none was flagged" in page.text["methods"]
    assert page.rows["scores"][0] == ["Group", "Gap"]
    assert "curves" not in page.curves


def test_twelve_groups_with_dif_everywhere():
    shifts = np.random.default_rng(1).normal(0, 0.6, (12, 11))
    means = np.linspace(0, 1.1, 12)
    page = page_of(design([800] * 12, dict(enumerate(shifts)), means=means).sample(seed=1))
    assert "12 of 12 tested items show DIF" in page.text["summary"]
    assert "Most items are flagged" in page.text["summary"]
    assert "Anchors that seem to have DIF themselves" in page.text["summary"]
    widths = [line["stroke-width"] for line in page.curves["curves"]]
    assert (len(widths), widths.count("1")) == (12 * 12, 12 * 7)


@pytest.mark.parametrize("model", ["2pl", "rasch"])
def test_the_curves_show_the_effect_even_of_items_that_link_the_groups(model):
    shifts = dict(enumerate(np.linspace(-0.5, 0.5, 8)))
    data = design((3000, 4000), shifts, n_items=8, means=(0, -0.5)).sample(seed=1)
    analysis = Analysis.of(data, model=model)
    assert set(analysis.flagged) & set(analysis.result.linking_items)
    focal = analysis.result.final_model.groups.loc["focal"]
    for item, curves in analysis.curves.items():
        density = np.exp(-(((curves.index - focal["mean"]) / focal["sd"]) ** 2) / 2)
        gap = np.average(curves["focal"] - curves["reference"], weights=density)
        # The effect follows the tangent to these curves, so the two agree to first order.
        effect = analysis.result.table["effect"][item]
        assert gap == pytest.approx(effect, abs=0.001 + effect**2)


def test_each_of_several_groups_has_its_own_gap():
    page = page_of(design([1500] * 3, {5: 1.0}, means=(0, -0.6, 0.6)).sample(seed=1))
    gaps = [numbers_in(row["Gap allowing for DIF"])[0] for row in page.table("scores").values()]
    assert gaps == pytest.approx([-0.6, 0.6], abs=0.1)


def test_an_untested_item_never_reads_as_clean(data):
    answers = data.answers.copy()
    answers[data.membership == 1, 0] = -1
    page = page_of(replace(data, answers=answers))
    assert "1 item could not be tested, and may have DIF: item01" in page.text["summary"]
    assert page.table("tests")["item01"]["Decision"] == "not tested"
    assert "item01: nobody in focal answered it." in page.text["tests"]
    assert "another 1 could not be tested" in page.text["methods"]


def test_no_test_at_all_is_not_no_dif(data):
    answers = data.answers.copy()
    answers[data.membership == 1, :4] = -1
    page = page_of(replace(data, answers=answers), anchors=data.items[4:])
    assert "No item could be tested" in page.text["summary"]
    assert "No DIF" not in page.text["summary"]


def test_an_item_that_a_whole_group_failed(data):
    answers = data.answers.copy()
    answers[data.membership == 1, 0] = 0
    page = page_of(replace(data, answers=answers))
    assert page.table("tests")["item01"]["Decision"] == "DIF"


def test_named_anchors_are_checked(data):
    page = page_of(data, anchors=iter(["item06", "item09", "item10", "item11"]))
    assert "Anchors that seem to have DIF themselves: item06." in page.text["summary"]
    assert "specified by the analyst" in page.text["methods"]


def test_the_methods_paragraph_follows_the_analysis(data):
    plain = page_of(data).text["methods"]
    assert "two-parameter logistic model" in plain
    assert "focal (n = 1,500) with the reference group, reference (n = 1,500)" in plain
    assert "score tests (Glas, 1998)" in plain
    assert not re.search("sampling weights|sandwich|Missing|merged|set aside|Holm", plain)
    for author, year in re.findall(r"([A-Z]\w+)(?: & [\w ]+| et al\.)?, (\d{4})", plain):
        assert re.search(rf"{author}, [A-Z]\.[^(]*\({year}\)", plain), author

    rng = np.random.default_rng(1)
    survey = replace(data, weights=rng.uniform(0.5, 2, 3000), cluster=np.arange(3000) % 60)
    methods = page_of(survey, model="3pl", options=5, adjust="holm", alpha=0.01).text["methods"]
    for words in (
        "sampling weights",
        "60 clusters",
        "probability of 0.20",
        "0.01 level, with Holm",
    ):
        assert words in methods
    assert "decided from the data" not in methods


@pytest.mark.parametrize("model", ["rasch", "1pl"])
def test_one_parameter_models(data, model):
    assert page_of(data, model=model).table("tests")["item06"]["Decision"] == "DIF"


def test_ordered_items_with_their_wording():
    data = dk.datasets.phq9()
    analysis = Analysis.of(data)
    page = Page(render(analysis))
    assert FAMILIES[analysis.result.fit.calibration.models[0]].full_name in page.text["methods"]
    assert data.labels[analysis.flagged[0]] in page.text["curves"]


def test_merged_categories_and_groups_set_aside_are_stated():
    frame = design(sizes=(400, 400, 3), shifts={5: 1.0}).sample(seed=1).to_frame()
    frame.loc[frame.index[:2], "item02"] = 2
    analysis = Analysis.of(dk.read(frame, "group"))
    assert (analysis.merged, analysis.set_aside) == ({"item02": [[1, 2]]}, ["focal2"])
    page = Page(render(analysis))
    assert "so that nothing here holds for them: focal2." in page.text["summary"]
    assert "were merged in item02." in page.text["summary"]
    assert "whole test of 12 points" in page.text["summary"]
    assert "set aside (focal2). In 1 item, categories" in page.text["methods"]


def test_ets_classes_are_those_of_mantel_haenszel():
    data = design([900] * 3, {2: 0.35, 5: np.array([0, 1.0])}).sample(seed=1)
    shown, effects = page_of(data).table("tests"), dk.mantel_haenszel(data, purify=True).effects
    for item in data.items:
        assert shown[item]["ETS class"] == effects.loc[item, "ets_class"].max()
    assert [shown[item]["ETS class"] for item in ("item01", "item03", "item06")] == ["A", "B", "C"]
    assert shown["item06"]["MH D-DIF"] == f"{effects.loc[('item06', 'focal2'), 'd_dif']:+.2f}"


def test_the_checks_are_those_of_the_final_model(data):
    answers = data.answers.copy()
    answers[::2, 8] = answers[::2, 7]
    analysis = Analysis.of(replace(data, answers=answers))
    page, fit = Page(render(analysis)), analysis.result.final_model
    overall = dict(zip(*page.rows["checks"][:2], strict=True))
    for name in ("M2", "RMSEA", "SRMSR"):
        shown = float(overall[name].replace(",", ""))
        assert shown == pytest.approx(fit.model_fit()[name.lower()], rel=1e-3, abs=5e-4)
    by_item = [float(row[1]) for row in page.rows["checks"][3:15]]
    assert by_item == pytest.approx(fit.item_fit()["s_x2"].tolist(), abs=0.05)
    assert page.rows["checks"][-1][:2] == ["item08", "item09"]  # the dependent pair
    assert "Test information" in page.text["checks"]
    assert "local dependence by Q3 (Yen, 1984)" in page.text["methods"]


def test_a_check_that_cannot_be_made_gives_its_reason(data):
    page = page_of(replace(data, cluster=np.arange(3000) % 8), model="2pl")
    assert "This check could not be made. M2 needs 10 clusters" in page.text["checks"]
    assert "M2" not in page.text["methods"]
    assert "item fit by S-X²" in page.text["methods"]


def test_distractor_curves_for_flagged_items_hide_points_of_few_people():
    data = multiple_choice(lure=1.5).sample(seed=2)
    few = np.flatnonzero(data.membership == 1)[40:]
    for own in (data, data.select(people=~np.isin(np.arange(len(data.answers)), few))):
        analysis, result = Analysis.of(own, model="2pl"), dk.distractors(own)
        page = Page(render(analysis))
        items = list(dict.fromkeys([*analysis.flagged, *result.flagged]))
        assert re.findall(r"each option of (item\d\d)", page.text["distractors"]) == items
        assert "Green et al., 1989" in page.text["methods"]
    points = result.curves(["item03"])
    (figure,) = option_curves(analysis, "item03", points)
    drawn = Page(figure.svg).curves["top"]
    n_drawn = sum(len(line["d"].split()) for line in drawn)
    assert n_drawn == (points["n"] >= 5).sum() < len(points)


def test_names_stay_text(data):
    names = [
        "<script>alert(1)</script>",
        '"><img src=x>',
        "{{ 7 * 7 }}",
        "a&lt;b",
        "</title>",
        "é中",
    ]
    odd = replace(
        data,
        items=(*names, *data.items[6:]),
        groups=("<b>x", "' onload='y"),
        group_name="</title><i>",
        labels={names[2]: "<u>wording"},
        notes=("<s>note",),
    )
    page, plain = page_of(odd), page_of(replace(data, labels={"item03": "x"}, notes=("x",)))
    assert [(tag, [*about]) for tag, about in page.tags] == [(t, [*a]) for t, a in plain.tags]
    assert list(page.table("tests")) == list(odd.items)


def test_it_is_self_contained_and_holds_no_person():
    frame = design(sizes=(400, 400, 3), shifts={5: 1.0}).sample(seed=1).to_frame()
    frame = frame.assign(school="Hillside", town="Ashby").rename("pupil{}".format)
    page = page_of(dk.read(frame, "group", covariates=["town"], ignore="school"), model="rasch")
    assert not re.search("pupil|Hillside|Ashby|https?:|url\\(", page.html)
    assert not any({"src", "href"} & about.keys() or tag == "script" for tag, about in page.tags)
    assert page.table("data")["focal2"]["Mean item score"] == ""
    names, *items = page.rows["data"][-13:]
    assert {row[names.index("Mean: focal2")] for row in items} == {""}  # three people's answers


def test_a_failed_analysis_leaves_the_earlier_report(data, tmp_path):
    (path := tmp_path / "report.html").write_text("earlier")
    with pytest.raises(ValueError, match="compares groups"):
        dk.report(data.select(groups="focal"), path, overwrite=True)
    with pytest.raises(TypeError, match=r"dk\.read"):
        dk.report(data.to_frame(), path, overwrite=True)
    assert path.read_text() == "earlier"


def test_it_will_not_replace_a_data_file(data, tmp_path):
    with pytest.raises(ValueError, match=r"must end in \.html"):
        dk.report(data, tmp_path / "exam.csv")


def test_it_waits_for_no_chart_library(tmp_path):
    script = (
        "import sys, difkit as dk; dk.report(dk.datasets.verbal_aggression());"
        "print({'altair', 'vl_convert', 'ipywidgets', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"set()"
