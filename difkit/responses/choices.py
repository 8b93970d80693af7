"""The options that people picked, before a key turned them into right and wrong."""

from dataclasses import dataclass

import numpy as np

from difkit.basics.arrays import Ints


@dataclass(frozen=True, eq=False)
class Choices:
    """The raw choices of data that were read with `key=`, as `data.choices`.

    An item that is not in the key has no options, and nobody picked any.

    Arguments:
        picked: people x items: a position in that item's options, or -1 for none. A blank is -1
            even where it was scored as wrong.
        options: for each item, the names of its options, in order. They include a right option
            that nobody picked.
        keys: for each item, the positions of its right options.

    >>> import pandas as pd, difkit as dk
    >>> choices = dk.read(pd.DataFrame({"q1": ["B", "A", "C"]}), key=["B"]).choices
    >>> choices.options, choices.keys, choices.picked.tolist()
    ((('A', 'B', 'C'),), ((1,),), [[1], [0], [2]])
    """

    picked: Ints
    options: tuple[tuple[str, ...], ...]
    keys: tuple[tuple[int, ...], ...]

    def take(self, rows: Ints, columns: Ints) -> Choices:
        """The choices of some people on some items. Each item keeps all its options.

        Arguments:
            rows: the people's positions.
            columns: the items' positions.
        """
        return Choices(
            picked=self.picked[np.ix_(rows, columns)],
            options=tuple(self.options[j] for j in columns),
            keys=tuple(self.keys[j] for j in columns),
        )
