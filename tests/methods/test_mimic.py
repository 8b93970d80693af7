import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import difkit as dk
from difkit.resources import resource

TWO = dk.designs.harpole(focal_sd=1.5, dif_size=0.7)
THREE = dk.designs.harpole(sizes=(400, 300, 300))


def run(data, **options):
    return dk.mimic(data, TWO.anchors, "2pl", **options)


def changed(data, group, item, answer):
    answers = data.answers.copy()
    answers[np.isin(data.membership, group), item] = answer
    return replace(data, answers=answers)


@pytest.mark.parametrize("design", [TWO, THREE])
def test_the_interaction_model_with_free_sds_is_wald_1(design):
    data = design.sample(seed=1)
    ours, wald = run(data), dk.wald(data, design.anchors, "2pl")
    assert ours.fit.loglik == pytest.approx(wald.fit.loglik, abs=0.005)
    assert ours.fit.n_parameters == wald.fit.n_parameters
    for table in ("table", "contrasts"):
        mine, theirs = (getattr(r, table)[["statistic", "df"]] for r in (ours, wald))
        pd.testing.assert_frame_equal(mine, theirs, atol=0.02, rtol=0)
    np.testing.assert_allclose(ours.parameters.slope, wald.parameters.slope, atol=0.003)
    np.testing.assert_allclose(ours.parameters.sd, wald.parameters.sd, atol=0.003)


def test_likelihood_ratios_equal_those_of_the_multiple_group_model():
    data = TWO.sample(seed=2)
    ours, theirs = run(data, test="lr"), dk.likelihood_ratio(data, TWO.anchors, "2pl")
    np.testing.assert_allclose(ours.table["statistic"], theirs.table["statistic"], atol=0.02)
    parts = ours.by_comparison["uniform"].statistic + ours.by_comparison["nonuniform"].statistic
    np.testing.assert_allclose(parts, ours.by_comparison["total"].statistic)


def test_a_continuous_covariate_agrees_with_lme4():
    peer = json.loads((Path(__file__).parents[1] / "peers/mimic/lme4.json").read_text())
    table = pd.read_csv(resource("data") / "verbal_aggression.csv")
    table[peer["items"]] = table[peer["items"]].clip(0, 1)
    data = dk.read(table, "gender", "female", items=peer["items"], covariates="anger")
    result = dk.mimic(data, peer["items"][3:], "rasch", equal_sd=True, covariates="anger")
    traits, effects = result.fit.traits, result.fit.effects
    for ours, of_effects, theirs in [("mean", "beta", "estimate"), ("mean_se", "beta_se", "se")]:
        by_cause = [effects[of_effects].xs(c, level="group").iloc[:3] for c in ("male", "anger")]
        np.testing.assert_allclose(
            np.concatenate([traits[ours], *by_cause]), peer[theirs], atol=2e-3
        )
    assert result.fit.loglik == pytest.approx(peer["loglik"], abs=0.005)


def test_graded_items_with_every_covariate_effect_match_a_direct_sum():
    data = dk.datasets.verbal_aggression(categories=3)
    result = dk.mimic(data, data.items[4:], "graded", covariates="anger")
    fit, z = result.fit, np.linspace(-7, 7, 141)
    anger = data.covariates["anger"].to_numpy(float)
    x = np.column_stack([data.membership, (anger - anger.mean()) / anger.std()])
    slope, steps = fit.parameters.slope[0], fit.parameters.difficulty[0]

    def loglik(effects, mean, log_sd):
        theta = (x @ mean)[:, None] + np.exp(x @ log_sd)[:, None] * z
        joint = np.exp(-0.5 * z**2) / np.exp(-0.5 * z**2).sum()
        for j, answers in enumerate(data.answers.T):
            omega, beta = (x @ effects[j]).T[..., None]
            logit = (slope[j] + omega) * theta + beta
            above = [expit(logit - slope[j] * b) for b in (-np.inf, *steps[j], np.inf)]
            joint = joint * -np.diff(above, axis=0)[answers, np.arange(len(x))]
        return np.log(joint.sum(axis=1)).sum()

    best = [fit.effect_values, fit.traits["mean"].to_numpy(), np.log(fit.traits["sd"].to_numpy())]
    assert loglik(*best) == pytest.approx(fit.loglik, abs=0.005)
    for which, at in [(0, (0, 1, 0)), (0, (0, 1, 1)), (1, 1), (2, 1)]:  # anger's four effects
        for step in (-0.02, 0.02):
            moved = [values.copy() for values in best]
            moved[which][at] += step
            assert loglik(*moved) < loglik(*best)
    assert result.table["df"].iloc[0] == 4


def test_covariates_alone_need_no_groups_and_levels_get_dummies():
    data = THREE.sample(seed=1)
    levels = pd.DataFrame({"site": np.array(["a", "b", "c"])[data.membership]})
    alone = replace(data, membership=data.membership * 0, groups=("all",), covariates=levels)
    result = run(alone, covariates="site")
    assert result.comparisons == ("site=b", "site=c")
    np.testing.assert_allclose(result.table["statistic"], run(data).table["statistic"], atol=0.02)


def test_the_uniform_form_gives_odds_ratios_that_recover_the_truth():
    design = dk.designs.harpole(sizes=(8000, 8000), dif_size=0.7)
    clean_slopes = [j for j in range(20) if j not in (1, 2, 4, 5)]
    data = design.sample(seed=1)
    names = tuple(data.items[j] for j in clean_slopes)
    data = replace(data, answers=data.answers[:, clean_slopes], items=names, codes=data.codes[:16])
    result = run(data, form="uniform")
    assert list(result.by_comparison) == ["total", "uniform"]
    odds = result.effects.loc[("item04", "focal"), "odds_ratio"]
    assert odds == pytest.approx(np.exp(-1.5 * 0.7), abs=0.04)


@pytest.mark.parametrize("test", ["wald", "lr"])
def test_the_test_of_equal_sds(test):
    data = TWO.sample(seed=1)
    free, equal = run(data, test=test), run(data, test=test, equal_sd=True)
    assert free.sd_test.loc["all", "p"] < 0.01
    pd.testing.assert_frame_equal(free.sd_test, equal.sd_test)
    if test == "lr":
        lost = 2 * (free.fit.loglik - equal.fit.loglik)
        assert free.sd_test.loc["all", "statistic"] == pytest.approx(lost, abs=0.02)


def test_error_rates_and_the_bias_of_equal_sds():
    methods = {"free": dk.mimic, "equal": partial(dk.mimic, equal_sd=True)}
    study = dk.simulate(dk.designs.harpole(focal_sd=0.5), methods, replications=80, seed=1)
    assert 0.025 < study.rate("free", "type_1_error").estimate < 0.075
    assert abs(study.rate("free", "bias/slope/focal").estimate) < 0.12
    assert study.rate("equal", "bias/slope/focal").estimate < -0.5
    assert not study.confusion.empty


def test_guessing_is_modelled_unasked():
    design = dk.designs.carroll(total=4000)
    result = dk.mimic(design.sample(seed=1), design.anchors)
    assert result.method.endswith("3PL")
    assert result.flagged == ["item01", "item02"]


def test_weights_and_clusters_are_treated_as_in_wald():
    data, rng = TWO.sample(seed=1), np.random.default_rng(1)
    data = replace(data, weights=rng.uniform(0.3, 3, 1000), cluster=np.arange(1000) // 10)
    expected = dk.wald(data, TWO.anchors, "2pl").table["p"]
    np.testing.assert_allclose(run(data).table["p"], expected, atol=2e-3)
    with pytest.raises(ValueError, match="weights or clusters"):
        run(data, test="lr")


@pytest.mark.parametrize(("group", "answer"), [(1, 0), (0, 1), (1, -1), (0, -1), ([0, 1, 2], 1)])
def test_an_awkward_item_gets_walds_p_and_a_note(group, answer):
    data = changed(THREE.sample(seed=1), group, 7, answer)
    result, wald = run(data), dk.wald(data, THREE.anchors, "2pl")
    np.testing.assert_allclose(result.table["p"], wald.table["p"], atol=2e-3)
    assert result.table.loc["item08", "note"]
    assert np.isnan(result.parameters.slope[group, 7]).all()


def test_a_scale_that_runs_away_leaves_every_item_untested():
    result = run(dk.designs.harpole((1300, 100, 100), 0.5).sample(seed=(1, 1)))
    assert len(result.untested) == 16
    assert "focal2" in result.table["note"].iloc[0]


def test_the_final_model_keeps_only_flagged_effects():
    result = run(TWO.sample(seed=1))
    kept = np.array(result.items)[result.final_model.free.any(axis=(1, 2))]
    assert kept.tolist() == result.flagged
    assert "focal on item04 (beta)" in result.plot_paths().description


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_row_order_does_not_matter(seed):
    data, order = TWO.sample(seed), np.random.default_rng(seed).permutation(1000)
    shuffled = replace(data, answers=data.answers[order], membership=data.membership[order])
    pd.testing.assert_frame_equal(run(data).table, run(shuffled).table)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (np.r_[np.nan, np.arange(999.0)], "missing for 1 of 1000"),
        (np.ones(1000), "same for everyone"),
        (np.repeat([3.0, 5.0], 500), "repeats what the groups"),
        (np.arange(1000).astype(str), "1000 levels"),
    ],
)
def test_a_useless_covariate_is_refused_by_name(values, words):
    data = replace(TWO.sample(seed=1), covariates=pd.DataFrame({"age": values}))
    with pytest.raises(ValueError, match=f"'age'.*{words}"):
        run(data, covariates="age")


@pytest.mark.parametrize("options", [{"form": "x"}, {"test": "x"}, {"covariates": "x"}])
def test_unknown_choices_are_refused(options):
    with pytest.raises(ValueError, match="'x'"):
        run(TWO.sample(seed=1), **options)
