"""S-X2, M2, Q3 and information: against R mirt, against plain enumeration, and on awkward data."""

import itertools
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import difkit as dk
from benchmarks.fit_errors import sample
from difkit.irt.moments import Moments
from difkit.irt.total_scores import score_tables

FOLDER = Path(__file__).parents[1] / "peers" / "irt"
MIRT = json.loads((FOLDER / "mirt_checks.json").read_text())
ENUMERATED = json.loads((FOLDER / "m2_by_enumeration.json").read_text())
CASES = {
    "binary": ("binary", "2pl"),
    "rasch": ("binary", "rasch"),
    "guessing": ("guessing", "3pl"),
    "graded": ("graded", "graded"),
    "gpcm": ("graded", "gpcm"),
    "pcm": ("graded", "pcm"),
    "mixed": ("mixed", "2pl"),
    "missing": ("missing", "2pl"),
}


@cache
def one_group(case):
    name, model = CASES[case]
    return dk.fit_irt(dk.read(FOLDER / f"{name}.csv", ignore="group"), model)


def two_groups(name, reference="a"):
    return dk.read(FOLDER / f"{name}.csv", group="group", reference=reference)


def simulated(seed=1, **settings):
    return dk.fit_irt(sample(np.random.default_rng(seed), **settings), "2pl")


@pytest.mark.parametrize("case", [case for case in CASES if case != "missing"])
def test_s_x2_agrees_with_mirt(case):
    table, peer = one_group(case).item_fit(), MIRT[case]
    assert table["s_x2"].tolist() == pytest.approx(peer["s_x2"], rel=0.005)
    # mirt charges an item of the Rasch family for one parameter more than it has.
    assert (table["df"] - (case in ("rasch", "pcm"))).tolist() == peer["df"]


@pytest.mark.parametrize("case", ["binary", "rasch", "graded", "pcm", "mixed"])
def test_m2_and_its_indices_agree_with_mirt(case):
    found, peer = one_group(case).model_fit(), MIRT[case]["overall"]
    assert found[list(peer)].to_dict() == pytest.approx(peer, rel=0.005, abs=1e-4)


@pytest.mark.parametrize("case", ["guessing", "gpcm"])
def test_m2_equals_its_definition_where_mirts_shortcut_does_not(case):
    """The peer is worked out in R from mirt's own curves, over every pattern of answers."""
    found, peer = one_group(case).model_fit(), MIRT[case]["overall"]
    assert found["df"] == peer["df"] and found["srmsr"] == pytest.approx(peer["srmsr"], rel=0.005)
    assert found["m2"] == pytest.approx(ENUMERATED[case]["enumerated"], rel=0.005)


@pytest.mark.parametrize("case", CASES)
def test_q3_and_information_agree_with_mirt(case):
    fit, peer = one_group(case), MIRT[case]
    assert fit.local_dependence()["q3"].tolist() == pytest.approx(peer["q3"], abs=1e-4)
    information = fit.information(theta=range(-3, 4))["information"]
    assert information.tolist() == pytest.approx(peer["information"], rel=0.001)


def test_separate_groups_agree_with_mirt_and_add_up():
    fit, peer = dk.fit_irt(two_groups("binary"), "2pl", []), MIRT["separate"]
    by_group = fit.item_fit(by_group=True)["s_x2"].unstack().T.to_numpy()
    assert by_group == pytest.approx(np.array(peer["s_x2"]), rel=0.005)
    assert fit.item_fit()["s_x2"].to_numpy() == pytest.approx(by_group.sum(axis=0))
    table = fit.model_fit(by_group=True)
    assert table["m2"].sum() == pytest.approx(fit.model_fit()["m2"])
    assert table["m2"].sum() == pytest.approx(peer["overall"]["m2"], rel=0.005)
    assert table["srmsr"].tolist() == pytest.approx(peer["overall"]["srmsr"], rel=0.005)


@pytest.mark.parametrize(("name", "model"), [("binary", "2pl"), ("graded", "graded")])
def test_anchored_groups_and_effect_sizes_agree_with_mirt(name, model):
    data, peer = two_groups(name), MIRT[f"anchored_{name}"]
    result = dk.wald(data, data.items[-3:], model)
    found = result.fit.model_fit()
    assert found["m2"] == pytest.approx(peer["overall"]["m2"], rel=0.005)
    assert found["df"] == peer["overall"]["df"]
    assert found["rmsea"] == pytest.approx(peer["overall"]["rmsea"] * np.sqrt(2), rel=0.005)
    assert result.effects["essd"].tolist() == pytest.approx(peer["essd"], rel=0.005, abs=5e-4)
    assert result.effects["ncdif"].tolist() == pytest.approx(peer["ncdif"], rel=0.005, abs=2e-5)


@pytest.mark.parametrize("case", ["guessing", "gpcm", "mixed"])
def test_the_moments_derivatives_equal_finite_differences(case):
    group = one_group(case).fitted_groups()["all"]
    group = replace(group, parameters=group.parameters + 0.1)  # so that the mean is not zero
    moments = Moments(group)

    def expected(step):
        moved = Moments(replace(group, parameters=group.parameters + step))
        moved.means = moments.means
        return moved.expected * moments.weight

    steps = 1e-5 * np.eye(len(group.parameters))
    numerical = np.array([expected(step) - expected(-step) for step in steps]).T / 2e-5
    assert moments.covariance_and_derivatives()[1] == pytest.approx(numerical, abs=1e-5)


def small_group_with_gaps():
    """Two ordered and two binary items, with all possible answers and their probabilities."""
    frame = pd.read_csv(FOLDER / "mixed.csv").iloc[:, :4]
    rng = np.random.default_rng(1)
    frame = frame.mask(rng.random(frame.shape) < 0.2).assign(w=rng.uniform(1, 3, len(frame)))
    group = dk.fit_irt(dk.read(frame, weights="w"), "2pl").fitted_groups()["all"]
    answers = np.array(list(itertools.product(*map(range, group.layout.n_categories))))
    return group, answers, group.p[np.arange(4), answers].prod(axis=1) @ group.density


def test_the_moments_covariance_with_gaps_and_weights_equals_enumeration():
    group, answers, chance = small_group_with_gaps()
    moments, wanted = Moments(group), 0
    centred = answers - moments.means
    products = centred[:, moments.left] * centred[:, moments.right]
    terms = np.c_[answers[:, moments.item] == moments.answer, products]
    for seen, weight in zip(group.seen, group.weights, strict=True):
        has = seen[moments.needs[0]] & seen[moments.needs[1]]
        wanted += weight**2 * np.cov((terms * has).T, aweights=chance, ddof=0)
    assert moments.covariance_and_derivatives()[0] == pytest.approx(wanted, abs=1e-8)
    by_person = moments.residuals_of(np.arange(len(group.answers)))
    assert by_person.sum(axis=1) == pytest.approx(moments.residuals())


def test_expected_counts_with_gaps_equal_enumeration():
    group, answers, chance = small_group_with_gaps()
    group, wanted = replace(group, weights=np.ones(len(group.weights))), 0
    for own, seen in zip(group.answers, group.seen, strict=True):
        total = own[seen].sum()
        if seen[0] and seen.sum() > 1 and 0 < total < answers[-1, seen].sum():
            same = answers[:, seen].sum(axis=1) == total
            wanted += np.bincount(answers[:, 0], chance * same) / chance[same].sum()
    assert score_tables(group).expected[0].sum(axis=0) == pytest.approx(wanted)


@pytest.mark.parametrize("seed", range(2))
def test_nothing_depends_on_the_order_of_people_or_items_or_on_the_reference(seed):
    frame = pd.read_csv(FOLDER / "missing.csv")
    shuffled = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    one = dk.fit_irt(dk.read(frame, "group", "a"), "2pl")
    other = dk.fit_irt(dk.read(shuffled, "group", "b"), "2pl")
    assert other.model_fit().tolist() == pytest.approx(one.model_fit().tolist(), rel=1e-3)
    assert other.item_fit()["s_x2"].sort_index().tolist() == pytest.approx(
        one.item_fit()["s_x2"].tolist(), rel=1e-3
    )
    q3 = [np.sort(fit.local_dependence()["q3"]) for fit in (one, other)]
    assert q3[0] == pytest.approx(q3[1], abs=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"missing": 0.15},
        {"weighted": True},
        {"schools": 50},
        {"n_items": 48, "booklets": True, "n": 2000},
    ],
    ids=str,
)
def test_a_true_model_gives_chi_squares_near_their_df(settings):
    fits = [simulated(seed, **settings) for seed in range(2 if "n" in settings else 6)]
    items = pd.concat([fit.item_fit() for fit in fits]).sum(numeric_only=True)
    whole = sum(fit.model_fit() for fit in fits)
    for statistic, df in [(items["s_x2"], items["df"]), (whole["m2"], whole["df"])]:
        assert abs(statistic - df) < 3 * np.sqrt(2 * df)
    assert not any(fit.local_dependence()["flagged"].any() for fit in fits)


def test_faults_are_found_and_charted():
    bent = simulated(fault="curve", n=4000)
    assert bent.item_fit()["p"].idxmin() == "q0" and bent.item_fit()["p_adjusted"].min() < 0.001
    curve = bent.item_fit_curves("q0")
    assert ((curve["observed"] - curve["expected"]).abs() / curve["se"]).max() > 3
    assert "Items: q0, " in bent.plot_item_fit().description

    paired = simulated(fault="pair", n=4000)
    assert paired.local_dependence().query("flagged").index.tolist() == [("q0", "q1")]
    assert paired.local_dependence(by_group=True)["flagged"].sum() == 2
    assert paired.model_fit()["p"] < 0.001
    for chart in (paired.plot_local_dependence(), paired.plot_model_fit()):
        assert "q0 and q1, +" in chart.to_dict()["description"]
    assert paired.plot_information().to_dict()["description"].endswith("for 0, 1.")


def test_an_item_that_a_group_never_saw_is_untested_there():
    frame = pd.read_csv(FOLDER / "binary.csv")
    frame["item01"] = frame["item01"].where(frame["group"] == "a")
    data = dk.read(frame, "group", "a")
    fit = dk.fit_irt(data, "2pl", data.items[-3:])
    row = fit.item_fit(by_group=True).loc["item01", "b"]
    assert np.isnan(row["p"]) and row["note"] == "nobody in b answered it"
    assert fit.item_fit()["p"].notna().all() and np.isfinite(fit.model_fit()).all()
    assert fit.local_dependence(by_group=True).loc["b", "item01", "item02"]["flagged"] is pd.NA
    assert fit.information(theta=[0])["n_items"].tolist() == [10, 9]


def test_three_items_leave_nothing_to_test():
    fit = dk.fit_irt(dk.read(FOLDER / "binary.csv", items=["item01", "item02", "item03"]), "2pl")
    assert fit.item_fit()["p"].isna().all() and fit.item_fit()["note"].str.contains("more").all()
    with pytest.raises(ValueError, match="Use more items"):
        fit.model_fit()
    assert "Use more items" in fit.model_fit(by_group=True).loc["all", "note"]


def test_a_multistage_test_and_a_very_long_one_are_refused_with_a_remedy():
    rng = np.random.default_rng(1)
    answers = 1.0 * (rng.random((800, 120)) < expit(1.5 * rng.normal(size=(800, 1))))
    with pytest.raises(ValueError, match="part of the test"):
        dk.fit_irt(dk.read(pd.DataFrame(answers).add_prefix("q")), "rasch").model_fit()
    able = answers[:, :6].sum(axis=1) > 3
    answers[able, 6:12] = answers[~able, 12:18] = np.nan
    fit = dk.fit_irt(dk.read(pd.DataFrame(answers[:, :18]).add_prefix("q")), "2pl")
    for check in (fit.item_fit, fit.model_fit):
        with pytest.raises(ValueError, match="adaptive test"):
            check()
    assert not fit.local_dependence()["flagged"].any()
