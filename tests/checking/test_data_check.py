import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import difkit as dk
from benchmarks.warning_signs import ADAPTIVE, BOOKLETS, SCENARIOS, STAGES, rates, sample

PEER = json.loads((Path(__file__).parents[1] / "peers/item_statistics/results.json").read_text())


def assert_agrees(table, alpha, peer):
    assert alpha == pytest.approx(peer["alpha"], abs=1e-8)
    for column in ("mean", "sd", "item_rest"):
        assert_allclose(table[column], peer[column], atol=1e-8)


def test_statistics_agree_with_r(monkeypatch):
    monkeypatch.setattr("difkit.checking.moments.CELLS_AT_ONCE", 1000)  # several blocks
    data = dk.datasets.verbal_aggression(categories=3)
    check = data.check
    assert_agrees(check.items, check.reliability, PEER["all"])
    male = check.by_group.xs("male", level="group")
    assert_agrees(male, check.groups.loc["male", "reliability"], PEER["male"])
    weighted = replace(data, weights=data.covariates["anger"].to_numpy(float)).check
    assert_agrees(weighted.items, weighted.reliability, PEER["weighted_by_anger"])


def test_whole_weights_act_like_repeated_people_when_answers_are_missing():
    rng = np.random.default_rng(1)
    data = sample(rng, people=400, items=14, booklets=True)
    counts = rng.integers(1, 4, 400)
    weighted = replace(data, weights=counts * 1e-9).check
    frame = data.to_frame()
    repeated = dk.read(frame.loc[frame.index.repeat(counts)], "group", "0", items="q*").check
    columns = ["mean", "item_rest"]
    assert_allclose(weighted.by_group[columns], repeated.by_group[columns])
    columns = ["share", "mean_score", "reliability"]
    assert_allclose(weighted.groups[columns], repeated.groups[columns])


def test_booklets_give_the_reliability_of_a_booklet():
    size = {"people": 20_000, "items": 28}
    whole = sample(np.random.default_rng(1), **size).check.reliability
    booklets = sample(np.random.default_rng(1), booklets=True, **size).check
    shortened = 2 / 7 * whole / (1 - 5 / 7 * whole)  # Spearman and Brown
    assert booklets.reliability == pytest.approx(shortened, abs=0.02)
    assert_allclose(booklets.groups["missing"], 5 / 7)


def test_an_easy_booklet_does_not_make_unrelated_items_correlate():
    rng = np.random.default_rng(1)
    scores = (rng.random((8000, 12)) < np.repeat([0.5, 0.9, 0.1], 4)).astype(float)
    scores[:4000, 4:8] = scores[4000:, 8:] = np.nan
    check = dk.read(pd.DataFrame(scores)).check
    assert abs(check.items["item_rest"]).max() < 0.05
    assert abs(check.reliability) < 0.05


@pytest.mark.parametrize(
    "name", ["2PL, 100 x 20", "3PL, 300 x 40", "skewed graded, 300 x 20", "weights, 500 x 20"]
)
def test_false_alarms_are_rare(name):
    assert max(rates(20, **SCENARIOS[name]).values()) <= 0.05


@pytest.mark.parametrize("design", [STAGES, ADAPTIVE], ids=["multistage", "adaptive"])
class TestWhereAnswersDecideTheNextItems:
    def test_sound_items_raise_no_sign(self, design):
        assert max(rates(4, **design).values()) == 0

    def test_the_statistics_are_near_those_of_the_unrouted_pool(self, design):
        routed = sample(np.random.default_rng(1), **design).check
        whole = sample(np.random.default_rng(1), **design | {"routing": None}).check
        assert routed.items["item_rest"].mean() == pytest.approx(
            whole.items["item_rest"].mean(), abs=0.05
        )
        assert 0.75 < routed.reliability < whole.reliability
        assert "as in an adaptive test" in repr(routed)

    def test_a_reversed_item_is_still_named(self, design):
        signs = sample(np.random.default_rng(1), reverse=1, **design).check.signs
        assert signs[["sign", "item"]].values.tolist() == [["reversed", "q0"]]

    def test_a_second_dimension_is_still_found(self, design):
        check = sample(np.random.default_rng(1), correlation=0.3, **design).check
        loadings = check.second_dimension.loadings
        assert check.signs["sign"].tolist() == ["second dimension"]
        assert abs(np.corrcoef(loadings, np.arange(len(loadings)) % 2)[0, 1]) > 0.7


def test_random_booklets_keep_the_plain_statistics():
    assert "Reliability (alpha)" in repr(sample(np.random.default_rng(1), **BOOKLETS))


@pytest.mark.parametrize("reverse", [1, 8])
def test_reversed_items_are_named(reverse):
    signs = sample(np.random.default_rng(1), steps=4, reverse=reverse).check.signs
    assert signs[["sign", "item"]].values.tolist() == [
        ["reversed", f"q{j}"] for j in range(reverse)
    ]


def test_an_item_miskeyed_in_one_group_is_named():
    frame = dk.datasets.math_exam().to_frame()
    frame["hesse"] = frame["hesse"].where(frame["batch"] == "2", 1 - frame["hesse"])
    signs = dk.read(frame, "batch", items=frame.columns[6:]).check.signs
    assert ["reversed", "hesse", "1"] in signs[["sign", "item", "group"]].values.tolist()


@pytest.mark.parametrize("design", [{}, BOOKLETS])
def test_a_second_dimension_is_found_with_its_items(design):
    second = sample(np.random.default_rng(1), correlation=0.4, **design).check.second_dimension
    odd = np.arange(len(second.loadings)) % 2
    assert second.found
    assert second.strength == pytest.approx(0.6 / 1.4, abs=0.12)
    assert abs(np.corrcoef(second.loadings, odd)[0, 1]) > 0.8


def test_items_without_information_are_named():
    frame = pd.DataFrame({"g": list("aabb"), "q1": [0, 1, None, None], "q2": 1, "q3": [0, 1, 0, 0]})
    check = dk.read(frame, "g").check
    found = check.signs.fillna("")[["sign", "item", "group"]].values.tolist()
    assert found[:3] == [["constant", "q2", ""], ["unanswered", "q1", "b"], ["constant", "q3", "b"]]
    assert np.isnan(check.items.loc["q2", "item_rest"])


def test_names_stay_text():
    name = "<img src=x>$"
    frame = pd.DataFrame({"g": [name, "b", "b"], name: 1, "q": [0, 1, 1], f"{name}2": [1, 2, None]})
    data = dk.read(frame, "g", name, covariates=f"{name}2")
    assert "<img" not in data._repr_html_() and "&lt;img src=x&gt;" in data._repr_html_()
    assert name in repr(data) and "Left out 1 row" in repr(data)


@given(st.integers(1, 12), st.integers(1, 8), st.integers(0, 1000))
def test_any_small_table_displays_without_warnings(people, items, seed):
    rng = np.random.default_rng(seed)
    scores = rng.choice([0, 1, 2, np.nan], (people, items))
    scores[0, 0] = 1
    frame = pd.DataFrame(scores).assign(g=rng.integers(3, size=people), w=rng.random(people) + 0.1)
    data = dk.read(frame, "g", items=range(items), weights="w")
    assert "nan" not in repr(data).split()
    assert not (abs(data.check.by_group["item_rest"]) > 1 + 1e-9).any()
    assert data.check.groups["n"].sum() == len(data.answers)
