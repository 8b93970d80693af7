import numpy as np
import pytest
from pytest import approx

import difkit as dk
from difkit.methods.one_item import item_difference, profile_loglik, three_views
from difkit.simulation.practice import practice_design


def rasch_fit(seed, **changes):
    design = practice_design(8, (300, 200), dif_items=2, dif_size=0.8, model="rasch", **changes)
    return dk.fit_irt(design.sample(seed), "rasch", design.anchors)


@pytest.mark.parametrize("se", ["observed", "sandwich"])
@pytest.mark.parametrize("seed", range(3))
def test_the_difference_and_its_covariance_give_the_wald_statistic(seed, se):
    design = practice_design(8, dif_items=2)
    result = dk.wald(design.sample(seed), design.anchors, "2pl", se=se)
    for item in design.item_names[:4]:
        v, covariance = item_difference(result.fit, item)
        estimates = result.fit.items.loc[item, ["slope", "intercept"]]
        assert v == approx((estimates.loc["focal"] - estimates.loc["reference"]).to_numpy())
        assert v @ np.linalg.solve(covariance, v) == approx(result.table.loc[item, "statistic"])


@pytest.mark.parametrize("seed", range(3))
def test_each_view_peaks_at_its_tests_statistic(seed):
    fit = rasch_fit(seed)
    top = item_difference(fit, "item01")[0][1]
    assert profile_loglik(fit, "item01", np.array([top])) == approx([fit.loglik], abs=0.005)
    views = three_views(fit, "item01", top * np.linspace(0.85, 1.15, 13))
    for heights, test in zip(
        views.values(), [dk.likelihood_ratio, dk.wald, dk.lagrange], strict=True
    ):
        statistic = test(fit.data, fit.anchors, "rasch").table.loc["item01", "statistic"]
        assert heights.max() == approx(statistic, rel=0.005, abs=0.01)


def test_an_item_that_a_group_never_solves_has_a_profile_but_no_top():
    design = practice_design(8, (200, 50), model="rasch").with_dif("item01", difficulty=30)
    fit = dk.fit_irt(design.sample(seed=1), "rasch", design.anchors)
    assert all(np.isnan(part).all() for part in item_difference(fit, "item01"))
    heights = profile_loglik(fit, "item01", np.array([-12.0, -3, -1, 0]))
    assert (np.diff(heights) < 0).all()
    assert heights[0] == approx(fit.loglik, abs=0.01)


def test_what_has_no_such_picture_is_refused():
    fit, zero = rasch_fit(1), np.zeros(1)
    with pytest.raises(ValueError, match="leave 'item08' out"):
        profile_loglik(fit, "item08", zero)
    with pytest.raises(ValueError, match="model='rasch'"):
        profile_loglik(dk.fit_irt(fit.data, "2pl", fit.anchors), "item01", zero)
    with pytest.raises(ValueError, match="item99"):
        item_difference(fit, "item99")
    ordered = dk.datasets.verbal_aggression(categories=3)
    three = dk.designs.harpole(sizes=(200, 200, 200)).sample(seed=1)
    for data in (ordered, three):
        with pytest.raises(ValueError, match="two groups and a binary item"):
            item_difference(dk.fit_irt(data, "2pl"), data.items[0])
