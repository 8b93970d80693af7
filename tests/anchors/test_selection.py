from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

import difkit as dk
from difkit.anchors import STRATEGIES
from difkit.anchors.differences import group_differences
from difkit.anchors.sparse import sparse_link
from difkit.fitting.model_choice import calibrate

PSYCHOTOOLS = pd.read_csv(Path(__file__).parents[1] / "peers/irt/psychotools.csv", index_col=0)
WITH_DIF = {"item01", "item02", "item03"}


def sample(sizes=(1500, 1000, 1000), steps=1, n_dif=3, seed=1):
    """Twelve items; the first few are harder for the last group."""
    difficulty = np.linspace(-0.8, 0.8, 12)[:, None] + np.linspace(-2, 2, steps + 2)[1:-1]
    difficulty = np.tile(difficulty, (len(sizes), 1, 1))
    difficulty[-1, :n_dif] += 0.7
    items = dk.Items(np.full((len(sizes), 12), 1.5), difficulty)
    means, sds = (0, 0.5, -0.6)[: len(sizes)], (1, 1.4, 0.8)[: len(sizes)]
    return dk.Design(sizes=sizes, means=means, sds=sds, items=items).sample(seed)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("steps", [1, 2])
def test_every_strategy_avoids_clear_dif(strategy, steps):
    data = sample(steps=steps, n_dif=2)
    gaps = np.random.default_rng(1).random(data.answers.shape) < 0.1
    anchors = dk.select_anchors(
        replace(data, answers=data.answers | -gaps.view(np.int8)), 4, strategy, "2pl"
    )
    assert len(anchors) == 4 and not {"item01", "item02"} & set(anchors)
    assert (anchors.table.loc[["item01", "item02"], "rank"] > 6).all()
    assert set(anchors.table.query("rank <= 4").index) == set(anchors)
    assert anchors.plot().to_dict()


@pytest.mark.parametrize(
    "options", [{"strategy": "purify"}, {"strategy": "p_threshold", "length": "forward"}]
)
def test_strategies_that_choose_their_own_length(options):
    anchors = dk.select_anchors(sample(), model="2pl", **options)
    assert len(anchors) >= 6 and not WITH_DIF & set(anchors)


def test_the_sparse_link_recovers_the_groups_despite_one_sided_dif():
    groups = group_differences(calibrate(sample((8000,) * 3, n_dif=5), "2pl"))
    links = np.array([sparse_link(group)[0] for group in groups])
    assert links == pytest.approx(np.array([[0.5, 0.4], [-0.6, -0.2]]), abs=0.06)


def test_tests_from_separate_fits_approximate_wald_1():
    data = sample((40_000, 40_000), n_dif=0)
    (group,) = group_differences(calibrate(data, "2pl"))
    z = group.z_given(np.arange(12) >= 8, group.covariance(sparse_link(group)[0]))
    exact = dk.wald(data, data.items[8:], "2pl").omnibus.statistic
    assert (z**2).sum(axis=1) == pytest.approx(exact, rel=0.1, abs=0.1, nan_ok=True)


@pytest.mark.parametrize(
    ("strategy", "peer", "error"),
    [
        ("mean_statistic", PSYCHOTOOLS.MT, 0.03),
        ("mean_p", 1 + PSYCHOTOOLS.MP, 0.015),
        ("statistic_threshold", PSYCHOTOOLS.MTT, 1),
        ("p_threshold", 23 + PSYCHOTOOLS.MPT, 1),
        ("significant_count", PSYCHOTOOLS.NST, 1),
    ],
)
def test_criteria_agree_with_psychotools(strategy, peer, error):
    # psychotools maximises the conditional likelihood, so counts at a threshold can differ by one.
    table = dk.select_anchors(dk.datasets.verbal_aggression(), 4, strategy, "rasch").table
    assert table["criterion"][peer.index].to_numpy() == pytest.approx(peer.to_numpy(), abs=error)


def test_the_all_others_rank_agrees_with_psychotools():
    anchors = dk.select_anchors(dk.datasets.verbal_aggression(), 4, "rank", "rasch")
    assert set(anchors) == set(PSYCHOTOOLS.AO.nsmallest(4).index)


def test_a_method_says_which_anchors_it_selected():
    result = dk.wald(sample())
    assert result.anchors == tuple(dk.select_anchors(sample()))
    assert "selected" in repr(result) and set(result.flagged) == WITH_DIF
    assert dk.wald(sample(), dk.select_anchors(sample())).flagged == result.flagged


def test_an_item_without_an_estimate_is_no_anchor():
    data = sample()
    data.answers[data.membership == 1, 5] = 1
    table = dk.select_anchors(data, model="2pl").table
    assert table.index[-1] == "item06" and np.isnan(table["criterion"].iloc[-1])


def test_every_group_gets_anchors_that_it_answered():
    data = sample(n_dif=0)
    data.answers[data.membership == 1, :6] = data.answers[data.membership == 2, 6:] = -1
    positions = data.positions(dk.select_anchors(data, 2, model="2pl"))
    assert (positions < 6).sum() >= 2 <= (positions >= 6).sum()


def test_weights_are_used_or_refused():
    data = replace(sample(), weights=np.tile([1.0, 3.0], 1750))
    assert not WITH_DIF & set(dk.select_anchors(data, model="2pl"))
    with pytest.raises(ValueError, match="weights or clusters"):
        dk.select_anchors(data, strategy="rank")


def test_the_check_names_the_bad_half_of_an_anchor_set():
    best = dk.select_anchors(sample(), model="2pl")
    check = dk.check_anchors(sample(), [*WITH_DIF, *best[:3]], "2pl")
    assert set(check.suspects) == WITH_DIF and check.table["p"].notna().all()
    assert len(check.effects) == 12 and check.plot().to_dict()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 12}, "from 1 to 11"),
        ({"strategy": "best"}, "is unknown"),
        ({"length": "forward"}, "'forward' with"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        dk.select_anchors(sample(), model="2pl", **options)


@pytest.mark.parametrize(
    "method",
    [
        dk.wald,
        dk.wald2,
        dk.lord,
        dk.likelihood_ratio,
        dk.lagrange,
        dk.mimic,
        dk.mantel_haenszel,
        dk.logistic,
        dk.sibtest,
        partial(dk.bayesian_mimic, engine="laplace"),
        partial(dk.mixed_model, engine="laplace"),
    ],
)
def test_selected_anchors_count_in_the_adjustment_and_named_ones_do_not(method):
    data = dk.designs.harpole(sizes=(400, 300, 300)).sample(seed=2)
    anchors = dk.select_anchors(data, n=8)
    for given, n_items in (anchors, 20), (list(anchors), 12):
        result = method(data, given, adjust="bonferroni")
        total = result.contrasts.xs("total", level="test")
        for table, n_tests in (result.table, n_items), (total, 2 * n_items):
            np.testing.assert_allclose(table["p_adjusted"], (n_tests * table["p"]).clip(upper=1))
        assert result.flagged == result.table.index[result.table["flagged"].fillna(False)].tolist()


def test_purified_anchors_do_not_undo_the_adjustment():
    design = dk.designs.harpole(dif_size=0)
    selected = uncounted = 0
    for seed in range(60):
        data = design.sample(seed)
        anchors = dk.select_anchors(data, strategy="purify", model="2pl")
        selected += bool(dk.wald(data, anchors, "2pl").flagged)
        uncounted += bool(dk.wald(data, list(anchors), "2pl").flagged)
    assert selected <= 6 < 20 <= uncounted  # of 60 data sets without DIF, where 5% is three


def test_the_default_anchors_count_too():
    data = dk.datasets.verbal_aggression()
    table = dk.wald(data).table
    expected = false_discovery_control(table["p"].fillna(1))
    np.testing.assert_allclose(table["p_adjusted"], np.where(table["p"].isna(), np.nan, expected))
