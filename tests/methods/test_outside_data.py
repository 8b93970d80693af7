"""What every IRT method must get right on data that difkit did not design."""

import numpy as np
import pytest

import difkit as dk
from benchmarks.outside_data import Scenario
from benchmarks.verdict import read
from difkit.fitting.tidying import with_thin_categories_merged


def table_of(*args, seed=0, **kwargs):
    return Scenario(*args, **kwargs).draw(seed)[0]


@pytest.mark.parametrize("seed", [0, 1])
def test_an_adaptive_test_reaches_the_true_maximum(seed):
    data = read(table_of(n_items=60, sizes=(700, 700), given="adaptive", seed=seed))
    fit = dk.fit_irt(data, "2pl")
    assert (fit.items["slope"].dropna() > 0).all()
    assert fit.groups["mean"].iloc[1] == pytest.approx(-0.8, abs=0.12)


def test_a_reversed_item_in_booklets_keeps_its_falling_curve():
    table = table_of(n_items=15, sizes=(1500, 1500), given="booklets")
    straight = dk.fit_irt(read(table), "2pl")
    turned = dk.fit_irt(read(table.assign(q3=1 - table["q3"])), "2pl")
    assert turned.loglik == pytest.approx(straight.loglik, abs=0.01)
    assert turned.items["slope"]["q3"].tolist() == pytest.approx(
        (-straight.items["slope"]["q3"]).tolist(), abs=0.01
    )


@pytest.mark.parametrize(
    ("items", "name"),
    [("2pl", "2PL"), ("3pl", "3PL"), ("graded", "graded"), ("partial credit", "GPCM")],
)
def test_the_model_that_made_the_data_is_chosen(items, name):
    assert dk.fit_irt(read(table_of(items, 12, (1000, 1000)))).model == name


def test_guessing_is_chosen_item_by_item_and_costs_no_degree_of_freedom():
    result = dk.wald(read(table_of("mixed guessing", sizes=(3000, 3000))))
    guessed = np.array(result.fit.calibration.models) == "3pl"
    assert guessed[1::2].sum() >= 8 and guessed[::2].sum() <= 1
    assert set(result.table["df"].dropna()) == {2}
    assert not result.flagged


def test_no_guessing_is_found_in_a_questionnaire_or_by_sheer_size():
    assert dk.fit_irt(dk.datasets.verbal_aggression()).model == "2PL"
    assert dk.fit_irt(dk.designs.harpole().resized(60_000).sample(seed=1)).model == "2PL"


def test_very_large_data_choose_their_model_on_a_sample_in_any_row_order(monkeypatch):
    monkeypatch.setattr("difkit.fitting.model_choice.MOST_ANSWERS", 0)
    monkeypatch.setattr("difkit.fitting.model_choice.ENOUGH_ANSWERS", 24_000)
    table = table_of("3pl", 12, (3000, 3000))
    first, second = (dk.fit_irt(read(rows)) for rows in (table, table[::-1]))
    assert first.model == "3PL" and first.groups["n"].sum() == 6000
    assert first.calibration.notes == second.calibration.notes


def test_a_named_3pl_still_tests_guessing():
    data = read(table_of("3pl", 10))
    assert set(dk.wald(data, data.items[:4], "3pl").table["df"].dropna()) == {3}


@pytest.mark.parametrize("strategy", ["sparse", "wald2", "mean_p", "purify"])
def test_no_reference_group_changes_the_anchors(strategy):
    data = read(table_of("3pl", 12, (300,) * 3, n_dif=3))
    found = {
        tuple(dk.select_anchors(data.select(reference=group), 4, strategy)) for group in data.groups
    }
    assert len(found) == 1


@pytest.mark.parametrize("method", [dk.detect, dk.wald, dk.likelihood_ratio, dk.mimic, dk.lord])
def test_a_tiny_group_is_set_aside_and_named(method):
    table = table_of("graded", 8, (300, 300), n_dif=1, harder=1)
    table.loc[:2, "group"] = "other"
    result, without = method(read(table)), method(read(table[3:]))
    assert result.table["p"].equals(without.table["p"]) and result.flagged
    assert "fewer than 20 people: other (3)." in repr(result)


def test_a_tiny_reference_group_is_refused():
    table = table_of()
    table.loc[:2, "group"] = "other"
    with pytest.raises(ValueError, match=r"'other' has 3 people.*another reference"):
        dk.detect(dk.read(table, "group", "other"))


def thin():
    table = table_of("graded", 8, (300, 300))
    table.loc[table["group"] == "g01", "q0":"q5"] = table.loc[:, "q0":"q5"].clip(upper=3)
    return read(table)


def test_thin_categories_are_merged_with_their_neighbour():
    data = thin()
    merged, note = with_thin_categories_merged(data)
    assert merged.codes[0] == (0, 1, 2, 3) and "q0 (3 to 4)" in note
    assert (merged.answers[:, 0] == data.answers[:, 0].clip(max=3)).all()
    assert data.codes[0] == (0, 1, 2, 3, 4) and data.answers[:, 0].max() == 4


@pytest.mark.parametrize("model", [None, "graded"])
def test_thin_categories_keep_no_item_from_being_an_anchor(model):
    assert dk.select_anchors(thin(), model=model).table["criterion"].notna().all()


@pytest.mark.parametrize("model", ["graded", "gpcm"])
def test_an_empty_middle_category_gives_the_likelihood_without_it(model):
    table = table_of("partial credit", 5, (300, 300))
    table.loc[(table["group"] == "g01") & (table["q0"] == 2), "q0"] = 1
    data = read(table)
    both = dk.fit_irt(data, model, anchors=[])
    first = dk.fit_irt(data.select(groups="g00"), model)
    second = dk.fit_irt(
        data.select(groups="g01"), {"q0": "graded"} | dict.fromkeys(data.items[1:], model)
    )
    # Dropping a category keeps the graded model, and changes the partial credit model a little.
    assert both.loglik == pytest.approx(
        first.loglik + second.loglik, abs=0.01 if model == "graded" else 10
    )
    assert "answered 2, so a step has no estimate" in both.items.loc[("q0", "g01"), "note"]


@pytest.mark.parametrize(
    ("given", "sizes"), [("common items", (500, 500)), ("chained", (500,) * 4)]
)
def test_forms_with_few_common_items_leave_some_to_test(given, sizes):
    table, truth = Scenario(n_items=50, sizes=sizes, given=given, n_dif=2, harder=1.5).draw(0)
    result = dk.wald(read(table), alpha=0.01)
    assert result.flagged == [f"q{j}" for j in np.flatnonzero(truth.has_dif)]


@pytest.mark.parametrize("method", [dk.detect, dk.wald, dk.wald2, dk.mimic, dk.lagrange])
def test_an_item_that_the_reference_never_saw_is_tested_in_the_others(method):
    table, truth = Scenario(n_items=10, sizes=(1000,) * 3, n_dif=1, harder=1).draw(0)
    item = f"q{truth.has_dif.argmax()}"
    table.loc[table["group"] == "g00", item] = np.nan
    row = method(read(table)).table.loc[item]
    assert row["flagged"] and row["df"] == 2 and "nobody in g00" in row["note"]


def test_rare_answers_cannot_inflate_the_lagrange_test():
    table = table_of(n_items=10, sizes=(50, 50)).assign(q0=1)
    table.loc[[3, 17], "q0"] = 0
    data = read(table)
    score, ratio = (
        method(data, data.items[5:], "2pl") for method in (dk.lagrange, dk.likelihood_ratio)
    )
    assert score.table.loc["q0", "p"] == pytest.approx(ratio.table.loc["q0", "p"], rel=0.01)
    assert "too rare for a score test" in score.table.loc["q0", "note"]


def test_wald2_needs_an_item_to_test():
    data = read(table_of())
    with pytest.raises(ValueError, match="at least one anchor and one other"):
        dk.wald2(data, data.items)


def test_a_design_draws_partial_credit_items_whose_steps_need_not_rise():
    steps = np.tile([0.5, -0.5, 1.0], (6, 1)) + np.linspace(-1, 1, 6)[:, None]
    design = dk.Design(sizes=(10_000, 10_000), items=dk.Items(np.full(6, 1.2), steps), model="gpcm")
    fit = dk.fit_irt(design.sample(seed=1))
    assert fit.model == "GPCM"
    assert fit.parameters.difficulty[0] == pytest.approx(steps, abs=0.1)
    assert dk.Design.from_fit(fit).model == "gpcm"
    with pytest.raises(ValueError, match="rising steps"):
        dk.Design(sizes=(9, 9), items=design.items, model="gpcm", true_model="graded")
