"""The likelihood against a plain integral, and its derivatives against differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.special import expit

from difkit.irt.layout import GUESSING, INTERCEPT, SLOPE, layout_of
from difkit.irt.likelihood import log_likelihoods
from difkit.irt.scores import Scorer
from difkit.irt.solver import evaluation
from difkit.irt.solver import sample as sample_module
from difkit.irt.solver.evaluation import choose_nodes, evaluate, pattern_scores
from difkit.irt.solver.sample import Sample

TESTS = {
    "2pl": (("2pl",) * 4, (2,) * 4),
    "3pl": (("3pl",) * 3, (2,) * 3),
    "graded": (("graded",) * 3, (4,) * 3),
    "gpcm": (("gpcm",) * 3, (4, 4, 3)),
    "mixed": (("graded", "3pl", "2pl", "gpcm", "2pl"), (4, 2, 2, 3, 2)),
}


def random_problem(kind, *, gaps=0.0, covariate=None, n=150, seed=0):
    rng, layout = np.random.default_rng(seed), layout_of(*TESTS[kind])
    answers = rng.integers(layout.n_categories, size=(n, layout.n_items)).astype(np.int8)
    answers[rng.random(answers.shape) < gaps] = -1
    covariates = {
        None: None,
        "binary": rng.integers(2, size=(n, 1)).astype(float),
        "continuous": rng.normal(size=(n, 2)),
    }[covariate]
    people = (answers, np.arange(n) % 2, rng.uniform(0.5, 2, n), covariates)
    sample = Sample(layout, *people)
    table = rng.uniform(-0.3, 0.3, (sample.n_rows, layout.n_parameters))
    table[2:] *= 0.2
    table[:2, layout.slopes] += 1.2
    table[:2, layout.intercepts] += 2.5 - 1.5 * layout.intercept_step
    table[:2, layout.guessing] -= 1.2
    return sample, table, people


def integral(layout, parameters, answers, power=0):
    """One person's likelihood (times theta ** power), straight from the model's definition."""

    def integrand(theta):
        value = theta**power * stats.norm.pdf(theta, parameters[-2], np.exp(parameters[-1]))
        for item, answer in enumerate(answers):
            slope, intercepts, guessing = (
                parameters[(layout.item == item) & (layout.role == role)]
                for role in (SLOPE, INTERCEPT, GUESSING)
            )
            if layout.models[item] == "gpcm":
                odds = np.exp(np.cumsum([0, *(slope * theta + intercepts)]))
                value *= odds[answer] / odds.sum() if answer >= 0 else 1
                continue
            floor = expit(guessing).sum()
            at_least = [1, *(floor + (1 - floor) * expit(slope * theta + intercepts)), 0]
            value *= at_least[answer] - at_least[answer + 1] if answer >= 0 else 1
        return value

    return integrate.quad(integrand, -12, 12, epsrel=1e-10, epsabs=0)[0]


@pytest.mark.parametrize("covariate", [None, "continuous"])
def test_likelihood_and_scores_equal_plain_integrals(covariate):
    sample, table, (answers, group, weights, x) = random_problem(
        "mixed", gaps=0.2, covariate=covariate, n=6
    )
    own = table[group] + (0 if x is None else x @ table[2:])
    moments = np.array(
        [
            [integral(sample.layout, *pair, k) for pair in zip(own, answers, strict=True)]
            for k in range(3)
        ]
    )
    assert evaluate(sample, table, 81).value == pytest.approx(
        weights @ np.log(moments[0]), abs=1e-5
    )
    scorers = [Scorer(sample.layout, parameters) for parameters in own]
    mean, sd = np.hstack([scorer.scores(answers[[n]], "eap") for n, scorer in enumerate(scorers)])
    assert mean == pytest.approx(moments[1] / moments[0], abs=1e-5)
    assert sd**2 + mean**2 == pytest.approx(moments[2] / moments[0], abs=1e-4)


@pytest.mark.parametrize("kind", TESTS)
@pytest.mark.parametrize(
    ("gaps", "covariate"), [(0, None), (0.2, None), (0, "binary"), (0.2, "continuous")]
)
def test_derivatives_equal_central_differences(monkeypatch, kind, gaps, covariate):
    # A very wide grid, so that nothing but the formulas can differ.
    monkeypatch.setattr(evaluation, "standard_nodes", lambda n: np.linspace(-8, 8, n))
    sample, table, _ = random_problem(kind, gaps=gaps, covariate=covariate)
    here, size = evaluate(sample, table, 91), table.shape[1]
    information = np.zeros((table.size, table.size))
    for rows, matrix in zip(sample.rows, here.information, strict=True):
        entries = (rows[:, None] * size + np.arange(size)).ravel()
        information[np.ix_(entries, entries)] += matrix
    for entry, nudge in enumerate(1e-5 * np.eye(table.size).reshape(-1, *table.shape)):
        up, down = (evaluate(sample, table + sign * nudge, 91, None) for sign in (1, -1))
        assert here.gradient.flat[entry] == pytest.approx((up.value - down.value) / 2e-5, abs=1e-5)
        by_differences = (down.gradient - up.gradient).ravel() / 2e-5
        assert information[entry] == pytest.approx(by_differences, abs=1e-5)


@pytest.mark.parametrize("covariate", [None, "binary", "continuous"])
def test_patterns_scores_add_up_to_gradient_and_cross_product(covariate):
    sample, table, _ = random_problem("mixed", gaps=0.2, covariate=covariate)
    here = evaluate(sample, table, 41, "cross_product")
    gradient, products = np.zeros(table.shape), [0, 0]
    for part, scores in pattern_scores(sample, table, 41):
        weights = sample.weights[part.patterns]
        gradient[part.rows] += (scores @ weights).reshape(len(part.rows), -1)
        products[part.group] += (scores * weights) @ scores.T
    assert gradient == pytest.approx(here.gradient)
    assert np.array(products) == pytest.approx(np.array(here.information))


@given(st.sampled_from(list(TESTS)), st.sampled_from([0, 0.3]), st.integers(0, 999))
def test_batches_and_single_precision_change_nothing(kind, gaps, seed):
    sample, table, people = random_problem(kind, gaps=gaps, seed=seed)
    whole = evaluate(sample, table, 41)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sample_module, "PATTERNS_IN_CELL", 5)
        in_pieces = evaluate(Sample(sample.layout, *people), table, 41)
    for other, error in [(in_pieces, 1e-7), (evaluate(sample, table, 41, rough=True), 0.01)]:
        assert other.value == pytest.approx(whole.value, abs=error)
        assert other.gradient == pytest.approx(whole.gradient, abs=error)
        assert np.array(other.information) == pytest.approx(np.array(whole.information), abs=error)


@pytest.mark.parametrize(
    ("n_items", "slope", "sd"), [(10, 1, 1), (120, 2, 1), (20, 3, 2.1), (5, 9, 1)]
)
def test_chosen_nodes_suffice_for_long_steep_and_wide_cases(n_items, slope, sd):
    rng, layout = np.random.default_rng(1), layout_of(("2pl",) * n_items, (2,) * n_items)
    table = np.zeros((1, layout.n_parameters))
    table[0, layout.slopes], table[0, -1] = slope, np.log(sd)
    table[0, layout.intercepts] = slope * rng.normal(0, 0.7, n_items)
    p = expit(slope * rng.normal(0, sd, (1000, 1)) + table[0, layout.intercepts])
    sample = Sample(layout, (rng.random(p.shape) < p).astype(np.int8), np.zeros(1000, int))
    chosen, exact = (
        evaluate(sample, table, n, None) for n in (choose_nodes(sample, table, 0.002), 901)
    )
    assert chosen.value == pytest.approx(exact.value, abs=0.01)


@pytest.mark.parametrize("kind", TESTS)
def test_the_fast_likelihood_equals_the_plain_one(kind):
    sample, table, (answers, group, weights, _) = random_problem(kind, gaps=0.2)
    plain = sum(
        weights[group == g] @ log_likelihoods(sample.layout, table[g], answers[group == g], 41)
        for g in range(2)
    )
    assert evaluate(sample, table, 41).value == pytest.approx(plain, abs=1e-9)
