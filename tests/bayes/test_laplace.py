"""All that needs no CmdStan."""

import subprocess
import sys
from dataclasses import replace
from functools import partial
from runpy import run_path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import difkit as dk
from difkit.bayes.decisions import summarise_draws
from difkit.charts.style import picture
from difkit.irt.solver.evaluation import evaluate
from difkit.resources import resource

DESIGN = dk.designs.harpole(focal_sd=1.5, dif_size=0.7)
laplace = partial(dk.bayesian_mimic, anchors=DESIGN.anchors, model="2pl", engine="laplace")


@pytest.mark.parametrize("priors", ["weak", "harpole", {"omega": (0.1, 0.4), "b": (0.5, 1)}])
def test_the_log_posteriors_derivatives_are_exact(priors, monkeypatch):
    mode = laplace(dk.designs.harpole((80, 60, 60)).sample(seed=1), priors=priors).fit.mode
    model, rng = mode.model, np.random.default_rng(1)
    # The usual nodes stop at 5.5 SDs, and differences would see that cut move with the SD.
    monkeypatch.setattr("difkit.irt.solver.evaluation.standard_nodes", partial(np.linspace, -9, 9))

    def at(free):
        table = model.table(free)
        return model.with_prior(evaluate(model.sample, table, 121), table)

    here = model.free(mode.table) + rng.normal(0, 0.02, model.n_free)
    step = rng.normal(0, 1e-5, model.n_free)
    up, down, middle = at(here + step), at(here - step), at(here)
    slope = model.gradient(middle.gradient) @ step
    assert (up.value - down.value) / 2 == pytest.approx(slope, rel=1e-4)
    change = model.gradient(down.gradient - up.gradient) / 2
    np.testing.assert_allclose(change, model.information(middle.information) @ step, atol=1e-8)


def test_with_much_data_it_agrees_with_maximum_likelihood():
    data = dk.designs.harpole((10_000, 10_000)).sample(seed=1)
    bayes, likelihood = laplace(data), dk.mimic(data, DESIGN.anchors, "2pl").fit.effects.dropna()
    omega = bayes.intervals.xs("omega", level="effect")
    np.testing.assert_allclose(omega["mean"], likelihood["omega"], atol=0.01)
    np.testing.assert_allclose(omega["sd"], likelihood["omega_se"], rtol=0.03)


def test_without_adjustment_an_item_is_flagged_if_an_interval_excludes_zero():
    result = laplace(dk.designs.harpole((400, 300, 300)).sample(seed=3), adjust="none")
    intervals = result.intervals
    excludes = (intervals["low"] > 0) | (intervals["high"] < 0)
    assert intervals["flagged"].tolist() == excludes.tolist()
    assert excludes[excludes].index.unique("item").tolist() == result.flagged
    assert result.final_model.effects.index.equals(excludes[excludes].index)


def test_the_chart_follows_the_adjusted_decision():
    data = DESIGN.sample(seed=1)
    raw, adjusted = laplace(data, adjust="none"), laplace(data, adjust="bonferroni")
    assert len(adjusted.flagged) < len(raw.flagged)
    words = adjusted.plot_intervals().description
    assert [item for item in data.items if item in words] == adjusted.flagged


@example(1.0, 1.0, 0.01)  # skewed, with no draw beyond zero
@given(st.floats(-3, 3), st.floats(1, 30), st.sampled_from([0.01, 0.05, 0.1]))
def test_an_interval_from_draws_never_contradicts_its_p(shift, shape, alpha):
    draws = np.random.default_rng(0).gamma(shape, size=(2000, 20))
    draws = (draws - shape) / np.sqrt(shape) + shift
    found = summarise_draws(draws, alpha)
    assert (((found.low > 0) | (found.high < 0)) == (found.p < alpha)).all()
    assert (((draws >= found.low) & (draws <= found.high)).mean(axis=0) >= 1 - alpha).all()


def test_a_tail_beyond_all_draws_is_small_but_not_zero():
    p = summarise_draws(np.random.default_rng(0).normal(5, 1, (1000, 1)), 0.05).p
    assert 1e-8 < p[0] < 1e-5


@pytest.mark.parametrize(("sd", "direction"), [(0.5, -1), (1.5, 1)])
def test_free_sds_repair_harpoles_bias(sd, direction):
    his = partial(laplace, priors="harpole", equal_sd=True)
    study = dk.simulate(dk.designs.harpole(focal_sd=sd), {"his": his, "free": laplace}, 60, seed=1)
    assert direction * study.rate("his", "bias/slope/focal").estimate > 0.2
    assert abs(study.rate("free", "bias/slope/focal").estimate) < 0.05
    assert study.rate("free", "type_1_error").estimate < 0.07
    assert study.failures.empty


def test_the_predictive_check_exposes_equal_sds():
    data = dk.designs.harpole(focal_sd=0.5).sample(seed=1)

    def fits(**options):
        row = laplace(data, **options).fit.predictive_check().loc[("focal", "sd")]
        return row["low"] < row["observed"] < row["high"]

    assert fits()
    assert not fits(priors="harpole", equal_sd=True)


def test_every_chart_draws():
    result = laplace(DESIGN.sample(seed=1), draws=200)
    fit = result.fit
    charts = [result.plot_intervals(), result.plot_paths(), result.plot_curves(["item04"])]
    charts += [fit.plot_traces(), fit.plot_prior_posterior(), fit.plot_predictive(prior=True)]
    for chart in charts:
        assert picture(chart).startswith(b"\x89PNG")


def test_an_item_that_a_group_never_saw_is_untested():
    data = DESIGN.sample(seed=1)
    data.answers[data.membership == 1, 7] = -1
    result = laplace(data)
    assert result.untested == ["item08"]
    assert result.fit.items.loc[("item08", "focal")].isna().all()


def test_data_that_the_model_would_misread_are_refused():
    data = DESIGN.sample(seed=1)
    backward = data.answers.copy()
    backward[:, 7] = 1 - backward[:, 7]
    for bad, words in [
        (replace(data, weights=np.linspace(1, 2, 1000)), "weights or clusters"),
        (replace(data, cluster=np.arange(1000) // 10), "weights or clusters"),
        (replace(data, answers=backward), "'item08' runs against"),
    ]:
        with pytest.raises(ValueError, match=words):
            dk.bayesian_mimic(bad, engine="laplace")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"priors": "flat"}, "harpole_applied"),
        ({"priors": {"gamma": (0, 1)}}, "no 'gamma'"),
        ({"priors": {"omega": (0, -1)}}, "positive SD"),
        ({"priors": {"beta": 1}}, "positive SD"),
        ({"engine": "gibbs"}, "pathfinder"),
        ({"chains": 1}, "chains=1"),
        ({"anchors": "sparse"}, "engine='nuts'"),
        ({"covariates": "age"}, "no covariate 'age'"),
    ],
)
def test_bad_arguments_are_refused(options, words):
    with pytest.raises(ValueError, match=words):
        laplace(DESIGN.sample(seed=1), **options)


def test_without_cmdstan_the_error_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("CMDSTAN", str(tmp_path))
    with pytest.raises(RuntimeError, match="conda install -c conda-forge cmdstan"):
        laplace(DESIGN.sample(seed=1), engine="nuts")


def test_laplace_loads_neither_stan_nor_arviz():
    script = (
        "import sys, difkit as dk; "
        "dk.bayesian_mimic(dk.datasets.snap_simulated(), engine='laplace').table; "
        "sys.exit(bool({'cmdstanpy', 'arviz_base', 'xarray', 'altair'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_stand_in_is_called_simulated_and_its_script_remakes_it():

    data = dk.datasets.snap_simulated()
    design = run_path(str(resource("data") / "simulate_snap.py"))["design"]()
    np.testing.assert_array_equal(design.sample(seed=2015).answers, data.answers)
    assert "simulated" in data.notes[-1]
    # Item 19 in the first focal group: (alpha * b - beta) / alpha, with beta = 0.35 - 1.28.
    assert design.truth(0).difficulty[1, 18, 0] == pytest.approx(0.35 + 0.93 / 1.92)
