from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

import difkit as dk
from difkit.results import adjust_p

P = np.array([0.04, 0.001, np.nan, 0.03, 0.5, 0.01])


@pytest.mark.parametrize(
    ("adjust", "expected"),
    [  # R: p.adjust(c(0.04, 0.001, NA, 0.03, 0.5, 0.01), method)
        ("none", P),
        ("bonferroni", [0.2, 0.005, np.nan, 0.15, 1, 0.05]),
        ("holm", [0.09, 0.005, np.nan, 0.09, 0.5, 0.04]),
        ("bh", [0.05, 0.005, np.nan, 0.05, 0.5, 0.025]),
    ],
)
def test_adjustments_equal_rs(adjust, expected):
    assert adjust_p(P, adjust) == pytest.approx(expected, nan_ok=True)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12).map(np.array))
def test_adjustments_are_ordered_and_bh_equals_scipys(p):
    by_strictness = [adjust_p(p, name) for name in ("none", "bh", "holm", "bonferroni")]
    assert (np.diff(by_strictness, axis=0) >= -1e-12).all()
    assert by_strictness[1] == pytest.approx(false_discovery_control(p))


def test_one_decision_drives_list_table_and_text():
    design = dk.designs.harpole()
    result = dk.wald(design.sample(3), design.anchors, "2pl")
    counts = set()
    for adjust in ("none", "bh", "bonferroni"):
        decided = replace(result, adjust=adjust)
        table = decided.table
        assert decided.flagged == table.index[table["flagged"].fillna(False)].tolist()
        assert decided.flagged == table.index[table["p_adjusted"] < 0.05].tolist()
        assert f"{len(decided.flagged)} of 16 tested" in repr(decided)
        counts.add(len(decided.flagged))
    assert len(counts) > 1


def test_editing_a_table_touches_no_other_result():
    design = dk.designs.harpole()
    first, second = (dk.wald(design.sample(1), design.anchors, "2pl") for _ in range(2))
    first.table.index.name = first.table.columns.name = "mine"
    first.table.loc[:, "p"] = 0.0
    assert second.table.index.name == "item" and second.table.columns.name is None
    assert first.flagged == second.flagged
