"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pytest
from pytest import approx

import difkit as dk
from tests.notebooks.lesson_code import variables_of

HISPANIC, LOWER = "Other Hispanic", ["Black", "Mexican American", "Other race"]


@pytest.fixture(scope="module")
def lesson():
    return variables_of("10_real_data")


def test_the_data(lesson, quoted):
    data, means = lesson.data, lesson.means
    assert quoted("smallest group has {} people") == [data.group_sizes.min()]
    assert data.group_sizes.argmax() == 0 and means.max(axis=None) < 1
    ranked = means.mean(axis=1).sort_values().index
    assert ranked[[0, -2, -1]].tolist() == ["self_harm", "sleep", "energy"]
    assert means.loc["energy", "White"] - means.loc["energy"].drop("White").max() > 0.1
    assert not data.check.warnings() and data.check.groups["missing"].max() < 0.005
    assert data.check.groups["reliability"].min() > quoted("is above {} in every group")[0]
    assert np.mean(data.answers.max(axis=1) == 0) == approx(1 / 3, abs=0.02)


def covers_zero(table):
    return (table["low"] < 0) & (table["high"] > 0)


def test_alpha_by_its_formula(lesson):
    data = lesson.data
    white = data.to_frame()[list(data.items)][data.membership == 0].dropna()
    alpha = 9 / 8 * (1 - white.var().sum() / white.sum(axis=1).var())
    assert data.check.groups["reliability"]["White"] == approx(alpha, abs=0.003)


def test_the_items(lesson, quoted):
    result = lesson.result
    assert result.model == "graded" and "self_harm (2 to 3)" in " ".join(result.notes)
    assert result.table["p"].count() == 9 and result.flagged == ["movement"]
    assert result.table.loc["movement", "size"] == "negligible"
    effects = lesson.with_interval(result.effects, "signed_difference")
    movement, energy = effects.loc["movement"], effects.loc["energy"]
    assert quoted("about {} of a point more") == [round(movement["estimate"][HISPANIC], 1)]
    assert movement["low"][HISPANIC] > 0 and covers_zero(movement.drop(HISPANIC)).all()
    assert (energy["estimate"] < 0).all() and covers_zero(energy).all()


def test_the_total(lesson):
    signed = lesson.with_interval(lesson.result.test_effects, "signed_difference")
    by_hand = np.average(lesson.gaps[HISPANIC], weights=lesson.density)
    assert by_hand == approx(signed["estimate"][HISPANIC], abs=0.001)
    assert covers_zero(signed).all()


def test_the_cut_off(lesson, quoted):
    table = lesson.at_cut_off
    assert covers_zero(table).all()
    assert table["estimate"][HISPANIC] < -0.5 and lesson.margin[HISPANIC] > 0.9
    within = table[["low", "high"]].abs().max(axis=1) < quoted("lies within {} point")[0]
    assert within.index[within].tolist() == ["Black", "Other race"]
    by_size = np.array(lesson.data.groups)[np.argsort(lesson.data.group_sizes)]
    assert by_size[:2].tolist() == [HISPANIC, "Mexican American"]


def test_the_averages(lesson, quoted):
    means, change = (lesson.means_table[name] for name in lesson.columns)
    assert set(-means["estimate"][LOWER].round(1)) == set(quoted("to be {} to {} SD below"))
    assert means["low"][HISPANIC] < -0.2 < 0.2 < means["high"][HISPANIC]
    assert covers_zero(change).all()
    (limit,) = quoted("beyond the {} of our plan")
    assert (change[["low", "high"]].abs().max(axis=1) > limit).all()


def test_the_sensitivity_analysis(lesson, quoted):
    others = lesson.result.sensitivity
    assert others["agrees"].tolist() == [True, False, False, False]
    assert others["added"].iloc[1:].map(tuple).nunique() > 1
    assert (others["dropped"].map(len) == 0).all()

    core, bodily = (table.loc[HISPANIC] for table in lesson.each.values())
    said = quoted("total is {} of a point off, and with the bodily ones {}.")
    assert said == approx([core["estimate"], bodily["estimate"]], abs=0.005)
    assert core["high"] < 0 < bodily["low"]
    ours = lesson.with_interval(lesson.result.test_effects, "signed_difference").loc[HISPANIC]
    assert ours["low"] < core["estimate"] < bodily["estimate"] < ours["high"]
    means = [one.test_effects.loc[HISPANIC, "gap_modelling_dif"] for one in lesson.rivals.values()]
    assert min(means) < 0 < max(means)
    suspects = [dk.check_anchors(lesson.data, one).suspects for one in lesson.choices.values()]
    assert suspects == [["interest"], ["energy", "appetite"]]


def test_the_form_goes_as_the_steps_say(lesson):
    form = lesson.form
    form.fields["group"].value = "ethnicity"
    form.analyse.click()
    assert "is not an item" in form.status.value and "gender" in form.status.value
    form.fields["ignore"].value = ("gender", "age")
    form.analyse.click()
    for difference in lesson.result.test_effects["signed_difference"]:
        assert f"{difference:.2f}" in form.view.page
    for line in lesson.prose.summary(lesson.analysis):
        assert line in form.view.page
    assert "dk.report(" in form.code.value


def test_the_solutions(lesson, quoted):
    said = quoted("answered by {} people. The other {} stay")
    assert said == [lesson.n_answers, len(lesson.cleaned.answers) - lesson.n_answers]
    before = lesson.result.test_effects.loc[HISPANIC, "signed_difference"]
    assert abs(lesson.without_energy) < abs(before) and covers_zero(lesson.remaining)[HISPANIC]
    men = lesson.by_gender.test_effects.loc["male"]
    assert quoted("Men are about {} SD lower") == [round(-men["gap_modelling_dif"], 1)]
    assert men["gap_modelling_dif_high"] < -0.15
    assert abs(men["gap_change"] / men["gap_modelling_dif"]) < 0.25
    assert "self_harm" in lesson.by_gender.flagged
