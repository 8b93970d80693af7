"""What users of DIF tools have run into, and bad input, for all three observed-score tests."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import difkit as dk
from difkit.methods.observed import gaps

pytestmark = pytest.mark.parametrize("method", [dk.mantel_haenszel, dk.logistic, dk.sibtest])
ITEMS = [f"q{j}" for j in range(12)]
NUMBERS = ["statistic", "df", "p", "effect"]


def answers(groups="ab", n=400, skip=0.0, seed=1):
    """q0 is much harder for the last group; q10 and q11 have four categories."""
    rng = np.random.default_rng(seed)
    group = np.repeat(list(groups), n)
    known = rng.normal(size=(len(group), 1)) + rng.logistic(size=(len(group), 12))
    known[group == groups[-1], 0] -= 1.5
    scores = (known > np.linspace(-1, 1, 12)).astype(float)
    scores[:, 10:] = np.digitize(known[:, 10:], [-1.5, 0, 1.5])
    scores[rng.random(scores.shape) < skip] = np.nan
    return pd.DataFrame(scores, columns=ITEMS).assign(group=group)


def read(frame, reference="a"):
    return dk.read(frame, "group", reference)


@pytest.mark.parametrize("skip", [0, 0.15])
def test_order_of_rows_and_items_and_names_of_groups_do_not_matter(method, skip):
    frame = answers("abc", skip=skip)
    if skip:  # two booklets of one length, and people who fit into both
        frame.loc[::3, ITEMS[1:5]] = frame.loc[1::3, ITEMS[5:9]] = np.nan
        frame.loc[::20, ITEMS[1:9]] = np.nan
    other = frame.sample(frac=1, random_state=1).iloc[:, ::-1]
    other["group"] = other["group"].map({"a": "z", "b": "y", "c": "x"})
    assert_frame_equal(method(read(frame)).table, method(read(other, "z")).table.loc[ITEMS])


def test_the_sign_follows_the_reference(method):
    one, other = (method(read(answers(), reference)) for reference in "ab")
    favours_reference = 1 if method is dk.sibtest else -1
    assert (np.sign(one.table.loc["q0", "effect"]), one.flagged[0]) == (favours_reference, "q0")
    assert_allclose(one.table["effect"], -other.table["effect"], atol=1e-7)
    assert_allclose(one.table["statistic"], other.table["statistic"], atol=1e-7)


def test_anchors_are_picked_by_name_and_left_untested(method):
    anchors = ["q9", "q2", "q7", "q11", "q4"]
    result = method(read(answers()), anchors)
    assert result.anchors == ("q2", "q4", "q7", "q9", "q11")
    assert set(result.table.loc[anchors, "note"]) == {"anchor"}
    assert result.table["flagged"].isna().sum() == 5 and result.untested == []
    alone = method(read(answers()[[*anchors, "q0", "group"]]), anchors)
    assert_allclose(
        alone.table.loc["q0", NUMBERS].tolist(), result.table.loc["q0", NUMBERS].tolist()
    )


def test_a_third_group_is_neither_ignored_nor_merged(method):
    frame = answers("abc")
    result, two = method(read(frame)), method(read(frame.query("group != 'b'")))
    contrasts = result.contrasts.xs("total", level="test")
    assert_frame_equal(contrasts.xs("c", level="group")[NUMBERS], two.table[NUMBERS])
    assert contrasts.loc["q0", "flagged"].tolist() == [False, True]
    assert result.table.loc["q0", "df"] == 2 * two.table.loc["q0", "df"]
    assert result.table.loc["q0", "effect"] == contrasts.loc[("q0", "c"), "effect"]


def test_a_missing_answer_is_neither_right_nor_wrong(method):
    frame = answers()
    frame.loc[400:600, "q1"] = np.nan
    with_gaps = method(read(frame), ITEMS[2:]).table.loc["q1", NUMBERS]
    without_them = method(read(frame.dropna()), ITEMS[2:]).table.loc["q1", NUMBERS]
    # SIBTEST's reliability takes the matching items' means from everyone, skippers included.
    rtol = 0.005 if method is dk.sibtest else 1e-7
    assert_allclose(with_gaps.tolist(), without_them.tolist(), rtol=rtol)


def test_rows_with_no_answers_change_nothing(method):
    data = read(answers())
    padded = replace(
        data,
        answers=np.vstack([np.full((30, 12), -1), data.answers]),
        membership=np.r_[np.arange(30) % 2, data.membership],
    )
    assert_frame_equal(method(padded).table, method(data).table)


def test_an_item_that_a_group_never_saw(method):
    frame = answers()
    frame.loc[frame["group"] == "b", "q3"] = np.nan
    result = method(read(frame))
    assert result.untested == ["q3"] and result.table.loc["q3", "note"] == "nobody in b answered it"
    assert result.table.loc["q3", NUMBERS].isna().all()
    assert_frame_equal(result.table.drop("q3"), method(read(frame.drop(columns="q3"))).table)


def test_the_other_groups_are_still_compared_on_it(method):
    frame = answers("abc")
    frame.loc[frame["group"] == "b", "q0"] = np.nan
    table = method(read(frame)).table
    assert table.loc["q0", "flagged"] and table.loc["q0", "note"] == "no contrast for b"
    assert table.loc["q0", "df"] == table.loc["q1", "df"] / 2


def test_groups_that_share_no_item(method):
    data = read(answers())
    unseen = (np.arange(12) < 6) == (data.membership[:, None] == 0)
    result = method(replace(data, answers=np.where(unseen, -1, data.answers)), purify=True)
    assert result.untested == ITEMS and result.table["note"].str.startswith("nobody in").all()


def test_an_item_that_everyone_answered_alike_is_no_test(method):
    row = method(read(answers().assign(q3=1))).table.loc["q3"]
    assert row["flagged"] is pd.NA and row["note"] == "everyone gave the same answer"


def test_an_item_constant_in_one_group(method):
    frame = answers()
    frame.loc[frame["group"] == "b", "q3"] = 1
    row = method(read(frame)).table.loc["q3"]
    assert np.isnan(row["effect"]) and row["note"]
    assert row["flagged"] is pd.NA if method is dk.sibtest else row["flagged"]


def test_a_category_unused_in_one_group_or_in_a_pair(method):
    frame = answers("abc")
    frame.loc[(frame["group"] != "c") & (frame["q10"] == 1), "q10"] = 2
    contrast = method(read(frame)).contrasts.loc[("q10", "b", "total"), ["statistic", "df"]]
    alone = method(read(frame.query("group != 'c'"))).table.loc["q10", ["statistic", "df"]]
    assert_allclose(contrast.tolist(), alone.tolist(), equal_nan=False)


def test_totals_that_nobody_obtained(method):
    frame = answers()
    doubled = frame.assign(**{item: 2 * frame[item] + 1 for item in ITEMS})  # only even totals
    assert_allclose(
        method(read(doubled)).table["statistic"], method(read(frame)).table["statistic"]
    )


def test_purification_with_nothing_or_everything_flagged(method):
    data = read(answers())
    nothing = method(data, purify=True, alpha=1e-200)
    everything = method(data, purify=True, adjust="none", alpha=1 - 1e-12)
    assert nothing.flagged == [] and "settled after 1 round" in nothing.notes[0]
    assert len(everything.flagged) >= 11 and "too few items" in everything.notes[0]


def test_purification_tests_the_anchor_that_it_drops(method):
    data = read(answers(n=1000))
    result = method(data, ITEMS[:10], purify=True)
    assert result.anchors == tuple(ITEMS[1:10]) and result.flagged == ["q0"]
    assert_frame_equal(result.table, method(data, ITEMS[1:10]).table)


def test_working_in_small_blocks_changes_nothing(method, monkeypatch):
    data = read(answers("abc", n=150, skip=0.2))
    whole = method(data, pairs=True)
    monkeypatch.setattr(gaps, "BLOCK_CELLS", 100)
    assert_frame_equal(method(data, pairs=True).contrasts, whole.contrasts)


def test_bad_input_is_refused_with_the_remedy(method):
    data = read(answers())
    surveys = [
        ((replace(data, weights=np.ones(800)),), "weights=.*dk.mantel_haenszel or dk.wald"),
        ((replace(data, cluster=np.arange(800) // 20),), "cluster=.*dk.mantel_haenszel or dk.wald"),
    ]
    for arguments, message in [
        *([] if method is dk.mantel_haenszel else surveys),
        ((data.select(groups="a"),), "compares groups"),
        ((data, ["q1", "nope"]), "'nope' is not an item"),
        ((data, []), "Give more anchors"),
        ((data, ITEMS), "none is left to test"),
        ((replace(data, codes=((0, 10**9), *data.codes[1:])),), "codes of 'q0'"),
    ]:
        with pytest.raises(ValueError, match=message):
            method(*arguments)
    with pytest.raises(TypeError, match=r"dk\.read"):
        method(data.to_frame())
    with pytest.raises(ValueError, match="adjust='fdr'"):
        method(data, adjust="fdr")


@given(seed=st.integers(0, 10**6), n=st.integers(1, 25), skip=st.sampled_from([0, 0.3, 0.9]))
def test_tiny_data_give_a_test_or_a_reason(method, seed, n, skip):
    rng = np.random.default_rng(seed)
    drawn = rng.integers([2, 2, 2, 3, 4], size=(3 * n, 5))
    data = dk.Responses(
        answers=np.where(rng.random(drawn.shape) < skip, -1, drawn),
        items=tuple(ITEMS[:5]),
        codes=tuple(tuple(range(k)) for k in [2, 2, 2, 3, 4]),
        membership=np.arange(3 * n) % 3,
        groups=("a", "b", "c"),
    )
    result = method(data, pairs=True, purify=True)
    for table in (result.table, result.contrasts):
        untested = table["p"].isna()
        assert (table.loc[untested, "note"] != "").all()
        assert (table.loc[~untested, "statistic"] >= 0).all()
        assert (table.loc[~untested, "df"] >= 1).all()
        assert not table["note"].str.contains("converge").any()
        assert not np.isinf(table["effect"]).any()
    assert len(result.effects) == 15
