"""The table of Yen's Q3: correlations between what the trait leaves unexplained."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from difkit.basics.arrays import Floats
from difkit.fitting.fitted import Fitted
from difkit.irt.chunks import chunks
from difkit.irt.correlations import FEWEST_IN_PAIR, pairwise_correlations
from difkit.irt.fitted_group import FittedGroup
from difkit.results.reasons import Reason

LARGE = 0.2  # above the mean of all pairs (Christensen, Makransky and Horton, 2017)
ALPHA = 0.05  # for all pairs together
MOST_ROWS = 2_000_000


def q3_table(fit: Fitted, by_group: bool) -> pd.DataFrame:
    """See `IRTFit.local_dependence`."""
    items, groups = fit.data.items, fit.fitted_groups()
    if not by_group:
        return _table(items, list(groups.values()), 1)
    if (n_rows := len(groups) * len(items) * (len(items) - 1) // 2) > MOST_ROWS:
        raise ValueError(
            f"Q3 by group would be a table of {n_rows:,} rows, past the limit of {MOST_ROWS:,}. "
            "Leave out by_group, or fit some of the groups, with data.select()."
        )
    tables = {name: _table(items, [group], len(groups)) for name, group in groups.items()}
    return pd.concat(tables, names=["group"])


def q3_matrix(fit: Fitted) -> pd.DataFrame:
    """The adjusted Q3, items by items."""
    items = pd.Index(fit.data.items)
    matrix = np.full((len(items), len(items)), np.nan)
    upper = np.triu_indices(len(items), 1)
    matrix[upper] = matrix.T[upper] = q3_table(fit, by_group=False)["adjusted"].to_numpy()
    return pd.DataFrame(matrix, items, items)


def _table(items: Sequence[str], groups: list[FittedGroup], n_tables: int) -> pd.DataFrame:
    found = pairwise_correlations(
        np.concatenate([_residuals(group) for group in groups]),
        np.concatenate([group.seen for group in groups]),
        np.concatenate([group.weights for group in groups]),
    )
    pairs = np.triu_indices(len(items), 1)
    q3, n = found.r[pairs], found.n[pairs]
    known = np.isfinite(q3)
    adjusted = q3 - (np.average(q3[known], weights=n[known]) if known.any() else np.nan)
    # A correlation's standard error is about 1 / sqrt(n), and Bonferroni allows for many pairs.
    beyond_chance = adjusted * np.sqrt(n) > -ndtri(ALPHA / max(int(known.sum()) * n_tables, 1))
    flagged = pd.arrays.BooleanArray((adjusted > LARGE) & beyond_chance, mask=~known)
    why_not = str(Reason.TOO_FEW_IN_PAIR.note(people=FEWEST_IN_PAIR))
    return pd.DataFrame(
        {
            "q3": q3,
            "adjusted": adjusted,
            "n": n,
            "flagged": flagged,
            "note": np.array([why_not, ""], dtype=object)[known.astype(int)],
        },
        index=pd.MultiIndex(
            [list(items)] * 2, [p.tolist() for p in pairs], names=["item", "other"]
        ),
    )


def _residuals(group: FittedGroup) -> Floats:
    """Each answer minus its expectation at the person's EAP score, as (people, items)."""
    theta, residuals = group.eap, group.answers.astype(float)
    for rows in chunks(len(theta), 4 * len(group.layout.category_item)):
        residuals[rows] -= group.layout.expected_scores(group.parameters[None], theta[None, rows])[
            0
        ].T
    return residuals
