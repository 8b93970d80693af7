"""The draws equal those that NumPy 2.6's `default_rng(7)` gave, in the same order."""

import pytest

from difkit.teaching.draws import TAIL, Draws


def test_the_stream_is_frozen():
    draws = Draws(7)
    assert "".join(draws.shuffled("abcdefghijklmnopqrst")) == "dimnoqkpbgahesftrcjl"
    assert draws.uniform(1.2, 2, 2).tolist() == [1.6036386071663626, 1.642797881659594]
    assert draws.seed() == 4590934738454890714
    normal = draws.normal(50_000)
    assert (abs(normal) > TAIL).sum() == 12  # so the rare way through the tail is taken too
    assert [normal.sum(), normal[-1]] == pytest.approx(
        [-273.42710669338504, -0.12574650996569728], abs=1e-9
    )
