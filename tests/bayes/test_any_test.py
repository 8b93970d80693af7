"""The Bayesian MIMIC model on every kind of item, its choice of engine, and the workflow."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit
from scipy.stats import norm

import difkit as dk
from difkit.bayes import engines, importance
from difkit.bayes.sensitivity import power_scaled
from difkit.irt.layout import layout_of
from difkit.irt.quadrature import enough_nodes
from difkit.irt.solver.evaluation import evaluate

MIXED = dict(zip("abcdefg", ["3pl", "graded", "gpcm", "2pl", "gpcm", "graded", "2pl"], strict=True))
ANCHORS = list("defg")
MODELS = {
    "mixed": {"model": MIXED, "covariates": ["x"]},
    "gpcm": {"model": dict.fromkeys("bcef", "gpcm")},
    "pcm": {"model": dict.fromkeys("abcdefg", "pcm")},
}
ITEMS = dk.Items(np.full(8, 1.5), np.array([0, 0, 0, 0.5, -1, -0.3, 0.3, 1]))
FAIR = dk.Design(sizes=(500, 500), means=(0, -0.5), items=ITEMS)
EXAM = FAIR.with_dif("item01", difficulty=0.5).with_dif("item02", slope=-0.8).sample(seed=3)
exam = partial(dk.bayesian_mimic, EXAM, EXAM.items[4:], "2pl")


def booklets(n):
    """Binary and ordered items with DIF in b. A third of the people lack a, and a third c."""
    rng = np.random.default_rng(1)
    group, x = rng.integers(0, 2, (2, n))
    theta, table = rng.normal(0.3 * x - 0.4 * group), {}
    for item, model in MIXED.items():
        steps = [0] if model.endswith("pl") else [-1, 0.8]
        logit = 1.4 * theta - 0.8 * group * (item == "b") + rng.logistic(size=n)
        table[item] = (logit[:, None] > steps).sum(axis=1).astype(float)
    table["a"][rng.random(n) < 0.25] = 1
    table["a"][::3] = table["c"][1::3] = np.nan
    return dk.read(pd.DataFrame(table).assign(group=group, x=x), "group", "0", covariates=["x"])


@pytest.mark.parametrize("name", MODELS)
def test_the_log_posteriors_derivatives_are_exact(name, monkeypatch):
    mode = dk.bayesian_mimic(booklets(200), ANCHORS, engine="laplace", **MODELS[name]).fit.mode
    model, rng = mode.model, np.random.default_rng(1)
    monkeypatch.setattr("difkit.irt.solver.evaluation.standard_nodes", partial(np.linspace, -9, 9))

    def at(free):
        table = model.table(free)
        return model.with_prior(evaluate(model.sample, table, 121), table)

    here = model.free(mode.table) + rng.normal(0, 0.02, model.n_free)
    step = rng.normal(0, 1e-5, model.n_free)
    up, down, middle = at(here + step), at(here - step), at(here)
    assert (up.value - down.value) / 2 == approx(model.gradient(middle.gradient) @ step, rel=1e-4)
    change = model.gradient(down.gradient - up.gradient) / 2
    np.testing.assert_allclose(change, model.information(middle.information) @ step, atol=1e-8)


@pytest.mark.stan
@pytest.mark.parametrize("name", MODELS)
def test_stans_density_is_the_engines(name):
    short = {"draws": 15, "warmup": 15, "retries": 0}
    fit = dk.bayesian_mimic(booklets(400), ANCHORS, engine="nuts", **short, **MODELS[name]).fit
    model, tables = fit.mode.model, [fit.model.table(lines) for lines in fit.lines[0]]
    density = [model.with_prior(evaluate(model.sample, t, 81, None), t).value for t in tables]
    assert np.ptp(density) > 1
    assert np.std(fit.sampled.statistics["lp"][0] - density) < 0.02


def test_with_much_data_a_mixed_test_agrees_with_maximum_likelihood():
    data = booklets(30_000)
    result = dk.bayesian_mimic(data, ANCHORS, engine="laplace", draws=200, **MODELS["mixed"])
    peer = dk.mimic(data, ANCHORS, **MODELS["mixed"]).fit.effects.dropna()
    for effect in ("omega", "beta"):
        ours = result.fit.effects.xs(effect, level="effect")
        assert (np.abs(ours["mean"] - peer[effect]) < 0.2 * peer[f"{effect}_se"]).all()
        np.testing.assert_allclose(ours["sd"], peer[f"{effect}_se"], rtol=0.05)
    assert result.flagged == ["b"]
    assert abs(result.fit.groups["mean"].iloc[-1]) == approx(0.3, abs=0.05)  # the covariate's
    assert result.fit.items.loc[("a", "0"), "guessing"] == approx(0.25, abs=0.06)


def test_crossed_graded_steps_beside_partial_credit_leave_a_number_of_nodes():
    layout = layout_of(("graded", "gpcm"), (3, 3))
    crossed = np.array([[1.0, -1, 1, 1, 1, -1, 0, 0]])  # as a Newton step that went too far
    with np.errstate(all="ignore"):
        assert enough_nodes(layout, crossed, 1e-3) >= 21


def test_ordered_items_have_tables_checks_and_charts():
    fit = dk.bayesian_mimic(booklets(600), ANCHORS, engine="laplace", **MODELS["mixed"]).fit
    row = fit.items.loc[("b", "0")]
    assert row["difficulty_1_high"] < row["difficulty_2_low"]
    assert np.isnan(fit.items.loc[("d", "0"), "difficulty_2"])
    check = fit.predictive_check().xs("mean", level="statistic")
    assert check["observed"].between(check["low"], check["high"]).all()
    assert 1.8 < fit.curves(["b"])["expected"].max() < 2
    assert "b2: b" in fit.plot_prior_posterior(["a", "b"]).description


@pytest.mark.stan
def test_by_default_slow_sampling_gives_way_to_a_checked_approximation(monkeypatch, capsys):
    monkeypatch.setattr(engines, "gradient_seconds", lambda *_: 0.1)
    notes = " ".join(exam().notes)
    assert "Engine: the Laplace approximation, because NUTS would take about 39 minutes" in notes
    assert "Importance sampling confirms it" in notes
    assert capsys.readouterr().err == ""
    named = exam(engine="nuts", draws=10, retries=0)
    assert named.fit.sampler.engine == "nuts"
    assert "NUTS should take about 4 minutes" in capsys.readouterr().err


@pytest.mark.stan
def test_by_default_a_failed_run_is_not_retried_at_length(monkeypatch):
    monkeypatch.setattr(engines, "gradient_seconds", lambda *_: 0.02)
    monkeypatch.setattr(importance, "MOST_DRAWS", 30)
    result = exam(draws=10)
    assert "Laplace approximation, because NUTS failed its checks" in " ".join(result.notes)
    assert result.flagged == ["item01", "item02"]  # the two with DIF


def test_without_cmdstan_the_default_is_laplace_and_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("CMDSTAN", str(tmp_path))
    monkeypatch.setattr(importance, "MOST_DRAWS", 30)
    assert "because NUTS needs CmdStan" in " ".join(exam().notes)


def test_importance_sampling_tells_a_right_approximation_from_a_wrong_one(monkeypatch):
    monkeypatch.setattr(importance, "MOST_DRAWS", 60)
    data = FAIR.resized(20_000).sample(seed=1)
    fit = dk.bayesian_mimic(data, data.items[4:], "2pl", engine="laplace").fit
    assert importance.importance_check(fit.peak, fit.sampler.settings).effective_share > 0.9
    too_wide = replace(fit.peak, covariance=3 * fit.peak.covariance)
    assert "cannot confirm" in importance.check_approximations([too_wide], fit.sampler.settings)[0]


@pytest.mark.stan
def test_item_mixture_refuses_what_would_take_long():
    data = dk.designs.harpole((20_000, 20_000)).sample(seed=1)
    with pytest.raises(ValueError, match=r"minutes.*dk\.wald.*engine='nuts'"):
        dk.item_mixture(data)


def test_a_tight_prior_that_hides_dif_is_reported_unasked():
    tight = exam(engine="laplace", adjust="none", priors="harpole", equal_sd=True)
    assert tight.flagged == ["item01"]
    assert "The prior decides a flag" in tight.notes[-1]
    assert "would flag item02" in tight.notes[-1]
    assert "prior decides" not in " ".join(exam(engine="laplace", adjust="none").notes)


@pytest.mark.parametrize("name", ["omega", "log_slope_ratio"])
def test_power_scaling_agrees_with_a_refit(name):
    def fit(power):
        priors = {name: (0, 0.2 / power**0.5), "beta": (0, 0.3 / power**0.5)}
        return exam(engine="laplace", priors=priors).fit

    scaled, refit = power_scaled(fit(1).peak, 0.25, 0.05), fit(0.25).summarise_effects(0.05)
    np.testing.assert_allclose(scaled.mean, refit.mean, atol=0.025)
    np.testing.assert_allclose(scaled.sd, refit.sd, rtol=0.12)


@pytest.mark.stan
def test_arvizs_measure_finds_the_tight_prior_alone():
    def sensitivity(priors):
        table = exam(engine="laplace", priors=priors).prior_sensitivity
        return table.loc[("item02", "focal", "omega"), "sensitivity"]

    assert sensitivity("weak") < 0.05 < sensitivity("harpole")


def test_effects_on_scores_are_the_true_ones():
    data = FAIR.with_dif("item01", difficulty=0.5).resized(40_000).sample(seed=1)
    result = dk.bayesian_mimic(data, data.items[4:], "2pl", engine="laplace", draws=300)
    theta = norm.ppf((np.arange(2000) + 0.5) / 2000, -0.5)
    true = np.mean(expit(1.5 * (theta - 0.5)) - expit(1.5 * theta))
    signed = result.test_effects.loc[("focal", "signed")]
    assert signed["low"] < true < signed["high"] < 0
    table = result.dif_probabilities().droplevel("group")
    assert table.loc["item01", "size"] == approx(-true, abs=0.012)
    assert table["probability"].tolist() == approx([1, 0, 0, 0] + [np.nan] * 4, nan_ok=True)
    assert result.dif_probabilities(negligible=0.2)["probability"].max() == 0
    with pytest.raises(ValueError, match="between 0 and 1"):
        result.dif_probabilities(5)


@pytest.mark.parametrize(("sd", "differs"), [(1, False), (1.8, True)])
def test_loo_tells_unequal_sds(sd, differs):
    data = replace(FAIR, sds=(1, sd)).resized(2000).sample(seed=1)
    table = dk.bayesian_mimic(data, data.items[2:], "2pl", engine="laplace").compare_sds()
    equal = table.loc["equal latent SDs"]
    assert (equal["elpd_diff"] < -2 * equal["dse"]) == differs


@pytest.mark.stan
def test_chains_that_just_miss_their_checks_are_continued():
    fit = exam(engine="nuts", draws=300).fit
    assert fit.diagnostics.passed
    assert fit.diagnostics.attempts == 1
    assert fit.lines.shape[1] in (450, 675, 1012)


def test_the_published_program_takes_only_the_published_model():
    with pytest.raises(ValueError, match="as it was published"):
        dk.bayesian_mimic(booklets(200), ANCHORS, MIXED, engine="laplace", program="per_person")
