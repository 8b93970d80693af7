"""Main effects and interactions of crossed groups."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import difkit as dk
from difkit.fitting.contrasts import contrasts_of

ANCHORS = ["q4", "q5", "q6", "q7"]
INTERACTION = "age x sex: (old vs young) x (m vs f)"


def crossed(seed=1, n=500):
    """q0 is harder for the old, and q1 has a pure interaction."""
    rng = np.random.default_rng(seed)
    old, male = np.repeat([0, 0, 1, 1], n), np.repeat([0, 1, 0, 1], n)
    known = 1.3 * (rng.normal(size=4 * n) - 0.4 * old)[:, None] + rng.logistic(size=(4 * n, 8))
    known[:, 0] -= old
    known[:, 1] += np.where(old == male, 0.5, -0.5)
    people = {"age": np.where(old, "old", "young"), "sex": np.where(male, "m", "f")}
    frame = pd.DataFrame((known > 0) * 1).add_prefix("q").assign(**people)
    return dk.read(frame, ["age", "sex"], "young / f")


def test_the_default_contrasts_tell_main_effects_from_the_interaction():
    result = dk.wald(crossed(), ANCHORS, "2pl")
    assert result.comparisons == ("age: old vs young", "sex: m vs f", INTERACTION)
    flagged = result.contrasts.xs("total", level="test").query("p < 0.001")
    assert flagged.index.tolist() == [("q0", "age: old vs young"), ("q1", INTERACTION)]
    by_group = dk.wald(crossed(), ANCHORS, "2pl", contrasts="reference")
    assert_allclose(result.omnibus.statistic, by_group.omnibus.statistic)
    assert result.final_model.converged and len(result.effects) == 24


def test_a_term_by_name_is_the_same_contrast_by_hand():
    weights = {"young / f": 1, "young / m": -1, "old / f": -1, "old / m": 1}
    named, by_hand = (
        dk.wald(crossed(), ANCHORS, "2pl", contrasts=choice)
        for choice in ("age x sex", {"mine": weights})
    )
    assert_allclose(named.omnibus.statistic, by_hand.omnibus.statistic)
    assert named.flagged == ["q1"]
    with pytest.raises(ValueError, match="'age', 'sex', 'age x sex'"):
        dk.wald(crossed(), ANCHORS, "2pl", contrasts="height")


def test_an_empty_cell_leaves_the_effects_that_the_others_show():
    factors = {"age": ("young", "young", "old"), "sex": ("f", "m", "f")}
    contrasts = contrasts_of(("a", "b", "c"), None, factors)
    assert contrasts.names == ("age: old vs young", "sex: m vs f")
    assert contrasts.matrix.tolist() == [[-1, 0, 1], [-1, 1, 0]]


def test_the_terms_of_three_factors_span_all_differences():
    cells = np.indices((3, 2, 2)).reshape(3, -1).astype(str)
    factors = dict(zip("abc", map(tuple, cells.tolist()), strict=True))
    groups = tuple(map(str, range(12)))
    assert np.linalg.matrix_rank(contrasts_of(groups, None, factors).matrix) == 11
    assert len(contrasts_of(groups, "a x b", factors).joint) == 2
