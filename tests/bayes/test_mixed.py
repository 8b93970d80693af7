"""The mixed models: against lme4, against the truth, and on awkward input."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import norm

import difkit as dk
from difkit.bayes.mixed import laplace
from difkit.bayes.mixed.fit import MixedFit
from difkit.bayes.mixed.result import mixed_result
from difkit.bayes.mixed.stan_input import stan_data
from difkit.simulation.countries import many_countries, wordy
from tests.peers.mixed.cases import AGGRESSION, CASES, COUNTRIES, DO

LME4 = json.loads((Path(__file__).parents[1] / "peers/mixed/lme4.json").read_text())
# The name that lme4 gives to each of our SDs.
SDS = {
    "random_fixed": ["item (Intercept)", "item male"],
    "fixed_random": ["group (Intercept)", *[f"group i{j}" for j in range(1, 9)]],
    "random_random": [
        "item (Intercept)",
        "group (Intercept)",
        "group wordy",
        "item.group (Intercept)",
    ],
}
KINDS = [{"items": i, "groups": g} for i in ("fixed", "random") for g in ("fixed", "random")]
quick = partial(dk.mixed_model, engine="laplace")


def at_lme4s_sds(case):
    """lme4 has no priors and takes each SD at its peak, so compare the effects at equal SDs."""
    model = CASES[case](engine="laplace").fit.model
    held = np.array([LME4[case]["sd"][name] for name in SDS[case]])
    return mixed_result(MixedFit(model, laplace.approximate(model, held)), "bh", 0.05)


def centred(by_group):
    return by_group - np.mean(by_group, axis=-1, keepdims=True)


def with_answers(data, people, items, value):
    answers = data.answers.copy()
    answers[people, items] = value
    return replace(data, answers=answers)


def test_fixed_dif_with_missing_answers_is_lme4s():
    result, peer = CASES["fixed_fixed"](engine="laplace"), LME4["fixed_fixed"]
    ours = pd.concat([result.intercepts, result.groups[1:], result.intervals[3:]])
    assert ours["mean"].tolist() == approx(list(peer["fixed"].values()), abs=0.015)  # our priors
    assert ours["sd"].tolist() == approx(list(peer["se"].values()), rel=0.015)
    assert result.fit.approximation.likelihood.value == approx(peer["loglik"], abs=0.02)
    assert result.groups["latent_sd"].tolist() == approx([*peer["sd"].values()] * 2, rel=0.01)


def test_random_items_with_a_property_are_lme4s():
    result, peer = at_lme4s_sds("random_fixed"), LME4["random_fixed"]
    ours = pd.concat([result.groups[1:], result.property_effects])
    for column, theirs in {"mean": peer["fixed"], "sd": peer["se"]}.items():
        assert ours[column].tolist() == approx([theirs["male"], theirs["do:male"]], abs=0.01)
    dif = peer["fixed"]["do:male"] * (np.array(DO["do"]) - 0.5) + peer["random"]["item"]["male"]
    assert result.intervals["mean"].tolist() == approx(dif, abs=0.01)


# With seven answers a person, lme4's own Laplace step for the trait shrinks effects by some 5%.
def test_random_groups_are_lme4s():
    result, peer = at_lme4s_sds("fixed_random"), LME4["fixed_random"]
    means, *dif = peer["random"]["group"].values()
    assert result.summary.mean == approx(centred(dif), abs=0.06)
    assert result.groups["mean"].tolist() == approx(centred(means), abs=0.06)
    assert result.intercepts["mean"].tolist() == approx(list(peer["fixed"].values()), abs=0.06)


def test_random_items_and_groups_are_lme4s():
    result, peer = at_lme4s_sds("random_random"), LME4["random_random"]["random"]
    slopes, own = peer["group"]["wordy"], np.reshape(peer["item:group"]["(Intercept)"], (8, 12))
    assert result.property_effects["mean"].tolist() == approx(centred(slopes), abs=0.06)
    dif = own + np.outer(np.array(wordy(8)) - 0.5, slopes)
    assert result.summary.mean == approx(centred(dif), abs=0.06)


@pytest.mark.parametrize("case", SDS)
def test_lme4s_sds_are_within_a_posterior_sd_of_ours(case):
    spread = CASES[case](engine="laplace").spread
    peer = np.array([LME4[case]["sd"][name] for name in SDS[case]])
    at_zero = peer < 0.001  # a peak on the boundary, where a posterior mean cannot be
    assert ((spread["mean"] - peer).abs() < spread["sd"])[~at_zero].all()
    assert (spread["low"][at_zero] < 0.01).all()


def stans_surplus(fit):
    """Stan's log density, over sum scores, less the engine's, over patterns: a constant.

    The Jacobian needs no algebra here: given the SDs, the map from the raw parameters is
    triangular, and each diagonal entry is proportional to an effect's conditional SD.
    """
    model, given, surplus = fit.model, stan_data(fit.model, fit.approximation), []
    information = np.append(given["effect_information"], given["cell_information"])
    for draw in range(0, 300, 50):
        effects = fit.effect_draws[0, draw]
        spreads = fit.draws.values["spread"][0, draw] if model.spreads else np.empty(0)
        sds = model.prior_sds(spreads)
        density = laplace.likelihood_at(model, effects).value + norm.logpdf(effects, 0, sds).sum()
        density += norm.logpdf(spreads, 0, given["spread_prior"]).sum()
        jacobian = np.log(spreads).sum() - np.log(sds**-2 + information).sum() / 2
        surplus.append(fit.draws.statistics["lp"][0, draw] - density - jacobian)
    return surplus


@pytest.mark.stan
@pytest.mark.parametrize("case", CASES)
def test_nuts_agrees_with_the_approximation(case):
    rough = CASES[case](engine="laplace")
    # Short runs, judged here by their agreement and not by the sampler's checks.
    draws = 800 if case == "fixed_random" else 300  # it has an SD for each item, and each is noisy
    fit = CASES[case](draws=draws, warmup=150, retries=0, progress=False).fit
    assert fit.draws.diagnostics.r_hat < 1.06
    assert np.ptp(stans_surplus(fit)) < 0.01
    passed = replace(fit.draws, diagnostics=replace(fit.draws.diagnostics, problems=()))
    exact = mixed_result(replace(fit, draws=passed), "bh", 0.05)
    # In posterior SDs. An extreme intercept's posterior is skewed, so its mode is not its mean.
    for name, gap in {"intervals": 0.35, "spread": 0.35, "groups": 0.35, "intercepts": 0.5}.items():
        ours, theirs = (getattr(r, name).query("sd > 0") for r in (exact, rough))
        assert ((ours["mean"] - theirs["mean"]).abs() < gap * ours["sd"]).all(), name
    # The approximation holds the SDs at one value and takes the mode of the latent SD. Both make
    # it a little narrow, most with 50 people a group, as docs/mixed-models.md says.
    assert 0.95 < (exact.intervals["sd"] / rough.intervals["sd"]).median() < 1.15
    assert (exact.groups["latent_sd"] / rough.groups["latent_sd"]).between(1, 1.07).all()
    drawn = exact.posterior["posterior"]["dif"].mean(["chain", "draw"]).to_numpy()
    assert drawn == approx(np.nan_to_num(exact.summary.mean))


@pytest.mark.stan
def test_a_run_that_fails_its_checks_gives_no_numbers():
    result = CASES["random_fixed"](draws=20, warmup=20, retries=0, progress=False)
    assert result.untested == list(AGGRESSION.items)
    assert "the sampler failed its checks" in repr(result)
    assert result.spread.isna().all(axis=None) and result.property_effects.isna().all(axis=None)
    with pytest.raises(ValueError, match="nothing to draw"):
        result.plot_map()


def test_a_search_that_does_not_converge_gives_no_numbers(monkeypatch):
    monkeypatch.setattr(laplace, "MOST_ROUNDS", 1)
    result = quick(AGGRESSION)
    assert set(result.table["note"]) == set(result.diagnostics.problems)
    assert result.table["flagged"].isna().all() and result.groups.isna().all(axis=None)


def test_a_large_sample_recovers_the_truth():
    design = many_countries(20, 1000, 10, dif_sd=0.3, wordy_sd=0.5)
    design = replace(design, sds=np.linspace(0.7, 1.4, 20))
    result = quick(design.sample(seed=1), groups="random", properties={"wordy": wordy(10)})
    truth = {"DIF": 0.3, "property effect": 0.5, "group means": 0.5}
    for source, sd in truth.items():
        (row,) = result.spread.query(f"source == '{source}'").itertuples()
        assert row.low < sd < row.high, source
    assert result.groups["latent_sd"].tolist() == approx(design.sds, abs=0.12)
    # A country's average DIF cannot be told from its mean.
    apparent = design.means - design.truth(seed=1).difficulty.mean(axis=(1, 2))
    assert result.groups["mean"].tolist() == approx(centred(apparent), abs=0.15)


@pytest.mark.parametrize("kinds", KINDS, ids=str)
def test_simulate_finds_the_dif_and_little_else(kinds):
    size = (8, 100) if kinds["groups"] == "random" else (2, 500)
    design = replace(many_countries(*size, 10, dif_sd=0), anchors=("item09", "item10"))
    methods = {"Mixed": partial(quick, **kinds)}
    assert dk.simulate(design, methods, 12, seed=1).rate("Mixed", "type_1_error").low < 0.05
    design = design.with_dif(
        design.item_names[3:7], difficulty=[1.5, -1.5] * 2, groups=design.groups[1::2]
    )
    study = dk.simulate(design, methods, 6, seed=1)
    assert study.rate("Mixed", "power").estimate >= 0.9
    assert study.rate("Mixed", "type_1_error").low < 0.05


@settings(max_examples=10)
@given(st.integers(0, 10_000), st.sampled_from(KINDS), st.floats(0, 0.4))
def test_order_and_scoring_change_nothing_but_order_and_sign(seed, kinds, missing):
    rng = np.random.default_rng(seed)
    data = many_countries(5, 40, 7, dif_sd=0.5).sample(seed)
    answers = np.where(rng.random((200, 7)) < missing, -1, data.answers)
    data, rows = replace(data, answers=answers), rng.permutation(200)
    turned = np.where(answers < 0, -1, 1 - answers)[rows, ::-1]
    other = replace(data, answers=turned, membership=data.membership[rows], items=data.items[::-1])
    first, second = (quick(d, ["item03", "item04"], **kinds).intervals for d in (data, other))
    second = second.loc[first.index]
    assert first["mean"].notna().any()
    assert first["mean"].tolist() == approx((-second["mean"]).tolist(), abs=1e-3, nan_ok=True)
    assert first["sd"].tolist() == approx(second["sd"].tolist(), abs=1e-3, nan_ok=True)


def test_a_property_counts_the_same_in_any_form_or_unit():
    marks = np.array(wordy(8))
    named = pd.DataFrame({"x": np.where(marks, "wordy", "plain")}, COUNTRIES.items)[::-1]
    plain, words, scaled = (
        quick(COUNTRIES, groups="random", properties=properties)
        for properties in ({"x": marks}, named, {"x": 7 + 1000 * marks})
    )
    effects = plain.property_effects["mean"]["x"].tolist()
    assert words.property_effects["mean"]["x: wordy"].tolist() == approx(effects)
    assert (1000 * scaled.property_effects["mean"]).tolist() == approx(effects)
    assert (scaled.spread["mean"] / plain.spread["mean"]).tolist() == approx([1, 1, 1, 0.001, 1])


def test_a_tight_prior_shrinks_the_dif():
    assert quick(AGGRESSION, dif_prior=0.05).spread["high"]["DIF", "male"] < 0.25


def test_what_the_answers_cannot_decide_is_not_tested():
    third = COUNTRIES.membership == 2
    data = with_answers(with_answers(COUNTRIES, third, 0, -1), third, 1, 1)
    data = with_answers(with_answers(data, slice(None), 2, 0), ~third, 3, -1)
    fixed, random = quick(data, ["item08"], items="fixed"), quick(data, groups="random")
    for result in (fixed, random):
        assert result.untested == ["item03", "item04"]
        assert result.table["note"].tolist()[:4:2] == [
            "nobody in country03 answered it",
            "everyone gave the same answer",
        ]
        assert np.isnan(result.intervals["mean"]["item01", "country03"])
    assert np.isnan(fixed.intervals["mean"]["item02", "country03"])
    assert 0 < random.intervals["mean"]["item02", "country03"] < 3


def test_random_groups_may_be_tiny():
    design = replace(many_countries(12, dif_sd=0), sizes=[1, 2, 3, 5] + [20] * 8)
    result = quick(design.sample(seed=1), groups="random")
    assert result.diagnostics.passed and result.flagged == result.untested == []


def test_unequal_slopes_get_a_warning():
    assert "gives all items one slope" in repr(quick(dk.designs.harpole().sample(seed=1)))
    assert "Warning" not in repr(quick(AGGRESSION))


def test_charts_show_the_tables():
    result = quick(COUNTRIES, items="fixed", groups="random")
    item, group = result.intervals["mean"].abs().idxmax()
    assert f"Largest: {item} in {group}" in result.plot_map().to_dict()["description"]
    widest = result.spread["mean"]["DIF"].idxmax()
    assert f"Largest SD: {widest}" in result.plot_spread().to_dict()["description"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"items": ["S1DoCurse"]}, "Choose from fixed, random"),
        ({"groups": "random"}, "at least 5, and there are 2"),
        ({"anchors": AGGRESSION.items[:21]}, "at least 5 that are not anchors"),
        ({"anchors": ["nonesuch"]}, "'nonesuch' is not an item"),
        ({"dif_prior": 0}, "dif_prior=0"),
        ({"items": "fixed", "properties": DO}, "nothing for a property to explain"),
        ({"properties": {"x": [1] * 24}}, "'x' is the same for all"),
        ({"properties": {"x": [0, 1]}}, "2 values for 24 items"),
        ({"properties": {"x": {"S1WantCurse": 1}}}, "no value for item 'S1DoCurse'"),
        ({"properties": {"x": [np.inf, *range(23)]}}, "no value for item 'S1WantCurse'"),
        ({"properties": DO | {"want": np.logical_not(DO["do"])}}, "'want' is constant or follows"),
        ({"properties": {"name": AGGRESSION.items}}, "23 columns"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(ValueError, match=words):
        quick(AGGRESSION, **options)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (dk.datasets.verbal_aggression(3), "'S1WantCurse' has more categories"),
        (replace(AGGRESSION, weights=np.ones(316)), "sampling weights"),
        (AGGRESSION.select(groups="male"), "compares groups"),
        (many_countries(2, 20).sample(1), "at least 50 people"),
        (replace(many_countries(2), sizes=(90, 4)).sample(1), "'country02' has 4 people"),
        (many_countries(70, 2, 30).sample(1), "30 items in 70 groups"),
    ],
    ids=range(6),
)
def test_unsuitable_data_are_refused(data, words):
    with pytest.raises(ValueError, match=words):
        quick(data)
