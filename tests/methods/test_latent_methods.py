"""What every IRT-based method must do, and the faults that other DIF tools have had."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import difkit as dk
from difkit.irt.solver import newton

METHODS = [dk.wald, dk.wald2, dk.lord, dk.likelihood_ratio, dk.lagrange]
each_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: method.__name__)
ITEMS = [f"item{j:02}" for j in range(1, 9)]
ANCHORS = ITEMS[-3:]


def frame(sizes=(500, 400), steps=1, shift=0.8, seed=1):
    """Eight items, of which the first is harder for the last group."""
    difficulty = np.linspace(-0.6, 0.6, 8)[:, None] + np.linspace(-1, 1, steps + 2)[1:-1] * 2
    difficulty = np.tile(difficulty, (len(sizes), 1, 1))
    difficulty[-1, 0] += shift
    items = dk.Items(np.full((len(sizes), 8), 1.6), difficulty)
    means = [0, -0.4, 0.3, 0.1][: len(sizes)]
    data = dk.Design(sizes=sizes, means=means, items=items).sample(seed)
    table = pd.DataFrame(data.answers.astype(float), columns=ITEMS)
    return table.assign(group=np.array(list("abcd"))[data.membership])


def run(method, table, anchors=ANCHORS, model="2pl", reference="a", **options):
    return method(dk.read(table, "group", reference), anchors, model, **options)


@each_method
@pytest.mark.parametrize("steps", [1, 3])
def test_finds_the_item_and_its_direction(method, steps):
    result = run(method, frame(steps=steps))
    assert result.flagged == ["item01"]
    assert result.table.loc["item01", "effect"] < -0.1
    assert result.table.loc["item01", "df"] == steps + 1
    assert result.contrasts.loc[("item01", "b", "uniform"), "effect"] < 0
    assert (result.effects.loc["item01"].filter(regex="^signed") < 0).all(axis=None)
    assert result.table.loc[ANCHORS, "flagged"].isna().all()
    assert run(method, frame(steps=steps), reference="b").table.loc["item01", "effect"] > 0.1


@each_method
@pytest.mark.parametrize("anchors", [ANCHORS, None])
@settings(max_examples=3)
@given(seed=st.integers(0, 999))
def test_order_of_rows_and_items_and_names_of_groups_do_not_matter(method, anchors, seed):
    table = frame((300, 250, 200), seed=seed)
    shuffled = table.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    shuffled["group"] = shuffled["group"].map({"a": "z", "b": "y", "c": "x"})
    first, second = run(method, table, anchors), run(method, shuffled, anchors, reference="z")
    assert second.table.loc[ITEMS, "statistic"].to_numpy() == pytest.approx(
        first.omnibus.statistic, rel=2e-3, abs=5e-3, nan_ok=True
    )


@each_method
def test_a_third_group_is_tested(method):
    result = run(method, frame((500, 400, 400)))
    assert result.table.loc["item01", "df"] == 4
    totals = result.contrasts.xs("total", level="test").loc["item01", "flagged"]
    assert totals.to_dict() == {"b": False, "c": True}


@each_method
def test_rows_without_answers_change_nothing(method):
    empty = pd.DataFrame({"group": ["a"] * 50})
    padded = run(method, pd.concat([empty, frame()], ignore_index=True))
    pd.testing.assert_frame_equal(padded.table, run(method, frame()).table)


@each_method
def test_two_graded_categories_are_the_2pl(method):
    pd.testing.assert_frame_equal(
        run(method, frame(), model="graded").table, run(method, frame()).table
    )


@each_method
def test_an_item_that_a_group_never_saw(method):
    table = frame()
    table.loc[table.group == "b", "item02"] = np.nan
    result = run(method, table)
    row = result.table.loc["item02"]
    assert np.isnan(row.p) and row.flagged is pd.NA and row.note == "nobody in b answered it"
    assert result.untested == ["item02"] and result.flagged == ["item01"]
    assert result.fit.items.loc[("item02", "b"), ["slope", "intercept"]].isna().all()
    seen = result.fit.items.loc[("item02", "a")]
    assert seen.slope == pytest.approx(1.6, abs=3 * seen.slope_se)


@each_method
def test_the_groups_that_saw_an_item_are_still_compared(method):
    table = frame((500, 400, 400))
    table.loc[table.group == "b", "item01"] = np.nan
    row = run(method, table).table.loc["item01"]
    assert row.df == 2 and row.flagged and "nobody in b" in row.note


@each_method
def test_an_item_that_everyone_answered_alike_is_untested(method):
    result = run(method, frame().assign(item02=1))
    assert result.untested == ["item02"] and "alike" in result.table.loc["item02", "note"]


@pytest.mark.parametrize("group", ["a", "b"])
def test_an_item_constant_in_one_group_gets_the_likelihood_ratio(group):
    table = frame()
    table.loc[table.group == group, "item02"] = 0
    wald, ratio = (
        run(method, table).table.loc["item02"] for method in (dk.wald, dk.likelihood_ratio)
    )
    assert np.isnan(wald.statistic) and "no finite estimate" in wald.note
    assert f"chi-square {ratio.statistic:.2f}" in wald.note and wald.flagged and ratio.flagged
    assert run(dk.wald2, table).table.loc["item02", "flagged"] is pd.NA
    # Such an item says nothing about anyone's trait, so the other tests are as if it were skipped.
    table.loc[table.group == group, "item02"] = np.nan
    skipped = run(dk.wald, table).omnibus.statistic
    table.loc[table.group == group, "item02"] = 0
    assert run(dk.wald, table).omnibus.statistic == pytest.approx(skipped, rel=2e-3, nan_ok=True)


@pytest.mark.parametrize(("unused", "instead"), [(0, 1), (1, 2), (3, 2)])
def test_a_category_unused_in_one_group(unused, instead):
    table = frame(steps=3)
    table.loc[(table.group == "b") & (table.item02 == unused), "item02"] = instead
    result = run(dk.wald, table)
    row, estimates = result.table.loc["item02"], result.fit.items.loc[("item02", "b")]
    assert f"nobody in b answered {unused}" in row.note and np.isnan(row.statistic)
    assert result.flagged == ["item01", "item02"]
    assert estimates.slope == pytest.approx(1.6, abs=0.5)
    assert estimates.filter(regex=r"^intercept_\d$").isna().sum() == (2 if unused == 1 else 1)


def test_a_slope_that_runs_away_is_not_reported():
    table = frame((500, 60), shift=0)
    focal = table.group == "b"
    table.loc[focal, "item02"] = 1.0 * (
        table.loc[focal, ITEMS].drop(columns="item02").sum(axis=1) > 3
    )
    result = run(dk.wald, table)
    assert np.isnan(result.fit.items.loc[("item02", "b"), "slope"])
    assert np.isnan(result.table.loc["item02", "statistic"])
    assert result.table["statistic"].notna().sum() == 4


@each_method
def test_a_fit_that_does_not_converge_tests_nothing(monkeypatch, method):
    monkeypatch.setattr(newton, "MOST_STEPS", 1)
    result = run(method, frame())
    assert result.table["flagged"].isna().all() and np.isnan(result.fit.loglik)
    assert "did not converge" in result.table.loc["item01", "note"]
    assert result.fit.items["slope"].isna().all()


@each_method
def test_groups_that_share_no_item_are_refused(method):
    table = frame()
    table.loc[table.group == "a", ITEMS[:4]] = table.loc[table.group == "b", ITEMS[4:]] = np.nan
    with pytest.raises(ValueError, match="group 'b' on the scale of 'a'"):
        run(method, table)


@each_method
def test_no_degrees_of_freedom_is_not_no_dif(method):
    row = run(method, frame(), model="rasch").contrasts.loc[("item01", "b", "nonuniform")]
    assert np.isnan(row.p) and row.flagged is pd.NA and "no such parameter" in row.note


@each_method
@pytest.mark.parametrize("alpha", [1e-300, 1 - 1e-9])
def test_nothing_or_everything_flagged(method, alpha):
    result = run(method, frame(), alpha=alpha)
    assert len(result.flagged) == (5 if alpha > 0.5 else 0)
    assert result.plot().to_dict() and result.plot_curves().to_dict()
    assert (result.test_effects.loc["b", "signed_difference"] == 0) == (alpha < 0.5)


@pytest.mark.parametrize("method", [dk.wald, dk.likelihood_ratio])
def test_conditional_tests_add_up_to_the_total(method):
    statistic = (
        run(method, frame((500, 400, 400)), model="3pl").contrasts["statistic"].unstack().dropna()
    )
    parts = statistic[["guessing", "nonuniform", "uniform"]].sum(axis=1)
    assert parts.to_numpy() == pytest.approx(statistic["total"].to_numpy(), abs=0.02)
    assert (statistic >= 0).all(axis=None) and len(statistic) == 10


def test_the_three_classical_tests_agree_in_a_large_sample():
    table = frame((20_000, 20_000), shift=0.08)
    wald, ratio, score = (
        run(m, table).omnibus.statistic[:5] for m in (dk.wald, dk.likelihood_ratio, dk.lagrange)
    )
    assert ratio == pytest.approx(wald, rel=0.02, abs=0.05)
    assert score == pytest.approx(wald, rel=0.02, abs=0.05)


def test_pairs_and_interactions():
    table = frame((500, 400, 400, 400))
    default, pairs = run(dk.wald, table), run(dk.wald, table, contrasts="pairs")
    assert pairs.omnibus.statistic == pytest.approx(default.omnibus.statistic, nan_ok=True)
    from_c = run(dk.wald, table, reference="c").contrasts.loc[("item01", "d", "total")]
    between = pairs.contrasts.loc[("item01", "d vs c", "total")]
    assert between.statistic == pytest.approx(from_c.statistic, rel=0.15)
    assert between.effect == pytest.approx(from_c.effect, abs=0.002)
    weights = {"interaction": {"a": 1, "b": -1, "c": -1, "d": 1}}
    interaction = run(dk.wald, table, contrasts=weights)
    assert interaction.flagged == ["item01"] and interaction.table.loc["item01", "df"] == 2
    main = run(dk.wald, table, contrasts={"b": {"b": 2, "a": -2}, "again": {"a": 1, "b": -1}})
    expected = default.by_comparison["total"].statistic[:, 0]
    assert main.omnibus.statistic == pytest.approx(expected, nan_ok=True)


def test_the_final_model_frees_only_what_was_flagged():
    result = run(dk.wald, frame((3000, 3000, 3000)))
    items, effects = result.final_model.items, result.test_effects
    assert items["slope"].unstack().nunique(axis=1).eq(1).all()
    assert items["intercept"].unstack().nunique(axis=1).tolist() == [2] + [1] * 7
    assert effects["gap_modelling_dif"].tolist() == pytest.approx([-0.4, 0.3], abs=0.06)
    assert effects.loc["c", "gap_change"] == pytest.approx(0.8 / 8, abs=0.03)
    expected = [0, result.table.loc["item01", "effect"]]
    assert effects["signed_difference"].tolist() == pytest.approx(expected, abs=0.02)


def test_the_scale_of_the_weights_does_not_matter():
    table = frame().assign(w=np.tile([1, 2, 5], 300))
    small, large = (
        dk.wald(dk.read(table.assign(w=table.w * k), "group", weights="w"), ANCHORS, "3pl")
        for k in (1, 900)
    )
    assert small.omnibus.statistic == pytest.approx(large.omnibus.statistic, rel=1e-3, nan_ok=True)
    assert "sandwich" in small.notes[-1]


def test_copies_within_a_cluster_add_no_evidence():
    table = frame().assign(school=np.arange(900))
    tripled = dk.read(pd.concat([table] * 3), "group", cluster="school")
    once = run(dk.wald, frame(), se="sandwich").omnibus.statistic
    assert dk.wald(tripled, ANCHORS, "2pl").omnibus.statistic == pytest.approx(
        once, rel=0.005, nan_ok=True
    )


def test_too_few_clusters_give_no_test():
    data = dk.read(frame().assign(school=np.arange(900) % 2), "group", cluster="school")
    result = dk.wald(data, ANCHORS, "2pl")
    assert (
        result.table["p"].isna().all() and "too few clusters" in result.table.loc["item01", "note"]
    )


def test_mixed_models_and_priors():
    data = dk.read(frame(), "group")
    fit = dk.fit_irt(data, {"item01": "rasch", "item02": "3pl", "item03": "1pl", "item04": "1pl"})
    reference = fit.items.xs("a", level="group")
    assert reference.slope["item01"] == 1 and reference.slope["item03"] == reference.slope["item04"]
    assert reference.guessing.notna().tolist() == [False, True] + [False] * 6
    assert fit.groups.loc["a", "sd"] != 1
    tight = dk.fit_irt(data, "3pl", priors={"slope": (2, 0.001)}, options=5)
    assert tight.items["slope"].to_numpy() == pytest.approx(2, abs=0.001)


def test_names_stay_text():
    table = frame().rename(columns={"item01": "<b>x</b>"})
    result = run(dk.wald, table)
    for shown in (result, result.fit, dk.select_anchors(result.fit.data, model="2pl")):
        assert "&lt;b&gt;x" in shown._repr_html_() and "<b>x" not in shown._repr_html_()


DATA = dk.read(frame(), "group")
WEIGHTED = replace(DATA, weights=np.tile([1.0, 2.0], 450))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dk.wald(DATA, ["nope"]), "anchor 'nope' is not an item"),
        (lambda: dk.wald(DATA, ITEMS), "8 of 8 items are anchors"),
        (lambda: dk.wald(DATA, []), "0 of 8 items are anchors"),
        (lambda: dk.wald(DATA, model="4pl"), "model='4pl' is unknown"),
        (lambda: dk.wald(DATA, se="best"), "se='best' is unknown"),
        (lambda: dk.wald(DATA, adjust="fdr"), "adjust='fdr' is unknown"),
        (lambda: dk.wald(DATA, alpha=5), "alpha=5"),
        (lambda: dk.wald(DATA, options=1), "options=1"),
        (lambda: dk.wald(DATA, priors={"slope": (1, 0)}), "is no prior"),
        (lambda: dk.wald(DATA, contrasts={"x": {"a": 1}}), "must sum to zero"),
        (lambda: dk.wald(DATA, contrasts={"x": {"a": 1, "q": -1}}), "'q', which is no group"),
        (lambda: dk.lord(DATA, linking="best"), "linking='best' is unknown"),
        (lambda: dk.wald(dk.read(frame()[ITEMS])), "compares groups"),
        (lambda: run(dk.wald, frame(steps=3), model="rasch"), "'item01' has 4 categories"),
        (lambda: run(dk.wald, frame().eval("item02 = item01")), "'item02' only repeats 'item01'"),
        (lambda: run(dk.wald, frame().eval("item02 = 1 - item01")), "only repeats"),
        (lambda: dk.fit_irt(DATA.select(items=ITEMS[:2])), "at least three items"),
        (lambda: dk.wald(WEIGHTED, se="sem"), "wrong for weighted"),
        (lambda: dk.likelihood_ratio(WEIGHTED), "weights or clusters"),
        (lambda: dk.lagrange(WEIGHTED), "weights or clusters"),
    ],
)
def test_bad_input_is_refused_with_the_remedy(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_dataframe_is_sent_to_read():
    with pytest.raises(TypeError, match=r"dk\.read"):
        dk.wald(frame())
