"""Classes of people: against R mirt, against differences, on known truth, and on bad input."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import approx_fprime

import difkit as dk
from difkit.irt.layout import layout_of
from difkit.irt.solver.mixture import Mixture
from difkit.simulation.hidden_classes import HiddenClasses, hidden_classes

PEERS = Path(__file__).parents[1] / "peers" / "classes"
DESIGN = hidden_classes(impact=-0.5)
DATA = DESIGN.sample(seed=1)
DIF = ["item02", "item04", "item06", "item08", "item10", "item12"]
two = partial(dk.mixture, model="rasch", classes=2, starts=2)


@pytest.mark.parametrize("model", ["rasch", "2pl"])
def test_the_maximum_is_mirts(model):
    peer = pd.read_csv(PEERS / "mirt.csv", skipinitialspace=True).query("case == @model")
    result = dk.mixture(dk.read(PEERS / f"{model}.csv", "group"), model=model, classes=2, starts=2)
    ours, theirs = result.fits.loc[2], peer.iloc[0]
    assert ours[["loglik", "parameters", "BIC"]].tolist() == approx(
        theirs[["loglik", "parameters", "BIC"]].tolist(), abs=0.005
    )
    free = result.search.solve(2, starts=2, seed=0).best
    rows, layout = free.mixture.rows(free.table), result.search.layout
    assert rows[:, layout.slopes].ravel() == approx(peer["slope"].to_numpy(), abs=0.01)
    assert rows[:, layout.intercepts].ravel() == approx(peer["intercept"].to_numpy(), abs=0.01)
    assert free.sizes[0] / free.sizes.sum() == approx(theirs["share"], abs=0.002)


@settings(max_examples=6)
@given(seed=st.integers(0, 1000), n_classes=st.integers(2, 3), gaps=st.booleans())
def test_the_derivatives_are_those_of_the_loglik(seed, n_classes, gaps):
    rng, layout = np.random.default_rng(seed), layout_of(("2pl",) * 3, (2,) * 3)
    predictors = np.column_stack([np.ones(30), rng.normal(size=30)])
    answers, counts = rng.integers(-gaps, 2, (30, 3)), rng.integers(1, 4, 30).astype(float)
    mixture = Mixture(layout, answers, counts, predictors, n_classes)
    table = rng.normal(0.3, 0.4, (n_classes, 2 + layout.n_parameters))

    def both(flat):
        point = mixture.evaluate(flat.reshape(table.shape), 61)
        return np.append(point.loglik, point.gradient)

    point, differences = mixture.evaluate(table, 61), approx_fprime(table.ravel(), both, 1e-6)
    assert point.gradient.ravel() == approx(differences[0], abs=1e-3)
    assert point.information == approx(-differences[1:], abs=2e-3)


def test_known_truth_is_recovered():
    data = DESIGN.resized(4000).sample(seed=1)
    result = two(data, DESIGN.anchors, covariates="group")
    assert result.classes["share"].tolist() == approx([0.6, 0.4], abs=0.03)
    assert result.classes["mean"].tolist() == approx([0, -0.5], abs=0.15)
    assert result.profiles.to_numpy() == approx(DESIGN.truth(1).difficulty[..., 0].T, abs=0.3)
    effect = result.class_effects.loc[("class 2", "focal")]
    assert abs(effect["log_odds"] - np.log(9)) < 2.5 * effect["se"] < 0.4
    assert np.sign(result.table.loc[DIF, "effect"]).tolist() == [-1, 1] * 3
    assert result.membership.sum(axis=1).to_numpy() == approx(1)


def test_three_classes_are_found_in_order_of_size():
    difficulty = np.zeros((3, 12))
    difficulty[1, :4], difficulty[2, 4:8] = [3, -3, 3, -3], [3, -3, 3, -3]
    design = HiddenClasses(sizes=(200, 500, 300), items=dk.Items(np.ones((3, 12)), difficulty))
    result = dk.mixture(design.sample(1), design.item_names[9:], "rasch", starts=2)
    assert result.classes["share"].tolist() == approx([0.5, 0.3, 0.2], abs=0.06)
    assert set(design.item_names[:8]) <= set(result.flagged)
    assert set(result.table["df"].dropna()) == {2}


def test_in_a_simulation_it_finds_dif_and_keeps_its_level():
    study = dk.simulate(DESIGN, {"Mixture": partial(two, starts=1)}, 20, anchors="select")
    assert study.failures.empty
    assert study.rate("Mixture", "power").estimate > 0.95
    assert study.rate("Mixture", "type_1_error").low < 0.05


def test_without_classes_nothing_is_flagged():
    methods = {"Mixture": partial(dk.mixture, starts=1)}
    study = dk.simulate(hidden_classes(dif_size=0, total=400), methods, 8)
    assert study.failures.empty
    assert study.rate("Mixture", "type_1_error").estimate == 0


def test_classes_that_bic_rejects_are_not_tested():
    result = two(hidden_classes(dif_size=0, total=400).sample(seed=2))
    assert result.table["flagged"].isna().all()
    assert result.table["note"].str.endswith("ask for fewer").all()
    assert result.class_effects["p"].isna().all()
    assert "own scale" in result.plot_profiles().description


def test_an_empty_class_is_named():
    data = hidden_classes(dif_size=0, total=400).sample(seed=1)
    data.answers[:8] = np.arange(16) >= 8  # a few get just the hard half right
    assert "all but empty" in two(data, starts=5).table["note"].iloc[0]
    assert "passed over" in repr(two(data, starts=5, classes=None))


def test_the_order_of_rows_and_items_does_not_matter():
    order = np.random.default_rng(1).permutation(1000)
    shuffled = replace(DATA, answers=DATA.answers[order, ::-1], items=DATA.items[::-1])
    first, second = two(DATA), two(shuffled)
    assert set(first.anchors) == set(second.anchors)
    assert second.table["p"][::-1].tolist() == approx(first.table["p"].tolist(), 0.02, 1e-4, True)
    assert second.membership.to_numpy() == approx(first.membership.to_numpy()[order], abs=0.002)


def test_items_without_a_finite_estimate_leave_the_others_standing():
    data = DESIGN.sample(seed=1)
    data.answers[:, 12], data.answers[:, 13] = 1, data.covariates["class"] == 1
    table = two(data, DESIGN.anchors).table
    assert table.loc["item13", "note"] == "everyone gave the same answer"
    assert pd.isna(table.loc["item13", "flagged"])
    assert "likelihood-ratio" in table.loc["item14", "note"]
    assert table.loc[[*DIF, "item14"], "flagged"].all()


def with_covariate(values):
    return replace(DATA, covariates=pd.DataFrame({"age": values}))


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (hidden_classes(total=60).sample(1), {}, "60 people are too few"),
        (with_covariate(np.ones(1000)), {"covariates": "age"}, "same for everyone"),
        (DATA, {"covariates": "age"}, "no covariate 'age'"),
        (DATA.select(items=DATA.items[:4]), {}, "at least 5 items"),
        (DATA.select(items=DATA.items[:5]), {"classes": 5}, "cannot identify"),
        (dk.datasets.verbal_aggression(3), {}, "binary items"),
        (replace(DATA, weights=np.ones(1000)), {}, "weights or clusters"),
        (DATA, {"model": "3pl"}, "Choose from rasch, 2pl"),
        (DATA, {"classes": 2.5}, "whole number"),
        (DATA, {"starts": 0}, "whole number"),
        (DATA, {"criterion": "dic"}, "bic, aic"),
        (DATA, {"anchors": ["q1"]}, "not an item"),
    ],
)
def test_bad_input_is_named(data, options, words):
    with pytest.raises(ValueError, match=words):
        two(data, **options)


@given(overlap=st.floats(0.5, 1))
def test_overlap_changes_the_record_and_not_the_answers(overlap):
    data = replace(DESIGN, overlap=overlap).sample(seed=1)
    assert np.array_equal(data.answers, DATA.answers)
    assert np.mean(data.membership + 1 == data.covariates["class"]) == approx(overlap, abs=0.002)


def test_classes_that_look_like_guessing_are_found():
    rng = np.random.default_rng(0)
    profiles = np.zeros((3, 16))
    profiles[:, :12] = 1.5 * np.array([[1, -1] * 6, [-1, 1] * 6, np.repeat([1, -1, -1, 1], 3)])
    difficulty = profiles.repeat([300, 500, 500], axis=0)
    right = rng.normal(size=(1300, 1)) + rng.logistic(size=(1300, 16)) > difficulty
    data = dk.read(pd.DataFrame(right * 1).add_prefix("q"))
    result = dk.mixture(data, data.items[12:], classes=3, starts=3)
    assert result.flagged == list(data.items[:12])


def test_guessing_that_looks_like_classes_is_refused():
    rng = np.random.default_rng(0)
    known = 2 * (rng.normal(size=(3000, 1)) - np.linspace(-1, 2, 12))
    right = (known + rng.logistic(size=known.shape) > 0) | (rng.random(known.shape) < 0.25)
    with pytest.raises(ValueError, match="one class with guessing describes them better"):
        dk.mixture(dk.read(pd.DataFrame(right * 1).add_prefix("q")), classes=2, starts=1)
