"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pytest
from pytest import approx

import difkit as dk
from difkit.exercises.lesson_02 import TIRED
from difkit.explore.curves import THETA
from difkit.methods.em_steps import em_steps
from tests.notebooks.lesson_code import variables_of, variables_on_screen

BEST_FOUR = ["hesse", "implicit", "annuity", "matrix"]


@pytest.fixture(scope="module")
def lesson():
    return variables_of("02_irt")


def test_the_three_items(lesson, quoted):
    assert quoted("keep to the {} students") + quoted("from the {} of") == [*lesson.y.shape]
    assert lesson.shares["hesse"][4] > 0.85 and lesson.shares["payflow"].loc[:8].max() < 0.1
    assert lesson.shares["quad"].is_monotonic_increasing
    slope, difficulty = lesson.items["slope"], lesson.items["difficulty"]
    assert (slope.idxmax(), difficulty.idxmin()) == ("hesse", "hesse")
    assert (slope.idxmin(), difficulty.idxmax()) == ("quad", "payflow")
    assert slope["payflow"] > slope.median()


def test_what_the_item_explorer_shows(quoted):
    explorer = dk.explore.item_curve()

    def information(preset):
        explorer.buttons[preset].click()
        rows = explorer.wait().data["information"]
        drawn = np.array([row["height"] for row in rows if row["curve"] == "this item"])
        assert variables_on_screen(explorer).item.information(THETA) == approx(drawn, abs=1e-4)
        return drawn

    flat, hard, steep, guessed, graded = map(information, ["Reset", *explorer.presets])
    assert quoted("at a height of {}.") == [flat.max()] == [hard.max()]
    assert THETA[flat.argmax()] == 0 < THETA[hard.argmax()]
    assert quoted("lifts the peak from {} to {},") == [flat.max(), steep.max()]
    assert quoted("beyond about {} on") == approx([THETA[steep > flat].max()], abs=0.05)
    assert quoted("cuts the peak to {},") == approx([guessed.max()], abs=0.005)
    assert (np.diff((guessed / steep)[np.isin(THETA, [-2, -1, 0, 1, 2])]) > 0).all()
    assert np.ptp(THETA[graded > 0.5]) > 2 * np.ptp(THETA[steep > 0.5])


def test_the_likelihood_by_hand(lesson, quoted):
    a, b, nodes = lesson.a, lesson.b, lesson.nodes
    said = quoted("the library's, {}.") + quoted("It is {} again")
    by_hand = [lesson.loglik(a, b, nodes), lesson.loglik(a / 15, 100 + 15 * b, 100 + 15 * nodes)]
    assert said == approx(by_hand, abs=0.05)
    assert by_hand[0] == approx(lesson.fit.loglik, abs=0.01)
    assert lesson.loglik(1.2 * a, b, nodes) < by_hand[0]
    spread = lesson.fit.scores()["se"].iloc[[lesson.weak, lesson.strong]]
    assert spread.tolist() == approx([0.5, 0.5], abs=0.1)
    assert lesson.estimates[:, 0] == approx(a, abs=0.01)


def test_what_the_em_explorer_shows(quoted):
    explorer = dk.explore.em_cycles()
    ends = []
    for preset in ["Thirty cycles", "Backwards start"]:
        explorer.buttons[preset].click()
        frame, step = explorer.wait(), variables_on_screen(explorer).step
        assert f"slope is {step.slope[0]:.2f}" in frame.status
        short = [row["short"] for row in frame.data["climb"]]
        assert (np.diff(short) < 1e-6).all() and short[-1] == approx(0, abs=0.02)
        ends.append(step.slope[0])
    said = quoted("The slope settles at {},") + quoted("start the slope settles at {},")
    assert said == approx(ends, abs=0.005)
    assert "(truth: {})".format(*quoted("at the true {}.")) in frame.status


def test_em_steps_refuses_what_it_cannot_show():
    for data in (dk.datasets.math_exam(), dk.datasets.phq9().select(groups="White")):
        with pytest.raises(ValueError, match="one group, and binary items"):
            next(em_steps(data, cycles=1))


def test_the_four_questions_and_the_model_behind_them(lesson, quoted):
    assert [*lesson.information.index[[0, 1, 2, 3, -1]]] == [*BEST_FOUR, "payflow"]
    error = lesson.information[BEST_FOUR].sum() ** -0.5
    assert quoted("At {} standard deviations") == approx([error], abs=0.005)
    chosen = dk.fit_irt(lesson.data)
    assert chosen.model == "2PL" and chosen.loglik == approx(lesson.fit.loglik, abs=0.01)


def test_two_groups_need_anchors(lesson, quoted):
    apart, together = (
        np.diff(fit.parameters.difficulty[..., 0], axis=0)[0]
        for fit in (lesson.apart, lesson.together)
    )
    assert apart == approx(quoted("looks about {} harder") * 8, abs=0.12)
    assert together == approx(np.zeros(8), abs=0.12)
    assert quoted("focal mean, at {},") == approx([lesson.together.parameters.mean[1]], abs=0.005)
    assert quoted("give or take {} for") == approx([1.96 * lesson.se], abs=0.005)


def test_the_wrong_model_invents_dif(lesson, quoted):
    wrong, right = lesson.results["2pl"], lesson.results["3pl"]
    assert quoted("of the {} items that are not") == [wrong.table["p"].count()]
    assert quoted("The 2PL flags {} fair") == [len(wrong.flagged)]
    assert right.flagged == right.untested == []
    assert "item20" in wrong.flagged and "item10" not in wrong.flagged
    reference, focal = wrong.fit.items.loc["item20", "slope"]
    assert focal < 0.7 * reference


def test_the_solutions(lesson, quoted):
    _, sometimes, often = TIRED.probabilities(0.5)[:, 0]
    said = quoted("chance of {} to pass the first step and {} to pass the second, which leaves {}")
    assert said == approx([sometimes + often, often, sometimes], abs=0.005)
    assert quoted("The EAP is {}.") == approx([lesson.eap], abs=0.005)
    peak = lesson.nodes[lesson.likelihood(lesson.a, lesson.b, lesson.nodes)[lesson.weak].argmax()]
    assert quoted("further out, at about {}.") == approx([peak])
    assert quoted("They become {} and {},") == approx(lesson.linked)


def test_without_impact_the_wrong_model_does_little_harm(lesson):
    """The instructor's notes propose this experiment."""
    equal = dk.Design(sizes=(5000, 5000), items=lesson.guessed).sample(seed=1)
    assert dk.wald(equal, anchors=lesson.anchors, model="2pl").flagged == []


def test_the_checks_of_the_assumptions(lesson, quoted):
    checks = lesson.checks
    inside = checks["our exam"].between(checks["low"], checks["high"])
    assert inside.tolist() == [False, True, True]
    said = quoted("eigenvalue, {}, is above its range, which ends at {}.")
    assert said == approx(checks.loc["second eigenvalue", ["our exam", "high"]].tolist(), abs=0.005)

    copied = lesson.y.copy()
    copied[::2, 1] = copied[::2, 2]  # half of the students give one answer to two questions
    assert lesson.symptoms(copied)["largest Q3"] > 2 * checks.loc["largest Q3", "high"]
