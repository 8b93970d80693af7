"""The tables of item fit: S-X2, and the observed and expected curves behind it."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from difkit.basics.arrays import Floats, Ints
from difkit.fitting.fitted import Fitted
from difkit.irt.constraints import FIXED
from difkit.irt.fitted_group import FittedGroup
from difkit.irt.m2 import rmsea
from difkit.irt.sparse_tables import pearson
from difkit.irt.total_scores import ScoreTables, score_tables
from difkit.results.adjustment import adjust_p
from difkit.results.reasons import NO_NOTE, Reason, item_notes, sentences

MOST_WORK = 1e9  # sets of answered items x categories x totals; about half a minute
N_POINTS = 10  # on a curve


def item_fit_table(fit: Fitted, by_group: bool) -> pd.DataFrame:
    """See `IRTFit.item_fit`."""
    data, tables = fit.data, _tables(fit)
    statistic: Floats
    people: Floats
    statistic, cells, people = np.zeros((3, len(data.items), len(data.groups)))
    for group, table in enumerate(tables.values()):
        people[:, group] = table.observed.sum(axis=(1, 2))
        for item, n in enumerate(data.n_categories):
            found = pearson(table.observed[item, :, :n], table.expected[item, :, :n])
            statistic[item, group], cells[item, group] = found
        statistic[:, group] /= table.design_effect
    tested = cells > 0
    statistic, people = statistic * tested, people * tested
    df: Floats = cells - _parameters_spent(fit, people)
    notes = fit.trouble.reasons.T.copy()
    notes[~fit.trouble.no_curve.T & ~fit.trouble.unseen.T] = NO_NOTE

    index: pd.Index = pd.MultiIndex.from_product([data.items, data.groups], names=["item", "group"])
    if not by_group:
        index, notes = pd.Index(data.items, name="item"), item_notes(notes)
        statistic, df = statistic.sum(axis=1), df.sum(axis=1)
        people = people.sum(axis=1) / np.maximum(tested.sum(axis=1), 1)
    statistic, df, notes = statistic.ravel(), df.ravel().round(6), notes.ravel()
    notes[(df < 1) & ~notes.astype(bool)] = Reason.TOO_FEW_TOTALS.note()
    statistic, df = np.where(df < 1, np.nan, [statistic, df])
    p = chdtrc(df, statistic)
    columns = {
        "s_x2": statistic,
        "df": df,
        "p": p,
        "rmsea": rmsea(statistic - df, df, people.ravel()),
        "p_adjusted": adjust_p(p, "bh"),
        "note": sentences(notes),
    }
    return pd.DataFrame(columns, index=index)


def item_fit_curves(fit: Fitted, items: Ints) -> pd.DataFrame:
    """See `IRTFit.item_fit_curves`."""
    columns: dict[str, list[np.ndarray]] = {}
    for group, table in _tables(fit).items():
        answer, total = np.arange(table.observed.shape[2]), np.arange(table.observed.shape[1])
        for item in items:
            observed, expected = table.observed[item], table.expected[item]
            people = observed.sum(axis=1)
            if not people.any():
                continue
            # Neighbouring totals are pooled, into classes of about equal size.
            below = (people.cumsum() - people / 2) / people.sum()
            classes = np.minimum(below * N_POINTS, N_POINTS - 1).astype(int)
            pool = classes == np.unique(classes[people > 0])[:, None]
            n, expected_sum = pool @ people, expected @ answer
            spread = expected @ answer**2 - expected_sum**2 / np.where(people > 0, people, 1)
            points = {
                "item": np.repeat(fit.data.items[item], len(n)),
                "group": np.repeat(group, len(n)),
                "total": pool @ (people * total) / n,
                "n": n,
                "observed": pool @ observed @ answer / n,
                "expected": pool @ expected_sum / n,
                "se": np.sqrt((pool @ spread).clip(0) * table.design_effect[item]) / n,
            }
            for name, values in points.items():
                columns.setdefault(name, []).append(values)
    if not columns:
        raise ValueError("These items have no curves to compare. The notes of .item_fit() say why.")
    return pd.DataFrame({name: np.concatenate(parts) for name, parts in columns.items()})


def _tables(fit: Fitted) -> dict[str, ScoreTables]:
    groups = fit.fitted_groups()
    if sum(map(_work, groups.values())) > MOST_WORK:
        raise ValueError(
            "S-X2 would take minutes here, as people answered so many different sets of so many "
            "items. Fit a sample of the people or a part of the test, with data.select()."
        )
    fit.require_unrouted(groups.values(), "S-X2")
    return {name: score_tables(group) for name, group in groups.items()}


def _work(group: FittedGroup) -> float:
    patterns, n_categories = group.patterns[0], group.layout.n_categories
    n_totals = int((patterns @ (n_categories - 1)).max())
    n_strata = min(len(group.answers), len(patterns) * n_totals)
    return (len(patterns) + n_strata / 5) * n_totals * len(n_categories) * int(n_categories.max())


def _parameters_spent(fit: Fitted, people: Floats) -> Floats:
    """The item's own free parameters, as (items, groups). Groups split a shared one by size."""
    layout, slots = fit.calibration.layout, fit.estimate.model.slots
    columns = np.setdiff1d(np.flatnonzero(layout.item < layout.n_items), layout.common_slopes)
    slots, item = slots[:, columns], layout.item[columns]
    stake = people.T[:, item] * (slots != FIXED)
    all_stakes = np.bincount(slots.ravel() - FIXED, stake.ravel())[slots - FIXED]
    spent = np.zeros(people.shape)
    np.add.at(spent, item, (stake / np.where(all_stakes > 0, all_stakes, 1)).T)
    return spent
