"""The numbers in the charts of the Wald test, many tests, anchors and power."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import chi2

import difkit as dk
from difkit.charts.anchoring import contamination_quartiles
from difkit.charts.power import search_for_size
from difkit.charts.testing import p_ladder
from difkit.charts.wald import difficulty_pairs
from difkit.explore.wald_ellipse import ellipse_rows
from difkit.results.adjustment import adjust_p


def rows_with(chart, column):
    tables = map(pd.DataFrame, chart.to_dict()["datasets"].values())
    return max((table for table in tables if column in table), key=len)


@pytest.mark.parametrize("seed", range(5))
def test_the_ellipse_is_where_p_equals_alpha(seed):
    root = np.random.default_rng(seed).normal(size=(2, 5))
    covariance, points = root @ root.T, pd.DataFrame(ellipse_rows(root @ root.T, alpha=0.01))
    v = points[["slope", "intercept"]].to_numpy()
    assert chi2.sf(np.sum(v @ np.linalg.inv(covariance) * v, axis=1), 2) == approx(0.01, rel=0.01)
    assert v[0] == approx(v[-1])


def test_difficulties_keep_their_items_and_roles():
    table = pd.DataFrame({"a.b": [0.0, 1.0], "c'd": [0.5, 2.0]}, index=["q2", "q1"])
    rows = rows_with(difficulty_pairs(table, "Title", anchors=["q1"]), "role")
    assert rows[["item", "x", "y", "role"]].to_numpy().tolist() == [
        ["q2", 0, 0.5, "studied item"],
        ["q1", 1, 2, "anchor"],
    ]


def test_the_ladders_lines_make_the_librarys_decisions():
    p = pd.Series([0.3, 0.028, np.nan, 0.004, 0.045, 0.009, 0.03], index=list("abcdefg"))
    chart = p_ladder(p)
    dots, levels = (
        rows_with(chart, "item"),
        rows_with(chart, "rule").pivot(index="rank", columns="rule")["p"],
    )
    assert "".join(dots["item"]) == "dfbgea"
    under = levels.gt(dots["p"].to_numpy(), axis=0)
    read_off = {
        "none": under["None"],
        "bonferroni": under["Bonferroni"],
        "holm": under["Holm"].cummin(),
        "bh": under["Benjamini-Hochberg"][::-1].cummax()[::-1],
    }
    for rule, flags in read_off.items():
        assert flags.tolist() == (adjust_p(dots["p"].to_numpy(), rule) < 0.05).tolist()


def test_quartiles_are_those_of_the_table():
    rows = rows_with(contamination_quartiles(dk.published("carroll_quartiles")), "q1")
    row = rows.query("groups == 3 and bad_anchors == 5")
    assert row[["q1", "median", "q3"]].to_numpy().tolist() == [[0.225, 0.325, 0.3875]]


def test_two_studies_are_not_averaged_into_one_chart():
    with pytest.raises(ValueError, match="one metric"):
        contamination_quartiles(dk.reproduced("carroll_quartiles"))


def test_the_search_shows_both_rates_at_each_size():
    table = pd.DataFrame(
        {
            "total": [100, 200],
            "power": [0.5, 0.9],
            "low": 0.4,
            "high": 0.95,
            "type_1_error": [0.04, 0.06],
        }
    )
    rows = rows_with(search_for_size(table), "outcome").set_index(["outcome", "total"])
    assert rows["estimate"].tolist() == [0.5, 0.9, 0.04, 0.06]
    assert rows.loc["Type I error", "low"].isna().all()
