"""Each number and claim in the lesson's prose, against what the learner will see."""

import numpy as np
import pytest
from pytest import approx

import difkit as dk
from difkit.exercises import all_exercises
from difkit.exercises.lesson_13 import _chance_of_dif
from difkit.simulation.hidden_classes import hidden_classes

DIF = ["item02", "item04", "item06", "item08", "item10", "item12"]


def test_the_audit_and_the_classes(quoted):
    data = hidden_classes(overlap=0.5).sample(seed=2)
    assert dk.wald(data, model="rasch").flagged == []
    gaps = data.to_frame().groupby("class")[list(data.items)].mean().diff().iloc[1]
    assert gaps.index[gaps.abs() > 0.1].tolist() == DIF
    assert np.sign(gaps[DIF]).tolist() == [-1, 1] * 3

    result = dk.mixture(data, model="rasch")
    assert quoted("BIC is lowest at {} classes") == [result.n_classes]
    assert 0 < result.fits["AIC"][3] - result.fits["AIC"][2] < 10
    assert quoted("It charges {} a") == approx([np.log(1000)], abs=0.05)
    assert quoted("fitted from {} random") == [result.fits["at_best"][2]]
    shares = 100 * result.classes["share"].to_numpy()
    assert quoted("classes hold {}% and {}%") == approx(shares, abs=0.5)
    assert (result.flagged, len(result.anchors)) == (DIF, 4)
    truth, membership = data.covariates["class"], result.membership.to_numpy()
    assert quoted("probability of {}. Yet") == approx([membership[1, 1]], abs=0.005)
    assert quoted("followed curriculum {}.") == [truth[1]]
    right = np.mean(membership.argmax(axis=1) + 1 == truth)
    assert quoted("only about {}%") == approx([100 * right], abs=1)


def test_the_covariate(quoted):
    data = hidden_classes(overlap=0.75).sample(seed=2)
    result = dk.mixture(data, model="rasch", classes=2, covariates="group", starts=3)
    assert quoted("are {} higher") == [round(result.class_effects["log_odds"].iloc[1], 1)]
    margin = 1.96 * result.class_effects["se"].iloc[1]
    assert quoted("give or take {} for") == approx([margin], abs=0.05)
    (a, b), (c, d) = hidden_classes(overlap=0.75).people
    said = quoted("The truth is {}, an odds ratio of {}.")
    assert said == approx([np.log(a * d / (b * c)), a * d / (b * c)], abs=0.05)


def test_what_the_explorer_shows(quoted):
    explorer = dk.explore.class_overlap()
    for preset, phrase in {
        "Reset": "At full overlap the power is {}%",
        "Three in four": "the power falls to {}%",
        "Four times the people": "the power is back at {}%",
        "Huge DIF, unrelated groups": "unrelated groups the power is {}%",
    }.items():
        explorer.buttons[preset].click()
        rows = explorer.wait().data
        assert quoted(phrase) == approx([100 * rows["power"][0]["estimate"]], abs=0.5)
        assert rows["type_1_error"][0]["estimate"] == approx(0.05, abs=0.01)
    people = hidden_classes(overlap=0.75).people
    assert np.diff(people[1] / people.sum(axis=0)) == approx(0.5, abs=0.03)


def test_classes_from_nothing(quoted):
    items = dk.Items(slope=np.resize([0.5, 2.5], 16), difficulty=np.linspace(-1.5, 1.5, 16))
    data = dk.Design(sizes=(500, 500), items=items).sample(seed=1)
    wrong = dk.mixture(data, model="rasch", starts=3)
    assert quoted("finds {} classes and flags {} items") == [wrong.n_classes, len(wrong.flagged)]
    assert np.sign(wrong.classes["mean"]).tolist() == [0, -1, 1]
    assert dk.mixture(data, model="2pl", starts=3).n_classes == 1


def test_bayes_rule_and_the_exercises(quoted):
    assert quoted("leaves the probability at {},") == approx([_chance_of_dif(0, 0.3)], abs=0.005)
    assert _chance_of_dif(0, 0.1) < 0.06 < 0.95 < _chance_of_dif(0.5, 0.1)
    bic, gap, chance = (all_exercises()[f"13.{k}"].answer() for k in (1, 2, 3))
    assert quoted("BIC rises by {},") == approx([bic], abs=0.05)
    assert quoted("AIC falls by {} and") == [2 * (6120 - 6082) - 2 * (27 - 13)]
    assert quoted("The gap is {}, or {}%") == [round(gap, 3), round(100 * gap / -0.2)]
    assert quoted("The probability is only {}.") == approx([chance], abs=0.005)


@pytest.mark.stan
def test_the_exam(quoted):
    data = dk.datasets.math_exam()
    result = dk.item_mixture(data, model="rasch")
    assert result.flagged == ["quad", "payflow", "planning"]
    assert all("differed" in data.labels[item] for item in result.flagged)
    assert (result.table.loc[result.flagged, "effect"] < 0).all()
    unchanged = [item for item in data.items if "differed" not in data.labels[item]]
    assert result.probabilities[unchanged].max() < quoted("are all below {}.")[0]
    assert quoted("doubtful one, at about {}.") == approx([result.probabilities["hesse"]], abs=0.1)


@pytest.mark.stan
def test_doing_and_wanting(quoted):
    data = dk.datasets.verbal_aggression()
    mode = ["do" if "Do" in item else "want" for item in data.items]
    result = dk.item_mixture(data, data.items[:6], "rasch", properties={"mode": mode})
    terms = result.explanation.loc["male"].loc["difficulty"]
    said = quoted("with DIF: about {},") + quoted("item add about {},")
    assert said == approx(terms.loc[["intercept", "mode: want"], "mean"].tolist(), abs=0.1)
    assert terms.loc["mode: want", "low"] > 0
    assert len(result.flagged) <= 4
