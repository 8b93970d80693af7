"""The recommended analysis, on data from a generator that is not the engine's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import difkit as dk
from benchmarks.outside_data import Scenario
from benchmarks.verdict import rates, read
from difkit.fitting import local_fit
from difkit.fitting.combined_tests import cauchy_combination
from difkit.irt import directions
from difkit.irt.solver.evaluation import evaluate
from difkit.irt.solver.expansion import Expansion

CLEAR = Scenario(n_items=12, sizes=(700, 600), n_dif=2, harder=0.9)


def drawn(scenario, seed=0):
    table, truth = scenario.draw(seed)
    return read(table), [f"q{j}" for j in np.flatnonzero(truth.has_dif)]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"items": "3pl", "sizes": (1500, 1500)},
        {"items": "graded"},
        {"items": "partial credit"},
        {"harder": 0, "slope_ratio": 0.3},
        {"sizes": (400, 300, 300, 350)},
        {"sampling": "weights"},
        {"sampling": "clusters"},
        {"given": "booklets", "n_items": 20, "sizes": (1500, 1500)},
        {"given": "common items", "n_items": 30},
        {"given": "chained", "n_items": 50, "sizes": (500,) * 4},
        {"given": "multistage", "n_items": 24, "sizes": (1500, 1500), "harder": 1.2},
    ],
    ids=str,
)
def test_clear_dif_is_found_and_every_shared_item_is_tested(changes):
    data, biased = drawn(replace(CLEAR, **changes))
    result = dk.detect(data, alpha=0.01)
    assert result.flagged == biased
    shared = np.count_nonzero(data.answered(), axis=0) > 1
    assert result.table["p"].notna().tolist() == shared.tolist()
    assert (result.table["note"][~shared].str.contains("nobody in")).all()
    assert result.table["size"].isna().tolist() == (~shared).tolist()


def test_the_gradient_in_each_direction_equals_a_difference():
    fit = dk.fit_irt(drawn(Scenario("graded", 4, (200, 200)))[0], "graded", ["q0", "q1"])
    sample, table = fit.calibration.sample, fit.estimate.table * 1.1
    expansion = Expansion.at(sample, table, 61)
    block = sample.layout.blocks[0]
    for direction, move in enumerate(expansion.directions.moves(block)):
        nudge = np.zeros(table.shape)
        nudge[1, block.positions[2]] = 1e-5 * move
        up, down = (evaluate(sample, table + sign * nudge, 61, None).value for sign in (1, -1))
        place = expansion.directions.first[block.items[2]] + direction
        assert expansion.gradient[1, place] == pytest.approx((up - down) / 2e-5, abs=0.002)


def test_without_bends_the_test_is_the_likelihood_ratio(monkeypatch):
    """The likelihood ratio is itself checked against R mirt."""
    for kind in (directions.BEND, directions.SHAPE):
        monkeypatch.setitem(local_fit.PRIOR_SD, kind, 1e-4)
    data, _ = drawn(Scenario(n_items=10, sizes=(3000, 3000), n_dif=2, harder=0.1))
    anchors = data.items[:5]
    ours, ratio = (method(data, anchors, "2pl") for method in (dk.detect, dk.likelihood_ratio))
    assert ours.omnibus.statistic == pytest.approx(
        ratio.omnibus.statistic, rel=0.1, abs=0.1, nan_ok=True
    )
    assert ours.omnibus.effect == pytest.approx(ratio.omnibus.effect, abs=0.002, nan_ok=True)


def test_the_cauchy_combination_of_equal_p_values_is_that_value():
    p = np.array([1e-200, 1e-8, 0.03, 0.5, 0.8])
    assert cauchy_combination(np.array([p, p]), np.array([0.7, 0.3])) == pytest.approx(
        p, rel=1e-9, abs=0
    )


def test_level_power_and_coverage():
    found = rates(Scenario(n_items=10, sizes=(400, 400), n_dif=1, harder=0.7), range(40))
    assert 0.02 < found["raw_p"] < 0.08
    assert found["power"] >= found["mh_power"] - 0.05
    assert 0.92 < found["item_cover"] < 0.98
    assert min(found["gap_cover"], found["test_cover"]) > 0.85


@pytest.mark.parametrize(
    ("items", "model"), [("3pl", "2pl"), ("partial credit", "graded"), ("slipping", "2pl")]
)
def test_a_wrong_model_does_not_pass_for_dif(items, model):
    data, _ = drawn(Scenario(items, 10, sizes=(15_000, 15_000)))
    assert dk.wald(data, data.items[:4], model).flagged
    assert not dk.detect(data, model=model).flagged


def test_forty_percent_one_way_dif_does_not_move_the_link():
    data, biased = drawn(Scenario(sizes=(2000, 2000), n_dif=8))
    result = dk.detect(data, alpha=0.01)
    assert result.flagged == biased
    assert result.final_model.groups["mean"].iloc[1] == pytest.approx(-0.8, abs=0.08)
    careless = result.sensitivity.loc["all other items as anchors"]
    assert careless["added"] and len(careless["dropped"]) < len(biased) / 2
    assert "Other analyses disagree" in repr(result)


@settings(max_examples=6)
@given(st.sampled_from(["2pl", "3pl", "graded"]), st.integers(0, 999))
def test_no_order_or_name_matters(items, seed):
    table, _ = Scenario(items, 8, sizes=(150,) * 3, n_dif=2).draw(seed)
    first = dk.detect(read(table))
    shuffled = table.sample(frac=1, random_state=seed).iloc[:, ::-1]
    names = {"g00": "z", "g01": "a", "g02": "m"}
    other = dk.detect(dk.read(shuffled.replace({"group": names}), "group", "m", items="q*"))
    table = other.table.loc[list(first.items)]
    assert table["p"].tolist() == pytest.approx(first.table["p"].tolist(), rel=0.02)
    assert set(other.flagged) == set(first.flagged)
    assert table["size"].tolist() == first.table["size"].tolist()

    def standardised(groups):
        return ((groups["mean"] - groups["mean"].mean()) / groups["sd"].mean()).tolist()

    assert standardised(other.final_model.groups.loc[list(names.values())]) == pytest.approx(
        standardised(first.final_model.groups), abs=0.01
    )


def test_clear_dif_survives_every_other_analysis():
    data, biased = drawn(CLEAR)
    assert set(dk.detect(data).sensitivity["dropped"].sum()).isdisjoint(biased)


def test_named_anchors_get_no_test_and_link_the_groups():
    data, biased = drawn(CLEAR)
    anchors = [item for item in data.items if item not in biased][:4]
    result = dk.detect(data, anchors)
    assert list(result.anchors) == list(result.linking_items) == anchors
    assert result.table.loc[anchors, ["p", "effect", "size"]].isna().all(axis=None)
    assert result.flagged == biased
    assert result.sensitivity.loc["anchors selected from the data", "dropped"] == []


@pytest.mark.parametrize("model", ["rasch", "1pl", "pcm"])
def test_equal_slopes_leave_only_the_intercepts_to_test(model):
    data, biased = drawn(replace(CLEAR, items="partial credit" if model == "pcm" else "2pl"))
    result = dk.detect(data, model=model)
    assert set(result.table["df"]) == {4 if model == "pcm" else 1}
    assert set(biased) <= set(result.flagged)
    assert result.test_effects.notna().all(axis=None)


def test_trivial_dif_in_a_huge_sample_reads_as_trivial():
    data, biased = drawn(Scenario(n_items=8, sizes=(100_000, 100_000), n_dif=2, harder=0.07))
    result = dk.detect(data)
    assert set(biased) <= set(result.flagged)
    assert set(result.table["size"]) == {"negligible"}
    assert result.describe_sizes() == "All of these effects are negligible in size."


def test_without_flags_it_says_what_could_have_been_missed():
    small, large = (dk.detect(drawn(Scenario(sizes=(n, n)))[0]) for n in (100, 1600))
    assert not small.flagged
    assert f"about {small.detectable:.2g} points" in repr(small)
    assert small.detectable / large.detectable == pytest.approx(4, rel=0.2)


def test_an_item_that_alone_links_the_groups_is_not_called_clean():
    table, _ = Scenario(n_items=11).draw(0)
    table.iloc[:500, :5] = table.iloc[500:, 6:11] = np.nan
    result = dk.detect(read(table))
    assert result.untested == list(result.items)
    assert "nothing to measure it by" in result.table.loc["q5", "note"]
    assert "No item could be tested." in repr(result)


def test_crossed_groups_get_main_effects_and_the_same_flags():
    table, truth = Scenario(n_items=10, sizes=(300,) * 4, n_dif=1, harder=1).draw(0)
    code = table.pop("group").str[-1].astype(int)
    table = table.assign(sex=np.where(code % 2, "m", "f"), age=np.where(code > 1, "old", "young"))
    result = dk.detect(dk.read(table, ["sex", "age"], items="q*"))
    assert result.flagged == [f"q{truth.has_dif.argmax()}"]
    p = result.contrasts.xs((result.flagged[0], "total"), level=["item", "test"])["p"]
    assert (p < 0.001).tolist() == [True, False, False]


def test_bad_input_is_refused():
    data, _ = drawn(CLEAR)
    with pytest.raises(TypeError, match=r"dk\.read"):
        dk.detect(pd.DataFrame(data.answers))
    with pytest.raises(ValueError, match="at least one anchor and one other"):
        dk.detect(data, data.items)
    with pytest.raises(ValueError, match="compares groups"):
        dk.detect(data.select(groups="g00"))
