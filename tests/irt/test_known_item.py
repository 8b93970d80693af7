import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import integrate, stats
from scipy.special import expit, logit

from difkit.irt.curves import Graded, Guessing, Logistic
from difkit.irt.known_item import KnownItem, split_gap

THETA = np.linspace(-4, 4, 9)


@pytest.mark.parametrize(
    ("item", "curves", "parameters"),
    [
        (KnownItem(1.5, 0.4), Logistic, [1.5, -0.6]),
        (KnownItem(1.5, 0.4, 0.2), Guessing, [1.5, -0.6, logit(0.2)]),
        (KnownItem(2, [-1, 0, 0.5]), Graded, [2, 2, 0, -1]),
    ],
)
def test_curves_and_information_are_the_engines(item, curves, parameters):
    def log_p(theta):
        return curves(np.array([[parameters]], dtype=float), theta[None]).log_p[0, 0]

    chances, score = np.exp(log_p(THETA)), (log_p(THETA + 1e-5) - log_p(THETA - 1e-5)) / 2e-5
    assert item.probabilities(THETA) == approx(chances)
    assert item.information(THETA) == approx((chances * score**2).sum(axis=0), rel=1e-5)


def test_a_certain_answer_has_no_information():
    assert KnownItem(2, 0).information([-1000, 1000]).tolist() == [0, 0]


@given(st.floats(0.3, 3), st.floats(-2, 2), st.floats(-1, 1), st.floats(0.5, 1.5))
def test_the_raw_gap_is_the_difference_in_pass_rates(slope, difficulty, mean, sd):
    def pass_rate(a, b, mean, sd):
        z = np.linspace(-8, 8, 801)
        return integrate.simpson(expit(a * (mean + sd * z - b)) * stats.norm.pdf(z), x=z)

    gap = split_gap(KnownItem(1.2, 0.3), KnownItem(slope, difficulty), mean, sd)
    reference = pass_rate(1.2, 0.3, 0, 1)
    assert gap.raw == approx(pass_rate(slope, difficulty, mean, sd) - reference, abs=1e-6)
    assert gap.impact == approx(pass_rate(1.2, 0.3, mean, sd) - reference, abs=1e-6)
    assert gap.unsigned_dif >= abs(gap.dif)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: KnownItem(1, [1, 0]), "that rise"),
        (lambda: KnownItem(np.nan, 0), "finite slope"),
        (lambda: KnownItem(1, 0, 1), "below 1"),
        (lambda: KnownItem(1, [0, 1], 0.2), "no guessing"),
        (lambda: split_gap(KnownItem(1, 0), KnownItem(1, 0), sd=0), "positive"),
    ],
)
def test_impossible_parameters_are_refused(call, words):
    with pytest.raises(ValueError, match=words):
        call()
