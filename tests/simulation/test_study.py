import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import difkit as dk
from difkit.simulation import Replication, Study


def study_of(pairs, outcome="power"):
    return Study(Replication(n, {"m": {outcome: pair}}, {}) for n, pair in enumerate(pairs))


def test_one_test_a_replication_gives_wilsons_interval():
    wilson = stats.binomtest(100, 2000).proportion_ci(method="wilson")
    rate = study_of([(1, 1)] * 100 + [(0, 1)] * 1900).rate("m", "power")
    assert rate == pytest.approx((0.05, *wilson), abs=2e-5)


def test_bias_gets_the_t_interval():
    errors = np.random.default_rng(1).normal(size=12)
    rate = study_of([(e, 1) for e in errors], "bias/mean/focal").rate("m", "bias/mean/focal")
    assert rate[1:] == pytest.approx(stats.ttest_1samp(errors, 0).confidence_interval())


def test_intervals_cover_when_tests_err_together():
    rng, covered = np.random.default_rng(1), []
    for _ in range(600):
        flags = rng.binomial(10, rng.beta(0.5, 4.5, size=100))
        rate = study_of([(k, 10) for k in flags]).rate("m", "power")
        covered.append(rate.low <= 0.1 <= rate.high)
    assert 0.925 < np.mean(covered) < 0.975


@given(st.lists(st.integers(0, 10), min_size=1, max_size=30))
def test_an_interval_holds_its_estimate_and_stays_a_share(hits):
    rate = study_of([(k, 10) for k in hits]).rate("m", "power")
    assert 0 <= rate.low <= rate.estimate <= rate.high <= 1
    assert rate.low < rate.high


def test_nothing_counted_is_nan():
    assert np.isnan(study_of([(0, 0)]).rate("m", "power")).all()
    assert np.isnan(Study([]).rate("m", "power")).all()
    assert Study([]).summary.empty


def test_designs_that_share_their_luck_do_not_narrow_the_interval():
    design = dk.designs.harpole()
    once, twice = (dk.simulate([design] * n, {"Wald": dk.wald}, 10) for n in (1, 2))
    bias = "bias/mean/focal"
    assert twice.rate("Wald", bias) == pytest.approx(once.rate("Wald", bias))
    assert twice.summary["design"].unique().tolist() == [0, 1]


def test_a_grid_is_its_designs_side_by_side():
    grid = {"small": dk.designs.harpole((200, 200)), "three": dk.designs.harpole((200, 200, 200))}
    study = dk.simulate(grid, {"Wald": dk.wald}, 4, seed=[5, 6])
    alone = dk.simulate(grid["three"], {"Wald": dk.wald}, 4, seed=6)
    assert study.where(design="three").replications == alone.replications
    for name in ("summary", "confusion", "bias", "outcomes"):
        rows, expected = getattr(study, name).query("design == 'three'"), getattr(alone, name)
        assert rows[expected.columns].reset_index(drop=True).equals(expected)
    assert study.confusion.groupby(["sizes", "group"])["estimate"].sum().tolist() == pytest.approx(
        [1] * 3
    )
    assert study.failures.empty
    with pytest.raises(ValueError, match="No design has"):
        study.where(focal_sd=9)


def test_failures_are_counted_and_shown_as_text():
    failed = [Replication(n, {}, {"<i>m": "<script>"}) for n in (0, 1)]
    study = Study([*failed, Replication(2, {"<i>m": {"power": (1, 2)}}, {})])
    assert study.summary[["estimate", "replications", "failures"]].values.tolist() == [[0.5, 1, 2]]
    assert "failed on 2 of 3 data sets, most often with: <script>" in repr(study)
    assert "<script>" not in study._repr_html_()
    assert "<i>" not in study._repr_html_()
