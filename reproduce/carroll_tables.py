"""The tables of the studies on Carroll's design."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd

from difkit.simulation import Study
from reproduce.harpole_tables import Tables, pooled
from reproduce.studies import EXPERIMENTS

QUANTILES = {"minimum": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "maximum": 1}
FACTORS = ("dif_percent", "bad_anchors", "groups")  # in the order of her Table 9
OUTCOMES = ["type_1_error", "power", "type_1_error_contrast", "power_contrast", "untested_contrast"]
RESAMPLES = 400


def replication_table(study: Study, experiment: str) -> pd.DataFrame:
    """A row per data set, with the Wald test's counts of item-by-focal-group contrasts."""
    designs, seeds = EXPERIMENTS[experiment].designs, EXPERIMENTS[experiment].seeds
    rows = []
    for one in study.replications:
        if (outcomes := one.outcomes.get("Wald")) is None:
            continue
        design, seed = designs[one.design], seeds[one.design]
        truth = design.truth((seed, one.number))
        affected = 1 + np.flatnonzero((truth.uniform | truth.nonuniform).any(axis=0))
        false_flags, clean = outcomes["type_1_error_contrast"]
        found, with_dif = outcomes["power_contrast"]
        rows.append(
            {
                **design.condition,
                "seed": seed,
                "replication": one.number,
                "dif_groups": "+".join(design.groups[g] for g in affected.tolist()),
                "dif_percent": round(
                    100 * np.take(design.sizes, affected).sum() / sum(design.sizes)
                ),
                "false_flags": int(false_flags),
                "clean": clean,
                "found": int(found),
                "with_dif": with_dif,
                # Her rates move in steps of 1/80 and 1/200, so she divides by all contrasts.
                "type_1_error": false_flags / (40 * (len(design.groups) - 1)),
                "power": found / with_dif if with_dif else np.nan,
            }
        )
    return pd.DataFrame(rows)


def _bootstrap(
    rows: pd.DataFrame, by: list[str], statistics: Callable[[pd.DataFrame], pd.Series]
) -> pd.DataFrame:
    """Each part's statistics, with 95% intervals from resampling its data sets."""
    tables, rng = {}, np.random.default_rng(1)
    for labels, part in rows.groupby(by):
        again = [
            statistics(part.sample(frac=1, replace=True, random_state=rng))
            for _ in range(RESAMPLES)
        ]
        low, high = (pd.DataFrame(again).quantile(q) for q in (0.025, 0.975))
        table = pd.DataFrame({"estimate": (found := statistics(part)), "low": low, "high": high})
        # Resampling says nothing about an extreme, and a mean of few has no honest interval.
        table.loc[table.index.isin(["minimum", "maximum"]) | (len(part) < 10), ["low", "high"]] = (
            np.nan
        )
        tables[labels] = table.assign(replications=len(part))
    return pd.concat(tables, names=[*by, found.index.name]).reset_index()


def _spread(rows: pd.DataFrame) -> pd.Series:
    rates = rows["type_1_error"].to_numpy()
    values = [*np.quantile(rates, list(QUANTILES.values())), rates.mean()]
    return pd.Series(values, pd.Index([*QUANTILES, "mean"], name="statistic"))


def _means(rows: pd.DataFrame) -> pd.Series:
    return rows[["type_1_error", "power"]].mean().rename_axis("outcome")


def anova(rows: pd.DataFrame) -> pd.DataFrame:
    """Sequential sums of squares of the Type I error rate, with partial eta-squared."""
    rates, columns = rows["type_1_error"].to_numpy(), np.ones((len(rows), 1))
    left, rank, table = ((rates - rates.mean()) ** 2).sum(), 1, {}
    for term in (term for size in (1, 2, 3) for term in combinations(FACTORS, size)):
        cell = np.unique(
            rows[list(term)].to_numpy() @ 100 ** np.arange(len(term)), return_inverse=True
        )[1]
        columns = np.hstack([columns, np.eye(cell.max() + 1)[cell]])
        weights, _, new_rank, _ = np.linalg.lstsq(columns, rates, rcond=1e-9)
        new_left = ((rates - columns @ weights) ** 2).sum()
        table[":".join(term)] = (new_rank - rank, left - new_left)
        left, rank = new_left, int(new_rank)
    found = pd.DataFrame.from_dict(table, orient="index", columns=["df", "sum_of_squares"])
    found["estimate"] = found["sum_of_squares"] / (found["sum_of_squares"] + left)
    return found.rename_axis("term")


def rates(study: Study) -> pd.DataFrame:
    """Mean rates, pooled over the numbers of DIF items."""
    table = pooled(study, "metric", "groups", "bad_anchors")
    return table[table["outcome"].isin(OUTCOMES)]


def carroll(three: Study, six: Study) -> Tables:
    rows = pd.concat(
        [replication_table(three, "carroll_three"), replication_table(six, "carroll_six")]
    )
    summary = pd.concat([three.summary, six.summary])
    one_group = rows[~rows["dif_groups"].str.contains("+", regex=False)]
    equal_sizes = one_group.query("groups == 6 and bad_anchors == 5 and dif_percent == 15")
    return {
        "carroll_replications": rows,
        "carroll_summary": summary.query("method == 'Wald' and outcome in @OUTCOMES"),
        "carroll_rates": pd.concat([rates(three), rates(six)]),
        "carroll_quartiles": _bootstrap(rows, ["metric", "groups", "bad_anchors"], _spread),
        "carroll_one_group": _bootstrap(one_group, ["metric", "groups"], _spread),
        "carroll_group_means": _bootstrap(equal_sizes, ["metric", "dif_groups"], _spread),
        "carroll_shares": _bootstrap(rows, ["metric", "bad_anchors", "dif_percent"], _means),
        "carroll_anova": _bootstrap(rows, ["metric"], lambda part: anova(part)["estimate"]),
    }
