"""The chance that the largest of many score statistics, one for each cut, exceeds a value.

Without DIF, the running sum of whitened contributions is a Brownian bridge in k dimensions. On
the clock s = logit(share of people passed), the root of its statistic is a diffusion that keeps a
chi distribution. We follow that distribution on a grid, and count what crosses the barrier.
"""

import numpy as np
from scipy.linalg import eigh_tridiagonal
from scipy.special import chdtrc, chdtri, gammaln, logit

from difkit.basics.arrays import Floats

CELLS = 120  # of the grid, below the barrier
FAR_TAIL = np.log(1e-9)  # beyond it, rounding would swamp the grid's answer


def log_p_chi_square(statistic: float, df: int) -> float:
    """In logs, so that covariates can be ranked even when their p-values underflow."""
    if (p := chdtrc(df, statistic)) > 1e-300:
        return float(np.log(p))
    # Far in the tail, the probability is the density times sqrt(x) / (x - df + 2).
    log_density = _log_chi_density(np.sqrt([statistic]), df)[0]
    return float(log_density + np.log(statistic) / 2 - np.log(statistic - df + 2))


def log_p_any_cut(statistic: float, df: int, trim: float) -> float:
    """For the maximum over all shares from `trim` to 1 - `trim` (Andrews, 1993).

    >>> round(float(np.exp(log_p_any_cut(8.85, df=1, trim=0.15))), 2)  # his 5% point
    0.05
    """
    one_cut, span = log_p_chi_square(statistic, df), -2 * logit(trim)
    if one_cut < FAR_TAIL:  # crossings are then rare events that come at a steady rate
        return one_cut + float(np.log1p(span * (statistic - df) ** 2 / (2 * statistic)))
    if one_cut > -1e-6:
        return 0.0
    rates, modes, root_mass = _diffusion(statistic, df, CELLS)
    crossed = -np.expm1(rates * span) @ (root_mass @ modes) ** 2
    return float(np.log(min(np.exp(one_cut) + max(crossed, 0), 1)))


def log_p_these_cuts(statistic: float, df: int, shares: Floats) -> float:
    """For the maximum over a few cuts, at these shares (Merkle, Fan and Zeileis, 2014)."""
    one_cut = log_p_chi_square(statistic, df)
    if one_cut < FAR_TAIL:  # Bonferroni's bound, which is nearly reached out here
        return one_cut + float(np.log(len(shares)))
    if one_cut > -1e-6:
        return 0.0
    beyond = min(5 / np.diff(_edges(statistic, df, CELLS)[:2])[0], 5 * CELLS)
    rates, modes, root_mass = _diffusion(statistic, df, CELLS + int(beyond))
    state, p = root_mass.copy(), np.exp(one_cut)
    for span in np.diff(logit(shares)):
        state[CELLS:] = 0
        state = modes @ (np.exp(rates * span) * (state @ modes))
        p += max(root_mass[CELLS:] @ state[CELLS:], 0)
    return float(np.log(min(p, 1)))


def _edges(statistic: float, df: int, n_cells: int) -> Floats:
    lowest = np.sqrt(chdtri(df, 1 - 1e-12))
    return lowest + (np.sqrt(statistic) - lowest) / CELLS * np.arange(n_cells + 1)


def _diffusion(statistic: float, df: int, n_cells: int) -> tuple[Floats, Floats, Floats]:
    """The decay rates and modes of the flow between cells, and the root of each cell's mass."""
    edges = _edges(statistic, df, n_cells)
    width = edges[1] - edges[0]
    mass = np.exp(_log_chi_density(edges[1:] - width / 2, df)) * width
    flow = np.exp(_log_chi_density(edges, df)) / (2 * width)
    flow[0], flow[-1] = 0, 2 * flow[-1]  # nothing leaves below; the top, half a cell off, absorbs
    root_mass = np.sqrt(mass)
    between = flow[1:-1] / (root_mass[:-1] * root_mass[1:])
    rates, modes = eigh_tridiagonal(-(flow[:-1] + flow[1:]) / mass, between)
    return rates, modes, root_mass


def _log_chi_density(x: Floats, df: int) -> Floats:
    return (df - 1) * np.log(x) - x**2 / 2 - (df / 2 - 1) * np.log(2) - gammaln(df / 2)
