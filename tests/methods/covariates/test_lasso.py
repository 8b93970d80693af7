"""The DIF lasso: against its own optimality conditions and lme4, and on known truth."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logsumexp

import difkit as dk
from difkit.methods.lasso.path import Climber

PEERS = Path(__file__).parents[2] / "peers/covariates"
FEW = ["group", "language", "school"]
WITH_DIF = ["item01", "item02", "item03", "item04"]
by_language = partial(dk.designs.many_covariates, by="language == 'second'")


def plain_likelihood(answers, x, table):
    """The log-likelihood and its gradient in each omega and beta, written without the engine."""
    z, weights = np.polynomial.hermite_e.hermegauss(61)
    own = table[0] + x @ table[-x.shape[1] :]
    theta = own[:, -2, None] + np.exp(own[:, -1, None]) * z
    p = expit(own[:, 0:-2:2, None] * theta[:, None] + own[:, 1:-2:2, None])
    joint = np.log(np.where(answers[..., None], p, 1 - p)).sum(axis=1) + np.log(
        weights / weights.sum()
    )
    each = logsumexp(joint, axis=1)
    residual = (answers[..., None] - p) * np.exp(joint - each[:, None])[:, None]
    scores = np.stack([(residual * theta[:, None]).sum(axis=2), residual.sum(axis=2)], axis=2)
    return each.sum(), np.einsum("ijk,ic->jck", scores, x)


@pytest.mark.parametrize(("model", "form"), [("rasch", "uniform"), ("2pl", "interaction")])
def test_the_path_meets_the_conditions_of_a_penalised_maximum(model, form):
    data = by_language(600, dif_size=1.2).sample(seed=1)
    data = data.select(items=data.items[2:12])
    result = dk.lasso(data, model=model, form=form, covariates=["group", "language", "age"])
    x, kinds = result.refit.mimic.causes.values, slice(form == "uniform", 2)
    root = np.linalg.cholesky(np.cov(x.T, bias=True))
    assert result.path["selected"].iloc[0] == 0 < result.path["selected"].iloc[1]
    for step in range(0, 20, 3):
        loglik, gradient = plain_likelihood(data.answers, x, result.stops[step].table)
        assert result.path.loc[step, "loglik"] == approx(loglik, abs=0.05)
        effects = result.penalised_effects(step).to_numpy().reshape(10, 3, 2)
        white = (root.T @ effects[..., kinds]).reshape(10, -1)
        pull = np.linalg.solve(root, gradient[..., kinds]).reshape(10, -1)
        size, penalty = np.linalg.norm(white, axis=1), result.path.loc[step, "penalty"]
        assert result.sizes.loc[step].to_numpy() == approx(size)
        # The gradient has an SD of about 10, so this is a twentieth of a standard error.
        inside = size > 0
        assert pull[inside] == approx(penalty * white[inside] / size[inside, None], abs=0.5)
        assert (np.linalg.norm(pull[~inside], axis=1) < penalty + 0.5).all()


def test_the_refit_agrees_with_lme4():
    table = pd.read_csv(PEERS / "answers.csv").drop(columns=["region", "grade"])
    result = dk.lasso(dk.read(table, covariates="income"), model="rasch", equal_sd=True)
    theirs, ours = pd.read_csv(PEERS / "lme4.csv").iloc[0], result.refit.effects.loc["q5", "income"]
    assert result.selected == result.flagged == ["q5"]
    assert result.refit.loglik == approx(theirs["loglik"], abs=0.01)
    assert [ours["beta"], ours["beta_se"]] == approx(theirs[["beta", "se"]].tolist(), abs=0.001)
    assert result.refit.traits.loc["income", "mean"] == approx(theirs["mu"], abs=0.001)


def test_recovers_dif_and_impact():
    z = []
    for seed in range(1, 5):
        result = dk.lasso(by_language(6000).sample(seed), model="rasch", covariates=FEW)
        assert set(result.flagged) >= set(WITH_DIF) and not result.untested and not result.anchors
        effects, errors = (
            result.refit.effects[k].unstack().loc[WITH_DIF] for k in ("beta", "beta_se")
        )
        column = next(name for name in effects if name.startswith("language"))
        sign, impact = 1 if column == "language=first" else -1, result.refit.traits.loc[column]
        assert impact["mean"] == approx(0.5 * sign, abs=3 * impact["mean_se"])
        assert (errors < 0.1).all(axis=None)
        z.append((effects - 0.8 * sign * (effects.columns == column)) / errors)
    assert np.sqrt(np.mean(np.square(z))) == approx(1, abs=0.4)  # errors as large as promised
    shrunk = result.penalised_effects()["beta"].unstack().loc[WITH_DIF, column]
    assert (shrunk.abs() < effects[column].abs()).all()
    assert f"Selected: {', '.join(result.selected)}." in result.plot_path().description
    assert result.plot_path().to_dict() and result.plot().to_dict()


def test_finds_dif_in_slopes_only_when_asked():
    design = by_language(3000, dif_size=0).with_dif_by("language == 'second'", "item02", slope=1.2)
    fit = partial(dk.lasso, design.sample(seed=1), model="2pl", covariates=["group", "language"])
    result = fit(form="interaction")
    assert result.flagged == ["item02"]
    assert result.contrasts["p"].idxmin()[1].startswith("language")
    assert "omega" in result.effects and "omega" not in fit().effects


def test_the_coding_of_covariates_does_not_matter():
    data = by_language(600, dif_size=1.4).sample(seed=2)
    recoded = data.covariates.assign(language=(data.covariates["language"] == "first") * 100 + 3)
    other = replace(data, covariates=recoded).select(reference="focal")
    first, second = (dk.lasso(d, model="rasch", covariates=FEW) for d in (data, other))
    assert first.selected == second.selected != []
    assert first.sizes.to_numpy() == approx(second.sizes.to_numpy(), abs=0.003)
    assert first.path["bic"].to_numpy() == approx(second.path["bic"], abs=0.3)


def test_false_alarms_and_power_in_a_simulation():
    method = {"Lasso": partial(dk.lasso, covariates=["group", "language"])}
    grid = [by_language(dif_size=size) for size in (0, 1.2)]
    study = dk.simulate(grid, method, replications=8, seed=1)
    assert study.where(dif_size=0).rate("Lasso", "type_1_error").estimate < 0.01
    assert study.where(dif_size=1.2).rate("Lasso", "power").estimate > 0.9
    assert study.failures.empty and study.rate("Lasso", "untested").estimate == 0


def test_both_methods_work_in_a_design_without_covariates():
    methods = {"Lasso": dk.lasso, "Tree": dk.rasch_tree}
    study = dk.simulate(dk.designs.harpole(dif_size=0.7), methods, replications=2)
    assert study.failures.empty
    assert all(study.rate(name, "power").estimate > 0.5 for name in methods)


def test_anchors_constant_items_and_unseen_items_have_their_reasons():
    data = by_language(600, dif_size=1.5).sample(seed=1)
    data.answers[:, 10], data.answers[data.membership == 1, 11] = 1, -1
    result = dk.lasso(data, ["item01"], "rasch", covariates=["group", "language"])
    assert result.anchors == ("item01",) and "item01" not in result.selected
    assert result.untested == ["item11"]
    notes = result.table["note"]
    assert notes["item01"] == "anchor" and notes["item11"] == "everyone gave the same answer"
    assert notes["item12"] == "nobody in focal answered it; not selected"


def test_a_path_that_ends_before_its_best_penalty_gives_no_verdict(monkeypatch):
    climb = Climber.climb
    monkeypatch.setattr(Climber, "climb", lambda c, s: climb(c, s) if s > 0.7 * c.highest else None)
    result = dk.lasso(by_language(dif_size=2).sample(seed=1), model="rasch", covariates="language")
    assert result.table["flagged"].isna().all() and "did not converge" in repr(result)


def test_ordered_items():
    result = dk.lasso(dk.datasets.verbal_aggression(3), covariates="gender", steps=10)
    assert "graded" in result.method and len(result.path) == 10
    assert result.path["loglik"].is_monotonic_increasing


@pytest.mark.parametrize(
    ("people", "change", "arguments", "message"),
    [
        (100, {}, {}, "100 people are too few for 6 effects on each item"),
        (300, {}, {"steps": 1}, "steps=1"),
        (300, {}, {"criterion": "cv"}, "Choose from bic, aic"),
        (300, {}, {"anchors": [f"item{j:02}" for j in range(1, 21)]}, "No item is left"),
        (300, {"covariates": pd.DataFrame({"year": [1] * 300})}, {}, "'year' is the same for"),
        (300, {"covariates": pd.DataFrame({"x": np.arange(300) // 150})}, {}, "'x' repeats"),
        (300, {"cluster": np.arange(300)}, {}, "weights or clusters"),
    ],
)
def test_bad_input_gets_a_clear_message(people, change, arguments, message):
    with pytest.raises(ValueError, match=message):
        dk.lasso(replace(by_language(people).sample(seed=1), **change), model="rasch", **arguments)


def test_the_examples_in_the_manual_run():
    manual = (Path(__file__).parents[3] / "docs/covariates.md").read_text(encoding="utf-8")
    namespace = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, namespace)
    assert namespace["study"].rate("Tree", "power").estimate > 0.5
