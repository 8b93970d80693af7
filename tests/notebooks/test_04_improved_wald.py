"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import chi2

import difkit as dk
from difkit.exercises.lesson_04 import translation_design
from tests.notebooks.lesson_code import variables_of
from tests.notebooks.presets import percentages, press


@pytest.fixture(scope="module")
def lesson():
    return variables_of("04_improved_wald")


def test_linking(lesson, quoted):
    assert np.array_equal(lesson.data.answers, translation_design().sample(seed=2).answers)
    raised = lesson.b["focal"] > lesson.b["reference"]
    assert raised.sum() >= 11 and raised[lesson.anchors].all()
    assert [lesson.mu, lesson.sigma] == approx(
        lesson.lord.fit.groups.loc["focal", ["mean", "sd"]].tolist(), abs=1e-3
    )
    assert quoted("mean {} and SD {}.") == approx([lesson.mu, lesson.sigma], abs=0.005)
    distance = (lesson.linked["focal"] - lesson.linked["reference"]).abs()
    top_right = set(lesson.b["reference"].nlargest(2).index)
    assert distance.idxmax() == "item01"
    assert set(distance.nlargest(3).index[1:]) == top_right == {"item05", "item08"}
    assert distance[["item02", "item04"]].max() < 0.1
    assert quoted("linked slope is {}, near the true {}.") == approx(
        [lesson.linked_slope, lesson.design.truth(2).slope[1, 3]], abs=0.005
    )


def test_the_statistic_and_its_parts(lesson, quoted):
    table, parts = lesson.result.table, lesson.result.contrasts["statistic"].xs("focal", level=1)
    assert quoted("here at {}. A") == approx(
        [lesson.covariance[0, 1] / lesson.se.prod()], abs=0.005
    )
    assert table.loc["item04", "statistic"] == approx(lesson.W)
    assert quoted("has your {},") == approx([lesson.W], abs=0.005)
    assert quoted("it is only {},") == approx([table.loc["item04", "effect"]], abs=0.005)
    assert lesson.result.flagged == ["item01", "item02", "item04"]
    assert parts["item04", "nonuniform"] == approx(lesson.slope_part)
    assert parts["item04", "uniform"] == approx(lesson.intercept_part)
    assert lesson.slope_part + lesson.intercept_part == approx(lesson.W)
    critical = quoted("significant above {}.") + quoted("$W > {}$")
    assert critical == approx(chi2.isf(0.05, [1, 2]), abs=0.005)
    significant = (parts > critical[0]).unstack().loc[lesson.result.flagged]
    assert significant["nonuniform"].tolist() == [False, True, True]
    assert significant["uniform"].tolist() == [True, True, False]
    assert table.loc["item02", "effect"] < 0


def test_the_ellipse(quoted):
    explorer = dk.explore.wald_ellipse()

    def flagged(frame):
        return sum(row["decision"] == "flagged" for row in frame.data["estimates"])

    def corner(frame):
        return max(frame.data["ellipse"], key=lambda row: row["slope"])

    def furthest_apart(frame):
        heights = np.reshape([row["height"] for row in frame.data["curves"]], (2, -1))
        return np.ptp(heights, axis=0).max()

    assert quoted("and {} of the {} data sets") == [flagged(explorer.wait()), 100]
    along, across = (press(explorer, f"{way} the ellipse") for way in ("Along", "Across"))
    assert quoted("Power is {}% along the ellipse and {}% across") == [
        *map(flagged, (along, across))
    ]
    assert furthest_apart(along) < furthest_apart(across) / 3
    large = press(explorer, "Along, with 2,000")
    assert quoted("and power is {}%.") == [flagged(large)]
    assert corner(large)["slope"] / corner(along)["slope"] == approx(0.5, abs=0.03)
    easy = press(explorer, "Along the ellipse", difficulty=-1)
    assert corner(along)["intercept"] < 0 < corner(easy)["intercept"]
    assert flagged(easy) > 90


def test_lord_and_wald2_break(quoted):
    explorer = dk.explore.three_walds()
    opening = percentages(explorer.wait())
    assert list(opening["type_1_error"].values()) == approx([5] * 3, abs=2)
    assert quoted("Wald-1 finds {}%") == approx([opening["power"]["Wald-1"]], abs=0.5)
    assert opening["power"]["Wald-2"] < opening["power"]["Wald-1"] / 2
    none, large, shaky = (percentages(press(explorer, p))["type_1_error"] for p in explorer.presets)
    said = quoted("Wald-2 flags only {}%") + quoted("Wald-2 flags {}%")
    said += quoted("Lord's test flags {}%") + quoted("stays at {}%")
    assert said == approx(
        [none["Wald-2"], large["Wald-2"], shaky["Lord"], shaky["Wald-1"]], abs=0.5
    )
    assert large["Wald-1"] < 6


def test_five_groups(lesson, quoted):
    assert set(lesson.five.table["df"].dropna()) == set(quoted("make {} df"))
    assert len(lesson.five.flagged) == len(lesson.phq.items) - len(lesson.five.anchors) == 5
    energy, low, high = (lesson.sizes[f"signed_difference{end}"] for end in ("", "_low", "_high"))
    hispanic = "Other Hispanic"
    assert (energy < 0).all() and energy.idxmin() == hispanic
    assert lesson.by_group.loc["energy", "p"].idxmin() == hispanic
    said = quoted("by {} of a point, with an interval from {} to {}.")
    assert said == approx([-energy[hispanic], -high[hispanic], -low[hispanic]], abs=0.005)
    assert low["Black"] < 0 < high["Black"]
    assert quoted("With {} people, sig") == [len(lesson.phq.answers)]
    assert dk.wald(lesson.phq, lesson.five.anchors, contrasts=lesson.within).flagged == []


def test_the_exercises_and_the_bonus(lesson, quoted):
    assert quoted("$W$ is {},") == approx([lesson.statistic])
    assert lesson.tilted == ["payflow"]
    assert quoted("its p of {} becomes {} once") == approx(
        lesson.slopes[["p", "p_adjusted"]].iloc[0].tolist(), abs=0.005
    )
    exact, sem, cross_product = (s[lesson.result.flagged] for s in lesson.statistics.values())
    assert sem.round(1).equals(exact.round(1))
    assert cross_product.tolist() == approx(exact.tolist(), rel=quoted("is within {}%")[0] / 100)
