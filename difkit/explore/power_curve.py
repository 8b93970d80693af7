"""The Wald test's power as the sample grows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import altair as alt

from difkit.charts import finish
from difkit.charts.power import OUTCOMES, rates_by_size
from difkit.explore.controls import choice, slider
from difkit.explore.explorer import Explorer, Frame
from difkit.explore.studies import Simulation, design_code, progress, simulating
from difkit.methods.wald import wald
from difkit.simulation import Study, replicate
from difkit.simulation.practice import practice_design

TOTALS = (250, 500, 1000, 2000, 4000)


def power_curve() -> Explorer:
    """Power at five sample sizes, on a test of twelve items of which two have DIF.

    Each move simulates forty data sets at each size, and runs the Wald test on them.

    Controls, by their names in `.set`:
        dif_size: how much harder the items with DIF are for the focal group.
        ratio: people in the reference group for each one in a focal group.
        n_anchors: the number of anchors.
        adjust: "none", or "bh" for Benjamini-Hochberg.

    Reference: Morris, T. P., White, I. R., and Crowther, M. J. (2019). Using simulation studies to
    evaluate statistical methods. Statistics in Medicine, 38, 2074-2102.

    >>> list(power_curve().controls)
    ['dif_size', 'ratio', 'n_anchors', 'adjust']
    """
    return simulating(
        _simulation,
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
        chart=finish(
            rates_by_size(alt.NamedData("rates"), TOTALS),
            "The Wald test's power and Type I error against the number of people.",
        ),
    )


@dataclass(frozen=True, kw_only=True)
class _AtEachSize(Simulation):
    """Each replication is run at all of `TOTALS`, so that the whole curve sharpens at once."""

    adjust: Any

    def studies(self, seed: int) -> Iterator[Study]:
        grid, done = [self.design.resized(total) for total in TOTALS], []
        for number in range(self.replications):
            for place, sized in enumerate(grid):
                one = replicate(sized, self.methods, seed, number, adjust=self.adjust)
                done.append(replace(one, design=place))
            yield Study(done, [{"total": total} for total in TOTALS])

    def frame(self, study: Study) -> Frame:
        rates = []
        for name, outcome in zip(OUTCOMES, ("power", "type_1_error"), strict=True):
            for total in TOTALS:
                rate = study.where(total=total).rate("Wald", outcome)
                rates.append({"total": total, "outcome": name, **rate._asdict()})
        power = "; ".join(
            f"{row['estimate']:.0%} with {row['total']:,}" for row in rates[: len(TOTALS)]
        )
        so_far = progress(study, self.replications * len(TOTALS))
        return Frame({"rates": rates}, f"Power: {power}. {so_far}")

    def call(self, seed: int) -> str:
        options = f'replications={self.replications}, seed={seed}, adjust="{self.adjust}"'
        return f'dk.simulate(grid, {{"Wald": dk.wald}}, {options})'


def _simulation(ratio: int, adjust: str, **sliders: Any) -> Simulation:
    arguments = {"n_items": 12, "sizes": (100 * ratio, 100), "dif_items": 2, **sliders}
    return _AtEachSize(
        design=practice_design(**arguments),
        methods={"Wald": wald},
        replications=40,  # at each size
        setup=design_code(practice_design, arguments)
        + f"grid = {{total: design.resized(total) for total in {TOTALS}}}",
        adjust=adjust,
    )
