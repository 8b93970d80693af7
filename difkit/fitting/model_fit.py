"""The table of overall fit: M2, and the indices that are made from it and from correlations."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from difkit.basics.arrays import Floats
from difkit.fitting.fitted import Fitted
from difkit.irt.booklets import booklets
from difkit.irt.correlations import FEWEST_IN_PAIR, implied_correlations, observed_correlations
from difkit.irt.fitted_group import FittedGroup
from difkit.irt.m2 import m2, noncentrality, rmsea
from difkit.irt.moments import Moments

COLUMNS = ["m2", "df", "p", "rmsea", "srmsr", "cfi", "rmsea_low", "rmsea_high"]
MOST_MOMENTS = 6000  # of one sample, whose covariance matrix then takes 290 MB
MOST_PARAMETERS = 4000
MOST_WORK = 1e12  # multiplications; about half a minute
FEWEST_CLUSTERS = 10


class NoStatisticError(ValueError):
    """These people and items do not allow M2."""


def model_fit_series(fit: Fitted) -> pd.Series:
    """See `IRTFit.model_fit`."""
    samples = _samples(fit)
    if fit.estimate.model.n_free > MOST_PARAMETERS:
        raise ValueError(
            f"M2 takes up to {MOST_PARAMETERS:,} parameters, and this model has "
            f"{fit.estimate.model.n_free:,}. Use model_fit(by_group=True)."
        )
    return pd.Series(_indices(list(samples.values())), index=COLUMNS, name="model fit")


def model_fit_by_group(fit: Fitted) -> pd.DataFrame:
    """See `IRTFit.model_fit`."""
    samples, notes = _samples(fit), []
    values = np.full((len(samples), len(COLUMNS)), np.nan)
    for row, own in enumerate(samples.values()):
        try:
            values[row] = _indices([own])
            notes.append("")
        except NoStatisticError as error:
            notes.append(str(error))
    return pd.DataFrame(values, pd.Index(list(samples), name="group"), COLUMNS).assign(note=notes)


def residual_correlations(fit: Fitted) -> pd.DataFrame:
    """Observed minus expected correlations, items by items, averaged over the groups by size."""
    total, people = np.zeros((2, len(fit.data.items), len(fit.data.items)))
    groups = fit.fitted_groups()
    fit.require_unrouted(groups.values(), "A residual correlation")
    for group in groups.values():
        observed = observed_correlations(group)
        residuals = observed.r - implied_correlations(group)
        total += np.nan_to_num(residuals) * observed.n
        people += np.isfinite(residuals) * observed.n
    np.fill_diagonal(people, 0)
    items = pd.Index(fit.data.items)
    return pd.DataFrame(total / np.where(people > 0, people, np.nan), items, items)


def _samples(fit: Fitted) -> dict[str, list[Moments]]:
    """Each group's independent samples: itself, or its booklets."""
    groups, samples, work = fit.fitted_groups(), {}, 0.0
    fit.require_unrouted(groups.values(), "M2")
    parts = {name: booklets(group) for name, group in groups.items()}
    if not fit.data.is_survey and any(len(own) > 1 for own in parts.values()):
        # A booklet has hardly more people than moments, so a few odd people sway M2. Taking each
        # person as a cluster divides that out.
        person = count()
        for own in parts.values():
            for k, part in enumerate(own):
                own[k] = replace(part, cluster=np.fromiter(person, int, len(part.answers)))
    for name, own in parts.items():
        samples[name] = [sample for sample in map(Moments, own) if sample.size]
        for sample in samples[name]:
            n_clusters = _count_clusters([sample.group])
            work += sample.size**2 * (sample.size / 3 + len(sample.group.patterns[0]) + n_clusters)
            if sample.size > MOST_MOMENTS or work > MOST_WORK:
                raise ValueError(
                    f"M2 would take too long or too much memory: it compares {sample.size:,} "
                    f"shares and pairs of items in {name!r}. Fit a part of the test (100 items at "
                    "most) or a sample of the people, with data.select()."
                )
    return samples


def _count_clusters(groups: Sequence[FittedGroup]) -> int:
    clusters = [group.cluster for group in groups if group.cluster is not None]
    return len(np.unique(np.concatenate(clusters))) if clusters else 0


def _indices(groups: Sequence[Sequence[Moments]]) -> Floats:
    """The values of COLUMNS, for these groups together."""
    samples = [sample for group in groups for sample in group]
    if not samples:
        raise NoStatisticError(
            f"M2 needs items with estimates that {FEWEST_IN_PAIR} people of one group answered. "
            "Merge small groups, and see the notes in .items."
        )
    if 0 < (n_clusters := _count_clusters([s.group for s in samples])) < FEWEST_CLUSTERS:
        raise NoStatisticError(
            f"M2 needs {FEWEST_CLUSTERS} clusters to judge their effect, and there are "
            f"{n_clusters}. Read the data without cluster=, and expect p to be too small."
        )
    test = m2(samples)
    if test.df < 1:
        raise NoStatisticError(
            "M2 has no degrees of freedom: the model has a parameter for every share and pair of "
            "items, and so fits them whatever they are. Use more items or a simpler model."
        )

    # If the items were independent, each pair's n r^2 would be a chi-square with one df.
    null_excess, squared_residuals, people = 0.0, 0.0, 0.0
    for sample in samples:
        observed, pairs = observed_correlations(sample.group), (sample.left, sample.right)
        r, n = observed.r[pairs], observed.n[pairs]
        residuals = r - implied_correlations(sample.group)[pairs]
        null_excess += np.nansum(n * r**2 / test.design_effect - 1)
        squared_residuals += np.nansum(n * residuals**2)
        people += n[np.isfinite(residuals)].sum()

    excess = max(test.statistic - test.df, 0)
    low, high = (noncentrality(test.statistic, test.df, share) for share in (0.95, 0.05))
    return np.array(
        [
            test.statistic,
            test.df,
            chdtrc(test.df, test.statistic),
            rmsea(excess, test.df, test.people),
            np.sqrt(squared_residuals / people) if people else np.nan,
            1 - excess / null_excess if null_excess > excess else np.nan,
            *rmsea(np.array([low, high]), test.df, test.people),
        ]
    )
