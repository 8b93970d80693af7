"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import chi2

import difkit as dk
from difkit.results.adjustment import adjust_p
from difkit.simulation.rules import RULES
from tests.notebooks.lesson_code import variables_of, variables_on_screen
from tests.notebooks.presets import percentages, press


@pytest.fixture(scope="module")
def lesson():
    return variables_of("05_likelihood_ratio")


def test_one_hill_and_three_tests(lesson, quoted):
    assert quoted("{} students and {} items") == [*lesson.quiz.answers.shape]
    assert (len(lesson.anchors), len(lesson.p)) == (9, *quoted("for all {} studied"))
    hill = lesson.hill["history7"]
    assert quoted("The top is near {}:") == approx([hill.idxmax()])
    assert 4 < -hill.iloc[10] < 4.5 and hill.index[10] == approx(0)
    fine = np.linspace(-1, 0.2, 241)
    plausible = fine[np.interp(fine, hill.index, hill) > -chi2.isf(0.05, 1) / 2]
    assert quoted("runs from about {} to {}.") == approx(plausible[[0, -1]], abs=0.05)
    assert quoted("Both give {},") * 2 == approx(
        [lesson.G2, lesson.statistics["ratio"]["history7"]], abs=0.005
    )
    by_hand = lesson.rise**2 / lesson.bend
    assert quoted("all three give {},") * 4 == approx(
        [by_hand, *lesson.statistics.loc["history7"]], abs=0.05
    )
    (flagged,) = {tuple(result.flagged) for result in lesson.results.values()}
    assert quoted("the same {} items") == [len(flagged)]
    assert lesson.statistics["ratio"].idxmax() == "economy1"
    assert quoted("range from {} to {}.") == approx(
        lesson.statistics.loc["economy1", ["Wald", "ratio"]].tolist(), abs=0.5
    )


def test_the_explorer_of_hills(quoted):
    explorer = dk.explore.three_tests()

    def peaks(frame):
        heights = np.reshape([row["height"] for row in frame.data["curves"]], (3, -1))
        return heights.max(axis=1)

    assert peaks(explorer.wait()) == approx([4.4] * 3, abs=0.1)
    assert np.ptp(peaks(press(explorer, "No DIF"))) < 0.05
    few = press(explorer, "Few people, large DIF")
    ratio, wald, lagrange = peaks(few)
    assert quoted("lowest: {} against the likelihood ratio's {}.") == approx(
        [wald, ratio], abs=0.06
    )
    assert wald < lagrange < ratio
    assert f"and {quoted('With {} right answers')[0]:.0f} focal" in few.status
    nobody = press(explorer, "Nobody gets it right")
    assert "and 0 focal" in nobody.status and "Wald: none" in nobody.status
    assert f"Likelihood ratio: {quoted('likelihood ratio is {}.')[0]}." in nobody.status
    design = variables_on_screen(explorer).design
    row = dk.wald(design.sample(1), design.anchors, "rasch").table.loc["item01"]
    assert row["p"] < 0.05 and "likelihood-ratio" in row["note"]


def test_the_rules_on_the_quiz(lesson, quoted):
    assert quoted("would give {} false flags") == approx([0.05 * len(lesson.p)])
    assert quoted("$, or {}%.") == approx([100 * (1 - 0.95 ** len(lesson.p))], abs=0.5)
    counts = [np.sum(adjust_p(lesson.p.to_numpy(), rule) < 0.05) for rule in RULES.values()]
    (first,) = quoted("The first {} dots")
    assert counts == [first + 5 + 3, first, first, first + 5]
    assert quoted("agrees on {}.") == [lesson.place[lesson.passes].max()] == counts[3:]


def test_the_explorer_of_rules(quoted):
    explorer, bh = dk.explore.many_tests(), "Benjamini-Hochberg"
    family, share, power = percentages(explorer.wait()).values()
    said = quoted("Unadjusted, {}% of the studies hold a false flag, and {}%") + quoted(
        "falls from {}%"
    )
    assert said == approx([family["None"], share["None"], power["None"]], abs=0.5)
    assert [*power.values()][1:] == approx([50] * 3, abs=6)
    assert max(family["Bonferroni"], family["Holm"], share[bh]) <= 5

    family, share, _ = percentages(press(explorer, "No DIF")).values()
    assert family == share and max([*family.values()][1:]) <= 5

    family, share, power = percentages(press(explorer, "Much DIF")).values()
    said = quoted("power is {}%, against {}% for Bonferroni and {}% unadjusted. Now {}%")
    said += quoted("only {}% of its flags")
    assert said == approx(
        [power[bh], power["Bonferroni"], power["None"], family[bh], share[bh]], abs=0.5
    )

    _, share, _ = percentages(press(explorer, "Long test")).values()
    assert quoted("and {}% of the unadjusted") == approx([share.pop("None")], abs=0.5)
    assert [*share.values()] == approx([5] * 3, abs=2)


def test_a_wrong_model_misleads_every_test(lesson, quoted):
    anchors = lesson.fair.items[:4]
    wrong = {len(test(lesson.fair, anchors, "2pl").flagged) for test in lesson.tests.values()}
    assert quoted("each test flags {} of the {} fair") == [*wrong, 8]
    assert set(lesson.flags.values()) == {0}
    assert dk.wald(lesson.fair, anchors).model == "3PL"


def test_the_quiz_under_the_2pl(lesson, quoted):
    flagged, fit = set(lesson.ratio_2pl.flagged), lesson.free_2pl
    assert "history7" in lesson.anchors_2pl
    assert chi2.sf(2 * lesson.gain, lesson.extra) < 1e-30
    counts = [len(flagged), len(lesson.both)]
    assert quoted("The 2PL flags {} items, and only {} of") == counts
    assert quoted("review the {} items") + quoted("with the {} on which") == counts
    by_wald = set(dk.wald(lesson.quiz, lesson.anchors_2pl, "2pl").flagged)
    assert by_wald < flagged and quoted("find all but {} of") == [len(flagged - by_wald)]
    slopes = fit.items["slope"].unstack()
    assert slopes.loc["history7"].min() > slopes.loc[lesson.anchors].max().max()
    assert fit.groups.loc["female", "mean"] < 0
    assert flagged & {"politics6", "history7", "economy1"} == {"economy1"}


def test_the_exercises(lesson, quoted):
    assert quoted("and p is {}.") == approx([lesson.p_2pl], abs=0.005)
    said = quoted("Bonferroni flags {}. Holm flags {},") + quoted("Benjamini-Hochberg flags {}:")
    assert said == lesson.counts
    assert quoted("is {} on {} df, where {} would") == approx(
        [*lesson.joint, chi2.isf(0.05, 3)], abs=0.05
    )
    assert quoted("alone gave {},") == approx([lesson.statistics["ratio"]["economy1"]], abs=0.05)
