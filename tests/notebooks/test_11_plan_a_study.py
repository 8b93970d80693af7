"""Each number and claim in the lesson's prose, against what the learner will see."""

import re

import nbformat
import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm

import difkit as dk
from scripts.lessons import NOTEBOOKS
from tests.notebooks.lesson_code import variables_of
from tests.notebooks.presets import press


@pytest.fixture(scope="module")
def lesson():
    return variables_of("11_plan_a_study")


def test_the_formula_and_the_simulation_agree(lesson, quoted):
    assert quoted("than {} women and {} men") == lesson.pilot.group_sizes.tolist()
    dif, delta = quoted("We take {} in log odds, which is {} on")
    assert 2.35 * dif == approx(delta, abs=0.005)
    by_hand = lesson.curve.loc[316, "S2DoScold"]
    assert quoted("had a {}% chance") == quoted("covers your {}%") == [round(100 * by_hand)]
    assert quoted("must be {} SEs") == approx([norm.isf(0.025) + norm.ppf(0.8)], abs=0.005)
    needed = (lesson.curve["S2DoScold"] >= 0.8).idxmax()
    assert quoted("About {}, in the") == approx([needed], abs=7)
    rate = lesson.study.rate("Wald", "power")
    assert quoted("simulation gives {}%") == approx([100 * rate.estimate], abs=0.5)
    assert rate.low < by_hand < rate.high
    table = lesson.plan.table
    assert quoted("settles on {} people") == [lesson.plan.total] == approx([needed], rel=0.05)
    assert table["type_1_error"].between(0.035, 0.065).all()
    assert len(table.query("low < 0.8 < high")) >= 3


def test_monte_carlo_margins(lesson, quoted):
    def margin(p, replications):
        return 196 * np.sqrt(p * (1 - p) / replications)

    wide, few, narrow, many = quoted(
        "that is {} points with {} replications, and {} points with {}."
    )
    assert wide == round(margin(0.8, few)) and narrow == round(margin(0.8, many), 1)
    assert quoted("It takes {}.") == [round(lesson.replications)]
    assert margin(0.05, lesson.replications) == approx(1)
    assert margin(0.05, 100) > quoted("margin is over {} points")[0]


def test_what_buys_power(quoted):
    explorer = dk.explore.power_curve()

    def power(frame):
        rows = frame.data["rates"]
        return {row["total"]: 100 * row["estimate"] for row in rows if row["outcome"] == "power"}

    opening = power(explorer.wait())
    half, *others = (power(press(explorer, preset)) for preset in explorer.presets)
    said = quoted("give a power of {}%") + quoted("is worst, at {}%")
    for preset in ("Nine to one", "One anchor", "Adjusted"):
        said += quoted(f"*{preset}* leaves {{}}%")
    assert said == approx([curve[1000] for curve in (opening, half, *others)], abs=0.51)
    assert half[4000] == approx(opening[1000], abs=5)
    assert 0 <= power(press(explorer, "Reset", n_anchors=8))[1000] - opening[1000] < 10
    worth = quoted("people are worth {} in") + quoted("these 900 are worth {} in")
    assert worth == approx([4 / (1 / 900 + 1 / 100), 4 / (1 / 750 + 1 / 150)])


def test_the_comparison_of_methods(lesson, quoted):
    errors, middle = lesson.errors, lesson.comparison.where(impact=0.5)
    assert errors.loc[0].between(0.025, 0.07).all()
    assert errors[["Mantel-Haenszel", "Wald"]].stack().between(0.025, 0.07).all()
    assert quoted("t-test flags {}%") == approx([100 * errors.loc[1, "t-test"]], abs=0.5)
    t_test, simple, wald = (middle.rate(method, "power") for method in lesson.methods)
    assert wald.low < simple.estimate < wald.high
    assert t_test.estimate < errors.loc[0.5, "t-test"] / 3
    assert lesson.comparison.failures.empty


def test_bad_anchors_and_the_final_plan(lesson, quoted):
    # These runs' results are overwritten in the lesson, so read what it printed; nbval checks that.
    cells = nbformat.read(NOTEBOOKS / "solutions" / "11_plan_a_study.ipynb", 4).cells
    printed = "".join(output.get("text", "") for c in cells for output in c.get("outputs", []))
    power, small, large = quoted("down to {}%") + quoted("Type I error from {}% to {}%")
    line = re.search(r"800 people: power (\d+)% .*, Type I error (\d+)% \(\d+% to (\d+)%", printed)
    assert [power, small] == [int(line[1]), int(line[2])]
    assert large == round(100 * lesson.error.estimate)
    assert 100 * lesson.error.low > int(line[3]) + 10
    assert lesson.power.estimate > 0.9
    assert f"\nPower: {quoted('found {}% of the DIF')[0]:.0f}% (" in printed


def test_the_exercises(lesson, quoted):
    assert quoted("Only {}% of the pilot") == [
        round(100 * lesson.pilot.to_frame()["S3DoShout"].mean())
    ]
    assert quoted("About {}, twice") == approx([lesson.needed], abs=10)
    assert (lesson.rare_se / lesson.se) ** 2 == approx(2, abs=0.15)
    assert quoted("Power falls to {}%") == approx([100 * lesson.lopsided_power], abs=0.5)


def test_the_first_fit_would_count_noise_as_dif(lesson, quoted):
    truth = dk.Design.from_fit(lesson.fit).truth(seed=1)
    assert quoted("noise as {} items with DIF") == [truth.uniform.sum()]
    assert truth.uniform.sum() == len(lesson.pilot.items) - len(lesson.bus_items)
