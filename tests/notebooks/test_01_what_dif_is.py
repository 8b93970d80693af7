"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pytest
from pytest import approx
from scipy.special import ndtr

import difkit as dk
from difkit.exercises import all_exercises
from difkit.irt.known_item import KnownItem, split_gap
from tests.notebooks.lesson_code import variables_of


@pytest.fixture(scope="module")
def explorer():
    return dk.explore.impact_and_dif()


def bars(explorer, preset, **moves):
    explorer.buttons[preset].click()
    return [row["gap"] for row in explorer.set(**moves).wait().data["gap"]]


def test_the_exam(quoted):
    data = dk.datasets.math_exam()
    exam = data.to_frame()
    unchanged = [item for item in data.items if "differed" not in data.labels[item]]
    assert unchanged == ["deriv", "elasticity", "integral", "equations", "lagrange"]
    assert quoted("exam to {} students") + quoted("Five of the {} q") == [*data.answers.shape]
    rates = exam.groupby("batch", observed=True)[list(data.items)].mean()
    said = quoted("solved by {}% of the first batch and {}% of the second")
    said += quoted("`planning` by {}% and {}%")
    assert said == approx([*100 * rates["quad"], *100 * rates["planning"]], abs=0.5)
    assert quoted("on `planning` is {}.") == approx(np.diff(rates["planning"]), abs=0.005)
    error = np.hypot(*exam.groupby("batch", observed=True)["planning"].sem())
    assert quoted("moved it by more than {}.") == approx([1.96 * error], abs=0.005)

    exam["score"] = exam[unchanged].sum(axis=1)
    matched = exam.pivot_table("planning", index="score", columns="batch", observed=True)
    assert (matched["2"] < matched["1"]).all()
    said = quoted("scored 3, {}% of the first batch solved `planning`, and {}%")
    assert said == approx(100 * matched.loc[3].to_numpy(), abs=0.5)
    second = exam.loc[exam["batch"] == "2", "score"]
    gap = (matched["2"] - matched["1"])[second].mean()
    assert quoted("The matched gap is {},") == approx([gap], abs=0.005)
    assert second.mean() > exam["score"].mean()
    hesse = all_exercises()["1.1"].answer()
    assert quoted("The gap is {} in favour") == approx([hesse], abs=0.005)
    assert hesse / gap == approx(-1 / 3, abs=0.02)


def test_the_split(quoted):
    gap = split_gap(KnownItem(1.5, 0), KnownItem(1.5, 0.4), mean=-0.5)
    said = quoted("raw gap of {}, impact accounts for {} and DIF for {}.")
    assert said == approx(gap[:3], abs=0.005)
    hard = all_exercises()["1.3"].answer()
    assert quoted("It shrinks to {},") == approx([hard], abs=0.0005)
    assert hard / gap.dif == approx(1 / 4, abs=0.03)


def test_what_the_explorer_shows(explorer, quoted):
    assert bars(explorer, "Reset") == [0, 0, 0, 0]
    (raw,) = quoted("Both raw gaps are {}.")
    assert bars(explorer, "Impact only")[:3] == approx([raw, raw, 0], abs=0.005)
    assert bars(explorer, "Uniform DIF")[:3] == approx([raw, 0, raw], abs=0.005)
    assert bars(explorer, "Hidden DIF")[:3] == approx([0, -raw, raw], abs=0.005)
    unsigned = quoted("the unsigned is {}.")
    assert bars(explorer, "Non-uniform DIF") == approx([0, 0, 0, *unsigned], abs=0.005)
    weak, strong = (bars(explorer, "Non-uniform DIF", mean=mean)[2] for mean in (-1, 1))
    assert weak > 0 > strong
    explorer.buttons["Mixed DIF"].click()
    (crossing,) = quoted("They cross at {},")
    reference, focal = (r for r in explorer.wait().data["curves"] if r["theta"] == crossing)
    assert reference["height"] == focal["height"]


def test_two_worlds_give_the_same_answers():
    items = dk.Items(slope=np.full(10, 1.5), difficulty=np.linspace(-1, 1, 10))
    impact, none = (dk.Design(sizes=(500, 500), items=items, means=(0, m)) for m in (-0.5, 0))
    dif = none.with_dif(none.item_names, difficulty=0.5)
    assert np.array_equal(impact.sample(seed=1).answers, dif.sample(seed=1).answers)


def test_the_quiz_items_have_dif_in_opposite_directions():
    table = dk.mantel_haenszel(dk.datasets.spisa()).table.loc[["economy1", "culture7"]]
    assert table["flagged"].all()
    assert np.sign(table["effect"]).tolist() == [-1, 1]


def test_the_crossing_exercise(quoted):
    (crossing,) = quoted("the curves cross at {}.")
    assert KnownItem(1.2, 0.5).expected(crossing) == approx(KnownItem(0.8, 1).expected(crossing))
    assert quoted("group, {}% of the people") == approx([100 * ndtr(-crossing)], abs=0.5)


def test_the_margins_agree_with_a_bootstrap(quoted):
    lesson = variables_of("01_what_dif_is", until="## 3.")
    exam, rng = lesson.exam, np.random.default_rng(1)
    said = quoted("-0.34, give or take {}.") + quoted("second batch, give or take {}.")
    for item, margin in zip(["planning", "hesse"], said, strict=True):
        assert margin == approx(lesson.margin_of(item), abs=0.005)
        cells = exam.groupby(["score", "group"])[item].agg(["size", "mean"])
        rates = rng.binomial(cells["size"], cells["mean"], (4000, 12)) / cells["size"].to_numpy()
        gaps = (rates[:, 1::2] - rates[:, ::2]) @ lesson.weights.sort_index()
        assert lesson.margin_of(item) == approx(1.96 * gaps.std(), rel=0.05)
