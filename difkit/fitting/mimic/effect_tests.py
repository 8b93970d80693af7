"""Wald and likelihood-ratio tests of a MIMIC model's effects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from difkit.basics.arrays import Flags, Floats, Ints, Texts
from difkit.fitting.effects import largest
from difkit.fitting.mimic.fit import MimicFit
from difkit.fitting.mimic.model import BETA, OMEGA, Mimic
from difkit.fitting.trouble import NOT_CONVERGED
from difkit.fitting.wald_tests import chi_square_or_f
from difkit.irt.layout import LOG_SD
from difkit.irt.quadratic import sequential_z
from difkit.irt.solver.newton import maximise
from difkit.irt.solver.precision import QUADRATURE_ERROR
from difkit.results import Tests


@dataclass(frozen=True)
class Statistics:
    tested: Flags  # (items, causes, 2)
    joint: Floats  # (items,)
    split: Floats  # (items, causes, 2): omega's, and beta's given that omega is zero


def mimic_tests(fit: MimicFit, test: str) -> tuple[Tests, dict[str, Tests]]:
    """Each item's omnibus test, and for each cause the total and conditional tests."""
    mimic, notes = fit.mimic, fit.reasons.copy()
    finite = fit.free & (notes == "")[..., None]
    entries = mimic.effect_entries
    covariance = fit.covariances(entries.reshape(-1, 2)).reshape(*entries.shape, 2)
    z, shift = sequential_z(fit.estimate.table.flat[entries], covariance, finite)
    if test == "wald":
        found = Statistics(finite, _joint_wald(fit, entries, finite), z**2)
    else:
        found = _likelihood_ratios(fit)
    df = found.tested.astype(float)
    # The omnibus test can do without a group that never saw the item, but not without one whose
    # estimate failed: the DIF may be just there.
    complete = (found.tested.any(axis=2) | (mimic.obstacles != "")).all(axis=1)
    joint_df = df.sum(axis=(1, 2)) * complete
    if test == "lr":
        notes[found.tested.any(axis=2) & np.isnan(found.split).any(axis=2)] = NOT_CONVERGED

    each, together = _cluster_df(mimic)
    effect = mimic.log_odds_ratios(fit.effect_values, fit.parameters.mean)
    effect[mimic.anchors], shift[~finite] = np.nan, np.nan
    tests = {"total": chi_square_or_f(found.split.sum(axis=2), df.sum(axis=2), effect, notes, each)}
    for name, k in {"nonuniform": OMEGA, "uniform": BETA}.items():
        if k == BETA or fit.free[..., OMEGA].any():
            tests[name] = chi_square_or_f(
                found.split[..., k], df[..., k], shift[..., k], notes, each
            )
    omnibus = chi_square_or_f(found.joint, joint_df, largest(effect), item_notes(notes), together)
    if test == "wald" and not (fit.failure or mimic.data.is_survey):
        # An infinite effect has no Wald statistic, yet it may be the plainest DIF of all.
        for item in np.flatnonzero(~complete):
            dropped = entries[item, fit.free[item] & (mimic.obstacles[item] == "")[:, None]]
            if not np.isnan(value := likelihood_ratio(fit, dropped)):
                omnibus.df[item], omnibus.p[item] = len(dropped), chdtrc(len(dropped), value)
                omnibus.reasons[item] += (
                    f"; p is the likelihood-ratio test's (chi-square {value:.2f})"
                )
    return omnibus, tests


def item_notes(notes: Texts) -> Texts:
    """(items, causes) -> (items,): each item's different notes, joined."""
    return np.array(["; ".join(filter(None, dict.fromkeys(row))) for row in notes], dtype=object)


def _joint_wald(fit: MimicFit, entries: Ints, tested: Flags) -> Floats:
    entries, tested = entries.reshape(len(entries), -1), tested.reshape(len(entries), -1)
    z, _ = sequential_z(fit.estimate.table.flat[entries], fit.covariances(entries), tested)
    return np.vecdot(z, z)


def _likelihood_ratios(fit: MimicFit) -> Statistics:
    """Refit without each item's effects. This also tests an effect whose estimate is infinite."""
    mimic = fit.mimic
    tested = fit.free & (mimic.obstacles == "")[..., None] & (not fit.failure)
    joint, split = np.zeros(len(tested)), np.zeros(tested.shape)
    for item in np.flatnonzero(tested.any(axis=(1, 2))):
        entries, here = mimic.effect_entries[item], tested[item]
        joint[item] = likelihood_ratio(fit, entries[here])
        for cause in np.flatnonzero(here.any(axis=1)):
            total = joint[item]
            if here.sum() > here[cause].sum():
                total = likelihood_ratio(fit, entries[cause, here[cause]])
            slope = likelihood_ratio(fit, entries[cause, :1]) if here[cause, OMEGA] else 0
            split[item, cause] = slope, _not_negative(total - slope)
    return Statistics(tested, joint, split)


def likelihood_ratio(fit: MimicFit, entries: Ints) -> float:
    """Twice the log-likelihood that is lost when these entries of the table are fixed at zero."""
    estimate, start = fit.estimate, fit.start.values
    # A runaway estimate is no place to start from, so such an item starts afresh.
    item = fit.mimic.layout.item
    afresh = np.isin(item, item[fit.unknown.any(axis=0)])
    dropped = np.isin(fit.start.slots, fit.start.slots.flat[entries])
    values = np.where(dropped, 0, np.where(afresh, start, estimate.table))
    smaller = maximise(fit.start.fixing(dropped, values), covariance=False)
    lost = 2 * (estimate.objective - smaller.objective)
    return _not_negative(lost) if smaller.converged else np.nan


def _not_negative(statistic: float) -> float:
    """Below zero by the quadrature's error is zero. Further below, a fit missed its maximum."""
    return max(statistic, 0) if statistic > -10 * QUADRATURE_ERROR else np.nan


def equal_sd_test(fit: MimicFit, test: str) -> pd.DataFrame:
    """Does a cause change the latent SD? `fit` must have free SDs."""
    mimic = fit.mimic
    entries = mimic.trait_entries[:, LOG_SD]
    sets = [*entries[:, None], entries]
    if fit.failure:
        statistic = [np.nan] * len(sets)
    elif test == "lr":
        statistic = [likelihood_ratio(fit, chosen) for chosen in sets]
    else:
        statistic = [_joint_wald(fit, s[None], np.ones((1, len(s)), bool))[0] for s in sets]
    each, together = _cluster_df(mimic)
    tests = chi_square_or_f(
        np.array(statistic),
        np.array([len(chosen) for chosen in sets], float),
        np.append(fit.traits["sd"], np.nan),
        np.full(len(sets), fit.failure, dtype=object),
        None if each is None or together is None else np.append(each, together),
    )
    columns = {"statistic": tests.statistic, "df": tests.df, "p": tests.p, "sd_ratio": tests.effect}
    index = pd.Index([*mimic.causes.names, "all"], name="group")
    return pd.DataFrame(columns, index).assign(note=tests.note)


def _cluster_df(mimic: Mimic) -> tuple[Floats | None, Floats | None]:
    """How many clusters, less one, stand behind each cause and behind all of them together."""
    cluster, in_reference = mimic.data.cluster, mimic.data.membership == 0
    if cluster is None:
        return None, None
    sides = [(values != 0, in_reference) for values in mimic.causes.values.T]
    each = np.array([min(len(np.unique(cluster[side])) for side in pair) for pair in sides]) - 1.0
    return each, np.minimum(each.min() * len(each), len(np.unique(cluster)) - 1)
