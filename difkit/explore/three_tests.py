"""The likelihood-ratio, Wald and Lagrange multiplier tests on one likelihood."""

from collections.abc import Iterator
from typing import Any

import altair as alt
import numpy as np
from scipy.special import chdtri

from difkit.charts import finish
from difkit.charts.edges import growing
from difkit.charts.style import DASHES, GREY, heading, scale
from difkit.explore.controls import slider
from difkit.explore.explorer import Explorer, Frame, without_remedy
from difkit.explore.studies import design_code
from difkit.methods.lagrange import lagrange
from difkit.methods.likelihood_ratio import likelihood_ratio
from difkit.methods.one_item import three_views
from difkit.methods.wald import wald
from difkit.results.reasons import Reason
from difkit.simulation.practice import practice_design
from difkit.simulation.replication import Method

TESTS = ["Likelihood ratio", "Wald", "Lagrange multiplier"]
METHODS: dict[str, Method] = dict(zip(TESTS, (likelihood_ratio, wald, lagrange), strict=True))
DIFFERENCES = np.linspace(-4, 1, 51)


def three_tests() -> Explorer:
    """One Rasch item's likelihood in one data set, and the two parabolas that stand in for it.

    The likelihood ratio is the height of the true hill, 2 x the gain in log-likelihood over no DIF.
    Wald's parabola matches the hill at its top, and Lagrange's at no DIF.

    Controls, by their names in `.set`:
        dif_size: how much harder the item is for the focal group.
        size: people in each group.
        first_difficulty: the item's difficulty in the reference group.

    Reference: Buse, A. (1982). The likelihood ratio, Wald, and Lagrange multiplier tests: An
    expository note. The American Statistician, 36, 153-157.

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
            _three_hills(alt.NamedData("curves"), alt.NamedData("truth"), float(chdtri(1, 0.05))),
            "An item's log-likelihood against its DIF, with the Wald and Lagrange parabolas.",
        ),
        compute=_compute,
        code=_code,
    )


def _arguments(dif_size: float, size: int, first_difficulty: float) -> dict[str, Any]:
    fixed = {"n_items": 10, "n_anchors": 9, "dif_items": 1, "model": "rasch"}
    moved = {"dif_size": dif_size, "first_difficulty": first_difficulty}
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
        statistic, note = result.omnibus.statistic[0], result.omnibus.reasons[0]
        if np.isnan(statistic):
            words.append(f"{name}: none ({without_remedy(str(note))}).")
        elif Reason.BY_CROSS_PRODUCT in note:
            words.append(f"{name}: {statistic:.1f} (by the cross-product information).")
        else:
            words.append(f"{name}: {statistic:.1f}.")
    right = np.bincount(data.membership, data.answers[:, 0]).astype(int)
    words.append(f"Right answers: {right[0]} reference and {right[1]} focal, in one data set.")
    yield Frame(
        {"curves": curves, "truth": [{"difference": -settings["dif_size"]}]}, " ".join(words)
    )


def _code(seed: int, **settings: Any) -> str:
    return design_code(practice_design, _arguments(**settings)) + (
        "for test in (dk.likelihood_ratio, dk.wald, dk.lagrange):\n"
        f'    print(test(design.sample(seed={seed}), design.anchors, "rasch").table.loc["item01"])'
    )


def _three_hills(curves: Any, truth: Any, critical: float) -> alt.LayerChart:
    """The hill that each test sees, from columns test, difference and height."""
    x = alt.X("difference:Q", title="Intercept, focal minus reference").scale(domain=[-4, 1])
    y = alt.Y("height:Q", title="2 x gain in log-likelihood over no DIF")
    y = y.scale(domain=growing(-5, 25).domain, domainMin=-5, nice=True)  # hills fall for ever
    legend = alt.Legend(title=None, symbolSize=700, clipHeight=14)
    hills = (
        alt.Chart(curves)
        .mark_line(clip=True, strokeWidth=2.5)
        .encode(
            x=x.axis(tickCount=6),
            y=y,
            color=alt.Color("test:N", scale=scale(TESTS), legend=legend),
            strokeDash=alt.StrokeDash("test:N", scale=scale(TESTS, DASHES), legend=legend),
        )
    )
    level = alt.Chart({"values": [{"height": critical}]}).encode(y="height:Q")
    null = alt.Chart({"values": [{"difference": 0, "height": 0}]})
    null = null.encode(x="difference:Q", y="height:Q")
    true = alt.Chart(truth).encode(x="difference:Q")
    layers = [
        level.mark_rule(strokeDash=[4, 3]),
        level.mark_text(align="right", dy=-8, text="p = .05").encode(x=alt.value("width")),
        true.mark_rule(),
        true.mark_text(align="left", dx=4, text="truth").encode(y=alt.value(8)),
        hills,
        null.mark_point(filled=True, color=GREY, size=90, opacity=1),
        null.mark_text(align="left", dx=9, text="no DIF"),
    ]
    title = heading("Three views of one likelihood", "Each statistic is the height of its hill")
    return alt.LayerChart(layer=layers, title=title, width=520, height=260)
