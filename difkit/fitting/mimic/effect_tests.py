"""Wald and likelihood-ratio tests of a MIMIC model's effects."""

import numpy as np
import pandas as pd

from difkit.basics.arrays import Floats, Ints
from difkit.fitting.clusters import ClusterDf, cluster_df
from difkit.fitting.contrasts import Contrasts, contrasts_of
from difkit.fitting.estimates import Estimates, ItemEstimates
from difkit.fitting.mimic.fit import MimicFit
from difkit.fitting.mimic.model import BETA, OMEGA, Mimic
from difkit.fitting.wald_tests import LikelihoodRatio, joint_statistic, with_p_values
from difkit.irt.layout import INTERCEPT, LOG_SD, SLOPE
from difkit.irt.solver.model import FIXED
from difkit.irt.solver.newton import maximise
from difkit.irt.solver.precision import QUADRATURE_ERROR
from difkit.results import Findings, Tests
from difkit.results.reasons import Reason, noted, notes_of


def effect_estimates(fit: MimicFit) -> Estimates:
    """Each item's omegas and betas, ready for `wald_tests`.

    That test compares groups with a reference. Here each cause stands as a group, and the
    reference is a first row whose effects are all fixed at zero.
    """
    mimic, entries = fit.mimic, fit.mimic.effect_entries
    n_items, n_causes, _ = entries.shape
    shape = (n_items, 1 + n_causes, 2)
    values, slots, covariance = np.zeros(shape), np.full(shape, FIXED), np.zeros(shape + shape[1:])
    values[:, 1:] = fit.estimate.table.flat[entries]
    slots[:, 1:] = np.where(fit.free, entries, FIXED)
    among_causes = fit.covariances(entries.reshape(n_items, -1))
    covariance[:, 1:, :, 1:] = among_causes.reshape(n_items, n_causes, 2, n_causes, 2)
    reasons, absent = notes_of((1 + n_causes, n_items)), np.zeros((1 + n_causes, n_items), bool)
    reasons[1:], absent[1:] = fit.reasons.T, mimic.obstructed.T

    effect = mimic.log_odds_ratios(fit.effect_values, fit.parameters.mean)
    effect[mimic.anchors] = np.nan
    slope_test = {"nonuniform": SLOPE} if fit.free[..., OMEGA].any() else {}
    return Estimates(
        blocks=[
            ItemEstimates(
                np.arange(n_items), np.array([SLOPE, INTERCEPT]), values, slots, covariance
            )
        ],
        contrasts=_against_zero(mimic),
        kinds=slope_test | {"uniform": INTERCEPT},
        effect=effect,
        anchors=mimic.anchors,
        reasons=reasons,
        absent=absent,
        by_stand_in=absent & (slots != FIXED).any(axis=2).T,
        infinite=(noted(fit.reasons) & ~mimic.obstructed).any(axis=1),
        clusters=_cluster_df(mimic),
    )


def item_likelihood_ratio(fit: MimicFit) -> LikelihoodRatio | None:
    """The test of all of an item's effects, for `wald_tests` to fall back on, if it is valid."""

    def test(item: int) -> tuple[float, int]:
        estimable = fit.free[item] & ~fit.mimic.obstructed[item, :, None]
        dropped = fit.mimic.effect_entries[item, estimable]
        return likelihood_ratio(fit, dropped), len(dropped)

    return None if fit.failure or fit.mimic.data.is_survey else test


def likelihood_ratio_tests(fit: MimicFit, wald: Findings) -> Findings:
    """The same tests and effects as in `wald`, each from a refit without the tested effects.

    This also tests an effect whose estimate is infinite.
    """
    mimic = fit.mimic
    tested = fit.free & ~mimic.obstructed[..., None] & (not fit.failure)
    joint, split = np.zeros(len(tested)), np.zeros(tested.shape)
    in_omnibus = fit.free & (not fit.failure)  # also the effects against a stand-in reference
    for item in np.flatnonzero(in_omnibus.any(axis=(1, 2))):
        entries, here = mimic.effect_entries[item], tested[item]
        joint[item] = likelihood_ratio(fit, entries[in_omnibus[item]])
        for cause in np.flatnonzero(here.any(axis=1)):
            total = float(joint[item])
            if in_omnibus[item].sum() > here[cause].sum():  # other causes have effects too
                total = likelihood_ratio(fit, entries[cause, here[cause]])
            slope = likelihood_ratio(fit, entries[cause, :1]) if here[cause, OMEGA] else 0
            split[item, cause] = slope, _not_negative(total - slope)

    def in_place_of(tests: Tests, statistic: Floats, df: Floats) -> Tests:
        notes = tests.reasons.copy()
        notes[(df > 0) & np.isnan(statistic)] = Reason.NOT_CONVERGED.note()
        return Tests.chi_square(statistic, df, tests.effect, notes)

    df = tested.astype(float)
    by_kind: dict[str, tuple[Floats, Floats]] = {
        "total": (split[..., OMEGA] + split[..., BETA], df.sum(axis=2)),
        "nonuniform": (split[..., OMEGA], df[..., OMEGA]),
        "uniform": (split[..., BETA], df[..., BETA]),
    }
    return Findings(
        wald.comparisons,
        in_place_of(wald.omnibus, joint, in_omnibus.sum(axis=(1, 2), dtype=float)),
        {kind: in_place_of(tests, *by_kind[kind]) for kind, tests in wald.by_comparison.items()},
    )


def likelihood_ratio(fit: MimicFit, entries: Ints) -> float:
    """Twice the log-likelihood that is lost when these entries of the table are fixed at zero."""
    estimate, start = fit.estimate, fit.start
    # A runaway estimate is no place to start from, so such an item starts afresh.
    item = fit.mimic.layout.item
    afresh = np.isin(item, item[fit.unknown.any(axis=0)])
    dropped = np.isin(start.slots, start.slots.flat[entries])
    values = np.where(dropped, 0, np.where(afresh, start.values, estimate.table))
    smaller = maximise(start.fixing(dropped, values), covariance=False)
    lost = 2 * (estimate.objective - smaller.objective)
    return _not_negative(lost) if smaller.converged else np.nan


def _not_negative(statistic: float) -> float:
    """Below zero by the quadrature's error is zero. Further below, a fit missed its maximum."""
    return max(statistic, 0) if statistic > -10 * QUADRATURE_ERROR else np.nan


def equal_sd_test(fit: MimicFit, test: str) -> pd.DataFrame:
    """Does a cause change the latent SD? `fit` must have free SDs."""
    log_sds = fit.mimic.trait_entries[:, LOG_SD]
    each_and_all = [*log_sds[:, None], log_sds]
    statistic_of = likelihood_ratio if test == "lr" else _wald_of
    statistic = [np.nan if fit.failure else statistic_of(fit, chosen) for chosen in each_and_all]
    clusters = _cluster_df(fit.mimic)
    tests = with_p_values(
        np.array(statistic),
        np.array([len(chosen) for chosen in each_and_all], float),
        np.append(fit.traits["sd"], np.nan),
        notes_of(len(each_and_all), fit.failure),
        None if clusters.each is None else np.append(clusters.each, clusters.together or 0),
    )
    columns = {"statistic": tests.statistic, "df": tests.df, "p": tests.p, "sd_ratio": tests.effect}
    index = pd.Index([*fit.mimic.causes.names, "all"], name="group")
    return pd.DataFrame(columns, index).assign(note=tests.note)


def _wald_of(fit: MimicFit, entries: Ints) -> float:
    """The Wald statistic of the hypothesis that these entries of the table are zero."""
    values, covariance = fit.estimate.table.flat[entries[None]], fit.covariances(entries[None])
    return joint_statistic(values, covariance, np.ones(values.shape, dtype=bool))[0]


def _against_zero(mimic: Mimic) -> Contrasts:
    return contrasts_of((mimic.data.reference, *mimic.causes.names))


def _cluster_df(mimic: Mimic) -> ClusterDf:
    sides = [mimic.data.membership == 0, *(mimic.causes.values.T != 0)]
    return cluster_df(mimic.data.cluster, sides, _against_zero(mimic))
