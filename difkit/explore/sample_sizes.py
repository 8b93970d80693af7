"""The Wald test's power as the sample grows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import altair as alt

from difkit.charts import finish
from difkit.charts.power import OUTCOMES, rates_by_size
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.practice import design_code
from difkit.explore.studies import progress
from difkit.methods.wald import wald
from difkit.simulation import Study, replicate
from difkit.simulation.practice import practice_design

TOTALS = (250, 500, 1000, 2000, 4000)
REPLICATIONS = 40  # at each size


def power_curve() -> Explorer:
    """Power at five sample sizes, on a test of twelve items of which two have DIF.

    >>> list(power_curve().controls)
    ['dif_size', 'ratio', 'n_anchors', 'adjust']
    """
    return Explorer(
        controls={
            "dif_size": slider("Size of the DIF", 0.4, 0.1, 1.0, 0.1),
            "ratio": slider("Sample ratio (ref./focal)", 1, 1, 9, 1),
            "n_anchors": slider("Anchors", 4, 1, 8, 1),
            "adjust": choice(
                "Adjustment", "none", [("none", "none"), ("Benjamini-Hochberg", "bh")]
            ),
        },
        presets={
            "Half the DIF": {"dif_size": 0.2},
            "Nine to one": {"ratio": 9},
            "One anchor": {"n_anchors": 1},
            "Adjusted": {"adjust": "bh"},
        },
        seed=1,
        chart=finish(
            rates_by_size(alt.NamedData("rates"), TOTALS),
            "The Wald test's power and Type I error against the number of people.",
        ),
        compute=_compute,
        draw=_draw,
        code=_code,
    )


def _arguments(dif_size: float, ratio: int, n_anchors: int) -> dict[str, Any]:
    fixed = {"n_items": 12, "sizes": (100 * ratio, 100), "dif_items": 2}
    return fixed | {"dif_size": round(dif_size, 2), "n_anchors": n_anchors}


def _compute(seed: int, adjust: str, **settings: Any) -> Iterator[Study]:
    design, done = practice_design(**_arguments(**settings)), []
    grid = [design.resized(total) for total in TOTALS]
    for number in range(REPLICATIONS):
        for place, sized in enumerate(grid):
            one = replicate(sized, {"Wald": wald}, seed, number, adjust=adjust)
            done.append(replace(one, design=place))
        yield Study(done, [{"total": total} for total in TOTALS])


def _draw(study: Study) -> Frame:
    rates = [
        {"total": total, "outcome": name, **study.where(total=total).rate("Wald", key)._asdict()}
        for name, key in zip(OUTCOMES, ("power", "type_1_error"), strict=True)
        for total in TOTALS
    ]
    power = "; ".join(
        f"{row['estimate']:.0%} with {row['total']:,}" for row in rates[: len(TOTALS)]
    )
    return Frame({"rates": rates}, f"Power: {power}. {progress(study, REPLICATIONS * len(TOTALS))}")


def _code(seed: int, adjust: str, **settings: Any) -> str:
    return design_code(_arguments(**settings)) + (
        f"grid = {{total: design.resized(total) for total in {TOTALS}}}\n"
        f'dk.simulate(grid, {{"Wald": dk.wald}}, replications={REPLICATIONS}, seed={seed}, '
        f'adjust="{adjust}")'
    )
