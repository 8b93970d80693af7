"""Designs whose people have covariates."""

import pickle

import numpy as np
import pytest
from pytest import approx

import difkit as dk

ITEMS = dk.Items(slope=np.ones(6), difficulty=np.linspace(-1, 1, 6))
PLAIN = {"sizes": (300, 200), "items": ITEMS, "means": (0, -0.5)}
DESIGN = dk.CovariateDesign(**PLAIN, covariates={"age": range(18, 71)})


def test_covariates_alone_change_no_answer():
    assert (DESIGN.sample(seed=1).answers == dk.Design(**PLAIN).sample(seed=1).answers).all()


def test_effects_by_group_are_those_of_a_plain_design():
    by_expression = DESIGN.with_dif_by("group == 'focal'", "item02", difficulty=0.5, slope=0.25)
    by_expression = by_expression.with_impact_by("group == 'focal'", 1.0)
    plain = dk.Design(**PLAIN | {"means": (0, 0.5)}).with_dif("item02", difficulty=0.5, slope=0.25)
    assert (by_expression.sample(seed=1).answers == plain.sample(seed=1).answers).all()


def test_dif_touches_only_its_people_and_items():
    design = pickle.loads(pickle.dumps(DESIGN.with_dif_by("age > 50", "item03", difficulty=1)))
    fair, data = DESIGN.sample(seed=1), design.sample(seed=1)
    people, items = np.nonzero(fair.answers > data.answers)
    assert set(items) == {2} and data.covariates["age"][people].min() > 50
    assert (fair.answers >= data.answers).all()


def test_more_people_leave_the_first_ones_as_they_were():
    small, large = (dk.designs.many_covariates(n).sample(seed=1).to_frame() for n in (200, 400))
    assert small.head(100).equals(large.head(100))


def test_dif_by_a_covariate_counts_as_dif():
    design = DESIGN.with_dif("item01", difficulty=1).with_dif_by("age > 50", "item02", difficulty=1)
    study = dk.simulate(design, {"Own": lambda data: [False, True, True, False, False, False]}, 2)
    assert study.rate("Own", "power").estimate == approx(1 / 2)
    assert study.rate("Own", "type_1_error").estimate == approx(1 / 4)


def test_a_folder_tells_designs_apart(tmp_path):
    methods = {"MH": dk.mantel_haenszel}
    dk.simulate(dk.designs.many_covariates(200, impact=0), methods, 1, folder=tmp_path)
    with pytest.raises(ValueError, match="design"):
        dk.simulate(dk.designs.many_covariates(200, impact=1), methods, 1, folder=tmp_path)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: DESIGN.with_dif_by("height > 2", "item01", slope=1), "columns age, group"),
        (lambda: DESIGN.with_dif_by("group", "item01", slope=1), "a number, or true or false"),
        (lambda: DESIGN.with_dif_by("age", "item99", slope=1), "'item99' is not one of"),
        (lambda: DESIGN.with_impact_by("age", np.nan), "finite"),
        (lambda: dk.CovariateDesign(**PLAIN), "at least one covariate"),
        (lambda: dk.CovariateDesign(**PLAIN, covariates={"age": 40}), "'age' must be a list"),
    ],
)
def test_mistakes_show_at_once(make, message):
    with pytest.raises(ValueError, match=message):
        make()
