"""The likelihood-ratio, Wald and Lagrange multiplier tests on one likelihood."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np
from scipy.special import chdtri

from difkit.charts import finish
from difkit.charts.testing import TESTS, three_hills
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.practice import design_code
from difkit.methods.likelihood_ratio import lagrange, likelihood_ratio
from difkit.methods.one_item import three_views
from difkit.methods.wald import wald
from difkit.simulation.practice import practice_design
from difkit.simulation.replication import Method

METHODS: dict[str, Method] = dict(zip(TESTS, (likelihood_ratio, wald, lagrange), strict=True))
DIFFERENCES = np.linspace(-4, 1, 51)


def three_tests() -> Explorer:
    """One Rasch item's likelihood in one data set, and the two parabolas that stand in for it.

    >>> three_tests().wait().status.startswith("Likelihood ratio:")
    True
    """
    return Explorer(
        controls={
            "dif_size": slider("Size of the DIF", 0.8, 0.0, 3.0, 0.1),
            "size": slider("People in each group", 200, 50, 300, 25),
            "first_difficulty": slider("The item's difficulty", 0.0, -1.0, 2.0, 0.5),
        },
        presets={
            "No DIF": {"dif_size": 0.0},
            "Few people, large DIF": {"dif_size": 3.0, "size": 50},
            "Nobody gets it right": {"dif_size": 3.0, "size": 50, "first_difficulty": 2.0},
        },
        seed=1,
        chart=finish(
            three_hills(alt.NamedData("curves"), alt.NamedData("truth"), float(chdtri(1, 0.05))),
            "An item's log-likelihood against its DIF, with the Wald and Lagrange parabolas.",
        ),
        compute=_compute,
        code=_code,
    )


def _arguments(dif_size: float, size: int, first_difficulty: float) -> dict[str, Any]:
    fixed = {"n_items": 10, "n_anchors": 9, "dif_items": 1, "model": "rasch"}
    moved = {"dif_size": round(dif_size, 2), "first_difficulty": first_difficulty}
    return fixed | moved | {"sizes": (size, size)}


def _compute(seed: int, **settings: Any) -> Iterator[Frame]:
    design = practice_design(**_arguments(**settings))
    data = design.sample(seed)
    results = {name: test(data, design.anchors, "rasch") for name, test in METHODS.items()}
    curves = [
        {"test": test, "difference": round(x, 2), "height": round(y, 2)}
        for test, heights in three_views(results["Wald"].fit, "item01", DIFFERENCES).items()
        for x, y in zip(DIFFERENCES.tolist(), heights.tolist(), strict=True)
    ]
    words = []
    for name, result in results.items():
        statistic, note = result.omnibus.statistic[0], result.omnibus.note[0]
        if np.isnan(statistic):
            words.append(f"{name}: none ({note.split(';')[0]}).")
        else:
            other = " (by the cross-product information)" * ("cross-product" in note)
            words.append(f"{name}: {statistic:.1f}{other}.")
    right = np.bincount(data.membership, data.answers[:, 0]).astype(int)
    words.append(f"Right answers: {right[0]} reference and {right[1]} focal, in one data set.")
    yield Frame(
        {"curves": curves, "truth": [{"difference": -settings["dif_size"]}]}, " ".join(words)
    )


def _code(seed: int, **settings: Any) -> str:
    return design_code(_arguments(**settings)) + (
        "for test in (dk.likelihood_ratio, dk.wald, dk.lagrange):\n"
        f'    print(test(design.sample(seed={seed}), design.anchors, "rasch").table.loc["item01"])'
    )
