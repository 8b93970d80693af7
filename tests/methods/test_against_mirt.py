"""Agreement with R mirt, frozen by the scripts in tests/peers/irt."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import difkit as dk

FOLDER = Path(__file__).parents[1] / "peers" / "irt"
MIRT = json.loads((FOLDER / "mirt.json").read_text())
VARIANTS = json.loads((FOLDER / "mirt_variants.json").read_text())
MODELS = {
    "binary": "2pl",
    "rasch": "rasch",
    "guessing": "3pl",
    "graded": "graded",
    "missing": "2pl",
    "four_groups": "2pl",
    "mixed": "2pl",
    "weighted": "2pl",
    "gpcm": "gpcm",
    "pcm": "pcm",
    "gpcm_mixed": "gpcm",
}
FILES = {"rasch": "binary", "gpcm": "graded", "pcm": "graded", "gpcm_mixed": "mixed"}
UNWEIGHTED = [case for case in MODELS if case != "weighted"]


def read(case):
    weights = "weight" if case == "weighted" else None
    name = FILES.get(case, case)
    return dk.read(FOLDER / f"{name}.csv", group="group", reference="a", weights=weights)


@cache
def wald(case):
    data = read(case)
    return dk.wald(data, data.items[-3:], MODELS[case])


def agrees(values):
    return pytest.approx(values, rel=0.005, abs=0.02)


@pytest.mark.parametrize("case", MODELS)
def test_log_likelihood_and_estimates(case):
    fit, peer = wald(case).fit, MIRT[case]
    assert fit.loglik == pytest.approx(peer["loglik"], abs=0.02)
    assert fit.parameters.slope.ravel() == pytest.approx(peer["slope"], abs=0.005)
    assert fit.groups["mean"].tolist() == pytest.approx(peer["mean"], abs=0.002)
    assert fit.groups["sd"].tolist() == pytest.approx(peer["sd"], abs=0.002)


@pytest.mark.parametrize("case", UNWEIGHTED)
def test_wald_statistics(case):
    assert wald(case).table["statistic"].dropna().tolist() == agrees(MIRT[case]["wald"])


@pytest.mark.parametrize(
    ("case", "test"), [("binary", "nonuniform"), ("graded", "nonuniform"), ("guessing", "guessing")]
)
def test_the_first_conditional_test_is_the_marginal_one(case, test):
    statistics = wald(case).contrasts.xs(test, level="test")["statistic"]
    assert statistics.dropna().tolist() == agrees(MIRT[case]["wald_first"])


@pytest.mark.parametrize("case", UNWEIGHTED)
def test_eap_scores(case):
    scores = wald(case).fit.scores(prior="group")[["theta", "se"]].to_numpy()[::50]
    assert scores == pytest.approx(np.array(MIRT[case]["eap"]), abs=0.005)


@pytest.mark.parametrize("case", ["binary", "graded", "four_groups", "gpcm"])
def test_likelihood_ratios(case):
    result = dk.likelihood_ratio(read(case), wald(case).anchors, MODELS[case])
    assert result.omnibus.statistic[:3] == agrees(MIRT[case]["likelihood_ratio"])


@pytest.mark.parametrize("name", ["signed_difference", "unsigned_difference"])
def test_expected_score_differences(name):
    assert wald("binary").effects[name].tolist() == pytest.approx(MIRT["binary"][name], abs=0.001)


@pytest.mark.parametrize(("se", "name"), [("cross_product", "crossprod"), ("sandwich", "sandwich")])
def test_other_standard_errors(se, name):
    result = dk.wald(read("binary"), wald("binary").anchors, "2pl", se=se)
    assert result.omnibus.statistic[:7] == agrees(VARIANTS[name])


def test_expected_information():
    fit = dk.fit_irt(read("binary").select(groups=["a"]), "2pl", se="expected")
    found = fit.items[["slope_se", "intercept_se"]].to_numpy().ravel()
    assert found == pytest.approx(VARIANTS["expected_se"], rel=0.002)


@pytest.mark.parametrize("case", ["binary", "guessing", "mixed", "missing"])
def test_supplemented_em_finds_the_observed_information(case):
    result = dk.wald(read(case), wald(case).anchors, MODELS[case], se="sem")
    assert result.table["statistic"].dropna().tolist() == agrees(MIRT[case]["wald"])


def test_wald2():
    assert dk.wald2(read("binary"), model="2pl").omnibus.statistic == agrees(VARIANTS["wald2"])


def test_lagrange():
    result = dk.lagrange(read("binary"), "all_others", "2pl")
    assert result.omnibus.statistic[:3] == agrees(VARIANTS["lagrange"])


@pytest.mark.parametrize("linking", ["stocking_lord", "mean_sigma"])
def test_lord(linking):
    result = dk.lord(read("binary"), wald("binary").anchors, "2pl", linking=linking)
    assert result.omnibus.statistic[:7] == agrees(VARIANTS[linking])
