"""Agreement with R mirt, sirt and lavaan, frozen by tests/peers/many_groups/peers.R."""

import json
from pathlib import Path

import numpy as np
import pytest

import difkit as dk
from difkit.fitting.partial import fit_partial
from difkit.irt.alignment import Criterion, align, allowed_moves
from difkit.methods.alignment.uncertainty import Uncertainty

FOLDER = Path(__file__).parents[1] / "peers"
PEERS = json.loads((FOLDER / "many_groups" / "peers.json").read_text())
CASES = {
    "four_groups": ("four_groups", "2pl"),
    "missing": ("missing", "2pl"),
    "mixed": ("mixed", "graded"),
    "gpcm_mixed": ("mixed", "gpcm"),
}


def read(name):
    return dk.read(FOLDER / "irt" / f"{name}.csv", group="group", reference="a")


@pytest.mark.parametrize("case", CASES)
def test_rmsd_is_mirts(case):
    name, model = CASES[case]
    found = dk.rmsd(read(name), model).rmsd.to_numpy()
    assert found == pytest.approx(np.array(PEERS[case]["rmsd"]), rel=0.005)


@pytest.mark.parametrize("case", CASES)
def test_the_invariance_models_are_mirts(case):
    name, model = CASES[case]
    table, peer = dk.invariance(read(name), model).likelihood_ratios, PEERS[case]
    for step in ("configural", "metric", "scalar"):
        assert table["loglik"][step] == pytest.approx(peer[step]["loglik"], abs=0.02)
        assert table["parameters"][step] == peer[step]["parameters"]
    gain = peer["metric"]["loglik"] - peer["scalar"]["loglik"]
    assert table["statistic"]["scalar"] == pytest.approx(2 * gain, rel=0.005)


def test_a_partial_model_that_frees_the_reference_group_is_mirts():
    free = np.zeros((4, 8), dtype=bool)
    free[3, 0] = free[0, 1] = True
    fit, peer = fit_partial(dk.fit_irt(read("four_groups"), "2pl"), free), PEERS["partial"]
    assert fit.loglik == pytest.approx(peer["loglik"], abs=0.02)
    assert fit.n_parameters == peer["parameters"]
    assert fit.groups["mean"].tolist() == pytest.approx(peer["mean"], abs=0.002)


def aligned_traits(moves):
    fit = dk.fit_irt(read("four_groups"), "2pl", anchors=[])
    weights = np.outer(np.sqrt(fit.data.group_sizes), [1] * 16 + [0, 0])
    aligned = align(Criterion(fit.calibration.layout, fit.estimate.table, weights), moves)
    return Uncertainty.of(fit, aligned, moves).traits()


def test_alignment_and_its_errors_are_sirts_under_its_default_convention():
    all_but_first_group = np.delete(np.eye(8), [0, 4], axis=1)
    found, peer = aligned_traits(all_but_first_group), PEERS["alignment"]["first_fixed"]
    assert found["mean"] == pytest.approx(peer["mean"], rel=0.005)
    assert found["sd"] == pytest.approx(peer["sd"], rel=0.005)
    assert [*found["mean_se"][1:], *found["sd_se"][1:]] == pytest.approx(peer["se"], rel=0.005)


def test_alignment_is_sirts_where_the_sds_multiply_to_one():
    moves = allowed_moves(4, free_sd=True)
    moves[:4, :3] = np.eye(4)[:, 1:]  # sirt fixes the first group's mean
    found, peer = aligned_traits(moves), PEERS["alignment"]["product_fixed"]
    assert found["mean"] == pytest.approx(peer["mean"], rel=0.005)
    assert found["sd"] == pytest.approx(peer["sd"], rel=0.005)


def test_centring_the_means_moves_them_by_less_than_half_a_standard_error():
    groups = dk.alignment(read("four_groups"), "2pl").groups
    for name, values in PEERS["alignment"]["product_fixed"].items():
        assert ((groups[name] - values).abs() / groups[f"{name}_se"]).max() < 0.5


def test_loadings_are_mirts():
    fit = dk.fit_irt(read("graded"), "graded", anchors=[])
    found = fit.loadings.xs("a", level="group")["loading"]
    assert found.tolist() == pytest.approx(PEERS["mirt_loadings"], rel=0.005)


@pytest.mark.parametrize(
    ("name", "model"), [("binary", "2pl"), ("graded", "graded"), ("graded", "gpcm")]
)
def test_loadings_are_near_lavaans(name, model):
    """lavaan fits normal curves by least squares, and difkit logistic ones by likelihood."""
    table = dk.fit_irt(read(name), model, anchors=[]).loadings.sort_index(level="group")
    thresholds, peer = table.filter(like="threshold").to_numpy().ravel(), PEERS["lavaan"][name]
    assert table["loading"].tolist() == pytest.approx(peer["loading"], abs=0.04)
    assert thresholds == pytest.approx(peer["threshold"], abs=0.06)
