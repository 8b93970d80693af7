"""Real data sets. data/README.md gives their sources and terms."""

from dataclasses import replace

import pandas as pd

from difkit.reading import read
from difkit.resources import resource
from difkit.responses import Responses


def verbal_aggression(categories: int = 2) -> Responses:
    """Would you curse, scold or shout, or want to? 316 students, 24 items, by gender.

    The answers were no, perhaps and yes. `categories=3` keeps them as 0, 1 and 2; by default,
    perhaps and yes are both 1. The covariate `anger` is a trait anger score.

    >>> data = verbal_aggression()
    >>> data.groups, data.group_sizes.tolist()
    (('female', 'male'), [243, 73])
    """
    if categories not in (2, 3):
        raise ValueError(f"categories= is 2 or 3, not {categories!r}.")
    scale = {0: 0, 1: 1, 2: categories - 1}
    frame = pd.read_csv(resource("data") / "verbal_aggression.csv")
    return replace(read(frame, "gender", "female", covariates="anger", scale=scale))
