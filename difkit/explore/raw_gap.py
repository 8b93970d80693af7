"""The gap between two groups on one item, split into impact and DIF."""

from collections.abc import Iterator

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.charts.known_item import THETA, curve_rows, gap_bars, named_curves
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame
from difkit.irt.known_item import KnownItem, split_gap

SLOPE = 1.5  # the reference group's
PARTS = ("raw gap", "from impact", "from DIF", "DIF, unsigned")


def impact_and_dif() -> Explorer:
    """Move the people and the item, and see how much of the raw gap each is to blame for.

    >>> impact_and_dif().set(harder=0.5).wait().status.startswith("Uniform DIF")
    True
    """
    curves = named_curves(alt.NamedData("curves"), "The item", "Chance of a right answer")
    people = named_curves(alt.NamedData("traits"), "The people", "Density", top=0.8)
    return Explorer(
        controls={
            "mean": slider("Impact (focal mean)", 0.0, -1.0, 1.0, 0.1, live=True),
            "sd": slider("Focal latent SD", 1.0, 0.5, 1.5, 0.1, live=True),
            "harder": slider("DIF: focal b is higher by", 0.0, -1.0, 1.0, 0.1, live=True),
            "steeper": slider("DIF: focal a is higher by", 0.0, -1.0, 1.0, 0.1, live=True),
            "difficulty": slider("Reference difficulty b", 0.0, -2.0, 2.0, 0.1, live=True),
        },
        presets={
            "Impact only": {"mean": -0.6},
            "Uniform DIF": {"harder": 0.6},
            "Hidden DIF": {"mean": 0.6, "harder": 0.6},
            "Non-uniform DIF": {"steeper": -0.9},
            "Mixed DIF": {"harder": 0.6, "steeper": -0.9},
        },
        chart=finish(
            (curves & people.properties(height=70)) | gap_bars(alt.NamedData("gap"), PARTS),
            "Two groups' item curves and traits, beside the raw gap split into impact and DIF.",
        ),
        compute=_compute,
        code=_code,
    )


def _items(harder: float, steeper: float, difficulty: float) -> tuple[KnownItem, KnownItem]:
    # A slider's 0.3 can arrive as 0.30000000000000004.
    focal = KnownItem(round(SLOPE + steeper, 2), round(difficulty + harder, 2))
    return KnownItem(SLOPE, round(difficulty, 2)), focal


def _compute(mean: float, sd: float, **item: float) -> Iterator[Frame]:
    reference, focal = _items(**item)
    gap = np.round(split_gap(reference, focal, mean, sd), 9) + 0.0  # no sign on a zero
    kinds = ["No DIF", "Uniform DIF", "Non-uniform DIF", "Mixed DIF"]
    kind = kinds[(focal.difficulty != reference.difficulty) + 2 * (focal.slope != SLOPE)]
    bell = np.exp(-0.5 * np.array([THETA, (THETA - mean) / sd]) ** 2) / np.sqrt(2 * np.pi)
    data = {
        "curves": curve_rows(
            {"reference": reference.expected(THETA), "focal": focal.expected(THETA)}
        ),
        "traits": curve_rows({"reference": bell[0], "focal": bell[1] / sd}),
        "gap": [
            {"part": part, "gap": size, "label": f"{size:.2f}"}
            for part, size in zip(PARTS, gap, strict=True)
        ],
    }
    yield Frame(data, f"{kind}. These are exact values for whole populations, with no sampling.")


def _code(mean: float, sd: float, **item: float) -> str:
    reference, focal = (f"KnownItem({i.slope}, {i.difficulty!r})" for i in _items(**item))
    return (
        "from difkit.irt.known_item import KnownItem, split_gap\n"
        f"split_gap({reference}, {focal}, mean={mean:.1f}, sd={sd:.1f})"
    )
