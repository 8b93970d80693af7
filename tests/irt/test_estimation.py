import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import difkit as dk
from difkit.fitting.conditional import sequential_z
from difkit.irt.effects import areas
from difkit.irt.layout import layout_of
from difkit.irt.linking import rescale
from difkit.irt.solver import model as model_module
from difkit.irt.solver.arrow import Arrow, Inverse
from difkit.irt.solver.em import em_cycle
from difkit.irt.solver.evaluation import evaluate
from difkit.irt.solver.limits import group_model
from difkit.irt.solver.sample import Sample

DESIGN = dk.designs.harpole((400, 300, 300), focal_sd=1.5)


@given(st.integers(0, 4), st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(0, 999))
def test_an_arrow_solves_like_its_dense_matrix(n_shared, own, seed):
    rng, edges = np.random.default_rng(seed), np.cumsum([n_shared, *own])
    dense = np.eye(edges[-1])
    spans = list(map(slice, edges, edges[1:], strict=False))
    for span in spans:
        root = np.zeros((edges[-1], 6))
        root[:n_shared], root[span] = (
            rng.normal(size=(n_shared, 6)),
            rng.normal(size=root[span].shape),
        )
        dense += root @ root.T
    borders, blocks = [dense[s, :n_shared] for s in spans], [dense[s, s] for s in spans]
    arrow, b = Arrow(dense[:n_shared, :n_shared], borders, blocks), rng.normal(size=(edges[-1], 2))
    assert arrow @ b == pytest.approx(dense @ b)
    assert Inverse(arrow) @ b == pytest.approx(np.linalg.solve(dense, b), abs=1e-6)


def test_an_indefinite_matrix_is_refused():
    with pytest.raises(np.linalg.LinAlgError):
        Inverse(Arrow(np.array([[1.0]]), [np.array([[2.0]])], [np.array([[1.0]])]))


@pytest.mark.parametrize("se", ["observed", "sandwich"])
def test_blocks_for_each_group_give_the_dense_result(monkeypatch, se):
    dense = dk.wald(DESIGN.sample(1), DESIGN.anchors, "2pl", se=se)
    monkeypatch.setattr(model_module, "SMALL", 0)
    blocks = dk.wald(DESIGN.sample(1), DESIGN.anchors, "2pl", se=se)
    assert len(blocks.fit.estimate.inverse.arrow.blocks) == 3
    assert blocks.omnibus.statistic == pytest.approx(dense.omnibus.statistic, rel=1e-4, nan_ok=True)


@pytest.mark.parametrize("model", ["2pl", "3pl"])
def test_em_climbs_to_newtons_maximum_and_stays_there(model):
    estimate = dk.fit_irt(DESIGN.sample(1), model, DESIGN.anchors).estimate
    constraints, n_nodes = estimate.model, estimate.point.n_nodes
    assert em_cycle(constraints, estimate.table, n_nodes) == pytest.approx(estimate.table, abs=2e-3)
    table, heights = constraints.values, []
    for _ in range(4):
        likelihood = evaluate(constraints.sample, table, n_nodes, None)
        heights.append(constraints.with_prior(likelihood, table).value)
        table = em_cycle(constraints, table, n_nodes)
    assert (np.diff([*heights, estimate.objective]) > 0).all()


def test_rescaling_keeps_the_likelihood():
    estimate = dk.fit_irt(DESIGN.sample(1), "2pl", DESIGN.anchors).estimate
    moved = rescale(
        estimate.model.layout, estimate.table, np.array([1, -2, 0.5]), np.log([2, 0.5, 1])
    )
    again = evaluate(estimate.model.sample, moved, estimate.point.n_nodes, None)
    assert again.value == pytest.approx(estimate.loglik)


@given(st.integers(0, 999))
def test_sequential_z_gives_schur_complements(seed):
    rng = np.random.default_rng(seed)
    root, d = rng.normal(size=(3, 8)), rng.normal(size=3)
    v = root @ root.T
    z, shift = sequential_z(d, v, np.ones(3, bool))
    assert z @ z == pytest.approx(d @ np.linalg.solve(v, d))
    assert shift[1] == pytest.approx(d[1] - v[0, 1] / v[0, 0] * d[0])
    assert z[1] ** 2 == pytest.approx(shift[1] ** 2 / (v[1, 1] - v[0, 1] ** 2 / v[0, 0]))
    assert sequential_z(d, v, np.array([False, True, False]))[0] == pytest.approx(
        [0, d[1] / np.sqrt(v[1, 1]), 0]
    )


@given(st.floats(0.3, 3), st.floats(0.05, 1.5), st.floats(-2, 2), st.floats(-2, 2))
def test_areas_equal_rajus_formulas(a1, steeper, b1, b2):
    a2 = a1 + steeper
    signed, unsigned = areas(np.array([a1, a2]), np.array([[-a1 * b1], [-a2 * b2]]))
    k = a1 * a2 / (a2 - a1)
    assert signed == pytest.approx(b1 - b2, abs=1e-6)
    assert unsigned == pytest.approx(
        abs(2 / k * np.logaddexp(0, k * (b2 - b1)) - (b2 - b1)), abs=1e-3
    )


@pytest.mark.parametrize("far", [-150, 150])
def test_an_infinite_intercept_lies_beyond_the_finite_ones(far):
    layout = layout_of(("graded",), (4,))
    sample = Sample(layout, np.array([[1], [2]], dtype=np.int8), np.zeros(2, dtype=int))
    start = np.array([[30.0, far + 1, far, far - 1, 0, 0]])
    model = group_model(sample, np.arange(6)[None], start)
    assert (np.diff(model.values[0, layout.intercepts]) < -39).all()
