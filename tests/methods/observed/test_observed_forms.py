"""Weights and clusters, bundles, crossing SIBTEST and distractors, against R and by simulation."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import chdtrc

import difkit as dk
from benchmarks import observed_forms as forms
from difkit.simulation.multiple_choice import multiple_choice

FOLDER = Path(__file__).parents[2] / "peers" / "observed"
ANSWERS, EXTRA, SURVEY = (
    pd.read_csv(FOLDER / f"{name}.csv") for name in ("answers", "survey_answers", "survey")
)
MIRT = pd.read_csv(FOLDER / "sibtest_forms.csv", index_col="name")
TWO_GROUPS = dk.read(ANSWERS.query("group != 'c'"), "group", "a", items="q*")
BUNDLES = {"binary": ["q1", "q2"], "mixed": ["q1", "q8", "q9"]}


def frozen(case, quantity):
    rows = SURVEY[(SURVEY["case"] == case) & (SURVEY["quantity"] == quantity)]
    assert len(rows) >= 3
    return rows.set_index("item")["value"]


def choices(groups="ab", frame=None, **roles):
    frame = EXTRA.assign(group=ANSWERS["group"]) if frame is None else frame
    frame = frame[frame["group"].isin(list(groups))]
    return dk.read(frame, "group", groups[0], items="q*", key=["A"] * 7, **roles)


@pytest.mark.parametrize("groups", ["ab", "abc"])
@pytest.mark.parametrize("units", ["people", "schools"])
def test_weighted_mantel_haenszel_agrees_with_the_survey_package(groups, units, monkeypatch):
    monkeypatch.setattr("difkit.methods.observed.weighted.LOWEST_DESIGN_EFFECT", 0.01)
    frame = ANSWERS.join(EXTRA[["weight", "school"]])[ANSWERS["group"].isin(list(groups))]
    cluster = "school" if units == "schools" else None
    data = dk.read(frame, "group", "a", items="q*", weights="weight", cluster=cluster)
    result, case = dk.mantel_haenszel(data, ["q3", "q4", "q5", "q6"]), f"{groups} {units}"
    # The survey package does not put back the variance that centring in each stratum takes away.
    theirs = frozen(case, "statistic")
    assert_allclose(result.table.loc[theirs.index, "statistic"], theirs, rtol=0.015)
    if groups == "ab":
        effects = result.effects.xs("b", level="group").loc[["q1", "q2", "q7"]]
        assert_allclose(effects["odds_ratio"], frozen(case, "odds_ratio"), rtol=1e-9)
        assert_allclose(effects["d_dif_se"] / 2.35, frozen(case, "log_se"), rtol=0.005)


@given(st.integers(0, 10**6), st.floats(1e-6, 1e6), st.booleans())
def test_the_unit_of_weights_and_the_reference_do_not_matter(seed, unit, clustered):
    data = forms.survey_sample(np.random.default_rng(seed), groups=3, schools=8, n_items=5)
    data = data if clustered else replace(data, cluster=None)
    other = replace(
        data, weights=data.weights * unit, membership=2 - data.membership, groups=data.groups[::-1]
    )
    assert_allclose(dk.mantel_haenszel(other).omnibus.p, dk.mantel_haenszel(data).omnibus.p, 1e-6)


def test_a_group_in_one_cluster_has_no_test():
    data = replace(TWO_GROUPS, cluster=np.where(TWO_GROUPS.membership, 0, np.arange(1100) // 20))
    assert dk.mantel_haenszel(data).table["note"].str.contains("too few clusters").all()


def test_design_based_variances_hold_the_level_where_ordinary_ones_fail():
    samples = [forms.survey_sample(np.random.default_rng(seed)) for seed in range(40)]
    clean = slice(1, None)
    p = np.array([dk.mantel_haenszel(data).omnibus.p[clean] for data in samples])
    naive = [dk.mantel_haenszel(replace(d, weights=None, cluster=None)) for d in samples]
    assert 0.02 < np.mean(p < 0.05) < 0.07
    assert np.mean([result.omnibus.p[clean] < 0.05 for result in naive]) > 0.1


def test_bundles_agree_with_mirt():
    result = dk.sibtest(TWO_GROUPS, bundle=BUNDLES, min_people=6)
    theirs = MIRT.loc[list(BUNDLES)]
    assert result.items == ("binary", "mixed") and result.plot().to_dict()
    assert_allclose(result.table["statistic"], theirs["sibtest"], rtol=1e-9)
    assert_allclose(result.effects[["beta", "beta_se"]], theirs[["beta", "beta_se"]], rtol=1e-9)


@pytest.mark.parametrize("skip", [0, 0.1])
def test_a_bundle_of_one_item_is_that_item(skip):
    gaps = np.random.default_rng(1).random(TWO_GROUPS.answers.shape) < skip
    data, anchors = replace(TWO_GROUPS, answers=np.where(gaps, -1, TWO_GROUPS.answers)), "q3 q4 q5"
    one = dk.sibtest(data, anchors.split(), bundle=["q9"]).table.loc["bundle", "statistic"]
    assert one == pytest.approx(dk.sibtest(data, anchors.split()).table.loc["q9", "statistic"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"bundle": ["q1", "nope"]}, "'nope' is not an item"),
        ({"bundle": []}, "has no items"),
        ({"bundle": TWO_GROUPS.items[1:]}, "Make that bundle smaller"),
        ({"bundle": ["q1", "q3"], "anchors": ["q3", "q4", "q5"]}, "'q3' is an anchor and also"),
    ],
)
def test_a_bad_bundle_is_refused_with_the_remedy(options, words):
    with pytest.raises(ValueError, match=words):
        dk.sibtest(TWO_GROUPS, **options)


def test_crossing_sibtest_agrees_with_mirt_but_always_has_two_degrees_of_freedom():
    anchors = ["q3", "q4", "q5", "q6", "q7", "q10"]
    result = dk.sibtest(TWO_GROUPS, anchors, crossing=True, min_people=6)
    theirs = MIRT.loc[["q1", "q2", "q8", "q9"]]
    ours = result.table.loc[theirs.index]
    assert_allclose(ours[["statistic", "effect"]], theirs[["crossing", "beta_crossing"]], rtol=1e-9)
    assert_allclose(ours["p"], chdtrc(2, theirs["crossing"]), rtol=1e-6)


def test_crossing_sibtest_holds_its_level_and_finds_what_plain_sibtest_cannot():
    samples = [forms.crossing_sample(np.random.default_rng(seed)) for seed in range(60)]
    crossing, plain = (
        np.array([dk.sibtest(data, crossing=form).omnibus.p for data in samples]) < 0.05
        for form in (True, False)
    )
    assert 0.025 < crossing[:, 1:].mean() < 0.065
    assert crossing[:, 0].mean() > 0.7 > 0.3 > plain[:, 0].mean()


def test_crossing_sibtest_does_not_depend_on_the_reference():
    for frame in (ANSWERS, ANSWERS.query("group != 'c'")):
        a, b = (dk.sibtest(dk.read(frame, "group", g, items="q*"), crossing=True) for g in "ab")
        assert_allclose(a.omnibus.p, b.omnibus.p, rtol=1e-6)


@pytest.mark.parametrize("groups", ["ab", "abc"])
def test_distractors_agree_with_base_r(groups):
    result = dk.distractors(choices(groups), true_scores=False)
    assert_allclose(result.table["statistic"], frozen(groups, "distractors"), rtol=1e-9)
    assert_allclose(result.table["df"], frozen(groups, "df"))
    option = result.options.xs("B", level="option")
    assert_allclose(option["statistic"], frozen(groups, "option_b"), rtol=1e-9)
    assert result.table["p"].idxmin() == "q3" and result.effects.loc[("q3", "b"), "option"] == "B"
    assert result.table.loc["q3", "effect"] == option.loc["q3", "effect"] > 0
    if groups == "ab":
        assert_allclose(np.exp(option["effect"]), frozen(groups, "option_b_odds"), rtol=1e-9)


def test_a_right_option_gets_the_ordinary_test():
    data = choices()
    right = dk.distractors(data, true_scores=False).options.xs("A", level="option")
    assert_allclose(right["p"], dk.mantel_haenszel(data, correct=False).table["p"])


def test_rare_options_and_blanks_flag_nothing():
    frame = EXTRA.assign(group=ANSWERS["group"])
    frame.loc[[700, 701], "q1"], frame.loc[702:800, "q2"] = "E", None
    frame.loc[frame["q4"] != "A", "q4"] = "B"
    result = dk.distractors(choices(frame=frame, blank="wrong"))
    assert result.flagged == ["q3"] and result.untested == ["q4"]
    assert result.table.loc["q1", ["df", "note"]].tolist() == [2, "rare answers were pooled"]
    assert "too few" in result.options.loc[("q1", "E"), "note"]


def test_distractors_take_weights_and_clusters():
    result = dk.distractors(choices(weights="weight", cluster="school"))
    assert result.flagged == ["q3"] and not result.untested


def test_option_curves_are_shares_of_the_people_in_each_band():
    result = dk.distractors(choices())
    curves = result.curves(["q3"])
    assert_allclose(curves.groupby(["group", "score"])["share"].sum(), 1)
    lured = curves[curves["option"] == "B"].groupby("group")["share"].max()
    assert lured["b"] > lured["a"] and "Items: q3." in result.plot_curves().to_dict()["description"]


def test_scores_without_choices_are_refused_with_the_remedy():
    with pytest.raises(ValueError, match="key="):
        dk.distractors(TWO_GROUPS)


def test_distractors_hold_their_level_under_the_nominal_model():
    samples = [forms.nominal_sample(np.random.default_rng(seed)) for seed in range(50)]
    flags = np.array([dk.distractors(data).omnibus.p for data in samples]) < 0.05
    assert 0.03 < flags[:, 1:].mean() < 0.07 and flags[:, 0].mean() > 0.7


def test_impact_in_a_large_sample_is_not_taken_for_a_lure():
    options = {"sizes": (6000, 6000), "impact": -0.8}
    samples = [forms.nominal_sample(np.random.default_rng(seed), **options) for seed in range(8)]
    corrected, plain = (
        np.mean([dk.distractors(data, true_scores=form).omnibus.p[1:] < 0.05 for data in samples])
        for form in (True, False)
    )
    assert corrected < 0.09 and plain > 0.15


def test_distractors_run_in_a_study():
    study = dk.simulate(multiple_choice(), {"DDF": dk.distractors}, replications=20)
    assert study.rate("DDF", "power").estimate > 0.8 and study.failures.empty
    assert study.rate("DDF", "type_1_error").estimate < 0.1
