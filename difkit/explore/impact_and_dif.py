"""The gap between two groups on one item, split into impact and DIF."""

from collections.abc import Iterator, Sequence
from typing import Any

import altair as alt
import numpy as np

from difkit.charts import finish
from difkit.charts.edges import growing
from difkit.charts.style import GREY
from difkit.explore.controls import slider
from difkit.explore.curves import THETA, curve_rows, named_curves, normal_density
from difkit.explore.explorer import Explorer, Frame
from difkit.irt.known_item import KnownItem, split_gap

SLOPE = 1.5  # the reference group's
PARTS = ("raw gap", "from impact", "from DIF", "DIF, unsigned")
KINDS = {  # by whether the difficulties differ, and whether the slopes do
    (False, False): "No DIF",
    (True, False): "Uniform DIF",
    (False, True): "Non-uniform DIF",
    (True, True): "Mixed DIF",
}


def impact_and_dif() -> Explorer:
    """Move the people and the item, and see how much of the raw gap each is to blame for.

    Raw gap = impact + DIF. The impact is the gap that would remain if both groups had the reference
    group's curve. The DIF is the distance between the curves, averaged over the focal group.

    Controls, by their names in `.set`:
        mean: the focal group's latent mean.
        sd: the focal group's latent SD.
        harder: the focal difficulty minus the reference difficulty.
        steeper: the same for the slope.
        difficulty: the item's difficulty in the reference group.

    Reference: Dorans, N. J., and Holland, P. W. (1993). DIF detection and description. In
    Differential Item Functioning, 35-66. Erlbaum.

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
            (curves.properties(height=150) & people.properties(height=60))
            | _gap_bars(alt.NamedData("gap"), PARTS),
            "Two groups' item curves and traits, beside the raw gap split into impact and DIF.",
        ),
        compute=_compute,
        code=_code,
    )


def _items(harder: float, steeper: float, difficulty: float) -> tuple[KnownItem, KnownItem]:
    # The sums are rounded because the code box shows them.
    focal = KnownItem(round(SLOPE + steeper, 2), round(difficulty + harder, 2))
    return KnownItem(SLOPE, difficulty), focal


def _compute(mean: float, sd: float, **item: float) -> Iterator[Frame]:
    reference, focal = _items(**item)
    gap = np.round(split_gap(reference, focal, mean, sd), 9) + 0.0  # no sign on a zero
    kind = KINDS[focal.difficulty != reference.difficulty, focal.slope != reference.slope]
    data = {
        "curves": curve_rows(
            {"reference": reference.expected(THETA), "focal": focal.expected(THETA)}
        ),
        "traits": curve_rows(
            {"reference": normal_density(0, 1), "focal": normal_density(mean, sd)}
        ),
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


def _gap_bars(data: Any, parts: Sequence[str]) -> alt.LayerChart:
    """A bar for each part of a gap between groups, from columns part, gap and label."""
    rows = alt.Chart(data).encode(y=alt.Y("part:N", title=None).scale(domain=list(parts)))
    reach = growing(-0.6, 0.6)
    layers = [
        rows.mark_bar(color=GREY, height=22).encode(
            x=alt.X("gap:Q", title="Focal minus reference", scale=reach).axis(tickCount=5)
        ),
        rows.mark_text(align="left", dx=10, fontSize=13, fontWeight="bold").encode(
            x=alt.value("width"), text="label:N"
        ),
        alt.Chart({"values": [{"gap": 0}]}).mark_rule().encode(x="gap:Q"),
    ]
    title = alt.TitleParams("The gap in the share who get it right")
    return alt.LayerChart(layer=layers, title=title, width=240, height=170)
