"""Real sampling with CmdStan."""

import os
import subprocess
import tempfile

import numpy as np
import pytest

import difkit as dk
from difkit.bayes import cmdstan, patterns
from difkit.bayes import compile as compiling
from difkit.bayes.engines import Sampler
from difkit.bayes.fit import BayesianFit
from difkit.bayes.loo import log_likelihoods, normal_loo
from difkit.bayes.sampling import Settings, diagnose
from difkit.exercises import check_environment
from difkit.irt.solver.evaluation import evaluate

pytestmark = pytest.mark.stan

DESIGN = dk.designs.harpole(focal_sd=1.5, dif_size=0.7)
DIFFICULTY = np.tile(np.linspace(-1, 1, 6), (3, 1))
DIFFICULTY[1, 0] += 1
SMALL = dk.Design(
    sizes=(70, 50, 40), sds=(1, 1.3, 0.8), items=dk.Items(np.full((3, 6), 1.5), DIFFICULTY)
)
TIGHT = {"alpha": (0.3, 0.3), "b": (0, 1), "log_slope_ratio": (0, 0.3), "log_sigma": (0, 0.2)}


def small(**options):
    """A quick model of three groups, in which some people skipped items."""
    data = SMALL.sample(seed=1)
    data.answers[np.random.default_rng(1).random(data.answers.shape) < 0.08] = -1
    return dk.bayesian_mimic(data, data.items[2:], "2pl", **{"priors": TIGHT} | options)


@pytest.fixture(scope="module")
def result():
    return dk.bayesian_mimic(DESIGN.sample(seed=1), DESIGN.anchors, "2pl", adjust="none")


def test_the_default_fit_passes_its_checks_and_finds_the_dif(result):
    assert (result.diagnostics["r_hat"] < 1.01).all()
    assert (result.diagnostics["ess_bulk"] > 400).all()
    assert {"item01", "item03", "item04", "item06"} <= set(result.flagged)
    assert (
        result.fit.groups.loc["focal", "sd_low"] < 1.5 < result.fit.groups.loc["focal", "sd_high"]
    )
    excludes = (result.intervals["low"] > 0) | (result.intervals["high"] < 0)
    assert excludes[excludes].index.unique("item").tolist() == result.flagged


def test_the_posterior_is_labelled_and_its_intervals_are_arvizs(result):
    import arviz as az

    draws = result.posterior["posterior"]
    assert {"alpha", "b", "beta", "omega", "mu", "sigma"} <= set(draws.data_vars)
    assert (draws["omega"].sel(item="item17") == 0).all()
    assert (draws["slope"] > 0).all()
    assert not result.posterior["sample_stats"]["diverging"].any()
    hdi = az.hdi(draws["omega"].sel(item="item01", group="focal"), prob=0.95)
    ours = result.intervals.loc[("item01", "focal", "omega"), ["low", "high"]].to_numpy(float)
    np.testing.assert_allclose(ours, hdi, atol=0.03)


@pytest.mark.parametrize(("engine", "narrowest"), [("laplace", 0.85), ("pathfinder", 0.6)])
def test_the_quick_engines_are_near_nuts(result, engine, narrowest):
    quick = dk.bayesian_mimic(DESIGN.sample(seed=1), DESIGN.anchors, "2pl", engine=engine).intervals
    exact = result.intervals
    assert ((quick["mean"] - exact["mean"]).abs() / exact["sd"]).max() < 0.3
    assert (quick["sd"] / exact["sd"]).between(narrowest, 1 / narrowest).all()


def test_loo_prefers_the_final_model(result):
    full, final = result.fit.loo(), result.final_model.loo()
    assert full.n_data_points == 1000
    assert full.p == pytest.approx(result.fit.mode.model.n_free, rel=0.15)
    assert final.elpd > full.elpd
    assert normal_loo(result.fit.peak).sum() == pytest.approx(full.elpd, abs=3)


@pytest.mark.parametrize("options", [{}, {"priors": "harpole", "equal_sd": True}])
def test_the_two_programs_give_the_same_posterior(options):
    import arviz as az

    peak = small(engine="laplace", **options).fit.peak
    settings = Settings(draws=1000, warmup=400, retries=0)
    samplers = [Sampler("nuts", settings, program) for program in ("marginal", "per_person")]
    trees = [BayesianFit(peak, sampler, sampler.sample(peak)).posterior for sampler in samplers]
    with np.errstate(invalid="ignore"):  # effects that are fixed at zero have no R-hat
        names = ["alpha", "b", "omega", "beta", "mu", "sigma"]
        fast, slow = (az.summary(tree, var_names=names, round_to="none") for tree in trees)
    for column in ("mean", "sd"):
        error = np.hypot(fast[f"mcse_{column}"], slow[f"mcse_{column}"])
        assert ((fast[column] - slow[column]).abs() / error)[fast["sd"] > 0].max() < 4


@pytest.mark.parametrize("largest_exponent", [700, 0])
def test_stans_density_is_the_engines(monkeypatch, largest_exponent):
    monkeypatch.setattr(patterns, "LARGEST_EXPONENT", largest_exponent)  # 0: only the plain sum
    fit = small(draws=20, retries=0).fit
    model, tables = fit.mode.model, [fit.model.table(lines) for lines in fit.lines[0]]
    found = [evaluate(model.sample, table, 81, None) for table in tables]
    density = [model.with_prior(one, table).value for one, table in zip(found, tables, strict=True)]
    assert np.ptp(fit.posterior["sample_stats"]["lp"][0].to_numpy() - density) < 0.03
    by_person = log_likelihoods(fit.peak, fit.lines)[0].sum(axis=1)
    np.testing.assert_allclose(by_person, [one.value for one in found], atol=0.03)


def test_a_sparsity_prior_finds_the_dif_without_anchors():
    result = dk.bayesian_mimic(DESIGN.sample(seed=1), "sparse", "2pl")
    assert not result.anchors
    assert not result.untested
    assert {"item03", "item04", "item06"} <= set(result.flagged) <= set(result.items[:6])


def test_a_fit_that_keeps_failing_is_retried_and_then_reads_as_untested():
    result = small(draws=10)
    assert result.diagnostics["attempts"].tolist() == [3, 3]
    assert result.untested == ["item01", "item02"]
    assert result.table["flagged"].isna().all()
    assert "try more draws" in result.table.loc["item01", "note"]
    assert np.isnan(result.parameters.slope).all()
    assert "Flagged: none" in result.plot_intervals().description
    assert "mu: focal1" in result.fit.plot_traces().description
    with pytest.raises(dk.ConvergenceError, match="failed its checks"):
        result.fit.predictive_check()


def test_a_retry_rescues_a_short_run():
    result = small(draws=150, retries=4)
    assert (result.diagnostics["attempts"] > 1).all()
    assert not result.untested


def test_the_checks_notice_each_kind_of_failure():
    good = np.random.default_rng(1).normal(size=(2, 2000, 3))
    assert diagnose([good, good * 0], 0).passed
    assert diagnose([good], 3).problems == ("3 draws diverged",)
    assert diagnose([good + np.array([0, 1])[:, None, None]], 0).problems[0].startswith("R-hat")
    assert not diagnose([good * 0], 0).passed


def test_a_seed_repeats_and_nothing_is_left_or_printed(monkeypatch, tmp_path, capfd, caplog):
    first = small(draws=50, retries=0, seed=3).fit.draws["omega"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    capfd.readouterr()
    again, other = (small(draws=50, retries=0, seed=s).fit.draws["omega"] for s in (3, 4))
    assert (first == again).all()
    assert (first != other).any()
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")
    assert not caplog.records


def test_an_interrupt_stops_every_chain(monkeypatch, tmp_path):
    compiling.executable("mimic_marginal")
    started, popen = [], subprocess.Popen

    def start(*arguments, **options):
        started.append(popen(*arguments, **options))
        return started[-1]

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(cmdstan.subprocess, "Popen", start)
    monkeypatch.setattr(cmdstan, "_refuse_killed", interrupt)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        small(engine="nuts", draws=10**7, chains=3)
    chains = [process for process in started if "sample" in process.args]
    assert len(chains) == 3
    assert all(process.returncode is not None for process in chains)
    assert not list(tmp_path.glob("difkit-*"))


def test_stans_own_complaint_reaches_the_user():
    with pytest.raises(compiling.StanError, match="variable does not exist"):
        cmdstan.run_cmdstan("mimic_marginal", {}, ["sample"], [{}], seed=1)


def test_the_cache_goes_by_a_programs_text_and_lies_outside_the_package(monkeypatch):
    before = compiling.executable("mimic_marginal")
    assert os.access(before, os.X_OK)
    assert {path.suffix for path in compiling.resource("stan").rglob("*.*")} <= {".stan", ".md"}
    assert "Horner" in compiling.source("mimic_marginal")  # so a shared file's text counts too
    monkeypatch.setattr(compiling, "source", lambda name: "another text")
    assert compiling.cached_path("mimic_marginal") != before


def test_the_check_reports_a_fit_that_fails(monkeypatch, capsys):
    import cmdstanpy

    def unreadable(_):
        raise ValueError("no config file")

    compiling.executable("mimic_marginal")
    monkeypatch.setattr(cmdstanpy, "from_output_files", unreadable)
    check_environment()
    assert "a tiny fit failed. ValueError: no config file" in capsys.readouterr().out
