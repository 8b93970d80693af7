"""What is known about the people, for the methods that look at many covariates at once."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from difkit.fitting.causes import covariate_column
from difkit.fitting.requirements import require_responses
from difkit.responses import Responses


def chosen_covariates(data: Responses, names: str | Iterable[str] | None) -> pd.DataFrame:
    """The named columns, checked; by default the groups and all covariates.

    >>> import difkit as dk
    >>> chosen_covariates(dk.datasets.verbal_aggression(), None).columns.tolist()
    ['gender', 'anger']
    """
    require_responses(data)
    known = {} if data.covariates is None else {str(k): v for k, v in data.covariates.items()}
    if data.focal_groups and data.group_name not in known:
        groups = pd.Categorical.from_codes(data.membership, pd.Index(data.groups))
        known = {data.group_name: pd.Series(groups), **known}
    wanted = list(known if names is None else [names] if isinstance(names, str) else names)
    if not wanted:
        raise ValueError(
            "This method needs something to compare people by. "
            "Name it when reading: dk.read(..., covariates=['age', ...])."
        )
    with_groups = replace(data, covariates=pd.DataFrame(known))
    return pd.DataFrame({name: covariate_column(with_groups, name) for name in wanted})
