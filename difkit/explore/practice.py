"""What the explorers on `practice_design` have in common."""

from collections.abc import Iterable
from textwrap import fill
from typing import Any

import altair as alt

from difkit.charts.rates import rate_bars
from difkit.explore.explorer import Frame
from difkit.explore.studies import progress, rate_rows
from difkit.simulation import Study

# For each outcome: its title, its meaning, and the level that is promised, if any.
PANELS = {
    "type_1_error": ("Type I error", "Clean items that were flagged. Dashed: 5%", 0.05),
    "any_false_flag": ("Familywise error", "Data sets with any false flag. Dashed: 5%", 0.05),
    "false_share": ("False discovery rate", "Flags that were false. Dashed: 5%", 0.05),
    "power": ("Power", "Studied items with DIF that were flagged", None),
}


def design_code(arguments: dict[str, Any]) -> str:
    """The lines that make the design on screen."""
    listed = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
    call = fill(f"design = practice_design({listed})", 100, subsequent_indent=" " * 25)
    return f"from difkit.simulation.practice import practice_design\n{call}\n"


def panels(outcomes: Iterable[str], n_methods: int) -> alt.VConcatChart:
    """A panel of bars for each outcome, which `panel_frame` fills."""
    charts = []
    for outcome in outcomes:
        title, meaning, nominal = PANELS[outcome]
        bars = rate_bars(alt.NamedData(outcome), title, meaning, nominal=nominal)
        charts.append(bars.properties(width=380, height=26 * n_methods))
    return alt.vconcat(*charts)


def panel_frame(
    study: Study, methods: Iterable[str], outcomes: Iterable[str], replications: int
) -> Frame:
    rates = {outcome: rate_rows(study, methods, outcome) for outcome in outcomes}
    return Frame(rates, progress(study, replications))
