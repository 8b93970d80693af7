"""Checking a Bayesian MIMIC model against data: draws from its prior, and predictive checks."""

import numpy as np
import pandas as pd

from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.bayes.model import BayesianModel
from difkit.bayes.patterns import graded_items
from difkit.bayes.progress import Progress
from difkit.fitting.mimic.model import BETA, OMEGA
from difkit.irt.layout import LOG_SD, MEAN

REPLICATIONS = 200
PEOPLE_AT_ONCE = 4000  # this bounds the memory for their curves


def prior_lines(model: BayesianModel, n: int, rng: np.random.Generator) -> Floats:
    """Draws from the prior alone, as (n, 1 + causes, parameters)."""
    layout, priors, n_causes = model.layout, model.priors, model.free.shape[1]
    lines = np.zeros((n, 1 + n_causes, layout.n_parameters))
    reference, added = lines[:, 0], lines[:, 1:]
    reference[:, layout.slopes], added[..., layout.slopes] = _prior_slopes(model, n, rng)

    item_of_step = layout.item[layout.intercepts]
    b = rng.normal(*priors.b, (n, len(item_of_step)))
    for item in np.flatnonzero(graded_items(layout)):
        b[:, item_of_step == item] = np.sort(b[:, item_of_step == item])
    reference[:, layout.intercepts] = -reference[:, layout.intercept_slopes] * b
    beta = _prior_effects(model, priors.beta, BETA, n, rng)
    added[..., layout.intercepts] = beta[..., item_of_step]

    if (usual := model.mimic.calibration.prior) is not None:
        centre, precision = usual.mean[0, layout.guessing], usual.precision[0, layout.guessing]
        reference[:, layout.guessing] = rng.normal(centre, precision**-0.5, (n, len(centre)))
    added[..., MEAN] = rng.normal(*priors.mu, (n, n_causes))
    if not model.equal_sd:
        added[..., LOG_SD] = rng.normal(*priors.log_sigma, (n, n_causes))
    return lines


def _prior_effects(
    model: BayesianModel, prior: tuple[float, float], kind: int, n: int, rng: np.random.Generator
) -> Floats:
    """(n, causes, items), with zero where the effect is fixed."""
    free, (centre, scale) = model.free[..., kind].T, prior
    shape = (n, *free.shape)
    noise = rng.standard_cauchy(shape) if model.sparse else rng.standard_normal(shape)
    return (centre + scale * noise) * free


def _prior_slopes(model: BayesianModel, n: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Alpha and omega. An item is drawn again until its focal slopes are positive, if they must."""
    priors, (distinct, alpha_of) = model.priors, model.alphas
    n_items, n_causes, _ = model.free.shape
    alpha, omega = np.empty((n, 1, n_items)), np.empty((n, n_causes, n_items))
    wanted = np.ones(alpha.shape, dtype=bool)
    for _ in range(1000):
        new_alpha = rng.lognormal(*priors.alpha, (n, 1, len(distinct)))[..., alpha_of]
        np.copyto(alpha, new_alpha, where=wanted)
        if priors.omega is None:
            log_ratio = _prior_effects(model, priors.log_slope_ratio, OMEGA, n, rng)
            new_omega = alpha * np.expm1(log_ratio)
        else:
            new_omega = _prior_effects(model, priors.omega, OMEGA, n, rng)
        np.copyto(omega, new_omega, where=wanted)
        wanted = (alpha + omega < 0).any(axis=1, keepdims=True) & priors.positive_slopes
        if not wanted.any():
            return alpha[:, 0], omega
    raise ValueError("The prior on omega leaves almost no positive slopes. Make it narrower.")


def draw_answers(
    model: BayesianModel, lines: Floats, causes: Floats, rng: np.random.Generator
) -> Ints:
    """The answers of new people with these `causes`, (people, causes), under one draw."""
    layout, n_people = model.layout, len(causes)
    if (causes == causes[0]).all():  # they share one set of curves
        causes = causes[:1]
    parameters = lines[0] + causes @ lines[1:]
    z = rng.standard_normal(n_people).reshape(len(parameters), -1)
    theta = parameters[:, MEAN, None] + np.exp(parameters[:, LOG_SD, None]) * z
    answers = np.empty((n_people, layout.n_items), dtype=np.int8)
    for block in layout.item_blocks:
        # These arrays are (sets of curves, items, categories, people who share a set).
        at_most = np.exp(block.curves_at(parameters, theta).log_p[:, :, :-1]).cumsum(axis=2)
        luck = rng.random(at_most[:, :, :1].shape)
        answers[:, block.items] = (luck > at_most).sum(axis=2).mT.reshape(n_people, -1)
    return answers


def predictive_check(
    model: BayesianModel, draws: Floats, rng: np.random.Generator, show_progress: bool
) -> pd.DataFrame:
    """Statistics of the total score, beside their mean and 95% range over new data sets."""
    data, causes = model.mimic.data, model.mimic.causes.values
    scores = np.arange((data.n_categories - 1).sum() + 1)
    answered = data.answers != MISSING  # new people skip the same items

    def statistics(total: Ints) -> Floats:
        shares = np.bincount(total, minlength=len(scores)) / len(total)
        return np.array([total.mean(), total.std(), *shares])

    def new_totals(lines: Floats, people: Ints) -> Ints:
        totals = []
        for some in np.array_split(people, len(people) // PEOPLE_AT_ONCE + 1):
            answers = draw_answers(model, lines, causes[some], rng)
            totals.append((answers * answered[some]).sum(axis=1))
        return np.concatenate(totals)

    names = pd.Index(["mean", "sd", *(f"score {score}" for score in scores)], name="statistic")
    tables = {}
    for group, name in enumerate(data.groups):
        people = np.flatnonzero(data.membership == group)
        new = np.empty((len(draws), len(names)))
        with Progress(f"New data for {name}" if show_progress else None, len(draws)) as progress:
            for draw, lines in enumerate(draws):
                new[draw] = statistics(new_totals(lines, people))
                progress.done += 1
        columns = {
            "score": [np.nan, np.nan, *scores],
            "observed": statistics((data.answers[people] * answered[people]).sum(axis=1)),
            "expected": new.mean(axis=0),
            "low": np.quantile(new, 0.025, axis=0),
            "high": np.quantile(new, 0.975, axis=0),
        }
        tables[name] = pd.DataFrame(columns, index=names)
    return pd.concat(tables, names=["group"])
