"""The table of people's scores, for those who were fitted or for new ones."""

from bisect import bisect_right
from typing import Literal, get_args

import numpy as np
import pandas as pd

from difkit.basics.arguments import check_choice
from difkit.basics.arrays import MISSING, Ints
from difkit.basics.words import listed
from difkit.fitting.fitted import Fitted
from difkit.irt.layout import MEAN
from difkit.irt.scores import ScoreMethod, Scorer, common_trait
from difkit.responses import Responses
from difkit.results.reasons import NO_NOTE, Reason

type ScorePrior = Literal["common", "group"]

# What the column `note` can say.
FINE, LEFT_OUT, INFINITE, NO_ANSWER, NO_SCALE, NOT_CONVERGED = range(6)
NOTES = (
    NO_NOTE,
    Reason.ITEMS_LEFT_OUT.note(),
    Reason.INFINITE_SCORE.note(),
    Reason.NOTHING_TO_SCORE.note(),
    Reason.UNLINKED.note(group="this group"),
    Reason.NOT_CONVERGED.note(),
)


def scores_table(
    fit: Fitted, data: Responses | None, method: ScoreMethod, prior: ScorePrior
) -> pd.DataFrame:
    """See `IRTFit.scores`."""
    check_choice("method", method, get_args(ScoreMethod.__value__))
    check_choice("prior", prior, get_args(ScorePrior.__value__))
    if prior == "group" and method in ("ml", "wle"):
        raise ValueError(
            f"method={method!r} has no prior. Leave out prior=, or use 'eap' or 'map'."
        )
    if data is None:
        data, answers, rows = fit.data, fit.data.answers, list(range(len(fit.data.groups)))
    else:
        answers, rows = _as_fitted(fit.data, data), _group_rows(fit, data, prior)

    table = fit.estimate.table.copy()
    if prior == "common" and fit.group_shares.any():
        table[:, MEAN:] = common_trait(table, fit.group_shares)
    found = np.full((2, len(answers)), np.nan)
    note = np.full(len(answers), NO_SCALE if fit.estimate.converged else NOT_CONVERGED)
    for group, row in enumerate(rows):
        if fit.trouble.unlinked[row]:
            continue
        people = np.flatnonzero(data.membership == group)
        own = answers[people]
        usable = np.where(fit.trouble.no_curve[row], MISSING, own)
        scored = (usable != MISSING).any(axis=1)
        scorer = Scorer(fit.calibration.layout, table[row])
        found[:, people[scored]] = scorer.scores(usable[scored], method)
        note[people] = np.where((usable != own).any(axis=1), LEFT_OUT, FINE)
        note[people[~scored]] = NO_ANSWER
    note[np.isinf(found[0])] = INFINITE

    columns = {
        "group": pd.Categorical.from_codes(data.membership, pd.Index(data.groups)),
        "theta": found[0],
        "se": found[1],
        "note": pd.Categorical.from_codes(note, pd.Index([str(note) for note in NOTES])),
    }
    return pd.DataFrame(columns, index=data.index)


def _as_fitted(fitted: Responses, new: Responses) -> Ints:
    """New people's answers, with the fitted items' order and categories."""
    if not isinstance(new, Responses):
        raise TypeError(
            f"data= takes what dk.read returns, not a {type(new).__name__}. Read the new people "
            "with items=fit.data.items, and the same key=, scale= and reverse= as before."
        )
    if unknown := [item for item in new.items if item not in fitted.items]:
        raise ValueError(
            f"The model has no item {unknown[0]!r}. Read the new people with items= set to fitted "
            f"items: {listed(fitted.items)}."
        )
    answers = np.full((len(new.answers), len(fitted.items)), MISSING, dtype=new.answers.dtype)
    for item, codes, column in zip(new.items, new.codes, new.answers.T, strict=True):
        position = fitted.items.index(item)
        known = fitted.unmerged_codes.get(item, fitted.codes[position])
        for category in np.unique(column[column != MISSING]):
            if codes[category] not in known:
                raise ValueError(
                    f"Item {item!r} has the score {codes[category]}, but was fitted with "
                    f"{listed(known, 25)}. Recode it, read it with missing=, or fit all people "
                    "together."
                )
            # A merged category goes by the lowest of its codes.
            merged = bisect_right(fitted.codes[position], codes[category]) - 1
            answers[column == category, position] = max(merged, 0)
    return answers


def _group_rows(fit: Fitted, new: Responses, prior: ScorePrior) -> list[int]:
    """For each of the new people's groups, the row of parameters that scores it."""
    groups, items = fit.data.groups, fit.estimate.table[:, :MEAN]
    unknown = [group for group in new.groups if group not in groups]
    if unknown and ((items != items[0]).any() or (prior == "group" and len(groups) > 1)):
        raise ValueError(
            f"These scores depend on the group, and {unknown[0]!r} is not one that was fitted: "
            f"{listed(groups)}. Read the new people with group=, and rename groups with groups=."
        )
    return [groups.index(group) if group in groups else 0 for group in new.groups]
