"""Agreement with R (frozen in tests/peers/observed) and with published values."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import difkit as dk

FOLDER = Path(__file__).parents[2] / "peers" / "observed"
ANSWERS = pd.read_csv(FOLDER / "answers.csv")
FROZEN = pd.concat(pd.read_csv(FOLDER / name) for name in ("results.csv", "mantel.csv"))
PAIRS = ["b vs a", "c vs a", "c vs b"]
TWO_GROUPS = [*PAIRS, "anchored", "booklets"]


def analyse(method, case, **options):
    """The tests of a case, by kind and item, and its effect sizes by item."""
    frame = ANSWERS.copy() if case in [*PAIRS, "all groups"] else ANSWERS.query("group != 'c'")
    if case == "booklets":
        frame = frame.astype({f"q{j}": float for j in range(1, 11)})
        frame.loc[frame["booklet"] == 1, ["q3", "q4", "q5", "q6"]] = np.nan
        frame.loc[frame["booklet"] == 2, ["q7", "q10"]] = np.nan
    anchors = ["q3", "q4", "q5", "q6", "q7"] if case == "anchored" else None
    data = dk.read(frame, "group", "a", items="q*")
    result = method(data, anchors, pairs=True, **options)
    if case == "all groups":
        return {"total": result.table}, None
    pair = case if case in PAIRS else "b vs a"
    tests = result.contrasts.xs(pair, level="group")
    by_kind = {kind: tests.xs(kind, level="test") for kind in result.by_comparison}
    return by_kind, result.effects.xs(pair, level="group")


def agrees(ours, case, quantity, atol=1e-9):
    theirs = FROZEN[(FROZEN["case"] == case) & (FROZEN["quantity"] == quantity)]
    assert len(theirs) >= 2
    assert_allclose(ours[theirs["item"]].astype(float), theirs["value"], atol=atol, rtol=0)


@pytest.mark.parametrize("case", [*TWO_GROUPS, "all groups"])
def test_mantel_haenszel_agrees_with_base_r(case):
    tests, effects = analyse(dk.mantel_haenszel, case, nominal=True)
    agrees(tests["total"]["statistic"], case, "mh")
    agrees(tests["total"]["df"], case, "mh_df")
    tests, _ = analyse(dk.mantel_haenszel, case, nominal=True, correct=False)
    agrees(tests["total"]["statistic"], case, "mh_uncorrected")
    if effects is not None:
        agrees(effects["odds_ratio"], case, "odds_ratio")
        agrees(effects["d_dif_se"] / 2.35, case, "log_se")


@pytest.mark.parametrize("case", ["b vs a", "all groups"])
def test_mantels_test_agrees_with_libcoin(case):
    tests, _ = analyse(dk.mantel_haenszel, case, correct=False)
    agrees(tests["total"]["statistic"], case, "mantel")


@pytest.mark.parametrize("case", [*TWO_GROUPS, "all groups"])
def test_logistic_agrees_with_glm_and_polr(case):
    tests, effects = analyse(dk.logistic, case)
    for kind, table in tests.items():
        agrees(table["statistic"], case, kind, atol=1e-6)
    if effects is not None:
        for size in ["log_odds_ratio", "log_odds_ratio_se", "slope_difference", "r2_change_total"]:
            agrees(effects[size], case, size, atol=1e-6)


@pytest.mark.parametrize("case", [*PAIRS, "anchored"])
def test_sibtest_agrees_with_mirt(case):
    tests, effects = analyse(dk.sibtest, case, min_people=6)
    agrees(effects["beta"], case, "beta")
    agrees(effects["beta_se"], case, "beta_se")
    agrees(tests["total"]["statistic"], case, "sibtest")


def test_published_values_for_verbal_aggression():
    data = dk.datasets.verbal_aggression()
    raw = dk.mantel_haenszel(data, adjust="none")
    statistics = raw.table.loc[["S2WantShout", "S2DoCurse", "S2DoScold"], "statistic"]
    assert_allclose(statistics, [9.6032, 6.3029, 6.8395], atol=5e-5)
    assert raw.effects.loc[("S2WantShout", "male"), "odds_ratio"] == pytest.approx(2.8804, abs=5e-5)
    assert len(raw.flagged) == 6
    assert len(dk.mantel_haenszel(data, adjust="none", purify=True).flagged) == 9
    assert dk.mantel_haenszel(data).flagged == ["S2WantShout"]
    assert dk.logistic(data).table.loc["S2WantShout", "statistic"] == pytest.approx(
        11.4111, abs=5e-5
    )
