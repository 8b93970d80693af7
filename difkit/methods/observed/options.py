"""The options of multiple-choice items, as rows to test and as curves."""

import numpy as np
import pandas as pd

from difkit.basics.arrays import MISSING, Flags, Ints
from difkit.methods.observed.gaps import blocks, point_values
from difkit.methods.observed.studied import Studied
from difkit.methods.observed.tables import divide
from difkit.responses import Responses

MOST_BANDS, PEOPLE_A_BAND = 8, 50  # score bands of a curve; the people are the average group's
RARE_SHARE, RARE_NAME = 0.02, "(rare options)"


class Options:
    """Every option of every item, in one list."""

    def __init__(self, data: Responses) -> None:
        if data.choices is None:
            raise ValueError(
                "These data hold scores, and not the options that people picked. "
                "Read the raw answers with their key: dk.read(table, group='column', key=...)."
            )
        self.data, self.choices = data, data.choices
        self.n_options = np.array([len(options) for options in self.choices.options])
        self.item = np.repeat(np.arange(len(data.items)), self.n_options)
        self.position = np.concatenate([np.arange(n) for n in self.n_options])
        self.names = [name for options in self.choices.options for name in options]
        # Which options of each item are right. No answer finds the final False.
        self.keyed = np.zeros((len(data.items), self.n_options.max() + 1), dtype=bool)
        for item, keys in enumerate(self.choices.keys):
            self.keyed[item, list(keys)] = True
        self.right: Flags = self.keyed[self.item, self.position]

    def among_wrong(self) -> Studied:
        """A row for each item: which wrong option, among the people who picked one."""

        def answers(items: Ints) -> Ints:
            picked = self.choices.picked[:, items].T
            return np.where(self.keyed[items[:, None], picked], MISSING, picked)

        items = np.arange(len(self.data.items))
        return Studied(self.data.items, items, np.maximum(self.n_options, 2), answers)

    def one_by_one(self) -> Studied:
        """A row for each option. A wrong one stands against the other wrong ones, a right one
        against all others."""

        def answers(rows: Ints) -> Ints:
            items = self.item[rows]
            picked = self.choices.picked[:, items].T
            no_rival = self.keyed[items[:, None], picked] & ~self.right[rows, None]
            this_one = picked == self.position[rows, None]
            return np.where(no_rival | (picked == MISSING), MISSING, this_one)

        return Studied(tuple(self.names), self.item, np.full(len(self.item), 2), answers)

    def curves(self, items: Ints) -> pd.DataFrame:
        """The share of n people who picked each option, by item, group and band of test score."""
        data = self.data
        weights = np.ones(len(data.answers)) if data.weights is None else data.weights
        score, values = np.empty(len(weights)), point_values(data)
        for rows in blocks(*data.answers.shape):
            earned = values[np.arange(len(values)), data.answers[rows]].sum(axis=1)
            score[rows] = divide(earned, (data.answers[rows] != MISSING) @ values.max(axis=1))
        n_bands = np.clip(data.group_sizes.mean() // PEOPLE_A_BAND, 2, MOST_BANDS).astype(int)
        band = np.searchsorted(np.quantile(score, np.arange(1, n_bands) / n_bands), score)
        cell, n_cells = data.membership * n_bands + band, len(data.groups) * n_bands

        points = []
        for item in items:
            picked = self.choices.picked[:, item].astype(int)
            weight = weights * (picked != MISSING)
            total = np.bincount(cell, weight, n_cells)
            people = np.bincount(cell[picked != MISSING], minlength=n_cells)
            mean_score = divide(np.bincount(cell, weight * score, n_cells), total)
            for name, right, options in self._shown(item, picked):
                share = divide(np.bincount(cell, weight * np.isin(picked, options), n_cells), total)
                points += [
                    (
                        data.items[item],
                        name,
                        right,
                        data.groups[c // n_bands],
                        mean_score[c],
                        share[c],
                        people[c],
                    )
                    for c in np.flatnonzero(total)
                ]
        columns = ["item", "option", "right", "group", "score", "share", "n"]
        return pd.DataFrame(points, columns=columns)

    def _shown(self, item: int, picked: Ints) -> list[tuple[str, bool, list[int]]]:
        """The curves of one item, the right options first. Several rare options share one."""
        names, keys = self.choices.options[item], self.choices.keys[item]
        counts = np.bincount(picked[picked != MISSING], minlength=len(names))
        wrong = [k for k in range(len(names)) if k not in keys and counts[k]]
        rare = [k for k in wrong if counts[k] < RARE_SHARE * counts.sum()]
        rare = rare if len(rare) > 1 else []
        shown = [(names[k], k in keys, [k]) for k in (*keys, *wrong) if k not in rare]
        return [*shown, (RARE_NAME, False, rare)] if rare else shown
