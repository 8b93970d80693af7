"""Small seeded simulations. benchmarks/error_rates.py runs the large ones."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import difkit as dk

ANCHORS = ("item07", "item08", "item09", "item10")


def null_design(sizes=(500, 500), steps=1, guessing=0.0, impact=-0.5, model="2pl"):
    def items(rng):
        difficulty = rng.normal(0, 0.7, (10, 1)) + np.linspace(-2, 2, steps + 2)[1:-1]
        return dk.Items(rng.uniform(1.2, 2.2, 10), difficulty, guessing)

    means = [impact * g for g in range(len(sizes))]
    return dk.Design(sizes=sizes, means=means, items=items, anchors=ANCHORS, model=model)


def level(design, method, replications):
    return dk.simulate(design, {"m": method}, replications, seed=1).rate("m", "type_1_error")


@pytest.mark.parametrize(
    ("method", "design", "replications"),
    [
        (dk.wald, null_design((3000, 3000)), 200),
        (dk.wald, null_design((400, 400, 400), steps=2), 50),
        (dk.likelihood_ratio, null_design(), 40),
        (dk.lagrange, null_design(), 30),
    ],
)
def test_the_level_is_nominal(method, design, replications):
    rate = level(design, method, replications)
    assert rate.low < 0.05 < rate.high and rate.high < 0.12


def test_wald2_is_conservative_without_dif():
    assert level(null_design(), dk.wald2, 60).high < 0.05


def test_the_sandwich_holds_the_level_under_weights_and_clusters():
    design, rng, p = null_design((300, 300)), np.random.default_rng(1), {}
    for seed in range(100):
        data = design.sample(seed)
        twice = np.repeat(np.arange(600), 2)  # everybody counted twice, in a cluster of ten
        copies = replace(data, answers=data.answers[twice], membership=data.membership[twice])
        variants = {
            "weights": replace(data, weights=rng.uniform(0.2, 3, 600)),
            "clusters": replace(copies, cluster=twice // 5),
            "ignored": copies,
        }
        for name, variant in variants.items():
            p.setdefault(name, []).append(dk.wald(variant, ANCHORS, "2pl").omnibus.p[:6])
    rates = {name: np.mean(np.array(values) < 0.05) for name, values in p.items()}
    assert 0.02 < rates["weights"] < 0.07 and 0.02 < rates["clusters"] < 0.07
    assert rates["ignored"] > 0.13


@pytest.mark.parametrize(("guessing", "model"), [(0.0, "2PL"), (0.2, "3PL")])
def test_the_chosen_model_keeps_the_level_with_and_without_guessing(guessing, model):
    design = null_design((1000, 1000), guessing=guessing, impact=-0.8, model=None)
    results = [dk.wald(design.sample(seed), ANCHORS) for seed in range(40)]
    assert np.mean([result.model == model for result in results]) > 0.9
    assert np.mean([result.omnibus.p[:6] < 0.05 for result in results]) <= 0.07
    assert results[0].notes[0].startswith(f"Model: {results[0].model}, because")


def test_guessing_below_chance_still_gets_the_3pl():
    items = dk.Items(np.full(20, 1.8), np.linspace(-0.5, 2, 20), 0.04)
    fit = dk.fit_irt(dk.Design(sizes=(1000, 1000), means=(0, -0.8), items=items).sample(1))
    assert "3PL" in fit.model and "guessing of about 0.062" in fit.describe()[-1]
    assert fit.calibration.models[10:].count("3pl") > 5  # only the harder items can show it
    assert fit.items["guessing"].mean() == pytest.approx(0.04, abs=0.02)


def test_selected_anchors_do_as_well_as_the_true_ones():
    methods = {"true": dk.wald, "selected": partial(dk.wald, anchors=None)}
    study = dk.simulate(dk.designs.harpole(), methods, 100, seed=1)
    assert study.rate("selected", "type_1_error").estimate <= 0.06
    assert study.rate("selected", "power").estimate > study.rate("true", "power").estimate - 0.05


def test_a_prior_that_is_off_centre_does_not_pass_for_dif_in_guessing():
    """Able groups stay at the prior's centre of .25, while the others find the true .08."""
    items = dk.Items(np.full(12, 2.5), np.linspace(-0.7, 1, 12), 0.08)
    design = dk.Design(sizes=(4000,) * 4, means=(0, 1.2, 1.2, 1.2), items=items)
    samples, anchors = [design.sample(seed) for seed in range(4)], design.item_names[2::3]

    def mean_statistic(model, kind):
        tests = [dk.wald(data, anchors, model).by_comparison[kind] for data in samples]
        return np.nanmean([test.statistic / test.df for test in tests])

    assert mean_statistic("3pl", "guessing") > 1  # a true null's mean
    assert mean_statistic(None, "total") < 1.25 < mean_statistic("3pl", "total")
