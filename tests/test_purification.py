import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from difkit.anchors.purification import MAX_ROUNDS, purify

ALL = np.ones(4, dtype=bool)


def scripted(*rounds):
    """A test that flags the given positions, round by round."""
    script = iter(rounds)
    return lambda anchors: np.isin(np.arange(4), next(script))


def test_nothing_flagged_settles_at_once():
    result = purify(scripted([]), ALL)
    assert result.settled and result.anchors.all() and len(result.flagged) == 1


def test_a_cleared_item_returns():
    result = purify(scripted([0, 1], [0], [0]), ALL)
    assert result.settled and result.anchors.tolist() == [False, True, True, True]


def test_an_item_outside_the_start_never_enters():
    result = purify(scripted([1], [1]), np.array([False, True, True, True]))
    assert result.anchors.tolist() == [False, False, True, True]


def test_a_cycle_keeps_the_items_that_it_never_flags():
    result = purify(scripted([3], [0], [1], [0]), ALL)
    assert not result.settled and "cycle" in result.note
    assert result.anchors.tolist() == [False, False, True, True]


def test_everything_flagged_keeps_the_last_set():
    result = purify(scripted([0], [0, 1, 2]), ALL, fewest=2)
    assert not result.settled and "too few" in result.note
    assert result.anchors.tolist() == [False, True, True, True]


def test_rounds_are_capped():
    result = purify(scripted([0], [1], [2]), ALL, max_rounds=2)
    assert not result.settled and len(result.flagged) == 2
    assert result.anchors.tolist() == [True, False, True, True]


@given(st.integers(0, 10_000))
def test_any_search_ends_with_enough_anchors(seed):
    rng = np.random.default_rng(seed)
    result = purify(lambda anchors: rng.random(4) < 0.4, ALL, fewest=2)
    assert result.anchors.sum() >= 2 and len(result.flagged) <= MAX_ROUNDS
