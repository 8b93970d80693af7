"""Groups that saw different items, tiny groups and thin categories, under any reference group."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import difkit as dk

each_method = pytest.mark.parametrize("method", [dk.mantel_haenszel, dk.logistic, dk.sibtest])


def answers(sizes, n_items=12, seed=0, harder=()):
    """Groups a, b, ...; `harder` has (group, item) pairs."""
    rng = np.random.default_rng(seed)
    group = np.repeat(list("abcd"[: len(sizes)]), sizes)
    known = 1.3 * rng.normal(size=(len(group), 1)) + rng.logistic(size=(len(group), n_items))
    known -= rng.uniform(-1.5, 1.5, n_items)
    for name, item in harder:
        known[group == name, item] -= 1.5
    return pd.DataFrame((known > 0) * 1.0).add_prefix("q").assign(group=group)


def chained():
    """Neighbouring forms share six items, and no item is on three forms."""
    frame = answers([300] * 4, 30, harder=[("b", 7), ("d", 19)])
    for k, name in enumerate("abcd"):
        unseen = [f"q{j}" for j in range(30) if not 6 * k <= j < 6 * k + 12]
        frame.loc[frame["group"] == name, unseen] = np.nan
    return frame


@each_method
@pytest.mark.parametrize(("pair", "first"), [("ab", 6), ("bc", 12), ("cd", 18)])
def test_a_link_of_chained_forms_is_tested_as_in_its_two_groups_alone(method, pair, first):
    data, link = dk.read(chained(), "group", "a"), [f"q{first + j}" for j in range(6)]
    alone = method(data.select(groups=list(pair), items=link)).table
    among_all = method(data).table.loc[link]
    assert_allclose(among_all[["statistic", "df"]], alone[["statistic", "df"]], rtol=1e-5)
    assert_allclose(among_all["effect"].abs(), alone["effect"].abs(), rtol=1e-5)


def test_a_stray_answer_does_not_break_a_link():
    frame = chained()
    expected = dk.mantel_haenszel(dk.read(frame, "group", "a")).table.loc["q7", "statistic"]
    frame.loc[frame.index[-1], "q7"] = frame.loc[frame.index[400], "q0"] = 1
    found = dk.mantel_haenszel(dk.read(frame, "group", "a")).table.loc["q7", "statistic"]
    assert found == pytest.approx(expected)


@each_method
def test_the_joint_test_and_purification_do_not_depend_on_the_reference(method):
    frame = answers([300, 200, 100, 4], harder=[("c", 0), ("b", 1)])
    frame.loc[frame["group"] == "a", "q0"] = frame.loc[::7, "q5"] = np.nan
    first, *others = (method(dk.read(frame, "group", name), purify=True) for name in "abcd")
    assert {"q0", "q1"} <= set(first.flagged)
    for other in others:
        assert_allclose(other.omnibus.p, first.omnibus.p, rtol=1e-4)
        assert other.notes == first.notes and not np.isnan(other.omnibus.effect).any()


@each_method
def test_an_item_that_the_reference_never_saw_has_an_effect_and_a_true_note(method):
    frame = answers([300, 400, 300], harder=[("c", 0)])
    frame.loc[frame["group"] == "a", "q0"] = np.nan
    row, direct = (method(dk.read(frame, "group", name)).table.loc["q0"] for name in "ab")
    assert row["note"] == "nobody in a answered it; the effect is against b"
    assert row["flagged"] and row["effect"] == pytest.approx(direct["effect"])


@each_method
def test_a_tiny_group_is_left_out_of_the_joint_test_and_keeps_its_contrast(method):
    data = dk.read(answers([300, 300, 5]), "group", "a")
    result, without = method(data), method(data.select(groups=["a", "b"]))
    assert_allclose(result.table[["p", "effect"]], without.table[["p", "effect"]], rtol=1e-4)
    assert result.table["note"].str.contains("leaves out c, with fewer than 20").all()
    assert result.comparisons == ("b", "c")


@each_method
def test_tiny_groups_alone_give_no_joint_test(method):
    result = method(dk.read(answers([300, 3, 3]), "group", "a"))
    assert len(result.untested) == 12 and result.table["note"].str.len().all()


def test_a_category_that_two_people_chose_does_not_flag_an_item():
    frame = answers([900, 60])
    expected = dk.mantel_haenszel(dk.read(frame, "group", "a"), ["q1", "q2"], correct=False)
    rare = frame.index[(frame["group"] == "b") & (frame["q0"] == 1)][:2]
    frame.loc[rare, "q0"] = 2
    row = dk.mantel_haenszel(dk.read(frame, "group", "a"), ["q1", "q2"], nominal=True).table.iloc[0]
    assert row["df"] == 1 and row["note"] == "rare answers were pooled"
    assert row["p"] == pytest.approx(expected.table["p"].iloc[0], abs=0.15)
