"""What an item's parameters do to its curves and its information."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.explore.controls import choice, slider
from difkit.explore.curves import THETA, curve_rows, named_curves
from difkit.explore.explorer import Explorer, Frame
from difkit.irt.known_item import KnownItem

OPENING = KnownItem(slope=1.0, difficulty=0.0)


def item_curve() -> Explorer:
    """Shape a 2PL, 3PL or graded item, and see where on the trait it measures well.

    The chance of a 1 is c + (1 - c) / (1 + exp(-a (theta - b))). A graded item has such a curve,
    with c = 0, for each step.

    Controls, by their names in `.set`:
        slope: a.
        difficulty: b, or the middle of a graded item's steps.
        guessing: c.
        answers: the number of possible answers: 2, 3 or 4.

    Reference: Lord, F. M. (1980). Applications of Item Response Theory to Practical Testing
    Problems. Erlbaum.

    >>> item_curve().set(slope=2).wait().status
    '2PL item. Information peaks at 1.00, where the trait is 0.0.'
    """
    answers = named_curves(alt.NamedData("answers"), "The chance of each answer", "Chance")
    information = named_curves(alt.NamedData("information"), "What it tells", "Information", 2)
    chart = answers.properties(width=310, height=200) | information.properties(
        width=310, height=200
    )
    return Explorer(
        controls={
            "slope": slider("Slope a", 1.0, 0.2, 2.6, 0.1, live=True),
            "difficulty": slider("Difficulty b", 0.0, -2.0, 2.0, 0.1, live=True),
            "guessing": slider("Guessing c", 0.0, 0.0, 0.5, 0.05, live=True),
            "answers": choice("Answers", 2, [("0 or 1", 2), ("0 to 2", 3), ("0 to 3", 4)]),
        },
        presets={
            "Hard": {"difficulty": 1.5},
            "Steep": {"slope": 2.0},
            "Steep, with guessing": {"slope": 2.0, "guessing": 0.25},
            "Steep and graded": {"slope": 2.0, "answers": 4},
        },
        chart=finish(
            chart.resolve_scale(color="independent", strokeDash="independent"),
            "The chance of each answer to one item along the trait, beside its information.",
        ),
        compute=_compute,
        code=_code,
    )


def _item(slope: float, difficulty: float, guessing: float, answers: int) -> KnownItem:
    if answers == 2:
        return KnownItem(slope, difficulty, guessing)
    steps = 1.5 * np.arange(answers - 1)  # evenly spaced, and then centred on the difficulty
    steps += difficulty - steps.mean()
    return KnownItem(slope, steps.round(2).tolist())


def _compute(**settings: Any) -> Iterator[Frame]:
    item = _item(**settings)
    chances, information = item.probabilities(THETA), item.information(THETA)
    peak = (
        f"peaks at {information.max():.2f}, where the trait is {THETA[information.argmax()]:z.1f}"
    )
    if len(chances) == 2:
        status = f"{'3PL' if item.guessing else '2PL'} item. Information {peak}."
    else:
        status = f"Graded item with steps at {item.difficulty!r}, and so no guessing. "
        status += f"Information peaks at {information.max():.2f}."
    # The highest answer comes first, so that the rising curve is always the solid one.
    answers = {f"Y = {k}": chances[k] for k in reversed(range(len(chances)))}
    told = {"this item": information, "a = 1, b = 0": OPENING.information(THETA)}
    yield Frame({"answers": curve_rows(answers), "information": curve_rows(told)}, status)


def _code(**settings: Any) -> str:
    return (
        f"from difkit.irt.known_item import KnownItem\nitem = {_item(**settings)}\n"
        "item.probabilities([-1, 0, 1]), item.information([-1, 0, 1])"
    )
