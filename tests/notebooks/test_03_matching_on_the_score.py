"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import chi2

import difkit as dk
from difkit.methods.mantel_haenszel import ets_class
from tests.notebooks.lesson_code import variables_of, variables_on_screen

CULPRITS = ["quad", "payflow", "planning"]


@pytest.fixture(scope="module")
def lesson():
    return variables_of("03_matching_on_the_score")


def test_the_test_by_hand(lesson, quoted):
    first, second = lesson.matched.to_numpy().T
    assert (second > first)[1:-1].all() and (second == first)[[0, -1]].all()
    assert lesson.statistic == approx(lesson.row["statistic"])
    assert lesson.odds_ratio == approx(lesson.sizes.loc["hesse", "odds_ratio"])
    assert quoted("had {} times the odds") == approx([lesson.odds_ratio], abs=0.005)
    short = lesson.expected.sum() - lesson.tables["first batch", "right"].sum()
    assert quoted("about {} right answers short") == approx([short], abs=0.5)


def test_the_classes(lesson, quoted):
    sizes = lesson.sizes
    classes = {name: rows.tolist() for name, rows in sizes.groupby("ets_class").groups.items()}
    assert (classes["C"], classes["B"], len(classes["A"])) == (CULPRITS, ["hesse"], 4)
    assert (sizes.loc[CULPRITS, "d_dif"] < 0).all()
    said = quoted("At {} it is large enough for C, but with a standard error of {} we")
    assert said == approx(sizes.loc["hesse", ["d_dif", "d_dif_se"]].tolist(), abs=0.005)
    assert 2.35 * lesson.log_se == approx(sizes.loc["hesse", "d_dif_se"])
    assert quoted("anything from {} to {},") == approx([lesson.low, lesson.high], abs=0.005)
    errors = sizes.loc[classes["A"], "d_dif_se"].tolist()
    assert quoted("standard errors near {} a") * 4 == approx(errors, abs=0.1)


def test_contamination_and_its_repair(lesson, quoted):
    naive, purified = lesson.naive, lesson.purified
    assert quoted("Now {} items are flagged") == [len(naive.flagged)]
    assert set(naive.flagged) & set(lesson.unchanged) == {"deriv", "equations"}
    assert naive.table.query("effect < 0").index.tolist() == CULPRITS
    assert quoted("The {} that stay flagged") == [len(purified.flagged)]
    assert purified.flagged == lesson.anchored.flagged == [*CULPRITS, "hesse"]
    assert purified.table["effect"].drop(purified.flagged).abs().max() < 1


def test_the_rivals(lesson, quoted):
    assert lesson.regression.flagged == lesson.sibtest.flagged == lesson.purified.flagged
    p = lesson.p_values.loc[lesson.purified.flagged]
    assert (p["uniform"] < 0.01).all()
    classes = lesson.gains.loc[lesson.purified.flagged, "jodoin_gierl_class"]
    assert classes.to_dict() == dict.fromkeys(CULPRITS, "C") | {"hesse": "A"}
    assert lesson.p_values["nonuniform"].idxmin() == "payflow"
    assert quoted("smallest of {} p-values") == [lesson.p_values["nonuniform"].count()]
    assert p.query("nonuniform < 0.05").index.tolist() == ["payflow"]
    assert quoted("too (p = {})") == approx([p.loc["payflow", "nonuniform"]], abs=0.0005)
    assert (lesson.sibtest.table.loc[CULPRITS, "effect"] > 0).all()
    assert abs(dk.fit_irt(lesson.data, "2pl", lesson.unchanged).parameters.mean[1]) < 0.2
    screener = lesson.screener.table.loc[["mood", "energy", "concentration"]]
    assert screener["flagged"].tolist() == [False, True, False]
    assert quoted("there are {} degrees") * 3 == screener["df"].tolist()


def test_what_the_explorer_shows(quoted):
    explorer = dk.explore.sum_score()

    def percent(outcome, preset=None):
        if preset:
            explorer.buttons[preset].click()
        return [100 * row["estimate"] for row in explorer.wait().data[outcome]]

    assert percent("type_1_error") == approx([5] * 3, abs=2)
    assert min(percent("power")) > quoted("and over {}% of those")[0]

    said = quoted("MH flags {}% of the clean items, and logistic regression {}%.")
    assert [*said, *quoted("stays at {}%")] == approx(percent("type_1_error", "Impact"), abs=0.5)
    said = quoted("MH now flags {}% of the clean items, and even SIBTEST {}%")
    assert said == approx(percent("type_1_error", "Impact, short test")[::2], abs=0.5)
    said = quoted("MH is back at {}%") + quoted("leaves it at {}%")
    assert said == approx(percent("type_1_error", "Same, equal slopes")[::2], abs=0.5)
    study = variables_on_screen(explorer).study
    assert 100 * study.rate("Logistic", "power").estimate == percent("power")[1]

    mh, logistic, _ = percent("type_1_error", "Unequal SDs, short test")
    assert mh < 5 and quoted("DIF, in {}% of the clean") == approx([logistic], abs=0.5)
    mh, logistic, sibtest = percent("power", "Crossing curves")
    said = quoted("regression finds {}% of it. MH finds {}% and SIBTEST {}%")
    assert said == approx([logistic, mh, sibtest], abs=0.5)


def test_the_solutions(lesson, quoted):
    unmatched = lesson.A.sum() * lesson.D.sum() / (lesson.B.sum() * lesson.C.sum())
    said = quoted("the odds ratio is {},") + quoted("Unmatched it is {},")
    assert said == approx([lesson.pooled, unmatched], abs=0.005)

    d_dif, se = np.array([-1.7, -0.6, 1.6]), np.array([0.6, 0.1, 0.2])
    assert "".join(ets_class(d_dif, se, chi2.sf((d_dif / se) ** 2, 1))) == lesson.classes
    said = quoted("only {} standard errors") + quoted("third is {} standard errors")
    assert said == approx(((abs(d_dif) - 1) / se)[::2], abs=0.05)

    assert quoted("D-DIF is {}, class C") == approx([lesson.false_dif], abs=0.005)
    assert lesson.steep.effects["ets_class"].iloc[0] == "C"
    assert dk.wald(lesson.fair, model="2pl").flagged == []
