"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, ndtr
from scipy.stats import chi2

import difkit as dk
from tests.notebooks.lesson_code import variables_of, variables_on_screen


@pytest.fixture(scope="module")
def lesson():
    return variables_of("07_mimic")


def test_the_diagram_shows_the_planted_arrows(lesson, quoted):
    final = lesson.result.final_model
    effects = final.effects.xs("focal", level="group")
    assert np.argwhere(final.free[:, 0]).tolist() == [[0, 1], [7, 0]]  # item 1's beta, 8's omega
    said = quoted("focal group is {} lower, and") + quoted("arrow of {} goes")
    said += quoted("arrow of {} says")
    shown = [-final.traits["mean"]["focal"], effects["beta"]["item01"], effects["omega"]["item08"]]
    assert said == approx(shown, abs=0.005)
    assert effects["omega"]["item08"] == approx(lesson.estimate, abs=0.1)


def test_what_the_explorer_shows(quoted):
    explorer = dk.explore.mimic_paths()

    def press(preset, **moves):
        explorer.buttons[preset].click()
        return explorer.set(**moves).wait()

    focal, reference = quoted("give {}% of yeses against the reference group's {}%")
    for preset in ("Impact only", "Direct effect only"):
        assert f"{reference:.0f}% of the reference group, {focal:.0f}%" in press(preset).status
    (both,) = quoted("groups say yes {}% of the time")
    assert press("Interaction only").status.count(f"{both:.0f}%") == 2

    # The item of the first two exercises, with the code that the explorer shows for it.
    rows = press("Reset", slope=2, intercept=-1, omega=-0.5, beta=-0.8).data["curves"]
    made = vars(variables_on_screen(explorer))
    assert [row["p"] for row in rows[41:]] == approx(made["p"])
    gap = [f["log_odds"] - r["log_odds"] for r, f in zip(rows[:41], rows[41:], strict=True)]
    (crossing,) = quoted("here {}. Only")
    assert np.interp(crossing, made["theta"], gap) == approx(0)
    assert np.interp(quoted("here {}. The tempting"), made["theta"], made["log_odds"]) == approx(0)
    assert quoted("Only {}% of the reference") == approx([100 * ndtr(crossing)], abs=0.5)


def test_mimic_and_wald_are_one_model(lesson, quoted):
    assert [lesson.fit.loglik, lesson.wald.fit.loglik] == approx([lesson.loglik] * 2, abs=0.05)
    assert lesson.estimate == approx(lesson.difference, abs=0.001)
    statistic, critical = quoted("chi-square of {} on one degree of freedom is far beyond the {}")
    assert statistic == approx((lesson.estimate / lesson.se) ** 2, abs=0.5)
    assert critical == approx(chi2.isf(0.05, 1), abs=0.005)


def test_the_power_of_the_two_forms(lesson, quoted):
    power = 100 * lesson.power["estimate"]
    assert quoted("blind: {}%, against {}%") == approx(list(power["crossing"]), abs=0.51)
    assert quoted("wins, by {}% to {}%") == approx(list(power["shifted"]), abs=0.51)


def test_the_anchors_rank_as_said(lesson):
    best = dk.select_anchors(lesson.phq, n=3)
    assert set(best) == {"mood", "sleep", "worth"}
    assert set(dk.select_anchors(lesson.phq, n=2)) == {"mood", "worth"}


def test_the_clinic(lesson, quoted):
    final, beta = lesson.final, lesson.final.effects["beta"].unstack()
    assert quoted("answers of {} US") == [len(lesson.phq.answers)]
    assert quoted("Men are {} SD less") == approx([-final.traits["mean"]["male"]], abs=0.005)
    assert abs(final.traits["mean"]["age"]) < 0.05
    assert quoted("All {} studied items") == [len(lesson.clinic.flagged)] == [9 - 2]
    assert beta.abs().idxmax().to_dict() == {"age": "worth", "male": "self_harm"}
    largest = beta["male"]["self_harm"]
    assert quoted("The largest is {}, from") == approx([largest], abs=0.005)
    assert quoted("a man has {} times") == approx([np.exp(largest)], abs=0.05)
    assert np.sign(beta["male"][["movement", "appetite", "energy"]]).tolist() == [1, -1, -1]
    assert quoted("from age is {}, to") == approx([beta["age"]["worth"]], abs=0.005)
    assert 0 < final.effects["omega"].abs().max() < 0.2 < 1 < final.items["slope"].min()

    gap = lesson.curves[0]["expected"] - lesson.curves[2]["expected"]
    assert gap.min() > 0
    assert quoted("is about {} of a point") == approx([gap.max()], abs=0.05)


def test_the_exercises_on_age(lesson, quoted):
    said = quoted("Fifty years are {} SDs, so the odds are multiplied by {},")
    assert said == [round(50 / lesson.age.std(), 1), round(lesson.odds_ratio, 2)]
    before = lesson.clinic.fit.traits["mean"]["age"]
    assert quoted("goes from {} to {}:") == approx([before, lesson.age_impact], abs=0.005)


def test_the_intervals(lesson, quoted):
    first, final = lesson.result.final_model, lesson.final
    margins = [
        first.traits["mean_se"]["focal"],
        first.effects["beta_se"]["item01", "focal"],
        first.effects["omega_se"]["item08", "focal"],
    ]
    said = quoted("about {} either way for the impact and {} to {} for")
    assert said == approx(1.96 * np.array(margins), abs=0.05)
    margin = 1.96 * final.traits["mean_se"]["male"]
    assert quoted("same age, give or take {},") == approx([margin], abs=0.005)

    ends = np.array([-1.96, 1.96])
    beta, se = final.effects.loc[("self_harm", "male"), ["beta", "beta_se"]]
    assert quoted("wide: from {} to {} times") == approx(np.exp(beta + ends * se), abs=0.05)
    beta, se = final.effects.loc[("worth", "age"), ["beta", "beta_se"]]
    assert quoted('yourself"), give or take {}.') == approx([1.96 * se], abs=0.005)
    odds = np.exp((beta + ends * se) * 50 / lesson.age.std())
    assert quoted("with an interval from {} to {}. Across") == approx(odds, abs=0.005)
    errors = np.array([one.fit.traits["mean_se"]["age"] for one in (lesson.clinic, lesson.rival)])
    assert quoted("reaches about {} to each") == approx([1.96 * errors.mean()], abs=0.005)
    assert -lesson.clinic.fit.traits["mean"]["age"] < 1.96 * errors[0]
    assert -lesson.age_impact > 1.96 * errors[1]

    crossing, shifted = (lesson.power.loc[kind] for kind in ("crossing", "shifted"))
    assert crossing["high"]["uniform"] < crossing["low"]["interaction"]
    assert shifted["low"]["uniform"] < shifted["high"]["interaction"]


def test_the_probit_curve_is_nearly_the_logistic(quoted):
    z = np.linspace(-5, 5, 201)
    (factor,), (within,) = quoted("Multiply them by {} to"), quoted("stays within {} of")
    assert np.abs(ndtr(z) - expit(factor * z)).max() < within
