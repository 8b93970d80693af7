"""The published result tables, and our own reproductions of them."""

import pandas as pd

from difkit.resources import resource


def published(name: str) -> pd.DataFrame:
    """A table from one of the two dissertations. data/README.md lists them.

    Arguments:
        name: the table's name, such as "harpole_rates". A wrong one gets the list of all.

    >>> table = published("carroll_quartiles")
    >>> table.query("groups == 3 and statistic == 'median'")["estimate"].tolist()
    [0.025, 0.075, 0.325]
    """
    return _table("published", name)


def reproduced(name: str) -> pd.DataFrame:
    """A stored simulation result. One named like a published table has that table's columns too.

    Arguments:
        name: the table's name, such as "harpole_rates". A wrong one gets the list of all.

    >>> rates = reproduced("harpole_rates").query("outcome == 'accuracy'")
    >>> float(rates.query("method == 'Wald'")["estimate"].max().round(1))
    0.7
    """
    return _table("simulations", name)


def _table(folder: str, name: str) -> pd.DataFrame:
    paths = {path.stem: path for path in sorted((resource("data") / folder).glob("*.csv"))}
    if name not in paths:
        raise ValueError(f"There is no table {name!r}. Choose from {', '.join(paths)}.")
    return pd.read_csv(paths[name])
