"""Classes of items: against JAGS, against the engine's density, on known truth and bad input."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit
from scipy.stats import norm

import difkit as dk
from difkit.bayes.classes.model import PRIORS
from difkit.fitting.model_choice import calibrate_groups
from difkit.irt.solver.evaluation import evaluate

pytestmark = pytest.mark.stan

PEERS = Path(__file__).parents[1] / "peers" / "classes"
ITEMS = dk.Items(np.full(12, 1.5), np.linspace(-1, 1, 12))
CLEAN = dk.Design(sizes=(1500, 1500), items=ITEMS, means=(0, -0.5), model="rasch")
DATA = CLEAN.resized(200).sample(seed=1)


def test_the_posterior_is_that_of_jags_with_sampled_classes():
    from arviz_stats.base import array_stats

    peer = pd.read_csv(PEERS / "jags.csv", index_col="name")
    data = dk.read(PEERS / "items.csv", "group", "reference")
    values = dk.item_mixture(data, model="rasch", draws=3000, retries=0).draws.values
    names = dict.fromkeys(name.split("[")[0] for name in peer.index)
    draws = np.concatenate([values[n].reshape(*values[n].shape[:2], -1) for n in names], axis=2)
    error = np.hypot(peer["error"], array_stats.mcse(draws.transpose(2, 0, 1), method="mean"))
    assert (np.abs(draws.mean(axis=(0, 1)) - peer["mean"]) < 3.5 * error + 0.001).all()


@pytest.mark.parametrize("model", ["rasch", "2pl", "3pl"])
def test_stans_density_is_the_engines_times_the_priors(model):
    data = dk.Design(sizes=(60, 50, 40), items=ITEMS).sample(seed=1)
    data.answers[np.random.default_rng(1).random(data.answers.shape) < 0.05] = -1
    length = {"length": np.arange(12)}
    result = dk.item_mixture(
        data, ["item03"], model, properties=length, draws=10, warmup=30, retries=0
    )
    program, densities = result.program, []
    for draw in range(10):
        one = {
            name: result.draws.values[name][0, draw] if start.size else start
            for name, start in program.start.items()
        }
        share, tau = expit(one["logit_share"])[..., None], np.exp(one["log_tau"])[..., None]
        classes = share * norm.pdf(one["gap"], one["gamma"] @ program.properties.T, tau)
        classes += (1 - share) * norm.pdf(one["gap"], 0, program.spike)
        priors = sum(norm.logpdf(one[name], *prior).sum() for name, prior in PRIORS.items())
        priors += norm.logpdf(one["logit_c"], -np.log(3), 0.5).sum()
        found = evaluate(program.calibration.sample, program.table(one), program.n_nodes, None)
        densities.append(found.value + priors + np.log(classes).sum())
    assert np.ptp(densities) > 1
    assert np.ptp(densities - result.draws.statistics["lp"][0]) < 0.01

    # So few draws fail the checks, and then nothing may read as a result.
    assert result.table["flagged"].isna().all()
    assert "failed its checks" in result.table["note"].iloc[0]
    assert result.explanation.isna().all(axis=None)


def test_stan_gets_the_prior_on_guessing_that_came_with_the_model():
    items = dk.Items(np.full(12, 2.0), np.linspace(-0.5, 1.5, 12), guessing=0.1)
    data = dk.Design(sizes=(2000, 2000), items=items).sample(seed=1)
    chosen = calibrate_groups(data, None)
    result = dk.item_mixture(data, draws=10, warmup=1, retries=0)
    assert set(chosen.notes) <= set(result.notes)
    given = result.program.stan_data["logit_c_mean"]
    assert given == approx(chosen.prior.mean[0, chosen.layout.guessing])
    assert expit(given).mean() < 0.2  # moved from the chance level, 0.25, toward the truth


def test_dif_and_its_explanation_are_recovered_without_anchors():
    names = CLEAN.item_names
    design = CLEAN.with_dif(names[:4], difficulty=[0.6, 0.6, 1.3, 1.3])
    wordy = dict(zip(names[::-1], [False, True] * 4 + [True, True, False, False], strict=True))
    result = dk.item_mixture(design.sample(seed=1), model="rasch", properties={"wordy": wordy})
    assert (result.flagged, result.anchors) == (list(names[:4]), ())
    assert (result.probabilities[4:] < 0.5).all()
    assert result.effects["difficulty_gap"].tolist() == approx(
        [0.6, 0.6, 1.3, 1.3] + [0] * 8, abs=0.2
    )
    assert (result.table["effect"][:4] < 0).all()
    mean, effect = result.groups.iloc[0], result.explanation.iloc[2]
    assert mean["low"] < -0.5 < mean["high"]
    assert effect.name[-1] == "wordy"
    assert effect["low"] < 0.7 < effect["high"]
    assert effect["mean"] > 0.3
    assert "probability of DIF" in result.plot().to_dict()["description"]


def test_without_dif_a_simulation_raises_no_alarm():
    study = dk.simulate(
        CLEAN.resized(600), {"Classes": partial(dk.item_mixture, progress=False)}, 2
    )
    assert study.failures.empty
    assert study.rate("Classes", "type_1_error").estimate == 0


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (CLEAN.resized(30).sample(1), {}, "has 15 people"),
        (DATA.select(groups="focal"), {}, "compares groups"),
        (DATA, {"spike": 0}, "between 0.01"),
        (DATA, {"properties": {"x": [1] * 12}}, "same for all studied items"),
        (DATA, {"properties": {"x": [1, 2]}}, "2 values for 12 items"),
        (DATA, {"properties": {"x": {"item01": 1}}}, "no value for item 'item02'"),
        (DATA, {"properties": {"x": range(12), "y": range(1, 13)}}, "'y' is constant or follows"),
        (DATA, {"properties": {"x": DATA.items}}, "11 columns"),
        (DATA, {"properties": {"x": pd.Series([0, 1], ["item01"] * 2)}}, "'item01' twice"),
        (DATA, {"properties": ["x"]}, "a value for each item"),
    ],
)
def test_bad_input_is_named(data, options, words):
    with pytest.raises(ValueError, match=words):
        dk.item_mixture(data, model="rasch", **options)
