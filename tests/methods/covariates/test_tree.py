"""Rasch trees: against psychotree and plain enumeration, and on data whose truth is known."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import logit, logsumexp

import difkit as dk
from difkit.methods.tree import cuts
from difkit.methods.tree.bridge import log_p_any_cut, log_p_chi_square, log_p_these_cuts
from difkit.methods.tree.conditional import RaschFit, given_total
from difkit.results.reasons import Reason
from difkit.simulation import Counts

PEERS = Path(__file__).parents[2] / "peers/covariates"
NODES = pd.read_csv(PEERS / "nodes.csv", index_col=["case", "node"])
TESTS = pd.read_csv(PEERS / "tests.csv", index_col=["case", "node", "covariate"])
many_covariates = dk.designs.many_covariates


def peer_data(complete=True):
    table = pd.read_csv(PEERS / "answers.csv")
    table["grade"] = pd.Categorical(table["grade"], ordered=True)
    return dk.read(table.dropna() if complete else table, covariates=["income", "region", "grade"])


def numbers(text):
    return np.array(text.split(), dtype=float)


@pytest.mark.parametrize("case", ["spisa", "simulated", "cuts"])
def test_agrees_with_psychotree(case):
    if case == "spisa":
        tree = dk.rasch_tree(dk.datasets.spisa(), min_size=30)
    else:  # psychotree ran with raw p below .01, on three covariates
        tree = dk.rasch_tree(
            peer_data(), alpha=0.03, ordered="cuts" if case == "cuts" else "levels"
        )
    nodes = NODES.loc[case]
    assert [len(node.people) for node in tree.nodes] == nodes["n"].tolist()
    assert [node.fit.loglik for node in tree.nodes] == approx(nodes["loglik"], abs=1e-4)
    for node, difficulties in nodes["difficulties"].items():
        assert tree.difficulties[node].to_numpy() == approx(numbers(difficulties), abs=1e-4)

    for (node, name), theirs in TESTS.loc[case].dropna().iterrows():
        ours = tree.tests.loc[node, name]
        if name == "age":  # psychotree also cuts between people of the same age
            assert ours["statistic"] <= theirs["statistic"] + 1e-3
            continue
        assert ours["statistic"] == approx(theirs["statistic"], rel=1e-4)
        if name == "income":  # its p is Hansen's approximation
            assert np.log(ours["p"]) == approx(np.log(theirs["p"]), rel=0.05, abs=0.06)
        elif (case, name) == ("cuts", "grade"):  # its p is simulated
            assert ours["p"] == approx(theirs["p"], abs=4 * np.sqrt(theirs["p"] / 20_000))
        else:
            assert ours["p"] == approx(theirs["p"], rel=1e-3, abs=0)


def test_booklets_agree_with_psychotools():
    fit, theirs = RaschFit.of(peer_data(complete=False).answers), NODES.loc["gaps"].loc[1]
    assert fit.loglik == approx(theirs["loglik"], abs=1e-4)
    assert fit.difficulty == approx(numbers(theirs["difficulties"]), abs=1e-4)
    assert fit.contributions.sum(axis=0) == approx(0, abs=1e-3)


@pytest.mark.parametrize("spread", [0, 1, 10])
def test_chances_given_the_total_match_enumeration(spread):
    b = spread * np.random.default_rng(spread).normal(size=8)
    patterns = np.array(list(product([0, 1], repeat=8)))
    log_gamma, chances = given_total(b[None])
    for total in range(9):
        these = patterns[patterns.sum(axis=1) == total]
        assert log_gamma[total, 0] == approx(logsumexp(-these @ b))
        assert chances[total, 0] == approx(np.exp(-these @ b - log_gamma[total]) @ these, abs=1e-12)


def test_chances_stay_exact_in_a_long_test():
    chances = given_total(np.random.default_rng(1).normal(0, 3, (1, 200)))[1]
    assert chances[:, 0].sum(axis=1) == approx(np.arange(201), abs=1e-8)


def test_p_values_of_maxima_match_simulated_bridges():
    rng, shares = np.random.default_rng(1), np.array([0.1, 0.3, 0.35, 0.8])
    bridge = rng.normal(size=(100_000, 3))
    largest = np.vecdot(bridge, bridge)
    for keep in np.exp(-np.diff(logit(shares)) / 2):
        bridge = keep * bridge + np.sqrt(1 - keep**2) * rng.normal(size=bridge.shape)
        largest = np.maximum(largest, np.vecdot(bridge, bridge))
    for statistic in (3, 10):
        p = np.exp(log_p_these_cuts(statistic, 3, shares))
        assert p == approx((largest > statistic).mean(), abs=0.004)
        assert p < np.exp(log_p_any_cut(statistic, 3, 0.1))


@pytest.mark.parametrize("df", [1, 19, 199])
def test_p_falls_smoothly_into_the_far_tail(df):
    statistics = np.r_[0, np.geomspace(df, 30 * df + 3000, 60)]
    log_p = np.array([log_p_any_cut(x, df, 0.1) for x in statistics])
    one_cut = np.array([log_p_chi_square(x, df) for x in statistics])
    assert log_p[0] == 0 and (np.diff(log_p) <= 0).all() and np.isfinite(log_p).all()
    assert (np.diff(log_p - one_cut) >= 0).all()


def test_finds_an_interaction_and_its_items():
    data = many_covariates(2000, "group == 'focal' and age > 40", 1.5).sample(seed=2)
    tree = dk.rasch_tree(data)
    assert set(tree.splits["covariate"]) == {"group", "age"}
    affected = (data.membership == 1) & (data.covariates["age"] > 40)
    assert (affected == (tree.membership == tree.membership[affected].iloc[0])).all()
    assert set(tree.flagged) >= {"item01", "item02", "item03", "item04"}
    assert (tree.contrasts["effect"].xs("item01").abs() > 0.1).all()
    last = tree.split_data(tree.splits.index[-1])
    assert len(last.answers) == tree.splits["n"].iloc[-1]
    assert "item01" in dk.mantel_haenszel(last).flagged


def test_order_of_rows_items_and_groups_does_not_matter():
    data = many_covariates(500, dif_size=1.5).sample(seed=3)
    table = data.to_frame().sample(frac=1, random_state=1)
    table = table[[*table.columns[:5], *table.columns[:4:-1]]]
    other = dk.read(table, "group", "focal", covariates=["hours", "school", "language", "age"])
    first, second = dk.rasch_tree(data), dk.rasch_tree(other)
    assert len(first.splits) and first.leaves.equals(second.leaves)
    assert first.membership.tolist() == second.membership.sort_index().tolist()
    assert first.tests["p"].sort_index().to_numpy() == approx(
        second.tests["p"].sort_index(), nan_ok=True
    )


def test_screening_the_cuts_finds_the_same_one(monkeypatch):
    data = many_covariates(400, "hours > 9", 1.5).sample(seed=1)
    every_cut = dk.rasch_tree(data).leaves
    monkeypatch.setattr(cuts, "MOST_WORK", 0)
    assert len(every_cut) > 1 and dk.rasch_tree(data).leaves.equals(every_cut)


def test_false_alarms_and_power_in_a_simulation():
    def splits(data):
        return Counts(split=(len(dk.rasch_tree(data).splits) > 0, 1))

    clean = dk.simulate(many_covariates(400, dif_size=0), {"Tree": splits}, 60, seed=1)
    assert clean.rate("Tree", "split").estimate <= 0.1
    study = dk.simulate(many_covariates(dif_size=1.2), {"Tree": dk.rasch_tree}, 8, seed=1)
    assert study.rate("Tree", "power").estimate > 0.9
    assert study.rate("Tree", "type_1_error").estimate < 0.1 and study.failures.empty


def test_booklets_that_go_with_a_covariate_are_not_dif():
    design, notes = replace(many_covariates(dif_size=0), sizes=(900, 100)), []
    for seed in range(6):
        data = design.sample(seed)
        data.answers[:800, 10:] = -1  # the small group gives half of the answers to these items
        notes += dk.rasch_tree(data, "group").leaves["note"].tolist()
    assert len(notes) == 6 and notes.count(Reason.UNCONFIRMED.value) >= 3


def test_an_item_without_a_finite_difficulty_leaves_the_others_standing():
    data = many_covariates(400, dif_size=0).sample(seed=1)
    data.answers[:, 0] = 1
    tree, without = dk.rasch_tree(data), dk.rasch_tree(data.select(items=data.items[1:]))
    assert tree.untested == ["item01"] and np.isnan(tree.difficulties.loc["item01", 1])
    assert tree.tests.to_numpy() == approx(without.tests.to_numpy(), rel=1e-3)
    data.answers[data.membership == 0, 0] = data.answers[data.membership == 1, 5]
    tree = dk.rasch_tree(data, "group")
    assert "item01" in tree.flagged and tree.difficulties.loc["item01"].isna().sum() == 1


def test_instability_that_cannot_be_cut_does_not_read_as_clean():
    design = replace(many_covariates(by="group == 'focal'", dif_size=3), sizes=(400, 60))
    tree = dk.rasch_tree(design.sample(seed=1), "group", min_size=100)
    assert "group is significant, but no cut" in tree.leaves.loc[1, "note"]
    assert tree.table["flagged"].isna().all()


def test_names_stay_text_and_a_lone_leaf_can_be_shown():
    data = many_covariates(400, "language == 'second'", 2).sample(seed=1)
    data = replace(data, covariates=data.covariates.rename(columns={"language": "<b>it's.x"}))
    tree, stump = dk.rasch_tree(data), dk.rasch_tree(data, "hours", anchors=["item20"])
    assert "&lt;b&gt;it" in tree._repr_html_() and "<b>it's.x" in tree.plot().description
    assert stump.anchors == ("item20",) and stump.contrasts.empty and not stump.flagged
    for chart in (stump.plot(), tree.plot_items()):
        assert chart.to_dict()


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        ({}, {"min_size": 200}, "need 400 people, but there are only 300"),
        ({}, {"min_size": 2.5}, "whole number from 10"),
        ({}, {"max_depth": 0}, "max_depth=0"),
        ({}, {"ordered": "yes"}, "Choose from levels, cuts"),
        ({}, {"covariates": "height"}, "no covariate 'height'"),
        ({}, {"covariates": []}, "something to compare people by"),
        ({"covariates": pd.DataFrame({"year": [1] * 300})}, {}, "'year' is the same for everyone"),
        ({"covariates": pd.DataFrame({"id": map(str, range(300))})}, {}, "'id' has 300 levels"),
        ({"weights": np.ones(300)}, {}, "weights or clusters"),
        ({"codes": ((0, 1, 2),) * 20}, {}, "'item01' has more categories"),
    ],
)
def test_bad_input_gets_a_clear_message(change, arguments, message):
    with pytest.raises(ValueError, match=message):
        dk.rasch_tree(replace(many_covariates(300).sample(seed=1), **change), **arguments)


@pytest.mark.parametrize(("slope_ratio", "warned"), [(1, False), (3, True)])
def test_a_tree_that_splits_says_if_slopes_are_unequal(slope_ratio, warned):
    design = dk.designs.many_covariates(dif_size=1.5, impact=1.5, slope_ratio=slope_ratio)
    tree = dk.rasch_tree(design.sample(seed=1))
    assert len(tree.splits) and ("gives all items one slope" in repr(tree)) == warned
