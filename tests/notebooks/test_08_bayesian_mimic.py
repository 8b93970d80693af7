"""Each number and claim in the lesson's prose, against what the learner will see."""

import re

import numpy as np
import pytest
from pytest import approx

import difkit as dk
from difkit.bayes import sampling
from difkit.bayes.priors import priors_of
from scripts.lessons import NOTEBOOKS
from tests.notebooks.lesson_code import variables_of, variables_on_screen

OMEGA = ("item02", "focal", "omega")


@pytest.fixture(scope="module")
def lesson():
    return variables_of("08_bayesian_mimic", until="## Bonus")


@pytest.mark.stan
def test_the_grid_and_the_walk(lesson, quoted):
    curves, grid, chain = lesson.curves, lesson.grid, np.array(lesson.chain)
    assert quoted("likelihood peaks at {},") == approx([curves["likelihood"].idxmax()], abs=0.03)
    said = quoted("with a mean of {},") + quoted("is flatter is {}.")
    assert said == approx([lesson.posterior @ grid, lesson.posterior[grid < 0].sum()], abs=0.005)
    assert said == approx([chain.mean(), np.mean(chain < 0)], abs=0.025)
    assert (grid**2 @ curves - (grid @ curves) ** 2).idxmin() == "posterior"


@pytest.mark.stan
def test_stan_passes_its_checks_and_finds_what_was_planted(lesson, quoted):
    result = lesson.result
    assert (
        quoted("has {} unknowns") == quoted("leaves {} unknowns") == [result.fit.mode.model.n_free]
    )
    assert quoted("person: {} unknowns") == [
        result.fit.mode.model.n_free + len(lesson.data.answers)
    ]
    assert quoted("| below {} |") == [sampling.LARGEST_R_HAT]
    assert quoted("| {} and {} |") == [sampling.FEWEST_BULK, sampling.FEWEST_TAIL]
    assert (result.diagnostics["problems"] == "").all()
    assert list(result.intervals.query("flagged").index) == [("item01", "focal", "beta"), OMEGA]

    ends = result.intervals.loc[OMEGA, ["low", "high"]].tolist()
    assert [lesson.lows[lesson.best], lesson.highs[lesson.best]] == approx(ends, abs=0.02)
    assert quoted("runs from about {} to {}.") == approx(ends, abs=0.12)
    (within,) = quoted("is within {} of Stan's")
    assert lesson.quick.intervals.loc[OMEGA, ["low", "high"]].tolist() == approx(ends, abs=within)
    assert result.fit.draws["slope"].min() > 0


@pytest.mark.stan
def test_the_colleagues_analysis(lesson, quoted):
    row = lesson.tight.intervals.loc[OMEGA]
    said = quoted(r"now give $\omega={}$") + quoted("posterior SD of {}, hardly")
    assert said == approx([row["mean"], row["sd"]], abs=0.005)
    assert row["low"] < 0 < row["high"]
    assert quoted("an SD of {}, and the colleague") == [priors_of("harpole").omega[1]]


@pytest.mark.stan
def test_how_much_rests_on_the_prior(lesson, quoted):
    weak, published = lesson.checks.values()
    (notable,) = quoted("From {} upward it deserves")
    assert weak["sensitivity"] < notable < published["sensitivity"]
    assert weak["weaker_mean"] == approx(weak["mean"], abs=0.05)
    assert max(weak["p"], weak["weaker_p"]) < 0.05
    assert published["weaker_mean"] < 2 * published["mean"] < 0
    assert published["weaker_p"] < 0.05 < published["p"]


@pytest.mark.stan
def test_ordered_answers(lesson):
    low, high = lesson.betas["low"], lesson.betas["high"]
    assert low["self_harm"] > 0 > high["appetite"] and low["worth"] < 0 < high["worth"]
    likelihood_only = dk.mimic(lesson.phq, ["mood", "sleep"], "graded", form="uniform").fit.effects
    for item in ("self_harm", "appetite", "worth"):
        assert lesson.betas["mean"][item] == approx(likelihood_only["beta"][item, "male"], abs=0.05)


@pytest.mark.stan
def test_the_applied_analysis(lesson, quoted):
    true, ours, snap = lesson.true, lesson.ours, lesson.snap
    assert quoted("groups of {}, {} and {} US") == snap.group_sizes.tolist()
    said = quoted("Of his {} effects we find {}, and we add {} that")
    assert said == [len(true), len(ours & true), len(ours - true)]
    assert quoted("and {} unadjusted intervals") == [lesson.applied.intervals["low"].count()]
    first, second = quoted("means of {} and {},")
    groups = lesson.applied.final_model.groups
    assert groups["mean_low"]["focal1"] < first < groups["mean_high"]["focal1"]
    assert second < groups["mean_low"]["focal2"]


@pytest.mark.stan
def test_a_chain_stays_at_the_mirrored_peak(lesson, quoted):
    said = quoted("slope near {} and the other near {},")
    assert said == approx(lesson.slope.mean(axis=1), abs=0.15)
    assert lesson.slope[1].max() < 0 < lesson.slope[0].min()
    true_peak, mirrored = lesson.run.statistics["lp"].mean(axis=1)
    assert mirrored < true_peak - 100
    assert lesson.run.diagnostics.r_hat > quoted("R-hat is above {} and")[0]


@pytest.mark.stan
def test_the_exercises(lesson, quoted):
    mean, vote = quoted("The mean is {}. The data get {}%")
    assert [mean, vote / 100] == approx(lesson.posterior_mean / np.array([1, -0.6]), abs=0.005)
    assert quoted("About {}. That") == approx([lesson.probability], abs=0.02)
    assert quoted("From an SD of {} upward") == [lesson.smallest_sd]


def test_the_stored_bonus_shows_the_slow_programs_draws_to_be_worth_fewer():
    # tests/bayes/test_stan.py shows that the two programs have the same posterior.
    stored = (NOTEBOOKS / "08_bayesian_mimic.ipynb").read_text("utf-8")
    marginal, per_person = map(int, re.findall(r"lowest bulk ESS (\d+)", stored))
    assert per_person < marginal
    assert "the sampler failed its checks" in stored


def test_what_the_explorer_shows(quoted):
    explorer = dk.explore.omega_prior()
    seen = {"opening": explorer.wait().data}
    for preset in explorer.presets:
        explorer.buttons[preset].click()
        seen[preset] = explorer.wait().data
    for screen, phrase in {
        "opening": "{}% of all 50 exclude zero",
        "Moderate prior": "little: the power is {}%",
        "Published prior": "collapses to {}%",
        "Published prior, more people": "the people the power is {}%",
    }.items():
        assert quoted(phrase) == approx([100 * seen[screen]["power"][0]["estimate"]])

    low, high = (
        {name: np.array([row[end] for row in s["intervals"]]) for name, s in seen.items()}
        for end in ("low", "high")
    )
    reach = {name: np.sum((low[name] < -0.6) & (high[name] > -0.6)) for name in seen}
    assert reach["opening"] >= 18
    assert reach["Published prior"] == 0
    assert reach["Published prior, more people"] < 5
    assert (
        high["Published prior"] - low["Published prior"] < high["opening"] - low["opening"]
    ).all()
    assert seen["Published prior"]["type_1_error"][0]["estimate"] == 0

    made = vars(variables_on_screen(explorer))
    for outcome in ("power", "type_1_error"):
        assert made["study"].rate("omega", outcome).high == seen[preset][outcome][0]["high"]
