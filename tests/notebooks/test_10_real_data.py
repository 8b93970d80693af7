"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import difkit as dk
from difkit.exercises.lesson_10 import ANCHORS
from tests.notebooks.lesson_code import variables_of

HISPANIC, LOWER = "Other Hispanic", ["Black", "Mexican American", "Other race"]


@pytest.fixture(scope="module")
def lesson():
    return variables_of("10_real_data")


def test_the_data(lesson, quoted):
    data, means = lesson.data, lesson.means
    assert quoted("with {} people a trifle") == [len(data.answers)]
    assert quoted("smallest group has {} people") == [data.group_sizes.min()]
    assert data.group_sizes.argmax() == 0 and means.max(axis=None) < 1
    ranked = means.mean(axis=1).sort_values().index
    assert ranked[[0, -2, -1]].tolist() == ["self_harm", "sleep", "energy"]
    assert means.loc["energy", "White"] - means.loc["energy"].drop("White").max() > 0.1
    assert not data.check.warnings() and data.check.groups["missing"].max() < 0.005
    assert data.check.groups["reliability"].min() > quoted("is above {} in every group")[0]
    assert np.mean(data.answers.max(axis=1) == 0) == approx(1 / 3, abs=0.02)


def test_the_items(lesson, quoted):
    result, effects = lesson.result, lesson.effects.drop(columns="White")
    assert tuple(lesson.anchors) == ANCHORS
    assert quoted("All {} studied items") == [len(result.flagged)] == [result.table["p"].count()]
    assert set(quoted("Each test has {} degrees")) == set(result.table["df"].dropna())
    assert effects.drop("energy").abs().max(axis=None) < quoted("are within {} of a point")[0]
    assert quoted("Hispanic group by {}.") == approx([-effects.loc["energy", HISPANIC]], abs=0.005)

    energy, interest = (lesson.by_group(result.fit.curves([j])) for j in ("energy", "interest"))
    assert (energy.sub(energy["White"], axis=0).loc[-2:4] < 0.005).all(axis=None)
    crossing = interest.sub(interest["White"], axis=0)[LOWER[:2]]
    assert (crossing.loc[0] > 0.05).all() and (crossing.loc[2] < -0.2).all()
    assert (effects.loc["interest"] > 0).all()


def test_the_total(lesson, quoted):
    gaps, whole = lesson.gaps_at_cut_off(lesson.totals), lesson.result.test_effects
    assert quoted("cut-off is {} of a point below") == [round(-gaps[HISPANIC], 1)]
    assert gaps[LOWER].abs().max() < 0.15
    by_hand = np.average(lesson.totals[HISPANIC] - lesson.totals["White"], weights=lesson.density)
    assert by_hand == approx(whole.loc[HISPANIC, "signed_difference"], abs=0.001)
    assert quoted("Your {} is the library's") == approx([by_hand], abs=0.005)

    means = whole[["gap_ignoring_dif", "gap_modelling_dif"]]
    assert set(-means.loc[LOWER].round(1).stack()) == set(quoted("groups are {} to {} SD lower"))
    assert quoted("moves from {} to {}.") == approx(means.loc[HISPANIC].tolist(), abs=0.005)
    assert whole.query("abs(gap_change) > 0.1").index.tolist() == [HISPANIC]
    error = lesson.final.groups.loc[HISPANIC, "mean_se"]
    assert quoted("a standard error of {} neither") == approx([error], abs=0.005)
    assert means.loc[HISPANIC].abs().max() < 1.96 * error


def test_the_sensitivity_analysis(lesson, quoted):
    flagged = [result.flagged for result in lesson.others.values()]
    assert flagged == [lesson.result.flagged] * 2 + [
        ["energy", "appetite", "movement"],
        ["energy", "movement"],
    ]
    depression, points = pd.DataFrame(lesson.depression), pd.DataFrame(lesson.points)
    assert (depression.loc[LOWER] < 0).all(axis=None)
    assert depression.loc[HISPANIC].min() < 0 < depression.loc[HISPANIC].max()
    turned = points.loc[HISPANIC, ["selected", "bodily"]].tolist()
    assert quoted("gap goes from {} to {} under") == np.round(turned, 1).tolist()
    assert quoted("{} of a point, under") == approx([points.abs().max(axis=None)], abs=0.05)
    suspects = [dk.check_anchors(lesson.data, one).suspects for one in lesson.choices.values()]
    assert suspects == [[], ["interest"], ["energy", "appetite"]]


def test_the_form_goes_as_the_steps_say(lesson, quoted):
    form = lesson.form
    form.fields["group"].value = "ethnicity"
    form.analyse.click()
    assert "is not an item" in form.status.value and "gender" in form.status.value
    form.fields["ignore"].value = ("gender", "age")
    form.analyse.click()
    assert "{:.2f}".format(*quoted("find your {} in the report")) in form.view.page
    for line in lesson.prose.summary(lesson.analysis):
        assert line in form.view.page
    assert "dk.report(" in form.code.value


def test_the_solutions(lesson, quoted):
    said = quoted("answered by {} people. The other {} stay")
    assert said == [lesson.n_answers, len(lesson.cleaned.answers) - lesson.n_answers]
    before = lesson.result.test_effects.loc["Mexican American", "signed_difference"]
    said = quoted("It shrinks to {}.") + quoted("grows, from {} to {},")
    after = lesson.remaining["Mexican American"]
    assert said == approx([lesson.without_energy, before, after], abs=0.005)
    men = lesson.by_gender.test_effects.loc["male"]
    said = quoted("Men are at {}, against {} with")
    assert said == approx([men["gap_modelling_dif"], men["gap_ignoring_dif"]], abs=0.005)
    assert "interest" in lesson.by_gender.anchors and "self_harm" in lesson.by_gender.flagged
