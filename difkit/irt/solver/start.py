"""Starting values from classical item statistics. Good ones save a third of the iterations."""

import numpy as np
from scipy.special import expit, logit, ndtri

from difkit.basics.arrays import MISSING, Floats, Ints
from difkit.irt.constraints import FIXED
from difkit.irt.layout import LOG_SD, MEAN, Layout
from difkit.irt.linking import rescale
from difkit.irt.solver.sample import Sample

MOST_PATTERNS = 5000  # of a group; more would not make a better start


def classical_start(sample: Sample, guessing: float, *, rising: bool = False) -> Floats:
    """A row for each group, each on its own standard normal scale. `guessing` is a logit.

    With `rising`, the items' correlations are not believed, and all get a typical slope.
    """
    layout, counts = sample.layout, sample.category_counts
    item, step = layout.item[layout.intercepts], layout.intercept_step
    at_least = np.cumsum(counts[..., ::-1] + 0.25, axis=2)[..., ::-1]
    share = at_least[:, item, step] / at_least[:, item, 0]
    loading = _typical_loadings(sample) if rising else _one_factor_loadings(sample)
    if len(layout.guessing):
        floor = np.zeros(layout.n_items)
        floor[layout.item[layout.guessing]] = expit(guessing)
        share = np.maximum((share - floor[item]) / (1 - floor[item]), share / 4)
        loading /= 1 - floor

    # An item is read as a normal variable cut at thresholds: its correlation with the trait is
    # its loading over the summed density at the cuts, and 1.7 turns probits into logits.
    density = np.exp(-0.5 * ndtri(share) ** 2) / np.sqrt(2 * np.pi)
    correlation = loading / (density @ (item[:, None] == np.arange(layout.n_items)))
    correlation = correlation.clip(-0.85, 0.85)
    slope = 1.7 * correlation / np.sqrt(1 - correlation**2)
    # Newton's method recovers sooner from slopes that are too flat than too steep or too noisy,
    # so they are pulled toward what all groups say, and flattened a little.
    people = counts.sum(axis=2) + 1
    level = np.abs(slope).mean(axis=1, keepdims=True) + 0.01
    typical = (slope / level * people).sum(axis=0) / people.sum(axis=0)
    trust = people / (people + 300)
    borrowed = level * (0.8 * typical + 0.2 * np.sign(typical))
    slope = 0.9 * (trust * slope + (1 - trust) * borrowed)
    table = np.zeros((sample.n_groups, layout.n_parameters))
    table[:, layout.slopes], table[:, layout.guessing] = slope, guessing
    table[:, layout.intercepts] = logit(share) * np.sqrt(1 + 0.36 * slope[:, item] ** 2)
    if layout.partial_credit.any():
        columns = np.append(layout.partial_credit, False)[layout.item]
        table[:, columns] = _partial_credit_start(sample, loading)[:, columns]
    return table


def _partial_credit_start(sample: Sample, loading: Floats) -> Floats:
    """Exact if theta is normal among those who gave an answer, with a mean linear in the answer."""
    layout = sample.layout
    item, step = layout.item[layout.intercepts], layout.intercept_step
    counts, (mean, variance) = _padded_counts(sample), _moments(sample)
    correlation = (loading / np.sqrt(variance)).clip(-0.85, 0.85)
    slope = 0.9 * correlation / (np.sqrt(variance) * (1 - correlation**2))
    theta_per_point = correlation / np.sqrt(variance)
    theta_at_step = theta_per_point[:, item] * (step - 0.5 - mean[:, item])
    log_odds = np.log(counts[:, item, step] / counts[:, item, step - 1])
    table = np.zeros((sample.n_groups, layout.n_parameters))
    table[:, layout.slopes] = slope
    table[:, layout.intercepts] = log_odds - slope[:, item] * theta_at_step
    return table


def _typical_loadings(sample: Sample) -> Floats:
    """Each item's covariance with the trait, if its correlation with it were one half."""
    _, variance = _moments(sample)
    return 0.5 * np.sqrt(variance)


def _moments(sample: Sample) -> tuple[Floats, Floats]:
    """The mean and variance of each item's answers, as (groups, items)."""
    counts, answers = _padded_counts(sample), np.arange(sample.category_counts.shape[2])
    mean = counts @ answers / counts.sum(axis=2)
    return mean, counts @ answers**2 / counts.sum(axis=2) - mean**2


def _padded_counts(sample: Sample) -> Floats:
    """Half an answer more in every category, so that none is empty."""
    answers = np.arange(sample.category_counts.shape[2])
    return sample.category_counts + 0.5 * (answers < sample.layout.n_categories[:, None])


def _one_factor_loadings(sample: Sample) -> Floats:
    """Each item's covariance with the trait in each group, by principal axis factoring."""
    n_items, counts = sample.layout.n_items, sample.category_counts
    means = counts @ np.arange(counts.shape[2]) / (counts.sum(axis=2) + 1e-9)
    covariance = np.empty((sample.n_groups, n_items, n_items))
    for group, patterns in enumerate(sample.group_patterns):
        every = 1 + (patterns.stop - patterns.start) // MOST_PATTERNS
        answers, weights = sample.answers[patterns][::every].T, sample.weights[patterns][::every]
        seen = answers != MISSING
        deviations = (answers - means[group, :, None]) * seen
        pairs = weights.sum() if seen.all() else (seen * weights) @ seen.T + 1
        covariance[group] = (deviations * weights) @ deviations.T / pairs
    covariance *= 1 - np.eye(n_items)
    pooled = covariance.sum(axis=0)
    # The item that covaries most with the others shows which of them run its way.
    central_item = np.vecdot(pooled, pooled).argmax()
    signs = np.where(pooled[central_item] < 0, -1, 1)
    direction = pooled @ signs + 1e-9
    direction /= np.copysign(np.sqrt(direction @ direction), direction.sum())  # most slopes rise
    strength = np.sqrt(np.maximum(covariance @ direction @ direction, 0.01))
    loading = strength[:, None] * direction
    for _ in range(2):
        explained = (covariance @ loading[..., None])[..., 0] + loading * loading**2
        loading = (loading + explained / np.vecdot(loading, loading)[:, None]) / 2
    return loading


def linked_start(layout: Layout, table: Floats, labels: Ints, answered: Floats) -> Floats:
    """Rescale each group's row so that it roughly meets the constraints that `labels` state.

    `answered` (groups, items) counts each item's answers, and so weighs its evidence.
    """
    slopes, intercepts = layout.slopes, layout.intercepts
    evidence = np.minimum(answered, answered[0])
    shared = labels == labels[0]

    rasch = np.isin(slopes, layout.unit_slopes)
    steepness = np.abs(table[:, slopes]) * np.exp(table[:, LOG_SD, None])
    unit = steepness[0, rasch].mean() + 0.01 if rasch.any() else np.exp(table[0, LOG_SD])
    weight = shared[:, slopes] * evidence
    ratio = (np.vecdot(weight, steepness) + 1) / (weight @ steepness[0] + 1)
    log_sd = np.log(unit * ratio.clip(0.3, 3))
    log_sd = np.where(labels[:, LOG_SD] == FIXED, table[:, LOG_SD], log_sd)

    centred = rescale(layout, table, np.zeros(len(table)), log_sd)
    slope = (centred[:, layout.intercept_slopes] + centred[0, layout.intercept_slopes]) / 2
    gap = centred[:, intercepts] - centred[0, intercepts]
    leverage = shared[:, intercepts] * evidence[:, layout.item[intercepts]] * slope
    mean = (np.vecdot(leverage, gap) / (np.vecdot(leverage, slope) + 1)).clip(-4, 4)
    mean = np.where(labels[:, MEAN] == FIXED, table[:, MEAN], mean)
    linked = rescale(layout, table, mean, log_sd)
    linked[:, layout.unit_slopes] = 1
    return linked


def pooled_start(layout: Layout, table: Floats, labels: Ints, answered: Floats) -> Floats:
    """Replace entries that share a label by their mean, weighted by the number of answers."""
    weight = np.ones(table.shape)
    weight[:, :MEAN] += answered[:, layout.item[:MEAN]]
    label = labels.ravel() + 1
    pooled = np.bincount(label, (table * weight).ravel())[label]
    pooled /= np.bincount(label, weight.ravel())[label]
    return np.where(labels == FIXED, table, pooled.reshape(labels.shape))
