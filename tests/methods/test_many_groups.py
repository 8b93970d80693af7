"""RMSD, alignment and the invariance models: what holds whatever the data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import difkit as dk
from benchmarks.many_groups import draw
from difkit.charts.style import picture
from difkit.fitting.cell_tests import cell_tests
from difkit.fitting.partial import fit_partial
from difkit.irt.alignment import Criterion, align, allowed_moves
from difkit.results.reasons import Reason

METHODS = [dk.rmsd, dk.alignment, dk.invariance]
MODELS = {"rasch": 1, "1pl": 1, "2pl": 1, "3pl": 1, "graded": 2, "gpcm": 2, "pcm": 2}
DATA, MEANS = draw(2, groups=4, people=600, dif=1.5)


def cell_result(result):
    return getattr(result, "item_tests", result)


@pytest.mark.parametrize("method", METHODS)
def test_the_cells_with_dif_are_found_even_in_the_reference_group(method):
    result = method(DATA, "2pl")
    cells = cell_result(result).flagged_cells.stack()
    assert cells[cells].index.tolist() == [("item01", "g00"), ("item02", "g03")]
    assert result.flagged == ["item01", "item02"]
    assert (cell_result(result).table["effect"][:2] < -0.1).all()
    assert ((result.groups["mean"] - MEANS).abs() / result.groups["mean_se"]).max() < 2.5


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("model", MODELS)
def test_the_reference_group_only_sets_the_scale(method, model):
    survey = model in ("2pl", "pcm")
    groups = 2 if model == "graded" else 3
    data = draw(2, groups, people=400, dif=2.0, steps=MODELS[model], survey=survey)[0]
    one, other = method(data, model), method(data.select(reference="g01"), model)
    assert one.flagged == other.flagged != []

    p, other_p = (cell_result(r).contrasts["p"].sort_index().to_numpy() for r in (one, other))
    assert other_p == pytest.approx(p, abs=0.005, nan_ok=True)
    mean, sd = one.groups["mean"], one.groups["sd"]
    unit = 1 if model in ("rasch", "pcm") else sd["g01"]
    moved = other.groups.loc[mean.index]
    assert moved["mean"].tolist() == pytest.approx(list((mean - mean["g01"]) / unit), abs=0.002)
    assert moved["sd"].tolist() == pytest.approx(list(sd / unit), abs=0.002)
    if method is dk.rmsd:
        assert other.rmsd[mean.index].to_numpy() == pytest.approx(one.rmsd.to_numpy(), abs=1e-4)
    if method is dk.invariance:
        first, second = (r.likelihood_ratios[["statistic", "df"]].to_numpy() for r in (one, other))
        assert second == pytest.approx(first, rel=0.002, nan_ok=True)


@pytest.mark.parametrize("method", METHODS)
def test_a_weight_of_two_is_two_people(method):
    frame = DATA.to_frame()
    twice = np.arange(len(frame)) % 3 == 0
    weighted = dk.read(frame.assign(w=1 + twice), "group", "g00", weights="w")
    repeated = dk.read(pd.concat([frame, frame[twice]]), "group", "g00")
    first, second = (method(data, "2pl").groups for data in (weighted, repeated))
    mean = "mean" if method is dk.alignment else "mean_ignoring_dif"  # which no test decides
    assert first[mean].tolist() == pytest.approx(second[mean].tolist(), abs=0.002)
    assert (first["mean_se"] > second["mean_se"])[1:].all()


def test_copies_within_a_cluster_add_no_evidence():
    frame = draw(3, groups=2, people=500)[0].to_frame().reset_index(names="person")
    once = dk.read(frame, "group", "g00", cluster="person")
    thrice = dk.read(pd.concat([frame] * 3), "group", "g00", cluster="person")
    first, second = (dk.invariance(d, "2pl").likelihood_ratios["statistic"] for d in (once, thrice))
    assert second.tolist() == pytest.approx(first.tolist(), rel=0.005, nan_ok=True)
    first, second = (dk.alignment(d, "2pl").table["statistic"] for d in (once, thrice))
    assert second.tolist() == pytest.approx(first.tolist(), rel=0.01, abs=0.01)


def test_a_cells_score_test_is_close_to_its_likelihood_ratio():
    fit = dk.fit_irt(draw(4, groups=3, people=3000, dif=0.3)[0], "2pl")
    cell = np.zeros((3, 12), dtype=bool)
    cell[0, 0] = True
    ratio = 2 * (fit_partial(fit, cell).loglik - fit.loglik)
    assert ratio > 10
    assert cell_tests(fit, cell).statistic[0, 0] == pytest.approx(ratio, rel=0.1)


def test_the_links_derivatives_are_those_of_aligning_again():
    fit = dk.fit_irt(draw(5, groups=3, people=300, dif=1, steps=2)[0], "graded", anchors=[])
    layout, table, moves = (
        fit.calibration.layout,
        fit.estimate.table,
        allowed_moves(3, free_sd=True),
    )
    weights = np.tile(layout.item < layout.n_items, (3, 1)) * [[1.0], [2.0], [3.0]]
    nudge = 1e-4 * np.random.default_rng(0).standard_normal(table.shape) * (weights > 0)
    low, here, high = (
        align(Criterion(layout, table + k * nudge, weights), moves) for k in (-1, 0, 1)
    )
    expected = np.tensordot(here.link_by_table(moves), nudge)
    assert (high.link - low.link) / 2 == pytest.approx(expected, rel=0.01, abs=2e-7)


def test_small_groups_pass_the_cutoff_by_chance_and_are_not_flagged():
    result = dk.rmsd(draw(1, groups=8, people=40)[0], "2pl")
    assert (result.rmsd > 0.12).sum(axis=None) >= 3
    assert result.flagged == []
    assert "within chance" in repr(result)


def test_freeing_cells_removes_their_misfit_and_a_higher_cutoff_frees_none():
    result = dk.rmsd(DATA, "2pl")
    assert result.final_rmsd.max(axis=None) < 0.12 < result.rmsd.max(axis=None)
    assert result.final_model.anchors == DATA.items[2:]
    assert dk.rmsd(DATA, "2pl", cutoff=0.5).flagged == []


def test_a_group_keeps_half_of_its_items():
    data = dk.designs.many_countries(3, people=3000, n_items=6, dif_sd=1.5).sample(seed=1)
    result = dk.invariance(data, "rasch")
    assert result.freed.sum().max() == 3
    assert any(
        Reason.HELD_FOR_LINK in n for n in result.item_tests.by_comparison["total"].reasons.flat
    )
    assert "than can be freed" in " ".join(result.describe())


@pytest.mark.parametrize("method", METHODS)
def test_a_cell_without_answers_is_untested_and_the_other_groups_are_compared(method):
    answers = DATA.answers.copy()
    answers[DATA.membership == 0, 1] = -1  # the reference group never saw item 2
    answers[DATA.membership != 1, 5] = -1  # one group alone saw item 6
    result = cell_result(method(replace(DATA, answers=answers), "2pl"))
    assert result.flagged == ["item01", "item02"]
    assert result.untested == ["item06"]
    assert result.flagged_cells.loc["item02", "g00"] is pd.NA
    assert result.contrasts.loc[("item02", "g00", "total"), "note"] == "nobody in g00 answered it"


@pytest.mark.parametrize("method", [dk.rmsd, dk.invariance])
def test_an_item_that_a_whole_group_failed_is_freed(method):
    answers = DATA.answers.copy()
    answers[DATA.membership == 2, 4] = 0
    result = method(replace(DATA, answers=answers), "2pl")
    assert result.freed.loc["item05", "g02"]
    assert result.groups["mean"]["g02"] == pytest.approx(MEANS[2], abs=0.15)


@pytest.mark.parametrize("method", METHODS)
def test_data_that_cannot_be_compared_get_a_remedy(method):
    answers, first = DATA.answers.copy(), DATA.membership == 0
    answers[first, :6] = answers[~first, 6:] = -1
    with pytest.raises(ValueError, match=r"leave (it|the group) out"):
        method(replace(DATA, answers=answers), "2pl")
    with pytest.raises(ValueError, match="Name the column of groups"):
        method(DATA.select(groups="g00"))
    with pytest.raises(TypeError, match="Read the table first"):
        method(DATA.to_frame())


@pytest.mark.parametrize("cutoff", [0, 12, "0.12", np.nan])
def test_a_cutoff_must_be_a_share(cutoff):
    with pytest.raises(ValueError, match="between 0 and 1"):
        dk.rmsd(DATA, cutoff=cutoff)


def test_aligned_estimates_describe_the_same_model_as_the_separate_fits():
    result = dk.alignment(DATA, "2pl")
    group = result.groups.loc["g03"]
    aligned, own = (t.xs("g03", level="group") for t in (result.estimates, result.configural.items))
    assert list(aligned["slope"] * group["sd"]) == pytest.approx(list(own["slope"]))
    at_mean = aligned["intercept"] + aligned["slope"] * group["mean"]
    assert list(at_mean) == pytest.approx(list(own["intercept"]))
    assert ("item01", "g00", "intercept") in result.noninvariant.index


def test_the_table_has_each_models_own_fit_indices():
    result = dk.invariance(DATA, "2pl")
    assert result.table.index.tolist() == ["configural", "metric", "scalar", "partial"]
    assert result.table["rmsea"]["scalar"] == dk.fit_irt(DATA, "2pl").model_fit()["rmsea"]
    assert result.table["cfi"]["partial"] > result.table["cfi"]["scalar"]
    assert result.table["bic"].idxmin() == "partial"


def test_with_equal_slopes_the_metric_model_is_the_configural():
    row = dk.invariance(DATA, "rasch").likelihood_ratios.loc["metric"]
    assert np.isnan(row["p"])
    assert row["note"] == "the two models are the same"


def test_loadings_do_not_depend_on_the_reference_group():
    one, other = (dk.fit_irt(DATA.select(reference=g), "2pl").loadings for g in ("g00", "g03"))
    columns = ["loading", "threshold"]
    assert other.loc[one.index, columns].to_numpy() == pytest.approx(
        one[columns].to_numpy(), abs=1e-3
    )


def test_simulations_find_the_dif_and_hold_the_level():
    design = dk.designs.many_countries(4, people=400, n_items=8, dif_sd=[1.5] + [0] * 7)
    methods = {"RMSD": dk.rmsd, "alignment": dk.alignment}
    methods["partial"] = lambda data, model: dk.invariance(data, model).item_tests
    study = dk.simulate(design, methods, replications=20, adjust="bonferroni")
    for name in methods:
        assert study.rate(name, "power").estimate >= 0.8
        assert study.rate(name, "type_1_error").estimate <= 0.03


@pytest.mark.parametrize("method", METHODS)
def test_the_charts_draw_and_agree_with_the_tables(method):
    result = method(DATA, "2pl")
    assert "item01 in g00; item02 in g03." in cell_result(result).plot().description
    assert result.plot_groups().description.startswith("Group means, from the highest: g03")
    assert picture(result.plot()).startswith(b"\x89PNG")
