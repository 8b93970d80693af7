"""What the explorers that simulate have in common."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import isnan
from textwrap import fill
from typing import Any

import altair as alt
import ipywidgets as widgets
import numpy as np

from difkit.charts.rates import rate_bars
from difkit.explore.curves import normal_density
from difkit.explore.explorer import Explorer, Frame, without_remedy
from difkit.simulation import Design, Study, replicate
from difkit.simulation.replication import Method

type Rows = list[dict[str, Any]]

# For each outcome: its title, its meaning, and the level that is promised, if any.
PANELS = {
    "type_1_error": ("Type I error", "Clean items that were flagged. Dashed: 5%", 0.05),
    "any_false_flag": ("Familywise error", "Data sets with any false flag. Dashed: 5%", 0.05),
    "false_share": ("False discovery rate", "Flags that were false. Dashed: 5%", 0.05),
    "power": ("Power", "Studied items with DIF that were flagged", None),
}
ERROR_AND_POWER = ("type_1_error", "power")


@dataclass(frozen=True, kw_only=True)
class Simulation:
    """The study that an explorer runs at one position of its controls.

    An explorer that shows more than rates, or runs another loop, overrides one of the methods.

    Arguments:
        design: how each data set is drawn.
        methods: the methods to run on each, by name.
        replications: how many data sets to draw.
        setup: the lines of code that define `design` and `methods`, for the learner to copy.
        outcomes: the rates to show. Each fills the chart's named data set of the same name.
        rows: further data sets of the chart, such as the truth behind the simulation.
        remark: words to put before the count of replications.
    """

    design: Design
    methods: Mapping[str, Method]
    replications: int
    setup: str
    outcomes: Sequence[str] = ERROR_AND_POWER
    rows: Mapping[str, Rows] = field(default_factory=dict)
    remark: str = ""

    def studies(self, seed: int) -> Iterator[Study]:
        """The study so far, after each replication."""
        return growing_study(self.design, self.methods, self.replications, seed)

    def frame(self, study: Study) -> Frame:
        """What to show of the study so far."""
        rates = {outcome: rate_rows(study, self.methods, outcome) for outcome in self.outcomes}
        status = f"{self.remark} {progress(study, self.replications)}"
        return Frame({**self.rows, **rates}, status.strip())

    def call(self, seed: int) -> str:
        """The expression that gives the whole study, once `setup` has run."""
        return f"dk.simulate(design, methods, replications={self.replications}, seed={seed})"


def simulating(
    simulation: Callable[..., Simulation],
    *,
    controls: Mapping[str, widgets.ValueWidget],
    presets: Mapping[str, Mapping[str, Any]],
    chart: alt.TopLevelMixin,
) -> Explorer:
    """An explorer that runs `simulation(**settings)` at each move, and streams its rates.

    Arguments:
        simulation: a function from the controls' values, by name, to a `Simulation`.
        controls: each setting's widget, by name.
        presets: for each button's label, the settings that differ from the opening ones.
        chart: a finished chart, whose `alt.NamedData` sets the simulation's frames fill.
    """

    def compute(seed: int, **settings: Any) -> Iterator[tuple[Simulation, Study]]:
        planned = simulation(**settings)
        for study in planned.studies(seed):
            yield planned, study

    def draw(result: tuple[Simulation, Study]) -> Frame:
        planned, study = result
        return planned.frame(study)

    def code(seed: int, **settings: Any) -> str:
        planned = simulation(**settings)
        return f"{planned.setup}\nstudy = {planned.call(seed)}\nstudy.summary"

    return Explorer(
        controls=controls,
        presets=presets,
        chart=chart,
        compute=compute,
        draw=draw,
        code=code,
        seed=1,
    )


def growing_study(
    design: Design, methods: Mapping[str, Method], replications: int, seed: int
) -> Iterator[Study]:
    """The study that `simulate` would give, after each of its replications."""
    done = []
    for number in range(replications):
        done.append(replicate(design, methods, seed, number))
        yield Study(done)


def split_people(total: int, ratio: int, groups: int) -> tuple[int, ...]:
    """The groups' sizes, if the reference group is `ratio` times as large as each focal group."""
    n_focal_groups = groups - 1
    focal = round(total / (ratio + n_focal_groups))
    return (total - focal * n_focal_groups, *[focal] * n_focal_groups)


def design_code(maker: Callable[..., Design], arguments: Mapping[str, Any]) -> str:
    """The lines that import a function and call it to make `design`."""
    listed = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
    opening = f"design = {maker.__name__}("
    call = fill(f"{opening}{listed})", 100, subsequent_indent=" " * len(opening))
    return f"from {maker.__module__} import {maker.__name__}\n{call}\n"


def panel(outcome: str, top: float = 1.0) -> alt.LayerChart:
    """The bars of one of `PANELS`, which `Simulation.frame` fills."""
    title, meaning, nominal = PANELS[outcome]
    return rate_bars(alt.NamedData(outcome), title, meaning, top, nominal)


def panels(outcomes: Iterable[str], n_methods: int) -> alt.VConcatChart:
    """A panel for each outcome, one above the other."""
    return alt.vconcat(
        *(panel(outcome).properties(width=380, height=20 * n_methods) for outcome in outcomes),
        spacing=8,
    )


def rate_rows(study: Study, methods: Iterable[str], outcome: str) -> Rows:
    """One outcome of each method, for `charts.rates.rate_bars`."""
    rows = []
    for method in methods:
        rate = study.rate(method, outcome)
        label = f"{rate.estimate:.1%} ({rate.low:.1%} to {rate.high:.1%})"
        if isnan(rate.estimate):
            label = "no such items tested"
        rows.append({"method": method, **rate._asdict(), "label": label})
    return rows


def trait_rows(design: Design) -> Rows:
    """Curves for `charts.rates.trait_curves`; the area under each is the group's share."""
    theta, rows = np.linspace(-4, 4, 41), []
    groups = zip(design.groups, np.broadcast(design.sizes, design.means, design.sds), strict=True)
    for order, (group, (size, mean, sd)) in enumerate(groups):
        heights = (normal_density(mean, sd, theta) * size / sum(design.sizes)).round(4)
        rows += [
            {"group": f"{group}: {int(size):,} people", "order": order, "theta": x, "density": y}
            for x, y in zip(theta.round(1).tolist(), heights.tolist(), strict=True)
        ]
    return rows


def progress(study: Study, replications: int) -> str:
    """How far a study has come, and what in it gave no result."""
    done = study.replications
    reasons = [reason for one in done for reason in one.failures.values()]
    untested = sum(outcomes["untested"][0] for one in done for outcomes in one.outcomes.values())
    words = f"{len(done)} of {replications} replications, with 95% Monte Carlo intervals. "
    words += f"Failed fits: {len(reasons)}. Item tests without a result: {untested}."
    return f"{words} First failure: {without_remedy(reasons[0])}." if reasons else words
